//! Measures how much later play begins with two `git:` engines from the cache than with the same programs as files.

use std::fs;
use std::path::Path;

use anyhow::Result;

use crate::workspace::{Workspace, quantile};

const ENGINE: &str = env!("CARGO_BIN_EXE_highlander-engine");
/// The programs are padded to the size of an engine with a large net inside, since each start hashes them.
const MEGABYTES: u32 = 120;
const REPOSITORY: &str = "git init -q -b main; git config user.name Bench; git config user.email bench@example.com
    git add Makefile; git commit -qm Base; git checkout -qb patch; echo '# Patch' >> Makefile; git commit -qam Patch
    make EXE=base; make EXE=patch";
const ONE_PAIR: &str = "--nodes 1 --max-moves 1 --games 2";

pub fn cached_builds(workspace: &Workspace, rounds: usize) -> Result<()> {
    workspace.clear()?;
    let makefile = format!("all:\n\tcp {ENGINE:?} $(EXE)\n\ttruncate -s {MEGABYTES}MB $(EXE)\n");
    fs::write(workspace.path("Makefile"), makefile)?;
    workspace.measure(workspace.command(Path::new("sh"), "-ec")?.arg(REPOSITORY))?;
    let measure = |engines: &str| -> Result<f64> {
        let mut command = workspace.command(&workspace.highlander, &format!("match {engines} {ONE_PAIR}"))?;
        Ok(workspace.measure(&mut command)?.seconds)
    };
    measure("git:patch git:main")?;
    let (mut plain, mut delays) = (Vec::new(), Vec::new());
    for _ in 0..rounds {
        let seconds = measure("./patch ./base")?;
        plain.push(seconds);
        delays.push(measure("git:patch git:main")? - seconds);
    }
    let [median, least, most] = [0.5, 0.0, 1.0].map(|share| quantile(&delays, share));
    println!("\nOne pair of two programs of {MEGABYTES} MB: {:.2} s", quantile(&plain, 0.5));
    println!("As cached commits they take {median:.2} s more ({least:.2}–{most:.2})");
    Ok(())
}
