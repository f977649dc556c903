//! What `sprt RUN`, `match RUN` and `tune --from RUN` take from a tune, as if it were a configuration file.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::ArgMatches;

use super::file::ConfigFile;
use crate::chess::{Adjudication, Limit};
use crate::cli::stored_tune::{StoredTune, entry_of};
use crate::inspect::preflight::EngineEntry;
use crate::journal::RECORDS_FILE;
use crate::plan::{ChessSetup, Commit};

/// The commands that can name a tune.
pub const COMMANDS: [&str; 3] = ["tune", "match", "sprt"];

/// Opens the tune that the flags or the engines name, if they name one. Its engine takes the place of the run, or of
/// no engine. Returns the tune with its keys.
pub fn open(
    command: &str,
    flags: &ArgMatches,
    engines: &mut Vec<EngineEntry>,
) -> Result<Option<(StoredTune, ConfigFile)>> {
    let from = flags.try_get_one::<PathBuf>("from").ok().flatten().filter(|_| command == "tune");
    ensure!(
        from.is_none() || !flags.contains_id("objective"),
        "--from is for chess engines; to start an objective from an earlier result, give its best.toml to --params"
    );
    let run = engines.iter().find_map(run_named_by).filter(|_| command != "tune");
    let Some(path) = from.or(run.as_ref()) else { return Ok(None) };
    let tune = StoredTune::open(path)?;
    let (setup, mut keys) = (tune.setup()?, Keys::default());
    let (engine, takes_engine) = (setup.engine(0), run.is_some() || engines.is_empty());
    if run.is_some() {
        ensure!(
            *engines == [EngineEntry { base: engines[0].base.clone(), ..EngineEntry::of(&engines[0].cmd) }],
            "a tune's run stands alone for its result and its start; to play its result against another engine, \
             give `--engine cmd=ENGINE values={}`",
            path.display()
        );
        *engines = tune.result_and_start(engine, flags.get_flag("minimal"))?;
    } else {
        keys.add_limit(setup.first_limit(engine));
        engines.extend(takes_engine.then(|| entry_of(engine, &engine.settings)));
    }
    if takes_engine {
        // As keys, the options yield to those of the command line.
        let options = engines.iter_mut().map(|entry| std::mem::take(&mut entry.options)).last();
        keys.add("option", options.into_iter().flatten().map(|(name, value)| format!("{name}={value}")));
        keys.add("repo", engine.commit.iter().map(|commit| &commit.repository));
    }
    if let Some(commit) = engine.commit.as_ref().filter(|_| engines.iter().any(|it| it.git_reference().is_some())) {
        keys.add_recipe(commit);
    }
    keys.add_conditions(&setup);
    Ok(Some((tune, ConfigFile { keys: keys.0, ..ConfigFile::default() })))
}

/// A program on `PATH` outranks a run of the same name.
fn run_named_by(engine: &EngineEntry) -> Option<PathBuf> {
    Some(engine.base.join(&engine.cmd)).filter(|path| path.join(RECORDS_FILE).is_file() && engine.locate().is_err())
}

#[derive(Default)]
struct Keys(Vec<(String, Vec<OsString>)>);

impl Keys {
    /// Without values, it adds no key.
    fn add(&mut self, flag: &str, values: impl IntoIterator<Item = impl AsRef<OsStr>>) {
        let word = |value: &OsStr| OsString::from_iter([format!("--{flag}=").as_ref(), value]);
        let words: Vec<_> = values.into_iter().map(|value| word(value.as_ref())).collect();
        self.0.extend((!words.is_empty()).then(|| (flag.replace('-', "_"), words)));
    }

    fn add_switch(&mut self, flag: &str, is_set: bool) {
        self.0.extend(is_set.then(|| (flag.replace('-', "_"), vec![format!("--{flag}").into()])));
    }

    fn add_limit(&mut self, Limit { tc, movetime, nodes, depth }: Limit) {
        self.add("tc", tc.map(|tc| tc.to_string()));
        self.add("movetime", movetime.map(|time| time.0.as_millis().to_string()));
        self.add("nodes", nodes.map(|nodes| nodes.to_string()));
        self.add("depth", depth.map(|depth| depth.to_string()));
    }

    fn add_recipe(&mut self, commit: &Commit) {
        self.add("bench", commit.bench.is_none().then_some("off"));
        self.add("build", &commit.recipe.command);
        self.add("build-dir", &commit.recipe.dir);
        self.add("build-with", commit.extra_files.iter().map(|file| &file.path));
    }

    fn add_conditions(&mut self, setup: &ChessSetup) {
        let Adjudication { resign, draw, max_moves, tablebase, .. } = &setup.adjudication;
        self.add("startup-timeout", [setup.startup_timeout.to_string()]);
        self.add("book", setup.book.iter().flat_map(|book| &book.path));
        self.add("book-plies", setup.book.iter().flat_map(|book| book.plies).map(|plies| plies.to_string()));
        self.add_switch("chess960", setup.chess960);
        self.add("resign", resign.map(|rule| format!("{}:{}", rule.moves, rule.centipawns)));
        self.add_switch("resign-two-sided", resign.is_some_and(|rule| rule.two_sided));
        self.add("draw", draw.map(|rule| format!("{}:{}:{}", rule.from_move, rule.moves, rule.centipawns)));
        self.add("max-moves", max_moves.map(|moves| moves.to_string()));
        self.add("syzygy", tablebase.iter().flat_map(|rule| &rule.folders));
    }
}
