//! Tests that the process exits when it should. Highlander kills one that does not, but other managers may not.

use std::time::Duration;

use anyhow::Result;

use super::finding::{Assessment, Grade};
use super::tested_engine::TestedEngine;
use crate::platform::Exit;

const TIMEOUT: Duration = Duration::from_secs(1);

/// Sends the commands or, without any, closes the engine's input.
pub fn test(engine: &mut TestedEngine, commands: Option<&str>, occasion: &str) -> Result<Assessment> {
    Ok(match engine.take()?.end(commands, TIMEOUT) {
        Some(Exit::Status(0)) => (Grade::Ok, format!("exits {occasion}")),
        Some(exit @ Exit::Status(_)) => (Grade::Note, format!("{exit} {occasion}")),
        Some(exit) => (Grade::Warning, format!("{exit} {occasion}")),
        None => (Grade::Warning, format!("does not exit within {TIMEOUT:?} {occasion}")),
    })
}
