//! Quiescence search: plays out captures and escapes from check, so that only calm positions are evaluated.

use shakmaty::Position;

use super::picker::{Picker, Quiets};
use super::score::{self, DRAW, EVAL_LIMIT, MAX_PLY, Window};
use super::table::{Bound, Entry};
use super::{Search, Stopped};
use crate::engines::chess::board::{Node, PackedMove, is_noisy};
use crate::engines::chess::exchange;

impl Search<'_> {
    pub(super) fn quiesce(&mut self, node: &Node, ply: usize, window: Window, principal: bool) -> Result<i32, Stopped> {
        self.frames[ply].line.clear();
        self.frames[ply + 1].killer = None;
        if self.is_draw(node, ply) {
            return Ok(DRAW);
        }
        if ply >= MAX_PLY {
            return Ok(self.evaluator.evaluate(node, ply));
        }
        let known = self.recall(node, ply);
        if let Some(entry) = known.filter(|entry| !principal && entry.settles(window)) {
            return Ok(entry.score);
        }

        let mut entry =
            Entry { best: PackedMove::NONE, score: score::mated_at(ply), bound: Bound::Upper, depth: 0, eval: DRAW };
        let mut standing = None;
        if !node.position.is_check() {
            entry.eval = known.map_or_else(|| self.evaluator.evaluate(node, ply), |known| known.eval);
            let eval = self.corrected(node, entry.eval);
            entry.score = known.filter(|known| !score::is_mate(known.score)).map_or(eval, |known| known.refine(eval));
            standing = Some(eval);
        }
        if entry.score < window.beta {
            self.play_out(node, ply, window, principal, standing, &mut entry)?;
        }
        entry.bound = if entry.score >= window.beta { Bound::Lower } else { Bound::Upper };
        self.remember(node, ply, entry);
        Ok(entry.score)
    }

    /// Raises `entry` to the best move. `standing` is the evaluation if the side to move may decline to move.
    fn play_out(
        &mut self,
        node: &Node,
        ply: usize,
        mut window: Window,
        principal: bool,
        standing: Option<i32>,
        entry: &mut Entry,
    ) -> Result<(), Stopped> {
        window.alpha = window.alpha.max(entry.score);
        let mut picker = Picker::new(None, if standing.is_some() { Quiets::Skipped } else { Quiets::Wanted });
        while let Some(played) = picker.next(self, node, ply) {
            if !is_noisy(played) && entry.score >= -EVAL_LIMIT {
                // One escape from mate is enough: the other quiet ones belong to the main search.
                break;
            }
            let hope = standing
                .map(|eval| (eval + exchange::immediate_gain(played) + self.settings.delta_margin).min(EVAL_LIMIT));
            if let Some(hope) = hope.filter(|&hope| self.settings.use_futility && hope <= window.alpha) {
                entry.score = entry.score.max(hope);
                continue;
            }
            let child = node.after(played);
            let reply = |search: &mut Self| search.quiesce(&child, ply + 1, window.for_opponent(), principal);
            let score = -self.descend(node, ply, Some(played), reply)?;
            entry.score = entry.score.max(score);
            if score > window.alpha {
                (entry.best, window.alpha) = (played.into(), score);
                if principal {
                    self.extend_line(ply, played);
                }
                if score >= window.beta {
                    break;
                }
            }
        }
        Ok(())
    }
}
