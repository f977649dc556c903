//! Oracle SPSA: the best gains for one landscape and budget, chosen on the very engines that they are scored on.

use std::collections::BTreeMap;

use crate::experiment::{Experiment, Losses, SpsaSetting};

const SCREENING_ENGINES: usize = 3;

/// A point of an unbounded grid around the retuned setting. A step along the first axis widens the perturbation by √2
/// at the same learning rate `r_end · c_end²`, and one along the second raises that rate by half.
type Point = (i32, i32);

fn setting((width_steps, rate_steps): Point, games: u64) -> SpsaSetting {
    let (centre, factor) = (SpsaSetting::retuned(games), 2f64.sqrt().powi(width_steps));
    SpsaSetting { width: centre.width * factor, r_end: centre.r_end * 1.5f64.powi(rate_steps) / (factor * factor) }
}

/// Screens widths from 0.1% to 42% of the range on a few engines, then descends on all until no neighbour is better.
pub fn search(experiment: &Experiment) -> (SpsaSetting, Losses) {
    let screening = Experiment {
        engines: experiment.engines.iter().take(SCREENING_ENGINES).cloned().collect(),
        ..experiment.clone()
    };
    let coarse_grid = [(-14, -24), (-11, -19), (-8, -14), (-5, -8), (-2, -3), (0, -3), (0, 0), (1, 2), (3, 3)];
    let screened = coarse_grid.map(|point| (screening.run_spsa(setting(point, experiment.games)).mean(), point));
    let mut best = screened.into_iter().min_by(|left, right| left.0.total_cmp(&right.0)).map_or((0, 0), |best| best.1);

    let mut tried = BTreeMap::new();
    let mut loss_at =
        |point| tried.entry(point).or_insert_with(|| experiment.run_spsa(setting(point, experiment.games))).mean();
    loop {
        let to_beat = loss_at(best);
        let mut neighbours = [(0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, -1)]
            .into_iter()
            .map(|(width_steps, rate_steps)| (best.0 + width_steps, best.1 + rate_steps));
        match neighbours.find(|&point| loss_at(point) < to_beat) {
            Some(better) => best = better,
            None => return (setting(best, experiment.games), tried.remove(&best).expect("the best point was tried")),
        }
    }
}
