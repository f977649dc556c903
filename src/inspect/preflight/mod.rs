//! The pre-flight, which starts each engine before a run's first game and validates its options and limits.

mod engine_entry;
mod first_search;
mod freezing;
mod inherited;
mod move_history;
mod objective;
mod option_patches;
mod parameters;
mod tuned_options;
mod verification;

use anyhow::{Context, Result};
pub use engine_entry::{CHESS960_OPTION, EngineEntry, PONDER_OPTION, RestartChoice, make_names_unique};
pub use objective::{evaluate_start, objective_parameters};
pub use option_patches::{PatchRequest, option_patches};
use parameters::resolve_parameters;
pub(super) use parameters::{candidates, resolve_parameter};
use tuned_options::Examined;
pub use verification::verification_settings;

use crate::chess::Limit;
use crate::chess::book::Book;
use crate::chess::uci::TunedValues;
use crate::inspect::probe::{Probe, in_parallel, probe_positions};
use crate::plan::parameters::Selection;
use crate::plan::{ChessSetup, EngineSpec, PatchKind, Restart};
use crate::platform::usable_cores;
use crate::tuner::Parameter;

/// What the engines are validated against: the setup, book and parameters of the coming run.
pub struct Preflight<'a> {
    /// The run's setup, to which no engines have been added yet.
    pub setup: &'a ChessSetup,
    pub book: &'a Book,
    pub purpose: Purpose<'a>,
    /// Whether to try searches. If not, only the options are checked, against the handshake.
    pub probes: bool,
    /// It is told of a step that takes long.
    pub on_step: &'a (dyn Fn(&str) + Sync),
}

/// What the run needs of its engines.
#[derive(Clone, Copy)]
pub enum Purpose<'a> {
    Games,
    /// These parameters are to be tuned.
    Tune(&'a Selection),
    /// The engine's scores are to be learned from.
    Data,
}

pub struct Validated {
    pub spec: EngineSpec,
    pub parameters: Vec<Parameter>,
    /// The indices of the parameters that cannot act.
    pub frozen: Vec<usize>,
    pub warnings: Vec<String>,
    /// Why a patch cannot play. Its `spec` then has only a name.
    pub failure: Option<String>,
}

impl Preflight<'_> {
    /// Validates the engines, several at a time.
    pub fn check_all(&self, entries: &[EngineEntry]) -> Result<Vec<Validated>> {
        let check =
            |entry: &EngineEntry| if entry.patch.is_some() { self.check_patch(entry) } else { self.check_one(entry) };
        in_parallel("the pre-flight", entries, usable_cores().max(8), check)
    }

    /// A screen goes on without a patch that cannot play. A wrong path or option is still the user's to correct.
    fn check_patch(&self, entry: &EngineEntry) -> Result<Validated> {
        let failed = |failure: String| {
            let spec = EngineSpec { name: entry.name(), ..EngineSpec::default() };
            Validated { spec, parameters: Vec::new(), frozen: Vec::new(), warnings: Vec::new(), failure: Some(failure) }
        };
        if let Some(failure) = &entry.build_failure {
            return Ok(failed(failure.clone()));
        } else if entry.patch == Some(PatchKind::Program) {
            Self { probes: false, ..*self }.check_one(entry)?;
        }
        Ok(self.check_one(entry).unwrap_or_else(|error| failed(format!("{error:#}"))))
    }

    fn check_one(&self, entry: &EngineEntry) -> Result<Validated> {
        let mut spec = entry.locate()?;
        spec.forces_history = entry.history.is_some();
        let mut probe = Probe::start(&spec, self.setup.startup_timeout.0)?;
        let about_engine = format!("engine `{}`", spec.name);
        entry.configure(&mut spec, &probe.identity, self.setup.chess960).context(about_engine.clone())?;
        let (parameters, mut warnings) = match self.purpose {
            Purpose::Tune(selection) => {
                resolve_parameters(selection, &probe.identity, &mut spec).context(about_engine)?
            }
            Purpose::Games | Purpose::Data => Default::default(),
        };
        verification::refuse_tuned_options(entry.stage_options.iter().flatten(), &parameters)?;
        for settings in [&mut spec.settings].into_iter().chain(&mut spec.later_settings) {
            settings.retain(|setting| parameters.iter().all(|parameter| parameter.name != setting.name));
        }
        let mut frozen = None;
        if self.probes {
            let positions = probe_positions(self.book, self.setup.castling_mode())?;
            let limit = self.setup.first_limit(&spec);
            probe.new_game_with(&spec.settings, &TunedValues::start(&parameters))?;
            warnings.extend(first_search::run(&mut probe, &mut spec, &positions[0], limit)?);
            if matches!(self.purpose, Purpose::Data) {
                first_search::require_score(&mut probe, &spec, limit)?;
            }
            if !parameters.is_empty() {
                let suite = tuned_options::suite(&spec, &positions, limit);
                let Examined { is_stale, warnings: about_effects, seem_inert } =
                    tuned_options::examine(suite, &mut probe, &parameters);
                match entry.restart {
                    RestartChoice::Auto if is_stale => spec.restart = Restart::ForNewValues,
                    RestartChoice::Off if is_stale => warnings.push(format!(
                        "`{}` does not fully take new values while it runs, so with `restart=off` this tunes noise",
                        spec.name
                    )),
                    _ => {}
                }
                warnings.extend(about_effects);
                frozen = self.freeze(&spec, &parameters, &positions, &mut warnings);
                warnings.extend(seem_inert.filter(|_| frozen.is_none()));
            }
            spec.history = entry.history.unwrap_or_else(|| move_history::choose(&mut probe, limit));
        }
        probe.discard();
        Ok(Validated { spec, parameters, frozen: frozen.unwrap_or_default(), warnings, failure: None })
    }
}

/// Lowers the limit's nodes and depth, where it has them, so that a search by it is short.
fn capped(limit: Limit, max_nodes: u64, max_depth: u32) -> Limit {
    let (nodes, depth) = (limit.nodes.map(|it| it.min(max_nodes)), limit.depth.map(|it| it.min(max_depth)));
    Limit { nodes, depth, ..limit }
}
