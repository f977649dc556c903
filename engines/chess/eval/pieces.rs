//! Material, mobility and activity of the pieces, their threats, and their attack on the king.

use shakmaty::{Bitboard, Board, ByRole, Role, Square, attacks};

use super::pawns::{advancement, ahead, beside, step};
use super::{Counter, Side, Term};

/// Four times the square root: a piece's first few squares matter most.
const MOBILITY: [i32; 28] =
    [0, 4, 6, 7, 8, 9, 10, 11, 11, 12, 13, 13, 14, 14, 15, 15, 16, 16, 17, 17, 18, 18, 19, 19, 20, 20, 20, 21];

/// The squares that one side attacks.
pub struct Attacks {
    pub king: Square,
    pub by_role: ByRole<Bitboard>,
    pub all: Bitboard,
    twice: Bitboard,
    /// The pieces that bear on the squares around the enemy king, and how many of those squares they hit.
    king_attackers: i32,
    king_hits: ByRole<i32>,
}

impl Attacks {
    fn add(&mut self, role: Role, squares: Bitboard) {
        self.by_role[role] |= squares;
        self.twice |= self.all & squares;
        self.all |= squares;
    }
}

pub(super) fn count_activity(board: &Board, side: &mut Side<impl Counter>) -> Attacks {
    let us = side.color;
    let [king, enemy_king] = [us, !us].map(|color| board.king_of(color).expect("a legal position has both kings"));
    let (pawns, enemy_pawns) = (board.by_piece(us.pawn()), board.by_piece((!us).pawn()));
    let (all, twice) = (Bitboard::EMPTY, Bitboard::EMPTY);
    let mut ours =
        Attacks { king, by_role: ByRole::default(), all, twice, king_attackers: 0, king_hits: ByRole::default() };
    ours.add(Role::Pawn, beside(step(pawns, us)));
    ours.add(Role::King, attacks::king_attacks(king));
    side.add_square(Role::King, king, king);
    side.add_each(Term::Pawn, pawns);
    pawns.into_iter().for_each(|square| side.add_square(Role::Pawn, square, king));

    let stuck_pawns = pawns & step(board.occupied(), !us);
    let usable = !(beside(step(enemy_pawns, !us)) | stuck_pawns).with(king);
    // Sliders look through the queens, and rooks through each other.
    let obstacles = board.occupied() ^ board.queens();
    for (role, material, mobility, usual_squares, obstacles) in [
        (Role::Knight, Term::Knight, Term::KnightMobility, 4, obstacles),
        (Role::Bishop, Term::Bishop, Term::BishopMobility, 6, obstacles),
        (Role::Rook, Term::Rook, Term::RookMobility, 7, obstacles ^ board.by_piece(us.rook())),
        (Role::Queen, Term::Queen, Term::QueenMobility, 12, board.occupied()),
    ] {
        for square in board.by_piece(role.of(us)) {
            let attacked = attacks::attacks(square, role.of(us), obstacles);
            ours.add(role, attacked);
            side.add(material, 1);
            side.add_square(role, square, king);
            side.add(mobility, MOBILITY[(attacked & usable).count()] - MOBILITY[usual_squares]);
            let hits = attacked & attacks::king_attacks(enemy_king);
            if hits.any() {
                ours.king_attackers += 1;
                ours.king_hits[role] += hits.count() as i32;
            }
        }
    }
    count_placement(board, side);
    ours
}

fn count_placement(board: &Board, side: &mut Side<impl Counter>) {
    let us = side.color;
    let [pawns, knights, bishops, rooks] =
        [us.pawn(), us.knight(), us.bishop(), us.rook()].map(|piece| board.by_piece(piece));
    let enemy_pawns = board.pawns() ^ pawns;
    let outposts = beside(step(pawns, us)) & !beside(ahead(enemy_pawns, !us));
    for square in (knights | bishops) & outposts {
        if advancement(square, us) >= 3 {
            side.add(if knights.contains(square) { Term::KnightOutpost } else { Term::BishopOutpost }, 1);
        }
    }
    side.add_each(Term::MinorBehindPawn, step(knights | bishops, us) & board.pawns());
    side.add(Term::BishopPair, i32::from(bishops.more_than_one()));
    for square in bishops {
        let colour = if square.is_dark() { Bitboard::DARK_SQUARES } else { Bitboard::LIGHT_SQUARES };
        side.add(Term::BishopPawns, (pawns & colour).count() as i32 - 3);
    }
    for file in rooks.into_iter().map(Square::file).filter(|&file| pawns.is_disjoint(file)) {
        side.add(if enemy_pawns.is_disjoint(file) { Term::RookOpenFile } else { Term::RookHalfOpenFile }, 1);
    }
}

