//! The processes of this machine.

use std::path::Path;

use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

fn look_at(processes: ProcessesToUpdate) -> System {
    let mut system = System::new().unwrap();
    let wanted =
        ProcessRefreshKind::nothing().without_tasks().with_cwd(UpdateKind::Always).with_cmd(UpdateKind::Always);
    system.refresh_processes_specifics(processes, true, wanted);
    system
}

pub fn parent_id() -> Pid {
    let own = sysinfo::get_current_pid().unwrap();
    look_at(ProcessesToUpdate::Some(&[own])).process(own).unwrap().parent().unwrap_or(own)
}

/// The command lines of the live processes that work in a folder, with their words joined by spaces.
pub fn command_lines_in(folder: &Path) -> Vec<String> {
    let system = look_at(ProcessesToUpdate::All);
    let ours = system.processes().values().filter(|process| process.cwd().is_some_and(|cwd| cwd.starts_with(folder)));
    ours.map(|process| process.cmd().join(" ".as_ref()).to_string_lossy().into_owned()).collect()
}
