//! A repository of a small C engine, which has a bench and otherwise becomes the mock.

use std::fs;
use std::ops::Deref;
use std::path::PathBuf;

use serde_json::Value;

use crate::harness::{Finished, SHORT_GAMES, Sandbox, installed};

/// `settings.h` defines `SKILL` and `BENCH`. The variable `OTHER_CPU` makes the engine die or miscount.
const ENGINE: &str = r#"
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include "settings.h"

int main(int count, char **words) {
    if (getenv("OTHER_CPU") && !strcmp(getenv("OTHER_CPU"), "dies")) raise(SIGILL);
    if (count > 1 && !strcmp(words[1], "bench")) {
        printf("info depth 9 nodes 77 nps 11\n");
        fflush(stdout);
        fprintf(stderr, "%d nodes 2500000 nps\n", BENCH + (getenv("OTHER_CPU") != NULL));
        return 0;
    }
    return execl(MOCK, "mock", SKILL, NULL);
}
"#;

const GIT_CONFIG: &str = "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n";

/// The sandbox's own folder is the checkout. `main` plays worse than `patch`, which has another bench.
pub struct Repository(Sandbox);

impl Deref for Repository {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.0
    }
}

impl Repository {
    /// Returns `None`, and so skips the test, if a tool is missing.
    pub fn new() -> Option<Self> {
        let sandbox = Sandbox::new();
        Self::fill(&sandbox).map(|()| Self(sandbox))
    }

    pub fn fill(sandbox: &Sandbox) -> Option<()> {
        ["git", "make", "cc"].into_iter().try_for_each(|program| installed(program).map(drop))?;
        sandbox.write(".gitconfig", GIT_CONFIG);
        sandbox.write(".gitignore", "/mock\n/.gitconfig\n/*.log\n*.net\n");
        sandbox.write("engine.c", ENGINE.replace("MOCK", &format!("{:?}", sandbox.path("mock"))));
        let log = sandbox.path("builds.log");
        sandbox.write("Makefile", format!("all:\n\techo '$(EXE)' >> {log:?}\n\t$(CC) engine.c -o $(EXE)\n"));
        sandbox.write("settings.h", settings(70, "1000"));
        sandbox.shell("git init -q && git add -A && git commit -qm 'The base' -m 'Bench: 1000'").exits(0);
        sandbox.write("settings.h", settings(100, "2000"));
        sandbox.shell("git checkout -qb patch && git commit -qam 'Play well' -m 'BENCH : 2,000'").exits(0);
        Some(())
    }

    #[track_caller]
    pub fn git(&self, arguments: &str) -> String {
        self.shell(&format!("git {arguments}")).exits(0).stdout.trim().to_owned()
    }

    /// Commits all changes to the present branch.
    #[track_caller]
    pub fn commit(&self, message: &str) {
        self.write(".git/message", message);
        self.git("add -A && git commit -q --allow-empty -F .git/message");
    }

    pub fn set_bench(&self, prelude: &str, expression: &str) {
        self.write("settings.h", format!("{prelude}\n{}", settings(100, expression)));
    }

    /// Plays one short pair.
    pub fn play(&self, arguments: &str) -> Finished {
        self.run(&format!("match {arguments} {SHORT_GAMES} --games 2 --json"))
    }

    #[track_caller]
    pub fn first_engine(&self, arguments: &str) -> Value {
        self.play(arguments).exits(0).json()["engines"][0].clone()
    }

    /// How often the Makefile has run.
    pub fn builds(&self) -> usize {
        fs::read_to_string(self.path("builds.log")).unwrap_or_default().lines().count()
    }

    pub fn cached_programs(&self) -> Vec<PathBuf> {
        let found = self.shell("find cache -mindepth 4 -maxdepth 4 -name 'engine-*'").stdout;
        found.lines().map(|line| self.path(line)).collect()
    }

    /// Asserts that the command is refused as bad input, and leaves no run.
    #[track_caller]
    pub fn refuses(&self, arguments: &str) -> Finished {
        let finished = self.play(&format!("{arguments} --out refused")).exits(2);
        assert!(!self.path("refused").exists());
        finished
    }
}

fn settings(skill: u32, bench: &str) -> String {
    format!("#define SKILL \"skill={skill}\"\n#define BENCH ({bench})\n")
}
