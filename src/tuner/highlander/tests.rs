use super::brood::{self, Brood, Chord};
use super::gene::{self, Gene};
use super::prior::{Assumptions, Prior};
use super::{mutation, posterior, succession};
use crate::simulation::{Landscape, tune};
use crate::tuner::proposal::Purpose;
use crate::tuner::tests::{elo_left, parameter, play_out};
use crate::tuner::{Kind, Method, Parameter, Tuner, Values};

#[track_caller]
fn assert_near<const N: usize>(actual: [f64; N], expected: [f64; N]) {
    let near = |(actual, expected): (&f64, &f64)| (actual - expected).abs() < 5e-4 + 5e-5 * expected.abs();
    assert!(actual.iter().zip(&expected).all(near), "{actual:?} is not {expected:?}");
}

/// One crowning as an independent implementation in Python computed it, with its own prior and chords.
#[test]
fn a_crowning_matches_the_reference_values() {
    let parameters = [parameter(Kind::Integer, 100.0, 0.0, 200.0), parameter(Kind::Integer, 0.0, -900.0, 900.0)];
    let mut genes = gene::founders(&parameters, &Values::start(&parameters));
    assert_near([genes[0].mutation, genes[1].mutation], [35.0, 14.142]);

    let chords =
        [[(144.0, 78.0, 200, 10.0), (122.0, 56.0, 200, 40.0)], [(18.0, -9.0, 190, 4.0), (9.0, -18.0, 210, -2.0)]];
    let broods = [Brood {
        centres: vec![100.0, 0.0],
        mutations: genes.iter().map(|gene| gene.mutation).collect(),
        chords: chords.map(|chords| chords.map(Chord::from)).to_vec(),
        pairs: 400,
        squared_scores: 110.0,
        void: false,
    }];
    let prior = Prior::new(Assumptions {
        typical_curvatures: &[6.0, 20.0, 60.0, 200.0, 600.0],
        typical_distances: &[0.02, 0.05, 0.12, 0.3, 0.75],
        distance_spread: 0.5,
        badly_set: 0.08,
        misleading: 0.03,
        inert: 0.1,
        skew: 0.7,
    });
    posterior::refit(&prior, &parameters, &mut genes, &broods);
    let curve = |Gene { curve, .. }: &Gene| [curve.slope, curve.curvature, curve.doubt, curve.inert];
    assert_near(curve(&genes[0]), [57.729, 165.60, 20.388, 0.0]);
    assert_near(curve(&genes[1]), [4.282, 975.66, 85.462, 0.1597]);

    succession::crown_heir(&parameters, &mut genes, &broods[0]);
    let heir = |index: usize| {
        let gene = &genes[index];
        [gene.centre, gene.gain(&parameters[index], gene.centre.round()), gene.answer]
    };
    assert_near(heir(0), [117.430, 5.028, 117.0]);
    assert_near(heir(1), [1.975, 0.005, 0.0]);

    mutation::resize(&parameters, &mut genes, &broods[0], 400);
    // The reference weighs noise against skew with 40 where this tuner has 30.
    genes[0].mutation *= (40f64 / 30.0).cbrt();
    assert_near([genes[0].mutation, genes[1].mutation], [22.943, 28.284]);
    assert_near([genes[0].remaining_elo(&parameters[0]) + genes[1].remaining_elo(&parameters[1])], [1.9704]);
}

#[test]
fn twins_differ_even_in_a_switch() {
    let switch = [parameter(Kind::Switch, 0.0, 0.0, 1.0)];
    for dither in [-0.5, 0.0, 0.49] {
        let chords = brood::chords(&switch[0], &gene::founders(&switch, &Values::start(&switch))[0], dither);
        assert!(chords.iter().all(|chord| (chord.top, chord.bottom) == (1.0, 0.0)));
    }
}

fn tuner(parameters: Vec<Parameter>, budget: u64) -> Tuner {
    Tuner::new(&Method::Highlander { restarts: false }, parameters, 1, budget, 8)
}

