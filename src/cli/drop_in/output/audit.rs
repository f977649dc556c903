//! The checks of what engines said during a game, made after it so that no clock is charged for them.
//!
//! fishtest stops a test on the first words of these warnings.

use std::cmp::Ordering;
use std::collections::HashSet;

use anyhow::{Context, Result};
use shakmaty::uci::UciMove;
use shakmaty::{CastlingMode, Position};

use super::Console;
use super::search::{Line, Search, join};
use crate::chess::uci::{Info, Score};
use crate::chess::{Referee, Side, Termination};
use crate::cli::drop_in::grammar::{Level, Request};
use crate::report::PlayedGame;

pub struct Audit<'a> {
    request: &'a Request,
    console: &'a Console,
    mode: CastlingMode,
    /// The players that have been warned of for a move without a score.
    scoreless: HashSet<usize>,
}

/// The moment of a game at which an engine searched.
struct Moment<'a> {
    played: &'a PlayedGame<'a>,
    referee: &'a Referee,
    /// Among the engines' moves.
    index: usize,
    side: Side,
}

impl<'a> Audit<'a> {
    pub fn new(request: &'a Request, console: &'a Console, mode: CastlingMode) -> Self {
        Self { request, console, mode, scoreless: HashSet::new() }
    }

    /// Warns of all that is amiss, and returns the game as it ended.
    pub fn check(&mut self, played: &PlayedGame) -> Result<Referee> {
        let sheet = played.sheet;
        let mut referee = Referee::new(sheet.start(self.mode)?, self.mode);
        let replay = |referee: &mut Referee, next| {
            referee.legal_move(next).map(|legal| _ = referee.play(legal)).context("a score sheet has an illegal move")
        };
        sheet.book.iter().try_for_each(|&next| replay(&mut referee, next))?;
        // The last search may have brought no move.
        for index in 0..=sheet.plies.len() {
            let moment = Moment { played, referee: &referee, index, side: referee.position().turn().into() };
            self.check_variations(&moment);
            if let Some(ply) = sheet.plies.get(index) {
                self.check_move(&moment, ply.played);
                self.check_score(&moment, ply.score);
                replay(&mut referee, ply.played)?;
            }
        }
        self.report_fault(played);
        Ok(referee)
    }

    fn check_variations(&self, moment: &Moment) {
        let mut lines: Vec<Line> = moment.search().scored_lines().collect();
        lines.dedup();
        for line in lines.into_iter().rev() {
            if let Some(flaw) = flaw_in_variation(moment.referee, line, self.request.reporting.checks_mates) {
                let finding = format!("{flaw} from {}", moment.name());
                self.warn_at(moment, &finding, &format!("Info; {}", line.text()), moment.index);
            }
        }
    }

    fn check_move(&self, moment: &Moment, best: UciMove) {
        let last = moment.search().lines().find_map(|line| Some((line, Info::parse(line.0)?)));
        if let Some((line, Info { is_bound: false, .. })) = last
            && line.variation().next().is_some_and(|first| first != best)
        {
            let finding = format!("Bestmove does not match beginning of last PV - move {best} from {}", moment.name());
            self.warn_at(moment, &finding, &format!("Info; {}", line.text()), moment.index);
        }
        if self.request.log.has_latency {
            let elapsed = moment.played.sheet.plies[moment.index].elapsed.as_millis() as i64;
            let (name, reported) = (moment.name(), moment.search().reported_millis());
            let latency = elapsed.saturating_sub(reported);
            let line = format!("Engine {name} latency: {latency}ms (elapsed: {elapsed}, reported: {reported})");
            self.console.log(Level::Info, &line);
        }
    }

    fn check_score(&mut self, moment: &Moment, score: Option<Score>) {
        let (name, search, sheet) = (moment.name(), moment.search(), moment.played.sheet);
        let has_said_more = || search.lines().filter(|line| !line.0.is_empty()).nth(1).is_some();
        if score.is_none() && has_said_more() && self.scoreless.insert(moment.played.trial.player(moment.side)) {
            self.console.warn(&match search.scored_lines().next() {
                Some(line) => format!("Could not extract score from engine {name}: {}", line.text()),
                None => format!("No info line available to extract score from engine {name}"),
            });
        }
        if let Some(before) = moment.index.checked_sub(1)
            && let (Some(Score::Mate(theirs)), Some(Score::Mate(ours))) = (sheet.plies[before].score, score)
            && theirs.signum() * ours.signum() > 0
        {
            let (side, other) = (moment.side, Side::from(!moment.referee.position().turn()));
            let finding = format!(
                "Sign mismatch in mate scores {theirs} and {ours} from {} ({other:?}) and {name} ({side:?})",
                moment.played.trial.name(other)
            );
            let lines = [Search::of(sheet, before), search].map(|search| search.counted_line().text());
            self.warn_at(moment, &finding, &format!("Infos; {}", lines.join(" ; ")), moment.index + 1);
        }
    }

