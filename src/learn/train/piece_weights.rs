//! The input weights of one of the twelve pieces, which a thread fits apart from all others.
//!
//! A square's row is learned as a sum: its row in the first net, a row of its own, and rows that it shares with the
//! whole board, with its rank, and with its file and the mirrored one. That lets little data generalise across squares.

use multiversion::multiversion;

use super::gradient::{Gradient, rounded};
use super::model::Schedule;
use crate::engines::chess::net::{BLOCK_UNITS, Block, HIDDEN_ONE};
use crate::learn::adam::Adam;

const SQUARES: usize = 64;
/// The squares' own rows are followed by one for the board, eight for the ranks and four for the files.
const ROWS: usize = SQUARES + 13;
/// Within this limit, the bias and the rows of 32 pieces cannot overflow the engine's 16-bit sums.
const WEIGHT_LIMIT: i32 = (i16::MAX as i32 - HIDDEN_ONE) / 32;

/// One block of each row.
type Rows = [[f32; BLOCK_UNITS]; ROWS];

pub struct PieceWeights {
    start: Vec<Block<i16>>,
    blocks: Vec<(Rows, Adam)>,
    decay: f32,
}

fn shared_rows(square: usize) -> [usize; 3] {
    let (rank, file) = (square / 8, square % 8);
    [SQUARES, SQUARES + 1 + rank, SQUARES + 9 + file.min(7 - file)]
}

impl PieceWeights {
    /// `start` has the piece's rows in the first net. The shared rows begin as `noise`.
    pub fn new(start: &[Block<i16>], schedule: Schedule, noise: &mut impl FnMut() -> f32) -> Self {
        let block = |_| {
            let mut rows = [[0.0; BLOCK_UNITS]; ROWS];
            rows[SQUARES..].as_flattened_mut().fill_with(&mut *noise);
            (rows, Adam::new(ROWS * BLOCK_UNITS, schedule.peak_rate, schedule.steps))
        };
        Self { start: start.to_vec(), blocks: (0..start.len() / SQUARES).map(block).collect(), decay: schedule.decay }
    }

    /// Follows the sum of the gradients times `scale`, and writes the piece's rows as the engine has them.
    pub fn step(&mut self, gradients: &[Gradient], piece: usize, scale: f32, quantised: &mut [Block<i16>]) {
        step(self, gradients, piece, scale, quantised);
    }
}

#[multiversion(targets("x86_64+avx512f+avx512bw+avx512vl", "x86_64+avx2"))]
fn step(weights: &mut PieceWeights, gradients: &[Gradient], piece: usize, scale: f32, quantised: &mut [Block<i16>]) {
    let blocks = weights.blocks.len();
    for (block, (rows, optimiser)) in weights.blocks.iter_mut().enumerate() {
        let mut slopes: Rows = [[0.0; BLOCK_UNITS]; ROWS];
        for square in 0..SQUARES {
            let own = summed(gradients, (piece * SQUARES + square) * blocks + block, scale);
            slopes[square] = own;
            for shared in shared_rows(square) {
                add(&mut slopes[shared], &own);
            }
        }
        optimiser.update(rows.as_flattened_mut(), slopes.as_flattened());
        let kept = 1.0 - weights.decay * optimiser.rate();
        rows[..SQUARES].as_flattened_mut().iter_mut().for_each(|weight| *weight *= kept);
        for square in 0..SQUARES {
            let (mut learned, place) = (rows[square], square * blocks + block);
            for shared in shared_rows(square) {
                add(&mut learned, &rows[shared]);
            }
            for ((weight, &start), learned) in quantised[place].0.iter_mut().zip(&weights.start[place].0).zip(learned) {
                let sum = i32::from(start) + rounded(learned * HIDDEN_ONE as f32);
                *weight = sum.clamp(-WEIGHT_LIMIT, WEIGHT_LIMIT) as i16;
            }
        }
    }
}

#[inline(always)]
fn summed(gradients: &[Gradient], place: usize, scale: f32) -> [f32; BLOCK_UNITS] {
    let (mut sums, mut slopes) = ([0; BLOCK_UNITS], [0.0; BLOCK_UNITS]);
    for gradient in gradients {
        sums.iter_mut().zip(&gradient.input_weights[place].0).for_each(|(sum, slope)| *sum += slope);
    }
    slopes.iter_mut().zip(sums).for_each(|(slope, sum)| *slope = sum as f32 * scale);
    slopes
}

#[inline(always)]
fn add(sums: &mut [f32; BLOCK_UNITS], row: &[f32; BLOCK_UNITS]) {
    sums.iter_mut().zip(row).for_each(|(sum, value)| *sum += value);
}