pub(super) fn count_threats(board: &Board, ours: &Attacks, theirs: &Attacks, side: &mut Side<impl Counter>) {
    let us = side.color;
    let enemies = board.by_color(!us) & !board.kings();
    let pieces = enemies & !board.pawns();
    let by_minor = ours.by_role.knight | ours.by_role.bishop;
    let loose = enemies & ours.all & (!theirs.all | (ours.twice & !theirs.twice & !theirs.by_role.pawn));
    let pushes = step(board.by_piece(us.pawn()), us) & !board.occupied() & !theirs.by_role.pawn;
    let safe_pushes = pushes & (ours.all | !theirs.all);
    side.add_each(Term::ThreatByPawn, pieces & ours.by_role.pawn);
    side.add_each(Term::ThreatByPawnPush, pieces & beside(step(safe_pushes, us)));
    side.add_each(Term::ThreatMinorOnMinor, pieces & by_minor & !board.rooks_and_queens());
    side.add_each(Term::ThreatMinorOnMajor, pieces & by_minor & board.rooks_and_queens());
    side.add_each(Term::ThreatRookOnQueen, pieces & ours.by_role.rook & board.queens());
    side.add_each(Term::ThreatOnLoosePawn, loose & board.pawns());
    side.add_each(Term::ThreatOnLoosePiece, loose & pieces);
}

pub(super) fn count_king_attack(board: &Board, ours: &Attacks, theirs: &Attacks, side: &mut Side<impl Counter>) {
    let us = side.color;
    if !board.by_color(!us).more_than_one() {
        return count_mating_net(board, ours.king, theirs.king, side);
    }
    let has_queen = board.by_piece(us.queen()).any();
    let force = ours.king_attackers.min(4) - i32::from(!has_queen && ours.king_attackers > 0);
    side.add(Term::KingAttackMinor, force * (ours.king_hits.knight + ours.king_hits.bishop));
    side.add(Term::KingAttackRook, force * ours.king_hits.rook);
    side.add(Term::KingAttackQueen, force * ours.king_hits.queen);

    let weak = theirs.by_role.king & ours.all & !theirs.twice;
    let safe = !board.by_color(us) & (!theirs.all | (weak & ours.twice));
    let diagonals = attacks::bishop_attacks(theirs.king, board.occupied());
    let lines = attacks::rook_attacks(theirs.king, board.occupied());
    side.add_each(Term::KingWeakSquare, weak);
    for (term, checks) in [
        (Term::SafeCheckKnight, attacks::knight_attacks(theirs.king) & ours.by_role.knight),
        (Term::SafeCheckBishop, diagonals & ours.by_role.bishop),
        (Term::SafeCheckRook, lines & ours.by_role.rook),
        (Term::SafeCheckQueen, (diagonals | lines) & ours.by_role.queen),
    ] {
        side.add(term, i32::from(checks.intersects(safe)));
    }
    if has_queen {
        let cover = board.by_color(!us) | board.pawns();
        // The exposure is the enemy's, so it counts with the enemy's sign.
        side.add(Term::KingExposure, 6 - attacks::queen_attacks(theirs.king, cover).count() as i32);
    }
}

fn count_mating_net(board: &Board, king: Square, bare_king: Square, side: &mut Side<impl Counter>) {
    if (board.pawns().any() || !(board.knights() | board.bishops()).more_than_one())
        && board.rooks_and_queens().is_empty()
    {
        return;
    }
    let steps = |from: Square, to: Square| (from.file().distance(to.file()) + from.rank().distance(to.rank())) as i32;
    // Bishop and knight mate only in a corner of the bishop's colour.
    let (corners, pull) = match board.bishops().single_square().filter(|_| board.rooks_and_queens().is_empty()) {
        Some(bishop) if bishop.is_dark() => (Bitboard::CORNERS & Bitboard::DARK_SQUARES, 4),
        Some(_) => (Bitboard::CORNERS & Bitboard::LIGHT_SQUARES, 4),
        None => (Bitboard::CORNERS, 2),
    };
    let to_corner = corners.into_iter().map(|corner| steps(bare_king, corner)).min().unwrap_or(0);
    side.add(Term::BareKingCornered, pull * (7 - to_corner) + 14 - steps(king, bare_king));
}
