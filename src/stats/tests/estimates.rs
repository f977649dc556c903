//! Counting, estimates and their text.

use super::{assert_near, games, sprt};
use crate::stats::Outcome::{Draw, Loss, Win};
use crate::stats::figures::interval_text;
use crate::stats::{Counts, Crosstable, Estimate, Model, Tally, Wdl, decimal_text};

/// `vectors.csv` has fishtest's LLR and LOS and fastchess's Elo figures; an empty field is an undefined one.
#[test]
fn figures_match_fishtest_and_fastchess() {
    type Row = ([u64; 5], Model, f64, f64, [Option<f64>; 6]);
    let mut reader = csv::Reader::from_reader(include_str!("../vectors.csv").as_bytes());
    let rows: Vec<Row> = reader.deserialize().collect::<Result<_, _>>().unwrap();
    assert_eq!(rows.len(), 25);
    for (pairs, model, elo0, elo1, expected) in rows {
        let counts = Counts::Pairs(pairs);
        let Estimate { elo, elo_error, nelo, nelo_error, los, .. } = Estimate::of(counts);
        let actual = [Some(sprt(elo0, elo1, model).llr(counts)), elo, elo_error, nelo, nelo_error, los];
        let agree = actual.iter().zip(expected).all(|(actual, expected)| match (actual, expected) {
            (Some(actual), Some(expected)) => (actual - expected).abs() <= 1e-6 * expected.abs().max(1.0),
            _ => *actual == expected,
        });
        assert!(agree, "{pairs:?} {model}: {actual:?} is not {expected:?}");
    }
}

#[test]
fn single_games_match_the_reference() {
    let counts = games(1477, 2942, 1351);
    for (model, llr) in Model::ALL.into_iter().zip([2.790916, 2.524246, 2.806088]) {
        assert_near(sprt(0.0, 10.0, model).llr(counts), llr, 1e-6);
    }
    let estimate = Estimate::of(counts);
    assert_near(estimate.elo, 7.588188, 1e-6);
    assert_near(estimate.elo_error, 6.276671, 1e-6);
    assert_near(estimate.nelo, 10.842479, 1e-6);
    assert_near(estimate.nelo_error, 8.964674, 1e-6);
    assert_near(estimate.los, 0.991118, 1e-6);
    assert_near(sprt(0.0, 10.0, Model::Logistic).llr(games(3, 1, 149)), -4.29, 0.005);
}

#[test]
fn text_says_what_the_counts_leave_undefined() {
    for (counts, expected) in [
        (Counts::Pairs([371, 10263, 24989, 10642, 379]), ["1.47 ± 1.13", "2.91 ± 2.23", "99.47%"]),
        (Counts::Pairs([0; 5]), ["n/a", "n/a", "n/a"]),
        (Counts::Pairs([0, 0, 50, 0, 0]), ["0.00 ± n/a", "n/a", "n/a"]),
        (Counts::Pairs([0, 0, 0, 7, 0]), ["190.85 ± n/a", "n/a", "n/a"]),
        (Counts::Pairs([0, 0, 0, 0, 50]), ["> 919.54", "n/a", "n/a"]),
        (Counts::Pairs([50, 0, 0, 0, 0]), ["< -919.54", "n/a", "n/a"]),
        (Counts::Pairs([1, 0, 0, 0, 1]), ["0.00 ± n/a", "0.00 ± 340.48", "50.00%"]),
        (Counts::Pairs([0, 1, 1_000_000, 0, 0]), ["0.00 ± 0.01", "-0.25 ± 0.48", "15.87%"]),
        (games(0, 0, 1), ["< 0.00", "n/a", "n/a"]),
    ] {
        let estimate = Estimate::of(counts);
        assert_eq!([estimate.elo_text(), estimate.nelo_text(), estimate.los_text()], expected);
    }
    assert_eq!(decimal_text(Some(f64::NAN)), "n/a");
    assert_eq!(interval_text(Some(-0.0), Some(0.0)), "0.00 ± n/a");
}

#[test]
fn a_perfect_score_is_null_in_json() {
    let json = serde_json::to_string(&Estimate::of(games(9, 0, 0))).unwrap();
    assert_eq!(json, r#"{"elo":null,"elo_error":null,"nelo":null,"nelo_error":null,"los":null}"#);
}

#[test]
fn a_tally_counts_pairs_and_their_games() {
    let mut table = Crosstable::new(3);
    for (first, second) in [(Win, Loss), (Loss, Win), (Draw, Draw), (Draw, Win), (Win, Win), (Draw, Loss)] {
        table.add(0, 1, Tally::of_pair(first, second));
    }
    let tally = table.tally(0, 1);
    assert_eq!(tally.games, Wdl { wins: 5, draws: 4, losses: 3 });
    assert_eq!(table.tally(1, 0).counts(), Counts::Pairs([1, 1, 3, 1, 0]));
    assert_eq!((tally.pairs.win_loss, tally.pairs.draw_draw), (2, 1));
    assert_eq!(tally.counts().pairs_ratio_text(), "2.00");
    assert_eq!(tally.counts().draw_ratio(), Some(0.5));
    table.add(0, 1, Tally::of_game(Win));
    assert_eq!(table.tally(0, 1).counts(), Counts::Pairs([0, 1, 3, 1, 1]));
    table.add(0, 2, Tally::of_game(Win.flipped()));
    assert_eq!(table.tally(0, 2).counts(), games(0, 0, 1));
}

#[test]
fn ratios_handle_empty_cells() {
    assert_eq!(Counts::Pairs([0, 0, 1, 2, 0]).pairs_ratio_text(), "inf");
    assert_eq!(Counts::Pairs([0, 0, 1, 0, 0]).pairs_ratio_text(), "n/a");
    assert_eq!(Counts::Pairs([0; 5]).draw_ratio(), None);
    assert!(Counts::Pairs([0, 0, 9, 0, 0]).all_level());
    assert!(!Counts::Pairs([0, 1, 9, 0, 0]).all_level() && !Counts::Pairs([0; 5]).all_level());
}
