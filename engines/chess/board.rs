//! A position together with what the search updates move by move: its hash key and its material counts.

use shakmaty::fen::Fen;
use shakmaty::zobrist::{Zobrist64, ZobristValue};
use shakmaty::{
    Bitboard, CastlingMode, CastlingSide, Chess, Color, Move, Piece, Position, PositionError, PositionErrorKinds, Role,
    Square, attacks,
};

#[derive(Clone, Debug)]
pub struct Node {
    pub position: Chess,
    /// The key is equal for positions that count as repetitions of each other.
    pub key: u64,
    pub material: MaterialCounts,
    placement_key: u64,
}

impl Node {
    pub fn new(position: Chess) -> Self {
        let mut node = Self { position, key: 0, material: MaterialCounts(0), placement_key: 0 };
        for (square, piece) in node.position.board().clone() {
            node.apply(Change::Add, piece, square);
        }
        node.finish_key()
    }

    /// Reads a FEN of standard chess or Chess960, forgiving the faults that do not hinder play.
    pub fn from_fen(fen: &str) -> Result<Self, String> {
        let refusal = |cause: &dyn std::fmt::Display| format!("cannot play `{fen}`: {cause}");
        let mut setup = fen.parse::<Fen>().map_err(|error| refusal(&error))?.into_setup();
        let read = setup.clone().position::<Chess>(CastlingMode::Chess960);
        if read.is_err_and(|error| error.kinds().contains(PositionErrorKinds::IMPOSSIBLE_CHECK)) {
            // Move generation trusts that a check came from the pawn that can be taken en passant.
            setup.ep_square = None;
        }
        setup
            .position(CastlingMode::Chess960)
            .or_else(PositionError::ignore_invalid_castling_rights)
            .or_else(PositionError::ignore_invalid_ep_square)
            .or_else(PositionError::ignore_impossible_check)
            .or_else(PositionError::ignore_too_much_material)
            .map(Self::new)
            .map_err(|error| refusal(&error))
    }

    pub fn after(&self, played: Move) -> Self {
        let mut child = self.clone();
        for_each_change(played, self.position.turn(), |change, piece, square| child.apply(change, piece, square));
        child.position.play_unchecked(played);
        child.finish_key()
    }

    /// The position with the other side to move, if that is a legal one.
    pub fn after_null_move(&self) -> Option<Self> {
        let position = self.position.clone().swap_turn().ok()?;
        Some(Self { position, ..*self }.finish_key())
    }

    /// Lists the legal captures and promotions to a queen, for a side that is not in check.
    pub fn for_each_noisy_move(&self, mut visit: impl FnMut(Move)) {
        let (position, board, us) = (&self.position, self.position.board(), self.position.turn());
        let Some(king) = board.king_of(us) else { return };
        let (occupied, enemies) = (board.occupied(), position.them());
        for from in position.us() {
            let Some(role) = board.role_at(from) else { continue };
            let mut targets = attacks::attacks(from, role.of(us), occupied) & enemies;
            if role == Role::Pawn {
                targets |= Bitboard::from(from).shift(us.fold_wb(8, -8)) & Bitboard::BACKRANKS & !occupied;
            }
            for to in targets {
                let guarded = if role == Role::King { to } else { king };
                if board.attacks_to(guarded, !us, occupied.without(from).with(to)).without(to).is_empty() {
                    let promotion = (role == Role::Pawn && Bitboard::BACKRANKS.contains(to)).then_some(Role::Queen);
                    visit(Move::Normal { role, from, capture: board.role_at(to), to, promotion });
                }
            }
        }
        if position.maybe_ep_square().is_some() {
            position.en_passant_moves().into_iter().for_each(visit);
        }
    }

    /// The legal move that packs to `packed`, if there is one.
    pub fn unpack(&self, packed: PackedMove) -> Option<Move> {
        if packed == PackedMove::NONE {
            return None;
        }
        let (from, to) = (Square::new(u32::from(packed.0 & 63)), Square::new(u32::from(packed.0 >> 6 & 63)));
        let candidates = if self.position.us().contains(to) {
            self.position.castling_moves(CastlingSide::from_king_side(from < to))
        } else {
            self.position.san_candidates(self.position.board().role_at(from)?, to)
        };
        candidates.iter().copied().find(|&candidate| PackedMove::from(candidate) == packed)
    }

    /// Whether the side to move has more than king and pawns, which makes zugzwang unlikely.
    pub fn has_pieces(&self) -> bool {
        (self.position.us() & !self.position.board().pawns()).more_than_one()
    }

    fn apply(&mut self, change: Change, piece: Piece, square: Square) {
        self.placement_key ^= Zobrist64::zobrist_for_piece(square, piece).0;
        self.material.apply(change, piece);
    }

    fn finish_key(mut self) -> Self {
        let en_passant = self.position.maybe_ep_square().and_then(|_| self.position.legal_ep_square());
        let rights = self.position.castles().castling_rights() | en_passant.map_or(Bitboard::EMPTY, Bitboard::from);
        let turn = self.position.turn().fold_wb(Zobrist64::zobrist_for_white_turn().0, 0);
        self.key = self.placement_key ^ scramble(rights.0) ^ turn;
        self
    }
}

