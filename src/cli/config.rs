//! Configuration files. Their keys are turned into flags and parsed with the rest, so the two cannot drift apart.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Command, CommandFactory, ValueHint};
use indexmap::IndexMap;
use serde::Deserialize;
use toml::{Spanned, Value};

use super::flags::{EngineTable, engines_from_flags, scalar_text};
use crate::inspect::preflight::EngineEntry;
use crate::plan::parameters::{MAX_FILE_BYTES, Request};
use crate::report::shell_command;
use crate::text::{self, did_you_mean};

const DEMO: &str = include_str!("../../configs/demo.toml");

/// Any flag of such a group on the command line overrides all of the group's keys.
const ALTERNATIVES: [&[&str]; 3] =
    [&["tc", "nodes", "depth", "movetime", "stages"], &["bounds", "preset"], &["param", "params"]];

/// The command line, with its configuration file worked in.
pub struct Invocation {
    pub words: Vec<String>,
    pub matches: ArgMatches,
    /// Those of the command line or, if it names none, those of the file.
    pub engines: Vec<EngineEntry>,
    /// The file's `[[param]]` tables, unless the command line names parameters.
    pub parameters: Vec<Request>,
    /// `tune` was given nothing to tune, and runs the demonstration.
    pub is_demo: bool,
    /// The command line alone, and the configuration file's folder.
    given: ArgMatches,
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
    param: Vec<Request>,
}

impl Invocation {
    pub fn parse<C: CommandFactory>(mut words: Vec<OsString>) -> Result<Self> {
        let mut command = C::command();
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
        let typed = words.iter().map(|word| word.to_string_lossy().into_owned()).collect();
        let folder = file.as_ref().map(|file| file.folder.clone()).unwrap_or_default();
        let mut invocation = Self {
            words: typed,
            matches: matches.clone(),
            engines,
            parameters: Vec::new(),
            is_demo,
            given: given.clone(),
            folder,
        };
        let Some(file) = file else { return Ok(invocation) };

        words.splice(1 + depth..1 + depth, file.flags(subcommand, given)?);
        invocation.matches = C::command().try_get_matches_from(words)?;
        let tables: Tables = toml::from_str(&file.text).with_context(|| format!("in {}", file.name))?;
        if invocation.engines.is_empty() {
            let entries = tables.engine.into_iter().map(|table| table.into_entry(&file.folder));
            invocation.engines = entries.collect::<Result<_>>().with_context(|| format!("in {}", file.name))?;
        }
        if !is_overridden(given, "param") {
            invocation.parameters = tables.param;
        }
        Ok(invocation)
    }

    /// Where the relative paths in a flag's value start: at the configuration file, if that is what set it.
    pub fn folder_of(&self, id: &str) -> &Path {
        if is_given(&self.given, id) { Path::new("") } else { &self.folder }
    }
}

fn is_given(given: &ArgMatches, id: &str) -> bool {
    given.try_contains_id(id).is_ok() && given.value_source(id) == Some(ValueSource::CommandLine)
}

fn is_overridden(given: &ArgMatches, id: &str) -> bool {
    let group = ALTERNATIVES.iter().find(|group| group.contains(&id));
    // Options add up: those of the command line come later, and so win where both set one.
    id != "option" && group.map_or_else(|| is_given(given, id), |group| group.iter().any(|id| is_given(given, id)))
}

impl ConfigFile {
    fn read(path: &Path) -> Result<Self> {
        let (text, folder) = (text::read(path, MAX_FILE_BYTES)?, path.parent().unwrap_or(Path::new("")).to_owned());
        Ok(Self { name: path.display().to_string(), text, folder })
    }

    /// The flags that the keys stand for, less those that the command line overrides.
    fn flags(&self, command: &Command, given: &ArgMatches) -> Result<Vec<OsString>> {
        let keys: IndexMap<Spanned<String>, Value> =
            toml::from_str(&self.text).with_context(|| format!("in {}", self.name))?;
        ensure!(!keys.is_empty(), "{} holds no settings; configs/ in the source has examples", self.name);
        let mut flags = Vec::new();
        for (key, value) in keys {
            let line = self.text.bytes().take(key.span().start).filter(|&byte| byte == b'\n').count() + 1;
            let place = || format!("{}, line {line}", self.name);
            let arg = find_flag(command, key.get_ref()).with_context(place)?;
            if !["engine", "param"].contains(&arg.get_id().as_str()) {
                let words = self.words(arg, &value).and_then(|words| check(command, words)).with_context(place)?;
                flags.extend(words.into_iter().filter(|_| !is_overridden(given, arg.get_id().as_str())));
            }
        }
        Ok(flags)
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
fn check(command: &Command, words: Vec<OsString>) -> Result<Vec<OsString>> {
    match command.clone().no_binary_name(true).try_get_matches_from(&words) {
        Err(error) if error.kind() != clap::error::ErrorKind::MissingRequiredArgument => {
            let message = error.to_string();
            bail!("{}", message.split("\n\n").next().unwrap_or_default().trim_start_matches("error: "))
        }
        _ => Ok(words),
    }
}
