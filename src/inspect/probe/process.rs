//! An engine process that is asked for single searches, each in a new game.

use std::time::Duration;

use anyhow::{Context, Error, Result, anyhow};
use shakmaty::uci::UciMove;
use shakmaty::{ByColor, CastlingMode, Position};

use crate::chess::uci::{Engine, Identity, Info, IoContext, Score, Setting, TunedValues, UciError};
use crate::chess::{Clock, History, Limit, Referee};
use crate::inspect::preflight::CHESS960_OPTION;
use crate::plan::{ChessSetup, EngineSpec};
use crate::platform::Exit;

pub struct Probe {
    engine: Engine,
    pub identity: Identity,
    /// Which of a game's moves the `position` commands list.
    pub history: History,
    name: String,
    startup_timeout: Duration,
}

/// A search gets the time `search`, is then sent `stop`, and gets the time `stop` to answer that.
#[derive(Clone, Copy)]
pub struct Timeouts {
    pub search: Duration,
    pub stop: Duration,
}

pub struct SearchResult {
    pub best_move: Result<UciMove, String>,
    pub info: Option<Info>,
    pub elapsed: Duration,
    /// The search did not end in time, and was sent `stop`.
    pub was_stopped: bool,
}

impl SearchResult {
    /// Whether two searches went the same way, as far as an engine shows that.
    pub fn agrees_with(&self, other: &Self) -> bool {
        self.best_move == other.best_move && self.score_and_nodes() == other.score_and_nodes()
    }

    pub fn is_legal_in(&self, game: &Referee) -> bool {
        self.best_move.as_ref().is_ok_and(|&best| game.legal_move(best).is_some())
    }

    pub fn score_and_nodes(&self) -> Option<(Score, u64)> {
        self.info.map(|info| (info.score, info.nodes))
    }

    /// The word after `bestmove`.
    pub fn answer(&self) -> String {
        self.best_move.as_ref().map_or_else(Clone::clone, ToString::to_string)
    }

    /// All that [`Self::agrees_with`] compares, in words.
    pub fn describe(&self) -> String {
        match self.score_and_nodes() {
            Some((score, nodes)) => format!("`bestmove {}`, score {score}, {nodes} nodes", self.answer()),
            None => format!("`bestmove {}`, no score", self.answer()),
        }
    }

    /// Describes the evidence that the search ignored `limit`, if there is any.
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

    /// Whether a search limited only by nodes ended after one iteration, as in an engine that does not know `go nodes`.
    pub fn ended_at_once(&self, limit: Limit) -> bool {
        let is_only_nodes = limit.nodes.map(Limit::by_nodes) == Some(limit);
        is_only_nodes && !self.was_stopped && self.info.is_some_and(|info| info.depth == 1)
    }
}

pub fn all_agree(one: &[SearchResult], other: &[SearchResult]) -> bool {
    one.iter().zip(other).all(|(one, other)| one.agrees_with(other))
}

pub fn default_startup_timeout() -> Duration {
    ChessSetup::default().startup_timeout.0
}

impl Probe {
    /// Starts the engine and reads its declarations. It has no settings yet.
    pub fn start(spec: &EngineSpec, startup_timeout: Duration) -> Result<Self> {
        Self::start_with(spec, startup_timeout, IoContext::default())
    }

    pub fn start_with(spec: &EngineSpec, startup_timeout: Duration, context: IoContext) -> Result<Self> {
        let engine = spec.command().and_then(|command| Engine::spawn(command, &spec.name, context));
        let engine = engine.with_context(|| format!("cannot start engine `{}`", spec.name))?;
        let name = spec.name.clone();
        let mut probe = Self { engine, identity: Identity::default(), history: History::Full, name, startup_timeout };
        probe.identity = probe.engine.identify(startup_timeout).map_err(|failure| {
            let flaw = probe.engine.program_flaw();
            let advice = flaw.as_deref().unwrap_or("is it a UCI engine, and does it need arguments?");
            probe.error(failure, "uciok", startup_timeout, &format!("before it finished the UCI handshake; {advice}"))
        })?;
        spec.init_lines.iter().for_each(|line| probe.engine.queue(line));
        Ok(probe)
    }

    /// Sends the settings that changed and begins a game.
    pub fn new_game<'a>(&mut self, settings: impl IntoIterator<Item = &'a Setting>) -> Result<()> {
        self.new_game_with(settings, &TunedValues::default())
    }

    pub fn new_game_with<'a>(
        &mut self,
        settings: impl IntoIterator<Item = &'a Setting>,
        tuned: &TunedValues,
    ) -> Result<()> {
        self.engine.begin_game_with(settings, tuned);
        let timeout = self.startup_timeout;
        self.engine.await_ready(timeout).map_err(|it| self.error(it, "readyok", timeout, "after it got its options"))
    }

    /// The rules that the process has been told to play by.
    pub fn castling_mode(&self) -> CastlingMode {
        let value = self.identity.option(CHESS960_OPTION).and_then(|option| self.engine.setting(&option.name));
        CastlingMode::from_chess960(value == Some("true"))
    }

    pub fn search(&mut self, game: &Referee, limit: Limit, timeouts: Timeouts) -> Result<SearchResult> {
        let (mut position, mut go) = (Vec::new(), Vec::new());
        Clock::write_go(&ByColor::new_with(|_| Clock::new(limit, Duration::ZERO)), game.position().turn(), &mut go);
        self.search_raw(game.command_with(self.history, &mut position), &go, timeouts)
    }

    /// Searches by any `position` and `go` commands.
    pub fn search_raw(&mut self, position: &[u8], go: &[u8], timeouts: Timeouts) -> Result<SearchResult> {
        let first = self.engine.search(position, go, timeouts.search, None);
        let was_stopped = matches!(first, Err(UciError::TimedOut));
        let reply = if was_stopped { self.engine.stop(timeouts.stop) } else { first }.map_err(|failure| {
            let occasion = format!("when it was sent `{}`", String::from_utf8_lossy(go));
            self.error(failure, "bestmove", timeouts.search + timeouts.stop, &occasion)
        })?;
        let elapsed = reply.elapsed + if was_stopped { timeouts.search } else { Duration::ZERO };
        Ok(SearchResult { best_move: reply.best_move, info: reply.info, elapsed, was_stopped })
    }

    pub fn end(self, commands: Option<&str>, timeout: Duration) -> Option<Exit> {
        self.engine.end(commands, timeout)
    }

    /// Kills the process without waiting for it to quit.
    pub fn discard(mut self) {
        self.engine.send_quit();
        self.engine.kill();
    }

    fn error(&mut self, failure: UciError, awaited: &str, timeout: Duration, occasion: &str) -> Error {
        let what = self.engine.explain(failure, awaited, timeout);
        anyhow!("engine `{}` {what} {occasion}{}", self.name, self.engine.evidence().output_tail())
    }
}
