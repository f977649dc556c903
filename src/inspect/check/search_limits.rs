//! Tests that searches end where they are told to: at a depth, after some nodes, or on `stop`.

use std::time::Duration;

use anyhow::{Result, ensure};

use super::finding::{Assessment, Grade};
use super::tested_engine::{TIMEOUT, TestedEngine};
use crate::chess::Limit;
use crate::inspect::probe::SearchResult;

const DEPTH: u32 = 4;
const MANY_NODES: u64 = 20_000;
/// With so few nodes, the limit may be reached before the first iteration ends.
const FEW_NODES: u64 = 1000;

pub fn by_depth(depth: u32) -> Limit {
    Limit { depth: Some(depth), ..Limit::default() }
}

fn by_nodes(nodes: u64) -> Limit {
    Limit { nodes: Some(nodes), ..Limit::default() }
}

pub fn first_search(engine: &mut TestedEngine) -> Result<Assessment> {
    let result = engine.search(0, by_depth(1))?;
    ensure!(result.is_legal, "`bestmove {}` is not legal in {}", result.answer(), engine.positions[0].fen());
    Ok(match result.info {
        Some(_) => (Grade::Ok, "plays a legal move and reports a score".to_owned()),
        None => (Grade::Warning, "plays a legal move but reports no score, which --resign and --draw need".to_owned()),
    })
}

pub fn depth(engine: &mut TestedEngine) -> Result<Assessment> {
    let result = engine.search(0, by_depth(DEPTH))?;
    if let Some(sign) = result.sign_of_ignoring(by_depth(DEPTH)) {
        return Ok((Grade::Warning, format!("ignored: given depth {DEPTH}, {sign}")));
    }
    Ok(match (result.info, engine.search(0, by_depth(1))?.info) {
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
    let result = engine.search(0, by_nodes(MANY_NODES))?;
    if let Some(sign) = result.sign_of_ignoring(by_nodes(MANY_NODES)) {
        return Ok((Grade::Warning, format!("ignored: given {MANY_NODES} nodes, {sign}; use --depth or --tc")));
    } else if result.was_stopped {
        return Ok((Grade::Note, format!("not known: {MANY_NODES} nodes take it more than {TIMEOUT:?}")));
    }
    let mut illegal: Vec<(usize, SearchResult)> = Vec::new();
    for position in 0..engine.positions.len() {
        let result = engine.search(position, by_nodes(FEW_NODES))?;
        ensure!(!result.was_stopped, "given {FEW_NODES} nodes, it searched until it was stopped");
        illegal.extend((!result.is_legal).then_some((position, result)));
    }
    if let Some((position, first)) = illegal.first() {
        let (answer, fen) = (first.answer(), engine.positions[*position].fen());
        let share = format!("{} of {} positions", illegal.len(), engine.positions.len());
        let detail =
            format!("at {FEW_NODES} nodes it has no legal move in {share}, as with `bestmove {answer}` in {fen}");
        return Ok((Grade::Warning, detail));
    }
    Ok((Grade::Ok, "honoured".to_owned()))
}

pub fn stop(engine: &mut TestedEngine) -> Result<Assessment> {
    const THINKING: Duration = Duration::from_millis(200);
    let position = format!("position fen {}", engine.positions[0].fen());
    let result = engine.search_raw(&position, "go infinite", THINKING)?;
    Ok(if result.was_stopped {
        (Grade::Ok, format!("ends `go infinite` within {} ms", (result.elapsed - THINKING).as_millis() + 1))
    } else {
        (Grade::Note, "`go infinite` ends without waiting for `stop`".to_owned())
    })
}
