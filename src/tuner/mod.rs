//! The tuners: pure state machines that propose pairs of settings and learn from the results.
//!
//! They do no I/O, read no clock and know nothing of the game. Whatever is serialised here is stored in journals, so
//! later releases must be able to read it.

mod classic;
mod elitist;
mod findings;
mod gauge;
mod highlander;
mod machine;
mod parameter;
mod proposal;
mod run;
mod scale;
mod spsa;
#[cfg(test)]
mod tests;

pub use classic::ClassicSettings;
pub use elitist::ElitistSettings;
pub use findings::{Findings, Generation, ParameterFindings};
pub use machine::{Method, Tuner};
pub use parameter::{Kind, Parameter, SpsaGains, UNBOUNDED, Values};
pub use proposal::Proposal;
pub use spsa::{SpsaSchedule, SpsaSettings};
