//! Making an opening book: random plies from the start, kept if an engine finds the position playable.

use std::ops::RangeInclusive;
use std::sync::mpsc::{self, SyncSender};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use indexmap::IndexSet;
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use shakmaty::fen::Fen;
use shakmaty::{CastlingMode, Chess, EnPassantMode, Position};

use super::Probe;
use crate::chess::uci::Score;
use crate::chess::{Limit, Referee};
use crate::plan::{ChessSetup, EngineSpec};
use crate::platform::usable_cores;

/// After so many rejected candidates in a row, no more positions are to be had.
const MOST_REJECTIONS: usize = 2000;

pub struct BookRecipe {
    pub plies: u32,
    /// The distances from level, in centipawns, that are kept.
    pub scores: RangeInclusive<u64>,
    pub limit: Limit,
    pub seed: u64,
}

impl BookRecipe {
    /// `count` different FENs. Candidates are judged in parallel but taken in order, so the seed alone decides.
    pub fn make(&self, judge: &EngineSpec, count: usize) -> Result<Vec<String>> {
        let lanes = (usable_cores() / judge.threads.max(1)).max(1);
        thread::scope(|scope| {
            let verdicts: Vec<_> = (0..lanes)
                .map(|lane| {
                    let (sender, receiver) = mpsc::sync_channel(64);
                    scope.spawn(move || {
                        if let Err(error) = self.judge_candidates(judge, (lane as u64..).step_by(lanes), &sender) {
                            let _ = sender.send(Err(error));
                        }
                    });
                    receiver
                })
                .collect();
            let (mut kept, mut rejections) = (IndexSet::new(), 0);
            for lane in verdicts.iter().cycle() {
                let is_new = lane.recv()??.is_some_and(|position| kept.insert(position));
                rejections = if is_new { 0 } else { rejections + 1 };
                if kept.len() == count {
                    break;
                }
                let found = kept.len();
                ensure!(
                    rejections < MOST_REJECTIONS,
                    "only {found} such positions were found; allow more plies or scores"
                );
            }
            Ok(kept.iter().map(|position| Fen::from_position(position, EnPassantMode::Legal).to_string()).collect())
        })
    }

    /// Goes on until nobody listens.
    fn judge_candidates(
        &self,
        judge: &EngineSpec,
        numbers: impl Iterator<Item = u64>,
        verdicts: &SyncSender<Result<Option<Chess>>>,
    ) -> Result<()> {
        let mut probe = Probe::start(judge, ChessSetup::default().startup_timeout.0)?;
        for number in numbers {
            let mut kept = None;
            if let Some(game) = self.candidate(number) {
                probe.new_game(&judge.settings)?;
                let searched =
                    probe.search(&game, self.limit, self.limit.default_watchdog(), Duration::from_secs(1))?;
                ensure!(!searched.was_stopped, "`{}` ignores the limit of {}; try --depth", judge.name, self.limit);
                let score = searched
                    .info
                    .with_context(|| format!("`{}` reports no score; try another engine", judge.name))?
                    .score;
                let is_kept = matches!(score, Score::Centipawns(it) if self.scores.contains(&it.unsigned_abs()));
                kept = is_kept.then(|| game.position().clone());
            }
            if verdicts.send(Ok(kept)).is_err() {
                break;
            }
        }
        Ok(())
    }

    /// `None` if the game ends on the way, or stops in check.
    fn candidate(&self, number: u64) -> Option<Referee> {
        let mut random = ChaCha8Rng::seed_from_u64(self.seed);
        random.set_stream(number);
        let mut game = Referee::new(Chess::default(), CastlingMode::Standard);
        for _ in 0..self.plies {
            game.play(*game.position().legal_moves().choose(&mut random)?);
        }
        (game.ending().is_none() && !game.position().is_check()).then_some(game)
    }
}
