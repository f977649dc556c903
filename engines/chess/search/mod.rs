//! The search. `deepening` runs the iterations, `negamax` and `quiescence` walk the tree, and `pruning` and `depth`
//! decide which moves are skipped, reduced or extended. This file holds the state that they share.

mod deepening;
mod depth;
mod evaluator;
mod history;
mod limits;
mod negamax;
mod picker;
mod pruning;
mod quiescence;
mod score;
mod settings;
mod table;

use std::time::{Duration, Instant};

use shakmaty::{Move, Position};

use super::board::Node;
use super::eval::Weights;
use evaluator::Evaluator;
use history::{History, MoveContext, PieceTo};
use limits::TimeBudget;
pub use limits::{Clock, Limits};
use picker::ScoredMove;
pub use score::moves_to_mate;
use score::{EVAL_LIMIT, MAX_PLY};
pub use settings::Settings;
pub use table::TranspositionTable;

/// The number of nodes between two readings of the clock.
const CLOCK_INTERVAL: u64 = 128;
/// A shorter search is over before anyone could read its progress or ask it to stop.
const MONITOR_FROM_NODES: u64 = 16_384;

/// The best line so far.
#[derive(Clone, Debug, Default)]
pub struct SearchReport {
    pub depth: i32,
    pub selective_depth: usize,
    pub score: i32,
    /// The principal variation, which is empty only when there is no legal move.
    pub line: Vec<Move>,
    pub nodes: u64,
    pub elapsed: Duration,
}

/// Receives the progress of a long search, and may stop it.
pub trait Monitor {
    fn progress(&mut self, report: &SearchReport);
    fn wants_stop(&mut self) -> bool;
}

pub struct NoMonitor;

impl Monitor for NoMonitor {
    fn progress(&mut self, _: &SearchReport) {}

    fn wants_stop(&mut self) -> bool {
        false
    }
}

/// The state that is kept from one search to the next.
pub struct Searcher {
    pub settings: Settings,
    pub evaluator: Evaluator,
    pub table: TranspositionTable,
    history: History,
    frames: Vec<Frame>,
    keys: Vec<u64>,
}

impl Searcher {
    pub fn new(weights: Weights) -> Self {
        Self {
            settings: Settings::default(),
            evaluator: Evaluator::new(weights),
            table: TranspositionTable::with_megabytes(TranspositionTable::DEFAULT_MEGABYTES),
            history: History::new(),
            frames: vec![Frame::default(); MAX_PLY + 2],
            keys: Vec::new(),
        }
    }

    /// Forgets all earlier searches.
    pub fn reset(&mut self) {
        self.table.clear();
        self.history = History::new();
    }

    /// `earlier` holds the keys of the game's positions before `root`, oldest first.
    pub fn search(&mut self, root: &Node, earlier: &[u64], limits: &Limits, monitor: &mut dyn Monitor) -> SearchReport {
        let started = Instant::now();
        self.table.start_search(root);
        self.evaluator.start(root);
        self.keys.clear();
        self.keys.extend(&earlier[earlier.len().saturating_sub(root.position.halfmoves() as usize)..]);
        self.frames[0].killer = None;
        let mut search = Search {
            settings: &self.settings,
            evaluator: &mut self.evaluator,
            table: &mut self.table,
            history: &mut self.history,
            frames: &mut self.frames,
            keys: &mut self.keys,
            budget: limits.budget(&self.settings),
            limits,
            monitor,
            started,
            nodes: 0,
            best_move_nodes: 0,
            iteration: 0,
            best: SearchReport::default(),
        };
        search.deepen(root)
    }
}

/// One ply of the search stack.
#[derive(Clone, Default)]
struct Frame {
    /// The corrected static evaluation; none in check.
    eval: Option<i32>,
    /// The move being searched, or `None` for a null move.
    piece_to: Option<PieceTo>,
    /// The plies by which that move is reduced.
    reduction: i32,
    /// The quiet move that last caused a cut-off at this ply.
    killer: Option<Move>,
    line: Vec<Move>,
    move_list: Vec<ScoredMove>,
    /// The moves that were searched and caused no cut-off.
    tried: Vec<Move>,
}

