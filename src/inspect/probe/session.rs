//! An engine that is asked for single searches, each in a new game.

use std::time::Duration;

use anyhow::{Context, Error, Result, anyhow};
use shakmaty::uci::UciMove;
use shakmaty::{ByColor, Position};

use crate::chess::uci::{Engine, Failure, Identity, Info, Score, Setting, Wiring};
use crate::chess::{Clock, History, Limit, Referee};
use crate::plan::EngineSpec;
use crate::platform::Exit;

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
        self.best_move == other.best_move && self.trace() == other.trace()
    }

    pub fn trace(&self) -> Option<(Score, u64)> {
        self.info.map(|info| (info.score, info.nodes))
    }

    /// The word after `bestmove`.
    pub fn answer(&self) -> String {
        self.best_move.as_ref().map_or_else(Clone::clone, ToString::to_string)
    }

    /// What shows that the search went by some other limit than this one, if anything does.
    pub fn sign_of_ignoring(&self, limit: Limit) -> Option<String> {
        if self.was_stopped {
            let is_within = |info: Info| {
                limit.nodes.is_none_or(|nodes| (1..=nodes).contains(&info.nodes))
                    && limit.depth.is_none_or(|depth| info.depth < depth.into())
            };
            let is_only_slow = !limit.is_timed() && self.info.is_some_and(is_within);
            return (!is_only_slow).then(|| "it searched until it was stopped".to_owned());
        }
        let info = self.info?;
        let ignores_nodes = limit.nodes.is_some_and(|nodes| {
            info.nodes > 10 * nodes + 5000 || self.ended_at_once(limit) && (1..nodes / 5).contains(&info.nodes)
        });
        let ignores_depth = limit.depth.is_some_and(|depth| info.depth > u64::from(depth) + 1);
        (ignores_nodes || ignores_depth).then(|| format!("it searched {} nodes to depth {}", info.nodes, info.depth))
    }

    /// Whether a search with no limit but nodes ended after one iteration, as it does if the engine sees no limit in that.
    pub fn ended_at_once(&self, limit: Limit) -> bool {
        let is_only_nodes = limit.nodes.is_some() && limit == Limit { nodes: limit.nodes, ..Limit::default() };
        is_only_nodes && !self.was_stopped && self.info.is_some_and(|info| info.depth == 1)
    }
}

impl Probe {
    /// Starts the engine and reads its declarations. It has no settings yet.
    pub fn start(spec: &EngineSpec, startup_timeout: Duration) -> Result<Self> {
        Self::start_wired(spec, startup_timeout, Wiring::default())
    }

    pub fn start_wired(spec: &EngineSpec, startup_timeout: Duration, wiring: Wiring) -> Result<Self> {
        let engine = spec.command().and_then(|command| Engine::spawn(command, &spec.name, wiring));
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
        self.search_with(History::Full, game, limit, patience, stop_patience)
    }

    pub fn search_with(
        &mut self,
        history: History,
        game: &Referee,
        limit: Limit,
        patience: Duration,
        stop_patience: Duration,
    ) -> Result<Searched> {
        let (mut position, mut go) = (Vec::new(), Vec::new());
        Clock::write_go(&ByColor::new_with(|_| Clock::new(limit, Duration::ZERO)), game.position().turn(), &mut go);
        let searched = self.ask(game.command_with(history, &mut position), &go, patience, stop_patience)?;
        Ok(Searched { is_legal: searched.best_move.as_ref().is_ok_and(|&best| game.check(best).is_some()), ..searched })
    }

    /// As [`Probe::search`], by any two commands. Without a game to judge it by, the move does not count as legal.
    pub fn ask(&mut self, position: &[u8], go: &[u8], patience: Duration, stop_patience: Duration) -> Result<Searched> {
        let first = self.engine.search(position, go, patience, None);
        let was_stopped = matches!(first, Err(Failure::Silent));
        let reply = if was_stopped { self.engine.stop(stop_patience) } else { first }.map_err(|failure| {
            let occasion = format!("when it was sent `{}`", String::from_utf8_lossy(go));
            self.error(failure, "bestmove", patience + stop_patience, &occasion)
        })?;
        Ok(Searched {
            is_legal: false,
            best_move: reply.best_move,
            info: reply.info,
            elapsed: reply.elapsed + if was_stopped { patience } else { Duration::ZERO },
            was_stopped,
        })
    }

    /// See [`Engine::end`].
    pub fn end(self, commands: Option<&str>, patience: Duration) -> Option<Exit> {
        self.engine.end(commands, patience)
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
