//! The net's weights in floating point, and the step that fits them to a batch.

use rayon::prelude::*;

use super::Mirroring;
use super::gradient::{Gradient, SLOPE_ONE, Weights, rounded};
use super::piece_weights::PieceWeights;
use super::spool::PackedPosition;
use crate::engines::chess::net::{BLOCK_UNITS, Block, HIDDEN_ONE, Net, OUTPUT_LIMIT, OUTPUT_ONE};
use crate::learn::adam::Adam;

/// A thread's share of a batch must be worth clearing and adding up a gradient of its own.
const MIN_RECORDS_PER_THREAD: usize = 256;
const OUTPUT_BIAS_ONE: i32 = HIDDEN_ONE * OUTPUT_ONE;
/// This bounds the output's weights and its bias.
const OUTPUT_BOUND: f32 = OUTPUT_LIMIT as f32 / OUTPUT_ONE as f32;

#[derive(Clone, Copy)]
pub struct Schedule {
    pub peak_rate: f32,
    pub steps: u64,
    /// The weight decay of each step, as a multiple of the rate.
    pub decay: f32,
}

pub struct Model {
    /// The weights as the engine has them, after the latest step.
    pub net: Net,
    mirroring: Mirroring,
    pieces: Vec<PieceWeights>,
    hidden_bias: Layer,
    output_weights: Layer,
    /// Only its first value is used.
    output_bias: Layer,
    /// Each thread has one.
    gradients: Vec<Gradient>,
}

/// A few blocks of weights, with their optimisers.
struct Layer {
    weights: Vec<Block<f32>>,
    optimisers: Vec<Adam>,
    bound: f32,
}

impl Model {
    /// The input weights of a new net are told apart by `noise`, which a trained one must not get.
    pub fn new(net: Net, mirroring: Mirroring, schedule: Schedule, mut noise: impl FnMut() -> f32) -> Self {
        let (blocks, mut output_bias) = (net.hidden_bias.len(), Block([0; BLOCK_UNITS]));
        output_bias.0[0] = net.output_bias;
        let pieces = net.input_weights.chunks(64 * blocks).map(|start| PieceWeights::new(start, schedule, &mut noise));
        Self {
            pieces: pieces.collect(),
            hidden_bias: Layer::new(&net.hidden_bias, HIDDEN_ONE, 0.99, schedule),
            output_weights: Layer::new(&net.output_weights.concat(), OUTPUT_ONE, OUTPUT_BOUND, schedule),
            output_bias: Layer::new(&[output_bias], OUTPUT_BIAS_ONE, OUTPUT_BOUND, schedule),
            gradients: vec![Gradient::new(blocks); rayon::current_num_threads()],
            net,
            mirroring,
        }
    }

    /// Returns the sum of the batch's squared errors before the step.
    pub fn step(&mut self, batch: &[PackedPosition]) -> f64 {
        let threads = self.compute_gradients(batch);
        let (gradients, scale) = (&self.gradients[..threads], 1.0 / (SLOPE_ONE * batch.len() as f32));
        let blocks = self.net.hidden_bias.len();
        let pieces = self.pieces.par_iter_mut().zip(self.net.input_weights.par_chunks_mut(64 * blocks));
        pieces.enumerate().for_each(|(piece, (weights, rows))| weights.step(gradients, piece, scale, rows));

        self.hidden_bias.step(gradients, scale, |gradient, block, unit| gradient.hidden_bias[block].0[unit]);
        self.output_weights.step(gradients, scale, |gradient, block, unit| gradient.output_weights[block].0[unit]);
        self.output_bias.step(gradients, scale, |gradient, _, _| gradient.output_bias);
        let output_weights = self.output_weights.quantised(OUTPUT_ONE);
        self.net.hidden_bias = self.hidden_bias.quantised(HIDDEN_ONE);
        self.net.output_weights = [output_weights[..blocks].to_vec(), output_weights[blocks..].to_vec()];
        self.net.output_bias = self.output_bias.quantised(OUTPUT_BIAS_ONE)[0].0[0];
        gradients.iter().map(Gradient::squared_error).sum()
    }

    /// Returns how many of the gradients hold a share of the batch.
    fn compute_gradients(&mut self, batch: &[PackedPosition]) -> usize {
        let (output_weights, output_bias) = (&self.output_weights.weights, self.output_bias.weights[0].0[0]);
        let weights = Weights { net: &self.net, output_weights, output_bias, mirroring: self.mirroring };
        let share = batch.len().div_ceil(self.gradients.len()).max(MIN_RECORDS_PER_THREAD);
        let shares = self.gradients.par_iter_mut().zip(batch.par_chunks(share)).enumerate();
        shares.for_each(|(index, (gradient, records))| gradient.compute(&weights, records, index * share));
        batch.len().div_ceil(share)
    }
}

impl Layer {
    /// `one` is the integer that stands for 1 in `start`.
    fn new(start: &[Block<i16>], one: i32, bound: f32, schedule: Schedule) -> Self {
        let weights = start.iter().map(|block| Block(block.0.map(|weight| f32::from(weight) / one as f32))).collect();
        let optimisers = start.iter().map(|_| Adam::new(BLOCK_UNITS, schedule.peak_rate, schedule.steps)).collect();
        Self { weights, optimisers, bound }
    }

