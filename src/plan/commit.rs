//! Where a `git:` engine came from: enough to say what played, and to build it again.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// What follows `git:` to name the working tree.
pub const WORKING_TREE: &str = ".";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Commit {
    /// The ref as it was typed after `git:`. It may lead to another commit by now.
    pub reference: String,
    pub repository: PathBuf,
    pub id: String,
    pub subject: String,
    /// The ids of the commits that were merged into this one, in that order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub merged: Vec<String>,
    /// The id of the tree that was built, after any merges.
    pub tree: String,
    /// The files in which the working tree differed from the commit, if the working tree was built.
    pub uncommitted_files: Vec<String>,
    pub recipe: Recipe,
    /// The files that `--build-with` put into the copy.
    pub extra_files: Vec<SourceFile>,
    /// The command that built it, which is a default unless the recipe has one.
    pub command: String,
    pub bench: Option<Bench>,
}

/// The user's `--build` and `--build-dir`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Recipe {
    pub command: Option<String>,
    pub dir: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SourceFile {
    /// The path starts at the repository's root.
    pub path: String,
    pub sha256: String,
}

/// The result of `ENGINE bench`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bench {
    pub nodes: u64,
    pub nps: u64,
}

impl Commit {
    pub fn short_id(&self) -> String {
        format!("{:.10}", self.id)
    }

    /// An engine with uncommitted changes cannot be built again, so its run keeps the program.
    pub fn is_reproducible(&self) -> bool {
        self.uncommitted_files.is_empty()
    }
}
