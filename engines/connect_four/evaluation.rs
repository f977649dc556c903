//! What a position is worth at the depth limit.

use super::board::{Board, COLUMNS, Colour, DIRECTIONS, STRIDE, column_cells};

const CELLS: u64 = column_cells(0) * (((1 << (COLUMNS * STRIDE)) - 1) / ((1 << STRIDE) - 1));

/// The worth of each feature. A line of four cells is open to a player while the opponent has no disc in it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Weights {
    pub open_three: f64,
    pub open_two: f64,
    pub centre_disc: f64,
}

impl Weights {
    pub const NAMES: [&str; 3] = ["OpenThree", "OpenTwo", "CentreDisc"];
    pub const TEXTBOOK: [f64; 3] = [4.0, 2.0, 1.0];

    /// Reads values that are in the order of [`Self::NAMES`].
    pub fn of(values: &[f64]) -> Option<Self> {
        let &[open_three, open_two, centre_disc] = values else { return None };
        Some(Self { open_three, open_two, centre_disc })
    }

    /// The score for the player whose turn it is.
    pub(super) fn evaluate(&self, board: &Board) -> f64 {
        self.worth(board, board.turn()) - self.worth(board, board.turn().other())
    }

    fn worth(&self, board: &Board, colour: Colour) -> f64 {
        let (own, open) = (board.discs(colour), CELLS & !board.discs(colour.other()));
        let mut worth = self.centre_disc * f64::from((own & column_cells(COLUMNS / 2)).count_ones());
        for shift in DIRECTIONS {
            // Each bit stands for the line that starts at it. Its discs are added up in binary.
            let lines = open & (open >> shift) & (open >> (2 * shift)) & (open >> (3 * shift));
            let [first, second, third, fourth] = [own, own >> shift, own >> (2 * shift), own >> (3 * shift)];
            let ones = first ^ second ^ third ^ fourth;
            let twos = (first & second) ^ (third & fourth) ^ ((first ^ second) & (third ^ fourth));
            worth += self.open_three * f64::from((lines & twos & ones).count_ones());
            worth += self.open_two * f64::from((lines & twos & !ones).count_ones());
        }
        worth
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn features_are_counted_own_minus_the_opponents() {
        let weights = Weights { open_three: 100.0, open_two: 10.0, centre_disc: 1.0 };
        // Red has columns 3 to 5 of the bottom row: two open threes, an open two towards column 1, and a centre disc.
        // Yellow, to move, has two discs in column 7, which are an open two and close Red's line on that side.
        assert_eq!(weights.evaluate(&Board::of("37475")), 10.0 - 211.0);
    }
}
