//! What a run's folder holds for the sake of its `git:` engines.

use std::fs;
use std::path::{self, Path, PathBuf};

use anyhow::Result;

use super::draft::{copy_file, create_file, unwritable};
use crate::plan::{EngineSpec, Plan};

const PROGRAMS_FOLDER: &str = "engines";

/// Where a run keeps the program of an engine with uncommitted changes, which could not be built again.
pub fn kept_program(folder: &Path, engine: &EngineSpec) -> Result<Option<PathBuf>> {
    if engine.commit.as_ref().is_none_or(|commit| commit.is_reproducible()) {
        return Ok(None);
    }
    let (programs, program) = (path::absolute(folder.join(PROGRAMS_FOLDER))?, engine.program.path()?);
    Ok(program.file_name().map(|name| programs.join(name)))
}

/// Copies those programs into a new run's folder. Such a run usually lies in the user's checkout, so git is told to
/// ignore its folder, unless that holds files of the user's own.
pub fn prepare_for_git_engines(folder: &Path, plan: &Plan) -> Result<()> {
    let engines = plan.engines();
    let is_empty = fs::read_dir(folder).is_ok_and(|mut files| files.next().is_none());
    if is_empty && engines.iter().any(|engine| engine.commit.is_some()) {
        create_file(&folder.join(".gitignore"), b"*\n")?;
    }
    for engine in engines {
        let Some(kept) = kept_program(folder, engine)? else { continue };
        fs::create_dir_all(folder.join(PROGRAMS_FOLDER)).map_err(|error| unwritable(&kept, error))?;
        copy_file(&engine.program.path()?, &kept)?;
    }
    Ok(())
}
