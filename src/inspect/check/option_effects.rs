//! Tests what effect each tunable option has on searches, if they repeat.

use std::collections::HashSet;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::finding::{Assessment, Finding, Grade, listed};
use super::tested_engine::TestedEngine;
use super::{CheckOptions, determinism};
use crate::chess::Limit;
use crate::inspect::preflight::{candidates, resolve_parameter};
use crate::inspect::probe::{Effect, EffectProbe, LiveUpdate, SearchSuite, Strategy, default_startup_timeout};
use crate::plan::parameters::ParameterRequest;
use crate::platform::{Stopwatch, now_without_pauses};
use crate::report::text::count;
use crate::tuner::Parameter;

const POSITIONS: usize = 20;
/// The default depth is the first at which the positions take `ENOUGH_NODES` or `ENOUGH_TIME` in all.
const ENOUGH_NODES: u64 = 60_000;
const ENOUGH_TIME: Duration = Duration::from_secs(1);
const MAX_DEPTH: u32 = 10;

type Recorder<'a> = &'a mut dyn FnMut(Finding);

#[derive(Default)]
pub struct OptionEffects {
    pub depth: Option<u32>,
    /// The nodes that a search to that depth takes on average.
    pub mean_nodes: u64,
    pub effects: Vec<(Parameter, Effect)>,
    pub needs_restart: bool,
}

pub fn try_options(engine: &mut TestedEngine, options: &CheckOptions, record: Recorder) -> OptionEffects {
    let effects = tunable(engine).into_iter().map(|parameter| (parameter, Effect::Unknown)).collect();
    let mut found = OptionEffects { effects, ..OptionEffects::default() };
    if let Err(error) = found.measure(engine, options, record) {
        record(Finding::of_test("determinism", Grade::Warning, Err(error)));
    }
    found.needs_restart |= found.effects.iter().any(|(_, effect)| matches!(effect, Effect::Stale | Effect::Ignored));
    record(Finding::new("effects", describe_effects(&found.effects)));
    describe_restarts(&found.effects).into_iter().for_each(|it| record(Finding::new("setoption", it)));
    found
}

impl OptionEffects {
    /// An error means that the engine was not shown to be deterministic, so that no option was tried.
    fn measure(&mut self, engine: &mut TestedEngine, options: &CheckOptions, record: Recorder) -> Result<()> {
        let depth = *self.depth.insert(options.depth.map_or_else(|| quick_depth(engine), Ok)?);
        let parameters: Vec<_> = self.effects.iter().map(|(parameter, _)| parameter.clone()).collect();
        let began = Stopwatch::start();
        let suite = SearchSuite {
            spec: &engine.spec,
            positions: &engine.positions[..POSITIONS],
            depth,
            startup_timeout: default_startup_timeout(),
            deadline: now_without_pauses() + options.time,
            pass_timeout: Some(options.time.max(Duration::from_secs(60))),
            pause: Duration::ZERO,
            log: Some(&engine.log),
        };
        let mut running = suite.start_process()?;
        let mut probe = EffectProbe::new(suite, &mut running, &parameters)?;
        // A pass that takes far longer than the first one counts as a hang.
        probe.suite.pass_timeout = Some(Duration::from_secs(3) + 10 * began.elapsed());
        self.mean_nodes = probe.mean_nodes();
        record(Finding::new("determinism", determinism::between_processes(&mut probe)?));
        let (new_game, resets) = determinism::after_new_game(&mut probe);
        record(Finding::new("ucinewgame", new_game));
        self.needs_restart = !resets || !probe.suite.pause.is_zero();
        let strategy = if !resets || parameters.is_empty() {
            Strategy::FreshInFull
        } else {
            let takes_all_values = matches!(probe.live_update(), Ok(LiveUpdate::Applies));
            probe.replace_running();
            if takes_all_values { Strategy::Running } else { Strategy::FreshAndRunning }
        };
        for ((_, effect), found) in self.effects.iter_mut().zip(probe.effects(strategy)) {
            *effect = found.unwrap_or(Effect::Breaks);
        }
        Ok(())
    }
}

fn tunable(engine: &TestedEngine) -> Vec<Parameter> {
    let requests = candidates(&engine.identity)
        .map(|option| ParameterRequest { name: option.name.clone(), ..ParameterRequest::default() });
    let resolve = |request| resolve_parameter(&request, &engine.identity, &engine.spec).ok();
    let mut names = HashSet::new();
    requests.filter_map(resolve).filter(|parameter| names.insert(parameter.name.to_lowercase())).collect()
}

fn quick_depth(engine: &mut TestedEngine) -> Result<u32> {
    for depth in 2..MAX_DEPTH {
        let (mut nodes, mut time) = (0u64, Duration::ZERO);
        for position in 0..POSITIONS {
            let result = engine.search(position, Limit::by_depth(depth))?;
            ensure!(!result.was_stopped, "not known: a search to depth {depth} does not end in time");
            nodes = nodes.saturating_add(result.info.map_or(0, |info| info.nodes));
            time += result.elapsed;
        }
        if nodes >= ENOUGH_NODES || time >= ENOUGH_TIME {
            return Ok(depth);
        }
    }
    Ok(MAX_DEPTH)
}

fn names(effects: &[(Parameter, Effect)], wanted: Effect) -> Vec<&str> {
    effects.iter().filter(|(_, effect)| *effect == wanted).map(|(parameter, _)| parameter.name.as_str()).collect()
}

fn describe_effects(effects: &[(Parameter, Effect)]) -> Assessment {
    let [inert, broken, unknown] = [Effect::Inert, Effect::Breaks, Effect::Unknown].map(|it| names(effects, it));
    let (tried, tunable) = (effects.len() - unknown.len(), count(effects.len() as u64, "tunable option"));
    let changing = format!("{} of {tunable} change the search", tried - inert.len() - broken.len());
    let rest =
        if unknown.is_empty() { String::new() } else { format!("; {} were not reached within --time", unknown.len()) };
    match tried {
        _ if effects.is_empty() => (Grade::Note, "nothing to tune; declare its constants as `spin` options".to_owned()),
        0 => (Grade::Note, format!("none of its {tunable} could be tried")),
        _ if !broken.is_empty() => {
            (Grade::Warning, format!("{changing}{rest}; it crashes or hangs within the range of {}", listed(broken)))
        }
        _ => (if unknown.is_empty() { Grade::Ok } else { Grade::Note }, changing + &rest),
    }
}

fn describe_restarts(effects: &[(Parameter, Effect)]) -> Option<Assessment> {
    let failings = [(Effect::Ignored, "ignores"), (Effect::Stale, "only partly applies")].map(|(effect, verb)| {
        Some(names(effects, effect)).filter(|names| !names.is_empty()).map(|names| format!("{verb} {}", listed(names)))
    });
    match failings.into_iter().flatten().collect::<Vec<_>>().as_slice() {
        [] if names(effects, Effect::Changes).is_empty() => None,
        [] => Some((Grade::Ok, "no option needs a restart to take effect".to_owned())),
        failings => {
            Some((Grade::Warning, format!("between games it {}; a tune must restart it", failings.join(", and "))))
        }
    }
}
