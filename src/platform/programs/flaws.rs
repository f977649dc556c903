//! Why a program that exists does not start. The system says "No such file or directory" of a missing interpreter.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use rustix::io::Errno;

use super::{ProgramSearch, is_executable};

/// A script's first line and the name of a binary's loader lie within this many bytes.
const HEAD_BYTES: u64 = 4096;

/// Replaces the system's error with the cause, if the program's file shows one.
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

/// Looks for the cause after a program has failed. A script that goes through `env` starts, and only then fails.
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
