//! Warnings about what the engines printed in a game. The checks run after the game, so that they cost no clock time.
//!
//! fishtest stops a test on the first words of these warnings.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::collections::HashSet;

use anyhow::{Context, Result};
use shakmaty::Position;
use shakmaty::uci::UciMove;

use super::Console;
use super::search::{OutputLine, SearchOutput, join_moves};
use crate::chess::uci::{Info, Score};
use crate::chess::{Referee, Side, Termination};
use crate::cli::drop_in::grammar::{LogLevel, MatchRequest};
use crate::cli::drop_in::prepare::PreparedMatch;
use crate::report::PlayedGame;

/// One engine's turn in a game. The referee holds the position that it searched.
struct Turn<'a> {
    request: &'a MatchRequest,
    console: &'a Console,
    played: &'a PlayedGame<'a>,
    referee: &'a Referee,
    /// The index counts the moves that the engines played, and not those of the book.
    index: usize,
    side: Side,
}

/// Prints a warning for each flaw, and returns the referee of the final position.
pub fn check(
    played: &PlayedGame,
    PreparedMatch { request, setup, .. }: &PreparedMatch,
    console: &Console,
    warned_of_no_score: &mut HashSet<usize>,
) -> Result<Referee> {
    let (sheet, mode) = (played.sheet, setup.castling_mode());
    let mut referee = Referee::new(sheet.start(mode)?, mode);
    let replay = |referee: &mut Referee, next| {
        referee.legal_move(next).map(|legal| _ = referee.play(legal)).context("a score sheet has an illegal move")
    };
    sheet.book.iter().try_for_each(|&next| replay(&mut referee, next))?;
    // The last search may have brought no move.
    for index in 0..=sheet.plies.len() {
        let turn = Turn { request, console, played, referee: &referee, index, side: referee.position().turn().into() };
        turn.check_variations();
        if let Some(ply) = sheet.plies.get(index) {
            turn.check_move(ply.played);
            turn.check_score(ply.score, warned_of_no_score);
            replay(&mut referee, ply.played)?;
        }
    }
    report_fault(played, console);
    Ok(referee)
}

impl<'a> Turn<'a> {
    fn check_variations(&self) {
        let mut lines: Vec<OutputLine> = self.search().scored_lines().collect();
        lines.dedup();
        for line in lines.into_iter().rev() {
            if let Some(flaw) = flaw_in_variation(self.referee, line, self.request.reporting.checks_mates) {
                let finding = format!("{flaw} from {}", self.name());
                self.warn_at(&finding, &format!("Info; {}", line.text()), self.index);
            }
        }
    }

    fn check_move(&self, best: UciMove) {
        let last = self.search().lines().find_map(|line| Some((line, Info::parse(line.0)?)));
        if let Some((line, Info { is_bound: false, .. })) = last
            && line.variation().next().is_some_and(|first| first != best)
        {
            let finding = format!("Bestmove does not match beginning of last PV - move {best} from {}", self.name());
            self.warn_at(&finding, &format!("Info; {}", line.text()), self.index);
        }
        if self.request.log.has_latency {
            let elapsed = self.played.sheet.plies[self.index].elapsed.as_millis() as i64;
            let (name, reported) = (self.name(), self.search().reported_millis());
            let latency = elapsed.saturating_sub(reported);
            let line = format!("Engine {name} latency: {latency}ms (elapsed: {elapsed}, reported: {reported})");
            self.console.log(LogLevel::Info, &line);
        }
    }

    fn check_score(&self, score: Option<Score>, warned: &mut HashSet<usize>) {
        let (name, search, sheet) = (self.name(), self.search(), self.played.sheet);
        let has_more_than_bestmove = || search.lines().filter(|line| !line.0.is_empty()).nth(1).is_some();
        if score.is_none() && has_more_than_bestmove() && warned.insert(self.played.trial.player(self.side)) {
            self.console.warn(&match search.scored_lines().next() {
                Some(line) => format!("Could not extract score from engine {name}: {}", line.text()),
                None => format!("No info line available to extract score from engine {name}"),
            });
        }
        if let Some(before) = self.index.checked_sub(1)
            && let (Some(Score::Mate(theirs)), Some(Score::Mate(ours))) = (sheet.plies[before].score, score)
            && theirs.signum() * ours.signum() > 0
        {
            let (side, other) = (self.side, Side::from(!self.referee.position().turn()));
            let finding = format!(
                "Sign mismatch in mate scores {theirs} and {ours} from {} ({other:?}) and {name} ({side:?})",
                self.played.trial.name(other)
            );
            let lines = [SearchOutput::of(sheet, before), search].map(|search| search.score_line().text());
            self.warn_at(&finding, &format!("Infos; {}", lines.join(" ; ")), self.index + 1);
        }
    }

