//! How the copy of a commit is built: by which command, in which folder, and which file is then the engine.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use toml::Table;

use crate::plan::Recipe;
use crate::platform::{HOW_TO_BUILD_EXECUTABLE, copy_program_command, is_executable, make_command, program_file};

/// This stands for the name of the file that the command must make.
const OUT: &str = "{out}";
const CARGO: &str = "cargo build --release";
/// `make` finds only these spellings by itself, in this order.
const MAKEFILES: [&str; 3] = ["GNUmakefile", "makefile", "Makefile"];
const CARGO_MANIFEST: &str = "Cargo.toml";

/// A recipe with its defaults filled in.
pub struct BuildCommand {
    /// It still holds `{out}`.
    pub text: String,
    pub folder: PathBuf,
}

impl BuildCommand {
    pub fn choose(recipe: &Recipe, copy: &Path) -> Result<Self> {
        let folder = match &recipe.dir {
            Some(dir) => copy.join(dir),
            None => default_folder(copy),
        };
        let dir = recipe.dir.as_deref().unwrap_or_default();
        ensure!(folder.is_dir(), "it has no folder `{dir}`; give --build-dir as a path from the repository's root");
        let make = || format!("{} -j EXE={OUT}", make_command());
        let text = match (&recipe.command, makefile(&folder)) {
            (Some(command), _) => command.clone(),
            (None, Some(name)) if MAKEFILES.contains(&&*name) => make(),
            (None, Some(name)) => format!("{} -f {name}", make()),
            (None, None) if folder.join(CARGO_MANIFEST).is_file() => CARGO.to_owned(),
            (None, None) => {
                let place = if dir.is_empty() { "at its root or in src/".to_owned() } else { format!("in `{dir}`") };
                bail!("it has no Makefile {place}, and no Cargo.toml; give --build-dir, or a --build that makes {OUT}")
            }
        };
        Ok(Self { text, folder })
    }

    pub fn script(&self, out: &str) -> String {
        self.text.replace(OUT, out)
    }

    /// A command without `{out}` in a folder with a `Cargo.toml` makes Cargo's release binary.
    pub fn is_of_cargo(&self) -> bool {
        !self.text.contains(OUT) && self.folder.join(CARGO_MANIFEST).is_file()
    }

    pub fn target_folder(&self) -> PathBuf {
        self.folder.join("target")
    }

    /// Returns the program that the command has made. An error is the end of a sentence about the command.
    pub fn program(&self, out: &str) -> Result<PathBuf> {
        if self.is_of_cargo() {
            return self.cargo_binary();
        }
        let path = program_file(&self.folder.join(out));
        ensure!(
            path.is_file(),
            "made no file {OUT} (`{out}`); give a --build that does, such as '{make} -j build EXE={OUT}' or \
             '{make} -j && {copy}'",
            make = make_command(),
            copy = copy_program_command("myengine", OUT)
        );
        ensure!(is_executable(&path), "made a file that is not executable; {HOW_TO_BUILD_EXECUTABLE}");
        Ok(path)
    }

    /// Of several binaries, it takes the one that `cargo run` would, or else the one that is named like the package.
    fn cargo_binary(&self) -> Result<PathBuf> {
        // A build for a named target has one more level of folders.
        let targets = [self.target_folder()].into_iter().chain(paths_in(&self.target_folder()));
        let binaries: Vec<_> =
            targets.flat_map(|it| paths_in(&it.join("release"))).filter(|it| is_binary(it)).collect();
        let manifest: Table = fs::read_to_string(self.folder.join(CARGO_MANIFEST))?.parse().unwrap_or_default();
        let named = ["default-run", "name"].into_iter().find_map(|key| {
            let name = manifest.get("package")?.get(key)?.as_str()?;
            binaries.iter().find(|binary| binary.file_stem() == Some(name.as_ref()))
        });
        let only = binaries.first().filter(|_| binaries.len() == 1);
        only.or(named).cloned().with_context(|| {
            let copy = copy_program_command("target/release/NAME", OUT);
            let what = if binaries.is_empty() { "no release binary" } else { "several binaries" };
            format!("made {what}; name the engine with --build '{CARGO} && {copy}'")
        })
    }
}

/// The folder of the Makefile, which is the root or `src`, or else the root.
fn default_folder(copy: &Path) -> PathBuf {
    let sources =
        paths_in(copy).into_iter().filter(|it| it.file_name().is_some_and(|it| it.eq_ignore_ascii_case("src")));
    let mut folders = [copy.to_owned()].into_iter().chain(sources);
    folders.find(|folder| makefile(folder).is_some()).unwrap_or_else(|| copy.to_owned())
}

/// Returns the name of the folder's Makefile, in whatever letter case it has.
fn makefile(folder: &Path) -> Option<String> {
    let names = paths_in(folder).into_iter().filter_map(|path| Some(path.file_name()?.to_str()?.to_owned()));
    let names = names.filter(|name| MAKEFILES.iter().any(|it| it.eq_ignore_ascii_case(name)));
    names.min_by_key(|name| !MAKEFILES.contains(&name.as_str()))
}

/// Shared libraries are executable too.
fn is_binary(path: &Path) -> bool {
    is_executable(path) && path.extension().is_none_or(|it| it != std::env::consts::DLL_EXTENSION)
}

fn paths_in(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}
