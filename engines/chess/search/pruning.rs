//! Forward pruning: the nodes and moves that are judged hopeless, or safely won, without a full search.

use super::negamax::{Candidate, Request, Survey};
use super::score::{self, EVAL_LIMIT, Window};
use super::{Search, Stopped};
use crate::engines::chess::board::{Node, is_noisy};
use crate::engines::chess::exchange;

pub enum Verdict {
    Search,
    Skip,
    /// Skip this move and every later quiet one.
    SkipQuiets,
}

impl Search<'_> {
    /// A score, if the node needs no search of its moves.
    pub(super) fn prune_node(
        &mut self,
        node: &Node,
        request: &Request,
        survey: &Survey,
    ) -> Result<Option<i32>, Stopped> {
        let (settings, Request { ply, depth, window, .. }) = (self.settings, *request);
        let Some(eval) = survey.eval else { return Ok(None) };
        let estimate = survey.entry.map_or(eval, |entry| entry.refine(eval));
        if request.is_principal()
            || request.excluded.is_some()
            || score::is_mate(window.beta)
            || score::is_mate(estimate)
        {
            return Ok(None);
        }

        let margin = settings.reverse_futility_margin * depth
            - settings.reverse_futility_improving * i32::from(survey.improving);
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
            return self.try_passing(node, request, estimate - window.beta);
        }
        Ok(None)
    }

    /// Null move pruning: a side that still reaches beta after passing would do so with a move.
    fn try_passing(&mut self, node: &Node, request: &Request, lead: i32) -> Result<Option<i32>, Stopped> {
        let (settings, Request { ply, depth, window, expected, .. }) = (self.settings, *request);
        let opponent_passed = self.frames[ply - 1].landing.is_none();
        if opponent_passed || !node.has_pieces() {
            return Ok(None);
        }
        let Some(child) = node.after_pass() else { return Ok(None) };
        let reduction = (settings.null_move_base + settings.null_move_per_ply * depth) / 100
            + (lead / settings.null_move_lead).min(3);
        let reply = Request::new(ply + 1, depth - reduction, Window::above(-window.beta), expected.of_first_child());
        let score = -self.descend(node, ply, None, |search| search.negamax(&child, reply))?;
        // A mate found after a pass is not proven.
        Ok((score >= window.beta).then_some(if score::is_mate(score) { window.beta } else { score }))
    }

    pub(super) fn prune_move(
        &self,
        node: &Node,
        request: &Request,
        survey: &Survey,
        candidate: &Candidate,
        best_score: i32,
    ) -> Verdict {
        let (settings, depth) = (self.settings, request.depth);
        // Until some move escapes mate, every move counts.
        if request.ply == 0 || best_score < -EVAL_LIMIT || !node.has_pieces() {
            return Verdict::Search;
        }
        let noisy = is_noisy(candidate.played);
        if let Some(eval) = survey.eval.filter(|_| !noisy) {
            let patience = (settings.late_move_base + settings.late_move_growth * depth * depth)
                / if survey.improving { 100 } else { 200 };
            if settings.use_late_move_pruning && candidate.rank > patience + 1 {
                return Verdict::SkipQuiets;
            }
            let reduced = (depth - self.usual_reduction(depth, candidate) / 100).max(0);
            let hope = eval + settings.futility_base + settings.futility_per_ply * reduced;
            if settings.use_futility && reduced <= settings.futility_depth && hope <= request.window.alpha {
                return Verdict::SkipQuiets;
            }
        }
        let affordable = depth * if noisy { settings.exchange_noisy } else { settings.exchange_quiet };
        if settings.use_exchange && !exchange::wins_at_least(&node.position, candidate.played, -affordable) {
            return Verdict::Skip;
        }
        Verdict::Search
    }
}
