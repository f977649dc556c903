//! Joint ratings.

use super::assert_near;
use crate::stats::Outcome::{Draw, Loss, Win};
use crate::stats::{Bound, Counts, Crosstable, Estimate, Pairs, Rating, Tally};

fn paired([loss_loss, loss_draw, draw_draw, win_draw, win_win]: [u64; 5]) -> Tally {
    Tally { pairs: Pairs { loss_loss, loss_draw, draw_draw, win_loss: 0, win_draw, win_win }, ..Tally::default() }
}

/// Players 0, 1 and 2 have played each other. Ordo 1.2.6 gives them the same ratings as we do.
fn reference_table(players: usize) -> Crosstable {
    let mut table = Crosstable::new(players);
    table.add(0, 1, paired([3, 18, 40, 30, 9]));
    table.add(0, 2, paired([1, 10, 35, 40, 14]));
    table.add(1, 2, paired([4, 20, 42, 26, 8]));
    table
}

#[test]
fn three_players_match_the_reference() {
    let ratings = Rating::of_all(&reference_table(3)).unwrap();
    for (rating, (elo, error)) in ratings.iter().zip([(47.077, 15.433), (-5.886, 15.614), (-41.192, 15.412)]) {
        assert_eq!(rating.group, Some(0));
        assert_near(rating.elo, elo, 0.001);
        assert_near(rating.elo_error, error, 0.001);
    }
}

#[test]
fn two_players_agree_with_the_estimate_of_their_match() {
    let pairs = [300, 2300, 4000, 2400, 340];
    let mut table = Crosstable::new(2);
    table.add(0, 1, paired(pairs));
    // Each of the two is half of the lead away from their average.
    let first = Rating::of_all(&table).unwrap()[0];
    let estimate = Estimate::of(Counts::Pairs(pairs));
    assert_near(estimate.elo, 2.0 * first.elo.unwrap(), 1e-6);
    assert_near(estimate.elo_error, 2.0 * first.elo_error.unwrap(), 0.001);
}

#[test]
fn a_perfect_score_is_a_bound_and_moves_nobody_else() {
    let mut table = reference_table(6);
    for opponent in 0..3 {
        table.add(3, opponent, Tally::of_pair(Win, Win));
    }
    table.add(4, 0, Tally::of_pair(Loss, Loss));
    let ratings = Rating::of_all(&table).unwrap();
    let Some(Bound::Above(elo)) = ratings[3].bound else { panic!("{:?}", ratings) };
    assert_near(elo, 419.735, 0.001);
    // Half a point from two games is 190.85 below the opponent.
    assert_eq!(ratings[4].elo_text(), "< -143.77");
    assert_eq!(ratings[5].elo_text(), "n/a");
    assert_eq!(ratings[0].elo_text(), "47.08 ± 15.43");
}

#[test]
fn groups_are_rated_apart_and_samples_without_spread_have_no_error() {
    let mut table = Crosstable::new(4);
    table.add(0, 2, Tally::of_game(Draw));
    table.add(1, 3, Tally::of_pair(Win, Draw));
    table.add(0, 1, Tally::of_game(Win));
    let ratings = Rating::of_all(&table).unwrap();
    assert!(ratings.iter().map(|rating| rating.group).eq([0, 1, 0, 1].map(Some)));
    let texts: Vec<_> = ratings.iter().map(|rating| rating.elo_text()).collect();
    assert_eq!(texts, ["0.00 ± n/a", "95.42 ± n/a", "0.00 ± n/a", "-95.42 ± n/a"]);
    assert_eq!(table.total(1).games.points(), 1.5);
}

#[test]
fn huge_counts_still_converge() {
    let mut table = Crosstable::new(2);
    table.add(0, 1, paired([1, 0, 0, 0, 10_u64.pow(19)]));
    assert_near(Rating::of_all(&table).unwrap()[0].elo, 19.0 * 200.0, 1e-6);
}
