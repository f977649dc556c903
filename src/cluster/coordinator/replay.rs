//! Validates a worker's game by replaying it, so that only what the rules allow reaches the journal.

use anyhow::{Context, Result, ensure};
use shakmaty::{ByColor, Color, Position};

use crate::chess::book::Opening;
use crate::chess::{Adjudicator, Ending, Fault, Game, Referee, ScoreSheet, Side, Termination, Usage};
use crate::cluster::protocol::{GameReport, sanitize};
use crate::plan::ChessSetup;
use crate::trial::Played;

pub fn replay_game(setup: &ChessSetup, opening: &Opening, report: GameReport, worker: &str) -> Result<Played> {
    let GameReport { result, termination, plies, started, millis, fault, evidence } = report;
    let mut referee = Referee::new(opening.start.clone(), setup.castling_mode());
    let fen = referee.fen();
    let book = opening.moves.iter().map(|&book_move| referee.play(book_move)).collect();
    let opening = referee.fen();

    let mut adjudicator = Adjudicator::new(&setup.adjudication);
    let (mut usage, mut adjudicated) = (ByColor::<Usage>::default(), None);
    for ply in &plies {
        ensure!(referee.ending().or(adjudicated).is_none(), "it goes on after its end");
        let legal = referee.legal_move(ply.played).with_context(|| format!("its move {} is illegal", ply.played))?;
        usage[referee.position().turn()] += ply.usage();
        referee.play(legal);
        adjudicated = adjudicator.judge(referee.position(), ply.score);
    }
    let claimed = Ending { result, termination };
    let is_consistent = match (referee.ending(), &fault) {
        (None, Some(fault)) => adjudicated.is_none() && is_fault_ending(&referee, fault.side, claimed),
        (None, None) if termination == Termination::Tablebase => setup.adjudication.tablebase.is_some(),
        (by_rules, _) => fault.is_none() && by_rules.or(adjudicated) == Some(claimed),
    };
    ensure!(is_consistent, "its moves do not lead to {result} by {termination}");

    let game = Game {
        result,
        termination,
        plies: referee.plies() as u32,
        opening,
        hash: referee.game_hash(),
        usage: [usage.white, usage.black],
        fault: fault.map(|fault| Fault { detail: sanitize(&fault.detail), ..fault }),
        worker: Some(worker.to_owned()),
    };
    Ok(Played::of_chess(game, ScoreSheet { fen, book, plies, started, millis, evidence, ..ScoreSheet::default() }))
}

fn is_fault_ending(referee: &Referee, offender: Side, claimed: Ending) -> bool {
    let offender = Color::from_white(offender == Side::White);
    let is_loss = claimed == Ending::loss(offender, claimed.termination);
    match claimed.termination {
        Termination::TimeForfeit => is_loss || claimed == referee.flag_fall(offender),
        Termination::IllegalMove | Termination::Crash | Termination::Stall => is_loss,
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn replayed(moves: &str, result: &str, termination: &str, fault: Value) -> Result<Game, String> {
        let plies: Vec<_> = moves.split_whitespace().map(|it| json!([it, null, 0, 0, 0, u64::MAX])).collect();
        let report = json!({
            "result": result, "termination": termination, "plies": plies, "started": 0, "millis": 0, "fault": fault
        });
        let played =
            replay_game(&ChessSetup::default(), &Opening::default(), serde_json::from_value(report).unwrap(), "w");
        played.map(|played| played.outcome.chess().unwrap().clone()).map_err(|error| error.to_string())
    }

    const FOOLS_MATE: &str = "f2f3 e7e5 g2g4 d8h4";

    #[test]
    fn the_record_is_recomputed_from_the_moves() {
        let game = replayed(FOOLS_MATE, "0-1", "checkmate", Value::Null).unwrap();
        assert_eq!((game.plies, game.usage[1].moves, game.worker.as_deref()), (4, 2, Some("w")));
        let game = replayed("e2e4", "1-0", "crash", json!({"side": "black", "detail": "a\u{1b}[2Jb"})).unwrap();
        assert_eq!(game.fault.unwrap().detail, "a [2Jb");
    }

    #[test]
    fn an_inconsistent_game_is_rejected() {
        let by_white = json!({"side": "white", "detail": ""});
        for (moves, result, termination, fault, reason) in [
            ("e2e5", "1-0", "checkmate", Value::Null, "illegal"),
            (FOOLS_MATE, "1-0", "checkmate", Value::Null, "do not lead"),
            (FOOLS_MATE, "0-1", "checkmate", by_white.clone(), "do not lead"),
            ("f2f3 e7e5 g2g4 d8h4 a2a3", "0-1", "checkmate", Value::Null, "after its end"),
            ("e2e4", "1-0", "adjudication", Value::Null, "do not lead"),
            ("e2e4", "1-0", "tablebase", Value::Null, "do not lead"),
            ("e2e4", "1-0", "crash", Value::Null, "do not lead"),
            ("e2e4", "1-0", "crash", by_white.clone(), "do not lead"),
            ("e2e4", "1/2-1/2", "time-forfeit", by_white, "do not lead"),
        ] {
            let refusal = replayed(moves, result, termination, fault).unwrap_err();
            assert!(refusal.contains(reason), "{moves} {result} {termination}: {refusal}");
        }
    }
}
