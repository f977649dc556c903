//! The net with which a fit begins: a new one of some shape, or one that was trained before.

use rand::{Rng, RngExt};

use super::model::{Model, Schedule};
use crate::engines::chess::net::{BLOCK_UNITS, Block, HIDDEN_ONE, INPUTS, Net};

/// The hidden layer grows with the data by a block for so many positions, up to the size of the bundled net.
const POSITIONS_PER_BLOCK: u64 = 4_000_000;
const DEFAULT_MAX_BLOCKS: u64 = 4;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Mirroring {
    /// Each side sees the board with its own king on the left half
    King,
    /// Half of the positions are mirrored in training, and none in play
    Half,
    /// Nothing is mirrored
    Off,
}

pub enum Start {
    /// Without a number of hidden units, the amount of data decides.
    New {
        hidden_units: Option<usize>,
        mirroring: Mirroring,
    },
    From(Net),
}

impl Start {
    pub(super) fn hidden_units(&self, positions: u64) -> usize {
        let by_data = BLOCK_UNITS * positions.div_ceil(POSITIONS_PER_BLOCK).clamp(1, DEFAULT_MAX_BLOCKS) as usize;
        match self {
            Self::New { hidden_units, .. } => hidden_units.unwrap_or(by_data),
            Self::From(net) => net.hidden_units(),
        }
    }

    pub(super) fn into_model(self, positions: u64, schedule: Schedule, random: &mut impl Rng) -> Model {
        let hidden_units = self.hidden_units(positions);
        match self {
            Self::New { mirroring, .. } => {
                let net = first_net(hidden_units, mirroring, random);
                Model::new(net, mirroring, schedule, || random.random_range(-0.03..0.03))
            }
            Self::From(net) => {
                let mirroring = if net.mirrors_by_king { Mirroring::King } else { Mirroring::Half };
                Model::new(net, mirroring, schedule, || 0.0)
            }
        }
    }
}

/// Its input weights are all zero, since the model adds their noise.
pub(super) fn first_net(hidden_units: usize, mirroring: Mirroring, random: &mut impl Rng) -> Net {
    let blocks = hidden_units / BLOCK_UNITS;
    let mut noise = || Block(std::array::from_fn(|_| random.random_range(-12..=12)));
    let for_mover: Vec<Block<i16>> = (0..blocks).map(|_| noise()).collect();
    // Opposite weights for the two views make the new net score a symmetrical position as even.
    let for_opponent = for_mover.iter().map(|block| Block(block.0.map(|weight| -weight))).collect();
    Net {
        mirrors_by_king: mirroring == Mirroring::King,
        input_weights: vec![Block([0; BLOCK_UNITS]); INPUTS * blocks],
        hidden_bias: vec![Block([(0.3 * HIDDEN_ONE as f32) as i16; BLOCK_UNITS]); blocks],
        output_weights: [for_mover, for_opponent],
        output_bias: 0,
    }
}
