//! Supervised learning from positions: `texel` fits the bundled engine's weights and `train` its network.
//!
//! Both read their positions through `examples`, and sum their gradients in a fixed order, so that a seed gives the
//! same result on any number of cores.

mod adam;
pub mod examples;
mod memory;
pub mod texel;
pub mod train;

/// The state of a fit after one pass over its positions.
pub struct Epoch {
    /// Epochs are counted from 1.
    pub number: u32,
    pub training_loss: f64,
    pub held_out_loss: f64,
}

fn sigmoid(logit: f32) -> f32 {
    1.0 / (1.0 + (-logit).exp())
}
