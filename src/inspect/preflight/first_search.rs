//! Tries one short search with the kind of limit that the run will use.

use std::time::Duration;

use anyhow::{Result, ensure};
use shakmaty::Chess;

use super::capped;
use crate::chess::{Limit, Referee, Seconds, TimeControl, read_position};
use crate::inspect::probe::{Probe, Timeouts};
use crate::plan::EngineSpec;

const MAX_NODES: u64 = 20_000;
const MAX_DEPTH: u32 = 4;
const MAX_MOVETIME: Seconds = Seconds(Duration::from_millis(30));
const MAX_CLOCK: Seconds = Seconds(Duration::from_millis(500));
const SCORED_POSITION: &str = "r4rk1/1pp2ppp/p1np1n2/4p3/4P3/P1NP1N2/1PP2PPP/R4RK1 w - - 0 12";
/// The wait after `stop` is long, since some engines load their network only when they are first asked to search.
const TIMEOUTS: Timeouts = Timeouts { search: Duration::from_millis(1500), stop: Duration::from_secs(8) };

/// Refuses an engine that cannot play a move, and returns warnings for one that ignores its limit or has a book. It
/// also notes the engine's speed, unless that is known.
pub fn run(probe: &mut Probe, spec: &mut EngineSpec, position: &Referee, limit: Limit) -> Result<Vec<String>> {
    let short = Limit {
        tc: limit.tc.map(|tc| TimeControl { moves: None, base: MAX_CLOCK, increment: tc.increment.min(MAX_MOVETIME) }),
        movetime: limit.movetime.map(|time| time.min(MAX_MOVETIME)),
        ..capped(limit, MAX_NODES, MAX_DEPTH)
    };
    let (name, result) = (&spec.name, probe.search(position, short, TIMEOUTS)?);
    ensure!(
        result.is_legal_in(position),
        "engine `{name}` answered `bestmove {}`, which is not legal in {} (at {short}); \
         `highlander check` tells more, and --preflight off plays all the same",
        result.answer(),
        position.fen()
    );
    let speed = result.info.map(|info| (info.nodes as f64 / result.elapsed.as_secs_f64()) as u64);
    spec.speed = spec.speed.or(speed.filter(|&speed| speed > 0));
    let mut warnings = Vec::new();
    let ignored = if result.ended_at_once(short) {
        retry_with_many_nodes(probe)
    } else {
        result.sign_of_ignoring(short).zip(Some(short))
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

/// Some engines report nothing of a short search, so this one has the run's own limit. Its position is in no book.
pub fn require_score(probe: &mut Probe, spec: &EngineSpec, limit: Limit) -> Result<()> {
    let position =
        Referee::new(read_position(SCORED_POSITION, probe.castling_mode(), "the probe")?, probe.castling_mode());
    ensure!(
        probe.search(&position, limit, TIMEOUTS)?.info.is_some(),
        "engine `{}` reports no score at {limit}, so its games can teach nothing; \
         it must print `info ... score cp N`, which a higher limit may bring about",
        spec.name
    );
    Ok(())
}

/// A tiny limit or a forced move also ends a search at once, so this tries many nodes from the start position.
fn retry_with_many_nodes(probe: &mut Probe) -> Option<(String, Limit)> {
    let limit = Limit::by_nodes(MAX_NODES);
    probe.new_game([]).ok()?;
    let start = Referee::new(Chess::new(), probe.castling_mode());
    probe.search(&start, limit, TIMEOUTS).ok()?.sign_of_ignoring(limit).zip(Some(limit))
}
