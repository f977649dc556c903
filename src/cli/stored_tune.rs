//! A stored tune, as the input of another command: its result, its engine, its conditions and its games.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::terminal;
use crate::chess::Limit;
use crate::chess::uci::Setting;
use crate::inspect::preflight::{CHESS960_OPTION, EngineEntry, RestartChoice};
use crate::journal::state::{RunState, replay};
use crate::journal::{Header, Reader};
use crate::plan::contest::Tuning;
use crate::plan::parameters::{self, Inherited, ParameterRequest};
use crate::plan::{ChessSetup, EngineSpec, Plan, Program, Restart, Subject, TunePlan};
use crate::report::Summary;
use crate::run::folder::kept_program;
use crate::run::relocated_plan;
use crate::tuner::{EarlierTune, Parameter, Values};

/// A tune learns from no more than so many before it.
const MAX_EARLIER_TUNES: usize = 4;

pub struct StoredTune {
    path: PathBuf,
    header: Header,
    state: RunState,
}

/// Reads the values of a parameter file, which are its starts, or the result of a tune.
pub fn read_values(path: &Path) -> Result<Vec<ParameterRequest>> {
    if path.is_dir() {
        let tune = StoredTune::open(path)?;
        tune.warn_if_unfinished();
        return Ok(tune.requests(&tune.result(false)?));
    }
    let file = parameters::read(path)?;
    file.notes.iter().for_each(|note| terminal::warning(&format!("in {}, {note}", path.display())));
    let with_value = |request: ParameterRequest| {
        let start = request.start.or(request.only_value());
        ensure!(start.is_some(), "{} has no value for `{}`; give it a start", path.display(), request.name);
        Ok(ParameterRequest { start, ..request })
    };
    file.requests.into_iter().map(with_value).collect()
}

impl StoredTune {
    /// It changes nothing, so the run may still be playing.
    pub fn open(path: &Path) -> Result<Self> {
        let plan = Reader::open(path)?.1.plan;
        ensure!(plan.tune().is_some(), "{} is the run of a `{}`; give that of a tune", path.display(), plan.kind());
        let replayed = replay(path, |_, _| Ok(()))?;
        Ok(Self { path: path.to_owned(), header: replayed.header, state: replayed.state })
    }

    fn tune(&self) -> (&TunePlan, &Tuning) {
        self.state.plan.tune().zip(self.state.contest.tuning()).expect("only a tune is opened")
    }

    pub fn parameters(&self) -> &[Parameter] {
        self.state.plan.parameters()
    }

    pub fn result(&self, is_minimal: bool) -> Result<Values> {
        let ((plan, tuning), path) = (self.tune(), self.path.display());
        match tuning.findings() {
            findings if is_minimal => plan.minimal_values(&findings).with_context(|| {
                format!("only the default method has minimal values, and {path} has another; leave out --minimal")
            }),
            findings => Ok(findings.best),
        }
    }

    /// The limit of its tuning.
    pub fn limit(&self) -> Option<Limit> {
        self.state.plan.chess().map(|setup| setup.first_limit(setup.engine(0)))
    }

    pub fn follows_another(&self) -> bool {
        !self.tune().0.earlier.is_empty()
    }

    pub fn summary(&self) -> Summary {
        Summary::of(&self.state)
    }

    pub fn warn_if_unfinished(&self) {
        if !self.tune().1.is_verifying() {
            terminal::warning(&format!(
                "{} has not finished tuning, so its values so far are taken",
                self.path.display()
            ));
        }
    }

    fn requests(&self, values: &Values) -> Vec<ParameterRequest> {
        let request = |(parameter, &value): (&Parameter, &f64)| ParameterRequest {
            name: parameter.name.clone(),
            kind: Some(parameter.kind),
            start: Some(value),
            ..ParameterRequest::default()
        };
        self.parameters().iter().zip(values.iter()).map(request).collect()
    }

    /// The engine and the conditions, with their files where they are now.
    pub fn setup(&self) -> Result<ChessSetup> {
        let Plan { subject: Subject::Chess(mut setup), .. } = relocated_plan(&self.path, &self.header, &self.state)
        else {
            bail!("{} tuned no chess engine; its best.toml has its values", self.path.display());
        };
        // A commit can be built again, but uncommitted changes are only in the program that the run has kept.
        if let Some(kept) = kept_program(&self.path, setup.engine(0))? {
            (setup.engines[0].program, setup.engines[0].commit) = (Program::Path(kept), None);
        }
        Ok(setup)
    }

    /// The tuned values and the start as two engines, with the options of the verification.
    pub fn result_and_start(&self, engine: &EngineSpec, is_minimal: bool) -> Result<Vec<EngineEntry>> {
        let (result, start) = (self.result(is_minimal)?, Values::start(self.parameters()));
        ensure!(result != start, "{} changed no value, so there is nothing to measure", self.path.display());
        self.warn_if_unfinished();
        let entry = |name: &str, values| EngineEntry {
            name: Some(name.to_owned()),
            values: self.requests(values),
            ..entry_of(engine, engine.later_settings.first().unwrap_or(&engine.settings))
        };
        Ok(vec![entry(if is_minimal { "minimal" } else { "best" }, &result), entry("start", &start)])
    }

    pub fn inherited(&self, is_same_limit: bool) -> Inherited {
        let result = self.tune().1.findings().best;
        let minimal = self.result(true).unwrap_or(result.clone());
        Inherited { parameters: self.parameters().to_vec(), result, minimal, is_same_limit }
    }

    /// The games of this tune and of those before it, for a tune of other parameters. Of one whose range no longer
    /// holds its result, the games are left out.
    pub fn games_for(&self, parameters: &[Parameter], is_same_limit: bool) -> Vec<EarlierTune> {
        let ((plan, tuning), result) = (self.tune(), self.tune().1.findings().best);
        let indices: HashMap<_, _> = plan.parameters.iter().map(|it| it.name.to_lowercase()).zip(0..).collect();
        let index_of = |it: &Parameter| {
            indices.get(&it.name.to_lowercase()).copied().filter(|&index| (it.min..=it.max).contains(&result[index]))
        };
        let own = tuning.games(is_same_limit);
        let all = plan.earlier.iter().chain([&own]).skip((plan.earlier.len() + 1).saturating_sub(MAX_EARLIER_TUNES));
        all.map(|games| games.reordered(parameters.iter().map(index_of))).collect()
    }
}

/// Describes a stored engine as a user would, so that it is built and checked again.
pub fn entry_of(engine: &EngineSpec, settings: &[Setting]) -> EngineEntry {
    let entry = match (&engine.commit, &engine.program) {
        (Some(commit), _) => EngineEntry::of(&format!("git:{}", commit.id)),
        (None, Program::Path(path)) => EngineEntry::of(&path.to_string_lossy()),
        (None, Program::Builtin) => EngineEntry::builtin(),
    };
    let options = settings.iter().filter(|it| !it.name.eq_ignore_ascii_case(CHESS960_OPTION));
    EngineEntry {
        name: Some(engine.name.clone()),
        args: engine.args.clone(),
        dir: Some(engine.dir.clone()).filter(|dir| dir.is_dir()),
        options: options.map(|it| (it.name.clone(), it.value.clone().unwrap_or_default())).collect(),
        margin: engine.margin,
        restart: if engine.restart == Restart::EveryGame { RestartChoice::On } else { RestartChoice::Auto },
        history: engine.forces_history.then_some(engine.history),
        ..entry
    }
}