#[test]
fn a_line_never_waits_for_results() {
    let mut tuner = tuner(vec![parameter(Kind::Integer, 100.0, 0.0, 200.0)], 500);
    let issued = std::iter::from_fn(|| tuner.propose().inspect(|pair| tuner.issue(pair))).count();
    assert_eq!(issued, 500);
}

#[test]
fn an_audit_pulls_mutations_back_from_values_that_break_the_engine() {
    let is_sound = |values: &Values| f64::from((values[0] - 100.0).abs() < 20.0);
    let mut tuner = tuner(vec![parameter(Kind::Integer, 100.0, 0.0, 200.0)], 400);
    play_out(&mut tuner, 8, |pair| is_sound(&pair.first) - is_sound(&pair.second));
    assert!(tuner.findings().parameters[0].mutation_size.unwrap() <= 21.0);
    assert_eq!(is_sound(&tuner.findings().best), 1.0);
}

#[test]
fn an_engine_that_merely_draws_a_lot_is_audited_once() {
    let (mut scores, mut audits) = ([0.5, 0.0, 0.0, -0.5, 0.0, 0.0].into_iter().cycle(), 0);
    play_out(&mut tuner(vec![parameter(Kind::Integer, 100.0, 0.0, 200.0)], 1000), 8, |pair| {
        audits += u64::from(pair.purpose == Purpose::Audit);
        scores.next().unwrap()
    });
    assert_eq!(audits, super::audit::PAIRS);
}

#[test]
fn findings_tell_a_peak_from_a_bound_and_from_no_effect() {
    let elo = |values: &Values| 2.0 * values[1] - (values[0] - 130.0).powi(2) / 50.0;
    let mut tuner = tuner(vec![parameter(Kind::Integer, 100.0, 0.0, 200.0); 8], 3000);
    let mut luck = [0.5, -0.5, 0.0, -0.5, 0.5].into_iter().cycle();
    play_out(&mut tuner, 8, |pair| (elo(&pair.first) - elo(&pair.second)) / 347.0 + luck.next().unwrap());
    let findings = tuner.findings();
    let [peaked, rising, inert @ ..] = &findings.parameters[..] else { panic!("there are eight parameters") };
    assert!((findings.best[0] - 130.0).abs() < 3.0 * peaked.uncertainty.unwrap(), "{findings:?}");
    assert!((peaked.gain.unwrap() - 18.0).abs() < 9.0, "{findings:?}");
    assert!((peaked.elo_at(100.0).unwrap() + 18.0).abs() < 9.0, "{findings:?}");
    assert_eq!([peaked.at_bound, rising.at_bound], [false, true]);
    assert_eq!([peaked.no_effect, rising.no_effect], [Some(false); 2]);
    // Luck lends about one inert parameter in eight an effect.
    assert!(inert.iter().filter(|found| found.no_effect == Some(true)).count() >= 4, "{findings:?}");
    assert!(findings.already_tuned.unwrap() < 0.1);
}

#[test]
fn a_restart_finds_the_higher_peak_that_a_single_line_misses() {
    let engine = Landscape::named("two_peaks").unwrap().engine(1);
    let left = |restarts| {
        let mut tuner = Tuner::new(&Method::Highlander { restarts }, engine.parameters.clone(), 1, 25_000, 8);
        tune(&engine, &mut tuner, 8, 1)
    };
    assert!(left(true) < 5.0);
    assert!(left(false) > 25.0);
}

/// A slice of the benchmark, with limits somewhat above what is left on these few engines.
#[test]
fn elo_per_game_has_not_regressed() {
    for (landscape, limit) in [("typical", 6.5), ("optimal", 0.5), ("zero", 3.0), ("coarse", 4.5)] {
        let left = elo_left(&Method::default(), landscape, 10_000, 4);
        assert!(left < limit, "{left} Elo left on {landscape}");
    }
}
