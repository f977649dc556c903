//! What the search learns during a game: which moves cause cut-offs, and where the static evaluation errs.

use shakmaty::{Chess, Color, Move, Position};

use crate::engines::chess::board::{PackedMove, is_noisy, scramble};

pub const HISTORY_LIMIT: i32 = 1 << 14;
/// The largest change of a move's history at one node.
const BONUS_LIMIT: i32 = HISTORY_LIMIT / 8;
const PIECE_SQUARES: usize = 2 * 6 * 64;
const PAWN_STRUCTURES: usize = 1 << 13;
/// Corrections are stored in units of one centipawn divided by this.
const CORRECTION_GRAIN: i32 = 128;

/// A move as the piece that moved and the square that it went to.
#[derive(Clone, Copy)]
pub struct PieceTo(usize);

impl PieceTo {
    pub fn of(played: Move, mover: Color) -> Self {
        Self((mover as usize * 6 + played.role() as usize - 1) * 64 + played.to() as usize)
    }
}

/// Who is to move, and the two moves that led here.
#[derive(Clone, Copy)]
pub struct MoveContext {
    pub mover: Color,
    pub earlier: [Option<PieceTo>; 2],
}

pub struct History {
    /// This is indexed by side, origin and target.
    quiet: Vec<i16>,
    /// This is indexed by the [`PieceTo`] of an earlier move and of this one.
    continuation: Vec<i16>,
    /// This is indexed by [`PieceTo`] and victim.
    noisy: Vec<i16>,
    /// This is indexed by side and pawn structure.
    correction: Vec<i16>,
}

impl History {
    pub fn new() -> Self {
        Self {
            quiet: vec![0; 2 * 64 * 64],
            continuation: vec![0; PIECE_SQUARES * PIECE_SQUARES],
            noisy: vec![0; PIECE_SQUARES * 6],
            correction: vec![0; 2 * PAWN_STRUCTURES],
        }
    }

    /// The move's history score, which is within ±[`HISTORY_LIMIT`].
    pub fn of(&self, played: Move, context: MoveContext) -> i32 {
        if is_noisy(played) {
            return i32::from(self.noisy[noisy_index(played, context.mover)]);
        }
        let following =
            |earlier| continuation_index(earlier, played, context.mover).map_or(0, |at| self.continuation[at]);
        let [last, before] = context.earlier;
        (i32::from(self.quiet[quiet_index(played, context.mover)])
            + i32::from(following(last))
            + i32::from(following(before)))
            / 3
    }

    pub fn reward(&mut self, played: Move, context: MoveContext, bonus: i32) {
        let bonus = bonus.clamp(-BONUS_LIMIT, BONUS_LIMIT);
        if is_noisy(played) {
            return update_with_gravity(&mut self.noisy[noisy_index(played, context.mover)], bonus);
        }
        update_with_gravity(&mut self.quiet[quiet_index(played, context.mover)], bonus);
        for earlier in context.earlier {
            if let Some(index) = continuation_index(earlier, played, context.mover) {
                update_with_gravity(&mut self.continuation[index], bonus);
            }
        }
    }

    /// The centipawns by which searches have exceeded the static evaluation in this pawn structure.
    pub fn correction(&self, position: &Chess) -> i32 {
        i32::from(self.correction[structure_index(position)]) / CORRECTION_GRAIN
    }

    pub fn correct(&mut self, position: &Chess, error: i32, depth: i32) {
        let bonus = (error * depth * 2).clamp(-HISTORY_LIMIT / 4, HISTORY_LIMIT / 4);
        update_with_gravity(&mut self.correction[structure_index(position)], bonus);
    }
}

/// Moves a value by less the nearer it already is to the limit on that side, so that it never passes it.
fn update_with_gravity(value: &mut i16, bonus: i32) {
    *value += (bonus - i32::from(*value) * bonus.abs() / HISTORY_LIMIT) as i16;
}

fn quiet_index(played: Move, mover: Color) -> usize {
    mover as usize * 64 * 64 + usize::from(PackedMove::from(played).0) % (64 * 64)
}

fn continuation_index(earlier: Option<PieceTo>, played: Move, mover: Color) -> Option<usize> {
    Some(earlier?.0 * PIECE_SQUARES + PieceTo::of(played, mover).0)
}

fn noisy_index(played: Move, mover: Color) -> usize {
    PieceTo::of(played, mover).0 * 6 + played.capture().map_or(0, |victim| victim as usize)
}

fn structure_index(position: &Chess) -> usize {
    let board = position.board();
    let key = scramble(scramble((board.pawns() & board.white()).0) ^ (board.pawns() & board.black()).0);
    position.turn() as usize * PAWN_STRUCTURES + key as usize % PAWN_STRUCTURES
}
