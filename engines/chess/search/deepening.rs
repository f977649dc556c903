//! Iterative deepening with aspiration windows.

use shakmaty::Position;

use super::negamax::{NodeArgs, NodeType};
use super::picker::{MovePicker, Quiets};
use super::score::{self, DRAW, INFINITE, MATE, MAX_PLY, Window};
use super::{MONITOR_FROM_NODES, Search, SearchReport, Stopped};
use crate::engines::chess::board::Node;

const MAX_DEPTH: i32 = MAX_PLY as i32 - 20;

impl Search<'_> {
    pub(super) fn deepen(&mut self, root: &Node) -> SearchReport {
        self.set_fallback_move(root);
        let last =
            if self.best.line.is_empty() { 0 } else { self.limits.depth.unwrap_or(MAX_DEPTH).clamp(1, MAX_DEPTH) };
        let forced = self.limits.clock.is_some() && root.position.legal_moves().len() == 1;
        for depth in 1..=last {
            self.iteration = depth;
            let Ok(best_move_share) = self.aspiration_search(root, depth) else { break };
            let mate_is_certain = self.limits.depth.is_none() && depth > 2 * (MATE - self.best.score.abs()) + 4;
            if depth == last || mate_is_certain || (forced && depth >= 4) {
                break;
            }
            if !self.budget.allows_iteration(self.started.elapsed(), best_move_share) {
                break;
            }
            if self.nodes >= MONITOR_FROM_NODES {
                self.update_counters();
                self.monitor.progress(&self.best);
            }
        }
        self.update_counters();
        std::mem::take(&mut self.best)
    }

    /// Chooses a move before the first node, in case the search is stopped at once.
    fn set_fallback_move(&mut self, root: &Node) {
        let first =
            self.limits.moves.first().copied().or_else(|| MovePicker::new(None, Quiets::Wanted).next(self, root, 0));
        self.best.line.extend(first);
        self.best.depth = i32::from(first.is_some());
        self.best.score = match first {
            Some(_) => self.evaluator.evaluate(root, 0),
            None if root.position.is_check() => score::mated_at(0),
            None => DRAW,
        };
    }

    /// Searches a narrow window around the last score, widening it until the score falls inside. Returns the
    /// fraction of the nodes that the best move took.
    fn aspiration_search(&mut self, root: &Node, depth: i32) -> Result<f64, Stopped> {
        let settings = self.settings;
        let mut margin = settings.aspiration_window;
        let mut window = Window::FULL;
        if settings.use_aspiration && depth >= settings.aspiration_depth && !score::is_mate(self.best.score) {
            window = Window { alpha: self.best.score - margin, beta: self.best.score + margin };
        }
        loop {
            let nodes_before = self.nodes;
            let score = self.negamax(root, NodeArgs::new(0, depth, window, NodeType::Pv))?;
            if score <= window.alpha {
                window =
                    Window { alpha: (score - margin).max(-INFINITE), beta: window.alpha.midpoint(window.beta) + 1 };
            } else if score >= window.beta {
                window.beta = (score + margin).min(INFINITE);
            } else {
                return Ok(self.best_move_nodes as f64 / (self.nodes - nodes_before).max(1) as f64);
            }
            margin = (margin + margin * settings.aspiration_growth / 100).min(INFINITE);
        }
    }

    /// Takes the root's line as the answer at once, so that an unfinished iteration is not wasted.
    pub(super) fn adopt_root_line(&mut self, score: i32, nodes: u64) {
        self.best.line.clone_from(&self.frames[0].line);
        self.best.score = score;
        self.best.depth = self.iteration;
        self.best_move_nodes = nodes;
    }

    fn update_counters(&mut self) {
        self.best.nodes = self.nodes;
        self.best.elapsed = self.started.elapsed();
    }
}
