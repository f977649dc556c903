//! Everything that depends on the operating system. It is written for Linux; a port replaces this module alone.

mod child;
mod cores;
mod descriptors;
mod files;
mod pauses;
mod process_group;
mod programs;
pub mod reaper;
mod scheduling;
mod shared_files;
mod signals;

pub use child::Child;
pub use cores::{CoreSet, assign_cores, cpu_model, overload, usable_cores};
pub use descriptors::reserve_descriptors;
pub use files::{FileStamp, is_at, is_same_file, open_beneath, path_of_open_program, set_apparent_path};
pub use pauses::{Stopwatch, now_without_pauses, watch_for_pauses};
pub use process_group::{Exit, ProcessGroup};
pub use programs::{ProgramSearch, find_program, is_executable, own_program, program_flaw, shell};
pub use scheduling::{BatchScheduling, yield_to_other_programs};
pub use shared_files::{cache_folder, try_lock};
pub use signals::{StopSignals, survive_file_size_limit};

pub fn host_name() -> String {
    rustix::system::uname().nodename().to_string_lossy().into_owned()
}

/// The architecture and the operating system, as in `x86_64 linux`.
pub fn system_name() -> String {
    format!("{} {}", std::env::consts::ARCH, std::env::consts::OS)
}
