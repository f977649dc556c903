//! Signal handling. Everything here needs a tokio runtime.

use std::io;

use rustix::process::Signal;
use tokio::signal::unix::{self, SignalKind};

/// Listens for Ctrl-C and SIGTERM. SIGHUP keeps its inherited meaning, so that `nohup` works.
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

/// Makes a write beyond `ulimit -f` fail like one to a full disk, instead of killing the process.
pub fn survive_file_size_limit() -> io::Result<()> {
    unix::signal(SignalKind::from_raw(Signal::XFSZ.as_raw())).map(drop)
}
