//! Job objects and exception codes.

use std::io;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::process::{Child, Command};

use win32job::Job;
use windows_sys::Win32::Foundation::{
    DBG_TERMINATE_PROCESS, HANDLE, INVALID_HANDLE_VALUE, STATUS_ACCESS_VIOLATION, STATUS_CONTROL_C_EXIT,
    STATUS_DLL_NOT_FOUND, STATUS_ENTRYPOINT_NOT_FOUND, STATUS_ILLEGAL_INSTRUCTION, STATUS_INTEGER_DIVIDE_BY_ZERO,
    STATUS_INVALID_IMAGE_FORMAT, STATUS_STACK_BUFFER_OVERRUN, STATUS_STACK_OVERFLOW, WAIT_OBJECT_0,
};
use windows_sys::Win32::System::Diagnostics::ToolHelp::{
    CreateToolhelp32Snapshot, TH32CS_SNAPTHREAD, THREADENTRY32, Thread32First, Thread32Next,
};
use windows_sys::Win32::System::Threading::{
    CREATE_NO_WINDOW, CREATE_SUSPENDED, GetExitCodeProcess, OpenThread, PROCESS_POWER_THROTTLING_CURRENT_VERSION,
    PROCESS_POWER_THROTTLING_EXECUTION_SPEED, PROCESS_POWER_THROTTLING_STATE, ProcessPowerThrottling, ResumeThread,
    SetProcessInformation, THREAD_SUSPEND_RESUME, WaitForSingleObject,
};

use super::Exit;
use crate::platform::cores::system::pin_like_this_thread;
use crate::platform::reaper::system::new_job;

pub const REQUESTS_TO_END: [i32; 2] = [STATUS_CONTROL_C_EXIT, DBG_TERMINATE_PROCESS];
pub const NAMES: [(i32, &str); 9] = [
    (STATUS_ACCESS_VIOLATION, "an access violation"),
    (STATUS_STACK_OVERFLOW, "a stack overflow"),
    (STATUS_STACK_BUFFER_OVERRUN, "it aborted"),
    (STATUS_ILLEGAL_INSTRUCTION, "an instruction that this CPU lacks"),
    (STATUS_INTEGER_DIVIDE_BY_ZERO, "a division by zero"),
    (STATUS_DLL_NOT_FOUND, "a DLL is missing; put its folder on PATH, or link with -static"),
    (STATUS_ENTRYPOINT_NOT_FOUND, "a DLL on PATH is of another version; link with -static"),
    (STATUS_INVALID_IMAGE_FORMAT, "a DLL on PATH is for another architecture; link with -static"),
    (STATUS_CONTROL_C_EXIT, "Ctrl-C"),
];

/// Closing the job kills its processes.
pub struct Group(Option<Job>);

impl Group {
    /// The process runs only once it is in its job, so nothing that it starts can be outside. It is kept off our
    /// console: there it would end before we learn that the console is being closed, which would count as a crash.
    pub fn spawn(command: &mut Command) -> io::Result<(Child, Self)> {
        let job = new_job()?;
        let mut process = command.creation_flags(CREATE_SUSPENDED | CREATE_NO_WINDOW).spawn()?;
        keep_at_full_speed(&process);
        let assigned = job.assign_process(process.as_raw_handle() as isize).map_err(io::Error::from);
        let started = assigned.and_then(|()| pin_like_this_thread(&process, &job)).and_then(|()| resume(&process));
        started.inspect_err(|_| _ = process.kill())?;
        Ok((process, Self(Some(job))))
    }

    pub fn kill(&mut self) {
        self.0 = None;
    }
}

/// Windows would slow the process down while our window is hidden, and so in the middle of a test.
#[allow(unsafe_code, reason = "std has no power throttling")]
fn keep_at_full_speed(process: &Child) {
    let never = PROCESS_POWER_THROTTLING_STATE {
        Version: PROCESS_POWER_THROTTLING_CURRENT_VERSION,
        ControlMask: PROCESS_POWER_THROTTLING_EXECUTION_SPEED,
        StateMask: 0,
    };
    let (state, bytes) = ((&raw const never).cast(), size_of_val(&never) as u32);
    // SAFETY: the handle is open, and the state is of this class and size. A Windows that refuses it does not throttle.
    unsafe { SetProcessInformation(process.as_raw_handle(), ProcessPowerThrottling, state, bytes) };
}

/// std closes the handle of the first thread, so that is looked up in a list of all threads.
#[allow(unsafe_code, reason = "std cannot resume a process")]
fn resume(process: &Child) -> io::Result<()> {
    // SAFETY: each handle is new and is owned from then on. The entry has its size set, and outlives the calls.
    unsafe {
        let snapshot = owned(CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0))?;
        let mut entry = THREADENTRY32 { dwSize: size_of::<THREADENTRY32>() as u32, ..THREADENTRY32::default() };
        let mut has_entry = Thread32First(snapshot.as_raw_handle(), &mut entry) != 0;
        let mut was_suspended = false;
        // A virus scanner may have added a thread of its own.
        while has_entry && !was_suspended {
            if entry.th32OwnerProcessID == process.id()
                && let Ok(thread) = owned(OpenThread(THREAD_SUSPEND_RESUME, 0, entry.th32ThreadID))
            {
                was_suspended = ResumeThread(thread.as_raw_handle()) as i32 > 0;
            }
            has_entry = Thread32Next(snapshot.as_raw_handle(), &mut entry) != 0;
        }
        if was_suspended { Ok(()) } else { Err(io::Error::other("its first thread cannot be resumed")) }
    }
}

/// # Safety
///
/// The handle must come straight from the call that made it.
#[allow(unsafe_code, reason = "it takes over a raw handle")]
unsafe fn owned(handle: HANDLE) -> io::Result<OwnedHandle> {
    if handle.is_null() || handle == INVALID_HANDLE_VALUE {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: the handle is valid, and nothing else owns it.
    Ok(unsafe { OwnedHandle::from_raw_handle(handle) })
}

/// An exception's code is the exit status. It differs from a status such as -1 by its top four bits.
#[allow(unsafe_code, reason = "std's `try_wait` needs the process to itself")]
pub fn exit(process: &Child) -> Option<Exit> {
    let (handle, mut code) = (process.as_raw_handle(), 0);
    // SAFETY: the handle is open for as long as the process is borrowed, and the code outlives the call.
    let has_ended =
        unsafe { WaitForSingleObject(handle, 0) == WAIT_OBJECT_0 && GetExitCodeProcess(handle, &mut code) != 0 };
    let is_exception = matches!(code >> 28, 0x4 | 0x8 | 0xC | 0xE);
    has_ended.then_some(if is_exception { Exit::Killed(code as i32) } else { Exit::Status(code as i32) })
}

pub fn describe(code: i32) -> String {
    format!("exception {code:#010X}")
}
