//! The harness on Windows.

use std::fs;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::path::Path;
use std::process::{Child, ExitStatus};
use std::{mem, ptr};

use windows_sys::Win32::System::Console::{CTRL_C_EVENT, CTRL_CLOSE_EVENT, SetConsoleCtrlHandler};
use windows_sys::Win32::System::LibraryLoader::{GetModuleHandleA, GetProcAddress};
use windows_sys::Win32::System::Threading::{CreateRemoteThread, LPTHREAD_START_ROUTINE, TerminateProcess};

use super::{HIGHLANDER, Sandbox};

/// This names the file of a wrapper, after the name that starts it.
pub const WRAPPER_SUFFIX: &str = ".bat";
const KILLED: u32 = 137;

#[derive(Clone, Copy, PartialEq)]
pub struct Signal(Option<u32>);

impl Signal {
    pub const INT: Self = Self(Some(CTRL_C_EVENT));
    /// The console is closed.
    pub const TERM: Self = Self(Some(CTRL_CLOSE_EVENT));
    pub const KILL: Self = Self(None);
}

impl Sandbox {
    /// Writes a script that starts the mock, with these arguments before its own.
    pub fn write_wrapper(&self, name: &str, arguments: &str) {
        self.write(&format!("{name}{WRAPPER_SUFFIX}"), format!("@.\\mock.exe {arguments} %*\r\n"));
    }

    /// Makes a program available under this name. A link would need a privilege, so this is a copy.
    pub fn link_program(&self, program: &Path, name: &str) {
        fs::copy(program, self.path(name).with_added_extension("exe")).unwrap();
    }

    /// Makes a copy of the mock that is a file of its own.
    pub fn copy_mock(&self, name: &str) {
        self.link_program(&self.path("mock.exe"), name);
    }
}

/// A test runner may ignore Ctrl-C, which its children would inherit.
#[allow(unsafe_code, reason = "std has no console handlers")]
pub fn accept_ctrl_c() {
    // SAFETY: no handler is given.
    unsafe { SetConsoleCtrlHandler(None, 0) };
}

/// A console delivers an event by starting `CtrlRoutine` on a new thread of the process. This does the same, which
/// needs no console and reaches no other test.
#[allow(unsafe_code, reason = "std cannot send a console event")]
pub fn send(process: &Child, signal: Signal) {
    let process = process.as_raw_handle();
    // SAFETY: the handle is open. The routine is a thread's start, and has the same address in every process.
    unsafe {
        let Some(event) = signal.0 else {
            TerminateProcess(process, KILLED);
            return;
        };
        let routine =
            GetProcAddress(GetModuleHandleA(c"kernelbase.dll".as_ptr().cast()), c"CtrlRoutine".as_ptr().cast());
        let routine = mem::transmute::<unsafe extern "system" fn() -> isize, LPTHREAD_START_ROUTINE>(routine.unwrap());
        let thread = CreateRemoteThread(process, ptr::null(), 0, routine, event as _, 0, ptr::null_mut());
        drop((!thread.is_null()).then(|| OwnedHandle::from_raw_handle(thread)));
    }
}

/// Wine reads the whole program into memory, so its size is left out.
pub fn peak_memory(process: &Child) -> Option<u64> {
    let memory = win32job::utils::get_process_memory_info(process.as_raw_handle() as isize).ok()?;
    (memory.peak_working_set_size as u64).checked_sub(fs::metadata(HIGHLANDER).unwrap().len())
}

/// As on Unix, a killed process has none.
pub fn exit_code(status: ExitStatus) -> Option<i32> {
    status.code().filter(|&code| code as u32 != KILLED)
}
