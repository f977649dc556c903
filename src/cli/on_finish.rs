//! `--on-finish`, the user's command for the end of a run.

use std::io;
use std::path::{self, Path};
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};

use super::launch::new_runtime;
use super::{Exit, terminal};
use crate::platform::{StopSignals, shell};
use crate::report::{Summary, text};

/// The run must have let go of its folder, its engines and its turn, since the command may start another.
pub fn run(script: &str, folder: &Path, summary: &Summary, exit: Exit) {
    if exit == Exit::Interrupted || script.is_empty() {
        return;
    }
    // The headline of a failed run would speak only of the games that it did play.
    let verdict = summary.error.as_ref().map_or_else(|| text::headline(summary), |it| format!("The run failed: {it}"));
    let status = if terminal::has_lost_output() { Exit::Failed } else { exit };
    let mut command = shell(script);
    command
        .env("HIGHLANDER_RUN", path::absolute(folder).unwrap_or_else(|_| folder.to_owned()))
        .env("HIGHLANDER_STATUS", (status as u8).to_string())
        .env("HIGHLANDER_VERDICT", verdict.replace(char::is_control, " "));
    // Our stdout holds the results and nothing else.
    command.stdin(Stdio::null()).stdout(io::stderr());
    if let Err(error) = run_until_stopped(command) {
        terminal::warning(&format!("the command of --on-finish failed: {error:#}"));
    }
}

fn run_until_stopped(command: Command) -> Result<()> {
    new_runtime()?.block_on(async {
        let mut signals = StopSignals::listen()?;
        let mut child = tokio::process::Command::from(command).kill_on_drop(true).spawn()?;
        let status = tokio::select! {
            status = child.wait() => Some(status?),
            () = signals.next() => None,
        };
        ensure!(status.is_some_and(|it| it.success()), status.map_or("it was interrupted".into(), |it| it.to_string()));
        Ok(())
    })
}
