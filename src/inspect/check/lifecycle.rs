//! Whether the process ends when it should. Highlander kills one that does not; other managers may leave it running.

use std::time::Duration;

use anyhow::Result;

use super::finding::{Grade, Outcome};
use super::patient::Patient;
use crate::platform::Exit;

const PATIENCE: Duration = Duration::from_secs(1);

pub fn quit(patient: &mut Patient) -> Result<Outcome> {
    end(patient, Some("quit"), "on `quit`")
}

pub fn stop_and_quit(patient: &mut Patient) -> Result<Outcome> {
    end(patient, Some("stop\nquit"), "on `quit` straight after `stop`")
}

pub fn end_of_input(patient: &mut Patient) -> Result<Outcome> {
    end(patient, None, "when its input is closed")
}

fn end(patient: &mut Patient, commands: Option<&str>, occasion: &str) -> Result<Outcome> {
    Ok(match patient.take()?.end(commands, PATIENCE) {
        Some(Exit::Status(0)) => (Grade::Ok, format!("exits {occasion}")),
        Some(exit @ Exit::Status(_)) => (Grade::Note, format!("{exit} {occasion}")),
        Some(exit) => (Grade::Warning, format!("{exit} {occasion}")),
        None => (Grade::Warning, format!("does not exit within {PATIENCE:?} {occasion}")),
    })
}
