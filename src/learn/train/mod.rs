//! Supervised training of the engine's net.

mod gradient;
mod model;
mod piece_weights;
mod spool;
mod start;

use std::collections::BTreeMap;
use std::io;

use anyhow::{Context, Result, ensure};
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rayon::prelude::*;
use shakmaty::{Position, Role};

use super::examples::{DataCounts, DataSource};
use super::{Epoch, memory, sigmoid};
use crate::engines::chess::exchange;
use crate::engines::chess::net::{INPUTS, Net};
use crate::platform::TEMP_VARIABLE;
use gradient::MAX_BATCH;
use model::Schedule;
use spool::{MAX_PIECES, PackedPosition, Spool};
pub use start::{Mirroring, Start};

/// Batches grow with the data, up to their limit, so that a small set still gets this many steps.
const MIN_STEPS_PER_EPOCH: u64 = 64;
/// The weight decay of the inputs' own rows in an epoch, as a multiple of the rate. Less data means more at each step.
const DECAY_PER_EPOCH: f32 = 400.0;
/// An input weight takes less than this in the model, besides its slope in each thread's gradient.
const BYTES_PER_WEIGHT: usize = 24;
/// Held-out positions are evaluated in tasks of this size.
const RECORDS_PER_TASK: usize = 1024;

pub struct Settings {
    pub start: Start,
    pub epochs: u32,
    pub peak_rate: f32,
    pub seed: u64,
}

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
    pub fn read(source: &DataSource, start: &Start) -> Result<Self> {
        let model_bytes = INPUTS * start.hidden_units(u64::MAX) * (BYTES_PER_WEIGHT + 4 * memory::threads());
        let bytes_for = |positions: usize| model_bytes + positions * size_of::<PackedPosition>();
        let has_room_for = |positions| memory::has_room_for(bytes_for(positions));
        ensure!(has_room_for(0), memory::out_of_memory(0));
        let (mut training, mut held_out) =
            (Spool::new().with_context(spool_advice)?, Spool::new().with_context(spool_advice)?);
        let counts = source.read(|example| {
            ensure!(example.position.board().occupied().count() <= MAX_PIECES, "a position has more than 32 men");
            let spool = if example.held_out { &mut held_out } else { &mut training };
            spool.push(PackedPosition::new(example.position, example.target)).with_context(spool_advice)
        })?;
        let needed = training.portion_size().max(held_out.portion_size());
        let fitting = (0..=needed).rev().step_by(1000).find(|&positions| has_room_for(positions)).unwrap_or(0);
        ensure!(fitting == needed, memory::out_of_memory(fitting as u64));
        memory::start_threads(bytes_for(needed))?;
        Ok(Self { counts, training, held_out })
    }

    /// The fit runs on one of rayon's threads, which hands out each batch without waking up.
    pub fn fit(&mut self, settings: Settings, report: impl FnMut(Epoch) + Send) -> Result<TrainedNet> {
        rayon::scope(|_| self.fit_epochs(settings, report)).with_context(spool_advice)
    }

    fn fit_epochs(&mut self, settings: Settings, mut report: impl FnMut(Epoch)) -> io::Result<TrainedNet> {
        let (Settings { start, epochs, peak_rate, seed }, records) = (settings, self.training.records);
        let batch_size = records.div_ceil(MIN_STEPS_PER_EPOCH).clamp(64, MAX_BATCH);
        let steps_per_epoch = records.div_ceil(batch_size);
        let decay = DECAY_PER_EPOCH / steps_per_epoch.max(MIN_STEPS_PER_EPOCH) as f32;
        let schedule = Schedule { peak_rate, steps: u64::from(epochs) * steps_per_epoch, decay };
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let (mut model, mut held_out_loss) = (start.into_model(records, schedule, &mut random), f64::NAN);
        for number in 1..=epochs {
            let mut squared_error = 0.0;
            self.training.shuffled(&mut random, |portion| {
                squared_error += portion.chunks(batch_size as usize).map(|batch| model.step(batch)).sum::<f64>();
            })?;
            held_out_loss = self.net_error(&model.net)?;
            report(Epoch { number, training_loss: squared_error / records as f64, held_out_loss });
        }
        Ok(TrainedNet { net: model.net, error: held_out_loss, material_error: self.material_error()? })
    }

    fn net_error(&mut self, net: &Net) -> io::Result<f64> {
        let squared_errors = |records: &[PackedPosition]| gradient::squared_error(net, records);
        let mut sum = 0.0;
        self.held_out.in_order(|records| {
            sum += records.par_chunks(RECORDS_PER_TASK).map(squared_errors).collect::<Vec<_>>().iter().sum::<f64>();
        })?;
        Ok(sum / self.held_out.records as f64)
    }

    fn material_error(&mut self) -> io::Result<f64> {
        let values = [1, -1].map(|sign| Role::ALL.map(|role| sign * exchange::value(role))).concat();
        // For each material balance, these are the count, the sum and the sum of squares of the targets.
        let mut moments = BTreeMap::<i32, [f64; 3]>::new();
        self.held_out.in_order(|records| {
            for record in records {
                let balance = record.inputs().map(|input| values[usize::from(input / 64)]).sum();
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
