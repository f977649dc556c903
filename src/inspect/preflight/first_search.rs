//! One short search of the kind that the run will ask for.

use std::time::Duration;

use anyhow::{Result, bail};
use shakmaty::{CastlingMode, Chess};

use crate::chess::{Limit, Referee, Seconds, TimeControl};
use crate::inspect::probe::Probe;
use crate::plan::EngineSpec;

const MOST_NODES: u64 = 20_000;
const MOST_DEPTH: u32 = 4;
const MOST_MOVETIME: Seconds = Seconds(Duration::from_millis(30));
const MOST_CLOCK: Seconds = Seconds(Duration::from_millis(500));
const PATIENCE: Duration = Duration::from_millis(1500);
/// Some engines load their network only when they are first asked to search.
const STOP_PATIENCE: Duration = Duration::from_secs(8);

/// Refuses an engine that cannot play a move, and returns warnings for one that would play other games than asked.
pub fn run(probe: &mut Probe, spec: &EngineSpec, position: &Referee, limit: Limit) -> Result<Vec<String>> {
    let short = Limit {
        tc: limit.tc.map(|tc| TimeControl {
            moves: None,
            base: MOST_CLOCK,
            increment: tc.increment.min(MOST_MOVETIME),
        }),
        movetime: limit.movetime.map(|time| time.min(MOST_MOVETIME)),
        nodes: limit.nodes.map(|nodes| nodes.min(MOST_NODES)),
        depth: limit.depth.map(|depth| depth.min(MOST_DEPTH)),
    };
    let (name, searched) = (&spec.name, probe.search(position, short, PATIENCE, STOP_PATIENCE)?);
    if !searched.is_legal {
        let answer = searched.answer();
        bail!(
            "engine `{name}` answered `bestmove {answer}`, which is not legal in {} (at {short}); \
             `highlander check` tells more, and --preflight off plays all the same",
            position.fen()
        );
    }
    let mut warnings = Vec::new();
    let ignored = if searched.ended_at_once(short) {
        second_opinion(probe)
    } else {
        searched.sign_of_ignoring(short).zip(Some(short))
    };
    if let Some((sign, given)) = ignored {
        warnings.push(format!(
            "`{name}` seems to ignore its limit: given {given}, {sign}; try another kind, such as --depth"
        ));
    }
    if spec.uses_own_book(&probe.identity) {
        warnings.push(format!("`{name}` may play from its own book; give it `option.OwnBook=false`"));
    }
    Ok(warnings)
}

/// A tiny limit or a forced move also ends a search at once, so this one has neither excuse.
fn second_opinion(probe: &mut Probe) -> Option<(String, Limit)> {
    let limit = Limit { nodes: Some(MOST_NODES), ..Limit::default() };
    probe.new_game([]).ok()?;
    let start = Referee::new(Chess::new(), CastlingMode::Standard);
    probe.search(&start, limit, PATIENCE, STOP_PATIENCE).ok()?.sign_of_ignoring(limit).zip(Some(limit))
}
