//! Processes as `/proc` shows them.

use std::ffi::CStr;
use std::fs;

use rustix::process::Pid;

pub fn set_own_name(name: &CStr) {
    let _ = rustix::thread::set_name(name);
}

/// `variable` is `NAME=VALUE`.
pub fn processes_with(variable: &str) -> Vec<Pid> {
    let with_variable = fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(|entry| {
        let pid = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
        let environment = fs::read(entry.path().join("environ")).ok()?;
        environment.split(|&byte| byte == 0).any(|entry| entry == variable.as_bytes()).then_some(pid)
    });
    with_variable.collect()
}
