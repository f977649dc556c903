//! Chess between UCI engines on this machine.

mod launches;
mod moves;
mod table;

use std::collections::HashSet;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use launches::Launches;
use table::{ChessTable, ENGINES_KEPT};

use super::{Event, Events, Layout, Pool};
use crate::chess::Tablebases;
use crate::chess::book::{Book, Drawn};
use crate::chess::uci::{Tap, Wiring};
use crate::plan::{ChessSetup, Plan};
use crate::platform::{CoreSet, reserve_descriptors, usable_cores};
use crate::tuner::Parameter;

/// Where the tables get the opening that a pair names.
pub trait Openings: Send + Sync + 'static {
    fn draw(&self, number: u64) -> Result<Drawn>;
}

impl Openings for Book {
    fn draw(&self, number: u64) -> Result<Drawn> {
        Book::draw(self, number)
    }
}

/// What the tables share. None of it is locked during a game.
struct Hall {
    setup: ChessSetup,
    parameters: Vec<Parameter>,
    book: Box<dyn Openings>,
    tablebases: Option<Tablebases>,
    launches: Launches,
    anchors: Vec<CoreSet>,
    events: Events,
    warned: Mutex<HashSet<String>>,
}

impl Hall {
    fn warn_once(&self, warning: String) {
        if self.warned.lock().unwrap_or_else(PoisonError::into_inner).insert(warning.clone()) {
            let _ = self.events.send(Event::Warning(warning));
        }
    }
}

pub fn open_book(setup: &ChessSetup, seed: u64) -> Result<Book> {
    setup.book.as_ref().map_or_else(|| Ok(Book::start_position()), |source| Book::open(source, seed))
}

pub fn open(plan: &Plan, setup: &ChessSetup, book: Book, tap: Option<Tap>, events: &Events) -> Result<Pool> {
    open_tables(Layout::of(plan), setup, plan.parameters(), book, tap, events)
}

/// Sets up the tables. Each starts its engines when it gets its first game.
pub fn open_tables(
    layout: Layout,
    setup: &ChessSetup,
    parameters: &[Parameter],
    openings: impl Openings,
    tap: Option<Tap>,
    events: &Events,
) -> Result<Pool> {
    let tables = layout.tables;
    let tablebases = setup.adjudication.tablebase.as_ref().map(Tablebases::open).transpose()?;
    let idle_engines = setup.engines.len().min(ENGINES_KEPT).saturating_sub(2);
    reserve_descriptors(tables, 3 * idle_engines * tables + tablebases.as_ref().map_or(0, |it| it.files))?;
    let hall = Arc::new(Hall {
        setup: setup.clone(),
        parameters: parameters.to_vec(),
        book: Box::new(openings),
        tablebases,
        launches: Launches::new(usable_cores()),
        anchors: layout.anchors(),
        events: events.clone(),
        warned: Mutex::default(),
    });
    Pool::start(layout, events, move |table, interrupt| {
        ChessTable::new(hall.clone(), Wiring { interrupt, tap: tap.clone(), table })
    })
}
