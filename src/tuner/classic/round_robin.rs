//! A tournament in which the champion and its offspring all meet once.

use crate::tuner::Values;

pub(super) struct RoundRobin {
    /// The champion is the first player.
    players: Vec<Values>,
    scores: Vec<f64>,
    counted: u64,
}

impl RoundRobin {
    pub fn new(champion: Values, mut offspring: Vec<Values>) -> Self {
        offspring.insert(0, champion);
        Self { scores: vec![0.0; offspring.len()], players: offspring, counted: 0 }
    }

    /// The most offspring whose tournament fits in `pairs`, and at least one.
    pub fn offspring_within(pairs: u64) -> usize {
        (pairing(pairs).0 - 1).max(1)
    }

    pub fn pairs(&self) -> u64 {
        (self.players.len() * (self.players.len() - 1) / 2) as u64
    }

    pub fn players(&self, pair: u64) -> (&Values, &Values) {
        let (first, second) = pairing(pair);
        (&self.players[first], &self.players[second])
    }

    /// Returns whether the tournament is over.
    pub fn count(&mut self, score: f64) -> bool {
        let (first, second) = pairing(self.counted);
        self.scores[first] += score;
        self.scores[second] -= score;
        self.counted += 1;
        self.counted >= self.pairs()
    }

    /// The top scorer, unless the champion is level with it.
    pub fn challenger(&self) -> Option<&Values> {
        let top = (0..self.players.len()).max_by(|&left, &right| self.scores[left].total_cmp(&self.scores[right]))?;
        (self.scores[top] > self.scores[0]).then(|| &self.players[top])
    }
}

/// The players of a pair, by index. Each in turn meets all before it: (1, 0), (2, 0), (2, 1), (3, 0) and so on.
fn pairing(pair: u64) -> (usize, usize) {
    let first = pair.saturating_mul(8).saturating_add(1).isqrt().div_ceil(2);
    (first as usize, (pair - first * (first - 1) / 2) as usize)
}
