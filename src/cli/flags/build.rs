//! The flags that say how `git:` engines are built.

use std::path::{Component, Path, PathBuf};

use anyhow::{Result, ensure};
use clap::builder::NonEmptyStringValueParser;

use super::Switch;
use crate::build::BuildSettings;
use crate::plan::Recipe;

const HEADING: &str = "Building git: engines";

// `cli/config` reads `repo`, since it needs the repository to find `highlander.toml`.
#[derive(clap::Args)]
pub struct BuildFlags {
    /// The repository [default: that of the current folder]
    #[arg(long, value_name = "DIR", help_heading = HEADING)]
    repo: Option<PathBuf>,
    /// Run by the shell in a clean copy of the commit, to make the file {out} [default: `make -j EXE={out}`, or else
    /// Cargo's release binary]
    #[arg(long, value_name = "COMMAND", value_parser = NonEmptyStringValueParser::new(), help_heading = HEADING)]
    build: Option<String>,
    /// Where in the copy it runs [default: where the Makefile is, at the root or in src/]
    #[arg(long, value_name = "DIR", value_parser = parse_folder, help_heading = HEADING)]
    build_dir: Option<String>,
    /// Files that git ignores, such as a net, to put into the copy
    #[arg(long, value_name = "GLOB", value_parser = NonEmptyStringValueParser::new(), help_heading = HEADING)]
    build_with: Vec<String>,
    /// Run `ENGINE bench`, which must count the nodes that the commit's message gives, if it gives any
    #[arg(long, value_name = "on|off", default_value = "on", hide_possible_values = true, help_heading = HEADING)]
    bench: Switch,
}

impl BuildFlags {
    pub fn settings(&self) -> BuildSettings<'_> {
        let recipe = Recipe { command: self.build.clone(), dir: self.build_dir.clone() };
        BuildSettings { recipe, extra_files: &self.build_with, runs_bench: self.bench == Switch::On }
    }

    pub fn has_recipe(&self) -> bool {
        self.build.is_some() || self.build_dir.is_some() || !self.build_with.is_empty()
    }
}

/// A path that left the copy would build the user's checkout in place of the commit.
fn parse_folder(text: &str) -> Result<String> {
    let is_inside = Path::new(text).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
    ensure!(is_inside, "give a path from the repository's root, such as src");
    Ok(text.to_owned())
}
