//! Reading any manager's PGN files into the sums that a run keeps, so that both get the same report.

mod ending;
mod game;
mod pairing;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use game::{Skip, read_games};
use indexmap::{IndexMap, IndexSet};
use pairing::{Entry, Pairing, Placed, Role};

use crate::journal::state::Standings;
use crate::plan::contest::{Pair, Place};
use crate::report::text::count;
use crate::report::{Collection, GameRow};
use crate::stats::{Crosstable, Pairs, Tally};

/// The crosstable grows with the square of the players, and the work of rating them with the cube.
const MOST_PLAYERS: usize = 1000;
/// Where a greater share of two players' games is single, the pairs alone would leave out too much.
const MOST_SINGLE_SHARE: f64 = 0.25;

/// Reads the files in bounded memory, and shows `on_game` the games that count, in the files' order.
pub fn import(paths: &[PathBuf], on_game: impl FnMut(&GameRow) -> Result<()>) -> Result<Collection> {
    let mut sums = Sums { names: IndexSet::new(), standings: Standings::new(0), rows: 0, on_game };
    let (mut pairing, mut skipped) = (Pairing::default(), IndexMap::<Skip, (u64, String)>::new());
    for path in paths {
        let mut has_games = false;
        read_games(path, |number, read| {
            has_games |= !matches!(read, Err(Skip::NoPlayers));
            match read {
                Ok(read) => {
                    let players = [sums.player(read.white)?, sums.player(read.black)?];
                    let entry = Entry { players, round: read.round, opening: read.opening, game: read.game };
                    pairing.push(entry).map_or(Ok(()), |placed| sums.add(&placed))
                }
                Err(skip) => {
                    skipped.entry(skip).or_insert_with(|| (0, format!("game {number} of {}", path.display()))).0 += 1;
                    Ok(())
                }
            }
        })
        .with_context(|| format!("in {}", path.display()))?;
        ensure!(
            has_games,
            "{} holds no games with White and Black tags; name a PGN file or a run's folder",
            path.display()
        );
    }
    std::iter::from_fn(|| pairing.pop()).try_for_each(|placed| sums.add(&placed))?;
    let note = |(skip, (games, first)): (Skip, (u64, String))| {
        format!("skipped {} {skip}, from {first} on", count(games, "game"))
    };
    let mut notes: Vec<_> = skipped.into_iter().map(note).collect();
    ensure!(sums.rows > 0, "no game can be counted: {}", notes.join("; "));
    notes.extend(settle_single_games(&mut sums.standings));
    let files = paths.iter().map(|path| path.display().to_string()).collect();
    Ok(Collection::new(&sums.names.iter().map(String::as_str).collect::<Vec<_>>(), sums.standings, files, notes))
}

struct Sums<F> {
    names: IndexSet<String>,
    standings: Standings,
    rows: u64,
    on_game: F,
}

impl<F: FnMut(&GameRow) -> Result<()>> Sums<F> {
    fn player(&mut self, name: String) -> Result<usize> {
        let (index, is_new) = self.names.insert_full(name);
        ensure!(
            index < MOST_PLAYERS,
            "the games have more than {MOST_PLAYERS} players; select those of one tournament"
        );
        if is_new {
            self.standings.add_player();
        }
        Ok(index)
    }

    fn add(&mut self, Placed { pair, entry, role }: &Placed) -> Result<()> {
        let Entry { players, game, .. } = entry;
        self.rows += 1;
        let place = Place { pair: *pair, first_game: self.rows };
        let scheduled = |is_single| Pair { place, stage: 0, players: *players, opening: 0, is_single, settings: None };
        match role {
            Role::Single => self.standings.add(&scheduled(true), &[game]),
            Role::First(second) => self.standings.add(&scheduled(false), &[game, second]),
            Role::Second => {}
        }
        (self.on_game)(&GameRow {
            game: self.rows,
            pair: *pair,
            white: &self.names[players[0]],
            black: &self.names[players[1]],
            result: game.result,
            termination: game.termination,
            plies: game.plies,
            opening: &game.opening,
            worker: "",
            stage: 1,
        })
    }
}

/// Two players are rated by their pairs if they have any. Where pairs are the exception, this breaks them up.
fn settle_single_games(standings: &mut Standings) -> Vec<String> {
    let players = standings.crosstable.players();
    let (mut settled, mut left_out, mut rated_singly) = (Crosstable::new(players), 0, 0);
    for (player, opponent) in (0..players).flat_map(|player| (0..player).map(move |opponent| (player, opponent))) {
        let mut tally = standings.crosstable.tally(player, opponent);
        let singles = tally.games.total() - 2 * tally.pairs.total();
        if singles as f64 > MOST_SINGLE_SHARE * tally.games.total() as f64 {
            rated_singly += tally.games.total();
            tally.pairs = Pairs::default();
        } else {
            left_out += singles;
        }
        settled.add(player, opponent, tally);
    }
    standings.crosstable = settled;
    let mut notes = Vec::new();
    if rated_singly > 0 {
        standings.history.iter_mut().for_each(|tally| *tally = Tally { games: tally.games, ..Tally::default() });
        let games = count(rated_singly, "game");
        notes.push(format!("rated {games} one by one, as too few share an opening with the colours swapped"));
    }
    if left_out > 0 {
        let games = count(left_out, "game");
        notes
            .push(format!("the Elo comes from the pairs; wins, draws and losses also count {games} without a partner"));
    }
    notes
}
