//! The flags that say how chess is played, and the pre-flight that validates them.

use std::path::{self, PathBuf};

use anyhow::{Result, ensure};
use clap::value_parser;

use super::values::{Switch, parse_draw, parse_duration, parse_millis, parse_option, parse_resign};
use super::{EngineFlags, LimitFlags};
use crate::chess::book::{Book, BookOrder, BookSource};
use crate::chess::{Adjudication, DrawRule, Limit, ResignRule, Seconds, TablebaseRule};
use crate::cli::config::Invocation;
use crate::cli::play::NewRun;
use crate::cli::{git_engines, terminal};
use crate::inspect::preflight::{EngineEntry, Preflight, Purpose, make_names_unique};
use crate::plan::ChessSetup;
use crate::tuner::Parameter;

const MAX_ENGINES: usize = 256;

#[derive(clap::Args)]
pub struct ChessFlags {
    #[command(flatten)]
    engines: EngineFlags,
    /// A UCI option for every engine
    #[arg(long, value_name = "NAME=VALUE", value_parser = parse_option)]
    option: Vec<(String, String)>,
    /// Brief probes of the engines before the first game
    #[arg(long, value_name = "on|off", default_value = "on", hide_possible_values = true)]
    preflight: Switch,
    #[command(flatten)]
    pub limits: LimitFlags,
    /// How far an engine may overrun its time [default: 0, or 250 with --movetime]
    #[arg(long, value_name = "MS", aliases = ["margin", "time-margin"], value_parser = parse_millis)]
    timemargin: Option<Seconds>,
    /// The wait for a search by nodes or depth [default: 20s, and more for large limits]
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    watchdog: Option<Seconds>,
    /// The wait for `uciok` and for `readyok`
    #[arg(long, value_name = "TIME", default_value = "60s", value_parser = parse_duration)]
    startup_timeout: Seconds,
    /// EPD, FEN, PGN or Polyglot (.bin), plain or in .zip, .gz or .zst [default: the bundled book]
    #[arg(long, value_name = "FILE", help_heading = "Openings")]
    book: Option<PathBuf>,
    /// The order in which the book is played
    #[arg(long, default_value = "random", help_heading = "Openings")]
    order: BookOrder,
    /// Play only so many plies of each line of the book
    #[arg(long, value_name = "N", help_heading = "Openings")]
    book_plies: Option<usize>,
    /// Play Chess960: from its 960 starting positions, or from a --book that does not show that it needs it
    #[arg(long, help_heading = "Openings")]
    chess960: bool,
    /// An engine resigns after MOVES moves in a row at or below -CP
    #[arg(long, value_name = "MOVES:CP", value_parser = parse_resign, help_heading = "Adjudication")]
    resign: Option<ResignRule>,
    /// Its opponent must agree
    #[arg(long, requires = "resign", help_heading = "Adjudication")]
    resign_two_sided: bool,
    /// A draw after MOVES moves in a row by both within CP of zero, once FROM_MOVE moves are complete
    #[arg(long, value_name = "FROM_MOVE:MOVES:CP", value_parser = parse_draw, help_heading = "Adjudication")]
    draw: Option<DrawRule>,
    /// A draw after so many moves by each engine
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..), help_heading = "Adjudication")]
    max_moves: Option<u32>,
    /// A folder of Syzygy tables; the WDL files suffice
    #[arg(long, value_name = "DIR", help_heading = "Adjudication")]
    syzygy: Vec<PathBuf>,
}

/// What the pre-flight found. No game has been played yet.
pub struct ValidatedSetup {
    pub setup: ChessSetup,
    pub book: Book,
    pub parameters: Vec<Parameter>,
    /// The indices of the parameters that cannot act.
    pub frozen: Vec<usize>,
    pub warnings: Vec<String>,
    /// For each engine, why it cannot play. Only a patch of a screen gets this far with a reason.
    pub failures: Vec<Option<String>>,
}

impl ChessFlags {
    /// Builds take long, so they wait until the book has been read.
    pub fn prepare(
        &self,
        invocation: &Invocation,
        engines: &[EngineEntry],
        limits: Vec<Limit>,
        purpose: Purpose,
        run: &NewRun,
    ) -> Result<ValidatedSetup> {
        let count = engines.len();
        ensure!(count <= MAX_ENGINES, "{count} engines are more than the {MAX_ENGINES} that one run takes");
        let mut source = BookSource {
            path: self.book.as_ref().map(path::absolute).transpose()?,
            order: self.order,
            plies: self.book_plies,
            chess960: self.chess960,
            has_second_part: self.book.is_none() && !self.chess960,
            has_chess960_starts: self.book.is_none() && self.chess960,
            ..BookSource::default()
        };
        // The random plies of `data` take the place of the bundled book.
        let has_book = self.book.is_some() || self.chess960 || !matches!(purpose, Purpose::Data);
        let book = if has_book { Book::open(&source, run.seed)? } else { Book::start_position() };
        source.chess960 = book.needs_chess960();
        let mut setup = ChessSetup {
            limits,
            chess960: source.chess960,
            book: has_book.then_some(source),
            adjudication: self.adjudication()?,
            startup_timeout: self.startup_timeout,
            watchdog: self.watchdog,
            ..ChessSetup::default()
        };
        let (probes, is_quiet) = (self.preflight == Switch::On, invocation.is_quiet());
        let on_step = &|step: &str| {
            if !is_quiet {
                terminal::note(step);
            }
        };
        let preflight = Preflight { setup: &setup, book: &book, purpose, probes, on_step };
        let (mut entries, mut parameters, mut warnings) = (self.entries(engines), Vec::new(), book.warnings().to_vec());
        warnings.extend(git_engines::build(&mut entries, &self.engines.build, invocation, &|| {
            run.queue.take_turn_to_prepare()
        })?);
        let (mut failures, mut frozen) = (Vec::new(), Vec::new());
        for engine in preflight.check_all(&entries)? {
            setup.engines.push(engine.spec);
            parameters.extend(engine.parameters);
            frozen.extend(engine.frozen);
            warnings.extend(engine.warnings);
            failures.push(engine.failure);
        }
        Ok(ValidatedSetup { setup, book, parameters, frozen, warnings, failures })
    }

    /// Adds the options and the margin that the flags give for all engines, and makes the names unique.
    fn entries(&self, engines: &[EngineEntry]) -> Vec<EngineEntry> {
        let mut entries = engines.to_vec();
        for entry in &mut entries {
            entry.options.splice(0..0, self.option.iter().cloned());
            entry.margin = entry.margin.or(self.timemargin);
        }
        make_names_unique(&mut entries);
        entries
    }

    fn adjudication(&self) -> Result<Adjudication> {
        let folders = self.syzygy.iter().map(path::absolute).collect::<Result<Vec<_>, _>>()?;
        Ok(Adjudication {
            resign: self.resign.map(|rule| ResignRule { two_sided: self.resign_two_sided, ..rule }),
            draw: self.draw,
            max_moves: self.max_moves,
            tablebase: (!folders.is_empty()).then(|| TablebaseRule { folders, ..TablebaseRule::default() }),
            max_opening_score: None,
        })
    }
}
