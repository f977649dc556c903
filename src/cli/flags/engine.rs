//! Engines as they are named on the command line and in a configuration file.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::{ArgMatches, ValueEnum};
use indexmap::{IndexMap, IndexSet};
use serde::Deserialize;
use toml::Value;

use super::BuildFlags;
use super::limit::LimitFlags;
use super::values::{parse_millis, scalar_text};
use crate::chess::History;
use crate::cli::stored_tune::read_values;
use crate::cli::terminal;
use crate::inspect::preflight::{EngineEntry, RestartChoice};
use crate::platform::{ProgramSearch, split_words};
use crate::text::did_you_mean;

const KEYS: [&str; 13] = [
    "cmd",
    "name",
    "args",
    "dir",
    "values",
    "tc",
    "nodes",
    "depth",
    "movetime",
    "odds",
    "timemargin",
    "restart",
    "history",
];

/// [`engines_from_flags`] reads the engines from clap's matches, which keep the order of the two forms.
#[derive(clap::Args)]
pub struct EngineFlags {
    /// A path, a name on PATH, `builtin`, or git:REF for that commit, built; git:. is the working tree
    #[arg(value_name = "ENGINE", value_hint = clap::ValueHint::CommandName)]
    engines: Vec<String>,
    /// An engine in full: cmd=ENGINE and any of name=NAME "args=ARG ARG" dir=DIR option.NAME=VALUE
    /// values=FILE_OR_RUN restart=auto|on|off history=auto|full|recent, and for this engine alone tc= nodes= depth=
    /// movetime= timemargin=MS odds=FACTOR
    #[arg(long, value_name = "KEY=VALUE", num_args = 1..)]
    engine: Vec<String>,
    #[command(flatten)]
    pub build: BuildFlags,
}

/// Returns the engines of a command line in the order given, or none if the command takes none.
pub fn engines_from_flags(matches: &ArgMatches) -> Result<Vec<EngineEntry>> {
    let mut placed = Vec::new();
    if let Ok(Some(commands)) = matches.try_get_many::<String>("engines") {
        let places = matches.indices_of("engines").into_iter().flatten();
        placed.extend(places.zip(commands.map(|cmd| EngineEntry::of(cmd))));
    }
    if let Ok(Some(occurrences)) = matches.try_get_occurrences::<String>("engine") {
        let mut places = matches.indices_of("engine").into_iter().flatten();
        for words in occurrences {
            let (mut builder, mut first_place) = (EngineBuilder::default(), None);
            for (word, place) in words.zip(places.by_ref()) {
                match word.split_once('=') {
                    Some((key, value)) => builder.set(key, value).with_context(|| format!("in `--engine {word}`"))?,
                    None if builder.entry.cmd.is_empty() => builder.entry.cmd.clone_from(word),
                    None => placed.push((place, EngineEntry::of(word))),
                }
                first_place.get_or_insert(place);
            }
            placed.push((first_place.unwrap_or_default(), builder.finish()?));
        }
    }
    placed.sort_by_key(|(place, _)| *place);
    let entries: Vec<_> = placed.into_iter().map(|(_, entry)| entry).collect();
    warn_of_ambiguous_names(&entries);
    Ok(entries)
}

/// Finds the program of an objective or of `--allow`, and warns if its name fits two.
pub fn find_named_program(command: &str, folder: &Path) -> Result<PathBuf> {
    let search = ProgramSearch::PathGamesFolder;
    let taken = search.find(command, folder)?;
    search.ambiguity(command, folder, &taken).iter().for_each(|warning| terminal::warning(warning));
    Ok(taken)
}

/// This does not wait for the pre-flight, which the wrong program may well fail.
fn warn_of_ambiguous_names<'a>(entries: impl IntoIterator<Item = &'a EngineEntry>) {
    let warnings: IndexSet<_> = entries.into_iter().filter_map(EngineEntry::ambiguity).collect();
    warnings.iter().for_each(|warning| terminal::warning(warning));
}

#[derive(Default)]
struct EngineBuilder {
    entry: EngineEntry,
    limits: LimitFlags,
    values: Option<PathBuf>,
}

impl EngineBuilder {
    fn set(&mut self, key: &str, value: &str) -> Result<()> {
        let entry = &mut self.entry;
        match key {
            "cmd" => entry.cmd = value.to_owned(),
            "name" => entry.name = Some(value.to_owned()),
            "args" => entry.args.extend(split_words(value).context("a quote in `args` is not closed")?),
            "dir" => entry.dir = Some(PathBuf::from(value)),
            "values" => self.values = Some(PathBuf::from(value)),
            "timemargin" => entry.margin = Some(parse_millis(value)?),
            "odds" => {
                let factor = value.trim().parse().ok().filter(|factor| (0.001..=1000.0).contains(factor));
                entry.odds = Some(factor.context("`odds` takes a factor on the engine's time from 0.001 to 1000")?);
            }
            "restart" => {
                entry.restart = match value {
                    "true" => RestartChoice::On,
                    "false" => RestartChoice::Off,
                    _ => RestartChoice::from_str(value, true).ok().context("`restart` takes auto, on or off")?,
                }
            }
            "history" => {
                entry.history = match value {
                    "auto" => None,
                    "full" => Some(History::Full),
                    "recent" => Some(History::Recent),
                    _ => bail!("`history` takes auto, full or recent"),
                }
            }
            _ if self.limits.set(key, value)? => {}
            _ => match (key.strip_prefix("option."), did_you_mean(key, KEYS)) {
                (Some(name), _) => entry.options.push((name.to_owned(), value.to_owned())),
                (_, Some(near)) => bail!("`{key}` is not a key of an engine; did you mean `{near}`?"),
                _ => bail!("`{key}` is not a key of an engine; these are {} and option.NAME", KEYS.join(", ")),
            },
        }
        Ok(())
    }

    fn set_from_toml(&mut self, key: &str, value: &Value) -> Result<()> {
        match (key, value) {
            ("options" | "option", Value::Table(options)) => {
                for (name, value) in options {
                    self.entry.options.push((name.clone(), scalar_text(value)?));
                }
            }
            ("args", Value::Array(args)) => self.entry.args = args.iter().map(scalar_text).collect::<Result<_>>()?,
            _ => self.set(key, &scalar_text(value)?)?,
        }
        Ok(())
    }

    fn finish(self) -> Result<EngineEntry> {
        ensure!(!self.entry.cmd.is_empty(), "an engine has no `cmd`; give its path, its name on PATH, or `builtin`");
        let values = self.values.map(|path| read_values(&self.entry.base.join(path))).transpose();
        let values = values.context("in an engine's `values`")?.unwrap_or_default();
        Ok(EngineEntry { limit: self.limits.limit()?, values, ..self.entry })
    }
}

/// An `[[engine]]` table, or just a command.
#[derive(Deserialize)]
#[serde(untagged, expecting = "write each engine as an [[engine]] table")]
pub enum EngineTable {
    Command(String),
    Keys(IndexMap<String, Value>),
}

impl EngineTable {
    pub fn into_entry(self, folder: &Path) -> Result<EngineEntry> {
        let mut builder = EngineBuilder::default();
        folder.clone_into(&mut builder.entry.base);
        match self {
            Self::Command(cmd) => builder.entry.cmd = cmd,
            Self::Keys(keys) => {
                for (key, value) in &keys {
                    builder.set_from_toml(key, value).with_context(|| format!("in an engine's `{key}`"))?;
                }
            }
        }
        let entry = builder.finish()?;
        warn_of_ambiguous_names([&entry]);
        Ok(entry)
    }
}
