//! The tuners: pure state machines that propose pairs of settings and learn from the results.

mod parameter;

pub use parameter::{Kind, Parameter, SpsaGains, Values};
