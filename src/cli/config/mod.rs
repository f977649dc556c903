//! Configuration files. Their keys are turned into flags and parsed with the rest, so the two cannot drift apart.

mod backslashes;
mod earlier_tune;
mod file;
mod overrides;
mod project;

use std::ffi::OsString;
use std::mem;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::{ArgMatches, Command, CommandFactory};

use self::file::{ConfigFile, TomlText};
use self::overrides::{Overrides, check_unset, is_given, take_unset_keys, without_requirements};
use self::project::ProjectFile;
use super::Cli;
use super::flags::engines_from_flags;
use super::stored_tune::StoredTune;
use crate::build::Repository;
use crate::inspect::preflight::EngineEntry;
use crate::plan::parameters::{MAX_FILE_BYTES, ParameterRequest};
use crate::text;

const DEMO: &str = include_str!("../../../configs/demo.toml");

/// The command line, merged with its configuration files.
pub struct Invocation {
    pub words: Vec<String>,
    pub matches: ArgMatches,
    /// The engines of the command line or, if it names none, those of the file.
    pub engines: Vec<EngineEntry>,
    /// A file's `[[param]]` tables, unless the command line names parameters.
    pub parameters: Vec<ParameterRequest>,
    /// The tune that `--from` names, or that stands for the engines of a match or a test.
    pub earlier_tune: Option<StoredTune>,
    /// `tune` was given nothing to tune, and runs the demonstration.
    pub is_demo: bool,
    /// The repository of the `git:` engines, if there are any.
    pub repository: Option<Repository>,
    /// The `highlander.toml` that was read.
    pub project_file: Option<PathBuf>,
    /// The command line without the files' keys.
    given: ArgMatches,
    /// The configuration file's folder.
    folder: PathBuf,
}

/// A command line that takes in one table of settings after another, the one of highest rank first.
struct MergedLine<'a> {
    /// It does not check what one flag requires of another.
    command: &'a Command,
    words: Vec<OsString>,
    /// The place of the first word after the names of the commands.
    first_flag: usize,
    /// The flags whose keys are left out from here on.
    unset: Vec<String>,
    parameters: Vec<ParameterRequest>,
    /// The flags that any table has a key for.
    keys: Vec<String>,
}

/// Reads a command line, and the files that configure it, without acting on them. Flags and keys are merged first, and
/// only then checked against each other.
pub fn parse(mut words: Vec<OsString>) -> Result<Invocation> {
    let typed = words.iter().map(|word| word.to_string_lossy().into_owned()).collect();
    let mut command = without_requirements(Cli::command());
    let unset_flags = take_unset_keys(&command, &mut words);
    let matches = command.try_get_matches_from_mut(&words)?;
    let (mut subcommand, mut given, mut depth) = (&command, &matches, 0);
    while let Some((name, inner)) = given.subcommand() {
        (subcommand, given, depth) = (subcommand.find_subcommand(name).context("name a command")?, inner, depth + 1);
    }
    let mut engines = engines_from_flags(given)?;
    let is_demo = matches.subcommand_name() == Some("tune")
        && engines.is_empty()
        && !["config", "param", "params", "objective", "from"].iter().any(|id| is_given(given, id));
    let parse_file = |path, text: &str| ConfigFile::parse(TomlText { path, text }, subcommand);
    let (path, mut file) = match given.try_get_one::<PathBuf>("config") {
        Ok(Some(path)) => (&**path, parse_file(path, &text::read(path, MAX_FILE_BYTES)?)?),
        _ if is_demo => (Path::new(""), parse_file(Path::new("demo.toml"), DEMO)?),
        _ => (Path::new(""), ConfigFile::default()),
    };
    let (folder, unset) = (file.folder.clone(), Vec::from_iter(unset_flags.iter().map(|arg| arg.get_id().to_string())));
    if engines.is_empty() && !unset.iter().any(|id| id == "engine") {
        let entries = mem::take(&mut file.engine).into_iter().map(|table| table.into_entry(&folder));
        engines = entries.collect::<Result<_>>().with_context(|| format!("in {}", path.display()))?;
    }
    let (parameters, keys) = Default::default();
    let mut line = MergedLine { command: &command, words, first_flag: 1 + depth, unset, parameters, keys };
    line.add(file)?;
    let earlier_tune = line.add_earlier_tune(subcommand.get_name(), &mut engines)?;
    let has_git_engine = engines.iter().any(|engine| engine.git_reference().is_some());
    let repository = has_git_engine.then(|| line.open_repository()).transpose()?;
    let project_file = repository.as_ref().map_or(Ok(None), |it| line.add_project_file(it, subcommand))?;
    check_unset(&unset_flags, &line.keys)?;
    let (matches, parameters) = (Cli::command().try_get_matches_from(line.words)?, line.parameters);
    let given = given.clone();
    Ok(Invocation {
        words: typed,
        matches,
        engines,
        parameters,
        earlier_tune,
        is_demo,
        repository,
        project_file,
        given,
        folder,
    })
}

