//! Simulated engines whose true strength is known, on which the tuners are tested and compared.

mod arena;
mod engine;
mod function;
mod landscape;
mod terrain;
#[cfg(test)]
mod tests;

pub use arena::{Arena, tune};
pub use engine::Engine;
pub use function::minimize;
pub use landscape::Landscape;
