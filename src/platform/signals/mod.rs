//! What the system tells this process: to stop, or that it was continued.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::process::ExitCode;

/// It listens for Ctrl-C and the system's other requests to end, in a tokio runtime.
pub use system::StopSignals;

/// Runs a command, in a process that is set up so that the system does not end it needlessly.
pub fn run_main(main: impl FnOnce() -> ExitCode + Send) -> ExitCode {
    system::run_main(main)
}

/// Call this before any thread that plays is started.
pub(super) fn listen_for_continue() {
    system::listen_for_continue();
}

/// Whether the process has been stopped and continued since the last call.
pub(super) fn was_continued() -> bool {
    system::was_continued()
}
