use super::cell_fit::{CellFit, Shape};
use super::estimate::{EloCurve, ParameterEstimate};
use super::interval::{self, PossiblePeak};
use super::regression::RegressionSums;
use super::{champion, offspring};
use crate::simulation::games::{Landscape, play, tune};
use crate::tuner::proposal::Purpose;
use crate::tuner::tests::{elo_left, parameter, play_out};
use crate::tuner::{GameSums, Kind, Method, Parameter, Tuner, Values};

#[track_caller]
fn assert_near<const N: usize>(actual: [f64; N], expected: [f64; N]) {
    let near = |(actual, expected): (&f64, &f64)| (actual - expected).abs() < 5e-4 + 5e-5 * expected.abs();
    assert!(actual.iter().zip(&expected).all(near), "{actual:?} is not {expected:?}");
}

#[test]
fn the_fit_of_a_cell_agrees_with_numerical_integration() {
    // Each row is the terms of slope, curvature and skew of one contrast, and the Elo observed.
    let (curvature, rows) = (3.0, [[0.7, -0.1, 0.05, 1.0], [0.6, 0.12, 0.04, 1.9], [1.1, 0.3, 0.4, 0.8]]);
    let sums: RegressionSums =
        std::array::from_fn(|one| std::array::from_fn(|other| rows.iter().map(|row| row[one] * row[other]).sum()));
    let prior = Shape { slope: 0.2, skew: -0.3, slope_variance: 0.25, skew_variance: 0.5, covariance: -0.2 };
    let (step, determinant) = (0.02, prior.slope_variance * prior.skew_variance - prior.covariance.powi(2));
    let weigh = |[x, y]: [f64; 2]| {
        let form = prior.skew_variance * x * x - 2.0 * prior.covariance * x * y + prior.slope_variance * y * y;
        let (slope, skew) = (prior.slope + x, prior.skew + y);
        let fit =
            |row: &[f64; 4]| row[3].powi(2) - (row[3] - curvature * (slope * row[0] + row[1] + skew * row[2])).powi(2);
        let density = (-form / determinant / 2.0).exp() / (std::f64::consts::TAU * determinant.sqrt());
        (
            density * step * step * (rows.iter().map(fit).sum::<f64>() / 2.0).exp(),
            Shape { slope, skew, ..Shape::default() },
        )
    };
    let axis = || (-200..=200).map(|index| f64::from(index) * step);
    let points: Vec<_> = axis().flat_map(|x| axis().map(move |y| [x, y])).map(weigh).collect();
    let likelihood: f64 = points.iter().map(|(weight, _)| weight).sum();
    let expected = Shape::of_mixture(points.iter().map(|&(weight, shape)| (weight / likelihood, shape)));

    let CellFit { exponent, shrinkage, shape } = CellFit::new(curvature, prior, &sums);
    let figures = |it: Shape| [it.slope, it.skew, it.slope_variance, it.skew_variance, it.covariance];
    assert_near([exponent.exp() / shrinkage.sqrt()], [likelihood]);
    assert_near(figures(shape), figures(expected));
}

#[test]
fn the_champion_moves_at_most_one_mutation_and_a_negligible_change_is_no_answer() {
    let mut estimates = [(); 3].map(|()| ParameterEstimate::at_start(&parameter(Kind::Integer, 100.0, 0.0, 200.0)));
    for (estimate, [slope, curvature]) in estimates.iter_mut().zip([[34.8, 100.0], [200.0, 100.0], [0.0002, 0.001]]) {
        estimate.curve = EloCurve { slope, curvature, slope_error: 0.0, no_effect: 0.0 };
    }
    champion::update(&mut estimates, [(100.0, 35.0); 3].into_iter());
    assert_near(estimates.each_ref().map(|it| it.centre), [117.4, 135.0, 110.0]);
    assert_near(estimates.each_ref().map(|it| it.answer), [117.0, 135.0, 100.0]);
}

#[test]
fn an_uncertainty_allows_for_long_tails_and_for_an_answer_beside_the_peak() {
    let peak = |probability, deviation| PossiblePeak { probability, mean: 10.0, deviation };
    let near = |peaks: &[PossiblePeak], value, expected: f64| {
        let found = interval::uncertainty(peaks, value, 100.0).unwrap();
        assert!((found / expected - 1.0).abs() < 0.01, "{found} is not {expected}");
    };
    near(&[peak(0.5, 2.0)], 10.0, 2.0);
    // The whole 5% lies on one side, beyond 1.645 deviations. In the second, it is half of the wide part.
    near(&[peak(1.0, 2.0)], 30.0, (20.0 + 2.0 * 1.645) / 1.96);
    near(&[peak(0.9, 1.0), peak(0.1, 50.0)], 10.0, 50.0 * 0.6745 / 1.96);
    assert_eq!(interval::uncertainty(&[peak(1.0, 2.0)], 10.0, 1.9), None);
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

#[test]
fn minimal_values_leave_most_idle_parameters_and_keep_most_of_the_gain() {
    let (mut idle_moves, mut gains) = (0, [0.0; 2]);
    for seed in 0..4 {
        let engine = Landscape::named("typical").unwrap().engine(seed);
        let findings = play(&engine, &mut tuner(engine.parameters.clone(), 3000), 8, seed, None);
        let (start, minimal) = (Values::start(&engine.parameters), findings.minimal(&engine.parameters));
        idle_moves += (12..16).filter(|&index| minimal[index] != start[index]).count();
        gains[0] += engine.loss(&start) - engine.loss(&minimal);
        gains[1] += engine.loss(&start) - engine.loss(&findings.best);
    }
    assert!(idle_moves <= 4 && gains[0] > 0.8 * gains[1], "{idle_moves} {gains:?}");
}

#[test]
fn earlier_games_give_the_optima_at_their_own_limit_and_only_the_curvatures_at_another() {
    let engine = Landscape::named("rough").unwrap().engine(1);
    let (start, mut sums) = (Values::start(&engine.parameters), GameSums::new(engine.parameters.len()));
    let first = play(&engine, &mut tuner(engine.parameters.clone(), 3000), 8, 1, Some(&mut sums));
    let after = |is_same_limit| {
        let mut tuner =
            tuner(engine.parameters.clone(), 24).after(&[sums.earlier_tune(&start, &first.best, is_same_limit)]);
        let before_games = tuner.findings().best;
        (before_games, play(&engine, &mut tuner, 8, 2, None))
    };
    let (same, other) = (after(true), after(false));
    assert!(engine.loss(&same.0) < 5.0 && engine.loss(&same.1.best) < 5.0, "{same:?}");
    assert_eq!(other.0, start);
    let sensitivities = |findings: &crate::tuner::Findings| {
        let relative = findings.parameters.iter().zip(start.iter()).map(|(it, start)| it.sensitivity.unwrap() / start);
        relative.collect::<Vec<_>>()
    };
    let (known, kept) = (sensitivities(&first), sensitivities(&other.1));
    let sharpest = (0..known.len()).min_by(|&one, &other| known[one].total_cmp(&known[other])).unwrap();
    assert!(kept[6..].iter().all(|idle| *idle > 1.5 * kept[sharpest]), "{known:?} {kept:?}");
}

/// This runs a small part of the benchmark. The limits are somewhat above the Elo that is left on these few engines.
#[test]
fn elo_per_game_has_not_regressed() {
    for (landscape, limit) in [("typical", 6.5), ("optimal", 0.5), ("zero", 3.0), ("coarse", 4.5)] {
        let left = elo_left(&Method::default(), landscape, 10_000, 4);
        assert!(left < limit, "{left} Elo left on {landscape}");
    }
}
