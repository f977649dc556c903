//! The scale of scores: centipawns for the side to move, with mates beyond them.

pub const MAX_PLY: usize = 120;
pub const DRAW: i32 = 0;
pub const MATE: i32 = 32_000;
pub const INFINITE: i32 = MATE + 1;
/// The largest static evaluation.
pub const EVAL_LIMIT: i32 = 20_000;

pub fn mated_at(ply: usize) -> i32 {
    ply as i32 - MATE
}

pub fn is_mate(score: i32) -> bool {
    score.abs() > EVAL_LIMIT
}

/// Moves until mate, negative for the side that is mated.
pub fn moves_to_mate(score: i32) -> Option<i32> {
    is_mate(score).then(|| score.signum() * ((MATE - score.abs() + 1) / 2))
}

/// Counts a mate's distance from the node and not from the root, so that it holds wherever the node recurs.
pub fn to_table(score: i32, ply: usize) -> i32 {
    if is_mate(score) { score + score.signum() * ply as i32 } else { score }
}

pub fn from_table(score: i32, ply: usize) -> i32 {
    if is_mate(score) { score - score.signum() * ply as i32 } else { score }
}

/// The scores that matter at a node lie strictly between these.
#[derive(Clone, Copy)]
pub struct Window {
    pub alpha: i32,
    pub beta: i32,
}

impl Window {
    pub const FULL: Self = Self { alpha: -INFINITE, beta: INFINITE };

    /// The null window, which only tests whether a score exceeds `alpha`.
    pub fn above(alpha: i32) -> Self {
        Self { alpha, beta: alpha + 1 }
    }

    pub fn for_opponent(self) -> Self {
        Self { alpha: -self.beta, beta: -self.alpha }
    }
}
