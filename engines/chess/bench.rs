//! `bench`, whose node count tells whether a change altered the search, and `perft`, which checks move generation.

use std::time::Instant;

use shakmaty::Position;

use super::board::Node;
use super::search::{Limits, NoMonitor, Searcher};

pub const DEFAULT_DEPTH: i32 = 12;

const POSITIONS: [&str; 10] = [
    "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1",
    "r1bq1rk1/2p1bppp/p1np1n2/1p2p3/4P3/1BP2N1P/PP1P1PP1/RNBQR1K1 b - - 0 9",
    "r2q1rk1/1p1nbppp/p2pbn2/4p3/4P1P1/1NN1BP2/PPPQ3P/2KR1B1R b - - 0 11",
    "r1bq1rk1/pppnn1bp/3p2p1/3Ppp2/2P1P3/2N1BP2/PP2B1PP/R2QNRK1 b - - 0 11",
    "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1",
    "2r2rk1/pp3ppp/1q2pn2/3p4/3P4/1P1BP3/P3QPPP/2R2RK1 w - - 0 18",
    "bqnrkbrn/pppppppp/8/8/8/8/PPPPPPPP/BQNRKBRN w GDgd - 0 1",
    "8/5pk1/6p1/R6p/P6P/r5P1/5PK1/8 w - - 0 40",
    "8/2k2p2/1p2p1p1/pP1nP2p/P2K3P/5BP1/5P2/8 w - - 0 38",
    "8/pp3k2/2p3p1/5p1p/3P1P1P/4K1P1/PP6/8 w - - 0 34",
];

/// Searches each position from a clean state, and formats the totals as OpenBench reads them.
pub fn bench(searcher: &mut Searcher, depth: i32) -> String {
    let started = Instant::now();
    let limits = Limits { depth: Some(depth), ..Limits::default() };
    let mut nodes = 0;
    for fen in POSITIONS {
        let root = Node::from_fen(fen).expect("the bench positions are legal");
        searcher.reset();
        nodes += searcher.search(&root, &[], &limits, &mut NoMonitor).nodes;
    }
    searcher.reset();
    format!("{nodes} nodes {:.0} nps", nodes as f64 / started.elapsed().as_secs_f64())
}

/// The number of sequences of `depth` legal moves.
pub fn perft(node: &Node, depth: i32) -> u64 {
    match depth {
        ..=0 => 1,
        1 => node.position.legal_moves().len() as u64,
        _ => node.position.legal_moves().into_iter().map(|legal| perft(&node.after(legal), depth - 1)).sum(),
    }
}
