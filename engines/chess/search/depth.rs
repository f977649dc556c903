//! Reductions and extensions: how deep each node and move is searched.

use std::sync::LazyLock;

use shakmaty::Position;

use super::history::HISTORY_LIMIT;
use super::negamax::{Candidate, NodeArgs, NodeInfo, NodeType};
use super::score::{self, Window};
use super::table::Bound;
use super::{Search, Stopped};
use crate::engines::chess::board::{Node, is_noisy};

/// A hundred times the natural logarithm.
static LOGARITHM: LazyLock<[i32; 64]> =
    LazyLock::new(|| std::array::from_fn(|number| (100.0 * (number.max(1) as f64).ln()).round() as i32));

pub enum Singularity {
    /// The plies to add for the TT move.
    Extend(i32),
    /// Another move reaches beta as well, with this score.
    MultiCut(i32),
}

impl Search<'_> {
    /// The reduction in hundredths of a ply, from the depth and the move's rank and history alone.
    pub(super) fn base_reduction(&self, depth: i32, candidate: &Candidate) -> i32 {
        let logarithm = |number: i32| LOGARITHM[number.min(63) as usize];
        self.settings.lmr_base + self.settings.lmr_scale * logarithm(depth) * logarithm(candidate.rank) / 10_000
            - self.settings.lmr_history * candidate.history / HISTORY_LIMIT
    }

    /// The late move reduction, in whole plies.
    pub(super) fn late_move_reduction(
        &self,
        args: &NodeArgs,
        info: &NodeInfo,
        candidate: &Candidate,
        child: &Node,
    ) -> i32 {
        let settings = self.settings;
        if !settings.use_lmr || args.depth < settings.lmr_depth {
            return 0;
        }
        let noisy = is_noisy(candidate.played);
        let adjustments = [
            (!noisy && info.tt_move.is_some_and(|best| best.is_capture()), settings.lmr_best_is_capture),
            (args.node_type == NodeType::Cut, settings.lmr_cut_node),
            (!info.improving, settings.lmr_not_improving),
            (args.is_pv(), -settings.lmr_pv),
            (child.position.is_check(), -settings.lmr_check),
            (noisy, -settings.lmr_noisy),
        ];
        let adjustment: i32 = adjustments.iter().map(|&(applies, amount)| i32::from(applies) * amount).sum();
        (self.base_reduction(args.depth, candidate) + adjustment) / 100
    }

    /// The plies to add to a node that a reduced move led to, now that the move's effect on the evaluation is known.
    pub(super) fn hindsight_adjustment(&self, args: &NodeArgs, info: &NodeInfo) -> i32 {
        if !self.settings.use_hindsight || args.ply == 0 || args.excluded.is_some() {
            return 0;
        }
        let parent = &self.frames[args.ply - 1];
        let (Some(before), Some(after)) = (parent.eval, info.eval) else { return 0 };
        let gain_for_mover = -after - before;
        if parent.reduction >= self.settings.hindsight_reduction && gain_for_mover > self.settings.hindsight_gain {
            1
        } else if parent.reduction > 0 && args.depth > 1 && gain_for_mover < -self.settings.hindsight_margin {
            -1
        } else {
            0
        }
    }

    /// A node that ought to have a best move but has none on record is probably unimportant, and badly ordered.
    pub(super) fn internal_iterative_reduction(&self, args: &NodeArgs, info: &NodeInfo) -> i32 {
        let unexplored = info.tt_move.is_none() && args.node_type != NodeType::All && args.excluded.is_none();
        i32::from(self.settings.use_unexplored && unexplored && args.depth >= self.settings.unexplored_depth)
    }

    pub(super) fn extend_check(&self, args: &NodeArgs, in_check: bool) -> i32 {
        let extends = in_check && self.settings.use_check_extension && args.excluded.is_none() && self.may_extend(args);
        args.depth + i32::from(extends)
    }

    /// Searches the other moves at half depth, to extend a TT move that is much better than them all.
    pub(super) fn test_singularity(
        &mut self,
        node: &Node,
        args: &NodeArgs,
        info: &NodeInfo,
    ) -> Result<Singularity, Stopped> {
        let (settings, NodeArgs { ply, depth, window, node_type, .. }) = (self.settings, *args);
        let testable = settings.use_singular && depth >= settings.singular_depth && self.may_extend(args);
        let Some(entry) = info.entry.filter(|entry| {
            testable
                && info.tt_move.is_some()
                && entry.bound != Bound::Upper
                && entry.depth + 3 >= depth
                && !score::is_mate(entry.score)
        }) else {
            return Ok(Singularity::Extend(0));
        };
        let singular_beta = entry.score - settings.singular_margin * depth / 100;
        let outcome = if node_type == NodeType::Cut { NodeType::Cut } else { NodeType::All };
        let others = NodeArgs {
            excluded: info.tt_move,
            ..NodeArgs::new(ply, (depth - 1) / 2, Window::above(singular_beta - 1), outcome)
        };
        let score = self.negamax(node, others)?;
        Ok(if score < singular_beta {
            let far_below = !args.is_pv() && score < singular_beta - settings.singular_double_margin;
            Singularity::Extend(1 + i32::from(far_below && (ply as i32) < self.iteration))
        } else if singular_beta >= window.beta && !args.is_pv() {
            Singularity::MultiCut(singular_beta)
        } else {
            Singularity::Extend(-i32::from(entry.score >= window.beta))
        })
    }

    /// Bounds every line at about twice the iteration's depth.
    fn may_extend(&self, args: &NodeArgs) -> bool {
        args.ply > 0 && (args.ply as i32) < 2 * self.iteration
    }
}
