//! A game as PGN, in the form that fastchess writes, since the field's scripts read that.

use std::fmt::Write;

use anyhow::{Context, Result};
use jiff::Timestamp;
use shakmaty::san::{San, SanPlus, Suffix};
use shakmaty::uci::UciMove;
use shakmaty::{CastlingMode, Chess, Color, Move, Position};

use super::PlayedGame;
use crate::chess::{GameResult, Ply, Side, Termination, read_position};
use crate::plan::ChessSetup;

const STANDARD_START: &str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";
const LINE_LENGTH: usize = 80;

pub type Tags = Vec<(&'static str, String)>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Notation {
    #[default]
    Standard,
    /// Moves name the square they start from, as in `Ng1f3`.
    Long,
    Uci,
}

/// All that differs between one manager's PGN and another's.
pub struct PgnStyle {
    pub tags: Tags,
    pub notation: Notation,
    /// Why the game ended. Without it, the game has no comments at all.
    pub closing_comment: Option<String>,
}

pub fn write_pgn(played: &PlayedGame, out: &mut Vec<u8>) -> Result<()> {
    let Some(setup) = played.trial.plan.chess() else { return Ok(()) };
    let (tags, closing_comment) = (played.pgn_tags(setup), Some(played.closing_comment()));
    let style = PgnStyle { tags, notation: Notation::Standard, closing_comment };
    style.write(played, setup, |_, ply, comment| ply.write_comment(comment), out)
}

impl PgnStyle {
    /// `annotate` writes the comment on each of the engines' moves, which it is given with their index.
    pub fn write(
        &self,
        PlayedGame { game, sheet, .. }: &PlayedGame,
        setup: &ChessSetup,
        mut annotate: impl FnMut(usize, &Ply, &mut String),
        out: &mut Vec<u8>,
    ) -> Result<()> {
        let mut text = Movetext::after(&self.tags, &sheet.fen, setup.castling_mode(), out)?;
        text.notation = self.notation;
        let mut comment = String::new();
        let moves = sheet.book.iter().chain(sheet.plies.iter().map(|ply| &ply.played));
        for (number, &played) in moves.enumerate() {
            comment.clear();
            if let Some(closing) = &self.closing_comment {
                match number.checked_sub(sheet.book.len()) {
                    Some(index) => annotate(index, &sheet.plies[index], &mut comment),
                    None => comment.push_str("book"),
                }
                if number + 1 == game.plies as usize {
                    write!(comment, ", {closing}")?;
                }
            }
            text.add_move(played, &comment)?;
        }
        self.closing_comment.iter().filter(|_| game.plies == 0).for_each(|closing| text.add_comment(closing));
        text.end(game.result);
        Ok(())
    }
}

impl Ply {
    /// `+0.30/9 0.204s`, without the score and the depth if the engine gave none.
    pub fn write_comment(&self, out: &mut String) {
        if let Some(score) = self.score {
            let _ = write!(out, "{score}/{} ", self.depth);
        }
        let millis = self.elapsed.as_millis() as u64;
        let _ = write!(out, "{}.{:03}s", millis / 1000, millis % 1000);
    }
}

impl PlayedGame<'_> {
    pub fn pgn_tags(&self, setup: &ChessSetup) -> Tags {
        let time = |millis: i64| Timestamp::from_millisecond(millis).unwrap_or_default();
        let (start, end) =
            (time(self.sheet.started), time(self.sheet.started.saturating_add_unsigned(self.sheet.millis)));
        let [white, black] = [Side::White, Side::Black].map(|side| setup.engine(self.trial.player(side)));
        let controls = [Side::White, Side::Black]
            .map(|side| setup.limit(self.trial.player(side), self.trial.pair.stage).pgn_tag());
        let is_set_up = setup.chess960 || self.sheet.fen != STANDARD_START;
        let seconds = self.sheet.millis / 1000;
        let tags = [
            ("Event", Some(format!("Highlander {}", self.trial.plan.kind()))),
            ("Site", Some(self.game.worker.clone().unwrap_or_else(|| "?".to_owned()))),
            ("Date", Some(start.strftime("%Y.%m.%d").to_string())),
            ("Round", Some(self.trial.pair.place.pair.to_string())),
            ("White", Some(self.trial.name(Side::White).to_owned())),
            ("Black", Some(self.trial.name(Side::Black).to_owned())),
            ("Result", Some(self.game.result.to_string())),
            ("EngineWhiteName", white.id_name.clone()),
            ("EngineWhiteAuthor", white.id_author.clone()),
            ("EngineBlackName", black.id_name.clone()),
            ("EngineBlackAuthor", black.id_author.clone()),
            ("SetUp", is_set_up.then(|| "1".to_owned())),
            ("FEN", is_set_up.then(|| self.sheet.fen.clone())),
            ("Variant", setup.chess960.then(|| "Chess960".to_owned())),
            ("GameDuration", Some(format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60))),
            ("GameStartTime", Some(start.strftime("%Y-%m-%dT%H:%M:%S +0000").to_string())),
            ("GameEndTime", Some(end.strftime("%Y-%m-%dT%H:%M:%S +0000").to_string())),
            ("PlyCount", Some(self.game.plies.to_string())),
            ("Termination", Some(termination_tag(self.game.termination).to_owned())),
            ("TimeControl", (controls[0] == controls[1]).then(|| controls[0].clone())),
            ("WhiteTimeControl", (controls[0] != controls[1]).then(|| controls[0].clone())),
            ("BlackTimeControl", (controls[0] != controls[1]).then(|| controls[1].clone())),
        ];
        tags.into_iter().filter_map(|(name, value)| Some((name, value.filter(|it| !it.is_empty())?))).collect()
    }

    /// An illegal move appears only here, since no parser would take it as a move.
    pub fn closing_comment(&self) -> String {
        match (&self.game.fault, self.game.termination) {
            (Some(fault), Termination::IllegalMove) => format!("{}: {}", self.game.reason(), fault.detail),
            _ => self.game.reason(),
        }
    }
}

