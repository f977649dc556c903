//! Makes a clean copy of a commit with its submodules, without touching the user's checkout, index or branches.

use std::fs::{self, File};
use std::path::Path;

use anyhow::{Context, Result};

use super::Repository;
use super::git::{entries, git_in, output};

const SUBMODULE_MODE: &str = "160000 commit ";

impl Repository {
    /// `copy` is the absolute path of an empty folder.
    pub(super) fn copy_commit(&self, commit: &str, copy: &Path) -> Result<()> {
        self.start_repository(commit, copy)?;
        // The user's repository writes the files, because only it knows its filters, such as LFS, and can fetch what
        // a partial clone lacks.
        let mut git = self.git_in(copy);
        git.env("GIT_DIR", &self.git_dir).env("GIT_WORK_TREE", copy).env("GIT_INDEX_FILE", copy.join(".git/index"));
        output(git.args(["read-tree", "--reset", "-u", "--no-recurse-submodules", "--no-sparse-checkout", commit]))?;
        for (name, path) in submodules(copy) {
            self.copy_submodule(commit, &name, &path, copy)
                .with_context(|| format!("cannot check out the submodule `{path}`"))?;
        }
        Ok(())
    }

    /// Many builds ask git for their version, so the copy is a repository. It borrows the objects and has the tags.
    fn start_repository(&self, commit: &str, copy: &Path) -> Result<()> {
        let (own, hash) = (copy.join(".git"), if commit.len() == 64 { "sha256" } else { "sha1" });
        output(git_in(copy).env("GIT_DEFAULT_HASH", hash).args(["init", "--quiet", "--template="]))?;
        fs::write(own.join("objects/info/alternates"), self.objects().as_os_str().as_encoded_bytes())?;
        if self.common_dir.join("shallow").exists() {
            fs::copy(self.common_dir.join("shallow"), own.join("shallow"))?;
        }
        let tags = ["for-each-ref", "--format=create %(refname) %(objectname)", "refs/tags"];
        output(self.git().args(tags).stdout(File::create(own.join("tags-to-create"))?))?;
        output(git_in(copy).args(["update-ref", "--stdin"]).stdin(File::open(own.join("tags-to-create"))?))?;
        output(git_in(copy).args(["update-ref", "--no-deref", "HEAD", commit])).map(drop)
    }

    /// The user's own clone of a submodule comes first: it needs no network, and has commits that were never pushed.
    fn copy_submodule(&self, commit: &str, name: &str, path: &str, copy: &Path) -> Result<()> {
        let listed = entries(self.git().args(["--literal-pathspecs", "ls-tree", "-z", commit, "--", path]))?;
        let wanted = listed.first().and_then(|entry| entry.strip_prefix(SUBMODULE_MODE)?.split_once('\t'));
        let Some((wanted, path)) = wanted else { return Ok(()) };
        let clones = [&self.git_dir, &self.common_dir].map(|folder| folder.join("modules").join(name));
        let mut clones = [self.root.join(path)].into_iter().chain(clones).filter_map(|it| Self::open(&it).ok());
        match clones.find(|clone| clone.commit_id(wanted).is_some()) {
            Some(clone) => clone.copy_commit(wanted, &copy.join(path)),
            None => self.fetch_submodule(name, path, copy),
        }
    }

    fn fetch_submodule(&self, name: &str, path: &str, copy: &Path) -> Result<()> {
        let setting = |key: &str| output(self.git().args(["config", "--get", key])).ok();
        let set = |key: &str, value: String| output(git_in(copy).args(["config", "--", key, &value]));
        // A relative URL starts at the origin, and the user may have replaced the URL altogether.
        let (origin, url) = ("remote.origin.url", format!("submodule.{name}.url"));
        set(origin, setting(origin).unwrap_or_else(|| self.root.display().to_string()))?;
        setting(&url).map(|value| set(&url, value)).transpose()?;
        // By default git takes no submodule from a local path, as a guard against commits that nobody trusts. This
        // commit's build is about to run.
        let local_paths = setting("protocol.file.allow").unwrap_or_else(|| "always".to_owned());
        let mut git = git_in(copy);
        git.args(["-c", &format!("protocol.file.allow={local_paths}")]);
        output(git.args(["submodule", "--quiet", "update", "--init", "--recursive", "--checkout", "--", path]))
            .map(drop)
    }
}

/// Returns the name and the path of each submodule that `.gitmodules` lists.
fn submodules(copy: &Path) -> Vec<(String, String)> {
    let query = ["config", "-z", "--file", ".gitmodules", "--get-regexp", r"^submodule\..*\.path$"];
    let submodule = |entry: String| {
        let (key, path) = entry.split_once('\n')?;
        Some((key.strip_prefix("submodule.")?.strip_suffix(".path")?.to_owned(), path.to_owned()))
    };
    // Git fails if there is no such file or key.
    entries(git_in(copy).args(query)).unwrap_or_default().into_iter().filter_map(submodule).collect()
}
