//! Unix signals.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
mod continue_signal;

use std::io;
use std::process::ExitCode;

pub use continue_signal::{listen_for_continue, was_continued};
use tokio::signal::unix::{self, SignalKind};

/// These are Ctrl-C and SIGTERM. SIGHUP keeps its inherited meaning, so that `nohup` works.
pub struct StopSignals {
    interrupt: unix::Signal,
    terminate: unix::Signal,
}

impl StopSignals {
    pub fn listen() -> io::Result<Self> {
        Ok(Self {
            interrupt: unix::signal(SignalKind::interrupt())?,
            terminate: unix::signal(SignalKind::terminate())?,
        })
    }

    pub async fn next(&mut self) {
        tokio::select! {
            _ = self.interrupt.recv() => {}
            _ = self.terminate.recv() => {}
        }
    }
}

pub fn run_main(main: impl FnOnce() -> ExitCode + Send) -> ExitCode {
    survive_file_size_limit();
    main()
}

/// Makes a write beyond `ulimit -f` fail like one to a full disk, instead of killing the process.
#[allow(unsafe_code, reason = "neither std nor rustix offers signal handlers")]
fn survive_file_size_limit() {
    // Children would inherit an ignored signal, but not a handler.
    extern "C" fn do_nothing(_: libc::c_int) {}
    // SAFETY: a handler that does nothing can run at any point.
    unsafe { libc::signal(libc::SIGXFSZ, do_nothing as *const () as libc::sighandler_t) };
}
