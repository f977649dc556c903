//! How the kernel shares a core between a table and its engines.

/// Keeps the calling thread under `SCHED_BATCH` until dropped, so that it preempts nobody when it wakes. An engine
/// that writes a line at a time then finishes its reply before we read it; one that replies in a single write is
/// served a little slower. No process may be started meanwhile, as it would inherit the policy.
pub struct BatchScheduling(());

impl BatchScheduling {
    /// Returns `None` if the user has chosen a policy of their own, or the kernel refuses.
    pub fn begin() -> Option<Self> {
        change_policy(libc::SCHED_OTHER, libc::SCHED_BATCH).then(|| Self(()))
    }
}

impl Drop for BatchScheduling {
    fn drop(&mut self) {
        change_policy(libc::SCHED_BATCH, libc::SCHED_OTHER);
    }
}

#[allow(unsafe_code, reason = "neither std nor rustix offers scheduling policies")]
fn change_policy(from: i32, to: i32) -> bool {
    // SAFETY: all zeros are a valid `sched_param`, which outlives the call that reads it.
    unsafe { libc::sched_getscheduler(0) == from && libc::sched_setscheduler(0, to, &std::mem::zeroed()) == 0 }
}

/// Leaves a busy machine's cores mostly to other programs, from this thread and from those that it starts.
pub fn yield_to_other_programs() {
    // Where this is refused, the priority only stays as it was.
    let _ = rustix::process::nice(10);
}
