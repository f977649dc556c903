//! Runs the `git` program. It gets every ref and path as an argument, so none is ever part of a shell's text.

use std::path::Path;
use std::process::{Command, Output};

use anyhow::{Context, Error, Result, anyhow, ensure};

/// Git sets these for its hooks and aliases. They would turn what is done in a copy on the user's own repository.
const LOCATION_VARIABLES: [&str; 6] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX"];
/// With these settings, git runs no hook and writes no file that we did not ask for. The last one lets Git for Windows
/// write deep paths in the cache.
const SETTINGS: [&str; 4] =
    ["core.hooksPath=/dev/null", "core.fsmonitor=", "core.splitIndex=false", "core.longpaths=true"];

pub fn git_in(folder: &Path) -> Command {
    let mut git = Command::new("git");
    // Without optional locks, `git status` does not refresh the user's index.
    git.arg("-C").arg(folder).env("GIT_OPTIONAL_LOCKS", "0").env("LC_ALL", "C");
    git.args(SETTINGS.into_iter().flat_map(|setting| ["-c", setting]));
    forget_repository(&mut git);
    git
}

/// Lets any git that the command starts find its repository by its working directory.
pub fn forget_repository(command: &mut Command) {
    for variable in LOCATION_VARIABLES {
        command.env_remove(variable);
    }
}

/// Returns the command's stdout without its last line break. If it fails, the error is what git said.
pub fn output(git: &mut Command) -> Result<String> {
    let output = git.output().context("cannot run `git`; install it, or give the path of a built engine")?;
    ensure!(output.status.success(), complaint(&output));
    let text = String::from_utf8_lossy(&output.stdout);
    Ok(text.strip_suffix('\n').unwrap_or(&text).to_owned())
}

pub fn complaint(output: &Output) -> Error {
    anyhow!("git says: {}", String::from_utf8_lossy(&output.stderr).trim().trim_start_matches("fatal: "))
}

/// Returns the entries of a list that the command prints with `-z`.
pub fn entries(git: &mut Command) -> Result<Vec<String>> {
    Ok(output(git)?.split_terminator('\0').map(String::from).collect())
}
