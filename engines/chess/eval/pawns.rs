//! Pawn structure, passed pawns, and the pawns in front of the king.

use shakmaty::{Bitboard, Board, Color, File, Square};

use super::pieces::Attacks;
use super::{Counter, Side, Term};

const PASSED: [Term; 6] =
    [Term::PassedRank2, Term::PassedRank3, Term::PassedRank4, Term::PassedRank5, Term::PassedRank6, Term::PassedRank7];

pub fn step(squares: Bitboard, color: Color) -> Bitboard {
    Bitboard(color.fold_wb(squares.0 << 8, squares.0 >> 8))
}

pub fn beside(squares: Bitboard) -> Bitboard {
    Bitboard(squares.without(File::H).0 << 1 | squares.without(File::A).0 >> 1)
}

/// Every square further up the file, as `color` sees the board.
pub fn ahead(squares: Bitboard, color: Color) -> Bitboard {
    let advance = |bits: u64, distance: u32| color.fold_wb(bits << distance, bits >> distance);
    let mut bits = advance(squares.0, 8);
    bits |= advance(bits, 8);
    bits |= advance(bits, 16);
    Bitboard(bits | advance(bits, 32))
}

/// The relative rank, from 0 on a side's own back rank to 7.
pub fn advancement(square: Square, color: Color) -> i32 {
    color.relative_rank(square.rank()) as i32
}

pub(super) fn count_structure(board: &Board, ours: &Attacks, theirs: &Attacks, side: &mut Side<impl Counter>) {
    let us = side.color;
    let (pawns, enemy_pawns) = (board.by_piece(us.pawn()), board.by_piece((!us).pawn()));
    let (in_front, behind) = (ahead(pawns, us), ahead(pawns, !us));
    let isolated = pawns & !beside(pawns | in_front | behind);
    let unsupportable = pawns & !isolated & !beside(pawns | in_front);
    side.add_each(Term::DoubledPawn, pawns & behind);
    side.add_each(Term::IsolatedPawn, isolated);
    side.add_each(Term::BackwardPawn, step(unsupportable, us) & theirs.by_role.pawn);
    side.add_each(Term::GuardedPawn, pawns & ours.by_role.pawn);
    for square in pawns & Bitboard(pawns.without(File::H).0 << 1) {
        side.add(Term::PawnPhalanx, advancement(square, us) - 1);
    }
    let contested = ahead(enemy_pawns, !us);
    for square in pawns & !behind & !contested & !beside(contested) {
        count_passed_pawn(board, square, ours, theirs, side);
    }
}

fn count_passed_pawn(board: &Board, square: Square, ours: &Attacks, theirs: &Attacks, side: &mut Side<impl Counter>) {
    let us = side.color;
    let rank = advancement(square, us);
    side.add(PASSED[rank as usize - 1], 1);
    let urgency = rank - 2;
    let Some(next) = step(square.into(), us).first().filter(|_| urgency > 0) else { return };
    let path = ahead(square.into(), us);
    if board.occupied().contains(next) {
        side.add(Term::PassedBlocked, urgency);
    } else if !theirs.all.contains(next) {
        side.add(Term::PassedSafeStep, urgency);
    }
    if path.is_disjoint(theirs.all | board.by_color(!us)) {
        side.add(Term::PassedFreePath, urgency);
    }
    side.add(Term::PassedOwnKingDistance, urgency * (ours.king.distance(next).min(5) as i32 - 3));
    side.add(Term::PassedEnemyKingDistance, urgency * (theirs.king.distance(next).min(5) as i32 - 3));

    let promotion = Square::from_coords(square.file(), (!us).backrank());
    let enemy_has_pieces = (board.by_color(!us) & !board.pawns()).more_than_one();
    if !enemy_has_pieces && theirs.king.distance(promotion) as i32 > 8 - rank {
        side.add(Term::PassedUnstoppable, 1);
    }
}

pub(super) fn count_shelter(board: &Board, ours: &Attacks, side: &mut Side<impl Counter>) {
    let us = side.color;
    let (pawns, enemy_pawns) = (board.by_piece(us.pawn()), board.by_piece((!us).pawn()));
    let centre = Bitboard::from(Square::from_coords(ours.king.file().clamp(File::B, File::G), ours.king.rank()));
    let level = centre | beside(centre);
    let first = step(level, us);
    let second = step(first, us);
    let close = (step(pawns, us) | pawns) & first;
    side.add_each(Term::ShelterClose, close);
    side.add_each(Term::ShelterFar, pawns & second & !step(close, us));
    side.add_each(Term::PawnStorm, enemy_pawns & (second | step(second, us)) & !step(pawns, us));
}
