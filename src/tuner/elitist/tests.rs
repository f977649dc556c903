//! Tunes of deterministic functions by the elitist method, and of a noisy one by the default method.

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

use crate::simulation::objective::minimize;
use crate::tuner::tests::{assert_playable, parameter};
use crate::tuner::{ElitistSettings, Kind, Method, Parameter, Tuner, UNBOUNDED, Values};

fn real(start: f64) -> Parameter {
    parameter(Kind::Real, start, -UNBOUNDED, UNBOUNDED)
}

struct Setup {
    parameters: Vec<Parameter>,
    evaluations: u64,
    window: u64,
    restarts: bool,
    seed: u64,
}

impl Setup {
    fn of(parameters: &[Parameter], evaluations: u64) -> Self {
        Self { parameters: parameters.to_vec(), evaluations, window: 2, restarts: true, seed: 1 }
    }

    fn run(self, function: impl Fn(&[f64]) -> f64) -> Tuner {
        let start_fitness = -function(&Values::start(&self.parameters));
        let method = Method::Elitist(ElitistSettings { restarts: self.restarts, start_fitness });
        let mut tuner = Tuner::new(&method, self.parameters.clone(), self.seed, self.evaluations / 2, self.window);
        minimize(&mut tuner, self.window, |values| {
            assert_playable(&self.parameters, values);
            function(values)
        });
        assert!(tuner.is_finished());
        tuner
    }
}

#[track_caller]
fn assert_near(tuner: &Tuner, expected: &[f64], share: f64) {
    let best = tuner.findings().best;
    assert!(best.iter().zip(expected).all(|(best, it)| (best - it).abs() <= share * it.abs()), "{best:?}");
}

#[test]
fn it_follows_a_bent_valley_with_few_or_many_evaluations_in_flight() {
    let rosenbrock = |x: &[f64]| 100.0 * (x[1] - x[0] * x[0]).powi(2) + (1.0 - x[0]).powi(2);
    for (window, evaluations) in [(1, 500), (16, 2000)] {
        let tuner = Setup { window, ..Setup::of(&[real(-1.2), real(1.0)], evaluations) }.run(rosenbrock);
        assert_near(&tuner, &[1.0, 1.0], 1e-4);
    }
}

#[test]
fn scales_may_differ_by_a_million_and_starts_may_mislead() {
    let function = |x: &[f64]| (x[0] / 1e4 - 3.0).powi(2) + (x[1] * 1e3 + 2.0).powi(2) + (x[2] / 1e6 - 1.0).powi(2);
    assert_near(&Setup::of(&[real(0.0), real(1e-3), real(1.0)], 800).run(function), &[3e4, -2e-3, 1e6], 1e-4);
}

#[test]
fn whole_bounded_and_free_parameters_are_tuned_together() {
    let whole = Parameter { kind: Kind::Integer, ..real(5.0) };
    let switch = Parameter { kind: Kind::Switch, min: 0.0, max: 1.0, ..real(0.0) };
    let bounded = Parameter { min: 0.0, max: 2.0, ..real(0.5) };
    let function = |x: &[f64]| (x[0] + 37.2).powi(2) - x[1] - x[2] + (x[3] - x[0] / 10.0).powi(2);
    let tuner = Setup::of(&[whole, switch, bounded, real(1.0)], 800).run(function);
    assert_near(&tuner, &[-37.0, 1.0, 2.0, -3.7], 1e-4);
}

#[test]
fn only_restarts_find_the_higher_of_two_peaks() {
    let peaks = |x: &[f64]| -(-(x[0] - 2.0).powi(2)).exp() - 2.0 * (-(x[0] - 8.0).powi(2)).exp();
    for seed in 0..4 {
        assert_near(&Setup { seed, ..Setup::of(&[real(2.2)], 1000) }.run(peaks), &[8.0], 1e-4);
        let alone = Setup { seed, restarts: false, ..Setup::of(&[real(2.2)], u64::MAX) }.run(peaks);
        assert_near(&alone, &[2.0], 1e-4);
        assert_eq!(alone.findings().restarts, 0);
    }
}

#[test]
fn flat_failing_unbounded_and_huge_functions_give_sensible_answers() {
    let run = |function: fn(&[f64]) -> f64| Setup::of(&[real(1.0), real(1e-300)], 1000).run(function).findings().best.0;
    assert_eq!(run(|_| 7.0), [1.0, 1e-300]);
    assert_eq!(run(|x| if x[0] == 1.0 { 0.0 } else { f64::NAN })[0], 1.0);
    assert_eq!(run(|x| -x[0])[0], UNBOUNDED);
    assert!(run(|x| f64::MAX * x[0].sin())[0].sin() < -0.999);
}

#[test]
fn a_noisy_function_is_tuned_whatever_its_unit_and_however_far_its_optimum() {
    for unit in [1e-9, 1e9] {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        let mut tuner = Tuner::new(&Method::default(), vec![real(1.0), real(1.0)], 1, 900, 8);
        let mut noise = || rng.sample::<f64, _>(StandardNormal);
        minimize(&mut tuner, 8, |x| unit * ((x[0] - 10.0).powi(2) + (x[1] + 3.0).powi(2) + noise()));
        assert_near(&tuner, &[10.0, -3.0], 0.1);
    }
}
