//! Quiescence search: plays out captures and escapes from check, so that only calm positions are evaluated.

use shakmaty::Position;

use super::picker::{MovePicker, Quiets};
use super::score::{self, DRAW, EVAL_LIMIT, MAX_PLY, Window};
use super::table::{Bound, Entry};
use super::{Search, Stopped};
use crate::engines::chess::board::{Node, PackedMove, is_noisy};
use crate::engines::chess::exchange;

impl Search<'_> {
    pub(super) fn quiesce(&mut self, node: &Node, ply: usize, window: Window, is_pv: bool) -> Result<i32, Stopped> {
        self.frames[ply].line.clear();
        self.frames[ply + 1].killer = None;
        if self.is_draw(node, ply) {
            return Ok(DRAW);
        }
        if ply >= MAX_PLY {
            return Ok(self.evaluator.evaluate(node, ply));
        }
        let known = self.probe_table(node, ply);
        if let Some(entry) = known.filter(|entry| !is_pv && entry.allows_cutoff(window)) {
            return Ok(entry.score);
        }

        let mut entry =
            Entry { best: PackedMove::NONE, score: score::mated_at(ply), bound: Bound::Upper, depth: 0, eval: DRAW };
        let mut stand_pat = None;
        if !node.position.is_check() {
            entry.eval = known.map_or_else(|| self.evaluator.evaluate(node, ply), |known| known.eval);
            let eval = self.corrected(node, entry.eval);
            entry.score = known.filter(|known| !score::is_mate(known.score)).map_or(eval, |known| known.refine(eval));
            stand_pat = Some(eval);
        }
        if entry.score < window.beta {
            self.quiesce_moves(node, ply, window, is_pv, stand_pat, &mut entry)?;
        }
        entry.bound = if entry.score >= window.beta { Bound::Lower } else { Bound::Upper };
        self.store_in_table(node, ply, entry);
        Ok(entry.score)
    }

    /// Raises `entry` to the best move. `stand_pat` is the static evaluation, or `None` in check.
    fn quiesce_moves(
        &mut self,
        node: &Node,
        ply: usize,
        mut window: Window,
        is_pv: bool,
        stand_pat: Option<i32>,
        entry: &mut Entry,
    ) -> Result<(), Stopped> {
        window.alpha = window.alpha.max(entry.score);
        let mut picker = MovePicker::new(None, if stand_pat.is_some() { Quiets::Skipped } else { Quiets::Wanted });
        while let Some(played) = picker.next(self, node, ply) {
            if !is_noisy(played) && entry.score >= -EVAL_LIMIT {
                // One escape from mate is enough: the other quiet ones belong to the main search.
                break;
            }
            let ceiling = stand_pat
                .map(|eval| (eval + exchange::immediate_gain(played) + self.settings.delta_margin).min(EVAL_LIMIT));
            if let Some(ceiling) = ceiling.filter(|&ceiling| self.settings.use_futility && ceiling <= window.alpha) {
                entry.score = entry.score.max(ceiling);
                continue;
            }
            let child = node.after(played);
            let reply = |search: &mut Self| search.quiesce(&child, ply + 1, window.for_opponent(), is_pv);
            let score = -self.descend(node, ply, Some(played), reply)?;
            entry.score = entry.score.max(score);
            if score > window.alpha {
                (entry.best, window.alpha) = (played.into(), score);
                if is_pv {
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