    fn report_fault(&self, played: &PlayedGame) {
        let Some(fault) = &played.game.fault else { return };
        let (name, detail) = (played.trial.name(fault.side), &fault.detail);
        match played.game.termination {
            Termination::IllegalMove if detail.is_empty() => {
                self.console.warn(&format!("Illegal move <none> played by {name}"));
            }
            Termination::IllegalMove => {
                if !detail.parse::<UciMove>().is_ok_and(UciMove::is_normal) {
                    self.console.warn(&format!("Move does not match uci move format. Move {detail} played by {name}"));
                }
                self.console.warn(&format!("Illegal move {detail} played by {name}"));
            }
            Termination::Crash | Termination::Stall => {
                self.console.warn(&format!("Engine {name} is not responsive: it {detail}"));
            }
            _ => {}
        }
    }

    /// With what it takes to set the position up again, after so many of the engines' moves.
    fn warn_at(&self, moment: &Moment, finding: &str, evidence: &str, plies: usize) {
        let sheet = moment.played.sheet;
        let is_standard = moment.referee.position_command().starts_with(b"position startpos");
        let position =
            if is_standard { "Position; startpos".to_owned() } else { format!("Position; fen {}", sheet.fen) };
        let moves = join(sheet.book.iter().copied().chain(sheet.plies[..plies].iter().map(|ply| ply.played)));
        let separator = if self.request.reporting.one_line_warnings { " :: " } else { "\n" };
        self.console.warn(&[finding, evidence, &position, &format!("Moves; {moves}")].join(separator));
    }
}

impl<'a> Moment<'a> {
    fn search(&self) -> Search<'a> {
        Search::of(self.played.sheet, self.index)
    }

    fn name(&self) -> &'a str {
        self.played.trial.name(self.side)
    }
}

fn flaw_in_variation(game: &Referee, line: Line, checks_mates: bool) -> Option<String> {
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
    use shakmaty::fen::Fen;

    use super::*;

    #[test]
    fn each_flaw_of_a_variation_is_named() {
        let shuffle = "f1e1 h8g8 e1f1 g8h8";
        for (clock, line, expected) in [
            (0, "cp 9 pv f1f2 h8g8".to_owned(), None),
            (0, "mate 1 pv f1f8".to_owned(), None),
            (0, "mate 3 lowerbound pv f1f2".to_owned(), None),
            (0, "cp 9 pv f1e3".to_owned(), Some("Illegal PV move - move f1e3")),
            (0, "cp 9 pv f1f8 h8h7".to_owned(), Some("PV continues after checkmate - move h8h7")),
            (0, "cp 9 pv f1f7 h8g8".to_owned(), Some("PV continues after stalemate - move h8g8")),
            (99, "cp 9 pv f1f2 h8g8".to_owned(), Some("PV continues after fifty-move rule - move h8g8")),
            (
                0,
                format!("cp 0 pv {shuffle} {shuffle} f1f8"),
                Some("PV continues after threefold repetition - move f1f8"),
            ),
            (0, "mate 2 pv f1f2".to_owned(), Some("Incomplete mating PV -")),
            (0, "mate 1 pv f1f2 h8g8 f2f7".to_owned(), Some("Too long mating PV -")),
            (0, "mate -1 pv f1f2 h8g8".to_owned(), Some("Mating PV does not end with checkmate -")),
        ] {
            let fen: Fen = format!("7k/8/6K1/8/8/8/8/5Q2 w - - {clock} 80").parse().unwrap();
            let game = Referee::new(fen.into_position(CastlingMode::Standard).unwrap(), CastlingMode::Standard);
            let line = format!("info depth 5 score {line}");
            assert_eq!(flaw_in_variation(&game, Line(line.as_bytes()), true).as_deref(), expected, "{line}");
        }
    }
}
