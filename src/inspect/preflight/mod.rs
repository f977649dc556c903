//! Between what the user asked for and the plan: the engines are met, and what is wrong is refused before any game.

mod entry;
mod first_search;
mod history;
mod objective;
mod parameters;
mod tuned_options;

use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
pub use entry::{CHESS960_OPTION, EngineEntry, RestartChoice, THREAD_OPTIONS, make_names_unique};
pub use objective::{complete_parameter, probe_start};
pub use parameters::{candidates, resolve_parameters};

use crate::chess::book::Book;
use crate::chess::uci::Setting;
use crate::inspect::probe::{Probe, probe_positions};
use crate::plan::parameters::Request;
use crate::plan::{ChessSetup, EngineSpec, Restart};
use crate::platform::usable_cores;
use crate::tuner::{Parameter, Values};

/// For all probes after the first search.
const DEADLINE: Duration = Duration::from_secs(3);

/// What the pre-flight is to look at.
pub struct Inspection<'a> {
    /// Complete but for its engines.
    pub setup: &'a ChessSetup,
    pub book: &'a Book,
    /// What is to be tuned, if this is a tune.
    pub requests: Option<&'a [Request]>,
    /// Without probes there is only the handshake, against which options are checked.
    pub probes: bool,
}

pub struct Inspected {
    pub spec: EngineSpec,
    pub parameters: Vec<Parameter>,
    pub warnings: Vec<String>,
}

impl Inspection<'_> {
    /// Meets the engines, several at a time.
    pub fn of_all(&self, entries: &[EngineEntry]) -> Result<Vec<Inspected>> {
        let mut inspected = Vec::new();
        for group in entries.chunks(usable_cores().max(8)) {
            let outcomes: Vec<_> = thread::scope(|scope| {
                let threads: Vec<_> = group.iter().map(|entry| scope.spawn(|| self.of(entry))).collect();
                threads.into_iter().map(|thread| thread.join()).collect()
            });
            for outcome in outcomes {
                inspected.push(outcome.map_err(|_| anyhow!("the pre-flight panicked, which is a bug"))??);
            }
        }
        Ok(inspected)
    }

    fn of(&self, entry: &EngineEntry) -> Result<Inspected> {
        let mut spec = entry.locate()?;
        let mut probe = Probe::start(&spec, self.setup.startup_timeout.0)?;
        let mut warnings = Vec::new();
        let about_engine = format!("engine `{}`", spec.name);
        entry.configure(&mut spec, &probe.identity, self.setup.chess960).context(about_engine.clone())?;
        let resolve = |requests| resolve_parameters(requests, &probe.identity, &spec, &mut warnings);
        let parameters = self.requests.map(resolve).transpose().context(about_engine)?.unwrap_or_default();
        spec.settings.retain(|setting| parameters.iter().all(|parameter| parameter.name != setting.name));
        if self.probes {
            let positions = probe_positions(self.book, self.setup.castling_mode())?;
            let limit = spec.limit.unwrap_or_else(|| self.setup.stage_limit(0)).scaled(spec.odds.unwrap_or(1.0));
            probe.new_game(spec.settings.iter().chain(&settings(&parameters, &Values::start(&parameters))))?;
            warnings.extend(first_search::run(&mut probe, &spec, &positions[0], limit)?);
            if !parameters.is_empty() {
                let (deadline, startup_timeout) = (Instant::now() + DEADLINE, DEADLINE);
                let depth = tuned_options::depth_for(limit);
                let effects = crate::inspect::probe::EffectProbe {
                    spec: &spec,
                    positions: &positions,
                    depth,
                    startup_timeout,
                    deadline,
                };
                let is_stale = tuned_options::examine(&effects, &mut probe, &parameters, entry.restart, &mut warnings);
                if is_stale && entry.restart == RestartChoice::Auto {
                    spec.restart = Restart::ForNewValues;
                }
            }
            spec.history = entry.history.unwrap_or_else(|| history::needed(&mut probe, limit));
        }
        probe.discard();
        Ok(Inspected { spec, parameters, warnings })
    }
}

fn settings(parameters: &[Parameter], values: &[f64]) -> Vec<Setting> {
    parameters.iter().zip(values).map(|(parameter, &value)| Setting::of(parameter, value)).collect()
}
