//! Principal variation search: fail-soft alpha-beta that tries to refute every move after the first cheaply.

use shakmaty::{Move, Position};

use super::depth::Singularity;
use super::picker::{MovePicker, Quiets};
use super::pruning::Pruning;
use super::score::{self, DRAW, INFINITE, MAX_PLY, Window};
use super::table::{Bound, Entry};
use super::{Search, Stopped};
use crate::engines::chess::board::{Node, PackedMove, is_noisy};

/// The type that a node is expected to have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NodeType {
    /// The node needs an exact score and a principal variation.
    Pv,
    /// One move will reach beta.
    Cut,
    /// No move will exceed alpha.
    All,
}

impl NodeType {
    pub fn of_first_child(self) -> Self {
        match self {
            Self::Pv => Self::Pv,
            Self::Cut => Self::All,
            Self::All => Self::Cut,
        }
    }
}

#[derive(Clone, Copy)]
pub struct NodeArgs {
    pub ply: usize,
    pub depth: i32,
    pub window: Window,
    pub node_type: NodeType,
    /// The singular extension leaves this move out, to learn how good the others are.
    pub excluded: Option<Move>,
}

impl NodeArgs {
    pub fn new(ply: usize, depth: i32, window: Window, node_type: NodeType) -> Self {
        Self { ply, depth, window, node_type, excluded: None }
    }

    pub fn is_pv(&self) -> bool {
        self.node_type == NodeType::Pv
    }
}

/// What is known of a node before any of its moves is searched.
pub struct NodeInfo {
    pub entry: Option<Entry>,
    /// The best move of the transposition table (TT) or, at the root, of the last iteration.
    pub tt_move: Option<Move>,
    pub raw_eval: i32,
    /// The corrected static evaluation; none in check.
    pub eval: Option<i32>,
    /// Whether `eval` is higher than at this side's previous turn.
    pub improving: bool,
}

/// A move that is about to be pruned or searched.
pub struct Candidate {
    pub played: Move,
    /// The move's place in the search order, from 1.
    pub rank: i32,
    pub history: i32,
}

