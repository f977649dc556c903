//! Move ordering. Moves are handed out best first, and generated only when the known best one has not sufficed.

use shakmaty::{Move, Position, Role};

use super::Search;
use super::history::Context;
use crate::engines::chess::board::{Node, is_noisy};
use crate::engines::chess::exchange;

const WINNING_NOISY: i32 = 2_000_000;
const KILLER: i32 = 1_000_000;
const LOSING_NOISY: i32 = -1_000_000;
const UNDERPROMOTION: i32 = -2_000_000;

#[derive(Clone, Copy)]
pub struct Ranked {
    played: Move,
    rank: i32,
}

/// Its moves wait in the frame of its ply, whose buffer every node of that ply reuses.
pub struct Picker {
    known_best: Option<Move>,
    stage: Stage,
    quiets: Quiets,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quiets {
    Wanted,
    Skipped,
}

#[derive(PartialEq, Eq)]
enum Stage {
    KnownBest,
    Generate,
    Rest,
}

impl Picker {
    /// Skipping the quiet moves skips losing captures too. A side in check must want them.
    pub fn new(known_best: Option<Move>, quiets: Quiets) -> Self {
        Self { known_best, stage: Stage::KnownBest, quiets }
    }

    pub fn next(&mut self, search: &mut Search, node: &Node, ply: usize) -> Option<Move> {
        if self.stage == Stage::KnownBest {
            self.stage = Stage::Generate;
            if self.known_best.is_some() {
                return self.known_best;
            }
        }
        if self.stage == Stage::Generate {
            self.stage = Stage::Rest;
            self.generate(search, node, ply);
        }
        let waiting = &mut search.frames[ply].waiting;
        loop {
            let (index, &Ranked { played, rank }) = waiting.iter().enumerate().max_by_key(|(_, each)| each.rank)?;
            // The exchange is worked out only now, since most captures are never reached.
            if rank > KILLER && search.settings.use_exchange && !exchange::wins_at_least(&node.position, played, 0) {
                if self.quiets == Quiets::Skipped {
                    waiting.swap_remove(index);
                } else {
                    waiting[index].rank += LOSING_NOISY - WINNING_NOISY;
                }
                continue;
            }
            waiting.swap_remove(index);
            return Some(played);
        }
    }

    /// Drops the quiet moves that still wait.
    pub fn drop_quiets(&self, search: &mut Search, ply: usize) {
        search.frames[ply].waiting.retain(|each| is_noisy(each.played));
    }

    fn generate(&self, search: &mut Search, node: &Node, ply: usize) {
        let mut waiting = std::mem::take(&mut search.frames[ply].waiting);
        waiting.clear();
        let context = search.context(node, ply);
        let mut add = |played| {
            if Some(played) != self.known_best {
                waiting.push(Ranked { played, rank: search.rank(played, context, ply) });
            }
        };
        match self.quiets {
            Quiets::Wanted => node.position.legal_moves().iter().for_each(|&played| add(played)),
            Quiets::Skipped => node.for_each_noisy_move(add),
        }
        search.frames[ply].waiting = waiting;
    }
}

impl Search<'_> {
    fn rank(&self, played: Move, context: Context, ply: usize) -> i32 {
        if is_noisy(played) {
            let cheap_attacker = Role::King as i32 - played.role() as i32;
            WINNING_NOISY
                + 16 * exchange::immediate_gain(played)
                + self.history.of(played, context) / 4
                + cheap_attacker
        } else if played.is_promotion() {
            UNDERPROMOTION
        } else if self.frames[ply].killer == Some(played) {
            KILLER
        } else {
            self.history.of(played, context)
        }
    }
}
