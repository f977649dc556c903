//! Finding the file that a command names, and starting it.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::fs::File;
use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::{env, io};

use anyhow::{Result, bail, ensure};
use system::{EXTENSIONS, GAMES_FOLDER};
pub use system::{HOW_TO_BUILD_EXECUTABLE, is_executable, make_executable};

use super::is_same_file;

/// Where a bare name is looked for. A command with a folder is always a path from the given one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ProgramSearch {
    PathGamesFolder,
    PathFolder,
    FolderPathGames,
}

/// The absolute path of `command`: a path from `folder`, or a name on `PATH`, in `/usr/games` or in `folder`.
pub fn find_program(command: &str, folder: &Path) -> Result<PathBuf> {
    ProgramSearch::PathGamesFolder.find(command, folder)
}

impl ProgramSearch {
    pub fn find(self, command: &str, folder: &Path) -> Result<PathBuf> {
        let local = program_file(&path::absolute(folder.join(command))?);
        if !(has_folder(command) || self == Self::FolderPathGames && local.is_file()) {
            match self.on_path(command).next() {
                Some(found) => return Ok(path::absolute(found)?),
                None if local.is_file() => {}
                None => {
                    let in_games = GAMES_FOLDER.map(|it| Path::new(it).join(command)).filter(|it| is_executable(it));
                    let example = in_games.unwrap_or_else(|| Path::new(".").join(command));
                    bail!("there is no program `{command}` on PATH; give its path, such as {}", example.display());
                }
            }
        }
        ensure!(!local.is_dir(), "`{command}` is a folder; give the path of the program in it");
        ensure!(local.exists(), "`{command}` does not exist (looked for {}); check the path", local.display());
        ensure!(is_executable(&local), "`{command}` is not executable; {}", system::HOW_TO_MAKE_EXECUTABLE);
        Ok(local)
    }

    /// Returns a warning if a bare name, found as `taken`, is both a file in `folder` and another on the path.
    pub fn ambiguity(self, command: &str, folder: &Path, taken: &Path) -> Option<String> {
        let local = program_file(&path::absolute(folder.join(command)).ok()?);
        let local = Some(local).filter(|it| !has_folder(command) && it.is_file())?;
        let other = [local].into_iter().chain(self.on_path(command)).find(|other| !is_same_file(other, taken))?;
        Some(format!(
            "`{command}` names two programs: {} is taken, and not {}; give a path to choose",
            taken.display(),
            other.display()
        ))
    }

    pub(super) fn on_path(self, name: &str) -> impl Iterator<Item = PathBuf> {
        let mut folders: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
        folders.extend(GAMES_FOLDER.filter(|_| self != Self::PathFolder).map(PathBuf::from));
        folders.into_iter().map(move |folder| program_file(&folder.join(name))).filter(|it| is_executable(it))
    }
}

pub fn has_folder(command: &str) -> bool {
    command.contains(path::is_separator)
}

/// Adds the `.exe`, `.bat` or `.cmd` that a path may leave out on Windows, if there is such a file.
pub fn program_file(path: &Path) -> PathBuf {
    let mut files = EXTENSIONS.iter().map(|extension| path.with_added_extension(extension));
    files.find(|file| file.is_file()).unwrap_or_else(|| path.to_owned())
}

/// The name of a program's file without such an extension, which is then the same on every system.
pub fn program_name(path: &Path) -> Option<String> {
    let name = if has_program_extension(path) { path.file_stem() } else { path.file_name() };
    name.map(|name| name.to_string_lossy().into_owned())
}

fn has_program_extension(path: &Path) -> bool {
    path.extension().is_some_and(|it| EXTENSIONS.iter().any(|known| it.eq_ignore_ascii_case(known)))
}

/// A path that starts this very program. On Linux it does so even after a new build has replaced its file.
pub fn own_program() -> io::Result<PathBuf> {
    let running = Path::new("/proc/self/exe");
    match env::current_exe() {
        Ok(path) if path.exists() => Ok(path),
        _ if cfg!(target_os = "linux") && running.exists() => Ok(running.into()),
        other => other,
    }
}

/// A path that starts an open program even after its file was replaced or deleted, if there is one.
pub fn path_of_open_program(program: &File) -> Option<PathBuf> {
    system::path_of_open_program(program)
}

/// Tells a program that it was started by this path. Some engines look for their net beside it.
pub fn set_apparent_path(command: &mut Command, path: &Path) {
    system::set_apparent_path(command, path);
}

/// Replaces the system's error with the cause, if the program's file shows one.
pub(super) fn explain_failed_start(program: &Path, error: io::Error) -> io::Error {
    system::explain_failed_start(program, error)
}

/// Looks in a program's file for the cause, after it has started and failed.
pub fn program_flaw(program: &Path) -> Option<String> {
    system::program_flaw(program)
}