    /// The warning ends with the start position and the moves, up to `plies` of the engines' own.
    fn warn_at(&self, finding: &str, evidence: &str, plies: usize) {
        let sheet = self.played.sheet;
        let is_standard = self.referee.position_command().starts_with(b"position startpos");
        let position =
            if is_standard { "Position; startpos".to_owned() } else { format!("Position; fen {}", sheet.fen) };
        let moves = join_moves(sheet.book.iter().copied().chain(sheet.plies[..plies].iter().map(|ply| ply.played)));
        let separator = if self.request.reporting.one_line_warnings { " :: " } else { "\n" };
        self.console.warn(&[finding, evidence, &position, &format!("Moves; {moves}")].join(separator));
    }

    fn search(&self) -> SearchOutput<'a> {
        SearchOutput::of(self.played.sheet, self.index)
    }

    fn name(&self) -> Cow<'a, str> {
        self.played.trial.name(self.side)
    }
}

fn report_fault(played: &PlayedGame, console: &Console) {
    let Some(fault) = &played.game.fault else { return };
    let (name, detail) = (played.trial.name(fault.side), &fault.detail);
    let warn = |text: String| console.warn(&text);
    match played.game.termination {
        Termination::IllegalMove if detail.is_empty() => warn(format!("Illegal move <none> played by {name}")),
        Termination::IllegalMove => {
            if !detail.parse::<UciMove>().is_ok_and(UciMove::is_normal) {
                warn(format!("Move does not match uci move format. Move {detail} played by {name}"));
            }
            warn(format!("Illegal move {detail} played by {name}"));
        }
        Termination::Crash | Termination::Stall => warn(format!("Engine {name} is not responsive: it {detail}")),
        _ => {}
    }
}

fn flaw_in_variation(game: &Referee, line: OutputLine, checks_mates: bool) -> Option<String> {
    line.variation().next()?;
    let mut referee = game.clone();
    for next in line.variation() {
        let legal = referee.legal_move(next);
        // A legal move rules out mate and stalemate, and the other draws take four reversible plies or more.
        let may_be_over = legal.is_none() || referee.position().halfmoves() >= 4;
        let ending = may_be_over.then(|| referee.ending()).flatten().and_then(|ending| match ending.termination {
            Termination::Checkmate => Some("checkmate"),
            Termination::Stalemate => Some("stalemate"),
            Termination::Repetition => Some("threefold repetition"),
            Termination::FiftyMoves => Some("fifty-move rule"),
            _ => None,
        });
        match (ending, legal) {
            (Some(ending), _) => return Some(format!("PV continues after {ending} - move {next}")),
            (None, None) => return Some(format!("Illegal PV move - move {next}")),
            (None, Some(legal)) => referee.play(legal),
        };
    }
    let info = checks_mates.then(|| Info::parse(line.0)).flatten().filter(|info| !info.is_bound)?;
    let Score::Mate(moves) = info.score else { return None };
    let promised = moves.unsigned_abs().saturating_mul(2) - u64::from(moves > 0);
    let flaw = match ((referee.plies() - game.plies()) as u64).cmp(&promised) {
        Ordering::Less => "Incomplete mating PV",
        Ordering::Greater => "Too long mating PV",
        Ordering::Equal if referee.position().is_checkmate() => return None,
        Ordering::Equal => "Mating PV does not end with checkmate",
    };
    Some(format!("{flaw} -"))
}

#[cfg(test)]
mod tests {
    use shakmaty::CastlingMode;
    use shakmaty::fen::Fen;

    use super::*;

    #[test]
    fn each_flaw_of_a_variation_is_named() {
        let repetition = "cp 0 pv f1e1 h8g8 e1f1 g8h8 f1e1 h8g8 e1f1 g8h8 f1f8";
        for (clock, line, expected) in [
            (0, "cp 9 pv f1f2 h8g8", None),
            (0, "mate 1 pv f1f8", None),
            (0, "mate 3 lowerbound pv f1f2", None),
            (0, "cp 9 pv f1e3", Some("Illegal PV move - move f1e3")),
            (0, "cp 9 pv f1f8 h8h7", Some("PV continues after checkmate - move h8h7")),
            (0, "cp 9 pv f1f7 h8g8", Some("PV continues after stalemate - move h8g8")),
            (99, "cp 9 pv f1f2 h8g8", Some("PV continues after fifty-move rule - move h8g8")),
            (0, repetition, Some("PV continues after threefold repetition - move f1f8")),
            (0, "mate 2 pv f1f2", Some("Incomplete mating PV -")),
            (0, "mate 1 pv f1f2 h8g8 f2f7", Some("Too long mating PV -")),
            (0, "mate -1 pv f1f2 h8g8", Some("Mating PV does not end with checkmate -")),
        ] {
            let fen: Fen = format!("7k/8/6K1/8/8/8/8/5Q2 w - - {clock} 80").parse().unwrap();
            let game = Referee::new(fen.into_position(CastlingMode::Standard).unwrap(), CastlingMode::Standard);
            let line = format!("info depth 5 score {line}");
            assert_eq!(flaw_in_variation(&game, OutputLine(line.as_bytes()), true).as_deref(), expected, "{line}");
        }
    }
}
