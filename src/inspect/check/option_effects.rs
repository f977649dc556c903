//! Tests whether searches repeat and, if they do, what effect each tunable option has on them.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use super::CheckOptions;
use super::finding::{Assessment, Finding, Grade, listed};
use super::tested_engine::TestedEngine;
use crate::chess::Limit;
use crate::inspect::preflight::{candidates, resolve_parameters};
use crate::inspect::probe::{Effect, EffectProbe, LiveUpdate, SearchSuite, Strategy, default_startup_timeout};
use crate::plan::parameters::ParameterRequest;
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
        let began = Instant::now();
        let suite = SearchSuite {
            spec: &engine.spec,
            positions: &engine.positions[..POSITIONS],
            depth,
            startup_timeout: default_startup_timeout(),
            deadline: began + options.time,
            pass_timeout: Some(options.time.max(Duration::from_secs(60))),
        };
        let mut running = suite.start_process()?;
        let mut probe = EffectProbe::new(suite, &mut running, &parameters)?;
        // A pass that takes far longer than the first one counts as a hang.
        probe.suite.pass_timeout = Some(Duration::from_secs(3) + 10 * began.elapsed());
        ensure!(
            probe.is_deterministic()?,
            "two processes differ at depth {depth}, so no game repeats and no option can be tried"
        );
        let agreement = format!("two processes agree in {POSITIONS} searches at depth {depth}");
        record(Finding::new("determinism", (Grade::Ok, agreement)));

        let new_game = Finding::of_test("ucinewgame", Grade::Warning, probe.new_game_resets().map(describe_new_game));
        self.needs_restart = new_game.grade != Grade::Ok;
        record(new_game);
        let strategy = if self.needs_restart || parameters.is_empty() {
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

fn describe_new_game(resets: bool) -> Assessment {
    const PROBLEM: &str = "does not reset the search, so a game depends on those before it; give it `restart=on`";
    if resets { (Grade::Ok, "resets the search".to_owned()) } else { (Grade::Warning, PROBLEM.to_owned()) }
}

fn tunable(engine: &TestedEngine) -> Vec<Parameter> {
    let requests = candidates(&engine.identity)
        .map(|option| ParameterRequest { name: option.name.clone(), ..ParameterRequest::default() });
    let resolve = |request| resolve_parameters(&[request], &engine.identity, &engine.spec).ok();
    let mut names = HashSet::new();
    requests.filter_map(resolve).flatten().filter(|parameter| names.insert(parameter.name.to_lowercase())).collect()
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
