//! A program is known by its extension, or by its first bytes.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::Command;

use windows_sys::Win32::Foundation::{ERROR_BAD_EXE_FORMAT, ERROR_EXE_MACHINE_TYPE_MISMATCH};

use super::has_program_extension;

pub const GAMES_FOLDER: Option<&str> = None;
/// std starts a batch file through `cmd.exe`, with its arguments escaped for that.
pub const EXTENSIONS: [&str; 3] = ["exe", "bat", "cmd"];
pub const HOW_TO_BUILD_EXECUTABLE: &str = "give a --build that makes an .exe, .bat or .cmd file";
pub const HOW_TO_MAKE_EXECUTABLE: &str =
    "Windows starts only .exe, .bat and .cmd files, so name a script's interpreter first, as in `python engine.py`";

pub fn is_executable(path: &Path) -> bool {
    let mut head = [0; 2];
    let mut is_binary = || File::open(path).and_then(|mut file| file.read_exact(&mut head)).is_ok() && &head == b"MZ";
    path.is_file() && (has_program_extension(path) || is_binary())
}

pub fn make_executable(_path: &Path) -> io::Result<()> {
    Ok(())
}

/// None is needed, since a running program's file cannot be overwritten or deleted.
pub fn path_of_open_program(_program: &File) -> Option<PathBuf> {
    None
}

/// A program is only ever started by its own path.
pub fn set_apparent_path(_command: &mut Command, _path: &Path) {}

pub fn explain_failed_start(program: &Path, error: io::Error) -> io::Error {
    match error.raw_os_error().map(|code| code as u32) {
        Some(ERROR_BAD_EXE_FORMAT | ERROR_EXE_MACHINE_TYPE_MISMATCH) => {
            io::Error::other(format!("{} is not a program for this machine; build it on this one", program.display()))
        }
        _ => error,
    }
}

/// The exit status names a missing DLL.
pub fn program_flaw(_program: &Path) -> Option<String> {
    None
}
