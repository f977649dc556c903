//! The engine's net in floating point, with its gradient.
//!
//! An input's row is learned as a sum: a row of its own, and rows that it shares with the same piece anywhere, on the
//! same rank, and on the same file. This factorisation lets a small data set generalise across squares.

use std::ops::Range;

use rand::{Rng, RngExt};
use rayon::prelude::*;
use shakmaty::Color;

use super::spool::PackedPosition;
use crate::engines::chess::net::{self, HIDDEN, HIDDEN_ONE, INPUTS, Net, OUTPUT_LIMIT, OUTPUT_ONE};
use crate::learn::sigmoid;

type WeightRow = [f32; HIDDEN];
type Matrix = [WeightRow];

/// The net has a row for each input, followed by the rows below. The output's bias is the first value of its row.
const HIDDEN_BIAS: usize = INPUTS;
const OUTPUT_WEIGHTS: Range<usize> = INPUTS + 1..INPUTS + 3;
const OUTPUT_BIAS: usize = INPUTS + 3;
const NET_ROWS: usize = INPUTS + 4;
/// Each of the twelve pieces has one shared row for the whole board, eight for ranks and four for mirrored files.
const SHARED_PER_PIECE: usize = 13;
const ROWS: usize = NET_ROWS + 12 * SHARED_PER_PIECE;
/// Within this limit, the bias and four rows for each of 32 pieces cannot overflow the engine's 16-bit sums.
const INPUT_LIMIT: f32 = 0.99;
const RECORDS_PER_TASK: usize = 512;

fn shared_rows(input: usize) -> [usize; 3] {
    let (first, rank, file) = (NET_ROWS + input / 64 * SHARED_PER_PIECE, input / 8 % 8, input % 8);
    [first, first + 1 + rank, first + 9 + file.min(7 - file)]
}

pub struct Model {
    pub rows: Vec<WeightRow>,
}

impl Model {
    pub fn random(random: &mut impl Rng) -> Self {
        let mut rows = vec![[0.0; HIDDEN]; ROWS];
        let mut noise = |size: f32| -> WeightRow { std::array::from_fn(|_| random.random_range(-size..size)) };
        (NET_ROWS..ROWS).for_each(|row| rows[row] = noise(0.03));
        rows[HIDDEN_BIAS] = [0.3; HIDDEN];
        // Opposite weights for the two perspectives make the new net score a symmetrical position as even.
        rows[OUTPUT_WEIGHTS.start] = noise(0.2);
        rows[OUTPUT_WEIGHTS.start + 1] = rows[OUTPUT_WEIGHTS.start].map(|weight| -weight);
        Self { rows }
    }

    /// The mean squared error of the expected points, and its gradient. Every other record is mirrored left to
    /// right, which gives an equivalent position and reduces overfitting.
    pub fn loss_and_gradient(&self, batch: &[PackedPosition]) -> (f64, Vec<WeightRow>) {
        let net = self.summed();
        let sum_chunk = |chunk: &[PackedPosition]| {
            let mut gradient = vec![[0.0; HIDDEN]; ROWS];
            let weight = 1.0 / batch.len() as f32;
            let losses = chunk.iter().zip([0, 7].into_iter().cycle());
            let loss: f64 =
                losses.map(|(record, mirror)| backpropagate(&net, record, mirror, weight, &mut gradient)).sum();
            (loss, gradient)
        };
        let parts: Vec<(f64, Vec<WeightRow>)> = batch.par_chunks(RECORDS_PER_TASK).map(sum_chunk).collect();
        let merged = parts.into_iter().reduce(|(loss, mut gradient), (more_loss, more)| {
            gradient.iter_mut().zip(&more[..NET_ROWS]).for_each(|(sum, row)| add(sum, row));
            (loss + more_loss, gradient)
        });
        let (loss, mut gradient) = merged.expect("a batch is not empty");
        let (own, shared) = gradient.split_at_mut(NET_ROWS);
        for (input, row) in own[..INPUTS].iter().enumerate() {
            shared_rows(input).into_iter().for_each(|index| add(&mut shared[index - NET_ROWS], row));
        }
        (loss, gradient)
    }

    /// Shrinks the inputs' own rows by the fraction `decay`, and keeps every value within what the engine can hold.
    pub fn decay_and_clamp(&mut self, decay: f32) {
        for (index, row) in self.rows.iter_mut().enumerate() {
            let is_output = OUTPUT_WEIGHTS.contains(&index) || index == OUTPUT_BIAS;
            let limit = if is_output { f32::from(OUTPUT_LIMIT) / OUTPUT_ONE as f32 } else { INPUT_LIMIT };
            let kept = if index < INPUTS { 1.0 - decay } else { 1.0 };
            row.iter_mut().for_each(|value| *value = (*value * kept).max(-limit).min(limit));
        }
    }

    pub fn quantised(&self) -> Net {
        let net = self.summed();
        let round = |row: &WeightRow, one: i32| row.map(|value| (value * one as f32).round() as i16);
        Net {
            input_weights: net[..INPUTS].iter().map(|row| round(row, HIDDEN_ONE)).collect(),
            hidden_bias: round(&net[HIDDEN_BIAS], HIDDEN_ONE),
            output_weights: [0, 1].map(|perspective| round(&net[OUTPUT_WEIGHTS.start + perspective], OUTPUT_ONE)),
            output_bias: round(&net[OUTPUT_BIAS], HIDDEN_ONE * OUTPUT_ONE)[0],
        }
    }

