//! Whether searches repeat, which options change them, and which of those a running process fails to take.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde::Serialize;

use super::Scope;
use super::finding::{Finding, Grade, Outcome, listed};
use super::limits::by_depth;
use super::patient::Patient;
use crate::chess::uci::Setting;
use crate::inspect::preflight::{candidates, resolve_parameters};
use crate::inspect::probe::{EffectProbe, Persistence, Probe, Searched, changed_value};
use crate::plan::parameters::Request;
use crate::report::text::count;
use crate::tuner::Parameter;

const POSITIONS: usize = 20;
/// The depth is the first at which the positions take this many nodes in all, or else this long.
const ENOUGH_NODES: u64 = 60_000;
const ENOUGH_TIME: Duration = Duration::from_secs(1);
const MOST_DEPTH: u32 = 10;

/// What a value far from the default does.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Effect {
    Changes,
    /// It changes the search of a new process, but a running one plays neither as before nor as that one does.
    Stale,
    /// It changes the search of a new process only.
    Ignored,
    Inert,
    /// The engine crashed, or its search grew beyond all patience.
    Breaks,
    /// Searches do not repeat, or the time ran out.
    Unknown,
}

impl Effect {
    pub fn needs_restart(self) -> bool {
        matches!(self, Self::Stale | Self::Ignored)
    }
}

pub struct Trial {
    pub depth: Option<u32>,
    pub effects: Vec<(Parameter, Effect)>,
    pub needs_restart: bool,
}

pub fn try_options(patient: &mut Patient, scope: &Scope, record: &mut dyn FnMut(Finding)) -> Trial {
    let parameters = tunable(patient);
    let depth = scope.depth.map_or_else(|| quick_depth(patient), Ok);
    let mut trial = Trial { depth: depth.as_ref().ok().copied(), effects: Vec::new(), needs_restart: false };
    let mut effects = vec![Effect::Unknown; parameters.len()];
    match depth.and_then(|depth| Bench::new(patient, depth, &parameters, scope.time)) {
        Err(error) => record(Finding::or("determinism", Grade::Warning, Err(error))),
        Ok(mut bench) => {
            let depth = bench.depth;
            record(Finding::new(
                "determinism",
                (Grade::Ok, format!("two processes agree in {POSITIONS} searches at depth {depth}")),
            ));
            let new_game = Finding::or("ucinewgame", Grade::Warning, bench.new_game());
            bench.reuses_process = new_game.grade == Grade::Ok;
            trial.needs_restart = !bench.reuses_process;
            record(new_game);
            bench.try_each(&mut effects);
        }
    }
    trial.needs_restart |= effects.iter().any(|effect| effect.needs_restart());
    trial.effects = parameters.into_iter().zip(effects).collect();
    record(Finding::new("effects", summarise(&trial.effects)));
    restarts(&trial.effects).into_iter().for_each(|outcome| record(Finding::new("setoption", outcome)));
    trial
}

fn tunable(patient: &Patient) -> Vec<Parameter> {
    let requests =
        candidates(&patient.identity).map(|option| Request { name: option.name.clone(), ..Request::default() });
    let resolve = |request| resolve_parameters(&[request], &patient.identity, &patient.spec, &mut Vec::new()).ok();
    let mut names = std::collections::HashSet::new();
    requests.filter_map(resolve).flatten().filter(|parameter| names.insert(parameter.name.to_lowercase())).collect()
}

fn quick_depth(patient: &mut Patient) -> Result<u32> {
    for depth in 2..MOST_DEPTH {
        let (mut nodes, mut time) = (0u64, Duration::ZERO);
        for position in 0..POSITIONS {
            let searched = patient.search(position, by_depth(depth))?;
            ensure!(!searched.was_stopped, "not known: a search to depth {depth} does not end in time");
            nodes = nodes.saturating_add(searched.info.map_or(0, |info| info.nodes));
            time += searched.elapsed;
        }
        if nodes >= ENOUGH_NODES || time >= ENOUGH_TIME {
            return Ok(depth);
        }
    }
    Ok(MOST_DEPTH)
}

/// A deterministic engine, and its searches with the start values to compare others with.
struct Bench<'a> {
    patient: &'a Patient,
    depth: u32,
    start: Vec<Setting>,
    changed: Vec<Setting>,
    baseline: Vec<Searched>,
    /// A process that has searched with the start values.
    running: Option<Probe>,
    reuses_process: bool,
    /// For one comparison, and for all of them.
    patience: Duration,
    deadline: Instant,
}

