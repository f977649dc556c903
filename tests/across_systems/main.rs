//! The Linux binary beside the Windows one, which Wine runs. `.ci/platforms` builds both, and names the second in
//! `HIGHLANDER_FOR_WINDOWS`.
#![allow(dead_code, unused_imports, reason = "these tests use a part of the harness")]

#[path = "../product/harness/mod.rs"]
mod harness;
#[path = "../product/cluster/server.rs"]
mod server;

mod cluster;
mod powershell;
mod runs;

use std::env;
use std::process::Command;

use harness::{Finished, HIGHLANDER, Running, Sandbox};

#[derive(Clone, Copy, Debug)]
enum System {
    Linux,
    Windows,
}

const BOTH_WAYS: [[System; 2]; 2] = [[System::Linux, System::Windows], [System::Windows, System::Linux]];

/// These flags keep the bundled engine's games short.
const QUICK: &str = "--nodes 50 --max-moves 15 --preflight off --seed 1";

fn windows_binary() -> String {
    env::var("HIGHLANDER_FOR_WINDOWS").expect("`.ci/platforms` runs these tests")
}

impl System {
    fn command(self, sandbox: &Sandbox, arguments: &str) -> Command {
        match self {
            Self::Linux => sandbox.command(HIGHLANDER, arguments),
            Self::Windows => sandbox.command("wine", &format!("'{}' {arguments}", windows_binary())),
        }
    }

    fn start(self, sandbox: &Sandbox, arguments: &str) -> Running {
        Running::of(&mut self.command(sandbox, arguments))
    }

    fn run(self, sandbox: &Sandbox, arguments: &str) -> Finished {
        self.start(sandbox, arguments).wait()
    }
}
