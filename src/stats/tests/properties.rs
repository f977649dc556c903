//! Property tests, which must hold for any counts.

use proptest::array::{uniform3, uniform5};
use proptest::prelude::*;

use super::{games, sprt};
use crate::stats::likelihood::tilt;
use crate::stats::scale::expected_score;
use crate::stats::{Counts, Crosstable, Estimate, Model, Rating, Sprt, Tally, Wdl};

fn ordinary_count() -> impl Strategy<Value = u64> {
    prop_oneof![2 => Just(0), 1 => 1..5_u64, 1 => 1..100_000_u64]
}

fn any_counts() -> impl Strategy<Value = Counts> {
    let count = || prop_oneof![4 => ordinary_count(), 1 => any::<u64>(), 1 => Just(u64::MAX)];
    prop_oneof![
        uniform5(count()).prop_map(Counts::Pairs),
        uniform3(count()).prop_map(|[wins, draws, losses]| games(wins, draws, losses)),
    ]
}

fn any_test() -> impl Strategy<Value = Sprt> {
    (0..3_usize, -100..100, 1..200, prop_oneof![Just(0.01), Just(1.0)]).prop_map(|(model, low, width, scale)| {
        let model = Model::ALL[model];
        let elo = |percent: i32| scale * model.largest_bound() * f64::from(percent.min(100)) / 100.0;
        sprt(elo(low), elo(low + width), model)
    })
}

/// Finds the same distribution as `tilt`, by a slower and simpler method.
fn tilt_by_bisection(observed: [f64; 5], constraint: [f64; 5]) -> [f64; 5] {
    let at = |root: f64| std::array::from_fn(|cell| observed[cell] / (1.0 + root * constraint[cell]));
    let (mut low, mut high) = (-1.0 / constraint[4], -1.0 / constraint[0]);
    for _ in 0..100 {
        let middle = f64::midpoint(low, high);
        let tilted: [f64; 5] = at(middle);
        let mean: f64 = tilted.iter().zip(constraint).map(|(share, value)| share * value).sum();
        if mean > 0.0 { low = middle } else { high = middle }
    }
    at(low)
}

proptest! {
    #![proptest_config(crate::tests::seeded(3000))]

    #[test]
    fn every_figure_is_a_number_or_undefined(counts in any_counts(), test in any_test()) {
        let estimate = Estimate::of(counts);
        let Estimate { elo, elo_error, nelo, nelo_error, los, .. } = estimate;
        let figures = [elo, elo_error, nelo, nelo_error, los, counts.draw_ratio(), Some(test.llr(counts))];
        for figure in figures.into_iter().flatten() {
            prop_assert!(figure.is_finite() && figure.to_bits() != (-0.0_f64).to_bits(), "{figures:?}");
        }
        let text = [estimate.elo_text(), estimate.nelo_text(), estimate.los_text()].join(" ");
        prop_assert!(["NaN", "inf", "-0.00", "± 0.00"].iter().all(|bad| !text.contains(bad)), "{text}");
        prop_assert!(test.expected_games(0.0).is_finite());
        prop_assert_eq!(test.games_left(counts) == Some(0), test.llr(counts).abs() >= test.upper());
    }

    #[test]
    fn newton_agrees_with_bisection(counts in uniform5(ordinary_count()), target in 0.01..0.99) {
        let cells = counts.map(|count| (count as f64).max(0.001));
        let observed = cells.map(|count| count / cells.iter().sum::<f64>());
        let constraint = [0.0, 0.25, 0.5, 0.75, 1.0].map(|score: f64| score - target);
        let (quick, plain) = (tilt(&observed, constraint).unwrap(), tilt_by_bisection(observed, constraint));
        prop_assert!((0..5).all(|cell| (quick[cell] / plain[cell] - 1.0).abs() < 1e-6), "{quick:?} {plain:?}");
    }

    #[test]
    fn rated_players_are_expected_to_score_what_they_did(results in prop::array::uniform6(uniform3(ordinary_count()))) {
        let mut table = Crosstable::new(4);
        let pairings = [(0, 1), (0, 2), (0, 3), (1, 2), (1, 3), (2, 3)];
        for ((player, opponent), [wins, draws, losses]) in pairings.into_iter().zip(results) {
            table.add(player, opponent, Tally { games: Wdl { wins, draws, losses }, ..Tally::default() });
        }
        let ratings = Rating::of_all(&table).unwrap();
        for player in 0..4 {
            let surplus = (0..4).filter_map(|opponent| {
                let games = table.tally(player, opponent).games;
                let [own, other] = [player, opponent].map(|it| ratings[it]);
                let lead = own.elo? - other.elo.filter(|_| own.group == other.group)?;
                Some(games.points() - games.total() as f64 * expected_score(lead))
            });
            prop_assert!(surplus.sum::<f64>().abs() < 1e-6);
        }
    }
}
