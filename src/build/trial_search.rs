//! Tries a program that has no bench to show that it works.

use std::time::Duration;

use anyhow::Result;

use crate::chess::uci::{Engine, IoContext, UciError};
use crate::plan::EngineSpec;

const SEARCH_TIMEOUT: Duration = Duration::from_secs(5);

/// If the engine dies before the end of a brief search by the command `go`, this returns the end of a sentence that
/// says how. An engine that is slow, or that does not know that limit, may still play its games.
pub fn death_in_search(spec: &EngineSpec, go: &str, startup_timeout: Duration) -> Result<Option<String>> {
    let mut engine = Engine::spawn(spec.command()?, &spec.name, IoContext::default())?;
    let searched = engine.identify(startup_timeout).and_then(|_| {
        engine.begin_game(&spec.settings);
        engine.await_ready(startup_timeout)?;
        engine.search(b"position startpos", go.as_bytes(), SEARCH_TIMEOUT, None)
    });
    let has_died = matches!(searched, Err(UciError::Closed));
    Ok(has_died.then(|| engine.explain(UciError::Closed, "bestmove", SEARCH_TIMEOUT)))
}
