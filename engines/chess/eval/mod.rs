//! The hand-crafted evaluation: a weighted sum of counts, tapered between middlegame and endgame.
//!
//! One walk over the position, [`count_features`], serves both the search, which sums as it goes, and
//! `highlander texel`, which records the counts. So what is fitted is exactly what is played.

mod file;
mod pawns;
mod pieces;
mod taper;
mod terms;
mod weights;

use shakmaty::{Bitboard, Chess, Color, File, Position, Role, Square};

pub use taper::Taper;
pub use terms::{Term, TermSpec};
pub use weights::{FEATURES, Phase, Scalar, Weights, table};

/// Receives the features of a position.
pub trait Counter {
    /// Adds White's count of a feature minus Black's. A feature may be added more than once.
    fn add(&mut self, feature: usize, count: i32);
}

pub fn count_features(position: &Chess, counter: &mut impl Counter) {
    let board = position.board();
    let mut side = Side { counter, color: position.turn() };
    side.add(Term::Tempo, 1);
    let attacks = Color::ALL.map(|color| {
        side.color = color;
        pieces::count_activity(board, &mut side)
    });
    for (color, ours, theirs) in [(Color::White, &attacks[0], &attacks[1]), (Color::Black, &attacks[1], &attacks[0])] {
        side.color = color;
        pawns::count_structure(board, ours, theirs, &mut side);
        pawns::count_shelter(board, ours, &mut side);
        pieces::count_threats(board, ours, theirs, &mut side);
        pieces::count_king_attack(board, ours, theirs, &mut side);
    }
}

/// Centipawns for the side to move.
pub fn evaluate(position: &Chess, weights: &Weights) -> i32 {
    let mut sum = Sum { weights, middlegame: 0, endgame: 0 };
    count_features(position, &mut sum);
    let for_white = Taper::of(position.board()).blend(sum.middlegame, sum.endgame);
    position.turn().fold_wb(for_white, -for_white)
}

struct Sum<'a> {
    weights: &'a Weights,
    middlegame: i32,
    endgame: i32,
}

impl Counter for Sum<'_> {
    #[inline]
    fn add(&mut self, feature: usize, count: i32) {
        let [middlegame, endgame] = self.weights.0[feature];
        self.middlegame += middlegame * count;
        self.endgame += endgame * count;
    }
}

/// Passes on one side's features, negated for Black.
struct Side<'a, T> {
    counter: &'a mut T,
    color: Color,
}

impl<T: Counter> Side<'_, T> {
    #[inline]
    fn add(&mut self, term: Term, count: i32) {
        self.counter.add(term as usize, self.color.fold_wb(count, -count));
    }

    #[inline]
    fn add_each(&mut self, term: Term, squares: Bitboard) {
        if squares.any() {
            self.add(term, squares.count() as i32);
        }
    }

    /// Counts a piece on its square, seen from its own side with its own king on the right half of the board.
    #[inline]
    fn add_square(&mut self, role: Role, square: Square, king: Square) {
        let mirror = if king.file() < File::E { 7 } else { 0 };
        let index = square as usize ^ mirror ^ self.color.fold_wb(56, 0);
        self.counter.add(table(role).start + index, self.color.fold_wb(1, -1));
    }
}

#[cfg(test)]
mod tests {
    use shakmaty::{CastlingMode, EnPassantMode};

    use super::*;
    use crate::engines::chess::board::{Node, for_each_test_node};

    #[test]
    fn swapping_the_colours_changes_nothing() {
        let weights = Weights::shipped();
        for_each_test_node(|node| {
            let mirrored = node.position.to_setup(EnPassantMode::Legal).into_mirrored();
            let mirrored: Chess = mirrored.position(CastlingMode::Chess960).unwrap();
            assert_eq!(evaluate(&node.position, &weights), evaluate(&mirrored, &weights));
        });
    }

    #[test]
    fn features_are_counted_as_their_names_say() {
        struct Counts([i32; FEATURES]);
        impl Counter for Counts {
            fn add(&mut self, feature: usize, count: i32) {
                self.0[feature] += count;
            }
        }
        let mut counts = Counts([0; FEATURES]);
        count_features(&Node::from_fen("6k1/5ppp/P7/8/8/2P5/2P2PPP/1BBR2K1 w - -").unwrap().position, &mut counts);
        for (term, count) in [
            (Term::Pawn, 3),
            (Term::BishopPair, 1),
            (Term::DoubledPawn, 1),
            (Term::IsolatedPawn, 3),
            (Term::PassedRank3, 1),
            (Term::PassedRank6, 1),
            (Term::RookOpenFile, 1),
            (Term::ShelterClose, 0),
        ] {
            assert_eq!(counts.0[term as usize], count, "{term:?}");
        }
    }
}
