//! Oracle SPSA: the best gains for one landscape and budget, chosen on the very engines that they are scored on.

use std::collections::BTreeMap;

use crate::trial::{Losses, SpsaSetting, Trial};

const SCOUTING_ENGINES: usize = 3;

/// A point of an unbounded grid around the retuned setting. A step along the first axis widens the perturbation by √2
/// at the same learning rate `r_end · c_end²`, and one along the second raises that rate by half.
type Point = (i32, i32);

fn setting((widening, quickening): Point, games: u64) -> SpsaSetting {
    let (centre, factor) = (SpsaSetting::retuned(games), 2f64.sqrt().powi(widening));
    SpsaSetting { width: centre.width * factor, r_end: centre.r_end * 1.5f64.powi(quickening) / (factor * factor) }
}

/// Scouts widths from 0.1% to 42% of the range on a few engines, then descends on all until no neighbour is better.
pub fn search(trial: &Trial) -> (SpsaSetting, Losses) {
    let scouts = Trial { engines: trial.engines.iter().take(SCOUTING_ENGINES).cloned().collect(), ..trial.clone() };
    let far_and_wide = [(-14, -24), (-11, -19), (-8, -14), (-5, -8), (-2, -3), (0, -3), (0, 0), (1, 2), (3, 3)];
    let scouted = far_and_wide.map(|point| (scouts.run_spsa(setting(point, trial.games)).mean(), point));
    let mut best = scouted.into_iter().min_by(|left, right| left.0.total_cmp(&right.0)).map_or((0, 0), |best| best.1);

    let mut tried = BTreeMap::new();
    let mut loss_at = |point| tried.entry(point).or_insert_with(|| trial.run_spsa(setting(point, trial.games))).mean();
    loop {
        let to_beat = loss_at(best);
        let mut neighbours = [(0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, -1)]
            .into_iter()
            .map(|(widening, quickening)| (best.0 + widening, best.1 + quickening));
        match neighbours.find(|&point| loss_at(point) < to_beat) {
            Some(better) => best = better,
            None => return (setting(best, trial.games), tried.remove(&best).expect("the best point was tried")),
        }
    }
}
