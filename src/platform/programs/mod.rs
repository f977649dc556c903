//! Finding the file that a command names.

mod flaws;

use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::{env, io};

use anyhow::{Result, bail, ensure};
pub(super) use flaws::explain_failed_start;
pub use flaws::program_flaw;
use rustix::fs::{Access, access};

use super::is_same_file;

/// Debian installs its engines here, which is not on every user's `PATH`.
const GAMES_FOLDER: &str = "/usr/games";

/// Where a bare name is looked for. A command with a `/` is always a path from the given folder.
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
        let local = path::absolute(folder.join(command))?;
        if !(command.contains('/') || self == Self::FolderPathGames && local.is_file()) {
            match self.on_path(command).next() {
                Some(found) => return Ok(path::absolute(found)?),
                None if local.is_file() => {}
                None => {
                    let in_games = Some(Path::new(GAMES_FOLDER).join(command)).filter(|path| is_executable(path));
                    let example = in_games.unwrap_or_else(|| Path::new(".").join(command));
                    bail!("there is no program `{command}` on PATH; give its path, such as {}", example.display());
                }
            }
        }
        ensure!(!local.is_dir(), "`{command}` is a folder; give the path of the program in it");
        ensure!(local.exists(), "`{command}` does not exist (looked for {}); check the path", local.display());
        ensure!(is_executable(&local), "`{command}` is not executable; run `chmod +x` on it");
        Ok(local)
    }

    /// Returns a warning if a bare name, found as `taken`, is both a file in `folder` and another on the path.
    pub fn ambiguity(self, command: &str, folder: &Path, taken: &Path) -> Option<String> {
        let local = path::absolute(folder.join(command)).ok().filter(|it| !command.contains('/') && it.is_file())?;
        let other = [local].into_iter().chain(self.on_path(command)).find(|other| !is_same_file(other, taken))?;
        Some(format!(
            "`{command}` names two programs: {} is taken, and not {}; give a path to choose",
            taken.display(),
            other.display()
        ))
    }

    fn on_path(self, name: &str) -> impl Iterator<Item = PathBuf> {
        let mut folders: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
        folders.extend((self != Self::PathFolder).then(|| GAMES_FOLDER.into()));
        folders.into_iter().map(move |folder| folder.join(name)).filter(|candidate| is_executable(candidate))
    }
}

pub fn is_executable(path: &Path) -> bool {
    path.is_file() && access(path, Access::EXEC_OK).is_ok()
}

/// A path that starts this very program, even after a new build has replaced its file in the middle of a run.
pub fn own_program() -> io::Result<PathBuf> {
    let running = Path::new("/proc/self/exe");
    match env::current_exe() {
        Ok(path) if path.exists() => Ok(path),
        _ if running.exists() => Ok(running.into()),
        other => other,
    }
}

/// The command that has the system's shell run a script.
pub fn shell(script: &str) -> Command {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", script]);
    command
}
