//! Finds whether an engine searches the same when `position` leaves out the early moves of a game.
//!
//! An engine plays through all the moves of each `position` command, which in a very short search can take a third of
//! its time. The rules need none from before the last capture or pawn move, but some engines look further back, or take
//! a command that does not extend the last one for a new game.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use shakmaty::{CastlingMode, Chess};

use super::capped;
use crate::chess::{History, Limit, Referee};
use crate::inspect::probe::{Probe, SearchResult, Timeouts, all_agree};

const PROBED_NODES: u64 = 2000;
const PROBED_DEPTH: u32 = 4;
const TIMEOUTS: Timeouts = Timeouts { search: Duration::from_millis(200), stop: Duration::from_millis(200) };
/// The moves of a game, which is searched after each part. Material is level at those points.
const GAME: [&str; 4] = ["e2e4 e7e5 g1f3 b8c6 d2d4 e5d4 f3d4 g8f6", "d4c6 b7c6", "f1d3 d7d5", "e4d5 c6d5"];

/// Chooses the recent moves if that saves time and the engine is seen to search the same with them.
pub fn choose(probe: &mut Probe, limit: Limit) -> History {
    let probed = capped(limit, PROBED_NODES, PROBED_DEPTH);
    let suffice = limit.is_short() && recent_moves_suffice(probe, probed).unwrap_or(false);
    if suffice { History::Recent } else { History::Full }
}

fn recent_moves_suffice(probe: &mut Probe, limit: Limit) -> Result<bool> {
    let mut search = |parts: &[&str], history| search_game(probe, parts, history, limit);
    // An engine that reports the same score and nodes in every position would show no difference either.
    let reported =
        [search(&[""], History::Full)?, search(&GAME[..1], History::Full)?].map(|it| it[0].score_and_nodes());
    if reported[0] == reported[1] {
        return Ok(false);
    }
    let (full, recent) = (search(&GAME, History::Full)?, search(&GAME, History::Recent)?);
    Ok(all_agree(&full, &recent))
}

fn search_game(probe: &mut Probe, parts: &[&str], history: History, limit: Limit) -> Result<Vec<SearchResult>> {
    probe.history = history;
    probe.new_game([])?;
    let mut game = Referee::new(Chess::new(), CastlingMode::Standard);
    let search = |part: &&str| {
        for word in part.split_whitespace() {
            game.play(game.legal_move(word.parse()?).context("the probe's game has an illegal move")?);
        }
        let result = probe.search(&game, limit, TIMEOUTS)?;
        ensure!(!result.was_stopped, "its searches are not short");
        Ok(result)
    };
    parts.iter().map(search).collect()
}
