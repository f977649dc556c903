//! The squared error over some positions and its gradient, which is where training spends its time.
//!
//! The hidden layer is summed from the engine's own 16-bit weights, and the gradient in integers. That is faster than
//! floating point, and sums of integers are the same however a batch is shared among the threads.

use multiversion::multiversion;
use shakmaty::Color;

use super::Mirroring;
use super::spool::{MAX_PIECES, PackedPosition};
use crate::engines::chess::net::{
    BLOCK_UNITS, Block, HIDDEN_ONE, INPUTS, MAX_HIDDEN, Net, OUTPUT_SCALE, View, sum_rows,
};
use crate::learn::sigmoid;

/// The integer that stands for a slope of 1. A position adds less than 2.4 to any slope, so a batch's sum fits.
pub const SLOPE_ONE: f32 = (i32::MAX as u64 / 4 / MAX_BATCH) as f32;
pub const MAX_BATCH: u64 = 4096;
const ERROR_ONE: f32 = (1u64 << 32) as f32;
/// The output is summed in this many lanes, whatever the width of the registers, so that all processors agree.
const LANES: usize = 16;

/// The weights with which a batch is evaluated.
pub struct Weights<'a> {
    /// Its output layer is not used, since training needs finer steps there.
    pub net: &'a Net,
    /// The rows of both views, one after the other.
    pub output_weights: &'a [Block<f32>],
    pub output_bias: f32,
    pub mirroring: Mirroring,
}

/// Sums over positions, each laid out like its weights.
#[derive(Clone, Debug, PartialEq)]
pub struct Gradient {
    pub input_weights: Vec<Block<i32>>,
    pub hidden_bias: Vec<Block<i32>>,
    pub output_weights: Vec<Block<i32>>,
    pub output_bias: i32,
    squared_error: u64,
}

impl Gradient {
    /// A row has this many blocks.
    pub fn new(blocks: usize) -> Self {
        let [input_weights, hidden_bias, output_weights] =
            [INPUTS, 1, 2].map(|rows| vec![Block([0; BLOCK_UNITS]); rows * blocks]);
        Self { input_weights, hidden_bias, output_weights, output_bias: 0, squared_error: 0 }
    }

    pub fn squared_error(&self) -> f64 {
        self.squared_error as f64 / f64::from(ERROR_ONE)
    }

    /// Makes this the gradient of `records`, the first of which has this index in its batch.
    pub fn compute(&mut self, weights: &Weights, records: &[PackedPosition], first_index: usize) {
        for rows in [&mut self.input_weights, &mut self.hidden_bias, &mut self.output_weights] {
            rows.fill(Block([0; BLOCK_UNITS]));
        }
        (self.output_bias, self.squared_error) = (0, 0);
        add_records(self, weights, records, first_index);
    }
}

#[multiversion(targets("x86_64+avx512f+avx512bw+avx512vl+bmi1+popcnt", "x86_64+avx2+bmi1+popcnt"))]
fn add_records(gradient: &mut Gradient, weights: &Weights, records: &[PackedPosition], first_index: usize) {
    let (Weights { net, output_weights, .. }, blocks) = (weights, weights.net.hidden_bias.len());
    let mut sums = [Block([0; BLOCK_UNITS]); 2 * MAX_HIDDEN / BLOCK_UNITS];
    let (sums, mut inputs) = (&mut sums[..2 * blocks], [[0; MAX_PIECES]; 2]);
    for (index, record) in (first_index..).zip(records) {
        let inputs = list_inputs(record, weights.mirroring, index, &mut inputs);
        sum_views(net, inputs, sums);
        let prediction = sigmoid(weights.output_bias + output(sums, output_weights));
        let error = prediction - record.target();
        let slope = SLOPE_ONE * 2.0 * error * prediction * (1.0 - prediction);
        gradient.squared_error += (error * error * ERROR_ONE) as u64;
        gradient.output_bias += rounded(slope);
        for (view, inputs) in inputs.into_iter().enumerate() {
            for block in 0..blocks {
                let place = view * blocks + block;
                let slopes = slopes(slope, &sums[place], &output_weights[place], &mut gradient.output_weights[place]);
                add(&mut gradient.hidden_bias[block], &slopes);
                for &input in inputs {
                    add(&mut gradient.input_weights[usize::from(input) * blocks + block], &slopes);
                }
            }
        }
    }
}

