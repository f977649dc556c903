//! Tests searches with little time. Each time is the best of a few tries, since the machine may be busy.

use std::time::Duration;

use anyhow::{Result, ensure};

use super::finding::{Assessment, Grade};
use super::tested_engine::TestedEngine;
use crate::chess::{Limit, Seconds};
use crate::inspect::probe::SearchResult;

/// These positions are openings, since a search may end early in the others.
const POSITIONS: [usize; 3] = [0, 2, 4];
const MOVETIMES: [u64; 2] = [10, 100];
/// An overrun of a time per move beyond this many milliseconds is worth a note.
const TOLERANCE_MILLIS: u64 = 20;
/// At this depth or less, games say little of an engine.
const SHALLOW_DEPTH: u64 = 1;

fn searches(engine: &mut TestedEngine, limit: Limit) -> Result<Vec<SearchResult>> {
    let search = |position| {
        let result = engine.search(position, limit)?;
        ensure!(!result.was_stopped, "ignored: given {limit}, it searched until it was stopped");
        let is_legal = result.is_legal_in(&engine.positions[position]);
        ensure!(is_legal, "given {limit}, it answers `bestmove {}`, which is not legal", result.answer());
        Ok(result)
    };
    POSITIONS.into_iter().map(search).collect()
}

fn least_millis(searches: &[SearchResult]) -> u64 {
    searches.iter().map(|result| result.elapsed.as_millis() as u64).min().unwrap_or_default()
}

fn by_clock(control: &str) -> Result<Limit> {
    Ok(Limit { tc: Some(control.parse()?), ..Limit::default() })
}

pub fn movetime(engine: &mut TestedEngine) -> Result<Assessment> {
    let (mut overrun, mut margin, mut parts) = (0, Duration::ZERO, Vec::new());
    for millis in MOVETIMES {
        let limit = Limit { movetime: Some(Seconds(Duration::from_millis(millis))), ..Limit::default() };
        let taken = least_millis(&searches(engine, limit)?);
        (overrun, margin) = (overrun.max(taken.saturating_sub(millis)), limit.default_margin());
        parts.push(format!("{taken} ms for {millis}"));
    }
    let times = parts.join(" and ");
    Ok(match overrun {
        ..=TOLERANCE_MILLIS => (Grade::Ok, format!("honoured: {times}")),
        _ if Duration::from_millis(overrun) <= margin => (Grade::Note, format!("overshoots: {times}")),
        _ => (Grade::Warning, format!("would lose on time: {times}")),
    })
}

pub fn short_clocks(engine: &mut TestedEngine) -> Result<Assessment> {
    let (mut parts, mut useless) = (Vec::new(), None);
    for control in ["0.1+0.001", "1+0.01", "10+0.1"] {
        let searches = searches(engine, by_clock(control)?)?;
        let depth = searches.iter().filter_map(|result| Some(result.info?.depth)).max();
        let reached = depth.map_or("no depth".to_owned(), |depth| format!("depth {depth}"));
        parts.push(format!("{reached} at {control}"));
        if depth.is_some_and(|depth| depth <= SHALLOW_DEPTH) {
            useless = Some(control);
        }
    }
    let depths = parts.join(", ");
    Ok(match useless {
        Some(control) => (Grade::Warning, format!("{depths}; games at {control} would measure nothing")),
        None => (Grade::Ok, depths),
    })
}

pub fn time_trouble(engine: &mut TestedEngine) -> Result<Assessment> {
    const LEFT: u64 = 10;
    let taken = least_millis(&searches(engine, by_clock(&format!("{}+0.001", LEFT as f64 / 1000.0))?)?);
    Ok(if taken < LEFT {
        (Grade::Ok, format!("moves in {taken} ms with {LEFT} ms left"))
    } else {
        (Grade::Warning, format!("takes {taken} ms with {LEFT} ms left; expect time losses at fast controls"))
    })
}
