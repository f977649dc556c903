//! The positions that probes search.

use anyhow::Result;
use shakmaty::fen::Fen;
use shakmaty::{CastlingMode, Chess};

use crate::chess::Referee;
use crate::chess::book::Book;

/// An opening book has no endgames, attacks or uneven material, and many parameters matter only there.
const LATER_PHASES: [&str; 6] = [
    "r1b2rk1/pp3p1p/2n1p1pQ/3pP1N1/q2P4/2PB4/P4PPP/R4RK1 b - - 0 17",
    "8/2r2pk1/1p2p1p1/pP1pP2p/P2P1P2/3B2P1/5K1P/2n2R2 w - - 0 38",
    "3r2k1/1P3pp1/5n1p/8/2Qp4/6P1/q4PBP/4R1K1 w - - 0 33",
    "8/5k2/1p1b2p1/1P1P3p/2p1KP1P/2N3P1/8/8 w - - 0 47",
    "2kr3r/ppq2p2/2n1b2p/3N2p1/2P1p3/1Q2B1P1/PP2BP1P/R4RK1 w - - 0 19",
    "6k1/1R3p2/6p1/P6p/r7/5PP1/3b2KP/5B2 b - - 0 41",
];

/// Openings from the book in turn with later positions, so that any first few are a fair mix.
pub fn probe_positions(book: &Book, mode: CastlingMode) -> Result<Vec<Referee>> {
    let mut positions = Vec::new();
    for (fen, number) in LATER_PHASES.iter().zip(0..) {
        let opening = book.draw(number)?.opening;
        positions.push(Referee::new(opening.position(), mode));
        positions.push(Referee::new(fen.parse::<Fen>()?.into_position::<Chess>(mode)?, mode));
    }
    Ok(positions)
}
