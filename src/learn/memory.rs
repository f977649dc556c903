//! Asking for memory in ways that can fail, since an ordinary allocation aborts the process if it is refused.

use std::error::Error;
use std::hint::black_box;
use std::num::NonZero;
use std::sync::LazyLock;
use std::{env, thread};

use anyhow::{Result, anyhow, bail};

/// What reading and fitting need besides the positions.
const WORKING_BYTES: usize = 8 << 20;
const STACK_BYTES: usize = 2 << 20;
/// A thread that starts also needs a guard page, a stack for signals and its first allocations.
const THREAD_BYTES: usize = STACK_BYTES + (256 << 10);

/// The number of threads that rayon would choose, which cannot be asked of it without starting them.
static THREADS: LazyLock<usize> = LazyLock::new(|| {
    let asked = env::var("RAYON_NUM_THREADS").ok().and_then(|number| number.parse().ok());
    asked.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZero::get)
});

pub fn threads() -> usize {
    *THREADS
}

/// Whether so many more bytes can be had, with enough left to start the threads and to work in.
pub fn has_room_for(bytes: usize) -> bool {
    Reserve::of(bytes.saturating_add(THREADS.saturating_mul(THREAD_BYTES))).is_some()
}

/// A thread's first allocation may take 64 MiB of address space, so the bytes that the fit needs are held meanwhile.
pub fn start_threads(fit_bytes: usize) -> Result<()> {
    let _held = Reserve::of(fit_bytes);
    match rayon::ThreadPoolBuilder::new().num_threads(*THREADS).stack_size(STACK_BYTES).build_global() {
        // An error without a cause only says that they run already.
        Err(error) if error.source().is_some() => {
            bail!("cannot start the threads ({error}): give fewer --positions, or set RAYON_NUM_THREADS to fewer")
        }
        _ => {
            rayon::broadcast(|_| drop(black_box(Box::new(0))));
            Ok(())
        }
    }
}

/// Memory that is held, and never used.
struct Reserve(Vec<u8>);

impl Reserve {
    fn of(bytes: usize) -> Option<Self> {
        let mut block = Vec::new();
        block.try_reserve_exact(bytes.saturating_add(WORKING_BYTES)).ok()?;
        Some(Self(black_box(block)))
    }
}

impl Drop for Reserve {
    /// Once glibc has freed a large block, it keeps later ones for the same thread. Shrinking the block prevents that.
    fn drop(&mut self) {
        self.0.shrink_to(1);
        black_box(&self.0);
    }
}

/// Makes room for `more` items. It grows by an eighth, since doubling would be refused with half of the memory unused.
pub fn try_grow<T>(items: &mut Vec<T>, more: usize) -> bool {
    items.capacity() - items.len() >= more || items.try_reserve_exact(more.max(items.len() / 8)).is_ok()
}

/// The error for a fit that has room for only so many positions.
pub fn out_of_memory(fitting: u64) -> anyhow::Error {
    match fitting * 9 / 10 / 1000 * 1000 {
        0 => anyhow!("there is too little memory for a fit, whatever --positions says: allow this process more"),
        advised => {
            anyhow!("the positions do not fit in memory: give --positions {advised}, or allow this process more")
        }
    }
}
