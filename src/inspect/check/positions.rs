//! Tests positions that engines often get wrong.

use anyhow::{Context, Result, ensure};
use shakmaty::uci::UciMove;

use super::finding::{Assessment, Grade};
use super::tested_engine::{TIMEOUT, TIMEOUTS, TestedEngine};
use crate::inspect::preflight::CHESS960_OPTION;

const GO: &str = "go depth 2";

pub fn short_fen(engine: &mut TestedEngine) -> Result<Assessment> {
    const PROBLEM: &str = "fails on a FEN without move counters, as many books have (Highlander adds them)";
    let fields: Vec<_> = engine.positions[0].fen().split(' ').take(4).map(str::to_owned).collect();
    let result = engine.search_raw(&format!("position fen {}", fields.join(" ")), GO, TIMEOUT).context(PROBLEM)?;
    Ok(if result.is_legal_in(&engine.positions[0]) {
        (Grade::Ok, "reads a FEN of four fields".to_owned())
    } else {
        (Grade::Warning, format!("{PROBLEM}: `bestmove {}` is not legal", result.answer()))
    })
}

pub fn game_over(engine: &mut TestedEngine) -> Result<Assessment> {
    const MATED: &str = "position startpos moves f2f3 e7e5 g2g4 d8h4";
    // Highlander never asks for such a search, so even a crash is only a note.
    Ok(match engine.search_raw(MATED, GO, TIMEOUT) {
        Err(error) => (Grade::Note, format!("once it is mated, {error:#}")),
        Ok(result) if result.was_stopped => (Grade::Note, "once it is mated, it searches until `stop`".to_owned()),
        Ok(result) => {
            let is_move = result.best_move.as_ref().is_ok_and(|&best| best != UciMove::Null);
            let (grade, remark) =
                if is_move { (Grade::Note, ", where `0000` or `(none)` is usual") } else { (Grade::Ok, "") };
            (grade, format!("answers `bestmove {}` once it is mated{remark}", result.answer()))
        }
    })
}

/// White castles with check, written as king takes rook. Black's only legal reply gives up a bishop, so no engine
/// that has misread the castling would choose it.
pub fn chess960(engine: &mut TestedEngine) -> Result<Assessment> {
    const ONLY_REPLY: &str = "a8f3";
    let Some(setting) = engine.identity.option(CHESS960_OPTION).and_then(|option| option.setting("true").ok()) else {
        return Ok((Grade::Note, format!("it has no `{CHESS960_OPTION}`, so a Chess960 book is refused")));
    };
    let mut probe = engine.take()?;
    let mut castle_with = |right: &str| {
        probe.new_game([&setting])?;
        let position = format!("position fen b3rkr1/4p1p1/8/8/8/8/8/6KR w {right} - 0 1 moves g1h1");
        let answer = probe.search_raw(position.as_bytes(), GO.as_bytes(), TIMEOUTS)?.answer();
        ensure!(answer == ONLY_REPLY, "`bestmove {answer}` is not legal after `{position}`");
        Ok(())
    };
    castle_with("H").context("misreads castling in Shredder-FEN")?;
    Ok(match castle_with("K") {
        Ok(()) => (Grade::Ok, "understands castling, in X-FEN and in Shredder-FEN".to_owned()),
        Err(error) => (Grade::Note, format!("misreads castling in X-FEN, which no run sends: {error:#}")),
    })
}
