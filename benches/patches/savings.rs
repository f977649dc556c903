//! The games of a screen with its confirmation, against those of the same patches one by one.

use highlander::internal::{PatchKind, Preset};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand_distr::{Distribution, Normal};
use rayon::prelude::*;

use crate::simulation::{PatchedEngine, plan, play, start};

/// The patches' gains are drawn around 0 with this standard deviation, in nElo.
const SPREAD: f64 = 6.0;

pub fn all_rows(runs: u64) {
    println!("\n| Patches | Games one by one | Times fewer as options | As branches, eight at a time |");
    println!("|---:|---:|---:|---:|");
    for patches in [2, 4, 8, 16, 32] {
        let games = |kind, together| -> Vec<f64> {
            (1..=runs).into_par_iter().map(|seed| games_of_run(patches, kind, together, seed)).collect()
        };
        let one_by_one = games(PatchKind::Options, 1);
        let [options, branches] = [games(PatchKind::Options, patches), games(PatchKind::Branch, patches.min(8))]
            .map(|shared| ratio_text(&one_by_one, &shared));
        println!("| {patches} | {:.0} | {options} | {branches} |", mean(&one_by_one));
    }
}

fn games_of_run(patches: usize, kind: PatchKind, together: usize, seed: u64) -> f64 {
    let gains =
        Normal::new(0.0, SPREAD).expect("the spread is positive").sample_iter(Xoshiro256PlusPlus::seed_from_u64(seed));
    let engine = PatchedEngine { gains: gains.take(patches).collect(), seed, ..PatchedEngine::default() };
    let state = play(start(plan(patches, kind, together, Preset::default().sprt())), &engine, u64::MAX, |_| {});
    assert_eq!(state.failure, None);
    state.trials as f64
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The ratio of two means over the same runs, with its 95% interval.
fn ratio_text(more: &[f64], fewer: &[f64]) -> String {
    let ratio = mean(more) / mean(fewer);
    let residuals: Vec<_> = more.iter().zip(fewer).map(|(more, fewer)| (more - ratio * fewer).powi(2)).collect();
    format!("{ratio:.2} ± {:.2}", 1.96 * (mean(&residuals) / more.len() as f64).sqrt() / mean(fewer))
}
