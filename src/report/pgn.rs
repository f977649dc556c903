//! Writes a game as PGN in the form that fastchess uses, since engine authors' scripts read that form.

use std::fmt::Write;

use anyhow::{Context, Result};
use shakmaty::san::{San, SanPlus, Suffix};
use shakmaty::uci::UciMove;
use shakmaty::{Chess, Color, Move, Position, Square};

use super::{PlayedGame, PlayedTrial};
use crate::chess::epd::STANDARD_START;
use crate::chess::{Ply, Side, Termination};
use crate::plan::ChessSetup;
use crate::text::{format_hms, format_utc};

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

/// The choices in which one tournament manager's PGN differs from another's.
pub struct PgnStyle {
    pub tags: Tags,
    pub notation: Notation,
    /// This says why the game ended. Without it, the game has no comments at all.
    pub closing_comment: Option<String>,
}

impl PlayedTrial<'_> {
    /// Writes nothing unless the trial is a game of chess.
    pub fn write_pgn(self, out: &mut Vec<u8>) -> Result<()> {
        let (Some(played), Some(setup)) = (self.chess(), self.plan.chess()) else { return Ok(()) };
        let tags = [played.pgn_tags(setup), played.limit_tags(setup)].concat();
        let closing_comment = Some(played.closing_comment());
        let style = PgnStyle { tags, notation: Notation::Standard, closing_comment };
        style.write(&played, setup, |_, ply, comment| ply.write_comment(comment), out)
    }
}

impl PgnStyle {
    /// `annotate` gets the index and the record of each move after the book, and writes that move's comment.
    pub fn write(
        &self,
        PlayedGame { game, sheet, .. }: &PlayedGame,
        setup: &ChessSetup,
        mut annotate: impl FnMut(usize, &Ply, &mut String),
        out: &mut Vec<u8>,
    ) -> Result<()> {
        write_tags(&self.tags, out);
        let position = sheet.start(setup.castling_mode())?;
        let mut text = Movetext { line_start: out.len(), out, position, notation: self.notation, has_moves: false };
        let mut comment = String::new();
        let moves = sheet.book.iter().chain(sheet.plies.iter().map(|ply| &ply.played));
        for (number, &played) in moves.enumerate() {
            comment.clear();
            if let Some(closing) = &self.closing_comment {
                match number.checked_sub(sheet.book.len()).filter(|index| !sheet.later_book_plies.contains(index)) {
                    Some(index) => annotate(index, &sheet.plies[index], &mut comment),
                    None => comment.push_str("book"),
                }
                if number + 1 == game.plies as usize {
                    write!(comment, ", {closing}")?;
                }
            }
            text.add_move(played, &comment)?;
        }
        if let (Some(closing), 0) = (&self.closing_comment, game.plies) {
            text.add_token(|text| text.write_comment(closing));
        }
        text.add_token(|text| text.out.extend_from_slice(game.result.to_string().as_bytes()));
        out.extend_from_slice(b"\n\n");
        Ok(())
    }
}

