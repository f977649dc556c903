//! Reads any manager's PGN files into the standings that a run keeps, so that both get the same report.

mod ending;
mod game;
mod pairing;
mod summary;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use game::SkipReason;
use indexmap::{IndexMap, IndexSet};
use pairing::{PairRole, PairedGame, Pairing};
use summary::ImportSummary;

use crate::chess::Game;
use crate::chess::pgn::read_games;
use crate::journal::state::Standings;
use crate::journal::{GameTermination, TrialOutcome};
use crate::plan::Stage;
use crate::plan::contest::{Pair, Place};
use crate::report::GameRow;
use crate::report::text::count;
use crate::stats::{Crosstable, Pairs, Tally};
use crate::text;

/// The crosstable grows with the square of the players, and the work of rating them with the cube.
const MAX_PLAYERS: usize = 1000;
/// Where a greater share of two players' games is single, the pairs alone would leave out too much.
const MAX_SINGLE_SHARE: f64 = 0.25;

/// Reads the files in bounded memory, and calls `on_game` for each game that counts, in the files' order.
pub fn import(paths: &[PathBuf], on_game: impl FnMut(&GameRow) -> Result<()>) -> Result<ImportSummary> {
    let (names, pairing, skipped) = Default::default();
    let mut importer = Importer { names, pairing, skipped, standings: Standings::new(0), rows: 0, on_game };
    for path in paths {
        let name = path.display();
        let has_games = importer.read_file(path).with_context(|| format!("in {name}"))?;
        ensure!(has_games, "{name} holds no games with White and Black tags; name a PGN file or a run's folder");
    }
    while let Some(paired) = importer.pairing.pop() {
        importer.add(&paired)?;
    }
    let Importer { names, skipped, mut standings, rows, .. } = importer;
    let note = |(reason, (games, first))| format!("skipped {} {reason}, from {first} on", count(games, "game"));
    let mut notes: Vec<_> = skipped.into_iter().map(note).collect();
    ensure!(rows > 0, "no game can be counted: {}", notes.join("; "));
    notes.extend(choose_pairs_or_single_games(&mut standings));
    let files = paths.iter().map(|path| path.display().to_string()).collect();
    Ok(ImportSummary::new(&names.iter().map(String::as_str).collect::<Vec<_>>(), standings, files, notes))
}

struct Importer<F> {
    names: IndexSet<String>,
    pairing: Pairing,
    /// For each reason, how many games were skipped and which was the first.
    skipped: IndexMap<SkipReason, (u64, String)>,
    standings: Standings,
    rows: u64,
    on_game: F,
}

impl<F: FnMut(&GameRow) -> Result<()>> Importer<F> {
    /// Returns whether any game of the file names its players.
    fn read_file(&mut self, path: &Path) -> Result<bool> {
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
                    let players = [self.player(pgn.tags.white)?, self.player(pgn.tags.black)?];
                    self.pairing.push(players, imported).map_or(Ok(()), |paired| self.add(&paired))?;
                }
                Err(reason) => {
                    let first = || (0, format!("game {number} of {}", path.display()));
                    self.skipped.entry(reason).or_insert_with(first).0 += 1;
                }
            }
        }
        Ok(has_games)
    }

    fn player(&mut self, name: String) -> Result<usize> {
        let (index, is_new) = self.names.insert_full(name);
        ensure!(index < MAX_PLAYERS, "the games have more than {MAX_PLAYERS} players; select those of one tournament");
        if is_new {
            self.standings.add_player();
        }
        Ok(index)
    }

    fn add(&mut self, PairedGame { pair, players, game, role }: &PairedGame) -> Result<()> {
        self.rows += 1;
        let place = Place { pair: *pair, first_game: self.rows };
        let (stage, is_single) = (Stage::of_tournament(0), matches!(role, PairRole::Single));
        let scheduled = Pair { place, stage, players: *players, opening: 0, is_single, settings: None };
        let outcome = |game: &Game| TrialOutcome::Chess(game.clone());
        match role {
            PairRole::Single => self.standings.add(&scheduled, &[&outcome(game)]),
            PairRole::First(second) => self.standings.add(&scheduled, &[&outcome(game), &outcome(second)]),
            PairRole::Second => {}
        }
        (self.on_game)(&GameRow {
            game: self.rows,
            pair: *pair,
            white: &self.names[players[0]],
            black: &self.names[players[1]],
            result: game.result,
            termination: GameTermination::Chess(game.termination),
            plies: game.plies,
            opening: &game.opening,
            worker: "",
            stage: 1,
        })
    }
}

/// Two players are rated by their pairs, unless too many of their games are single. Returns the notes for the user.
fn choose_pairs_or_single_games(standings: &mut Standings) -> Vec<String> {
    let players = standings.crosstable.players();
    let (mut crosstable, mut left_out, mut rated_singly) = (Crosstable::new(players), 0, 0);
    for (player, opponent) in (0..players).flat_map(|player| (0..player).map(move |opponent| (player, opponent))) {
        let mut tally = standings.crosstable.tally(player, opponent);
        let singles = tally.games.total() - 2 * tally.pairs.total();
        if singles as f64 > MAX_SINGLE_SHARE * tally.games.total() as f64 {
            rated_singly += tally.games.total();
            tally.pairs = Pairs::default();
        } else {
            left_out += singles;
        }
        crosstable.add(player, opponent, tally);
    }
    standings.crosstable = crosstable;
    let mut notes = Vec::new();
    if rated_singly > 0 {
        standings.history.iter_mut().for_each(|tally| *tally = Tally { games: tally.games, ..Tally::default() });
        let games = count(rated_singly, "game");
        notes.push(format!("rated {games} one by one, as too few share an opening with the colours swapped"));
    }
    if left_out > 0 {
        let unpaired = format!("{} without a partner", count(left_out, "game"));
        notes.push(format!("the Elo comes from the pairs; wins, draws and losses also count {unpaired}"));
    }
    notes
}
