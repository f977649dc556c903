//! The results of a tournament, between every two of its players.

use super::Tally;

/// Players are numbered from zero; naming one beyond the last is a bug, and panics.
#[derive(Clone)]
pub struct Crosstable {
    /// `rows[player][opponent]` holds the results from the player's side.
    rows: Vec<Vec<Tally>>,
}

impl Crosstable {
    pub fn new(players: usize) -> Self {
        Self { rows: vec![vec![Tally::default(); players]; players] }
    }

    pub fn add_player(&mut self) {
        let players = self.rows.len() + 1;
        self.rows.push(Vec::new());
        self.rows.iter_mut().for_each(|row| row.resize(players, Tally::default()));
    }

    pub fn players(&self) -> usize {
        self.rows.len()
    }

    /// Adds results that are from `player`'s side. Games against oneself say nothing and are left out.
    pub fn add(&mut self, player: usize, opponent: usize, tally: Tally) {
        if player != opponent {
            self.rows[player][opponent] += tally;
            self.rows[opponent][player] += tally.flipped();
        }
    }

    /// The results of `player` against `opponent`.
    pub fn tally(&self, player: usize, opponent: usize) -> Tally {
        self.rows[player][opponent]
    }

    /// The results of `player` against all others.
    pub fn total(&self, player: usize) -> Tally {
        let mut total = Tally::default();
        for &tally in &self.rows[player] {
            total += tally;
        }
        total
    }
}
