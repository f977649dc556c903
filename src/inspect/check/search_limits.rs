//! Tests that searches end where they are told to: at a depth, after some nodes, or on `stop`.

use std::time::Duration;

use anyhow::{Result, ensure};

use super::finding::{Assessment, Grade};
use super::tested_engine::{TIMEOUT, TestedEngine};
use crate::chess::Limit;

const DEPTH: u32 = 4;
const MANY_NODES: u64 = 20_000;
/// With so few nodes, the limit may be reached before the first iteration ends.
const FEW_NODES: u64 = 1000;

pub fn first_search(engine: &mut TestedEngine) -> Result<Assessment> {
    let (result, game) = (engine.search(0, Limit::by_depth(1))?, &engine.positions[0]);
    ensure!(result.is_legal_in(game), "`bestmove {}` is not legal in {}", result.answer(), game.fen());
    Ok(match result.info {
        Some(_) => (Grade::Ok, "plays a legal move and reports a score".to_owned()),
        None => (Grade::Warning, "plays a legal move but reports no score, which --resign and --draw need".to_owned()),
    })
}

pub fn depth(engine: &mut TestedEngine) -> Result<Assessment> {
    let result = engine.search(0, Limit::by_depth(DEPTH))?;
    if let Some(sign) = result.sign_of_ignoring(Limit::by_depth(DEPTH)) {
        return Ok((Grade::Warning, format!("ignored: given depth {DEPTH}, {sign}")));
    }
    Ok(match (result.info, engine.search(0, Limit::by_depth(1))?.info) {
        (None, _) => (Grade::Note, "the search ends, but reports no depth".to_owned()),
        (Some(info), _) if info.depth != u64::from(DEPTH) => {
            (Grade::Note, format!("`go depth {DEPTH}` ends at depth {}", info.depth))
        }
        (_, Some(info)) if info.depth > 1 => {
            (Grade::Note, format!("honoured, but `go depth 1` searches depth {}", info.depth))
        }
        _ => (Grade::Ok, "honoured".to_owned()),
    })
}

pub fn nodes(engine: &mut TestedEngine) -> Result<Assessment> {
    let result = engine.search(0, Limit::by_nodes(MANY_NODES))?;
    if let Some(sign) = result.sign_of_ignoring(Limit::by_nodes(MANY_NODES)) {
        return Ok((Grade::Warning, format!("ignored: given {MANY_NODES} nodes, {sign}; use --depth or --tc")));
    } else if result.was_stopped {
        return Ok((Grade::Note, format!("not known: {MANY_NODES} nodes take it more than {TIMEOUT:?}")));
    }
    let mut illegal = Vec::new();
    for position in 0..engine.positions.len() {
        let result = engine.search(position, Limit::by_nodes(FEW_NODES))?;
        ensure!(!result.was_stopped, "given {FEW_NODES} nodes, it searched until it was stopped");
        let game = &engine.positions[position];
        illegal
            .extend((!result.is_legal_in(game)).then(|| format!("`bestmove {}` in {}", result.answer(), game.fen())));
    }
    if let Some(first) = illegal.first() {
        let share = format!("{} of {} positions", illegal.len(), engine.positions.len());
        return Ok((Grade::Warning, format!("at {FEW_NODES} nodes it has no legal move in {share}, as with {first}")));
    }
    Ok((Grade::Ok, "honoured".to_owned()))
}

pub fn stop(engine: &mut TestedEngine) -> Result<Assessment> {
    const SEARCH_TIME: Duration = Duration::from_millis(200);
    let position = format!("position fen {}", engine.positions[0].fen());
    let result = engine.search_raw(&position, "go infinite", SEARCH_TIME)?;
    Ok(if result.was_stopped {
        (Grade::Ok, format!("ends `go infinite` within {} ms", (result.elapsed - SEARCH_TIME).as_millis() + 1))
    } else {
        (Grade::Note, "`go infinite` ends without waiting for `stop`".to_owned())
    })
}
