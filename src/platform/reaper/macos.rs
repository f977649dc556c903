//! Processes as `ps` shows them.

use std::ffi::CStr;
use std::process::Command;

use rustix::process::Pid;

/// `killall` goes by the first argument, which is set already.
pub fn set_own_name(_name: &CStr) {}

/// `variable` is `NAME=VALUE`. With `-E`, the environment follows the command, except for Apple's own programs.
pub fn processes_with(variable: &str) -> Vec<Pid> {
    let listed = Command::new("/bin/ps").args(["-x", "-E", "-ww", "-o", "pid=", "-o", "command="]).output();
    let listed = listed.map(|output| output.stdout).unwrap_or_default();
    let with_variable = |line: &str| {
        let mut words = line.split_whitespace();
        Pid::from_raw(words.next()?.parse().ok()?).filter(|_| words.any(|word| word == variable))
    };
    String::from_utf8_lossy(&listed).lines().filter_map(with_variable).collect()
}
