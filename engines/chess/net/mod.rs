//! The neural evaluation: 768 piece-square inputs from each side's view, one shared hidden layer, one output.
//!
//! The activation is the square of a value clipped to [0, 1]. All arithmetic is in integers.

mod file;
mod simd;

use shakmaty::{Board, ByColor, Chess, Color, File, Move, Piece, Position, Square};

use super::board::{Change, for_each_change};
use simd::Kernel;
pub use simd::{BLOCK_UNITS, Block, sum_rows};

pub const INPUTS: usize = 2 * 6 * 64;
pub const MAX_HIDDEN: usize = 1024;
/// The integer that stands for 1 in the hidden layer, and in the output weights.
pub const HIDDEN_ONE: i32 = 255;
pub const OUTPUT_ONE: i32 = 64;
/// The largest output weight whose product with an activation fits 16 bits.
pub const OUTPUT_LIMIT: i16 = 127;
/// Centipawns in one unit of the output.
pub const OUTPUT_SCALE: i32 = 250;

/// A value for each hidden unit.
pub type Row = Vec<Block<i16>>;

/// How one side sees the board: from its own back rank, and perhaps mirrored left to right.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct View {
    pub side: Color,
    pub is_mirrored: bool,
}

impl View {
    /// This view has the side's king on the left half of the board.
    pub fn of_king(side: Color, king: Square) -> Self {
        Self { side, is_mirrored: king.file() >= File::E }
    }

    /// The input that a piece sets.
    pub fn input(self, piece: Piece, square: Square) -> u16 {
        self.input_from_whites(piece_kind(piece) * 64 + square as u16)
    }

    /// Converts an input of White's view, not mirrored, to this view.
    #[inline(always)]
    pub fn input_from_whites(self, input: u16) -> u16 {
        const ONE_SIDE: u16 = INPUTS as u16 / 2;
        let for_black = (if input < ONE_SIDE { input + ONE_SIDE } else { input - ONE_SIDE }) ^ 56;
        self.side.fold_wb(input, for_black) ^ (7 * u16::from(self.is_mirrored))
    }
}

