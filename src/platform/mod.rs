//! Everything that depends on the operating system.
//!
//! Each folder is one subject. Its `mod.rs` is the interface, with what all systems share, and beside it is one file
//! for each system. `unix.rs` serves both Linux and macOS.

mod child;
mod cores;
mod files;
mod locks;
mod pauses;
mod process_group;
mod programs;
pub mod reaper;
mod shell;
mod signals;

pub use child::{Child, reserve_descriptors};
pub use cores::{
    CoreSet, assign_cores, check_affinity, cpu_model, fast_cores, overload, schedule_as_batch, usable_cores,
    yield_to_other_programs,
};
pub use files::{
    FileStamp, STDIN_PATH, TEMP_VARIABLE, cache_folder, can_be_changed, canonical_path, is_at, is_held_open,
    is_same_file, open_beneath, open_input, rename, rename_locked, settings_folder, sync, truncate, with_slashes,
};
pub use locks::{lock_shared, open_lock_file, try_lock, try_lock_shared};
pub use pauses::{Stopwatch, now_without_pauses, watch_for_pauses};
pub use process_group::{Exit, ProcessGroup};
pub use programs::{
    HOW_TO_BUILD_EXECUTABLE, ProgramSearch, find_program, has_folder, is_executable, make_executable, own_program,
    path_of_open_program, program_file, program_flaw, program_name, set_apparent_path,
};
pub use shell::{
    copy_program_command, expand_wildcards, join_words, make_command, new_folder_word, paste_command, paste_words,
    shell, split_words, takes_escape_codes,
};
pub use signals::{StopSignals, run_main};

pub fn host_name() -> String {
    gethostname::gethostname().to_string_lossy().into_owned()
}

/// Tells apart the machines that share a home folder. A Mac takes its host name from the network that it is on, and
/// keeps its cache to itself.
pub fn stable_machine_name() -> String {
    if cfg!(target_os = "macos") { "local".to_owned() } else { host_name() }
}

/// The architecture and the operating system, as in `x86_64 linux`.
pub fn system_name() -> String {
    format!("{} {}", std::env::consts::ARCH, std::env::consts::OS)
}
