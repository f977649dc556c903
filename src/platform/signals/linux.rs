//! SIGCONT is taken from the kernel when it is asked for, so no thread can run before the signal is known.

use std::{mem, ptr};

/// Keeps SIGCONT pending for [`was_continued`], in this thread and in those that it starts. The signal still
/// continues a stopped process.
#[allow(unsafe_code, reason = "neither std nor rustix offers signal masks")]
pub fn listen_for_continue() {
    // SAFETY: the set outlives the call, and the old mask is not asked for.
    unsafe { libc::pthread_sigmask(libc::SIG_BLOCK, &only_continue(), ptr::null_mut()) };
}

#[allow(unsafe_code, reason = "neither std nor rustix offers waiting for a signal")]
pub fn was_continued() -> bool {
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
