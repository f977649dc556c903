use super::estimate::ParameterEstimate;
use super::offspring::{self, Contrast, OffspringDistribution};
use super::prior::{Assumptions, Prior};
use super::{champion, mutation, posterior};
use crate::simulation::games::{Landscape, tune};
use crate::tuner::proposal::Purpose;
use crate::tuner::tests::{elo_left, parameter, play_out};
use crate::tuner::{Kind, Method, Parameter, Tuner, Values};

#[track_caller]
fn assert_near<const N: usize>(actual: [f64; N], expected: [f64; N]) {
    let near = |(actual, expected): (&f64, &f64)| (actual - expected).abs() < 5e-4 + 5e-5 * expected.abs();
    assert!(actual.iter().zip(&expected).all(near), "{actual:?} is not {expected:?}");
}

/// The expected values are what an independent implementation in Python computed, with its own prior and contrasts.
#[test]
fn a_champion_update_matches_the_reference_values() {
    let parameters = [parameter(Kind::Integer, 100.0, 0.0, 200.0), parameter(Kind::Integer, 0.0, -900.0, 900.0)];
    let mut estimates = parameters.each_ref().map(ParameterEstimate::at_start);
    assert_near([estimates[0].mutation, estimates[1].mutation], [35.0, 14.142]);

    let contrasts =
        [[(144.0, 78.0, 200, 10.0), (122.0, 56.0, 200, 40.0)], [(18.0, -9.0, 190, 4.0), (9.0, -18.0, 210, -2.0)]];
    let contrast = |(high, low, pairs, score)| Contrast { high, low, pairs, score };
    let generations = [OffspringDistribution {
        centres: vec![100.0, 0.0],
        mutations: estimates.iter().map(|estimate| estimate.mutation).collect(),
        contrasts: contrasts.map(|contrasts| contrasts.map(contrast)).to_vec(),
        pairs: 400,
        squared_scores: 110.0,
        is_discarded: false,
    }];
    let prior = Prior::new(Assumptions {
        typical_curvatures: &[6.0, 20.0, 60.0, 200.0, 600.0],
        typical_distances: &[0.02, 0.05, 0.12, 0.3, 0.75],
        distance_spread: 0.5,
        badly_set: 0.08,
        misleading_start: 0.03,
        no_effect: 0.1,
        skew: 0.7,
    });
    posterior::refit(&prior, &mut estimates, &generations);
    let curve = |ParameterEstimate { curve, .. }: &ParameterEstimate| {
        [curve.slope, curve.curvature, curve.slope_error, curve.no_effect]
    };
    assert_near(curve(&estimates[0]), [57.729, 165.60, 20.388, 0.0]);
    assert_near(curve(&estimates[1]), [4.282, 975.66, 85.462, 0.1597]);

    champion::update(&mut estimates, &generations[0]);
    let updated = |it: &ParameterEstimate| [it.centre, it.gain(it.centre.round()), it.answer];
    assert_near(updated(&estimates[0]), [117.430, 5.028, 117.0]);
    assert_near(updated(&estimates[1]), [1.975, 0.005, 0.0]);

    mutation::resize(&mut estimates, &generations[0], 400);
    // The reference weighs noise against skew with 40 where this tuner has 30.
    estimates[0].mutation *= (40f64 / 30.0).cbrt();
    assert_near([estimates[0].mutation, estimates[1].mutation], [22.943, 28.284]);
    assert_near([estimates[0].remaining_elo() + estimates[1].remaining_elo()], [1.9704]);
}

#[test]
fn mirrored_offspring_differ_even_in_a_switch() {
    let switch = ParameterEstimate::at_start(&parameter(Kind::Switch, 0.0, 0.0, 1.0));
    for dither in [-0.5, 0.0, 0.49] {
        let contrasts = offspring::contrasts(&switch, dither);
        assert!(contrasts.iter().all(|contrast| (contrast.high, contrast.low) == (1.0, 0.0)));
    }
}

fn tuner(parameters: Vec<Parameter>, budget: u64) -> Tuner {
    Tuner::new(&Method::Highlander { restarts: false }, parameters, 1, budget, 8)
}

