//! SIGCONT sets a flag, since macOS has no call that takes a pending signal without waiting for one.

use std::sync::atomic::{AtomicBool, Ordering};

static WAS_CONTINUED: AtomicBool = AtomicBool::new(false);

#[allow(unsafe_code, reason = "neither std nor rustix offers signal handlers")]
pub fn listen_for_continue() {
    extern "C" fn note(_: libc::c_int) {
        WAS_CONTINUED.store(true, Ordering::Relaxed);
    }
    // SAFETY: a handler that only stores to an atomic can run at any point.
    unsafe { libc::signal(libc::SIGCONT, note as *const () as libc::sighandler_t) };
}

pub fn was_continued() -> bool {
    WAS_CONTINUED.swap(false, Ordering::Relaxed)
}