impl<'a> Bench<'a> {
    fn new(patient: &'a Patient, depth: u32, parameters: &[Parameter], time: Duration) -> Result<Self> {
        let settings = |value: fn(&Parameter) -> f64| parameters.iter().map(|it| Setting::of(it, value(it))).collect();
        let (start, changed, began) = (settings(|it| it.start), settings(changed_value), Instant::now());
        let mut bench = Self {
            patient,
            depth,
            start,
            changed,
            baseline: Vec::new(),
            running: None,
            reuses_process: false,
            patience: time.max(Duration::from_secs(60)),
            deadline: began + time,
        };
        let (running, baseline) = bench.fresh_searches(&bench.start)?;
        bench.patience = Duration::from_secs(3) + 10 * began.elapsed();
        let is_deterministic = !bench.probe().differs_fresh(&bench.start, &baseline)?;
        ensure!(
            is_deterministic,
            "two processes differ at depth {depth}, so no game repeats and no option can be tried"
        );
        Ok(Self { running: Some(running), baseline, ..bench })
    }

    fn probe(&self) -> EffectProbe<'a> {
        let (spec, positions) = (&self.patient.spec, &self.patient.positions[..POSITIONS]);
        let (startup_timeout, deadline) = (Patient::startup_timeout(), Instant::now() + self.patience);
        EffectProbe { spec, positions, depth: self.depth, startup_timeout, deadline }
    }

    fn fresh_searches(&self, values: &[Setting]) -> Result<(Probe, Vec<Searched>)> {
        let mut fresh = self.probe().fresh()?;
        let searches = self.probe().search_all(&mut fresh, values)?;
        Ok((fresh, searches))
    }

    fn take_running(&mut self) -> Result<Probe> {
        self.running.take().map_or_else(|| Ok(self.fresh_searches(&self.start)?.0), Ok)
    }

    fn new_game(&mut self) -> Result<Outcome> {
        let mut running = self.take_running()?;
        if self.probe().differs(&mut running, &self.start, &self.baseline)? {
            let detail = "does not reset the search, so a game depends on those before it; give it `restart=on`";
            return Ok((Grade::Warning, detail.to_owned()));
        }
        self.running = Some(running);
        Ok((Grade::Ok, "resets the search".to_owned()))
    }

    /// If a running process takes all the new values at once, one process serves for trying each of them.
    fn try_each(&mut self, effects: &mut [Effect]) {
        let takes_all = self.reuses_process
            && !effects.is_empty()
            && self.take_running().is_ok_and(|mut running| {
                matches!(self.probe().persistence(&mut running, &self.changed), Ok(Persistence::Applies))
            });
        let (mut values, deadline) = (self.start.clone(), self.deadline);
        for (index, effect) in effects.iter_mut().enumerate().take_while(|_| Instant::now() < deadline) {
            values[index] = self.changed[index].clone();
            let tried = if takes_all { self.try_running(&values) } else { self.try_fresh(&values) };
            *effect = tried.unwrap_or(Effect::Breaks);
            values[index] = self.start[index].clone();
        }
    }

    fn try_running(&mut self, values: &[Setting]) -> Result<Effect> {
        let mut running = self.take_running()?;
        let differs = self.probe().differs(&mut running, values, &self.baseline)?;
        self.running = Some(running);
        Ok(if differs { Effect::Changes } else { Effect::Inert })
    }

    fn try_fresh(&mut self, values: &[Setting]) -> Result<Effect> {
        let agree =
            |one: &[Searched], other: &[Searched]| one.iter().zip(other).all(|(one, other)| one.agrees_with(other));
        let (fresh, expected) = self.fresh_searches(values)?;
        fresh.discard();
        if agree(&expected, &self.baseline) {
            return Ok(Effect::Inert);
        } else if !self.reuses_process {
            return Ok(Effect::Changes);
        }
        let mut running = self.take_running()?;
        let searched = self.probe().search_all(&mut running, values);
        running.discard();
        Ok(match searched? {
            searched if agree(&searched, &expected) => Effect::Changes,
            searched if agree(&searched, &self.baseline) => Effect::Ignored,
            _ => Effect::Stale,
        })
    }
}

fn names(effects: &[(Parameter, Effect)], wanted: Effect) -> Vec<&str> {
    effects.iter().filter(|(_, effect)| *effect == wanted).map(|(parameter, _)| parameter.name.as_str()).collect()
}

fn summarise(effects: &[(Parameter, Effect)]) -> Outcome {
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

fn restarts(effects: &[(Parameter, Effect)]) -> Option<Outcome> {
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