impl MergedLine<'_> {
    /// The flags of the innermost command, as the line stands.
    fn flags(&self) -> Result<ArgMatches> {
        let mut matches = self.command.clone().try_get_matches_from(&self.words)?;
        while let Some((_, inner)) = matches.remove_subcommand() {
            matches = inner;
        }
        Ok(matches)
    }

    fn add(&mut self, table: ConfigFile) -> Result<()> {
        if table.keys.is_empty() {
            return Ok(());
        }
        let overrides =
            Overrides { given: &self.flags()?, unset: &self.unset.clone(), has_stages: table.has("stages") };
        self.keys.extend(table.keys.iter().map(|(id, _)| id.clone()));
        if !overrides.include("param") && table.has("param") {
            self.parameters = table.param;
            self.unset.push("params".to_owned());
        }
        let kept: Vec<_> = table.keys.into_iter().filter(|(id, _)| !overrides.include(id)).collect();
        // A key without words, such as a switch that is false, outranks a later table's all the same.
        self.unset.extend(kept.iter().filter(|(_, words)| words.is_empty()).map(|(id, _)| id.clone()));
        self.words.splice(self.first_flag..self.first_flag, kept.into_iter().flat_map(|(_, words)| words));
        Ok(())
    }

    /// Returns the tune that the line names, if it names one.
    fn add_earlier_tune(&mut self, command: &str, engines: &mut Vec<EngineEntry>) -> Result<Option<StoredTune>> {
        if !earlier_tune::COMMANDS.contains(&command) {
            return Ok(None);
        }
        let Some((tune, keys)) = earlier_tune::open(command, &self.flags()?, engines)? else { return Ok(None) };
        self.add(keys).map(|()| Some(tune))
    }

    fn open_repository(&self) -> Result<Repository> {
        Repository::open(&self.flags()?.remove_one("repo").unwrap_or_else(|| PathBuf::from(".")))
    }

    /// Returns the file's path, if the repository has one.
    fn add_project_file(&mut self, repository: &Repository, subcommand: &Command) -> Result<Option<PathBuf>> {
        let Some(ProjectFile { path, tables }) = ProjectFile::read(repository, subcommand)? else { return Ok(None) };
        tables.into_iter().try_for_each(|table| self.add(table)).map(|()| Some(path))
    }
}

impl Invocation {
    /// Relative paths in a flag's value start in this folder, which is the configuration file's if that set the flag.
    pub fn folder_of(&self, id: &str) -> &Path {
        if is_given(&self.given, id) { Path::new("") } else { &self.folder }
    }

    /// Whether the command has a `--quiet`, and it is set.
    pub fn is_quiet(&self) -> bool {
        self.matches.subcommand().is_some_and(|(_, flags)| is_given(flags, "quiet"))
    }
}