/// Numbers White's six pieces, and then Black's.
pub fn piece_kind(piece: Piece) -> u16 {
    piece.color.fold_wb(0, 6) + piece.role as u16 - 1
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Net {
    /// Whether each side's view is [`View::of_king`]. If not, no view is mirrored.
    pub mirrors_by_king: bool,
    /// The rows of the [`INPUTS`], one after the other.
    pub input_weights: Vec<Block<i16>>,
    pub hidden_bias: Row,
    /// The first row is for the view of the side to move, and the second for the other view.
    pub output_weights: [Row; 2],
    /// The bias is in units of 1 / ([`HIDDEN_ONE`] × [`OUTPUT_ONE`]).
    pub output_bias: i16,
}

/// Each side's view, and the hidden layer in it before the activation. A move changes that by a few rows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Accumulator(ByColor<(View, Row)>);

impl Net {
    pub fn hidden_units(&self) -> usize {
        self.hidden_bias.len() * BLOCK_UNITS
    }

    pub fn new_accumulator(&self) -> Accumulator {
        Accumulator(ByColor::new_with(|side| (View { side, is_mirrored: false }, self.hidden_bias.clone())))
    }

    pub fn refresh(&self, accumulator: &mut Accumulator, board: &Board) {
        Color::ALL.into_iter().for_each(|side| self.refresh_view(accumulator, side, board));
    }

    /// Makes `after` the accumulator that follows `before`, which is that of `position`.
    pub fn update(&self, before: &Accumulator, after: &mut Accumulator, position: &Chess, played: Move) {
        for side in Color::ALL {
            let (view, sums) = &before.0[side];
            // These are the inputs to add and to remove, by `Change`.
            let (mut inputs, mut counts, mut new_view) = ([[0; 2]; 2], [0; 2], *view);
            for_each_change(played, position.turn(), |change, piece, square| {
                inputs[change as usize][counts[change as usize]] = view.input(piece, square);
                counts[change as usize] += 1;
                if change == Change::Add && piece == side.king() {
                    new_view = self.view(side, square);
                }
            });
            if new_view == *view {
                let [added, removed] =
                    [Change::Add, Change::Remove].map(|it| &inputs[it as usize][..counts[it as usize]]);
                after.0[side].0 = *view;
                Kernel::fastest().sum_rows(&mut after.0[side].1, sums, &self.input_weights, added, removed);
            } else {
                let mut next = position.clone();
                next.play_unchecked(played);
                self.refresh_view(after, side, next.board());
            }
        }
    }

    /// Centipawns for the side to move.
    pub fn evaluate(&self, accumulator: &Accumulator, turn: Color) -> i32 {
        self.evaluate_sums(&accumulator.0[turn].1, &accumulator.0[!turn].1)
    }

    pub fn evaluate_sums(&self, for_mover: &[Block<i16>], for_opponent: &[Block<i16>]) -> i32 {
        let (kernel, [own, other]) = (Kernel::fastest(), &self.output_weights);
        let sum = kernel.activate(for_mover, own) + kernel.activate(for_opponent, other);
        let output = sum / i64::from(HIDDEN_ONE) + i64::from(self.output_bias);
        (output * i64::from(OUTPUT_SCALE) / i64::from(HIDDEN_ONE * OUTPUT_ONE)) as i32
    }

    fn view(&self, side: Color, king: Square) -> View {
        if self.mirrors_by_king { View::of_king(side, king) } else { View { side, is_mirrored: false } }
    }

    fn refresh_view(&self, accumulator: &mut Accumulator, side: Color, board: &Board) {
        let (view, sums) = &mut accumulator.0[side];
        *view = self.view(side, board.king_of(side).unwrap_or(Square::A1));
        let mut inputs = [0; 64];
        inputs.iter_mut().zip(board).for_each(|(input, (square, piece))| *input = view.input(piece, square));
        let inputs = &inputs[..board.occupied().count()];
        Kernel::fastest().sum_rows(sums, &self.hidden_bias, &self.input_weights, inputs, &[]);
    }
}

impl Accumulator {
    /// Unlike `clone`, this allocates nothing.
    pub fn copy_from(&mut self, other: &Self) {
        for ((view, sums), (other_view, other_sums)) in self.0.iter_mut().zip(other.0.iter()) {
            *view = *other_view;
            sums.copy_from_slice(other_sums);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engines::chess::board::{for_each_test_node, scramble};

    /// A net of three blocks, whose values cover the range that training allows.
    pub fn arbitrary_net() -> Net {
        let mut noise = (1u64..).map(|index| scramble(index.pow(2)));
        let mut row = |limit: i16| -> Row {
            let mut value = |_| (noise.next().unwrap() % (2 * limit as u64 + 1)) as i16 - limit;
            (0..3).map(|_| Block(std::array::from_fn(&mut value))).collect()
        };
        Net {
            mirrors_by_king: true,
            input_weights: (0..INPUTS).flat_map(|_| row(300)).collect(),
            hidden_bias: row(300),
            output_weights: [row(OUTPUT_LIMIT), row(OUTPUT_LIMIT)],
            output_bias: -77,
        }
    }

    pub fn refreshed(net: &Net, board: &Board) -> Accumulator {
        let mut accumulator = net.new_accumulator();
        net.refresh(&mut accumulator, board);
        accumulator
    }

    #[test]
    fn updates_equal_a_fresh_sum() {
        let (net, mut visited, mut views_changed) = (arbitrary_net(), 0, 0);
        for_each_test_node(|node| {
            visited += 1;
            if visited % 300 != 1 {
                return;
            }
            let (board, turn) = (node.position.board(), node.position.turn());
            let (before, mut after) = (refreshed(&net, board), net.new_accumulator());
            for played in node.position.legal_moves() {
                net.update(&before, &mut after, &node.position, played);
                assert_eq!(after, refreshed(&net, node.after(played).position.board()));
                views_changed += usize::from(after.0[turn].0 != before.0[turn].0);
            }
        });
        assert!(views_changed > 10, "{views_changed}");
    }

    #[test]
    fn mirroring_the_board_changes_nothing() {
        let (net, mut board) = (arbitrary_net(), "1k1r4/pp3q2/8/4n3/8/1B6/5PPP/3R2K1".parse::<Board>().unwrap());
        let score = net.evaluate(&refreshed(&net, &board), Color::White);
        board.flip_horizontal();
        assert_eq!(net.evaluate(&refreshed(&net, &board), Color::White), score);
    }
}
