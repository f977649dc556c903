//! Reads runs and any manager's PGN files into the standings that a run keeps, so that both get the same report.

mod game;
mod limits;
mod pairing;
mod pool;
mod source;
mod summary;

use std::path::Path;

use anyhow::{Context, Result, ensure};
use game::{ImportedGame, SkipReason};
use indexmap::IndexMap;
use limits::{Limits, stated_limit};
use pairing::{PairedGame, Pairing};
use pool::Pool;
pub use source::Source;
use summary::ImportSummary;

use crate::chess::Side;
use crate::chess::pgn::{Damage, Wanted, read_games};
use crate::journal::state::{Counted, replay};
use crate::journal::{GameTermination, TrialOutcome};
use crate::platform::paste_command;
use crate::report::GameRow;
use crate::report::text::count;
use crate::text::{self, Places};

/// The crosstable grows with the square of the players, and the work of rating them with the cube.
const MAX_PLAYERS: usize = 1000;

/// Reads the files in bounded memory, and calls `on_game` for each game that counts, in the files' order.
pub fn import(sources: &[Source], on_game: impl FnMut(&GameRow) -> Result<()>) -> Result<ImportSummary> {
    let (pool, limits, pairing, remarks) = Default::default();
    let mut importer = Importer { pool, limits, pairing, remarks, rows: 0, on_game };
    let (mut files, mut notes) = (Vec::new(), Vec::new());
    for source in sources {
        if let Some((run, kind)) = &source.skipped {
            let command = paste_command(["highlander", "report", &run.to_string_lossy()]);
            notes.push(format!("skipped {kind}, whose games are no match; `{command}` shows its result"));
            continue;
        }
        notes.extend(source.warning.clone());
        match &source.run {
            Some(run) => importer.read_run(run)?,
            None => importer.read_pgn(source)?,
        }
        files.push(source.pgn_file().display().to_string());
    }
    while let Some(paired) = importer.pairing.pop() {
        importer.add(&paired)?;
    }
    let Importer { pool, limits, remarks, rows, .. } = importer;
    notes.extend(remarks.into_iter().map(|(remark, places)| match remark {
        Remark::Skipped(reason) => format!("skipped {} {reason}: {places}", count(places.count, "game")),
        Remark::Counted(damage) => format!("counted {} {damage}: {places}", count(places.count, "game")),
    }));
    ensure!(rows > 0, "no game can be counted: {}", notes.join("; "));
    Ok(ImportSummary::new(pool, limits, files, notes))
}

/// What the user is told about a game.
#[derive(PartialEq, Eq, Hash)]
enum Remark {
    Skipped(SkipReason),
    Counted(Damage),
}

struct Importer<F> {
    /// All the games, whatever their limits.
    pool: Pool,
    limits: Limits,
    pairing: Pairing,
    remarks: IndexMap<Remark, Places>,
    rows: u64,
    on_game: F,
}

impl<F: FnMut(&GameRow) -> Result<()>> Importer<F> {
    fn read_run(&mut self, run: &Path) -> Result<()> {
        let replayed = replay(run, |state, Counted { pair, trials, .. }| {
            let setup = state.plan.chess().context("the run has no games of chess")?;
            for trial in trials {
                let TrialOutcome::Chess(game) = trial.outcome else { continue };
                let players = [Side::White, Side::Black].map(|side| pair.player(trial.leg, side));
                let limits = players.map(|player| setup.limit(player, pair.stage).to_string());
                self.push(players.map(|it| &*setup.engine(it).name), limits, game::of_run(game, pair.place.pair))?;
            }
            Ok(())
        });
        replayed.map(drop).with_context(|| format!("in {}", run.display()))
    }

    fn read_pgn(&mut self, source: &Source) -> Result<()> {
        let (name, mut has_games) = (source.file.display(), false);
        for (number, pgn) in (1..).zip(read_games(text::open(&source.file)?, Wanted::Usage)) {
            let pgn = pgn.with_context(|| format!("in {name}, at game {number}"))?;
            let (names, imported) = ([&*pgn.tags.white, &*pgn.tags.black], game::of_pgn(&pgn));
            has_games |= !names.contains(&"");
            let skipped = imported.as_ref().err().copied().map(Remark::Skipped);
            if let Some(remark) = skipped.or(pgn.damage.map(Remark::Counted)) {
                self.remarks.entry(remark).or_default().add(|| format!("game {number} of {name}, line {}", pgn.line));
            }
            let Ok(imported) = imported else { continue };
            let limits = [(names[0], Side::White), (names[1], Side::Black)].map(|(player, side)| {
                source.limit(number, player).map_or_else(|| stated_limit(&pgn.tags, side), str::to_owned)
            });
            self.push(names, limits, imported).with_context(|| format!("in {name}"))?;
        }
        ensure!(has_games, "{name} holds no games with White and Black tags; name a PGN file or a run's folder");
        Ok(())
    }

    fn push(&mut self, [white, black]: [&str; 2], limits: [String; 2], imported: ImportedGame) -> Result<()> {
        let players = [self.player(white)?, self.player(black)?];
        let limits = limits.map(|limit| self.limits.number(limit));
        self.pairing.push(players, limits, imported).map_or(Ok(()), |paired| self.add(&paired))
    }

    fn player(&mut self, name: &str) -> Result<usize> {
        let index = self.pool.player(name);
        ensure!(index < MAX_PLAYERS, "the games have more than {MAX_PLAYERS} players; select those of one tournament");
        Ok(index)
    }

    fn add(&mut self, paired: &PairedGame) -> Result<()> {
        let PairedGame { pair, players, game, .. } = paired;
        self.rows += 1;
        self.pool.add(paired, *players);
        self.limits.add(paired, &self.pool.names);
        (self.on_game)(&GameRow {
            game: self.rows,
            pair: *pair,
            white: &self.pool.names[players[0]],
            black: &self.pool.names[players[1]],
            result: game.result,
            termination: GameTermination::Chess(game.termination),
            plies: game.plies,
            opening: &game.opening,
            worker: "",
            stage: 1,
        })
    }
}
