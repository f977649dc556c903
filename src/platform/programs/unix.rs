//! Permission bits, `#!` lines and loaders.

use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind, Read};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{FileExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{self, Command};

use rustix::fs::{Access, access};
use rustix::io::Errno;

use super::ProgramSearch;

/// Debian installs its engines here, which is not on every user's `PATH`.
pub const GAMES_FOLDER: Option<&str> = Some("/usr/games");
pub const EXTENSIONS: [&str; 0] = [];
pub const HOW_TO_MAKE_EXECUTABLE: &str = "run `chmod +x` on it";
pub const HOW_TO_BUILD_EXECUTABLE: &str = "add `&& chmod +x {out}` to --build";
/// A script's first line and the name of a binary's loader lie within this many bytes.
const HEAD_BYTES: u64 = 4096;

pub fn is_executable(path: &Path) -> bool {
    path.is_file() && access(path, Access::EXEC_OK).is_ok()
}

pub fn make_executable(path: &Path) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(0o700))
}

/// Only Linux has such a path. A script has none, since it could not find the files beside it.
pub fn path_of_open_program(program: &File) -> Option<PathBuf> {
    let mut head = [0; 4];
    program.read_exact_at(&mut head, 0).ok()?;
    let path = PathBuf::from(format!("/proc/{}/fd/{}", process::id(), program.as_raw_fd()));
    (&head == b"\x7fELF" && path.exists()).then_some(path)
}

pub fn set_apparent_path(command: &mut Command, path: &Path) {
    command.arg0(path);
}

/// The system says "No such file or directory" of a missing interpreter.
pub fn explain_failed_start(program: &Path, error: io::Error) -> io::Error {
    let is_unknown_format = Errno::from_io_error(&error) == Some(Errno::NOEXEC);
    if !is_unknown_format && !matches!(error.kind(), ErrorKind::NotFound | ErrorKind::PermissionDenied) {
        return error;
    }
    let unknown_format = || {
        let advice = "a script must begin with a line such as `#!/bin/sh`, with no byte order mark";
        is_unknown_format.then(|| format!("{} is not a program for this machine; {advice}", program.display()))
    };
    match program_flaw(program).or_else(unknown_format) {
        Some(flaw) => io::Error::new(error.kind(), flaw),
        None => error,
    }
}

/// A script that goes through `env` starts, and only then fails.
pub fn program_flaw(program: &Path) -> Option<String> {
    let mut head = Vec::new();
    File::open(program).ok()?.take(HEAD_BYTES).read_to_end(&mut head).ok()?;
    let head = String::from_utf8_lossy(&head);
    let flaw = match head.strip_prefix("#!") {
        Some(script) => script_flaw(script.split('\n').next()?),
        None => missing_loader(head.strip_prefix("\x7fELF")?),
    };
    Some(format!("{} {}", program.display(), flaw?))
}

fn script_flaw(first_line: &str) -> Option<String> {
    if first_line.contains('\r') {
        return Some("has Windows line ends (CRLF), which spoil its `#!` line; save it with LF line ends".to_owned());
    }
    let mut words = first_line.split_whitespace();
    let interpreter = words.next()?;
    let missing = if !is_executable(Path::new(interpreter)) {
        interpreter
    } else if interpreter.ends_with("/env") {
        let name = words.find(|&word| word != "-S" && !word.contains('=')).filter(|word| !word.starts_with('-'))?;
        ProgramSearch::PathFolder.on_path(name).next().is_none().then_some(name)?
    } else {
        return None;
    };
    let missing = missing.escape_debug();
    Some(format!("needs the interpreter `{missing}`, which is missing or cannot be run; correct its `#!` line"))
}

fn missing_loader(header: &str) -> Option<String> {
    let loader = header.split('\0').find(|text| text.starts_with('/') && text.contains("/ld"))?;
    let advice = "it was built for another system, so build it on this one";
    (!Path::new(loader).exists()).then(|| format!("needs the missing loader `{}`; {advice}", loader.escape_debug()))
}
