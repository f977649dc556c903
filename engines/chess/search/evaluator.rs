//! The evaluation in use, with the state that it keeps along the current line.

use shakmaty::{Move, Position};

use super::score::{EVAL_LIMIT, MAX_PLY};
use crate::engines::chess::board::Node;
use crate::engines::chess::eval::{self, Weights};
use crate::engines::chess::net::{Accumulator, Net};

pub struct Evaluator {
    pub weights: Weights,
    /// If there is a net, it evaluates in place of the weights.
    net: Option<Net>,
    /// There is one accumulator for each ply.
    accumulators: Vec<Accumulator>,
}

impl Evaluator {
    pub fn new(weights: Weights) -> Self {
        Self { weights, net: None, accumulators: Vec::new() }
    }

    pub fn set_net(&mut self, net: Option<Net>) {
        self.accumulators = net.as_ref().map_or_else(Vec::new, |net| vec![net.new_accumulator(); MAX_PLY + 1]);
        self.net = net;
    }

    pub fn start(&mut self, root: &Node) {
        if let Some(net) = &self.net {
            net.refresh(&mut self.accumulators[0], root.position.board());
        }
    }

    /// Updates the state for a move, or a null move, from the node at `ply`.
    pub fn advance(&mut self, node: &Node, ply: usize, played: Option<Move>) {
        if let Some(net) = &self.net {
            let (earlier, later) = self.accumulators.split_at_mut(ply + 1);
            match played {
                Some(played) => net.update(&earlier[ply], &mut later[0], &node.position, played),
                None => later[0].copy_from(&earlier[ply]),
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
