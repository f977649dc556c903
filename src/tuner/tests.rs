//! What every method promises to the runner, and how much Elo each finds on simulated engines.

use std::collections::VecDeque;

use proptest::prelude::*;

use super::*;
use crate::simulation::games::{Landscape, tune};

pub(super) fn parameter(kind: Kind, start: f64, min: f64, max: f64) -> Parameter {
    Parameter { name: "P".into(), kind, start, min, max, gains: None }
}

fn methods() -> [Method; 5] {
    [
        Method::default(),
        Method::Classic(ClassicSettings::default()),
        Method::Classic(ClassicSettings { gate: false, ..ClassicSettings::default() }),
        Method::Spsa(SpsaSettings::default()),
        Method::Spsa(SpsaSettings { schedule: SpsaSchedule::Fishtest, ..SpsaSettings::default() }),
    ]
}

pub(super) fn awkward_parameters() -> Vec<Parameter> {
    vec![
        parameter(Kind::Switch, 1.0, 0.0, 1.0),
        parameter(Kind::Integer, 0.0, 0.0, 2.0),
        parameter(Kind::Integer, 100.0, 0.0, 100.0),
        parameter(Kind::Integer, 0.0, -2e9, 2e9),
        parameter(Kind::Integer, 1_000_001.0, 1e6, 1e6 + 40.0),
        parameter(Kind::Real, 0.75, 0.25, 1.5),
        parameter(Kind::Real, 0.0, -1e-300, 1e-300),
        parameter(Kind::Real, 1e-300, 0.0, 1e300),
        parameter(Kind::Real, 0.0, f64::MIN, f64::MAX),
        parameter(Kind::Real, f64::MAX, f64::MIN, f64::MAX),
        parameter(Kind::Real, 1.0, 1.0, 1f64.next_up()),
    ]
}

pub(super) fn assert_playable(parameters: &[Parameter], values: &[f64]) {
    assert_eq!(values.len(), parameters.len());
    for (parameter, &value) in parameters.iter().zip(values.iter()) {
        assert!((parameter.min..=parameter.max).contains(&value), "{value} for {parameter:?}");
        assert!(parameter.kind == Kind::Real || value.fract() == 0.0, "{value} for {parameter:?}");
    }
}

/// Plays to the end, checks that all values are playable and all figures finite, and returns the pairs played.
pub(super) fn play_out(tuner: &mut Tuner, window: u64, mut score_of: impl FnMut(&Proposal) -> f64) -> u64 {
    let (mut in_flight, mut played) = (VecDeque::new(), 0);
    while !tuner.is_finished() {
        while (in_flight.len() as u64) < window
            && let Some(proposal) = tuner.propose()
        {
            assert_playable(&tuner.tune.parameters, &proposal.first);
            assert_playable(&tuner.tune.parameters, &proposal.second);
            tuner.issue(&proposal);
            in_flight.push_back(proposal);
        }
        let proposal = in_flight.pop_front().expect("an unfinished tuner has a pair to play");
        played += 1;
        if let Some(findings) = tuner.count(&proposal, score_of(&proposal)) {
            assert_playable(&tuner.tune.parameters, &findings.best);
            let figures = findings.parameters.iter().map(|it| it.uncertainty).chain([findings.remaining_elo]);
            assert!(figures.flatten().all(|figure| figure.is_finite()), "{findings:?}");
        }
    }
    assert!(in_flight.is_empty() && tuner.propose().is_none());
    let findings = format!("{:?}", tuner.findings());
    assert!(!findings.contains("NaN") && !findings.contains("inf"), "{findings}");
    played
}

