//! The one list of the files that a run depends on. Resuming checks them, and a cluster's workers must have them.

use std::path::PathBuf;

use super::{ChessSetup, EngineSpec, ObjectiveSetup, Plan, Program, Subject};
use crate::text;

const SCRIPT_EXTENSIONS: [&str; 11] = ["awk", "jar", "jl", "js", "lua", "m", "pl", "py", "r", "rb", "sh"];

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
}

impl ChessSetup {
    /// Each engine's program comes before its files.
    pub fn inputs(&self) -> Vec<Input> {
        let book = self.book.as_ref().map(|it| Input { name: it.name(), role: InputRole::Book, path: it.path.clone() });
        self.engines.iter().enumerate().flat_map(|(index, engine)| engine_inputs(index, engine)).chain(book).collect()
    }
}

fn engine_inputs(index: usize, engine: &EngineSpec) -> impl Iterator<Item = Input> {
    let path = match &engine.program {
        Program::Builtin => None,
        Program::Path(path) => Some(path.clone()),
    };
    // An engine writes its log and does not read it, so a log is no input.
    let settings = engine.settings.iter().filter(|setting| !setting.name.to_lowercase().contains("log"));
    let words = settings.filter_map(|setting| setting.value.as_ref()).chain(&engine.args);
    let files = words.filter_map(move |word| {
        let path = engine.dir.join(word);
        path.is_file().then(|| Input { name: word.clone(), role: InputRole::EngineFile(index), path: Some(path) })
    });
    [Input { name: engine.name.clone(), role: InputRole::Engine(index), path }].into_iter().chain(files)
}

/// Of the files among the arguments only scripts count, because the command may write any other.
fn objective_inputs(setup: &ObjectiveSetup) -> Vec<Input> {
    let is_script = |path: &PathBuf| text::extension(path).is_some_and(|it| SCRIPT_EXTENSIONS.contains(&it.as_str()));
    let scripts = setup.args.iter().map(|word| setup.dir.join(word)).filter(is_script);
    let input = |path: PathBuf| {
        let name = path.file_name()?.to_string_lossy().into_owned();
        Some(Input { name, role: InputRole::Objective, path: Some(path) })
    };
    [setup.program.clone()].into_iter().chain(scripts).filter_map(input).collect()
}
