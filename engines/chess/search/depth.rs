//! Reductions and extensions: how deep each node and move is searched.

use std::sync::LazyLock;

use shakmaty::Position;

use super::history::HISTORY_LIMIT;
use super::negamax::{Candidate, Expected, Request, Survey};
use super::score::{self, Window};
use super::table::Bound;
use super::{Search, Stopped};
use crate::engines::chess::board::{Node, is_noisy};

/// A hundred times the natural logarithm.
static LOGARITHM: LazyLock<[i32; 64]> =
    LazyLock::new(|| std::array::from_fn(|number| (100.0 * (number.max(1) as f64).ln()).round() as i32));

pub enum Singularity {
    /// The plies to add for the known best move.
    Extend(i32),
    /// Another move reaches beta as well, with this score.
    SeveralCut(i32),
}

impl Search<'_> {
    /// Hundredths of a ply, from the depth and the move's rank and history alone.
    pub(super) fn usual_reduction(&self, depth: i32, candidate: &Candidate) -> i32 {
        let logarithm = |number: i32| LOGARITHM[number.min(63) as usize];
        self.settings.lmr_base + self.settings.lmr_scale * logarithm(depth) * logarithm(candidate.rank) / 10_000
            - self.settings.lmr_history * candidate.history / HISTORY_LIMIT
    }

    /// Whole plies.
    pub(super) fn late_move_reduction(
        &self,
        request: &Request,
        survey: &Survey,
        candidate: &Candidate,
        child: &Node,
    ) -> i32 {
        let settings = self.settings;
        if !settings.use_lmr || request.depth < settings.lmr_depth {
            return 0;
        }
        let noisy = is_noisy(candidate.played);
        let adjustments = [
            (!noisy && survey.known_best.is_some_and(|best| best.is_capture()), settings.lmr_best_is_capture),
            (request.expected == Expected::Cut, settings.lmr_cut_node),
            (!survey.improving, settings.lmr_not_improving),
            (request.is_principal(), -settings.lmr_pv),
            (child.position.is_check(), -settings.lmr_check),
            (noisy, -settings.lmr_noisy),
        ];
        let adjustment: i32 = adjustments.iter().map(|&(applies, amount)| i32::from(applies) * amount).sum();
        (self.usual_reduction(request.depth, candidate) + adjustment) / 100
    }

    /// The plies to add to a node that a reduced move led to, now that the move's effect on the evaluation is known.
    pub(super) fn hindsight(&self, request: &Request, survey: &Survey) -> i32 {
        if !self.settings.use_hindsight || request.ply == 0 || request.excluded.is_some() {
            return 0;
        }
        let parent = &self.frames[request.ply - 1];
        let (Some(before), Some(after)) = (parent.eval, survey.eval) else { return 0 };
        let gain_for_mover = -after - before;
        if parent.reduction >= self.settings.hindsight_reduction && gain_for_mover > 0 {
            1
        } else if parent.reduction > 0 && request.depth > 1 && gain_for_mover < -self.settings.hindsight_margin {
            -1
        } else {
            0
        }
    }

    /// A node that ought to have a best move but has none on record is probably unimportant, and badly ordered.
    pub(super) fn unexplored_reduction(&self, request: &Request, survey: &Survey) -> i32 {
        let unexplored = survey.known_best.is_none() && request.expected != Expected::All && request.excluded.is_none();
        i32::from(self.settings.use_unexplored && unexplored && request.depth >= self.settings.unexplored_depth)
    }

    pub(super) fn extend_check(&self, request: &Request, in_check: bool) -> i32 {
        let extends =
            in_check && self.settings.use_check_extension && request.excluded.is_none() && self.may_extend(request);
        request.depth + i32::from(extends)
    }

    /// Searches the other moves at half depth, to extend a known best move that is much better than them all.
    pub(super) fn test_singularity(
        &mut self,
        node: &Node,
        request: &Request,
        survey: &Survey,
    ) -> Result<Singularity, Stopped> {
        let (settings, Request { ply, depth, window, expected, .. }) = (self.settings, *request);
        let testable = settings.use_singular && depth >= settings.singular_depth && self.may_extend(request);
        let Some(entry) = survey.entry.filter(|entry| {
            testable
                && survey.known_best.is_some()
                && entry.bound != Bound::Upper
                && entry.depth + 3 >= depth
                && !score::is_mate(entry.score)
        }) else {
            return Ok(Singularity::Extend(0));
        };
        let bar = entry.score - settings.singular_margin * depth / 100;
        let outcome = if expected == Expected::Cut { Expected::Cut } else { Expected::All };
        let others = Request {
            excluded: survey.known_best,
            ..Request::new(ply, (depth - 1) / 2, Window::above(bar - 1), outcome)
        };
        let score = self.negamax(node, others)?;
        Ok(if score < bar {
            let far_below = !request.is_principal() && score < bar - settings.singular_double_margin;
            Singularity::Extend(1 + i32::from(far_below && (ply as i32) < self.iteration))
        } else if bar >= window.beta && !request.is_principal() {
            Singularity::SeveralCut(bar)
        } else {
            Singularity::Extend(-i32::from(entry.score >= window.beta))
        })
    }

    /// Bounds every line at about twice the iteration's depth.
    fn may_extend(&self, request: &Request) -> bool {
        request.ply > 0 && (request.ply as i32) < 2 * self.iteration
    }
}
