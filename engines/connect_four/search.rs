//! Minimax with alpha-beta pruning, to a fixed depth.

use rand::Rng;
use rand::seq::IndexedRandom;

use super::{Board, Weights};

const WIN: f64 = 1000.0;

#[derive(Clone, Copy, Debug)]
pub struct Player {
    pub weights: Weights,
    /// The depth is in plies, and includes the player's own move.
    pub depth: u32,
}

impl Player {
    /// One of the best moves at random, with the board after it; `None` once the game is over.
    pub fn choose(&self, board: Board, rng: &mut impl Rng) -> Option<(usize, Board)> {
        if board.is_over() {
            return None;
        }
        let (mut best, mut best_score) = (Vec::new(), f64::NEG_INFINITY);
        for (column, after) in board.moves() {
            // A window that starts just below the best score tells a tie from a worse move.
            let score = -self.search(after, self.depth.saturating_sub(1), f64::NEG_INFINITY, -best_score.next_down());
            if score > best_score {
                best.clear();
                best_score = score;
            }
            if score == best_score {
                best.push((column, after));
            }
        }
        best.choose(rng).copied()
    }

    /// The score for the player whose turn it is; exact if it lies between `alpha` and `beta`.
    fn search(&self, board: Board, depth: u32, mut alpha: f64, beta: f64) -> f64 {
        if board.is_over() {
            // The depth that is left makes a sooner win the better one.
            return board.winner().map_or(0.0, |_| -WIN - f64::from(depth));
        }
        if depth == 0 {
            return self.weights.evaluate(&board).clamp(1.0 - WIN, WIN - 1.0);
        }
        for (_, after) in board.moves() {
            alpha = alpha.max(-self.search(after, depth - 1, -beta, -alpha));
            if alpha >= beta {
                break;
            }
        }
        alpha
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use rand::SeedableRng;
    use rand::rngs::ChaCha8Rng;

    use super::*;

    /// Every column, counted from 1, that the player ever chooses.
    fn choices(weights: Weights, depth: u32, columns: &str) -> Vec<usize> {
        let (player, mut rng) = (Player { weights, depth }, ChaCha8Rng::seed_from_u64(1));
        let chosen = (0..60).map(|_| player.choose(Board::of(columns), &mut rng).unwrap().0 + 1);
        chosen.collect::<BTreeSet<_>>().into_iter().collect()
    }

    #[test]
    fn it_wins_before_it_blocks_whatever_its_weights() {
        let greedy = Weights { open_three: 5000.0, ..Weights::default() };
        assert_eq!(choices(greedy, 2, "121212"), [1]);
        assert_eq!(choices(greedy, 2, "12121"), [1]);
    }

    #[test]
    fn it_chooses_among_all_ties_and_only_among_them() {
        assert_eq!(choices(Weights::default(), 2, ""), [1, 2, 3, 4, 5, 6, 7]);
        assert_eq!(choices(Weights::default(), 3, "3344"), [2, 5]);
        assert_eq!(choices(Weights { centre_disc: 1.0, ..Weights::default() }, 2, ""), [4]);
    }
}
