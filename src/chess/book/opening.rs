//! An opening, and the checks that make it playable.

use anyhow::{Result, ensure};
use shakmaty::fen::Fen;
use shakmaty::zobrist::Zobrist64;
use shakmaty::{CastlingMode, Chess, EnPassantMode, Move, Position};

use crate::chess::referee::shredder_fen;

/// A position and the legal moves to play from it. The default is the standard start.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Opening {
    pub start: Chess,
    pub moves: Vec<Move>,
}

impl Opening {
    /// The six-field FEN of `start`. For Chess960 castling rights are given by file, as UCI has them.
    pub fn fen(&self, chess960: bool) -> String {
        if chess960 {
            shredder_fen(&self.start)
        } else {
            Fen::from_position(&self.start, EnPassantMode::Legal).to_string()
        }
    }

    /// The position after the moves.
    pub fn position(&self) -> Chess {
        let mut position = self.start.clone();
        for &next in &self.moves {
            position.play_unchecked(next);
        }
        position
    }

    pub(super) fn check_game_is_not_over(&self) -> Result<()> {
        let mut position = self.start.clone();
        let mut earlier = Vec::with_capacity(self.moves.len());
        for &next in &self.moves {
            earlier.push(position.zobrist_hash::<Zobrist64>(EnPassantMode::Legal));
            position.play_unchecked(next);
        }
        let last = position.zobrist_hash::<Zobrist64>(EnPassantMode::Legal);
        let repetitions = earlier.iter().filter(|&&hash| hash == last).count();
        ensure!(!position.is_checkmate(), "the game is already over by checkmate");
        ensure!(!position.is_stalemate(), "the game is already over by stalemate");
        ensure!(!position.is_insufficient_material(), "the game is already over by insufficient material");
        ensure!(position.halfmoves() < 100, "the game is already over by the fifty-move rule");
        ensure!(repetitions < 2, "the game is already over by repetition");
        Ok(())
    }
}

/// What an opening says of the rules that it is meant for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RulesHint {
    /// Neither side can castle, so both sets of rules fit.
    Either,
    Standard,
    /// The `KQkq` rights fit only Chess960. This is X-FEN, or a standard FEN whose rights are stale.
    Chess960Implied,
    /// A `Variant` tag names Chess960, or rights that are given by file fit nothing else.
    Chess960,
}

/// An opening whose game is not over, before it is given its book's castling mode.
pub struct CheckedOpening {
    opening: Opening,
    pub rules: RulesHint,
    /// Whether a move follows the position without the word `moves`. It may be a solution, and is not played.
    pub has_unread_moves: bool,
}

impl CheckedOpening {
    pub fn new(opening: Opening, names_castling_files: bool, is_tagged_chess960: bool) -> Result<Self> {
        opening.check_game_is_not_over()?;
        let castles = opening.start.castles();
        let rules = match castles.mode() {
            _ if is_tagged_chess960 => RulesHint::Chess960,
            CastlingMode::Chess960 if names_castling_files => RulesHint::Chess960,
            CastlingMode::Chess960 => RulesHint::Chess960Implied,
            CastlingMode::Standard if castles.any() => RulesHint::Standard,
            CastlingMode::Standard => RulesHint::Either,
        };
        Ok(Self { opening, rules, has_unread_moves: false })
    }

    pub fn into_opening(self, chess960: bool) -> Result<Opening> {
        let Opening { mut start, moves } = self.opening;
        if chess960 {
            start = start.to_setup(EnPassantMode::Legal).position(CastlingMode::Chess960)?;
        } else {
            ensure!(start.castles().mode().is_standard(), "the castling rights are impossible in standard chess");
        }
        Ok(Opening { start, moves })
    }
}