    fn step(&mut self, gradients: &[Gradient], scale: f32, slope: impl Fn(&Gradient, usize, usize) -> i32) {
        for (block, (weights, optimiser)) in self.weights.iter_mut().zip(&mut self.optimisers).enumerate() {
            let sum = |unit| gradients.iter().map(|gradient| slope(gradient, block, unit)).sum::<i32>() as f32 * scale;
            optimiser.update(&mut weights.0, &std::array::from_fn::<_, BLOCK_UNITS, _>(sum));
            weights.0.iter_mut().for_each(|weight| *weight = weight.clamp(-self.bound, self.bound));
        }
    }

    fn quantised(&self, one: i32) -> Vec<Block<i16>> {
        self.weights.iter().map(|block| Block(block.0.map(|weight| rounded(weight * one as f32) as i16))).collect()
    }
}

#[cfg(test)]
mod tests {
    use rand::rngs::ChaCha8Rng;
    use rand::{RngExt, SeedableRng};
    use shakmaty::{Color, Position};

    use super::*;
    use crate::chess::epd::EpdLine;
    use crate::engines::chess::net::OUTPUT_SCALE;
    use crate::learn::sigmoid;
    use crate::learn::train::gradient;
    use crate::learn::train::start::first_net;

    const BLACK_TO_MOVE: &str = "r3k3/pp6/8/8/8/8/1P3Q2/1K5N b - -";
    const FROZEN: Schedule = Schedule { peak_rate: 0.0, steps: 1, decay: 0.0 };

    fn model_and_batch() -> (Model, [PackedPosition; 2]) {
        let mut random = ChaCha8Rng::seed_from_u64(5);
        let mut net = first_net(128, Mirroring::King, &mut random);
        // These ranges are wide enough to clip some units at each end.
        net.hidden_bias.iter_mut().flat_map(|it| &mut it.0).for_each(|bias| *bias = random.random_range(-100..250));
        net.input_weights.iter_mut().flat_map(|it| &mut it.0).for_each(|it| *it = random.random_range(-20..20));
        let record = |fen, target| PackedPosition::new(&EpdLine::parse(fen).unwrap().position, target);
        let batch = [record(BLACK_TO_MOVE, 0.9), record("8/2k5/8/3b4/8/8/5PP1/6K1 w - -", 0.1)];
        (Model::new(net, Mirroring::King, FROZEN, || 0.0), batch)
    }

    #[test]
    fn the_gradient_matches_finite_differences() {
        let (mut model, batch) = model_and_batch();
        let mut at = |change: &dyn Fn(&mut Model, i16), shift: i16| {
            change(&mut model, shift);
            model.compute_gradients(&batch);
            change(&mut model, -shift);
            model.gradients[0].clone()
        };
        let gradient = at(&|_, _| {}, 0);
        let (mut compared, mut wrong) = (0, 0);
        let mut compare = |slope: i32, change: &dyn Fn(&mut Model, i16)| {
            let numeric =
                (at(change, 1).squared_error() - at(change, -1).squared_error()) * f64::from(HIDDEN_ONE) / 2.0;
            let analytic = f64::from(slope as f32 / SLOPE_ONE);
            compared += usize::from(analytic.abs() > 2e-3);
            wrong += usize::from((numeric - analytic).abs() > 2e-4 + 0.02 * analytic.abs());
        };
        let (unit_of, step) = (|block: usize| block % BLOCK_UNITS, 1.0 / HIDDEN_ONE as f32);
        for (block, slopes) in gradient.input_weights.iter().enumerate().filter(|(_, it)| it.0 != [0; BLOCK_UNITS]) {
            compare(slopes.0[unit_of(block)], &|it, shift| it.net.input_weights[block].0[unit_of(block)] += shift);
        }
        for unit in 0..8 {
            compare(gradient.hidden_bias[1].0[unit], &|it, shift| it.net.hidden_bias[1].0[unit] += shift);
            let slope = gradient.output_weights[3].0[unit];
            compare(slope, &|it, shift| it.output_weights.weights[3].0[unit] += f32::from(shift) * step);
        }
        compare(gradient.output_bias, &|it, shift| it.output_bias.weights[0].0[0] += f32::from(shift) * step);
        assert!(compared >= 30 && wrong == 0, "{wrong} slopes are wrong, and {compared} stand out from the tolerance");
    }

    #[test]
    fn the_engine_computes_what_was_trained_and_a_net_is_taken_over_unchanged() {
        let (mut model, [record, _]) = model_and_batch();
        let (start, mut accumulator) = (model.net.clone(), model.net.new_accumulator());
        start.refresh(&mut accumulator, EpdLine::parse(BLACK_TO_MOVE).unwrap().position.board());
        let centipawns = start.evaluate(&accumulator, Color::Black);
        let error = (sigmoid(centipawns as f32 / OUTPUT_SCALE as f32) - record.target()).abs();
        assert_eq!(gradient::squared_error(&start, &[record]), f64::from(error).powi(2));
        assert!((f64::from(error) - model.step(&[record]).sqrt()).abs() < 0.002);
        assert!(model.net == start);
    }
}
