//! Configuration files. Their keys are turned into flags and parsed with the rest, so the two cannot drift apart.

mod overrides;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::{Arg, ArgAction, ArgMatches, Command, CommandFactory, ValueHint};
use indexmap::IndexMap;
use serde::Deserialize;
use toml::{Spanned, Value};

use self::overrides::{Overrides, is_given, take_unset_keys, without_requirements};
use super::flags::{EngineTable, engines_from_flags, scalar_text};
use crate::inspect::preflight::EngineEntry;
use crate::plan::parameters::{MAX_FILE_BYTES, ParameterRequest};
use crate::report::shell_command;
use crate::text::{self, did_you_mean};

const DEMO: &str = include_str!("../../../configs/demo.toml");

/// The command line, merged with its configuration file.
pub struct Invocation {
    pub words: Vec<String>,
    pub matches: ArgMatches,
    /// The engines of the command line or, if it names none, those of the file.
    pub engines: Vec<EngineEntry>,
    /// The file's `[[param]]` tables, unless the command line names parameters.
    pub parameters: Vec<ParameterRequest>,
    /// `tune` was given nothing to tune, and runs the demonstration.
    pub is_demo: bool,
    /// The command line without the file's keys.
    given: ArgMatches,
    /// The configuration file's folder.
    folder: PathBuf,
}

struct ConfigFile {
    name: String,
    text: String,
    folder: PathBuf,
}

/// The keys whose values are tables and cannot be flags.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Tables {
    engine: Vec<EngineTable>,
    param: Vec<ParameterRequest>,
}

impl Invocation {
    /// Flags and keys are merged first, and only then checked against each other.
    pub fn parse<C: CommandFactory>(mut words: Vec<OsString>) -> Result<Self> {
        let typed = words.iter().map(|word| word.to_string_lossy().into_owned()).collect();
        let mut command = without_requirements(C::command());
        let unset = take_unset_keys(&command, &mut words);
        let matches = command.try_get_matches_from_mut(&words)?;
        let (mut subcommand, mut given, mut depth) = (&command, &matches, 0);
        while let Some((name, inner)) = given.subcommand() {
            (subcommand, given, depth) =
                (subcommand.find_subcommand(name).context("name a command")?, inner, depth + 1);
        }
        let engines = engines_from_flags(given)?;
        let is_demo = matches.subcommand_name() == Some("tune")
            && engines.is_empty()
            && !["config", "param", "params", "objective"].iter().any(|id| is_given(given, id));
        let file = match given.try_get_one::<PathBuf>("config") {
            Ok(Some(path)) => Some(ConfigFile::read(path)?),
            _ => is_demo.then(|| ConfigFile {
                name: "demo.toml".to_owned(),
                text: DEMO.to_owned(),
                folder: PathBuf::new(),
            }),
        };
        let overrides = Overrides { given, unset };
        if let Some(file) = &file {
            words.splice(1 + depth..1 + depth, file.flags(subcommand, &overrides)?);
        }
        let matches = C::command().try_get_matches_from(words)?;
        let (engines, parameters) = match &file {
            Some(file) => file.tables(engines, &overrides).with_context(|| format!("in {}", file.name))?,
            None => (engines, Vec::new()),
        };
        let folder = file.map(|file| file.folder).unwrap_or_default();
        Ok(Self { words: typed, matches, engines, parameters, is_demo, given: given.clone(), folder })
    }

    /// Where the relative paths in a flag's value start: at the configuration file, if that is what set it.
    pub fn folder_of(&self, id: &str) -> &Path {
        if is_given(&self.given, id) { Path::new("") } else { &self.folder }
    }
}

impl ConfigFile {
    fn read(path: &Path) -> Result<Self> {
        let (text, folder) = (text::read(path, MAX_FILE_BYTES)?, path.parent().unwrap_or(Path::new("")).to_owned());
        Ok(Self { name: path.display().to_string(), text, folder })
    }

