//! The SPRT: its settings, when it stops, how often it errs and how long it takes.

use rand::SeedableRng;
use rand::distr::Distribution;
use rand::distr::weighted::WeightedIndex;
use rand::rngs::ChaCha8Rng;

use super::{assert_near, sprt};
use crate::stats::{Counts, Estimate, Model, Preset, Sprt, Verdict};

fn gainer() -> Sprt {
    Preset::default().sprt()
}

/// Plays pairs, each given as its cell, to a verdict, and returns that with the number of pairs.
fn play(test: &Sprt, mut next_cell: impl FnMut() -> usize) -> (Verdict, u64) {
    let mut pairs = [0; 5];
    loop {
        pairs[next_cell()] += 1;
        let verdict = test.status(Counts::Pairs(pairs)).verdict;
        if verdict != Verdict::Undecided {
            return (verdict, pairs.iter().sum());
        }
    }
}

#[test]
fn simulated_tests_keep_their_error_rates_and_length() {
    const RUNS: u32 = 600;
    let (level, stronger) = ([6, 24, 40, 24, 6], [3, 18, 40, 30, 9]);
    let test = sprt(0.0, Estimate::of(Counts::Pairs(stronger)).nelo.unwrap(), Model::Normalized);
    let mut random = ChaCha8Rng::seed_from_u64(1);
    for (truth, wrong) in [(level, Verdict::H1), (stronger, Verdict::H0)] {
        let cells = WeightedIndex::new(truth).unwrap();
        let runs: Vec<_> = (0..RUNS).map(|_| play(&test, || cells.sample(&mut random))).collect();
        let error_rate = runs.iter().filter(|run| run.0 == wrong).count() as f64 / f64::from(RUNS);
        let mean_games = runs.iter().map(|run| 2.0 * run.1 as f64).sum::<f64>() / f64::from(RUNS);
        // Three standard errors of a rate of 5% over 600 runs.
        assert_near(error_rate, 0.05, 0.027);
        // A test this short overshoots its limits, which the forecast leaves out.
        assert_near(mean_games / test.expected_games(-1.0), 1.08, 0.12);
    }
}

#[test]
fn the_limits_follow_the_error_rates_and_count_as_crossed() {
    let test = Sprt::new(0.0, 5.0, 0.05, 0.10, Model::Normalized).unwrap();
    assert_near(test.lower(), -2.251, 0.0005);
    assert_near(test.upper(), 2.890, 0.0005);
    let verdicts = [test.upper(), test.lower(), 2.88].map(|llr| test.verdict(llr));
    assert_eq!(serde_json::to_string(&verdicts).unwrap(), r#"["H1","H0","undecided"]"#);
    assert_eq!(gainer().status(Counts::Pairs([0; 5])).to_string(), "0.00 (-2.94, 2.94)");
}

#[test]
fn extreme_results_do_not_stop_a_test_at_once() {
    assert_eq!(play(&gainer(), || 4), (Verdict::H1, 147));
    let all_level = |pairs| gainer().status(Counts::Pairs([0, 0, pairs, 0, 0])).verdict;
    assert_eq!([all_level(7000), all_level(7200)], [Verdict::Undecided, Verdict::H0]);
}

#[test]
fn degenerate_counts_give_a_finite_llr_of_the_right_sign() {
    for model in [Model::Logistic, Model::Bayesian] {
        let test = sprt(-1200.0, -600.0, model);
        let llr = |pairs| test.llr(Counts::Pairs(pairs));
        assert!((-100.0..0.0).contains(&llr([50, 0, 0, 0, 0])), "{model}");
        assert!((0.0..1000.0).contains(&llr([0, 0, 0, 0, 50])), "{model}");
        assert!(llr([0, 0, 50, 0, 0]).is_finite());
        assert_eq!(llr([0; 5]), 0.0);
    }
    // Straight wins add the same to the LLR per pair, however many there are.
    let per_pair = |pairs| gainer().llr(Counts::Pairs([0, 0, 0, 0, pairs])) / pairs as f64;
    assert_near(per_pair(u64::MAX), per_pair(5550), 1e-6);
}

#[test]
fn bad_settings_are_refused_with_the_fix() {
    for (elo0, elo1) in [(5.0, 0.0), (1.0, 1.0), (f64::NAN, 1.0), (0.0, f64::INFINITY)] {
        assert!(Sprt::new(elo0, elo1, 0.05, 0.05, Model::Logistic).unwrap_err().to_string().contains("lower one"));
    }
    for (alpha, beta) in [(0.0, 0.05), (0.05, -1.0), (0.5, 0.5), (f64::NAN, 0.05)] {
        assert!(Sprt::new(0.0, 5.0, alpha, beta, Model::Logistic).unwrap_err().to_string().contains("above 0"));
    }
    assert_eq!(
        Sprt::new(-1200.0, -600.0, 0.05, 0.05, Model::Normalized).unwrap_err().to_string(),
        "the SPRT bound -1200 is too large for the normalized model: keep both bounds within ±200 nElo"
    );
    assert!("elo".parse::<Model>().unwrap_err().to_string().contains("normalized, logistic or bayesian"));
    assert!("gain".parse::<Preset>().err().unwrap().to_string().contains("gainer, simplification, young-gainer"));
}

#[test]
fn presets_take_their_customary_number_of_games() {
    for (name, at_a_bound, midway) in [
        ("fishtest-stc", 160_000.0, 262_000.0),
        ("fishtest-ltc-gainer", 160_000.0, 262_000.0),
        ("strong", 71_000.0, 116_000.0),
        ("gainer", 25_600.0, 41_900.0),
        ("young", 6_400.0, 10_500.0),
    ] {
        let test = name.parse::<Preset>().unwrap().sprt();
        assert_near(test.expected_games(-1.0) / at_a_bound, 1.0, 0.005);
        assert_near(test.expected_games(1.0) / at_a_bound, 1.0, 0.005);
        assert_near(test.expected_games(0.0) / midway, 1.0, 0.005);
    }
}

#[test]
fn games_left_waits_for_evidence_and_agrees_across_models() {
    let counts = Counts::Pairs([60, 240, 400, 240, 60]);
    assert_eq!(gainer().games_left(Counts::Pairs([6, 24, 39, 24, 6])), None);
    assert_eq!(gainer().games_left(Counts::Pairs([0, 0, 500, 0, 0])), None);
    assert_eq!(gainer().games_left(Counts::Pairs([0, 0, 0, 0, 500])), Some(0));
    // An LLR of -0.207 and a drift of -1 leave about 24,150 games. Here 5 nElo is 3.46 Elo.
    assert_eq!(gainer().games_left(counts), Some(24_000));
    assert_eq!(sprt(0.0, 3.464, Model::Logistic).games_left(counts), Some(24_000));
}

#[test]
fn text_names_the_model_and_its_unit() {
    let test = gainer();
    assert_eq!(test.to_string(), "[0, 5] nElo (normalized model), alpha 0.05, beta 0.05");
    assert_eq!(
        test.verdict_text(Verdict::H1, "patch", "base"),
        "Passed, H1 accepted: the lead of patch over base is more likely 5 than 0 nElo (normalized model)."
    );
    assert_eq!(test.expected_length_text(), "about 26000 games if the truth is at a bound, 42000 if it is midway");
}
