//! Finding the file that a command names.

use std::path::{self, Path, PathBuf};
use std::{env, io};

use anyhow::{Result, ensure};
use rustix::fs::{Access, access};

/// Debian installs its engines here, which is not on every user's `PATH`.
const GAMES_FOLDER: &str = "/usr/games";

/// The absolute path of `command`: a path from `folder`, or a name on `PATH` or in `folder`.
pub fn find_program(command: &str, folder: &Path) -> Result<PathBuf> {
    let local = path::absolute(folder.join(command))?;
    if !command.contains('/') {
        let search = env::var_os("PATH").unwrap_or_default();
        let mut candidates = env::split_paths(&search).chain([GAMES_FOLDER.into()]).map(|folder| folder.join(command));
        if let Some(found) = candidates.find(|candidate| is_executable(candidate)) {
            return Ok(path::absolute(found)?);
        }
        ensure!(local.is_file(), "there is no program `{command}` on PATH; give its path, such as ./{command}");
    }
    ensure!(!local.is_dir(), "`{command}` is a folder; give the path of the program in it");
    ensure!(local.exists(), "`{command}` does not exist (looked for {}); check the path", local.display());
    ensure!(is_executable(&local), "`{command}` is not executable; run `chmod +x` on it");
    Ok(local)
}

fn is_executable(path: &Path) -> bool {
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
