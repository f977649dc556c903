//! Imported games that are rated together.

use indexmap::IndexSet;

use super::pairing::{PairRole, PairedGame};
use crate::chess::Game;
use crate::journal::TrialOutcome;
use crate::journal::state::Standings;
use crate::plan::Stage;
use crate::plan::contest::{Pair, Place};
use crate::report::text::count;
use crate::report::{GauntletSummary, StageSummary};
use crate::stats::{Crosstable, Pairs, Tally};

/// Where a greater share of two players' games is single, the pairs alone would leave out too much.
const MAX_SINGLE_SHARE: f64 = 0.25;

pub struct Pool {
    pub names: IndexSet<String>,
    standings: Standings,
}

pub struct RatedPool {
    pub summary: StageSummary,
    pub standings: Standings,
    /// These tell the user which games were not rated as pairs.
    pub notes: Vec<String>,
}

impl Default for Pool {
    fn default() -> Self {
        Self { names: IndexSet::new(), standings: Standings::new(0) }
    }
}

impl Pool {
    /// Returns a player's index, and adds the player if it is new.
    pub fn player(&mut self, name: &str) -> usize {
        self.names.get_index_of(name).unwrap_or_else(|| {
            self.standings.add_player();
            self.names.insert_full(name.to_owned()).0
        })
    }

    /// `players` are the indices of White and Black in this pool.
    pub fn add(&mut self, PairedGame { pair, game, role, .. }: &PairedGame, players: [usize; 2]) {
        let place = Place { pair: *pair, first_game: self.standings.games + 1 };
        let (stage, is_single) = (Stage::of_tournament(0), matches!(role, PairRole::Single));
        let scheduled = Pair { place, stage, players, opening: 0, is_single, settings: None, patches: None };
        let outcome = |game: &Game| TrialOutcome::Chess(game.clone());
        match role {
            PairRole::Single => self.standings.add(&scheduled, &[&outcome(game)]),
            PairRole::First(second) => self.standings.add(&scheduled, &[&outcome(game), &outcome(second)]),
            PairRole::Second => {}
        }
    }

    /// Where one of several players is in every game, the games are its gauntlet.
    pub fn rate(self, limit: Option<String>) -> RatedPool {
        let Self { names, mut standings } = self;
        let notes = choose_pairs_or_single_games(&mut standings);
        let names: Vec<_> = names.iter().map(String::as_str).collect();
        let mut summary = StageSummary { limit, ..StageSummary::of(&names, &standings) };
        let player = summary.engines.iter().position(|it| it.games == summary.games).filter(|_| names.len() > 2);
        summary.gauntlet.extend(player.map(|player| GauntletSummary::of(player, &names, &standings)));
        RatedPool { summary, standings, notes }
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