fn termination_tag(termination: Termination) -> &'static str {
    match termination {
        Termination::Adjudication | Termination::Tablebase | Termination::MaxMoves => "adjudication",
        Termination::TimeForfeit => "time forfeit",
        Termination::IllegalMove => "illegal move",
        Termination::Crash | Termination::Stall => "abandoned",
        _ => "normal",
    }
}

/// This is faster than shakmaty's own function, which generates the replies to every move and not only to a check.
fn play_in_san(position: &mut Chess, legal: Move) -> SanPlus {
    let san = San::from_move(position, legal);
    position.play_unchecked(legal);
    let suffix = position.is_check().then(|| if position.is_checkmate() { Suffix::Checkmate } else { Suffix::Check });
    SanPlus { san, suffix }
}

fn add_origin_square(written: &mut San, legal: Move) {
    if let (San::Normal { file, rank, .. }, Some(origin)) = (written, legal.from()) {
        (*file, *rank) = (Some(origin.file()), Some(origin.rank()));
    }
}

/// Writes moves with their numbers and comments, in lines that break only between them.
pub struct Movetext<'a> {
    out: &'a mut Vec<u8>,
    position: Chess,
    notation: Notation,
    line_start: usize,
    has_moves: bool,
}

impl<'a> Movetext<'a> {
    /// Writes the tags and the one blank line after them.
    pub fn after(tags: &[(&str, String)], fen: &str, mode: CastlingMode, out: &'a mut Vec<u8>) -> Result<Self> {
        for (name, value) in tags {
            let value = value.replace('\\', "\\\\").replace('"', "\\\"").replace(char::is_control, " ");
            out.extend_from_slice(format!("[{name} \"{value}\"]\n").as_bytes());
        }
        out.push(b'\n');
        let position = read_position(fen, mode, "a score sheet")?;
        Ok(Self { line_start: out.len(), out, position, notation: Notation::Standard, has_moves: false })
    }

    /// An empty comment is left out.
    pub fn add_move(&mut self, played: UciMove, comment: &str) -> Result<()> {
        let legal = played.to_move(&self.position).context("a score sheet has an illegal move")?;
        self.add_token(|text| {
            let is_white = text.position.turn() == Color::White;
            if is_white || !text.has_moves {
                let dots = if is_white { ". " } else { "... " };
                let _ = std::io::Write::write_fmt(text.out, format_args!("{}{dots}", text.position.fullmoves()));
            }
            let mut standard = play_in_san(&mut text.position, legal);
            match text.notation {
                Notation::Standard => standard.append_ascii_to(text.out),
                Notation::Long => {
                    add_origin_square(&mut standard.san, legal);
                    standard.append_ascii_to(text.out);
                }
                Notation::Uci => played.append_ascii_to(text.out),
            }
            if !comment.is_empty() {
                text.out.push(b' ');
                text.write_comment(comment);
            }
        });
        self.has_moves = true;
        Ok(())
    }

    pub fn add_comment(&mut self, comment: &str) {
        self.add_token(|text| text.write_comment(comment));
    }

    pub fn end(mut self, result: GameResult) {
        self.add_token(|text| text.out.extend_from_slice(result.to_string().as_bytes()));
        self.out.extend_from_slice(b"\n\n");
    }

    /// PGN has no way to escape a brace in a comment.
    fn write_comment(&mut self, comment: &str) {
        self.out.push(b'{');
        self.out.extend(comment.bytes().map(|byte| match byte {
            b'{' => b'(',
            b'}' => b')',
            ..b' ' => b' ',
            other => other,
        }));
        self.out.push(b'}');
    }

    fn add_token(&mut self, write: impl FnOnce(&mut Self)) {
        let separator = self.out.len();
        let continues_line = separator > self.line_start;
        if continues_line {
            self.out.push(b' ');
        }
        write(self);
        if continues_line && self.out.len() - self.line_start > LINE_LENGTH {
            self.out[separator] = b'\n';
            self.line_start = separator + 1;
        }
    }
}
