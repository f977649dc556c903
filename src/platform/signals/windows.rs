//! Console events.

use std::process::ExitCode;
use std::{io, panic, thread};

use tokio::signal::windows::{CtrlBreak, CtrlC, CtrlClose, ctrl_break, ctrl_c, ctrl_close};
use windows_sys::Win32::System::Diagnostics::Debug::{SEM_FAILCRITICALERRORS, SEM_NOGPFAULTERRORBOX, SetErrorMode};
use windows_sys::Win32::System::Threading::SetProcessShutdownParameters;

/// The main thread has 1 MiB on Windows, and this much elsewhere. The limits on nested input assume it.
const STACK_BYTES: usize = 8 << 20;
/// This is the highest level for an application. Engines have the default, 0x280.
const FIRST_TO_SHUT_DOWN: u32 = 0x3FF;

/// These are Ctrl-C, Ctrl-Break and the closing of the console, after which Windows leaves a process five seconds.
pub struct StopSignals(CtrlC, CtrlBreak, CtrlClose);

impl StopSignals {
    pub fn listen() -> io::Result<Self> {
        Ok(Self(ctrl_c()?, ctrl_break()?, ctrl_close()?))
    }

    pub async fn next(&mut self) {
        tokio::select! {
            _ = self.0.recv() => {}
            _ = self.1.recv() => {}
            _ = self.2.recv() => {}
        }
    }
}

/// Children inherit the error mode, so an engine that crashes ends and does not wait at a dialog. A shutdown ends us
/// before the engines, whose ends would otherwise count as crashes.
#[allow(unsafe_code, reason = "std offers neither setting")]
pub fn run_main(main: impl FnOnce() -> ExitCode + Send) -> ExitCode {
    // SAFETY: the calls take no pointers.
    unsafe {
        SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
        SetProcessShutdownParameters(FIRST_TO_SHUT_DOWN, 0);
    }
    thread::scope(|scope| {
        let thread = thread::Builder::new().name("main".to_owned()).stack_size(STACK_BYTES).spawn_scoped(scope, main);
        thread.expect("a process can start its second thread").join().unwrap_or_else(|it| panic::resume_unwind(it))
    })
}

/// No signal tells of a pause, so only a long one is noticed.
pub fn listen_for_continue() {}

pub fn was_continued() -> bool {
    false
}