/// Spreads a set of squares over all 64 bits, by a folded multiplication with 2^64 / φ.
pub fn scramble(bits: u64) -> u64 {
    let product = u128::from(bits) * 0x9e37_79b9_7f4a_7c15;
    product as u64 ^ (product >> 64) as u64
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Change {
    Add,
    Remove,
}

/// Lists the pieces that a move lifts from the board and those that it puts down.
#[inline]
pub fn for_each_change(played: Move, us: Color, mut visit: impl FnMut(Change, Piece, Square)) {
    match played {
        Move::Normal { role, from, capture, to, promotion } => {
            visit(Change::Remove, role.of(us), from);
            visit(Change::Add, promotion.unwrap_or(role).of(us), to);
            if let Some(victim) = capture {
                visit(Change::Remove, victim.of(!us), to);
            }
        }
        Move::EnPassant { from, to } => {
            visit(Change::Remove, us.pawn(), from);
            visit(Change::Add, us.pawn(), to);
            visit(Change::Remove, (!us).pawn(), Square::from_coords(to.file(), from.rank()));
        }
        Move::Castle { king, rook } => {
            let side = CastlingSide::from_king_side(king < rook);
            visit(Change::Remove, us.king(), king);
            visit(Change::Remove, us.rook(), rook);
            visit(Change::Add, us.king(), side.king_to(us));
            visit(Change::Add, us.rook(), side.rook_to(us));
        }
        Move::Put { role, to } => visit(Change::Add, role.of(us), to),
    }
}

/// Four counts of four bits that no move can raise: each side's pawns, and each side's men besides the king.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MaterialCounts(pub u16);

impl MaterialCounts {
    pub fn can_follow(self, earlier: Self) -> bool {
        [0x000f, 0x00f0, 0x0f00, 0xf000].iter().all(|count| self.0 & count <= earlier.0 & count)
    }

    fn apply(&mut self, change: Change, piece: Piece) {
        let unit = match piece.role {
            Role::King => 0,
            Role::Pawn => 0x11,
            _ => 0x10,
        } << piece.color.fold_wb(0, 8);
        // Only a composed position can overflow a count, and that merely misleads the table's replacement.
        self.0 = if change == Change::Add { self.0.wrapping_add(unit) } else { self.0.wrapping_sub(unit) };
    }
}

/// Origin, target and promotion in 16 bits. Castling is the king's move to its rook.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PackedMove(pub u16);

impl PackedMove {
    pub const NONE: Self = Self(0);
}

impl From<Move> for PackedMove {
    fn from(played: Move) -> Self {
        let from = played.from().map_or(0, |square| square as u16);
        Self(from | (played.to() as u16) << 6 | played.promotion().map_or(0, |role| role as u16) << 12)
    }
}

/// Captures and promotions to a queen: the moves that quiescence plays out.
pub fn is_noisy(played: Move) -> bool {
    played.promotion().map_or(played.is_capture(), |role| role == Role::Queen)
}

/// Calls `visit` with every position within two plies of a few that are rich in special moves.
#[cfg(test)]
pub fn for_each_test_node(mut visit: impl FnMut(&Node)) {
    for fen in [
        "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1",
        "8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - - 0 1",
        "n1n5/PPPk4/8/8/8/8/4Kppp/5N1N b - - 0 1",
        "1r3kr1/p6p/8/8/8/8/P6P/RK5R w HAgb - 0 1",
    ] {
        let root = Node::from_fen(fen).unwrap();
        visit(&root);
        for child in root.position.legal_moves().into_iter().map(|first| root.after(first)) {
            visit(&child);
            child.position.legal_moves().into_iter().for_each(|second| visit(&child.after(second)));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn updated_keys_and_counts_equal_fresh_ones() {
        for_each_test_node(|node| {
            let fresh = Node::new(node.position.clone());
            assert_eq!((node.key, node.material), (fresh.key, fresh.material));
        });
    }

    #[test]
    fn noisy_moves_are_those_of_the_full_generator() {
        for_each_test_node(|node| {
            if !node.position.is_check() {
                let mut listed = Vec::new();
                node.for_each_noisy_move(|noisy| listed.push(noisy));
                let mut expected = node.position.legal_moves();
                expected.retain(|legal| is_noisy(*legal));
                assert!(listed.len() == expected.len() && expected.iter().all(|noisy| listed.contains(noisy)));
            }
        });
    }

    #[test]
    fn only_legal_moves_unpack() {
        let node = Node::from_fen("r3k2r/1P6/8/3pP3/1b6/8/3N4/R3K2R w KQkq d6 0 1").unwrap();
        let unpacked: Vec<Move> = (0..=u16::MAX).filter_map(|bits| node.unpack(PackedMove(bits))).collect();
        let legal = node.position.legal_moves();
        assert!(unpacked.len() == legal.len() && legal.iter().all(|each| unpacked.contains(each)));
    }

    #[test]
    fn a_promotion_can_follow_but_a_new_pawn_cannot() {
        let material = |fen| Node::from_fen(fen).unwrap().material;
        let (pawn, queen) = (material("7k/P7/8/8/8/8/8/K7 w - -"), material("Q6k/8/8/8/8/8/8/K7 b - -"));
        assert!(queen.can_follow(pawn) && !pawn.can_follow(queen));
    }
}
