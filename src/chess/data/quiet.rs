//! Which positions are quiet, and so fit to teach a static evaluation.

use shakmaty::{Bitboard, Chess, Move, Position, Rank, Role};

use crate::engines::chess::exchange;

/// Whether a static evaluation can be expected to be right: no material changed hands next, and none was to be won.
pub fn is_quiet(position: &Chess, played: Move) -> bool {
    let wins_material =
        |legal: &Move| exchange::immediate_gain(*legal) > 0 && exchange::wins_at_least(position, *legal, 1);
    exchange::immediate_gain(played) == 0
        && !(may_win_material(position) && position.legal_moves().iter().any(wins_material))
}

/// A quick test that spares most positions the generation of all their moves. It ignores whether a capture is legal.
fn may_win_material(position: &Chess) -> bool {
    let board = position.board();
    let seventh_rank = Bitboard::from_rank(position.turn().relative_rank(Rank::Seventh));
    let wins_from = |from| {
        (board.attacks_from(from) & position.them()).into_iter().any(|to| {
            let capture = |role| Move::Normal { role, from, capture: board.role_at(to), to, promotion: None };
            board.role_at(from).is_some_and(|role| exchange::wins_at_least(position, capture(role), 1))
        })
    };
    (position.our(Role::Pawn) & seventh_rank).any()
        || position.maybe_ep_square().is_some()
        || position.us().into_iter().any(wins_from)
}
