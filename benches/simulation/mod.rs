//! Simulated games, objectives and patches, on which the tuners and the screen are tested and compared.
//!
//! The library's unit tests include this module whole, and each benchmark includes the part that it uses.

pub mod games;
pub mod objective;
pub mod patches;
mod tests;
