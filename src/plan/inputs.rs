//! The one list of the files that a run depends on. Resuming checks them, and a cluster's workers must have them.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::{ChessSetup, EngineSpec, ObjectiveSetup, Patch, Plan, Program, Subject};
use crate::text;

const SCRIPT_EXTENSIONS: [&str; 11] = ["awk", "jar", "jl", "js", "lua", "m", "pl", "py", "r", "rb", "sh"];
/// An option or a flag with one of these in its name gives a file that the engine writes.
const OUTPUT_WORDS: [&str; 8] = ["log", "debug", "trace", "output", "learn", "experience", "hash", "persist"];

pub struct Input {
    /// The name by which users know it: an engine's name, or a file's as it was given.
    pub name: String,
    pub role: InputRole,
    /// A bundled engine or book has no path.
    pub path: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InputRole {
    /// The program of the engine with this index.
    Engine(usize),
    /// A file that this engine's arguments or options name, such as a net.
    EngineFile(usize),
    Book,
    /// An objective's program, or a script that it is given.
    Objective,
}

impl Plan {
    pub fn inputs(&self) -> Vec<Input> {
        match &self.subject {
            Subject::Chess(setup) => setup.inputs(),
            Subject::Objective(setup) => objective_inputs(setup),
            Subject::ConnectFour { .. } => Vec::new(),
        }
    }

    /// Takes those files off the list that an engine or an objective wrote when it was tried out, after `since`.
    pub fn exclude_outputs(&mut self, since: SystemTime) {
        let is_written = |path: &PathBuf| {
            let modified = fs::metadata(path).and_then(|file| file.modified());
            modified.is_ok_and(|time| (since..=SystemTime::now()).contains(&time))
        };
        match &mut self.subject {
            Subject::Chess(setup) => {
                for engine in &mut setup.engines {
                    let written =
                        engine_files(engine, &setup.patches).filter(|name| is_written(&engine.dir.join(name)));
                    engine.outputs = written.map(String::from).collect();
                }
            }
            Subject::Objective(setup) => {
                setup.outputs = scripts(setup).filter(|name| is_written(&setup.dir.join(name))).cloned().collect();
            }
            Subject::ConnectFour { .. } => {}
        }
    }
}

impl ChessSetup {
    /// Each engine's program comes before its files.
    pub fn inputs(&self) -> Vec<Input> {
        let book = self.book.as_ref().map(|it| Input { name: it.name(), role: InputRole::Book, path: it.path.clone() });
        let engines = self.engines.iter().enumerate();
        engines.flat_map(|(index, engine)| engine_inputs(index, engine, &self.patches)).chain(book).collect()
    }
}

impl EngineSpec {
    /// The engine's program, and the files that it reads.
    pub fn input_paths(&self) -> Vec<PathBuf> {
        engine_inputs(0, self, &[]).filter_map(|input| input.path).collect()
    }
}

fn engine_inputs<'a>(index: usize, engine: &'a EngineSpec, patches: &'a [Patch]) -> impl Iterator<Item = Input> {
    let path = match &engine.program {
        Program::Builtin => None,
        Program::Path(path) => Some(path.clone()),
    };
    let files = engine_files(engine, patches).map(move |name| Input {
        name: name.to_owned(),
        role: InputRole::EngineFile(index),
        path: Some(engine.dir.join(name)),
    });
    let book = engine.cutechess.own_book.as_ref().map(|book| Input {
        name: book.path.display().to_string(),
        role: InputRole::EngineFile(index),
        path: Some(book.path.clone()),
    });
    [Input { name: engine.name.clone(), role: InputRole::Engine(index), path }].into_iter().chain(files).chain(book)
}

/// The files that an engine's options, arguments and patches name, without those that it seems to write.
fn engine_files<'a>(engine: &'a EngineSpec, patches: &'a [Patch]) -> impl Iterator<Item = &'a str> {
    let later = engine.later_settings.iter().flatten().filter(|setting| !engine.settings.contains(setting));
    let settings = engine.settings.iter().chain(later).chain(patches.iter().flat_map(|patch| &patch.settings));
    let options = settings.filter_map(|it| Some((it.name.as_str(), it.value.as_deref()?)));
    let earlier_flags = [""].into_iter().chain(engine.args.iter().map(|it| if it.starts_with('-') { it } else { "" }));
    let args = earlier_flags.zip(&engine.args).map(|(flag, word)| split_flag(word).unwrap_or((flag, word)));
    let is_input = |&(key, name): &(&str, &str)| {
        let is_output = OUTPUT_WORDS.iter().any(|word| key.to_lowercase().contains(word))
            || text::extension(Path::new(name)).is_some_and(|extension| extension == "log")
            || engine.outputs.iter().any(|output| output == name);
        !is_output && fs::metadata(engine.dir.join(name)).is_ok_and(|file| file.is_file() && file.len() > 0)
    };
    options.chain(args).filter(is_input).map(|(_, name)| name)
}

fn split_flag(word: &str) -> Option<(&str, &str)> {
    word.split_once('=').filter(|(flag, _)| flag.starts_with('-'))
}

/// The part of an argument that may be a path: `FILE` for `--net=FILE`, and otherwise all of it.
pub fn named_path(word: &str) -> &str {
    split_flag(word).map_or(word, |(_, path)| path)
}

/// Of the files among an objective's arguments only scripts count, because the command may write any other.
fn scripts(setup: &ObjectiveSetup) -> impl Iterator<Item = &String> {
    let is_script = |word: &str| text::extension(word.as_ref()).is_some_and(|it| SCRIPT_EXTENSIONS.contains(&&*it));
    setup.args.iter().filter(move |word| is_script(word) && !setup.outputs.contains(word))
}

fn objective_inputs(setup: &ObjectiveSetup) -> Vec<Input> {
    let input = |path: PathBuf| {
        let name = path.file_name()?.to_string_lossy().into_owned();
        Some(Input { name, role: InputRole::Objective, path: Some(path) })
    };
    [setup.program.clone()].into_iter().chain(scripts(setup).map(|it| setup.dir.join(it))).filter_map(input).collect()
}
