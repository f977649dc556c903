//! The evaluation in use, with the state that it keeps along the current line.

use shakmaty::{Move, Position};

use super::score::{EVAL_LIMIT, MAX_PLY};
use crate::engines::chess::board::Node;
use crate::engines::chess::eval::{self, Weights};
use crate::engines::chess::net::{Accumulator, Net};

pub struct Evaluator {
    pub weights: Weights,
    /// If there is a net, it evaluates in place of the weights.
    pub net: Option<Net>,
    /// There is one accumulator for each ply.
    accumulators: Vec<Accumulator>,
}

impl Evaluator {
    pub fn new(weights: Weights) -> Self {
        Self { weights, net: None, accumulators: Vec::new() }
    }

    pub fn start(&mut self, root: &Node) {
        if let Some(net) = &self.net {
            let accumulator = net.accumulate(root.position.board());
            self.accumulators.resize(MAX_PLY + 1, accumulator.clone());
            self.accumulators[0] = accumulator;
        }
    }

    /// Updates the state for a move, or a null move, from the node at `ply`.
    pub fn advance(&mut self, node: &Node, ply: usize, played: Option<Move>) {
        if let Some(net) = &self.net {
            self.accumulators[ply + 1] = self.accumulators[ply].clone();
            if let Some(played) = played {
                net.update(&mut self.accumulators[ply + 1], played, node.position.turn());
            }
        }
    }

    /// Centipawns for the side to move.
    pub fn evaluate(&self, node: &Node, ply: usize) -> i32 {
        match &self.net {
            Some(net) => net.evaluate(&self.accumulators[ply], node.position.turn()),
            None => eval::evaluate(&node.position, &self.weights),
        }
        .clamp(-EVAL_LIMIT, EVAL_LIMIT)
    }
}
