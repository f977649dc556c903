//! A table of settings, whose keys are turned into the words of a command line.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::{Arg, ArgAction, Command, ValueHint};
use indexmap::IndexMap;
use serde::Deserialize;
use toml::de::{DeTable, Deserializer};
use toml::{Spanned, Value};

use super::backslashes;
use crate::cli::flags::{EngineTable, scalar_text};
use crate::plan::parameters::ParameterRequest;
use crate::platform::join_words;
use crate::text::did_you_mean;

/// A configuration file, or one table of a `highlander.toml`. The default stands for none.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ConfigFile {
    pub engine: Vec<EngineTable>,
    pub param: Vec<ParameterRequest>,
    /// Each key has the id of its flag and, unless it is one of the tables above, the words that it stands for.
    #[serde(skip)]
    pub keys: Vec<(String, Vec<OsString>)>,
    /// Relative paths start here.
    #[serde(skip)]
    pub folder: PathBuf,
}

/// A file's text with its path, by which a message says where something stands.
#[derive(Clone, Copy)]
pub struct TomlText<'a> {
    pub path: &'a Path,
    pub text: &'a str,
}

impl<'a> TomlText<'a> {
    pub fn table(self) -> Result<Spanned<DeTable<'a>>> {
        let table = DeTable::parse(self.text).map_err(|error| {
            let line = self.text.get(..error.span().unwrap_or_default().end).and_then(|start| start.lines().last());
            let advice = line.filter(|line| line.contains('\\')).map(|_| format!(" ({})", backslashes::ADVICE));
            anyhow!(error).context(format!("in {}{}", self.path.display(), advice.unwrap_or_default()))
        })?;
        match backslashes::find_spoilt_path(table.get_ref(), self.text) {
            Some(value) => bail!("{}: {}", self.place_of(value), backslashes::ADVICE),
            None => Ok(table),
        }
    }

    pub fn place_of<T>(self, key: &Spanned<T>) -> String {
        let line = self.text.bytes().take(key.span().start).filter(|&byte| byte == b'\n').count() + 1;
        format!("{}, line {line}", self.path.display())
    }

    fn deserialize<T: Deserialize<'a>>(self, table: Spanned<DeTable<'a>>) -> Result<T> {
        let read = T::deserialize(Deserializer::from(table)).map_err(|mut error| {
            error.set_input(Some(self.text));
            error
        });
        read.with_context(|| format!("in {}", self.path.display()))
    }
}

impl ConfigFile {
    pub fn parse(file: TomlText, command: &Command) -> Result<Self> {
        let (table, name) = (file.table()?, file.path.display());
        ensure!(!table.get_ref().is_empty(), "{name} holds no settings; configs/ in the source has examples");
        Self::of_table(file, table, command)
    }

    pub fn of_table<'a>(file: TomlText<'a>, table: Spanned<DeTable<'a>>, command: &Command) -> Result<Self> {
        let (folder, mut keys) = (parent(file.path), Vec::new());
        for (key, value) in file.deserialize::<IndexMap<Spanned<String>, Value>>(table.clone())? {
            let arg = find_flag(command, key.get_ref()).with_context(|| file.place_of(&key))?;
            let words = match arg.get_id().as_str() {
                "engine" | "param" => Ok(Vec::new()),
                _ => flag_words(arg, &value, folder).and_then(|words| check_values(command, words)),
            };
            keys.push((arg.get_id().to_string(), words.with_context(|| file.place_of(&key))?));
        }
        Ok(Self { keys, folder: folder.to_owned(), ..file.deserialize(table)? })
    }

    pub fn has(&self, id: &str) -> bool {
        self.keys.iter().any(|(key, _)| key == id)
    }
}

/// A file that comes through a descriptor has no folder of its own, so its paths start in the working directory.
fn parent(path: &Path) -> &Path {
    let is_descriptor = ["/dev/stdin", "/dev/fd", "/proc/self/fd"].iter().any(|start| path.starts_with(start));
    path.parent().filter(|_| !is_descriptor).unwrap_or(Path::new(""))
}

/// Returns the words that give a flag this value. A relative path starts in `folder`.
fn flag_words(arg: &Arg, value: &Value, folder: &Path) -> Result<Vec<OsString>> {
    let flag = format!("--{}", arg.get_long().unwrap_or_default());
    let may_stand_alone = arg.get_num_args().is_some_and(|count| count.min_values() == 0);
    let takes_values = arg.get_action().takes_values();
    let is_path = matches!(arg.get_value_hint(), ValueHint::AnyPath | ValueHint::FilePath | ValueHint::DirPath);
    let texts = match value {
        Value::Boolean(false) if may_stand_alone => Vec::new(),
        Value::Boolean(true) if !takes_values => return Ok(vec![flag.into()]),
        Value::Boolean(true) if may_stand_alone => vec!["default".to_owned()],
        _ if !takes_values => bail!("`{}` takes true or false", &flag[2..]),
        Value::Boolean(false) if arg.get_id() == "log" => Vec::new(),
        Value::Boolean(_) if is_path => {
            bail!("`{}` takes a path, not true or false; give one or remove the key", &flag[2..])
        }
        Value::Boolean(is_on) => vec![if *is_on { "on" } else { "off" }.to_owned()],
        Value::Table(table) => {
            table.iter().map(|(name, value)| Ok(format!("{name}={}", scalar_text(value)?))).collect::<Result<_>>()?
        }
        Value::Array(items) => {
            let texts = items.iter().map(scalar_text).collect::<Result<Vec<_>>>()?;
            match (arg.get_action(), arg.get_value_hint()) {
                (ArgAction::Append, _) => texts,
                (_, ValueHint::CommandString) => vec![join_words(texts.iter().map(String::as_str))],
                _ => vec![texts.join(",")],
            }
        }
        scalar => vec![scalar_text(scalar)?],
    };
    let word = |text: String| {
        let mut word = OsString::from(format!("{flag}="));
        word.push(if is_path && text != "-" { folder.join(text) } else { text.into() });
        word
    };
    Ok(texts.into_iter().map(word).collect())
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
