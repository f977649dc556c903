//! Move ordering. Moves are handed out best first, and generated only if the TT move has caused no cut-off.

use shakmaty::{Move, Position, Role};

use super::Search;
use super::history::MoveContext;
use crate::engines::chess::board::{Node, is_noisy};
use crate::engines::chess::exchange;

const WINNING_NOISY: i32 = 2_000_000;
const KILLER: i32 = 1_000_000;
const LOSING_NOISY: i32 = -1_000_000;
const UNDERPROMOTION: i32 = -2_000_000;

#[derive(Clone, Copy)]
pub struct ScoredMove {
    played: Move,
    rank: i32,
}

/// A picker keeps its moves in the frame of its ply, whose buffer every node of that ply reuses.
pub struct MovePicker {
    tt_move: Option<Move>,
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
    TtMove,
    Generate,
    Rest,
}

impl MovePicker {
    /// Skipping the quiet moves skips losing captures too. A side in check must not skip them.
    pub fn new(tt_move: Option<Move>, quiets: Quiets) -> Self {
        Self { tt_move, stage: Stage::TtMove, quiets }
    }

    pub fn next(&mut self, search: &mut Search, node: &Node, ply: usize) -> Option<Move> {
        if self.stage == Stage::TtMove {
            self.stage = Stage::Generate;
            if self.tt_move.is_some() {
                return self.tt_move;
            }
        }
        if self.stage == Stage::Generate {
            self.stage = Stage::Rest;
            self.generate(search, node, ply);
        }
        let move_list = &mut search.frames[ply].move_list;
        loop {
            let (index, &ScoredMove { played, rank }) =
                move_list.iter().enumerate().max_by_key(|(_, each)| each.rank)?;
            // The exchange is worked out only now, since most captures are never reached.
            if rank > KILLER && search.settings.use_exchange && !exchange::wins_at_least(&node.position, played, 0) {
                if self.quiets == Quiets::Skipped {
                    move_list.swap_remove(index);
                } else {
                    move_list[index].rank += LOSING_NOISY - WINNING_NOISY;
                }
                continue;
            }
            move_list.swap_remove(index);
            return Some(played);
        }
    }

    /// Drops the quiet moves that have not been handed out yet.
    pub fn drop_quiets(&self, search: &mut Search, ply: usize) {
        search.frames[ply].move_list.retain(|each| is_noisy(each.played));
    }

    fn generate(&self, search: &mut Search, node: &Node, ply: usize) {
        let mut move_list = std::mem::take(&mut search.frames[ply].move_list);
        move_list.clear();
        let context = search.context(node, ply);
        let mut add = |played| {
            if Some(played) != self.tt_move {
                move_list.push(ScoredMove { played, rank: search.rank(played, context, ply) });
            }
        };
        match self.quiets {
            Quiets::Wanted => node.position.legal_moves().iter().for_each(|&played| add(played)),
            Quiets::Skipped => node.for_each_noisy_move(add),
        }
        search.frames[ply].move_list = move_list;
    }
}

impl Search<'_> {
    fn rank(&self, played: Move, context: MoveContext, ply: usize) -> i32 {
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
