//! The traffic log of the processes of one examination.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::chess::uci::{IoContext, TrafficHook};

/// Each process is logged as a table of its own, so that the lines of two can be told apart.
#[derive(Default)]
pub struct ProcessLog {
    hook: Option<TrafficHook>,
    started: AtomicUsize,
}

impl ProcessLog {
    pub fn new(hook: Option<TrafficHook>) -> Self {
        Self { hook, ..Self::default() }
    }

    pub fn next_context(&self) -> IoContext {
        let table = self.started.fetch_add(1, Ordering::Relaxed);
        IoContext { hook: self.hook.clone(), table, ..IoContext::default() }
    }
}