    /// The flags that the keys stand for, less those that the command line overrides.
    fn flags(&self, command: &Command, overrides: &Overrides) -> Result<Vec<OsString>> {
        let keys: IndexMap<Spanned<String>, Value> =
            toml::from_str(&self.text).with_context(|| format!("in {}", self.name))?;
        ensure!(!keys.is_empty(), "{} holds no settings; configs/ in the source has examples", self.name);
        let mut flags = Vec::new();
        for (key, value) in keys {
            let line = self.text.bytes().take(key.span().start).filter(|&byte| byte == b'\n').count() + 1;
            let place = || format!("{}, line {line}", self.name);
            let arg = find_flag(command, key.get_ref()).with_context(place)?;
            if !["engine", "param"].contains(&arg.get_id().as_str()) {
                let words =
                    self.words(arg, &value).and_then(|words| check_values(command, words)).with_context(place)?;
                flags.extend(words.into_iter().filter(|_| !overrides.include(arg.get_id().as_str())));
            }
        }
        Ok(flags)
    }

    /// The file's engines unless the command line has `named` some, and its parameters unless they are overridden.
    fn tables(
        &self,
        named: Vec<EngineEntry>,
        overrides: &Overrides,
    ) -> Result<(Vec<EngineEntry>, Vec<ParameterRequest>)> {
        let Tables { engine, param } = toml::from_str(&self.text)?;
        let entries = engine.into_iter().map(|table| table.into_entry(&self.folder));
        let is_replaced = !named.is_empty() || overrides.include("engine");
        let engines = if is_replaced { named } else { entries.collect::<Result<_>>()? };
        Ok((engines, if overrides.include("param") { Vec::new() } else { param }))
    }

    fn words(&self, arg: &Arg, value: &Value) -> Result<Vec<OsString>> {
        let flag = format!("--{}", arg.get_long().unwrap_or_default());
        let may_stand_alone = arg.get_num_args().is_some_and(|count| count.min_values() == 0);
        let texts = match value {
            Value::Boolean(is_set) if may_stand_alone => {
                let default = arg.get_action().takes_values().then_some("=default");
                return Ok(is_set
                    .then(|| format!("{flag}{}", default.unwrap_or_default()).into())
                    .into_iter()
                    .collect());
            }
            _ if !arg.get_action().takes_values() => bail!("`{}` takes true or false", &flag[2..]),
            Value::Boolean(is_on) => vec![if *is_on { "on" } else { "off" }.to_owned()],
            Value::Table(table) => table
                .iter()
                .map(|(name, value)| Ok(format!("{name}={}", scalar_text(value)?)))
                .collect::<Result<_>>()?,
            Value::Array(items) => {
                let texts = items.iter().map(scalar_text).collect::<Result<Vec<_>>>()?;
                match (arg.get_action(), arg.get_value_hint()) {
                    (ArgAction::Append, _) => texts,
                    (_, ValueHint::CommandString) => vec![shell_command(texts.iter().map(String::as_str))],
                    _ => vec![texts.join(",")],
                }
            }
            scalar => vec![scalar_text(scalar)?],
        };
        let is_path = matches!(arg.get_value_hint(), ValueHint::AnyPath | ValueHint::FilePath | ValueHint::DirPath);
        let word = |text: String| {
            let mut word = OsString::from(format!("{flag}="));
            word.push(if is_path { self.folder.join(text) } else { text.into() });
            word
        };
        Ok(texts.into_iter().map(word).collect())
    }
}

fn find_flag<'a>(command: &'a Command, key: &str) -> Result<&'a Arg> {
    let long = if key == "options" { "option".to_owned() } else { key.replace('_', "-") };
    let flags = || command.get_arguments().filter(|arg| !matches!(arg.get_long(), None | Some("config" | "help")));
    let is_named =
        |arg: &&Arg| arg.get_long() == Some(&long) || arg.get_all_aliases().is_some_and(|it| it.contains(&&*long));
    flags().find(is_named).ok_or_else(|| {
        let name = command.get_name();
        match did_you_mean(&long, flags().filter_map(Arg::get_long)) {
            Some(near) => anyhow!("`{key}` is not a key of `{name}`; did you mean `{near}`?"),
            None => anyhow!("`{key}` is not a key of `{name}`, whose keys are the flags of `highlander {name} --help`"),
        }
    })
}

/// Parses one key's flags on their own, so that a bad value is reported with its line.
fn check_values(command: &Command, words: Vec<OsString>) -> Result<Vec<OsString>> {
    match command.clone().no_binary_name(true).try_get_matches_from(&words) {
        Err(error) if error.kind() != clap::error::ErrorKind::MissingRequiredArgument => {
            let message = error.to_string();
            bail!("{}", message.split("\n\n").next().unwrap_or_default().trim_start_matches("error: "))
        }
        _ => Ok(words),
    }
}
