//! An engine as the user describes it, and how that becomes a validated [`EngineSpec`].

use std::collections::HashSet;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::chess::uci::{Identity, Setting, last_option};
use crate::chess::{History, Limit, Seconds};
use crate::inspect::Conventions;
use crate::inspect::probe::{Probe, default_startup_timeout};
use crate::plan::parameters::ParameterRequest;
use crate::plan::{Commit, EngineSpec, HASH_OPTION, PatchKind, Program, Restart, THREAD_OPTIONS, WORKING_TREE};
use crate::platform::program_name;

const BUILTIN: &str = "builtin";
const GIT_PREFIX: &str = "git:";
pub const CHESS960_OPTION: &str = "UCI_Chess960";
pub const PONDER_OPTION: &str = "Ponder";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct EngineEntry {
    /// A path, a name on `PATH`, `builtin`, or `git:REF`.
    pub cmd: String,
    /// The program of a `git:` engine, and what it is made from, once it has been built.
    pub built: Option<(PathBuf, Commit)>,
    /// This is set if the engine is a patch of a screen, which goes on if such a one cannot be built.
    pub patch: Option<PatchKind>,
    pub build_failure: Option<String>,
    pub name: Option<String>,
    pub args: Vec<String>,
    pub dir: Option<PathBuf>,
    /// Where relative paths start: a configuration file's folder, or empty for the working directory.
    pub base: PathBuf,
    /// The starts of these are set before the options, which win where both name one.
    pub values: Vec<ParameterRequest>,
    /// The options' names and values. Of two with the same name, the later one wins.
    pub options: Vec<(String, String)>,
    /// For each stage, the options that it has on top of those. The list is empty if no stage has any.
    pub stage_options: Vec<Vec<(String, String)>>,
    pub limit: Option<Limit>,
    pub odds: Option<f64>,
    pub margin: Option<Seconds>,
    pub restart: RestartChoice,
    /// If this is `None`, the pre-flight chooses.
    pub history: Option<History>,
    pub conventions: Conventions,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum RestartChoice {
    /// Only if the pre-flight finds that a running process does not take new values.
    #[default]
    Auto,
    On,
    Off,
}

impl EngineEntry {
    pub fn of(cmd: &str) -> Self {
        Self { cmd: cmd.to_owned(), ..Self::default() }
    }

    pub fn builtin() -> Self {
        Self::of(BUILTIN)
    }

    pub fn is_builtin(&self) -> bool {
        self.cmd == BUILTIN
    }

    /// Returns what follows `git:`, unless a file really has that name. The other managers know no such engines.
    pub fn git_reference(&self) -> Option<&str> {
        let folders = [self.base.join(self.dir.clone().unwrap_or_default()), self.base.clone()];
        let is_file = || folders.iter().any(|folder| folder.join(&self.cmd).is_file());
        self.cmd.strip_prefix(GIT_PREFIX).filter(|_| self.conventions == Conventions::Native && !is_file())
    }

    pub fn name(&self) -> String {
        self.name.clone().unwrap_or_else(|| match self.git_reference() {
            Some(WORKING_TREE) => "working-tree".to_owned(),
            Some(reference) => reference.to_owned(),
            None => program_name(Path::new(&self.cmd)).unwrap_or_else(|| self.cmd.clone()),
        })
    }

    fn absolute_base(&self) -> Result<PathBuf> {
        path::absolute(Path::new(".").join(&self.base)).context("cannot find the working directory")
    }

    pub fn working_directory(&self) -> Result<PathBuf> {
        let base = self.absolute_base()?;
        let dir = self.dir.as_ref().map_or_else(|| base.clone(), |dir| base.join(dir));
        ensure!(dir.is_dir(), "engine `{}`: its `dir` {} is not a folder", self.name(), dir.display());
        Ok(dir)
    }

    /// Fills in as much of the specification as can be known without starting the engine.
    pub fn locate(&self) -> Result<EngineSpec> {
        let name = self.name();
        ensure!(!self.cmd.is_empty(), "an engine has no command; give it `cmd=PATH`");
        let is_printable = !name.trim().is_empty() && !name.contains(char::is_control);
        ensure!(is_printable, "the engine name {name:?} cannot be printed");
        let (base, dir) = (self.absolute_base()?, self.working_directory()?);
        let program = if self.is_builtin() {
            Program::Builtin
        } else if let Some((program, _)) = &self.built {
            Program::Path(program.clone())
        } else {
            let find = |folder| self.conventions.program_search().find(&self.cmd, folder);
            let found = find(&dir).or_else(|error| find(&base).map_err(|_| error));
            Program::Path(found.with_context(|| format!("engine `{name}`"))?)
        };
        let commit = self.built.as_ref().map(|(_, commit)| commit.clone());
        Ok(EngineSpec {
            name,
            program,
            speed: commit.as_ref().and_then(|commit| Some(commit.bench?.nps)),
            commit,
            args: self.args.clone(),
            dir,
            limit: self.limit,
            odds: self.odds,
            margin: self.margin,
            restart: if self.restart == RestartChoice::On { Restart::EveryGame } else { Restart::Never },
            history: self.history.unwrap_or_default(),
            ..EngineSpec::default()
        })
    }

    /// The program and the files that it reads, as far as they can be known without starting it.
    pub fn input_paths(&self) -> Result<Vec<PathBuf>> {
        let unchecked = |(name, value): &(String, String)| Setting { name: name.clone(), value: Some(value.clone()) };
        Ok(EngineSpec { settings: self.options.iter().map(unchecked).collect(), ..self.locate()? }.input_paths())
    }

    /// Returns a warning if the command is a bare name that fits two programs.
    pub fn ambiguity(&self) -> Option<String> {
        let EngineSpec { program: Program::Path(taken), dir, .. } = self.locate().ok()? else { return None };
        let search = self.conventions.program_search();
        [&dir, &self.base].into_iter().find_map(|folder| search.ambiguity(&self.cmd, folder, &taken))
    }

    /// Starts the engine once to complete its specification, for standard chess outside a run.
    pub fn resolve(&self) -> Result<EngineSpec> {
        let mut spec = self.locate()?;
        let probe = Probe::start(&spec, default_startup_timeout())?;
        self.configure(&mut spec, &probe.identity, false).with_context(|| format!("engine `{}`", self.name()))?;
        probe.discard();
        Ok(spec)
    }

    /// Completes the specification from the handshake, refusing options that the engine does not declare.
    pub fn configure(&self, spec: &mut EngineSpec, identity: &Identity, chess960: bool) -> Result<()> {
        let settings = |own: &Vec<_>| self.settings(own, identity, chess960);
        spec.settings = settings(self.stage_options.first().unwrap_or(&Vec::new()))?;
        spec.later_settings = self.stage_options.iter().skip(1).map(settings).collect::<Result<_>>()?;
        let declared = THREAD_OPTIONS.into_iter().chain([HASH_OPTION]).filter_map(|name| identity.option(name));
        spec.defaults = declared.map(|it| Setting { name: it.name.clone(), value: Some(it.default.clone()) }).collect();
        spec.threads = spec.most_threads();
        (spec.id_name, spec.id_author) = (identity.name.clone(), identity.author.clone());
        Ok(())
    }

    /// As in a tune, the values are sent in the order of their declaration.
    fn value_settings(&self, identity: &Identity) -> Result<Vec<Setting>> {
        let mut settings = self.values.iter().map(|it| it.setting(identity)).collect::<Result<Vec<_>>>()?;
        settings.sort_by_cached_key(|setting| identity.options.iter().position(|option| option.name == setting.name));
        Ok(settings)
    }

    /// All that the engine is sent in a stage that has these options of its own.
    fn settings(&self, of_stage: &[(String, String)], identity: &Identity, chess960: bool) -> Result<Vec<Setting>> {
        let mut settings = self.value_settings(identity).context("in `values`")?;
        for (name, value) in self.options.iter().chain(of_stage) {
            let setting = self.conventions.setting(identity.require(name)?, value)?;
            settings.retain(|earlier| earlier.name != setting.name);
            settings.push(setting);
        }
        // Some engines apply their values only when their last option arrives.
        if !self.values.is_empty() {
            let given = settings.iter().map(|it| (it.name.clone(), it.value.clone())).collect();
            if let Some(last) = last_option(&identity.options, &given) {
                settings.retain(|setting| setting.name != last.name);
                settings.push(last);
            }
        }
        // No run lets an engine ponder, and one that expects to do so spends its time too freely.
        let ponder = identity.option(PONDER_OPTION).filter(|option| option.default.eq_ignore_ascii_case("true"));
        if let Some(option) = ponder.filter(|option| settings.iter().all(|setting| setting.name != option.name)) {
            settings.extend(option.setting("false").ok());
        }
        let is_chess960 = |setting: &Setting| setting.name.eq_ignore_ascii_case(CHESS960_OPTION);
        if chess960 {
            let option = identity.option(CHESS960_OPTION).with_context(|| {
                format!("the book is for Chess960, but it has no option `{CHESS960_OPTION}`; use a standard book")
            })?;
            settings.retain(|setting| !is_chess960(setting));
            settings.push(option.setting("true")?);
        } else {
            let is_on = settings.iter().any(|it| is_chess960(it) && it.value.as_deref() == Some("true"));
            ensure!(!is_on, "`{CHESS960_OPTION}` changes the rules for both sides; use a Chess960 book or --chess960");
        }
        // A change of threads makes many engines allocate their hash anew, so it goes first.
        settings.sort_by_key(|setting| !THREAD_OPTIONS.contains(&setting.name.as_str()));
        Ok(settings)
    }
}

impl EngineSpec {
    pub fn uses_own_book(&self, identity: &Identity) -> bool {
        self.value_of("OwnBook", identity).is_some_and(|value| value.eq_ignore_ascii_case("true"))
    }

    /// The value that the option is set to, or else its default.
    pub fn value_of<'a>(&'a self, option: &str, identity: &'a Identity) -> Option<&'a str> {
        let declared = identity.option(option)?;
        let set = self.settings.iter().find(|setting| setting.name == declared.name);
        Some(set.and_then(|setting| setting.value.as_deref()).unwrap_or(&declared.default))
    }
}

/// Names every entry, with `_2`, `_3` and so on where a name is taken.
pub fn make_names_unique(entries: &mut [EngineEntry]) {
    let mut taken = HashSet::new();
    for entry in entries {
        let name = entry.name();
        let numbered = (2..).map(|number| format!("{name}_{number}"));
        entry.name = [name.clone()].into_iter().chain(numbered).find(|name| taken.insert(name.clone()));
    }
}
