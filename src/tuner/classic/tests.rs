use std::collections::HashSet;

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;

use super::*;
use crate::tuner::tests::{awkward_parameters, parameter, play_out};
use crate::tuner::{Kind, Method, Tuner};

fn tuner(gate: bool, budget: u64) -> Tuner {
    let method = Method::Classic(ClassicSettings { gate, ..ClassicSettings::default() });
    Tuner::new(&method, vec![parameter(Kind::Integer, 100.0, 0.0, 1000.0); 2], 1, budget, 4)
}

#[test]
fn no_offspring_equals_its_parent() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for parameter in awkward_parameters() {
        for value in [parameter.min, parameter.start, parameter.max] {
            let (parameters, parent) = ([parameter.clone()], Values(vec![value]));
            assert!((0..50).all(|_| offspring::mutant(&parameters, &parent, MIN_MUTATION, &mut rng) != parent));
        }
    }
}

#[test]
fn a_generation_is_a_full_round_robin_and_then_waits() {
    let mut tuner = tuner(true, 5000);
    let pairs = std::iter::from_fn(|| tuner.propose().inspect(|pair| tuner.issue(pair)));
    let sides = pairs
        .flat_map(|pair| [format!("{:?}", (&pair.first, &pair.second)), format!("{:?}", (&pair.second, &pair.first))]);
    assert_eq!(sides.collect::<HashSet<_>>().len(), 25 * 24);
}

#[test]
fn a_small_budget_still_gets_several_generations() {
    let mut tuner = tuner(true, 150);
    play_out(&mut tuner, 4, |pair| (pair.first[0] - pair.second[0]).clamp(-1.0, 1.0));
    let findings = tuner.findings();
    assert!(findings.generations >= 5 && findings.best[0] > 200.0, "{findings:?}");
}

#[test]
fn the_start_stays_the_best_through_restarts_if_all_pairs_tie() {
    let mut tuner = tuner(true, 1000);
    play_out(&mut tuner, 4, |_| 0.0);
    assert!(tuner.findings().restarts > 0);
    assert_eq!(*tuner.findings().best, [100.0, 100.0]);
}

#[test]
fn only_the_gate_stops_a_winner_that_cannot_beat_the_champion() {
    let start = Values(vec![100.0, 100.0]);
    let best = |gate| {
        let mut tuner = tuner(gate, 600);
        play_out(&mut tuner, 4, |pair| {
            let meets_start = pair.first == start || pair.second == start;
            if meets_start { 0.0 } else { (pair.first[0] - pair.second[0]).clamp(-1.0, 1.0) }
        });
        tuner.findings().best
    };
    assert_eq!(best(true), start);
    assert_ne!(best(false), start);
}

#[test]
fn a_restart_that_finds_better_wins_the_playoff() {
    // Nothing gains until the first cycle has converged, after three round-robins of 45 pairs.
    let (mut tuner, mut played) = (tuner(true, 600), 0);
    play_out(&mut tuner, 4, |pair| {
        played += 1;
        if played <= 3 * 45 { 0.0 } else { (pair.first[0] - pair.second[0]).clamp(-1.0, 1.0) }
    });
    let findings = tuner.findings();
    assert!(findings.restarts > 0 && findings.best[0] > 100.0, "{findings:?}");
}