/// The sum of the squared errors of the engine's own evaluation.
#[multiversion(targets("x86_64+avx2+bmi1+popcnt"))]
pub fn squared_error(net: &Net, records: &[PackedPosition]) -> f64 {
    let (blocks, mirroring) =
        (net.hidden_bias.len(), if net.mirrors_by_king { Mirroring::King } else { Mirroring::Off });
    let (mut sums, mut inputs, mut total) = (vec![Block([0; BLOCK_UNITS]); 2 * blocks], [[0; MAX_PIECES]; 2], 0.0);
    for record in records {
        sum_views(net, list_inputs(record, mirroring, 0, &mut inputs), &mut sums);
        let centipawns = net.evaluate_sums(&sums[..blocks], &sums[blocks..]);
        total += f64::from(sigmoid(centipawns as f32 / OUTPUT_SCALE as f32) - record.target()).powi(2);
    }
    total
}

#[inline(always)]
fn sum_views(net: &Net, inputs: [&[u16]; 2], sums: &mut [Block<i16>]) {
    for (sums, inputs) in sums.chunks_exact_mut(net.hidden_bias.len()).zip(inputs) {
        sum_rows(sums, &net.hidden_bias, &net.input_weights, inputs, &[]);
    }
}

/// Returns the inputs in the view of the side to move, which is White, and in the other.
#[inline(always)]
fn list_inputs<'a>(
    record: &PackedPosition,
    mirroring: Mirroring,
    index: usize,
    inputs: &'a mut [[u16; MAX_PIECES]; 2],
) -> [&'a [u16]; 2] {
    let (mut whites, mut pieces) = ([0; MAX_PIECES], 0);
    for (slot, input) in whites.iter_mut().zip(record.inputs()) {
        (*slot, pieces) = (input, pieces + 1);
    }
    for (inputs, side) in inputs.iter_mut().zip(Color::ALL) {
        let view = match mirroring {
            Mirroring::King => View::of_king(side, record.king(side)),
            Mirroring::Half => View { side, is_mirrored: index % 2 == 1 },
            Mirroring::Off => View { side, is_mirrored: false },
        };
        inputs.iter_mut().zip(whites).for_each(|(input, whites)| *input = view.input_from_whites(whites));
    }
    [&inputs[0][..pieces], &inputs[1][..pieces]]
}

#[inline(always)]
fn clipped(sum: i16) -> f32 {
    f32::from(sum.clamp(0, HIDDEN_ONE as i16)) * (1.0 / HIDDEN_ONE as f32)
}

#[inline(always)]
fn output(sums: &[Block<i16>], weights: &[Block<f32>]) -> f32 {
    let mut terms = [0.0; BLOCK_UNITS];
    for (sums, weights) in sums.iter().zip(weights) {
        for (term, (&sum, weight)) in terms.iter_mut().zip(sums.0.iter().zip(&weights.0)) {
            *term += clipped(sum) * clipped(sum) * weight;
        }
    }
    let mut lanes = [0.0; LANES];
    for terms in terms.as_chunks::<LANES>().0 {
        lanes.iter_mut().zip(terms).for_each(|(lane, term)| *lane += term);
    }
    lanes.iter().sum()
}

/// Adds to the gradient of a block's output weights, and returns the slopes of its sums.
#[inline(always)]
fn slopes(slope: f32, sums: &Block<i16>, weights: &Block<f32>, gradient: &mut Block<i32>) -> Block<i32> {
    let mut slopes = Block([0; BLOCK_UNITS]);
    for unit in 0..BLOCK_UNITS {
        let value = clipped(sums.0[unit]);
        gradient.0[unit] += rounded(slope * value * value);
        let unclipped = if sums.0[unit] < HIDDEN_ONE as i16 { value } else { 0.0 };
        slopes.0[unit] = rounded(2.0 * slope * weights.0[unit] * unclipped);
    }
    slopes
}

#[inline(always)]
fn add(sums: &mut Block<i32>, values: &Block<i32>) {
    sums.0.iter_mut().zip(&values.0).for_each(|(sum, value)| *sum += value);
}

/// Rounds a number below 2²² in size. Adding 1.5 × 2²³ leaves the nearest integer in the low bits, and unlike a cast
/// this vectorises.
#[inline(always)]
pub fn rounded(value: f32) -> i32 {
    const SHIFT: f32 = 12_582_912.0;
    (value + SHIFT).to_bits() as i32 - SHIFT.to_bits() as i32
}
