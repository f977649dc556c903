//! Supervised training of the engine's net.

mod model;
mod spool;

use std::collections::BTreeMap;
use std::io;

use anyhow::{Context, Result, ensure};
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rayon::prelude::*;
use shakmaty::{Color, Position};

use super::adam::Adam;
use super::examples::{DataCounts, DataSource};
use super::{Epoch, memory, sigmoid};
use crate::engines::chess::exchange;
use crate::engines::chess::net::{Net, OUTPUT_SCALE};
use crate::platform::TEMP_VARIABLE;
use model::Model;
use spool::{PackedPosition, Spool};

const PEAK_RATE: f32 = 0.003;
/// Batches grow with the data up to this size, so that a small set still gets enough steps.
const MAX_BATCH: u64 = 4096;
const MIN_STEPS_PER_EPOCH: u64 = 64;
/// The weight decay of the inputs' own rows in an epoch, as a multiple of the rate. Less data means more at each step.
const DECAY_PER_EPOCH: f32 = 400.0;
/// The model, the optimiser's two moments and the gradients of a batch take less than this.
const MODEL_BYTES: usize = 8 << 20;
/// A position in memory is its record and, if it is held out, its error.
const BYTES_PER_POSITION: usize = size_of::<PackedPosition>() + size_of::<f64>();

fn spool_advice() -> String {
    format!(
        "cannot keep the positions in a temporary file: set {TEMP_VARIABLE} to a folder with room, or give --positions"
    )
}

pub struct TrainingData {
    pub counts: DataCounts,
    training: Spool,
    held_out: Spool,
}

pub struct TrainedNet {
    pub net: Net,
    /// The mean squared error of the quantised net's expected points, on the held-out positions.
    pub error: f64,
    /// The same error for a count of material at its best scale, as a baseline.
    pub material_error: f64,
}

impl TrainingData {
    pub fn read(source: &DataSource) -> Result<Self> {
        let bytes_for = |positions: usize| MODEL_BYTES + positions * BYTES_PER_POSITION;
        let has_room_for = |positions| memory::has_room_for(bytes_for(positions));
        ensure!(has_room_for(0), memory::out_of_memory(0));
        let (mut training, mut held_out) =
            (Spool::new().with_context(spool_advice)?, Spool::new().with_context(spool_advice)?);
        let counts = source.read(|example| {
            ensure!(example.position.board().occupied().count() <= 32, "a position has more than 32 men");
            let spool = if example.held_out { &mut held_out } else { &mut training };
            spool.push(PackedPosition::new(example.position, example.target)).with_context(spool_advice)
        })?;
        let needed = training.portion_size().max(held_out.portion_size());
        let fitting = (0..=needed).rev().step_by(1000).find(|&positions| has_room_for(positions)).unwrap_or(0);
        ensure!(fitting == needed, memory::out_of_memory(fitting as u64));
        memory::start_threads(bytes_for(needed))?;
        Ok(Self { counts, training, held_out })
    }

    pub fn fit(&mut self, epochs: u32, seed: u64, mut report: impl FnMut(Epoch)) -> Result<TrainedNet> {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let mut model = Model::random(&mut random);
        let records = self.training.records;
        let batch_size = records.div_ceil(MIN_STEPS_PER_EPOCH).clamp(64, MAX_BATCH);
        let steps_per_epoch = records.div_ceil(batch_size);
        let decay = DECAY_PER_EPOCH / steps_per_epoch.max(MIN_STEPS_PER_EPOCH) as f32;
        let mut adam = Adam::new(model.rows.as_flattened().len(), PEAK_RATE, u64::from(epochs) * steps_per_epoch);
        let mut held_out_loss = f64::NAN;
        for number in 1..=epochs {
            let mut training_loss = 0.0;
            let learn = |portion: &[PackedPosition]| {
                for batch in portion.chunks(batch_size as usize) {
                    let (loss, gradient) = model.loss_and_gradient(batch);
                    training_loss += loss * batch.len() as f64 / records as f64;
                    adam.update(model.rows.as_flattened_mut(), gradient.as_flattened());
                    model.decay_and_clamp(decay * adam.rate());
                }
            };
            self.training.shuffled(&mut random, learn).with_context(spool_advice)?;
            held_out_loss = self.net_error(&model.quantised(), &mut random).with_context(spool_advice)?;
            report(Epoch { number, training_loss, held_out_loss });
        }
        let material_error = self.material_error(&mut random).with_context(spool_advice)?;
        Ok(TrainedNet { net: model.quantised(), error: held_out_loss, material_error })
    }

    fn net_error(&mut self, net: &Net, random: &mut ChaCha8Rng) -> io::Result<f64> {
        let squared_error = |record: &PackedPosition| {
            let centipawns = net.evaluate(&net.accumulate(&record.board()), Color::White);
            f64::from(sigmoid(centipawns as f32 / OUTPUT_SCALE as f32) - record.target()).powi(2)
        };
        let mut sum = 0.0;
        self.held_out.shuffled(random, |records| {
            sum += records.par_iter().map(squared_error).collect::<Vec<_>>().iter().sum::<f64>()
        })?;
        Ok(sum / self.held_out.records as f64)
    }

    fn material_error(&mut self, random: &mut ChaCha8Rng) -> io::Result<f64> {
        // For each material balance, these are the count, the sum and the sum of squares of the targets.
        let mut moments = BTreeMap::<i32, [f64; 3]>::new();
        self.held_out.shuffled(random, |records| {
            for record in records {
                let balance =
                    record.pieces().map(|(_, piece)| piece.color.fold_wb(1, -1) * exchange::value(piece.role)).sum();
                let sums = moments.entry(balance).or_default();
                (0..).zip(sums).for_each(|(power, sum)| *sum += f64::from(record.target()).powi(power));
            }
        })?;
        let error_at = |scale: i32| -> f64 {
            let squared_errors = moments.iter().map(|(&balance, [count, sum, squares])| {
                let prediction = f64::from(sigmoid(balance as f32 / scale as f32));
                count * prediction * prediction - 2.0 * prediction * sum + squares
            });
            squared_errors.sum::<f64>() / self.held_out.records as f64
        };
        Ok((50..2000).step_by(5).map(error_at).fold(f64::INFINITY, f64::min))
    }
}
