//! Syzygy WDL tables in which all positions with the same side to move have one value, which takes only a header.

use crate::harness::Sandbox;

const MAGIC: [u8; 4] = [0x71, 0xe8, 0x23, 0x5d];
const HAS_BOTH_SIDES: u8 = 1;
const HAS_PAWNS: u8 = 2;
const BLACK: u8 = 8;
const SINGLE_VALUE: u8 = 0x80;
/// A table's length leaves 16 when divided by 64.
const LENGTH: usize = 80;

/// A value for the side to move. A cursed win or a blessed loss is a draw by the fifty-move rule.
#[derive(Clone, Copy)]
pub enum Wdl {
    Loss,
    BlessedLoss,
    Draw,
    CursedWin,
    Win,
}

/// Writes `tables/MATERIAL.rtbw` for material such as `KBNvK`, in which Black has no pawn and the sides differ.
pub fn write_table(sandbox: &Sandbox, material: &str, white_to_move: Wdl, black_to_move: Wdl) {
    let (white, black) = material.split_once('v').unwrap();
    let code = |letter| 1 + "PNBRQK".find(letter).unwrap() as u8;
    let mut pieces: Vec<_> = white.chars().map(code).chain(black.chars().map(|letter| code(letter) | BLACK)).collect();
    // Pawns must come first.
    pieces.sort();
    // With pawns there is a part for each of the files a to d.
    let (layout, parts) = if material.contains('P') { (HAS_BOTH_SIDES | HAS_PAWNS, 4) } else { (HAS_BOTH_SIDES, 1) };
    let mut table = [&MAGIC[..], &[layout]].concat();
    for _ in 0..parts {
        // The order of the groups of pieces, then the pieces. Each half of a byte serves one side to move.
        table.push(0);
        table.extend(pieces.iter().map(|piece| piece << 4 | piece));
    }
    table.resize(table.len().next_multiple_of(2), 0);
    table.extend([SINGLE_VALUE, white_to_move as u8, SINGLE_VALUE, black_to_move as u8].repeat(parts));
    table.resize(LENGTH, 0);
    sandbox.write(&format!("tables/{material}.rtbw"), table);
}
