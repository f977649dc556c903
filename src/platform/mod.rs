//! Everything that depends on the operating system. It is written for Linux; a port replaces this module alone.

mod child;
mod cores;
mod descriptors;
mod files;
mod pauses;
mod programs;
pub mod reaper;
mod scheduling;
mod signals;

pub use child::{Child, Exit};
pub use cores::{CoreSet, assign_cores, overload, usable_cores};
pub use descriptors::reserve_descriptors;
pub use files::{FileStamp, is_same_file, path_of_open_program, set_apparent_path};
pub use pauses::{Stopwatch, now_without_pauses, watch_for_pauses};
pub use programs::{ProgramSearch, find_program, own_program, program_flaw};
pub use scheduling::BatchScheduling;
pub use signals::{StopSignals, survive_file_size_limit};

pub fn host_name() -> String {
    rustix::system::uname().nodename().to_string_lossy().into_owned()
}