proptest! {
    #![proptest_config(crate::tests::seeded(100))]

    #[test]
    fn any_budget_is_spent_exactly_on_playable_values_and_can_be_raised(
        method in proptest::sample::select(methods().to_vec()),
        parameters in proptest::sample::subsequence(awkward_parameters(), 1..5),
        budget in prop_oneof![0..5u64, 0..400u64],
        raise in 1..60u64,
        window in prop_oneof![1..10u64, 1..500u64],
        scores in proptest::collection::vec(prop_oneof![Just(0.0), Just(1.0), -1.0..1.0], 1..20),
        seed: u64,
    ) {
        let mut scores = scores.into_iter().cycle();
        let mut tuner = Tuner::new(&method, parameters, seed, budget, window);
        prop_assert_eq!(play_out(&mut tuner, window, |_| scores.next().unwrap()), budget);
        tuner.set_budget(budget + raise);
        prop_assert_eq!(play_out(&mut tuner, window, |_| scores.next().unwrap()), raise);
    }

    #[test]
    fn the_games_of_any_method_can_begin_another_tune(
        method in proptest::sample::select(methods().to_vec()),
        parameters in proptest::sample::subsequence(awkward_parameters(), 1..3),
        scores in proptest::collection::vec(prop_oneof![Just(0.0), Just(1.0), -1.0..1.0], 1..20),
        is_same_limit: [bool; 2],
    ) {
        prop_assume!(parameters.iter().all(|it| it.max <= UNBOUNDED));
        let (mut scores, mut sums) = (scores.into_iter().cycle(), GameSums::new(parameters.len()));
        let mut first = Tuner::new(&method, parameters.clone(), 1, 100, 4);
        play_out(&mut first, 4, |pair| {
            let score = scores.next().unwrap();
            sums.add([&pair.first, &pair.second], score);
            score
        });
        let (start, result) = (Values::start(&parameters), first.findings().best);
        let earlier = is_same_limit.map(|it| sums.earlier_tune(&start, &result, it));
        let mut next = Tuner::new(&Method::default(), parameters, 2, 30, 4).after(&earlier);
        prop_assert_eq!(play_out(&mut next, 4, |_| scores.next().unwrap()), 30);
    }
}

#[test]
fn endless_gains_or_ties_overflow_nothing() {
    for method in methods() {
        for score in [0.0, 1.0] {
            for parameter in awkward_parameters() {
                let mut tuner = Tuner::new(&method, vec![parameter], 1, 600, 4);
                play_out(&mut tuner, 4, |pair| score * (pair.first[0] - pair.second[0]).signum());
            }
        }
    }
}

#[test]
fn a_new_tuner_that_is_fed_the_same_results_proposes_the_same_values() {
    for method in methods() {
        let play = |seed| {
            let (mut tuner, mut proposals) = (Tuner::new(&method, awkward_parameters(), seed, 200, 4), Vec::new());
            play_out(&mut tuner, 4, |proposal| {
                proposals.push(proposal.clone());
                (proposal.first[5] - proposal.second[5]).sin()
            });
            (proposals, tuner.findings())
        };
        assert_eq!(play(7), play(7));
        assert_ne!(play(7), play(8));
    }
}

#[test]
fn a_lowered_budget_ends_the_run_there() {
    for method in methods() {
        let mut tuner = Tuner::new(&method, awkward_parameters(), 1, 1_000_000, 4);
        tuner.set_budget(37);
        assert_eq!(play_out(&mut tuner, 4, |_| 0.5), 37);
    }
}

#[test]
fn reals_are_proposed_with_few_digits() {
    for method in methods() {
        for (start, max) in [(0.75, 1.5), (3e-9, 1e-8), (0.0, 1.0)] {
            let mut tuner = Tuner::new(&method, vec![parameter(Kind::Real, start, 0.0, max)], 1, 100, 1);
            play_out(&mut tuner, 1, |proposal| {
                let text = format!("{:e}", proposal.first[0]);
                assert!(text.len() <= 11, "{text}");
                0.5
            });
        }
    }
}

#[test]
fn thousands_of_parameters_are_tuned() {
    for method in [Method::default(), Method::Classic(ClassicSettings::default())] {
        let mut tuner = Tuner::new(&method, vec![parameter(Kind::Integer, 50.0, 0.0, 100.0); 4096], 1, 10, 4);
        assert_eq!(play_out(&mut tuner, 4, |_| 0.5), 10);
    }
}

/// The mean Elo left on the first few engines of a landscape.
pub(super) fn elo_left(method: &Method, landscape: &str, games: u64, engines: u64) -> f64 {
    let run = |seed| {
        let engine = Landscape::named(landscape).unwrap().engine(seed);
        tune(&engine, &mut Tuner::new(method, engine.parameters.clone(), seed, games / 2, 8), 8, seed)
    };
    (0..engines).map(run).sum::<f64>() / engines as f64
}

#[test]
fn every_method_gains_on_a_rough_engine_and_the_default_gains_most() {
    let [default, others @ ..] = methods().map(|method| elo_left(&method, "rough", 4000, 4));
    assert!(default < 5.0, "{default}");
    assert!(others.iter().all(|&left| 3.0 * default < left && left < 100.0), "{others:?}");
}
