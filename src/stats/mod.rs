//! Elo, sequential tests and ratings: pure arithmetic on counts of results, explained in `docs/testing.md`.
//!
//! Every result is from the first player's side. A figure that the counts do not define is `None`, never NaN.

mod counts;
mod crosstable;
mod estimate;
mod figures;
mod lead;
mod length;
mod likelihood;
mod preset;
mod ratings;
mod sample;
mod scale;
mod sprt;
#[cfg(test)]
mod tests;

pub use counts::{Counts, Outcome, Pairs, Tally, Wdl};
pub use crosstable::Crosstable;
pub use estimate::Estimate;
pub use figures::{Bound, decimal_text, percent_text};
pub use lead::Lead;
pub use preset::Preset;
pub use ratings::Rating;
pub use sample::Sample;
pub use scale::{Z_95, normal_cdf};
pub use sprt::{Model, Sprt, SprtStatus, Verdict};
