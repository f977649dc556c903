//! Search limits, as flags and as `key=value` words.

use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::chess::{Limit, Seconds, TimeControl};

#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "Search limits")]
pub struct LimitFlags {
    /// Time control in seconds, [MOVES/][MINUTES:]SECONDS[+INCREMENT] [default: 10+0.1, unless another limit is given]
    #[arg(long, allow_hyphen_values = true, value_parser = TimeControl::parse_optional)]
    tc: Option<TimeControlFlag>,
    /// Nodes for each move
    #[arg(long, value_name = "N")]
    nodes: Option<u64>,
    /// Depth of each search
    #[arg(long, value_name = "N")]
    depth: Option<u32>,
    /// Milliseconds for each move
    #[arg(long, value_name = "MS")]
    movetime: Option<u32>,
}

/// An infinite time control is `None`. The alias keeps clap from taking the nested option for a flag without a value.
type TimeControlFlag = Option<TimeControl>;

impl LimitFlags {
    /// Takes a `key=value` word, and says whether its key was that of a limit.
    pub fn set(&mut self, key: &str, value: &str) -> Result<bool> {
        let not_a_number = || format!("`{key}` takes a whole number, not `{value}`");
        match key {
            "tc" => self.tc = Some(TimeControl::parse_optional(value)?),
            "nodes" => self.nodes = Some(value.trim().parse().ok().with_context(not_a_number)?),
            "depth" => self.depth = Some(value.trim().parse().ok().with_context(not_a_number)?),
            "movetime" => self.movetime = Some(value.trim().parse().ok().with_context(not_a_number)?),
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Returns `None` if no limit was given.
    pub fn limit(&self) -> Result<Option<Limit>> {
        let tc = self.tc.flatten();
        let movetime = self.movetime.map(|millis| Seconds(Duration::from_millis(millis.into())));
        let limit = Limit { tc, movetime, nodes: self.nodes, depth: self.depth };
        ensure!(tc.is_none() || movetime.is_none(), "`tc` and `movetime` exclude each other; give one of them");
        let counts = [self.nodes, self.depth.map(u64::from), self.movetime.map(u64::from)];
        ensure!(!counts.contains(&Some(0)), "`nodes`, `depth` and `movetime` must be at least 1");
        let is_limited = limit != Limit::default();
        ensure!(is_limited || self.tc.is_none(), "an infinite time control needs a limit on nodes or depth");
        Ok(is_limited.then_some(limit))
    }

    pub fn limit_or_default(&self) -> Result<Limit> {
        self.limit()?.map_or_else(|| parse_limit("10+0.1"), Ok)
    }
}

/// Refuses the limits of `--verify-tc` if one is given twice, which would be a second chance of a good result.
pub fn check_verification_limits(limits: &[Limit]) -> Result<()> {
    const MOST: usize = 8;
    ensure!(limits.len() <= MOST, "--verify-tc is given {} times; give it at most {MOST}", limits.len());
    for (index, limit) in limits.iter().enumerate() {
        ensure!(!limits[..index].contains(limit), "--verify-tc gives {limit} twice; remove one");
    }
    Ok(())
}

/// Parses a time control, or words such as `nodes=5000 depth=9`.
pub fn parse_limit(text: &str) -> Result<Limit> {
    let mut flags = LimitFlags::default();
    for word in text.split_whitespace() {
        let (key, value) = word.split_once('=').unwrap_or(("tc", word));
        ensure!(flags.set(key, value)?, "`{key}` is not a limit; write tc=, nodes=, depth= or movetime=");
    }
    flags.limit()?.context("write a time control such as 60+0.6, or a limit such as nodes=5000")
}
