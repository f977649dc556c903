//! `data`, from its flags to the file that trainers read.

mod bad_input;
mod resuming;
mod text;
#[cfg(target_os = "linux")]
mod viri;

use std::fs;

use crate::harness::{Sandbox, mock};

/// The mock's games are short and varied with these flags. `arguments` are the mock's own.
pub fn data_by_mock(arguments: &str, flags: &str) -> String {
    format!("data {} --nodes 1 --max-moves 20 --seed 1 {flags}", mock("mock", &format!("skill=70 {arguments}")))
}

impl Sandbox {
    pub fn bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap_or_default()
    }
}
