//! One short search of the kind that the run will ask for.

use std::time::Duration;

use anyhow::{Result, bail};

use crate::game::{Limit, Referee, Seconds, TimeControl};
use crate::plan::EngineSpec;
use crate::probe::{Probe, Searched};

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
        let answer = searched.best_move.map_or_else(|text| text, |best| best.to_string());
        bail!(
            "engine `{name}` answered `bestmove {answer}`, which is not legal in {} (at {short}); \
             `highlander check` tells more, and --preflight off plays all the same",
            position.fen()
        );
    }
    let mut warnings = Vec::new();
    if let Some(sign) = sign_of_ignored_limit(&searched, short) {
        warnings.push(format!(
            "`{name}` seems to ignore its limit: given {short}, {sign}; try another kind, such as --depth"
        ));
    }
    if spec.value_of("OwnBook", &probe.identity) == Some("true") {
        warnings.push(format!("`{name}` may play from its own book; give it `option.OwnBook=false`"));
    }
    Ok(warnings)
}

fn sign_of_ignored_limit(searched: &Searched, limit: Limit) -> Option<String> {
    if searched.was_stopped {
        return Some("it searched until it was stopped".to_owned());
    }
    let info = searched.info?;
    let is_only_nodes = limit == Limit { nodes: limit.nodes, ..Limit::default() };
    let ignores_nodes = limit.nodes.is_some_and(|nodes| {
        info.nodes > 10 * nodes + 5000
            || is_only_nodes && info.depth == 1 && info.nodes > 0 && info.nodes < nodes / 5 && nodes >= 1000
    });
    let ignores_depth = limit.depth.is_some_and(|depth| info.depth > u64::from(depth) + 1);
    (ignores_nodes || ignores_depth).then(|| format!("it searched {} nodes to depth {}", info.nodes, info.depth))
}
