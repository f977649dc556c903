//! Tests that the process exits when it should. Highlander kills one that does not, but other managers may not.

use std::time::Duration;

use anyhow::Result;

use super::finding::{Assessment, Grade};
use super::tested_engine::TestedEngine;
use crate::platform::Exit;

const TIMEOUT: Duration = Duration::from_secs(1);

pub fn quit(engine: &mut TestedEngine) -> Result<Assessment> {
    end(engine, Some("quit"), "on `quit`")
}

pub fn stop_and_quit(engine: &mut TestedEngine) -> Result<Assessment> {
    end(engine, Some("stop\nquit"), "on `quit` straight after `stop`")
}

pub fn end_of_input(engine: &mut TestedEngine) -> Result<Assessment> {
    end(engine, None, "when its input is closed")
}

fn end(engine: &mut TestedEngine, commands: Option<&str>, occasion: &str) -> Result<Assessment> {
    Ok(match engine.take()?.end(commands, TIMEOUT) {
        Some(Exit::Status(0)) => (Grade::Ok, format!("exits {occasion}")),
        Some(exit @ Exit::Status(_)) => (Grade::Note, format!("{exit} {occasion}")),
        Some(exit) => (Grade::Warning, format!("{exit} {occasion}")),
        None => (Grade::Warning, format!("does not exit within {TIMEOUT:?} {occasion}")),
    })
}
