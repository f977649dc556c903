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
use history::{Context, History, Landing};
use limits::Budget;
pub use limits::{Clock, Limits};
use picker::Ranked;
pub use score::moves_to_mate;
use score::{EVAL_LIMIT, MAX_PLY};
pub use settings::Settings;
pub use table::Table;

/// Nodes between two looks at the clock.
const CLOCK_INTERVAL: u64 = 128;
/// A shorter search is over before anyone could read its progress or ask it to stop.
const WATCH_FROM_NODES: u64 = 16_384;

/// The best line so far.
#[derive(Clone, Debug, Default)]
pub struct Report {
    pub depth: i32,
    pub selective_depth: usize,
    pub score: i32,
    /// Empty only when there is no legal move.
    pub line: Vec<Move>,
    pub nodes: u64,
    pub elapsed: Duration,
}

/// The world outside a long search.
pub trait Watcher {
    fn progress(&mut self, report: &Report);
    fn wants_stop(&mut self) -> bool;
}

pub struct Unwatched;

impl Watcher for Unwatched {
    fn progress(&mut self, _: &Report) {}

    fn wants_stop(&mut self) -> bool {
        false
    }
}

/// What lasts from one search to the next.
pub struct Searcher {
    pub settings: Settings,
    pub evaluator: Evaluator,
    pub table: Table,
    history: History,
    frames: Vec<Frame>,
    keys: Vec<u64>,
}

impl Searcher {
    pub fn new(weights: Weights) -> Self {
        Self {
            settings: Settings::default(),
            evaluator: Evaluator::new(weights),
            table: Table::with_megabytes(Table::DEFAULT_MEGABYTES),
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
    pub fn search(&mut self, root: &Node, earlier: &[u64], limits: &Limits, watcher: &mut dyn Watcher) -> Report {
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
            watcher,
            started,
            nodes: 0,
            best_move_nodes: 0,
            iteration: 0,
            best: Report::default(),
        };
        search.deepen(root)
    }
}

/// What the current line knows at one ply.
#[derive(Clone, Default)]
struct Frame {
    /// The corrected static evaluation; none in check.
    eval: Option<i32>,
    /// The move being searched; none for a pass.
    landing: Option<Landing>,
    /// The plies by which that move is reduced.
    reduction: i32,
    /// The quiet move that last caused a cut-off at this ply.
    killer: Option<Move>,
    line: Vec<Move>,
    waiting: Vec<Ranked>,
    /// The moves that were searched and caused no cut-off.
    tried: Vec<Move>,
}

/// A limit was reached: the scores of the nodes in progress mean nothing.
struct Stopped;

/// One search in progress.
struct Search<'a> {
    settings: &'a Settings,
    evaluator: &'a mut Evaluator,
    table: &'a mut Table,
    history: &'a mut History,
    frames: &'a mut [Frame],
    /// The positions before the current node, in the game and then in the tree.
    keys: &'a mut Vec<u64>,
    limits: &'a Limits,
    budget: Budget,
    watcher: &'a mut dyn Watcher,
    started: Instant,
    nodes: u64,
    /// The nodes below the best root move in this iteration.
    best_move_nodes: u64,
    iteration: i32,
    best: Report,
}

impl Search<'_> {
    /// Counts a node, follows a move or a pass from `node`, and runs `search` below it.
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
        self.frames[ply].landing = played.map(|played| Landing::of(played, node.position.turn()));
        self.frames[ply].reduction = 0;
        self.evaluator.advance(node, ply, played);
        // A line with a pass in it is no game, so its repetitions must not count.
        self.keys.push(if played.is_some() { node.key } else { PASS });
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
                || (self.nodes >= WATCH_FROM_NODES && self.watcher.wants_stop()));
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
        for (plies_back, &key) in (1..).zip(reversible.take_while(|&&key| key != PASS)) {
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

    fn context(&self, node: &Node, ply: usize) -> Context {
        let landing = |plies_back| self.frames[ply.checked_sub(plies_back)?].landing;
        Context { mover: node.position.turn(), earlier: [landing(1), landing(2)] }
    }
}

/// Stands among the keys for a position in which the side to move passed.
const PASS: u64 = 0;
