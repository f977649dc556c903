//! An engine that is asked for single searches, each in a new game.

use std::time::Duration;

use anyhow::{Context, Error, Result, anyhow};
use shakmaty::uci::UciMove;
use shakmaty::{ByColor, Position};

use crate::game::{Clock, Limit, Referee};
use crate::plan::EngineSpec;
use crate::uci::{Engine, Failure, Identity, Info, Setting, Wiring};

pub struct Probe {
    engine: Engine,
    pub identity: Identity,
    name: String,
    startup_timeout: Duration,
}

#[derive(Clone, Debug)]
pub struct Searched {
    pub best_move: Result<UciMove, String>,
    pub is_legal: bool,
    pub info: Option<Info>,
    pub elapsed: Duration,
    /// It did not end by itself.
    pub was_stopped: bool,
}

impl Searched {
    /// Whether two searches went the same way, as far as an engine shows that.
    pub fn agrees_with(&self, other: &Self) -> bool {
        let trace = |searched: &Self| searched.info.map(|info| (info.score, info.nodes));
        self.best_move == other.best_move && trace(self) == trace(other)
    }
}

impl Probe {
    /// Starts the engine and reads its declarations. It has no settings yet.
    pub fn start(spec: &EngineSpec, startup_timeout: Duration) -> Result<Self> {
        let engine = spec.command().and_then(|command| Engine::spawn(command, &spec.name, Wiring::default()));
        let engine = engine.with_context(|| format!("cannot start engine `{}`", spec.name))?;
        let mut probe = Self { engine, identity: Identity::default(), name: spec.name.clone(), startup_timeout };
        probe.identity = probe.engine.identify(startup_timeout).map_err(|failure| {
            let advice = "before it finished the UCI handshake; is it a UCI engine, and does it need arguments?";
            probe.error(failure, "uciok", startup_timeout, advice)
        })?;
        spec.init_lines.iter().for_each(|line| probe.engine.queue(line));
        Ok(probe)
    }

    /// Sends the settings that changed and begins a game.
    pub fn new_game<'a>(&mut self, settings: impl IntoIterator<Item = &'a Setting>) -> Result<()> {
        self.engine.begin_game(settings);
        let patience = self.startup_timeout;
        self.engine.await_ready(patience).map_err(|it| self.error(it, "readyok", patience, "after it got its options"))
    }

    /// Searches for up to `patience`, then sends `stop` and waits for up to `stop_patience`.
    pub fn search(
        &mut self,
        game: &Referee,
        limit: Limit,
        patience: Duration,
        stop_patience: Duration,
    ) -> Result<Searched> {
        let mut go = Vec::new();
        Clock::write_go(&ByColor::new_with(|_| Clock::new(limit, Duration::ZERO)), game.position().turn(), &mut go);
        let first = self.engine.search(game.position_command(), &go, patience, None);
        let was_stopped = matches!(first, Err(Failure::Silent));
        let reply = if was_stopped { self.engine.stop(stop_patience) } else { first }.map_err(|failure| {
            let occasion = format!("when it was sent `{}`", String::from_utf8_lossy(&go));
            self.error(failure, "bestmove", patience + stop_patience, &occasion)
        })?;
        Ok(Searched {
            is_legal: reply.best_move.as_ref().is_ok_and(|&best| game.check(best).is_some()),
            best_move: reply.best_move,
            info: reply.info,
            elapsed: reply.elapsed + if was_stopped { patience } else { Duration::ZERO },
            was_stopped,
        })
    }

    /// Nothing of a probe is worth waiting for.
    pub fn discard(mut self) {
        self.engine.dismiss();
        self.engine.kill();
    }

    fn error(&mut self, failure: Failure, awaited: &str, patience: Duration, occasion: &str) -> Error {
        let what = self.engine.explain(failure, awaited, patience);
        anyhow!("engine `{}` {what} {occasion}{}", self.name, self.engine.evidence().last_words())
    }
}