impl Search<'_> {
    pub(super) fn negamax(&mut self, node: &Node, mut args: NodeArgs) -> Result<i32, Stopped> {
        let ply = args.ply;
        let in_check = node.position.is_check();
        args.depth = self.extend_check(&args, in_check);
        if args.depth <= 0 || ply >= MAX_PLY {
            return self.quiesce(node, ply, args.window, args.is_pv());
        }
        self.frames[ply].line.clear();
        if ply > 0 {
            if self.is_draw(node, ply) {
                return Ok(DRAW);
            }
            // No line from here beats a mate that is already nearer.
            args.window.alpha = args.window.alpha.max(score::mated_at(ply));
            args.window.beta = args.window.beta.min(-score::mated_at(ply + 1));
            if args.window.alpha >= args.window.beta {
                return Ok(args.window.alpha);
            }
        }
        let entry = if args.excluded.is_none() { self.probe_table(node, ply) } else { None };
        // Near the fifty-move limit a stored score may belong to the same position with time to spare.
        let trusted = !args.is_pv() && node.position.halfmoves() < 90;
        if let Some(entry) =
            entry.filter(|entry| trusted && entry.depth >= args.depth && entry.allows_cutoff(args.window))
        {
            return Ok(entry.score);
        }

        let info = self.node_info(node, ply, entry, in_check);
        args.depth += self.hindsight_adjustment(&args, &info);
        if let Some(score) = self.prune_node(node, &args, &info)? {
            return Ok(score);
        }
        args.depth -= self.internal_iterative_reduction(&args, &info);
        match self.test_singularity(node, &args, &info)? {
            Singularity::MultiCut(score) => Ok(score),
            Singularity::Extend(plies) => self.search_moves(node, &args, &info, plies),
        }
    }

    fn node_info(&mut self, node: &Node, ply: usize, entry: Option<Entry>, in_check: bool) -> NodeInfo {
        let raw_eval = match entry {
            Some(entry) => entry.eval,
            None if in_check => DRAW,
            None => self.evaluator.evaluate(node, ply),
        };
        let eval = (!in_check).then(|| self.corrected(node, raw_eval));
        let earlier = |plies_back| self.frames[ply.checked_sub(plies_back)?].eval;
        let improving = eval > earlier(2).or_else(|| earlier(4));
        let tt_move = match ply {
            0 if self.iteration > 1 => self.best.line.first().copied(),
            _ => entry.and_then(|entry| node.unpack(entry.best)),
        };
        self.frames[ply].eval = eval;
        self.frames[ply + 1].killer = None;
        NodeInfo { entry, tt_move, raw_eval, eval, improving }
    }

    /// `extension` applies only to the TT move.
    fn search_moves(&mut self, node: &Node, args: &NodeArgs, info: &NodeInfo, extension: i32) -> Result<i32, Stopped> {
        let (ply, context) = (args.ply, self.context(node, args.ply));
        let mut picker = MovePicker::new(info.tt_move, Quiets::Wanted);
        let (mut best_score, mut best, mut rank) = (-INFINITE, None, 0);
        let mut narrowed = *args;
        self.frames[ply].tried.clear();
        while let Some(played) = picker.next(self, node, ply) {
            let unwanted = ply == 0 && !self.limits.moves.is_empty() && !self.limits.moves.contains(&played);
            if unwanted || Some(played) == args.excluded {
                continue;
            }
            rank += 1;
            let candidate = Candidate { played, rank, history: self.history.of(played, context) };
            match self.prune_move(node, &narrowed, info, &candidate, best_score) {
                Pruning::Search => {}
                Pruning::Skip => continue,
                Pruning::SkipQuiets => {
                    picker.drop_quiets(self, ply);
                    continue;
                }
            }
            let nodes_before = self.nodes;
            let depth = args.depth - 1 + if Some(played) == info.tt_move { extension } else { 0 };
            let score = self.search_move(node, &narrowed, info, &candidate, depth)?;
            best_score = best_score.max(score);
            if score > narrowed.window.alpha {
                (best, narrowed.window.alpha) = (Some(played), score);
                if args.is_pv() {
                    self.extend_line(ply, played);
                }
                if ply == 0 {
                    self.adopt_root_line(score, self.nodes - nodes_before);
                }
                if score >= args.window.beta {
                    self.learn_from_cutoff(node, args, played);
                    break;
                }
            }
            self.frames[ply].tried.push(played);
        }
        Ok(match (rank, args.excluded) {
            (0, Some(_)) => args.window.alpha,
            (0, None) => info.eval.map_or(score::mated_at(ply), |_| DRAW),
            (_, Some(_)) => best_score,
            (_, None) => self.record_result(node, args, info, best, best_score),
        })
    }

    /// Searches a late move reduced and with a null window, and re-searches it more fully each time it beats alpha.
    fn search_move(
        &mut self,
        node: &Node,
        args: &NodeArgs,
        info: &NodeInfo,
        candidate: &Candidate,
        depth: i32,
    ) -> Result<i32, Stopped> {
        let NodeArgs { ply, window, node_type, .. } = *args;
        let child = node.after(candidate.played);
        let reply = |search: &mut Self, depth, window: Window, node_type| {
            Ok(-search.negamax(&child, NodeArgs::new(ply + 1, depth, window.for_opponent(), node_type))?)
        };
        self.descend(node, ply, Some(candidate.played), |search| {
            if candidate.rank > 1 {
                let null_window = Window::above(window.alpha);
                let reduction = search.late_move_reduction(args, info, candidate, &child).min(depth - 1);
                if reduction > 0 {
                    search.frames[ply].reduction = reduction;
                    let score = reply(search, depth - reduction, null_window, NodeType::Cut)?;
                    search.frames[ply].reduction = 0;
                    if score <= window.alpha {
                        return Ok(score);
                    }
                }
                if args.is_pv() && search.settings.use_pvs {
                    let score = reply(search, depth, null_window, NodeType::Cut)?;
                    if score <= window.alpha {
                        return Ok(score);
                    }
                }
            }
            reply(search, depth, window, node_type.of_first_child())
        })
    }

    fn learn_from_cutoff(&mut self, node: &Node, args: &NodeArgs, played: Move) {
        let (settings, context) = (self.settings, self.context(node, args.ply));
        let frame = &mut self.frames[args.ply];
        if settings.use_killers && !is_noisy(played) {
            frame.killer = Some(played);
        }
        if settings.use_history {
            self.history.reward(played, context, settings.history_bonus * args.depth);
            // That a capture was best says nothing against the quiet moves.
            for &failed in frame.tried.iter().filter(|&&failed| is_noisy(failed) || !is_noisy(played)) {
                self.history.reward(failed, context, -settings.history_penalty * args.depth);
            }
        }
    }

    /// Records a node's result, and returns its score.
    fn record_result(&mut self, node: &Node, args: &NodeArgs, info: &NodeInfo, best: Option<Move>, score: i32) -> i32 {
        let entry = Entry {
            best: best.map_or(PackedMove::NONE, PackedMove::from),
            score,
            bound: Bound::of(score, args.window),
            depth: args.depth,
            eval: info.raw_eval,
        };
        if let Some(eval) = info.eval
            && self.settings.use_correction
            && !best.is_some_and(is_noisy)
            && !score::is_mate(score)
        {
            self.history.correct(&node.position, entry.refine(eval) - eval, args.depth);
        }
        self.store_in_table(node, args.ply, entry);
        score
    }

    /// Makes the line at `ply` this move followed by the child's line.
    pub(super) fn extend_line(&mut self, ply: usize, played: Move) {
        let (upper, lower) = self.frames.split_at_mut(ply + 1);
        let line = &mut upper[ply].line;
        line.clear();
        line.push(played);
        line.extend(&lower[0].line);
    }

    pub(super) fn probe_table(&self, node: &Node, ply: usize) -> Option<Entry> {
        self.table.probe(node).map(|entry| Entry { score: score::from_table(entry.score, ply), ..entry })
    }

    pub(super) fn store_in_table(&mut self, node: &Node, ply: usize, entry: Entry) {
        if self.settings.use_table {
            self.table.store(node, Entry { score: score::to_table(entry.score, ply), ..entry });
        }
    }
}
