//! Generates an opening book by playing random plies, and keeps the positions that an engine scores as playable.

use std::ops::RangeInclusive;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use indexmap::IndexSet;
use shakmaty::fen::Fen;
use shakmaty::{CastlingMode, Chess, EnPassantMode};

use super::{Probe, Timeouts, default_startup_timeout};
use crate::chess::book::{Opening, RandomPlies};
use crate::chess::uci::Score;
use crate::chess::{Limit, Referee};
use crate::plan::EngineSpec;
use crate::platform::usable_cores;

/// After so many rejected candidates in a row, no more positions are to be had.
const MAX_REJECTIONS: usize = 2000;

/// Each candidate is sent as its position if it is kept, and as `None` if it is rejected.
type Sender = mpsc::SyncSender<Result<Option<Chess>>>;

pub struct BookGenerator {
    pub plies: u32,
    /// A position is kept if its absolute score, in centipawns, is in this range.
    pub scores: RangeInclusive<u64>,
    pub limit: Limit,
    pub seed: u64,
}

impl BookGenerator {
    /// Returns `count` different FENs. Candidates are scored in parallel but taken in order, so the seed alone decides.
    pub fn make(&self, engine: &EngineSpec, count: usize) -> Result<Vec<String>> {
        let threads = (usable_cores() / engine.threads.max(1)).max(1);
        thread::scope(|scope| {
            let results: Vec<_> = (0..threads)
                .map(|index| {
                    let (sender, receiver) = mpsc::sync_channel(64);
                    scope.spawn(move || {
                        if let Err(error) = self.score_candidates(engine, (index as u64..).step_by(threads), &sender) {
                            let _ = sender.send(Err(error));
                        }
                    });
                    receiver
                })
                .collect();
            let (mut kept, mut rejections) = (IndexSet::new(), 0);
            for receiver in results.iter().cycle() {
                let is_new = receiver.recv()??.is_some_and(|position| kept.insert(position));
                rejections = if is_new { 0 } else { rejections + 1 };
                if kept.len() == count {
                    break;
                }
                let advice = "allow more plies or scores";
                ensure!(rejections < MAX_REJECTIONS, "only {} such positions were found; {advice}", kept.len());
            }
            Ok(kept.iter().map(|position| Fen::from_position(position, EnPassantMode::Legal).to_string()).collect())
        })
    }

    /// Scores candidates until the engine fails or the receiver is dropped.
    fn score_candidates(&self, engine: &EngineSpec, numbers: impl Iterator<Item = u64>, sender: &Sender) -> Result<()> {
        let mut probe = Probe::start(engine, default_startup_timeout())?;
        let name = &engine.name;
        let timeouts = Timeouts { search: self.limit.default_watchdog(), stop: Duration::from_secs(1) };
        for number in numbers {
            let mut kept = None;
            if let Some(game) = self.candidate(number) {
                probe.new_game(&engine.settings)?;
                let result = probe.search(&game, self.limit, timeouts)?;
                ensure!(!result.was_stopped, "`{name}` ignores the limit of {}; try --depth", self.limit);
                let info = result.info.with_context(|| format!("`{name}` reports no score; try another engine"))?;
                let is_kept = matches!(info.score, Score::Centipawns(it) if self.scores.contains(&it.unsigned_abs()));
                kept = is_kept.then(|| game.position().clone());
            }
            sender.send(Ok(kept))?;
        }
        Ok(())
    }

    /// Plays the random plies. Returns `None` if the game ends during them, or if the last one gives check.
    fn candidate(&self, number: u64) -> Option<Referee> {
        let line = RandomPlies { plies: self.plies, seed: self.seed }.line(&Opening::default(), number)?;
        let mut game = Referee::new(line.start, CastlingMode::Standard);
        line.moves.into_iter().for_each(|played| _ = game.play(played));
        Some(game)
    }
}