impl Ply {
    /// Writes `+0.30/9 0.204s`, without the score and the depth if the engine gave none.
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
        let Self { trial, game, sheet } = self;
        let (start, end) = (sheet.started, sheet.started.saturating_add_unsigned(sheet.millis));
        let players = [Side::White, Side::Black].map(|side| trial.engine_index(setup, side));
        let [white, black] = players.map(|player| setup.engine(player));
        let controls = players.map(|player| setup.limit(player, trial.pair.stage).pgn_tag());
        let is_set_up = setup.chess960 || sheet.fen != STANDARD_START;
        let tags = [
            ("Event", Some(event_tag(trial.plan.kind()))),
            ("Site", Some(game.worker.clone().unwrap_or_else(|| "?".to_owned()))),
            ("Date", Some(format_utc(start, "%Y.%m.%d"))),
            ("Round", Some(trial.pair.place.pair.to_string())),
            ("White", Some(trial.name(Side::White).into_owned())),
            ("Black", Some(trial.name(Side::Black).into_owned())),
            ("Result", Some(game.result.to_string())),
            ("EngineWhiteName", white.id_name.clone()),
            ("EngineWhiteAuthor", white.id_author.clone()),
            ("EngineBlackName", black.id_name.clone()),
            ("EngineBlackAuthor", black.id_author.clone()),
            ("SetUp", is_set_up.then(|| "1".to_owned())),
            ("FEN", is_set_up.then(|| sheet.fen.clone())),
            ("Variant", setup.chess960.then(|| "Chess960".to_owned())),
            ("GameDuration", Some(format_hms(sheet.millis / 1000))),
            ("GameStartTime", Some(format_utc(start, "%Y-%m-%dT%H:%M:%S +0000"))),
            ("GameEndTime", Some(format_utc(end, "%Y-%m-%dT%H:%M:%S +0000"))),
            ("PlyCount", Some(game.plies.to_string())),
            ("Termination", Some(termination_tag(game.termination).to_owned())),
            ("TimeControl", (controls[0] == controls[1]).then(|| controls[0].clone())),
            ("WhiteTimeControl", (controls[0] != controls[1]).then(|| controls[0].clone())),
            ("BlackTimeControl", (controls[0] != controls[1]).then(|| controls[1].clone())),
        ];
        tags.into_iter().filter_map(|(name, value)| Some((name, value.filter(|it| !it.is_empty())?))).collect()
    }

    /// `TimeControl` cannot state nodes or a depth, which a report needs in order to keep unlike games apart.
    fn limit_tags(&self, setup: &ChessSetup) -> Tags {
        let limit = |side| setup.limit(self.trial.engine_index(setup, side), self.trial.pair.stage);
        let limits = [Side::White, Side::Black].map(limit);
        match limits {
            _ if limits.iter().all(|limit| limit.nodes.is_none() && limit.depth.is_none()) => Vec::new(),
            [white, black] if white == black => vec![("Limit", white.to_string())],
            [white, black] => vec![("WhiteLimit", white.to_string()), ("BlackLimit", black.to_string())],
        }
    }

    /// An illegal move appears only here, since no parser would take it as a move.
    pub fn closing_comment(&self) -> String {
        match (&self.game.fault, self.game.termination) {
            (Some(fault), Termination::IllegalMove) => format!("{}: {}", self.game.reason(), fault.detail),
            _ => self.game.reason(),
        }
    }
}

/// `kind` is the command that made the run.
pub(super) fn event_tag(kind: &str) -> String {
    format!("Highlander {kind}")
}

fn termination_tag(termination: Termination) -> &'static str {
    match termination {
        Termination::Adjudication | Termination::Tablebase | Termination::MaxMoves | Termination::Lopsided => {
            "adjudication"
        }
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

fn write_tags(tags: &Tags, out: &mut Vec<u8>) {
    for (name, value) in tags {
        let value = value.replace('\\', "\\\\").replace('"', "\\\"").replace(char::is_control, " ");
        out.extend_from_slice(format!("[{name} \"{value}\"]\n").as_bytes());
    }
    out.push(b'\n');
}

/// Writes moves with their numbers and comments. A line breaks only between two moves.
struct Movetext<'a> {
    out: &'a mut Vec<u8>,
    position: Chess,
    notation: Notation,
    line_start: usize,
    has_moves: bool,
}

impl Movetext<'_> {
    /// An empty comment is left out.
    fn add_move(&mut self, played: UciMove, comment: &str) -> Result<()> {
        let legal = played.to_move(&self.position).context("a score sheet has an illegal move")?;
        self.add_token(|text| {
            let is_white = text.position.turn() == Color::White;
            if is_white || !text.has_moves {
                let dots = if is_white { ". " } else { "... " };
                let _ = std::io::Write::write_fmt(text.out, format_args!("{}{dots}", text.position.fullmoves()));
            }
            let mut written = play_in_san(&mut text.position, legal);
            if let (Notation::Long, San::Normal { file, rank, .. }) = (text.notation, &mut written.san) {
                (*file, *rank) = legal.from().map(Square::coords).unzip();
            }
            match text.notation {
                Notation::Standard | Notation::Long => written.append_ascii_to(text.out),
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
