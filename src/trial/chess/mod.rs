//! Chess between UCI engines on this machine.

mod engine_files;
mod launches;
mod moves;
mod table;

use std::collections::HashSet;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use engine_files::EngineFiles;
use launches::Launches;
use table::{ChessTable, engines_kept};

use super::{Event, Events, InputWatch, Layout, Pool};
use crate::chess::Tablebases;
use crate::chess::book::Book;
use crate::chess::uci::{IoContext, TrafficHook};
use crate::plan::{ChessSetup, Stage};
use crate::platform::{CoreSet, reserve_descriptors, usable_cores};
use crate::tuner::Parameter;

/// What the tables share. None of it is locked during a game.
struct SharedSetup {
    setup: ChessSetup,
    parameters: Vec<Parameter>,
    book: Book,
    watch: Arc<InputWatch>,
    tablebases: Option<Tablebases>,
    engine_files: Vec<EngineFiles>,
    launches: Launches,
    preferred_cores: Vec<CoreSet>,
    events: Events,
    warned: Mutex<HashSet<String>>,
}

impl SharedSetup {
    fn files_of(&self, player: usize) -> &EngineFiles {
        &self.engine_files[player % self.engine_files.len()]
    }

    fn warn_once(&self, warning: String) {
        if self.warned.lock().unwrap_or_else(PoisonError::into_inner).insert(warning.clone()) {
            let _ = self.events.send(Event::Warning(warning));
        }
    }
}

pub fn open_book(setup: &ChessSetup, seed: u64) -> Result<Book> {
    let book = setup.book.as_ref().map_or_else(|| Ok(Book::start_position()), |source| Book::open(source, seed))?;
    Ok(book.with_random_plies(setup.random_plies, seed))
}

/// Sets up the tables. Each starts its engines when it gets its first game.
pub fn open(
    layout: Layout,
    setup: &ChessSetup,
    parameters: &[Parameter],
    book: Book,
    watch: Arc<InputWatch>,
    hook: Option<TrafficHook>,
    events: &Events,
) -> Result<Pool> {
    let tables = layout.tables;
    let tablebases = setup.adjudication.tablebase.as_ref().map(Tablebases::open).transpose()?;
    let stages = (0..setup.limits.len().max(1)).map(Stage::of_tournament);
    let idle_engines = stages.map(|stage| engines_kept(setup, stage)).fold(2, usize::max) - 2;
    let stderr_files = setup.engines.iter().filter(|engine| engine.cutechess.stderr.is_some()).count();
    let open_files = setup.engines.len() + stderr_files + tablebases.as_ref().map_or(0, |it| it.files);
    reserve_descriptors(tables, 3 * idle_engines * tables + open_files)?;
    let shared = Arc::new(SharedSetup {
        setup: setup.clone(),
        parameters: parameters.to_vec(),
        book,
        watch,
        tablebases,
        engine_files: EngineFiles::open_all(&setup.engines)?,
        launches: Launches::new(usable_cores()),
        preferred_cores: layout.preferred_cores(),
        events: events.clone(),
        warned: Mutex::default(),
    });
    shared.tablebases.iter().flat_map(|it| &it.warnings).for_each(|warning| shared.warn_once(warning.clone()));
    Pool::start(layout, events, move |table, interrupt| {
        ChessTable::new(shared.clone(), IoContext { interrupt, hook: hook.clone(), table, stderr: None })
    })
}
