//! Ending a game early by the engines' scores or by its length. The counting is that of fastchess, unless that of
//! cutechess-cli is asked for.

use serde::{Deserialize, Serialize};
use shakmaty::{ByColor, Chess, Position};

use super::game::{Ending, Termination};
use super::tablebase::TablebaseRule;
use super::uci::Score;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Adjudication {
    pub resign: Option<ResignRule>,
    pub draw: Option<DrawRule>,
    /// The most moves that each engine makes, not counting book moves.
    pub max_moves: Option<u32>,
    pub tablebase: Option<TablebaseRule>,
    /// A game is dropped if its first search finds a mate, or a score further than this from level.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_opening_score: Option<u32>,
}

/// An engine resigns after `moves` moves in a row at or below `-centipawns`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ResignRule {
    pub moves: u32,
    pub centipawns: u32,
    /// The opponent must also report a winning score for as many moves.
    pub two_sided: bool,
}

/// Draws after `moves` moves in a row by each side within `centipawns` of zero, once `from_move` moves are complete.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct DrawRule {
    pub from_move: u32,
    pub moves: u32,
    pub centipawns: u32,
}

pub struct Adjudicator<'a> {
    rules: &'a Adjudication,
    losing_moves: ByColor<u32>,
    winning_moves: ByColor<u32>,
    level_plies: u32,
    plies: u32,
    follows_cutechess: bool,
    /// The sides whose word for a mate is taken.
    trusted: ByColor<bool>,
}

impl<'a> Adjudicator<'a> {
    pub fn new(rules: &'a Adjudication) -> Self {
        let (losing_moves, winning_moves, trusted) = Default::default();
        Self { rules, losing_moves, winning_moves, level_plies: 0, plies: 0, follows_cutechess: false, trusted }
    }

    /// cutechess-cli counts all of a game's moves, those of the book too, and never looks at the FEN's move number.
    pub fn follow_cutechess(&mut self, book_plies: usize, trusted: ByColor<bool>) {
        (self.follows_cutechess, self.plies, self.trusted) = (true, book_plies as u32, trusted);
    }

    /// Counts the move from an engine's own book that led to `position`. It has no score, and so ends every streak.
    pub fn count_book_move(&mut self, position: &Chess) {
        let mover = !position.turn();
        self.plies += u32::from(self.follows_cutechess);
        (self.level_plies, self.losing_moves[mover], self.winning_moves[mover]) = (0, 0, 0);
    }

    /// Counts the move that led to `position` and the mover's `score`, and returns the ending if a rule now applies.
    pub fn judge(&mut self, position: &Chess, score: Option<Score>) -> Option<Ending> {
        self.plies += 1;
        if self.plies == 1 && self.rules.max_opening_score.zip(score).is_some_and(|(most, it)| !is_within(it, most)) {
            return Some(Ending::draw(Termination::Lopsided));
        }
        let (resignation, draw) = (self.resignation(position, score), self.draw(position, score));
        let is_too_long = self.rules.max_moves.is_some_and(|moves| self.plies / 2 >= moves);
        let is_trusted_mate = self.trusted[!position.turn()] && matches!(score, Some(Score::Mate(1..)));
        let trusted_mate = is_trusted_mate.then_some(Ending::loss(position.turn(), Termination::Adjudication));
        resignation.or(draw).or(trusted_mate).or(is_too_long.then_some(Ending::draw(Termination::MaxMoves)))
    }

    fn resignation(&mut self, position: &Chess, score: Option<Score>) -> Option<Ending> {
        let rule = self.rules.resign?;
        let mover = !position.turn();
        let value = match score {
            Some(Score::Centipawns(value)) => value,
            Some(Score::Mate(moves)) => moves.signum() * i64::MAX,
            None => 0,
        };
        let is_decisive = value.unsigned_abs() >= rule.centipawns.into();
        extend_if(&mut self.losing_moves[mover], is_decisive && value < 0);
        extend_if(&mut self.winning_moves[mover], is_decisive && value > 0);
        let is_agreed = !rule.two_sided || self.winning_moves[!mover] >= rule.moves;
        (self.losing_moves[mover] >= rule.moves && is_agreed).then_some(Ending::loss(mover, Termination::Adjudication))
    }

