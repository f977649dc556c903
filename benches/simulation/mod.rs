//! Simulated games and objectives, on which the tuners are tested and compared.
//!
//! The library's unit tests include this module whole, and each benchmark includes the part that it uses.

pub mod games;
pub mod objective;
mod tests;
