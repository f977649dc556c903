//! Checks that the simulated engines have the strengths and the results that they are meant to have.

use highlander::internal::Values;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

use super::games::{Landscape, SimulatedEngine};

fn engine(name: &str) -> SimulatedEngine {
    Landscape::named(name).unwrap().engine(1)
}

fn optimum(engine: &SimulatedEngine) -> Vec<f64> {
    engine.peak.axes.iter().map(|axis| axis.optimum).collect()
}

#[test]
fn every_optimum_is_in_range_and_loses_nothing() {
    for landscape in Landscape::ALL {
        let engine = landscape.engine(1);
        let optimum = optimum(&engine);
        assert_eq!(engine.loss(&optimum), 0.0, "{}", landscape.name);
        let in_range =
            engine.parameters.iter().zip(optimum).all(|(range, value)| (range.min..=range.max).contains(&value));
        assert!(in_range, "{}", landscape.name);
    }
}

#[test]
fn starts_lose_what_the_manual_says() {
    for (name, loss) in [("rough", 150.0), ("correlated", 50.0), ("tuned", 2.0), ("two_peaks", 40.0), ("optimal", 0.0)]
    {
        let engine = engine(name);
        assert!((engine.loss(&Values::start(&engine.parameters)) - loss).abs() < 0.5, "{name}");
    }
}

#[test]
fn games_follow_the_elo_scale_and_biased_openings_compress_it() {
    let mean_score = |name| {
        let (engine, mut rng) = (engine(name), Xoshiro256PlusPlus::seed_from_u64(1));
        let (best, start) = (optimum(&engine), Values::start(&engine.parameters));
        (0..20_000).map(|_| engine.play_pair(&best, &start, &mut rng)).sum::<f64>() / 20_000.0
    };
    // 50 Elo is an expected score of 57.1%.
    assert!((mean_score("typical") - 0.143).abs() < 0.01);
    assert!((0.08..0.125).contains(&mean_score("biased")));
}

#[test]
fn a_value_that_crashes_loses_both_games() {
    let (engine, mut rng) = (engine("crashing"), Xoshiro256PlusPlus::seed_from_u64(1));
    let (working, mut crashing) = (optimum(&engine), optimum(&engine));
    crashing[0] = engine.safe_ranges[0].1.end() + 1.0;
    assert_eq!(engine.play_pair(&crashing, &working, &mut rng), -1.0);
    assert_eq!(engine.play_pair(&crashing, &crashing, &mut rng), 0.0);
}