    fn draw(&mut self, position: &Chess, score: Option<Score>) -> Option<Ending> {
        let rule = self.rules.draw?;
        if position.halfmoves() == 0 {
            self.level_plies = 0;
        }
        extend_if(&mut self.level_plies, score.is_some_and(|score| is_within(score, rule.centipawns)));
        let is_late_enough = match self.follows_cutechess {
            // There a move number of 0 turns the rule off.
            true => (1..=self.plies / 2).contains(&rule.from_move),
            false => position.fullmoves().get() > rule.from_move,
        };
        (is_late_enough && self.level_plies / 2 >= rule.moves).then_some(Ending::draw(Termination::Adjudication))
    }
}

fn is_within(score: Score, centipawns: u32) -> bool {
    matches!(score, Score::Centipawns(value) if value.unsigned_abs() <= centipawns.into())
}

fn extend_if(streak: &mut u32, holds: bool) {
    *streak = if holds { *streak + 1 } else { 0 };
}

#[cfg(test)]
mod tests {
    use shakmaty::fen::Fen;
    use shakmaty::uci::UciMove;
    use shakmaty::{CastlingMode, Color};

    use super::*;
    use crate::chess::epd::STANDARD_START;

    const PAWN_MOVE_AT_PLY_3: &str = "g1f3 g8f6 e2e3 b8c6 b1c3 c6b8 c3b1 f6g8 f3g1 b8a6";

    /// The ply at which the game is ended, and how. White and Black always report their one score.
    fn judged(rules: Adjudication, fen: &str, moves: &str, scores: [Option<Score>; 2]) -> Option<(usize, Ending)> {
        let mut position: Chess = fen.parse::<Fen>().unwrap().into_position(CastlingMode::Standard).unwrap();
        let mut adjudicator = Adjudicator::new(&rules);
        moves.split(' ').zip(1..).find_map(|(text, ply)| {
            let score = position.turn().fold_wb(scores[0], scores[1]);
            position.play_unchecked(text.parse::<UciMove>().unwrap().to_move(&position).unwrap());
            Some((ply, adjudicator.judge(&position, score)?))
        })
    }

    fn resigning(two_sided: bool, scores: [Score; 2]) -> Option<(usize, Ending)> {
        let resign = Some(ResignRule { moves: 1, centipawns: 600, two_sided });
        judged(Adjudication { resign, ..Adjudication::default() }, STANDARD_START, PAWN_MOVE_AT_PLY_3, scores.map(Some))
    }

    fn drawing(from_move: u32, fen: &str, moves: &str, score: Option<Score>) -> Option<usize> {
        let draw = Some(DrawRule { from_move, moves: 2, centipawns: 10 });
        judged(Adjudication { draw, ..Adjudication::default() }, fen, moves, [score; 2]).map(|(ply, _)| ply)
    }

    #[test]
    fn only_the_side_that_is_mated_resigns() {
        let black_resigns = Some((2, Ending::loss(Color::Black, Termination::Adjudication)));
        assert_eq!(resigning(false, [Score::Mate(5), Score::Mate(-5)]), black_resigns);
        assert_eq!(resigning(true, [Score::Centipawns(700), Score::Centipawns(-600)]), black_resigns);
    }

    #[test]
    fn two_sided_resignation_needs_opposite_signs() {
        assert_eq!(resigning(true, [Score::Centipawns(-700); 2]), None);
    }

    #[test]
    fn a_pawn_move_restarts_the_count_for_a_draw() {
        assert_eq!(drawing(0, STANDARD_START, PAWN_MOVE_AT_PLY_3, Some(Score::Centipawns(0))), Some(6));
    }

    #[test]
    fn a_mate_score_or_none_is_never_level() {
        assert_eq!(drawing(0, STANDARD_START, PAWN_MOVE_AT_PLY_3, Some(Score::Mate(1))), None);
        assert_eq!(drawing(0, STANDARD_START, PAWN_MOVE_AT_PLY_3, None), None);
    }

    #[test]
    fn the_move_number_comes_from_the_fen() {
        let moves = "e8d8 e1d1 d8c8 d1c1 c8b8 c1b1 b8a8 b1a1 a8a7 a1b1";
        assert_eq!(drawing(34, "4k3/8/8/8/8/8/P7/4K3 b - - 0 30", moves, Some(Score::Centipawns(0))), Some(9));
    }

    #[test]
    fn the_length_limit_counts_both_sides_moves() {
        let rules = Adjudication { max_moves: Some(3), ..Adjudication::default() };
        assert_eq!(
            judged(rules, STANDARD_START, PAWN_MOVE_AT_PLY_3, [None; 2]),
            Some((6, Ending::draw(Termination::MaxMoves)))
        );
    }
}
