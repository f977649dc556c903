//! `highlander.toml`, which holds a repository's defaults for its `git:` engines.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use clap::Command;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::file::{ConfigFile, TomlText};
use crate::build::Repository;
use crate::plan::parameters::MAX_FILE_BYTES;
use crate::text::{self, did_you_mean};

const FILE_NAME: &str = "highlander.toml";
const COMMANDS: [&str; 6] = ["sprt", "match", "tune", "check", "book", "data"];
/// These may stand above the tables, and then hold for every command.
const SHARED_KEYS: [&str; 4] = ["build", "build-dir", "build-with", "bench"];

pub struct ProjectFile {
    pub path: PathBuf,
    /// The command's own table, and then the shared keys, which it outranks.
    pub tables: [ConfigFile; 2],
}

impl ProjectFile {
    /// Reads the file at the repository's root, if there is one.
    pub fn read(repository: &Repository, command: &Command) -> Result<Option<Self>> {
        let path = repository.root.join(FILE_NAME);
        if !path.exists() {
            return Ok(None);
        }
        let file = TomlText { path: &path, text: &text::read(&path, MAX_FILE_BYTES)? };
        let (mut own, mut shared) = (DeTable::new(), DeTable::new());
        for (key, value) in file.table()?.into_inner() {
            match (&**key.get_ref(), value.get_ref()) {
                (name, DeValue::Table(table)) if name == command.get_name() => own = table.clone(),
                (name, DeValue::Table(_)) if COMMANDS.contains(&name) => {}
                (name, _) if SHARED_KEYS.contains(&&*name.replace('_', "-")) => _ = shared.insert(key, value),
                (name, _) => bail!("{}: `{name}` cannot stand here; {}", file.place_of(&key), fix(name, command)),
            }
        }
        for key in own.keys() {
            let (place, name) = (file.place_of(key), key.get_ref());
            ensure!(name != "engine" && name != "repo", "{place}: give `{name}` on the command line, or with --config");
        }
        let parse = |table| ConfigFile::of_table(file, Spanned::new(0..0, table), command);
        Ok(Some(Self { tables: [parse(own)?, parse(shared)?], path: path.clone() }))
    }
}

fn fix(name: &str, command: &Command) -> String {
    match did_you_mean(name, COMMANDS.into_iter().chain(SHARED_KEYS)).filter(|near| *near != name) {
        Some(near) => format!("did you mean `{near}`?"),
        None => format!("put a command's keys below a line such as [{}]", command.get_name()),
    }
}
