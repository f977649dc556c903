//! The limit on an engine's search: a clock, a time per move, a number of nodes or a depth.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::time_control::{Seconds, TimeControl};

/// Every field that is set is sent with `go`. Any may be combined, except `tc` with `movetime`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limit {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tc: Option<TimeControl>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub movetime: Option<Seconds>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nodes: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub depth: Option<u32>,
}

impl Limit {
    pub fn by_nodes(nodes: u64) -> Self {
        Self { nodes: Some(nodes), ..Self::default() }
    }

    pub fn by_depth(depth: u32) -> Self {
        Self { depth: Some(depth), ..Self::default() }
    }

    pub fn is_timed(&self) -> bool {
        self.tc.is_some() || self.movetime.is_some()
    }

    /// Whether searches are so short that replaying a game's moves is a notable part of their time.
    pub fn is_short(&self) -> bool {
        !self.is_timed() && (self.nodes.is_some_and(|it| it <= 20_000) || self.depth.is_some_and(|it| it <= 8))
    }

    /// Whether games are as long as those by which engines are judged, and end by the clock alone.
    pub fn is_long_clock(&self) -> bool {
        const LEAST_FOR_GAME: Duration = Duration::from_secs(5);
        self.nodes.is_none() && self.depth.is_none() && self.time_for_game(None) >= Some(LEAST_FOR_GAME)
    }

    /// The same limit with all its times multiplied, for time odds or for a machine of another speed.
    pub fn scaled(mut self, factor: f64) -> Self {
        if let Some(control) = &mut self.tc {
            (control.base, control.increment) = (control.base.scaled(factor), control.increment.scaled(factor));
        }
        self.movetime = self.movetime.map(|time| time.scaled(factor));
        self
    }

    /// Estimates how long one side searches in a whole game. A limit of nodes needs the engine's nodes a second.
    pub fn time_for_game(&self, speed: Option<u64>) -> Option<Duration> {
        const TYPICAL_MOVES: u32 = 60;
        let by_clock = self.tc.map(|control| {
            control.base.0 * control.moves.map_or(1, |moves| TYPICAL_MOVES.div_ceil(moves.get()))
                + TYPICAL_MOVES * control.increment.0
        });
        let by_nodes = self.nodes.zip(speed).map(|(nodes, speed)| nodes as f64 / speed as f64);
        let by_nodes = by_nodes.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        let by_move = self.movetime.map(|time| time.0).into_iter().chain(by_nodes).min();
        by_clock.into_iter().chain(by_move.map(|time| time.saturating_mul(TYPICAL_MOVES))).min()
    }

    /// How far a move may overrun. Only `movetime` gets a margin, since an engine uses all of it and a little more.
    pub fn default_margin(&self) -> Duration {
        Duration::from_millis(if self.movetime.is_some() { 250 } else { 0 })
    }

    /// The time after which a search by nodes or depth counts as a stall. A working engine needs far less.
    pub fn default_watchdog(&self) -> Duration {
        const BASE_SECONDS: u64 = 20;
        let by_nodes = self.nodes.map(|nodes| BASE_SECONDS + nodes / 10_000);
        let by_depth = self.depth.map(|depth| BASE_SECONDS << (depth.saturating_sub(8) / 2).min(16));
        Duration::from_secs(by_nodes.into_iter().chain(by_depth).min().unwrap_or(u32::MAX.into()))
    }

    /// The value of PGN's `TimeControl` tag.
    pub fn pgn_tag(&self) -> String {
        match (self.tc, self.movetime) {
            (Some(control), _) => control.to_string(),
            (_, Some(time)) => format!("{time}/move"),
            _ => "-".to_owned(),
        }
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let parts = [
            self.tc.map(|control| control.to_string()),
            self.movetime.map(|time| format!("{time} s a move")),
            self.nodes.map(|nodes| format!("{nodes} nodes")),
            self.depth.map(|depth| format!("depth {depth}")),
        ];
        f.write_str(&parts.into_iter().flatten().collect::<Vec<_>>().join(", "))
    }
}
