//! Files from the user's working tree that a build needs. They are copied at once, so that the user can go on editing.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::Repository;
use super::cache::{Cache, WorkFolder};
use super::git::{entries, git_in};
use crate::journal::RECORDS_FILE;
use crate::plan::SourceFile;
use crate::run::folder::draft::copy_into;
use crate::trial::hash_file;

const MAX_UNCOMMITTED_BYTES: u64 = 1 << 30;

#[derive(Default)]
pub struct Snapshot {
    /// The paths that were asked for, in order. Those that are not among `files` have been deleted.
    pub paths: Vec<String>,
    pub files: Vec<SourceFile>,
    folder: Option<WorkFolder>,
}

impl Snapshot {
    /// Takes all that differs from `HEAD`, with new files that git does not ignore, but without Highlander's runs.
    pub fn of_uncommitted_files(repository: &Repository, cache: &Cache) -> Result<Self> {
        let (root, mut paths) = (&repository.root, BTreeSet::new());
        let status =
            ["status", "--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=none"];
        for entry in entries(repository.git().args(status))? {
            let (state, path) = entry.split_at_checked(3).context("git's status cannot be read")?;
            let mut folders = Path::new(path).ancestors().skip(1).filter(|folder| *folder != Path::new(""));
            let is_of_run = state == "?? " && folders.any(|folder| root.join(folder).join(RECORDS_FILE).exists());
            if !is_of_run {
                add_with_submodule(root, path, &mut paths)?;
            }
        }
        refuse_too_much(root, &paths)?;
        Self::take(root, paths, cache)
    }

    /// Takes the files that the patterns of `--build-with` match.
    pub fn of_patterns(repository: &Repository, patterns: &[String], cache: &Cache) -> Result<Self> {
        let (root, mut paths) = (&repository.root, BTreeSet::new());
        for pattern in patterns {
            let mut found = entries(repository.git().args(["ls-files", "-z", "--others", "--cached", "--", pattern]))
                .with_context(|| format!("in --build-with {pattern}"))?;
            found.retain(|path| root.join(path).is_file());
            ensure!(
                !found.is_empty(),
                "--build-with `{pattern}` matches no file; give its path from {}, or a pattern such as '*.nnue'",
                root.display()
            );
            paths.extend(found);
        }
        Self::take(root, paths, cache)
    }

    /// A link to a file is taken as that file. Any other link counts as deleted.
    pub fn take(root: &Path, paths: BTreeSet<String>, cache: &Cache) -> Result<Self> {
        if paths.is_empty() {
            return Ok(Self::default());
        }
        let (folder, mut files) = (cache.scratch_folder()?, Vec::new());
        for path in paths.iter().filter(|path| root.join(path).is_file()) {
            let (original, copy) = (root.join(path), folder.path().join(path));
            let sha256 = copy_with_time(&original, &copy).and_then(|()| hash_file(&copy));
            let sha256 = sha256.with_context(|| format!("cannot copy {}", original.display()))?;
            files.push(SourceFile { path: path.clone(), sha256 });
        }
        Ok(Self { paths: paths.into_iter().collect(), files, folder: Some(folder) })
    }

    /// Deletes the commit's own version of each path from its copy.
    pub fn remove_from(&self, copy: &Path) -> io::Result<()> {
        for path in self.paths.iter().map(|path| copy.join(path)) {
            match fs::symlink_metadata(&path) {
                Ok(found) if found.is_dir() => fs::remove_dir_all(&path)?,
                Ok(_) => fs::remove_file(&path)?,
                Err(_) => {}
            }
        }
        Ok(())
    }

    /// Adds the files that the copy lacks. A commit that has a net of its own must play with that net.
    pub fn add_to(&self, copy: &Path) -> io::Result<()> {
        let Some(folder) = &self.folder else { return Ok(()) };
        let mut missing = self.files.iter().filter(|file| !copy.join(&file.path).exists());
        missing.try_for_each(|file| copy_with_time(&folder.path().join(&file.path), &copy.join(&file.path)))
    }
}

/// A submodule that has changed is taken whole. Git ends the name of any other nested repository with a slash.
fn add_with_submodule(root: &Path, path: &str, paths: &mut BTreeSet<String>) -> Result<()> {
    ensure!(!path.contains(char::REPLACEMENT_CHARACTER), "the name of {path} is not UTF-8; rename or ignore that file");
    if path.ends_with('/') {
        return Ok(());
    }
    paths.insert(path.to_owned());
    let folder = root.join(path);
    if folder.join(".git").exists() && !folder.is_symlink() {
        for file in entries(git_in(&folder).args(["ls-files", "-z", "--cached", "--others", "--exclude-standard"]))? {
            add_with_submodule(root, &format!("{path}/{file}"), paths)?;
        }
    }
    Ok(())
}

fn refuse_too_much(root: &Path, paths: &BTreeSet<String>) -> Result<()> {
    let sizes: Vec<_> =
        paths.iter().map(|path| (fs::metadata(root.join(path)).map_or(0, |it| it.len()), path)).collect();
    let (total, largest) = (sizes.iter().map(|(bytes, _)| bytes).sum::<u64>(), sizes.iter().max());
    ensure!(
        total <= MAX_UNCOMMITTED_BYTES,
        "the uncommitted files are over the limit of 1 GiB, and the largest is {}; \
         add what the build does not need to .gitignore",
        largest.map_or("", |(_, path)| path)
    );
    Ok(())
}

/// The time is kept, so that `make` sees that a stale object file is older than its source.
fn copy_with_time(original: &Path, copy: &Path) -> io::Result<()> {
    copy.parent().map_or(Ok(()), fs::create_dir_all)?;
    let (modified, copy) = (fs::metadata(original)?.modified()?, File::create(copy)?);
    copy_into(original, &copy)?;
    copy.set_modified(modified)
}
