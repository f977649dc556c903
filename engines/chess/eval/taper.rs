//! How much the middlegame and the endgame weights count in a position.

use shakmaty::{Bitboard, Board, ByRole, Color};

/// The phase of the initial position, where a minor piece counts 1, a rook 2 and a queen 4.
const OPENING: i32 = 24;
/// The scale of an ending that is as winnable as its material says.
const FULL_SCALE: i32 = 16;

/// The shares of the two phases, in parts of [`Taper::WHOLE`]. They sum to less in a drawish ending.
#[derive(Clone, Copy, Debug)]
pub struct Taper {
    pub middlegame: i32,
    pub endgame: i32,
}

impl Taper {
    pub const WHOLE: i32 = OPENING * FULL_SCALE;

    pub fn of(board: &Board) -> Self {
        let minors = (board.knights() | board.bishops()).count();
        let phase = OPENING.min((minors + 2 * board.rooks().count() + 4 * board.queens().count()) as i32);
        let scale = if phase <= OPENING / 2 { endgame_scale(board) } else { FULL_SCALE };
        Self { middlegame: phase * FULL_SCALE, endgame: (OPENING - phase) * scale }
    }

    pub fn blend(self, middlegame: i32, endgame: i32) -> i32 {
        (middlegame * self.middlegame + endgame * self.endgame) / Self::WHOLE
    }
}

/// The scale depends on material alone, never on the score, which keeps the evaluation linear in its weights.
fn endgame_scale(board: &Board) -> i32 {
    let pieces =
        |men: ByRole<u8>| 3 * i32::from(men.knight + men.bishop) + 5 * i32::from(men.rook) + 9 * i32::from(men.queen);
    let strength = |men: ByRole<u8>| (pieces(men) + i32::from(men.pawn), men.pawn);
    let [white, black] = Color::ALL.map(|color| board.material_side(color));
    let (strong, weak) = if strength(white) >= strength(black) { (white, black) } else { (black, white) };

    let only_two_knights = strong.knight == 2 && pieces(strong) == 6;
    let opposite_bishops =
        white.bishop == 1 && black.bishop == 1 && (board.bishops() & Bitboard::DARK_SQUARES).single_square().is_some();
    if strong.pawn == 0 && weak.pawn <= 1 && (pieces(strong) - pieces(weak) <= 3 || only_two_knights) {
        2
    } else if opposite_bishops && pieces(strong) == 3 && pieces(weak) == 3 {
        FULL_SCALE.min(5 + i32::from(strong.pawn))
    } else if pieces(strong) - pieces(weak) <= 3 && pieces(weak) > 0 {
        FULL_SCALE.min(9 + 2 * i32::from(strong.pawn))
    } else {
        FULL_SCALE
    }
}