/// A limit was reached: the scores of the nodes in progress mean nothing.
struct Stopped;

/// One search in progress.
struct Search<'a> {
    settings: &'a Settings,
    evaluator: &'a mut Evaluator,
    table: &'a mut TranspositionTable,
    history: &'a mut History,
    frames: &'a mut [Frame],
    /// The positions before the current node, in the game and then in the tree.
    keys: &'a mut Vec<u64>,
    limits: &'a Limits,
    budget: TimeBudget,
    monitor: &'a mut dyn Monitor,
    started: Instant,
    nodes: u64,
    /// The nodes below the best root move in this iteration.
    best_move_nodes: u64,
    iteration: i32,
    best: SearchReport,
}

impl Search<'_> {
    /// Counts a node, makes a move or a null move from `node`, and runs `search` below it.
    #[inline]
    fn descend(
        &mut self,
        node: &Node,
        ply: usize,
        played: Option<Move>,
        search: impl FnOnce(&mut Self) -> Result<i32, Stopped>,
    ) -> Result<i32, Stopped> {
        self.count_node()?;
        self.best.selective_depth = self.best.selective_depth.max(ply + 1);
        self.frames[ply].piece_to = played.map(|played| PieceTo::of(played, node.position.turn()));
        self.frames[ply].reduction = 0;
        self.evaluator.advance(node, ply, played);
        // A line with a null move is not a legal game, so its repetitions must not count.
        self.keys.push(if played.is_some() { node.key } else { NULL_MOVE_KEY });
        let score = search(self)?;
        self.keys.pop();
        Ok(score)
    }

    fn count_node(&mut self) -> Result<(), Stopped> {
        if self.limits.nodes.is_some_and(|limit| self.nodes >= limit) {
            return Err(Stopped);
        }
        self.nodes += 1;
        let interrupted = self.nodes.is_multiple_of(CLOCK_INTERVAL)
            && (self.budget.limit.is_some_and(|limit| self.started.elapsed() >= limit)
                || (self.nodes >= MONITOR_FROM_NODES && self.monitor.wants_stop()));
        if interrupted { Err(Stopped) } else { Ok(()) }
    }

    /// One repetition within the tree is a draw, since it could be repeated; of the game's positions it takes two.
    fn is_draw(&self, node: &Node, ply: usize) -> bool {
        let position = &node.position;
        if position.halfmoves() >= 100 {
            return !position.is_checkmate();
        }
        let mut seen = false;
        let reversible = self.keys.iter().rev().take(position.halfmoves() as usize);
        for (plies_back, &key) in (1..).zip(reversible.take_while(|&&key| key != NULL_MOVE_KEY)) {
            if key == node.key {
                if seen || plies_back < ply {
                    return true;
                }
                seen = true;
            }
        }
        position.board().pawns().is_empty() && position.is_insufficient_material()
    }

    /// The static evaluation, shifted by its past errors and faded as the fifty-move rule draws near.
    fn corrected(&self, node: &Node, eval: i32) -> i32 {
        let faded = eval * (200 - node.position.halfmoves().min(100) as i32) / 200;
        let correction = self.history.correction(&node.position) * self.settings.correction_weight / 100;
        (faded + correction).clamp(-EVAL_LIMIT, EVAL_LIMIT)
    }

    fn context(&self, node: &Node, ply: usize) -> MoveContext {
        let piece_to = |plies_back| self.frames[ply.checked_sub(plies_back)?].piece_to;
        MoveContext { mover: node.position.turn(), earlier: [piece_to(1), piece_to(2)] }
    }
}

/// Replaces the key of a position in which a null move was made.
const NULL_MOVE_KEY: u64 = 0;
