//! Makes the engines that have several branches, or finds two branches that stand in their way.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail};

use crate::build::{MergeBuilder, OnStep, death_in_search};
use crate::chess::History;
use crate::chess::uci::Interrupt;
use crate::inspect::probe::Probe;
use crate::plan::contest::screen::Merge;
use crate::plan::{ChessSetup, Commit, Conflict, ConflictCause, EngineSpec, Program};

pub enum Outcome {
    Engines(Vec<EngineSpec>),
    /// A failed build or start comes with its error.
    Conflict(Conflict, Option<String>),
}

struct Merges<'a> {
    setup: &'a ChessSetup,
    builder: MergeBuilder<'a>,
}

pub fn make(setup: &ChessSetup, wanted: &BTreeSet<Merge>, on_step: OnStep, interrupt: &Interrupt) -> Result<Outcome> {
    let base = setup.base().commit.as_ref().context("the base is no commit")?;
    let merges = Merges { setup, builder: MergeBuilder::open(base, on_step, interrupt)? };
    let mut sets: Vec<_> = wanted.iter().map(|merge| merge.branches.as_slice()).collect();
    sets.dedup();
    // Merging takes a moment and building minutes, so all merges are tried first.
    let mut commits = Vec::new();
    for &branches in &sets {
        let Some(commit) = merges.merge(branches)? else {
            let patches = two_that_fail(branches, |fewer| Ok(merges.merge(fewer)?.is_none()))?;
            return Ok(Outcome::Conflict(Conflict { patches, cause: ConflictCause::Merge }, None));
        };
        commits.push((setup.name_with(branches), commit));
    }
    // What fails here is built once more on its own, since builds side by side may only have run out of memory.
    merges.builder.build_all(&commits)?;
    let mut engines = Vec::new();
    for branches in sets {
        let mut engine = match merges.engine(branches)? {
            Ok(engine) => engine,
            Err(failure) => {
                merges.builder.check_tools(&setup.base().name)?;
                let patches = two_that_fail(branches, |fewer| Ok(merges.engine(fewer)?.is_err()))?;
                return Ok(Outcome::Conflict(Conflict { patches, cause: ConflictCause::Build }, Some(failure)));
            }
        };
        if wanted.iter().any(|merge| merge.is_union && merge.branches == branches) {
            merges.builder.add_bench(&mut engine)?;
        }
        engines.push(engine);
    }
    Ok(Outcome::Engines(engines))
}

/// Leaves out every branch without which the others still fail. Each works alone, so at least two remain.
fn two_that_fail(branches: &[usize], fails: impl Fn(&[usize]) -> Result<bool>) -> Result<[usize; 2]> {
    let mut failing = branches.to_vec();
    for branch in branches {
        let fewer: Vec<_> = failing.iter().copied().filter(|it| it != branch).collect();
        if fewer.len() >= 2 && fails(&fewer)? {
            failing = fewer;
        }
    }
    failing.last_chunk().copied().context("a merge has two branches or more")
}

impl Merges<'_> {
    fn engines_of(&self, branches: &[usize]) -> impl Iterator<Item = &EngineSpec> {
        self.setup.engines.iter().filter(move |engine| matches!(engine.patches[..], [only] if branches.contains(&only)))
    }

    fn merge(&self, branches: &[usize]) -> Result<Option<Commit>> {
        self.builder.merge(&Vec::from_iter(self.engines_of(branches).filter_map(|engine| engine.commit.as_ref())))
    }

    /// Returns the engine with these branches, once it has been built and has started. The inner error says why not.
    fn engine(&self, branches: &[usize]) -> Result<Result<EngineSpec, String>> {
        let (base, name) = (self.setup.base(), self.setup.name_with(branches));
        let Some(commit) = self.merge(branches)? else { return Ok(Err(format!("git cannot merge `{name}`"))) };
        let program = match self.builder.build_all(&[(name.clone(), commit.clone())])?.remove(0) {
            Ok(program) => Program::Path(program),
            Err(failure) => return Ok(Err(failure)),
        };
        let has_one_history = self.engines_of(branches).all(|engine| engine.history == base.history);
        let history = if has_one_history { base.history } else { History::Full };
        let (commit, patches) = (Some(commit), branches.to_vec());
        let engine = EngineSpec { name, program, commit, patches, history, ..base.clone() };
        Ok(self.try_out(&engine).map(|()| engine).map_err(|error| format!("{error:#}")))
    }

    /// A table would end the run if the engine failed its handshake, and a worker would refuse one that dies at once.
    /// The search is the shortest, so that a branch that crashes now and then is not taken for a conflict.
    fn try_out(&self, engine: &EngineSpec) -> Result<()> {
        let timeout = self.setup.startup_timeout.0;
        Probe::start(engine, timeout)?.discard();
        death_in_search(engine, "go depth 1", timeout)?
            .map_or(Ok(()), |death| bail!("`{}` {death} in its first search", engine.name))
    }
}
