//! Reads any manager's PGN files into the standings that a run keeps, so that both get the same report.

mod ending;
mod game;
mod limits;
mod pairing;
mod pool;
mod source;
mod summary;

use anyhow::{Context, Result, ensure};
use game::SkipReason;
use indexmap::IndexMap;
use limits::{Limits, stated_limit};
use pairing::{PairedGame, Pairing};
use pool::Pool;
pub use source::Source;
use summary::ImportSummary;

use crate::chess::Side;
use crate::chess::pgn::read_games;
use crate::journal::GameTermination;
use crate::report::text::count;
use crate::report::{GameRow, shell_command};
use crate::text;

/// The crosstable grows with the square of the players, and the work of rating them with the cube.
const MAX_PLAYERS: usize = 1000;

/// Reads the files in bounded memory, and calls `on_game` for each game that counts, in the files' order.
pub fn import(sources: &[Source], on_game: impl FnMut(&GameRow) -> Result<()>) -> Result<ImportSummary> {
    let (pool, limits, pairing, skipped) = Default::default();
    let mut importer = Importer { pool, limits, pairing, skipped, rows: 0, on_game };
    let (mut files, mut notes) = (Vec::new(), Vec::new());
    for source in sources {
        if let Some(tune) = &source.tune {
            let command = shell_command(["highlander", "report", &tune.to_string_lossy()]);
            notes.push(format!("skipped a tune, whose games are no match; `{command}` shows its result"));
            continue;
        }
        let name = source.pgn.display();
        let has_games = importer.read_file(source).with_context(|| format!("in {name}"))?;
        ensure!(has_games, "{name} holds no games with White and Black tags; name a PGN file or a run's folder");
        files.push(name.to_string());
    }
    while let Some(paired) = importer.pairing.pop() {
        importer.add(&paired)?;
    }
    let Importer { pool, limits, skipped, rows, .. } = importer;
    let note = |(reason, (games, first))| format!("skipped {} {reason}, from {first} on", count(games, "game"));
    notes.extend(skipped.into_iter().map(note));
    ensure!(rows > 0, "no game can be counted: {}", notes.join("; "));
    Ok(ImportSummary::new(pool, limits, files, notes))
}

struct Importer<F> {
    /// All the games, whatever their limits.
    pool: Pool,
    limits: Limits,
    pairing: Pairing,
    /// For each reason, how many games were skipped and which was the first.
    skipped: IndexMap<SkipReason, (u64, String)>,
    rows: u64,
    on_game: F,
}

impl<F: FnMut(&GameRow) -> Result<()>> Importer<F> {
    /// Returns whether any game of the file names its players.
    fn read_file(&mut self, source: &Source) -> Result<bool> {
        let path = &source.pgn;
        // A title, or a comment after a result, is no game.
        let games =
            read_games(text::open(path)?).filter(|it| !matches!(it, Ok(it) if !it.tags.has_any && it.plies.is_empty()));
        let mut has_games = false;
        for (number, pgn) in (1..).zip(games) {
            let pgn = pgn.with_context(|| format!("game {number}"))?;
            let imported = game::convert(&pgn, number);
            has_games |= !matches!(imported, Err(SkipReason::NoPlayers));
            match imported {
                Ok(imported) => {
                    let (white, black) = (&pgn.tags.white, &pgn.tags.black);
                    let players = [self.player(white)?, self.player(black)?];
                    let limits = [(white, Side::White), (black, Side::Black)].map(|(name, side)| {
                        let planned = source.limit(number, name).map(str::to_owned);
                        self.limits.number(planned.unwrap_or_else(|| stated_limit(&pgn.tags, side)))
                    });
                    self.pairing.push(players, limits, imported).map_or(Ok(()), |paired| self.add(&paired))?;
                }
                Err(reason) => {
                    let first = || (0, format!("game {number} of {}", path.display()));
                    self.skipped.entry(reason).or_insert_with(first).0 += 1;
                }
            }
        }
        Ok(has_games)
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
