//! The neural evaluation: 768 piece-square inputs from each side's view, one shared hidden layer, one output.
//!
//! The activation is the square of a value clipped to [0, 1]. All arithmetic is in integers.

mod file;
mod simd;

use shakmaty::{Board, ByColor, Color, Move, Piece, Square};

use super::board::{Change, for_each_change};
use simd::Kernel;

pub const INPUTS: usize = 2 * 6 * 64;
pub const HIDDEN: usize = 64;
/// The integer that stands for 1 in the hidden layer, and in the output weights.
pub const HIDDEN_ONE: i32 = 255;
pub const OUTPUT_ONE: i32 = 64;
/// The largest output weight whose product with an activation fits 16 bits.
pub const OUTPUT_LIMIT: i16 = 127;
/// Centipawns in one unit of the output.
pub const OUTPUT_SCALE: i32 = 250;

pub type Row = [i16; HIDDEN];

/// The input that a piece sets in the view of one side.
pub fn input(view: Color, piece: Piece, square: Square) -> usize {
    let kind = usize::from(piece.color != view) * 6 + piece.role as usize - 1;
    kind * 64 + (square as usize ^ view.fold_wb(0, 56))
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Net {
    /// One row for each of the [`INPUTS`].
    pub input_weights: Vec<Row>,
    pub hidden_bias: Row,
    /// The first row is for the view of the side to move, and the second for the other view.
    pub output_weights: [Row; 2],
    /// The bias is in units of 1 / ([`HIDDEN_ONE`] × [`OUTPUT_ONE`]).
    pub output_bias: i16,
}

/// The hidden layer before its activation, in both views. A move changes it by a few rows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Accumulator(ByColor<Row>);

impl Net {
    pub fn accumulate(&self, board: &Board) -> Accumulator {
        let mut accumulator = Accumulator(ByColor::new_with(|_| self.hidden_bias));
        for (square, piece) in board {
            self.apply(&mut accumulator, Change::Add, piece, square);
        }
        accumulator
    }

    pub fn update(&self, accumulator: &mut Accumulator, played: Move, mover: Color) {
        for_each_change(played, mover, |change, piece, square| self.apply(accumulator, change, piece, square));
    }

    /// Centipawns for the side to move.
    pub fn evaluate(&self, accumulator: &Accumulator, turn: Color) -> i32 {
        let kernel = Kernel::fastest();
        let sum = i64::from(kernel.activate(&accumulator.0[turn], &self.output_weights[0]))
            + i64::from(kernel.activate(&accumulator.0[!turn], &self.output_weights[1]));
        let output = sum / i64::from(HIDDEN_ONE) + i64::from(self.output_bias);
        (output * i64::from(OUTPUT_SCALE) / i64::from(HIDDEN_ONE * OUTPUT_ONE)) as i32
    }

    fn apply(&self, accumulator: &mut Accumulator, change: Change, piece: Piece, square: Square) {
        let kernel = Kernel::fastest();
        for view in Color::ALL {
            kernel.apply(&mut accumulator.0[view], change, &self.input_weights[input(view, piece, square)]);
        }
    }
}

#[cfg(test)]
mod tests {
    use shakmaty::Position;

    use super::*;
    use crate::engines::chess::board::{for_each_test_node, scramble};

    /// A net whose values cover the range that training allows.
    pub fn arbitrary_net() -> Net {
        let row = |seed: usize, limit: i16| -> Row {
            let noise = |index| scramble(((seed * HIDDEN + index) as u64).pow(2) + 1);
            std::array::from_fn(|index| (noise(index) % (2 * limit as u64 + 1)) as i16 - limit)
        };
        Net {
            input_weights: (0..INPUTS).map(|input| row(input, 300)).collect(),
            hidden_bias: row(INPUTS, 300),
            output_weights: [row(INPUTS + 1, OUTPUT_LIMIT), row(INPUTS + 2, OUTPUT_LIMIT)],
            output_bias: -77,
        }
    }

    #[test]
    fn updates_equal_a_fresh_sum() {
        let net = arbitrary_net();
        let mut visited = 0;
        for_each_test_node(|node| {
            visited += 1;
            if visited % 100 != 1 {
                return;
            }
            let before = net.accumulate(node.position.board());
            for played in node.position.legal_moves() {
                let mut updated = before.clone();
                net.update(&mut updated, played, node.position.turn());
                assert_eq!(updated, net.accumulate(node.after(played).position.board()));
            }
        });
    }
}
