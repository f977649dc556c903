//! Questions to the user's repository. None of them changes it.

use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use anyhow::{Context, Error, Result, anyhow, ensure};

use super::cache::WorkFolder;
use super::git::{git_in, output};
use crate::plan::{Commit, WORKING_TREE};
use crate::text::{did_you_mean, excerpt};

#[derive(Clone)]
pub struct Repository {
    /// The top of the working tree or, if there is none, the git directory.
    pub root: PathBuf,
    pub(super) git_dir: PathBuf,
    /// The objects lie here. It differs from `git_dir` in a linked worktree.
    pub(super) common_dir: PathBuf,
    /// If this is set, git writes new objects here, and finds the user's through it.
    pub(super) merge_objects: Option<Arc<WorkFolder>>,
}

impl Repository {
    /// Opens the repository that holds `folder`.
    pub fn open(folder: &Path) -> Result<Self> {
        let folder = path::absolute(folder)?;
        let path = |flag| output(git_in(&folder).args(["rev-parse", flag])).map(|path| folder.join(path));
        let git_dir = path("--absolute-git-dir").with_context(|| {
            format!(
                "a `git:` engine needs a repository, and none can be opened in {}; \
                 run this in the engine's checkout, or name that with --repo",
                folder.display()
            )
        })?;
        let root = path("--show-toplevel").unwrap_or_else(|_| git_dir.clone());
        Ok(Self { root, git_dir, common_dir: path("--git-common-dir")?, merge_objects: None })
    }

    pub(super) fn git(&self) -> Command {
        self.git_in(&self.root)
    }

    pub(super) fn git_in(&self, folder: &Path) -> Command {
        let mut git = git_in(folder);
        git.envs(self.merge_objects.as_ref().map(|objects| ("GIT_OBJECT_DIRECTORY", objects.path())));
        git
    }

    pub(super) fn objects(&self) -> PathBuf {
        self.merge_objects.as_ref().map_or_else(|| self.common_dir.join("objects"), |it| it.path().to_owned())
    }

    /// Returns the commit that a ref leads to now, and its message. That of the working tree is `HEAD`.
    pub(super) fn resolve(&self, reference: &str) -> Result<(Commit, String)> {
        let id = if reference == WORKING_TREE {
            let root = self.root.display();
            ensure!(self.root != self.git_dir, "{root} has no working tree for `git:.`; name a branch or a commit");
            self.commit_id("HEAD").with_context(|| format!("{root} has no commit yet; make one to test `git:.`"))?
        } else {
            self.refuse_ambiguous(reference)?;
            self.commit_id(reference).ok_or_else(|| self.unknown(reference))?
        };
        let format = ["--format=%T%x00%s%x00%B", "--encoding=UTF-8", "--no-show-signature"];
        let fields = output(self.git().args(["log", "-1"]).args(format).args([&id, "--"]))?;
        let mut fields = fields.splitn(3, '\0').map(String::from);
        let [tree, subject, message] = [(); 3].map(|()| fields.next().unwrap_or_default());
        let (reference, repository) = (reference.to_owned(), self.root.clone());
        Ok((Commit { reference, repository, id, subject, tree, ..Commit::default() }, message))
    }

    /// The name is resolved before it is peeled, since a suffix would become part of a name such as `:/text`.
    pub(super) fn commit_id(&self, name: &str) -> Option<String> {
        let object = |name: &str| output(self.git().args(["rev-parse", "--verify", "--quiet", name])).ok();
        let found = if name.starts_with(['-', '^']) { None } else { object(name) };
        object(&format!("{}^{{commit}}", found?))
    }

    /// Git would take the tag, whereas a user who tests a patch means the branch.
    fn refuse_ambiguous(&self, name: &str) -> Result<()> {
        let [branch, tag] = ["heads", "tags"].map(|kind| self.commit_id(&format!("refs/{kind}/{name}")));
        let differ = branch.zip(tag).is_some_and(|(branch, tag)| branch != tag);
        ensure!(!differ, "`{name}` is both a branch and a tag; write `git:heads/{name}` or `git:tags/{name}`");
        Ok(())
    }

    fn unknown(&self, reference: &str) -> Error {
        let names = output(self.git().args(["for-each-ref", "--format=%(refname:short)"])).unwrap_or_default();
        let fix = match did_you_mean(reference, names.lines()) {
            Some(near) => format!("did you mean `git:{near}`?"),
            None => "`git branch --all` lists the branches, and `git:.` is the working tree".to_owned(),
        };
        anyhow!("{} has no branch, tag or commit `{}`; {fix}", self.root.display(), excerpt(reference))
    }

    /// The ids of the commits in the history of `commit` that are not in that of `other`.
    pub fn commits_beyond(&self, commit: &Commit, other: &Commit) -> Result<Vec<String>> {
        let ids = output(self.git().args(["rev-list", &commit.id, "--not", &other.id, "--"]))?;
        Ok(ids.lines().map(String::from).collect())
    }
}
