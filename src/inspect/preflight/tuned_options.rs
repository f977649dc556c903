//! Makes sure that a tune's values reach the engine's search. A tuner whose values do not would tune noise.

use std::time::Duration;

use anyhow::bail;

use crate::chess::{Limit, Referee};
use crate::inspect::probe::{Effect, EffectProbe, LiveUpdate, Probe, SearchSuite, Strategy};
use crate::plan::EngineSpec;
use crate::platform::now_without_pauses;
use crate::tuner::Parameter;

/// The time for all the searches of this module.
const TIME: Duration = Duration::from_secs(3);

/// The depth is enough for most search parameters to act, and no more than the run's own.
pub fn suite<'a>(spec: &'a EngineSpec, positions: &'a [Referee], limit: Limit) -> SearchSuite<'a> {
    let depth = limit.depth.map_or(4, |depth| depth.min(6));
    SearchSuite {
        spec,
        positions,
        depth,
        startup_timeout: TIME,
        deadline: now_without_pauses() + TIME,
        pass_timeout: None,
        pause: Duration::ZERO,
        log: None,
    }
}

pub struct Examined {
    /// Whether a running process fails to take new values.
    pub is_stale: bool,
    pub warnings: Vec<String>,
    /// A warning of parameters that had no effect in these few searches.
    pub seem_inert: Option<String>,
}

pub fn examine(suite: SearchSuite, running: &mut Probe, parameters: &[Parameter]) -> Examined {
    let mut warnings = Vec::new();
    let name = &suite.spec.name;
    let compared = EffectProbe::new(suite, running, parameters).and_then(|mut probe| match probe.live_update()? {
        LiveUpdate::Nondeterministic => bail!("it is not deterministic (`highlander check` shows where)"),
        update => Ok((probe, update == LiveUpdate::Stale)),
    });
    let unchecked = format!("could not check that `{name}` takes new values while it runs");
    let warn = |why| warnings.push(format!("{unchecked}, as {why:#}; if in doubt, give it `restart=on`"));
    let Ok((probe, is_stale)) = compared.map_err(warn) else {
        return Examined { is_stale: false, warnings, seem_inert: None };
    };
    let mut inert = Vec::new();
    let effects = probe.effects(if is_stale { Strategy::Fresh } else { Strategy::Running });
    for (parameter, effect) in parameters.iter().zip(effects) {
        match effect {
            Ok(effect) => inert.extend((effect == Effect::Inert).then(|| format!("`{}`", parameter.name))),
            Err(error) => {
                warnings.extend((!suite.is_out_of_time()).then(|| format!("with a value from its range, {error:#}")));
                break;
            }
        }
    }
    let (names, searches, depth) = (inert.join(", "), suite.positions.len(), suite.depth);
    let seem_inert = (!inert.is_empty()).then(|| {
        format!("{names} changed nothing in {searches} searches at depth {depth}, and may have no effect in this run")
    });
    Examined { is_stale, warnings, seem_inert }
}
