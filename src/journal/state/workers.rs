//! What each worker of a cluster has played, and whether its results look like those of the others.

use std::collections::{BTreeMap, HashMap};

use statrs::distribution::{Binomial, ContinuousCDF, DiscreteCDF, Normal};

use crate::journal::{Joined, TrialOutcome};
use crate::plan::Stage;
use crate::plan::contest::Pair;

/// The chance that a report flags any healthy worker for its score, and likewise for its faults.
const FALSE_ALARMS: f64 = 0.001;
/// With fewer pairs on either side, a score is too far from normal to be judged.
const PAIRS_TO_JUDGE_BY: f64 = 20.0;

/// A stage and its two players. Only pairs of the same matchup are compared, as workers may get different mixes.
type Matchup = (Stage, [usize; 2]);

#[derive(Default)]
pub struct Workers {
    pub by_name: BTreeMap<String, WorkerStats>,
    /// The pairs that were played locally are included.
    all_pairs: HashMap<Matchup, Sums>,
}

#[derive(Default)]
pub struct WorkerStats {
    /// What the worker said of itself when it last joined.
    pub joined: Option<Joined>,
    pub games: u64,
    pub faults: u64,
    /// The points of each pair's first player.
    pub points: f64,
    pairs: BTreeMap<Matchup, Sums>,
}

/// Sums over pairs.
#[derive(Default)]
struct Sums {
    count: f64,
    points: f64,
    squared_points: f64,
    faulty: u64,
}

impl Workers {
    pub fn join(&mut self, joined: Joined) {
        let stats = self.by_name.entry(joined.worker.clone()).or_default();
        stats.joined = Some(joined);
    }

    /// Adds a pair's games, in the order of their legs. Workers play only chess.
    pub fn add(&mut self, pair: &Pair, outcomes: &[&TrialOutcome]) {
        let games: Vec<_> = outcomes.iter().filter_map(|outcome| outcome.chess()).collect();
        for (leg, game) in games.iter().enumerate() {
            let Some(name) = &game.worker else { continue };
            let stats = self.by_name.entry(name.clone()).or_default();
            stats.games += 1;
            stats.faults += u64::from(game.fault.is_some());
            stats.points += Pair::outcome(leg, game.result).points();
        }
        if let [one, two] = games[..]
            && one.worker == two.worker
        {
            let points = Pair::outcome(0, one.result).points() + Pair::outcome(1, two.result).points();
            let is_faulty = one.fault.is_some() || two.fault.is_some();
            self.add_pair(one.worker.as_deref(), (pair.stage, pair.players), points, is_faulty);
        }
    }

    fn add_pair(&mut self, worker: Option<&str>, matchup: Matchup, points: f64, is_faulty: bool) {
        let own =
            worker.and_then(|name| self.by_name.get_mut(name)).map(|stats| stats.pairs.entry(matchup).or_default());
        for sums in own.into_iter().chain([self.all_pairs.entry(matchup).or_default()]) {
            sums.count += 1.0;
            sums.points += points;
            sums.squared_points += points * points;
            sums.faulty += u64::from(is_faulty);
        }
    }

    /// A permutation test in its normal form: could this worker's pairs be a random draw from all of their matchup?
    pub fn has_odd_score(&self, worker: &WorkerStats) -> bool {
        let (mut excess, mut variance, mut own_pairs, mut other_pairs) = (0.0, 0.0, 0.0, 0.0);
        for (own, all) in self.own_and_all_sums(worker).filter(|(own, all)| own.count < all.count) {
            let mean = all.points / all.count;
            let spread = (all.squared_points - mean * all.points) / (all.count - 1.0);
            excess += own.points - own.count * mean;
            variance += spread * own.count * (1.0 - own.count / all.count);
            (own_pairs, other_pairs) = (own_pairs + own.count, other_pairs + all.count - own.count);
        }
        f64::min(own_pairs, other_pairs) >= PAIRS_TO_JUDGE_BY
            && variance > 1e-9
            && 2.0 * Normal::standard().sf(excess.abs() / variance.sqrt()) < self.threshold()
    }

    /// Faults are rare, so they get a binomial test: is this worker's part of them larger than its part of the pairs?
    pub fn has_many_faults(&self, worker: &WorkerStats) -> bool {
        let (mut own_faults, mut all_faults, mut expected) = (0, 0, 0.0);
        for (own, all) in self.own_and_all_sums(worker) {
            (own_faults, all_faults) = (own_faults + own.faulty, all_faults + all.faulty);
            expected += all.faulty as f64 * own.count / all.count;
        }
        let chance = Binomial::new(expected / all_faults as f64, all_faults);
        own_faults > 0 && chance.is_ok_and(|chance| chance.sf(own_faults - 1) < self.threshold())
    }

    fn own_and_all_sums<'a>(&'a self, worker: &'a WorkerStats) -> impl Iterator<Item = (&'a Sums, &'a Sums)> {
        worker.pairs.iter().map(|(matchup, own)| (own, &self.all_pairs[matchup]))
    }

    fn threshold(&self) -> f64 {
        FALSE_ALARMS / self.by_name.len() as f64
    }
}

#[cfg(test)]
mod tests {
    use rand::rngs::ChaCha8Rng;
    use rand::{RngExt, SeedableRng};

    use super::*;

    /// Ten workers play 200 pairs each. `terms` gives a worker's opponent, and its chances of a win and of a fault.
    fn flagged(terms: impl Fn(usize) -> (usize, f64, f64)) -> [Vec<String>; 2] {
        let (mut workers, mut random) = (Workers::default(), ChaCha8Rng::seed_from_u64(1));
        for worker in 0..10 {
            let (name, (opponent, win, fault)) = (worker.to_string(), terms(worker));
            workers.by_name.entry(name.clone()).or_default();
            for _ in 0..200 {
                let points = f64::from(random.random_bool(win)) + f64::from(random.random_bool(win));
                let matchup = (Stage::of_tournament(0), [0, opponent]);
                workers.add_pair(Some(&name), matchup, points, random.random_bool(fault));
            }
        }
        [Workers::has_odd_score, Workers::has_many_faults]
            .map(|test| workers.by_name.iter().filter(|(_, it)| test(&workers, it)).map(|it| it.0.clone()).collect())
    }

    #[test]
    fn only_the_workers_that_differ_are_flagged() {
        let terms = |worker| (1, if worker == 3 { 0.35 } else { 0.5 }, if worker == 7 { 0.1 } else { 0.005 });
        assert_eq!(flagged(terms), [["3"], ["7"]]);
    }

    #[test]
    fn a_worker_is_not_blamed_for_the_pairing_that_it_got() {
        assert_eq!(flagged(|worker| if worker < 2 { (2, 0.9, 0.2) } else { (1, 0.5, 0.0) }), [[""; 0]; 2]);
    }
}
