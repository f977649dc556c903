//! Signal handling.

use std::{io, mem, ptr};

use tokio::signal::unix::{self, SignalKind};

/// Listens for Ctrl-C and SIGTERM, in a tokio runtime. SIGHUP keeps its inherited meaning, so that `nohup` works.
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
#[allow(unsafe_code, reason = "neither std nor rustix offers signal handlers")]
pub fn survive_file_size_limit() {
    // Children would inherit an ignored signal, but not a handler.
    extern "C" fn do_nothing(_: libc::c_int) {}
    // SAFETY: a handler that does nothing can run at any point.
    unsafe { libc::signal(libc::SIGXFSZ, do_nothing as *const () as libc::sighandler_t) };
}

/// Keeps SIGCONT pending for [`take_continue_signal`], in this thread and in those that it starts. The signal still
/// continues a stopped process.
#[allow(unsafe_code, reason = "neither std nor rustix offers signal masks")]
pub(super) fn hold_continue_signal() {
    // SAFETY: the set outlives the call, and the old mask is not asked for.
    unsafe { libc::pthread_sigmask(libc::SIG_BLOCK, &only_continue(), ptr::null_mut()) };
}

/// Whether SIGCONT has arrived since the last call.
#[allow(unsafe_code, reason = "neither std nor rustix offers waiting for a signal")]
pub(super) fn take_continue_signal() -> bool {
    // SAFETY: all zeros are a valid `timespec`, both arguments outlive the call, and no details are asked for.
    unsafe { libc::sigtimedwait(&only_continue(), ptr::null_mut(), &mem::zeroed()) == libc::SIGCONT }
}

#[allow(unsafe_code, reason = "neither std nor rustix offers signal sets")]
fn only_continue() -> libc::sigset_t {
    // SAFETY: all zeros are a valid `sigset_t`, and the calls only write to it.
    unsafe {
        let mut set = mem::zeroed();
        libc::sigemptyset(&mut set);
        libc::sigaddset(&mut set, libc::SIGCONT);
        set
    }
}