#[test]
fn a_search_never_waits_for_results() {
    let mut tuner = tuner(vec![parameter(Kind::Integer, 100.0, 0.0, 200.0)], 500);
    let issued = std::iter::from_fn(|| tuner.propose().inspect(|pair| tuner.issue(pair))).count();
    assert_eq!(issued, 500);
}

#[test]
fn a_tie_check_pulls_mutations_back_from_values_that_break_the_engine() {
    let works = |values: &Values| f64::from((values[0] - 100.0).abs() < 20.0);
    let mut tuner = tuner(vec![parameter(Kind::Integer, 100.0, 0.0, 200.0)], 400);
    let mut last_distance = 0.0;
    play_out(&mut tuner, 8, |pair| {
        last_distance = (pair.first[0] - pair.second[0]).abs();
        works(&pair.first) - works(&pair.second)
    });
    // The first mirrored offspring lie 66 apart.
    assert!(last_distance <= 41.0, "{last_distance}");
    assert_eq!(works(&tuner.findings().best), 1.0);
}

#[test]
fn an_engine_that_merely_draws_a_lot_gets_one_tie_check() {
    let (mut scores, mut checked_pairs) = ([0.5, 0.0, 0.0, -0.5, 0.0, 0.0].into_iter().cycle(), 0);
    play_out(&mut tuner(vec![parameter(Kind::Integer, 100.0, 0.0, 200.0)], 1000), 8, |pair| {
        checked_pairs += u64::from(pair.purpose == Purpose::TieCheck);
        scores.next().unwrap()
    });
    assert_eq!(checked_pairs, super::tie_check::PAIRS);
}

#[test]
fn findings_tell_a_peak_from_a_bound_and_from_no_effect() {
    let elo = |values: &Values| 2.0 * values[1] - (values[0] - 130.0).powi(2) / 50.0;
    let mut tuner = tuner(vec![parameter(Kind::Integer, 100.0, 0.0, 200.0); 8], 3000);
    let mut noise = [0.5, -0.5, 0.0, -0.5, 0.5].into_iter().cycle();
    play_out(&mut tuner, 8, |pair| (elo(&pair.first) - elo(&pair.second)) / 347.0 + noise.next().unwrap());
    let findings = tuner.findings();
    let [peaked, rising, unused @ ..] = &findings.parameters[..] else { panic!("there are eight parameters") };
    assert!((findings.best[0] - 130.0).abs() < 3.0 * peaked.uncertainty.unwrap(), "{findings:?}");
    assert!((peaked.gain.unwrap() - 18.0).abs() < 9.0, "{findings:?}");
    assert!((peaked.elo_at(100.0).unwrap() + 18.0).abs() < 9.0, "{findings:?}");
    assert_eq!([peaked.at_bound, rising.at_bound], [false, true]);
    assert_eq!([peaked.no_effect, rising.no_effect], [Some(false); 2]);
    // By chance, about one in eight of the parameters without effect seems to have one.
    assert!(unused.iter().filter(|found| found.no_effect == Some(true)).count() >= 4, "{findings:?}");
    assert!(findings.already_tuned.unwrap() < 0.1);
}

#[test]
fn a_restart_finds_the_higher_peak_that_a_single_search_misses() {
    let engine = Landscape::named("two_peaks").unwrap().engine(1);
    let left = |restarts| {
        let mut tuner = Tuner::new(&Method::Highlander { restarts }, engine.parameters.clone(), 1, 25_000, 8);
        tune(&engine, &mut tuner, 8, 1)
    };
    assert!(left(true) < 5.0);
    assert!(left(false) > 25.0);
}

/// This runs a small part of the benchmark. The limits are somewhat above the Elo that is left on these few engines.
#[test]
fn elo_per_game_has_not_regressed() {
    for (landscape, limit) in [("typical", 6.5), ("optimal", 0.5), ("zero", 3.0), ("coarse", 4.5)] {
        let left = elo_left(&Method::default(), landscape, 10_000, 4);
        assert!(left < limit, "{left} Elo left on {landscape}");
    }
}
