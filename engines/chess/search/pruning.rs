//! Forward pruning: the nodes and moves that are judged hopeless, or safely won, without a full search.

use super::negamax::{Candidate, NodeArgs, NodeInfo};
use super::score::{self, EVAL_LIMIT, Window};
use super::{Search, Stopped};
use crate::engines::chess::board::{Node, is_noisy};
use crate::engines::chess::exchange;

pub enum Pruning {
    Search,
    Skip,
    /// Skip this move and every later quiet one.
    SkipQuiets,
}

impl Search<'_> {
    /// Returns a score if the node can be pruned without searching its moves.
    pub(super) fn prune_node(&mut self, node: &Node, args: &NodeArgs, info: &NodeInfo) -> Result<Option<i32>, Stopped> {
        let (settings, NodeArgs { ply, depth, window, .. }) = (self.settings, *args);
        let Some(eval) = info.eval else { return Ok(None) };
        let estimate = info.entry.map_or(eval, |entry| entry.refine(eval));
        if args.is_pv() || args.excluded.is_some() || score::is_mate(window.beta) || score::is_mate(estimate) {
            return Ok(None);
        }

        let margin =
            settings.reverse_futility_margin * depth - settings.reverse_futility_improving * i32::from(info.improving);
        if settings.use_reverse_futility
            && depth <= settings.reverse_futility_depth
            && estimate - margin.max(0) >= window.beta
        {
            return Ok(Some(estimate.midpoint(window.beta)));
        }
        if settings.use_razoring
            && depth <= settings.razor_depth
            && estimate + settings.razor_margin * depth < window.alpha
        {
            let score = self.quiesce(node, ply, window, false)?;
            if score <= window.alpha {
                return Ok(Some(score));
            }
        }
        if settings.use_null_move && depth >= settings.null_move_depth && estimate >= window.beta {
            return self.try_null_move(node, args, estimate - window.beta);
        }
        Ok(None)
    }

    /// Null move pruning: a side that still reaches beta after passing would do so with a move.
    fn try_null_move(&mut self, node: &Node, args: &NodeArgs, lead: i32) -> Result<Option<i32>, Stopped> {
        let (settings, NodeArgs { ply, depth, window, node_type, .. }) = (self.settings, *args);
        let follows_null_move = self.frames[ply - 1].piece_to.is_none();
        if follows_null_move || !node.has_pieces() {
            return Ok(None);
        }
        let Some(child) = node.after_null_move() else { return Ok(None) };
        let reduction = (settings.null_move_base + settings.null_move_per_ply * depth) / 100
            + (lead / settings.null_move_lead).min(3);
        let reply = NodeArgs::new(ply + 1, depth - reduction, Window::above(-window.beta), node_type.of_first_child());
        let score = -self.descend(node, ply, None, |search| search.negamax(&child, reply))?;
        // A mate found after a null move is not proven.
        Ok((score >= window.beta).then_some(if score::is_mate(score) { window.beta } else { score }))
    }

    pub(super) fn prune_move(
        &self,
        node: &Node,
        args: &NodeArgs,
        info: &NodeInfo,
        candidate: &Candidate,
        best_score: i32,
    ) -> Pruning {
        let (settings, depth) = (self.settings, args.depth);
        // No move is pruned until one has been found that escapes mate.
        if args.ply == 0 || best_score < -EVAL_LIMIT || !node.has_pieces() {
            return Pruning::Search;
        }
        let noisy = is_noisy(candidate.played);
        if let Some(eval) = info.eval.filter(|_| !noisy) {
            let move_limit = (settings.late_move_base + settings.late_move_growth * depth * depth)
                / if info.improving { 100 } else { 200 };
            if settings.use_late_move_pruning && candidate.rank > move_limit + 1 {
                return Pruning::SkipQuiets;
            }
            let reduced = (depth - self.base_reduction(depth, candidate) / 100).max(0);
            let ceiling = eval + settings.futility_base + settings.futility_per_ply * reduced;
            if settings.use_futility && reduced <= settings.futility_depth && ceiling <= args.window.alpha {
                return Pruning::SkipQuiets;
            }
        }
        let allowed_loss = depth * if noisy { settings.exchange_noisy } else { settings.exchange_quiet };
        if settings.use_exchange && !exchange::wins_at_least(&node.position, candidate.played, -allowed_loss) {
            return Pruning::Skip;
        }
        Pruning::Search
    }
}
