//! Merges commits without touching the user's repository: the new objects go to a folder in the cache.

use std::fs;
use std::sync::Arc;

use anyhow::{Context, Result, bail};

use super::Repository;
use super::cache::Cache;
use super::git::{complaint, output};
use crate::plan::Commit;

/// The exit status of `git merge-tree` for a conflict, and that of any git command for flags that it does not know.
const CONFLICT: i32 = 1;
const UNKNOWN_FLAGS: i32 = 129;
/// With these, the same merge is the same commit each time, whatever the user's git settings.
const IDENTITY: [(&str, &str); 3] = [("NAME", "Highlander"), ("EMAIL", "highlander@invalid"), ("DATE", "@0 +0000")];

pub(super) struct Merged {
    pub id: String,
    pub tree: String,
}

impl Repository {
    /// Returns the same repository, with a place of its own for what merges write.
    pub(super) fn for_merges(&self, cache: &Cache) -> Result<Self> {
        let folder = cache.scratch_folder()?;
        fs::create_dir(folder.path().join("info"))?;
        fs::write(folder.path().join("info/alternates"), self.objects().as_os_str().as_encoded_bytes())?;
        Ok(Self { merge_objects: Some(Arc::new(folder)), ..self.clone() })
    }

    /// Merges into a commit those that it lists. The inner error says where they conflict.
    pub(super) fn merge(&self, commit: &Commit) -> Result<Result<Merged, String>> {
        let mut merged = Merged { id: commit.id.clone(), tree: commit.tree.clone() };
        for other in &commit.merged {
            let flags = ["merge-tree", "--write-tree", "--name-only", "--no-messages"];
            let result = self.git().args(flags).args([&merged.id, other]).output().context("cannot run `git`")?;
            let text = String::from_utf8_lossy(&result.stdout);
            let (tree, files) = text.split_once('\n').unwrap_or_default();
            match result.status.code() {
                Some(0) => {}
                Some(CONFLICT) if !tree.is_empty() => return Ok(Err(Vec::from_iter(files.lines()).join(", "))),
                Some(UNKNOWN_FLAGS) => bail!("merging branches needs git 2.38 or later; upgrade git"),
                _ => return Err(complaint(&result)),
            }
            let mut git = self.git();
            for role in ["AUTHOR", "COMMITTER"] {
                git.envs(IDENTITY.map(|(field, value)| (format!("GIT_{role}_{field}"), value)));
            }
            git.args(["commit-tree", "--no-gpg-sign", "-m", "Merge", "-p", &merged.id, "-p", other, tree]);
            merged = Merged { id: output(&mut git)?, tree: tree.to_owned() };
        }
        Ok(Ok(merged))
    }
}