    fn summed(&self) -> Vec<WeightRow> {
        let mut net = self.rows[..NET_ROWS].to_vec();
        for (input, row) in net[..INPUTS].iter_mut().enumerate() {
            shared_rows(input).into_iter().for_each(|index| add(row, &self.rows[index]));
        }
        net
    }
}

fn add(sum: &mut WeightRow, row: &WeightRow) {
    sum.iter_mut().zip(row).for_each(|(sum, value)| *sum += value);
}

/// Adds `weight` times the gradient of one record's squared error, and returns `weight` times that error.
fn backpropagate(net: &Matrix, record: &PackedPosition, mirror: usize, weight: f32, gradient: &mut Matrix) -> f64 {
    let (mut buffer, mut pieces) = ([[0; 2]; 32], 0);
    for (square, piece) in record.pieces() {
        buffer[pieces] = Color::ALL.map(|perspective| net::input(perspective, piece, square) ^ mirror);
        pieces += 1;
    }
    let inputs = &buffer[..pieces];
    let hidden = [0, 1].map(|perspective| {
        let mut sums = net[HIDDEN_BIAS];
        inputs.iter().for_each(|input| add(&mut sums, &net[input[perspective]]));
        sums.iter_mut().for_each(|sum| *sum = sum.clamp(0.0, 1.0));
        sums
    });
    let output_weights = &net[OUTPUT_WEIGHTS];
    let term = |perspective: usize, unit: usize| {
        hidden[perspective][unit] * hidden[perspective][unit] * output_weights[perspective][unit]
    };
    let terms: WeightRow = std::array::from_fn(|unit| term(0, unit) + term(1, unit));
    let prediction = sigmoid(net[OUTPUT_BIAS][0] + terms.iter().sum::<f32>());

    let error = prediction - record.target();
    let slope = weight * 2.0 * error * prediction * (1.0 - prediction);
    gradient[OUTPUT_BIAS][0] += slope;
    for (perspective, hidden) in hidden.iter().enumerate() {
        let output_slopes = std::array::from_fn(|unit| slope * hidden[unit] * hidden[unit]);
        add(&mut gradient[OUTPUT_WEIGHTS.start + perspective], &output_slopes);
        let slopes: WeightRow = std::array::from_fn(|unit| {
            let unclipped = if hidden[unit] < 1.0 { hidden[unit] } else { 0.0 };
            2.0 * slope * output_weights[perspective][unit] * unclipped
        });
        add(&mut gradient[HIDDEN_BIAS], &slopes);
        inputs.iter().for_each(|input| add(&mut gradient[input[perspective]], &slopes));
    }
    f64::from(weight * error * error)
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand::rngs::ChaCha8Rng;

    use super::*;
    use crate::chess::epd::EpdLine;

    fn model_and_batch() -> (Model, [PackedPosition; 2]) {
        let mut random = ChaCha8Rng::seed_from_u64(5);
        let mut model = Model::random(&mut random);
        // This range is wide enough to clip some units at each end.
        model.rows[HIDDEN_BIAS] = std::array::from_fn(|_| random.random_range(-0.4..1.4));
        let record = |fen, target| PackedPosition::new(&EpdLine::parse(fen).unwrap().position, target);
        (model, [record("r3k3/pp6/8/8/8/8/1P3Q2/4K2N b - -", 0.9), record("8/2k5/8/3b4/8/8/5PP1/6K1 w - -", 0.3)])
    }

    #[test]
    fn the_gradient_matches_finite_differences() {
        let (mut model, batch) = model_and_batch();
        let (_, gradient) = model.loss_and_gradient(&batch);
        let touched = (0..ROWS).filter(|&row| row == 0 || gradient[row] != [0.0; HIDDEN]);
        let mut steep = 0;
        for row in touched.filter(|row| row % 3 == 0 || (HIDDEN_BIAS..NET_ROWS).contains(row)) {
            let unit = if row == OUTPUT_BIAS { 0 } else { row % HIDDEN };
            let original = model.rows[row][unit];
            let [above, below] = [1e-3, -1e-3].map(|shift| {
                model.rows[row][unit] = original + shift;
                model.loss_and_gradient(&batch).0
            });
            model.rows[row][unit] = original;
            let (numeric, analytic) = ((above - below) / 2e-3, f64::from(gradient[row][unit]));
            assert!((numeric - analytic).abs() < 5e-5 + 0.01 * analytic.abs(), "row {row}: {numeric} {analytic}");
            steep += usize::from(analytic.abs() > 1e-3);
        }
        assert!(steep >= 10, "only {steep} slopes stand out from the tolerance");
    }

    #[test]
    fn the_engine_computes_what_was_trained() {
        let (model, [record, _]) = model_and_batch();
        let net = model.quantised();
        let centipawns = net.evaluate(&net.accumulate(&record.board()), Color::White);
        let error = (sigmoid(centipawns as f32 / net::OUTPUT_SCALE as f32) - record.target()).abs();
        assert!((f64::from(error) - model.loss_and_gradient(&[record]).0.sqrt()).abs() < 0.01);
    }
}
