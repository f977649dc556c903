//! Static exchange evaluation: what a move wins once both sides have captured on its square for as long as it pays.

use shakmaty::{Chess, Move, Position, Role, attacks};

/// The values are fixed, so that move ordering stays sound whatever the evaluation's weights are.
pub fn value(role: Role) -> i32 {
    match role {
        Role::Pawn => 100,
        Role::Knight | Role::Bishop => 325,
        Role::Rook => 500,
        Role::Queen => 950,
        Role::King => 0,
    }
}

/// The material that a move wins before any reply.
pub fn immediate_gain(played: Move) -> i32 {
    played.capture().map_or(0, value) + played.promotion().map_or(0, |role| value(role) - value(Role::Pawn))
}

/// Whether the exchange that `played` starts wins at least `threshold` centipawns. Pins are ignored.
pub fn wins_at_least(position: &Chess, played: Move, threshold: i32) -> bool {
    let Move::Normal { role, from, to, promotion, .. } = played else { return threshold <= 0 };
    // How far the last capturer is above the threshold, if it keeps the capturing piece.
    let mut surplus = immediate_gain(played) - threshold;
    if surplus < 0 {
        return false;
    }
    let board = position.board();
    let mut exposed = promotion.unwrap_or(role);
    let mut occupied = board.occupied().without(from);
    let mut last_capturer = position.turn();
    let mut attackers = (attacks::pawn_attacks(last_capturer, to) & position.their(Role::Pawn))
        | (attacks::pawn_attacks(!last_capturer, to) & position.our(Role::Pawn))
        | (attacks::knight_attacks(to) & board.knights())
        | (attacks::king_attacks(to) & board.kings());
    while surplus < value(exposed) {
        attackers |= attacks::bishop_attacks(to, occupied) & board.bishops_and_queens();
        attackers |= attacks::rook_attacks(to, occupied) & board.rooks_and_queens();
        attackers &= occupied;
        let recapturers = attackers & board.by_color(!last_capturer);
        let Some(cheapest) = Role::ALL.into_iter().find(|&role| recapturers.intersects(board.by_role(role))) else {
            break;
        };
        if cheapest == Role::King && attackers.intersects(board.by_color(last_capturer)) {
            break;
        }
        occupied ^= (recapturers & board.by_role(cheapest)).isolate_first();
        surplus = value(exposed) - surplus - 1;
        exposed = cheapest;
        last_capturer = !last_capturer;
    }
    last_capturer == position.turn()
}

#[cfg(test)]
mod tests {
    use shakmaty::uci::UciMove;

    use super::*;
    use crate::engines::chess::board::Node;

    #[test]
    fn exchanges_have_the_expected_value() {
        for (fen, text, worth) in [
            ("4k3/8/8/3p4/8/8/8/3RK3 w - -", "d1d5", 100),
            ("4k3/8/4p3/3p4/8/8/8/3RK3 w - -", "d1d5", -400),
            ("3rk3/8/8/3p4/8/8/3R4/3RK3 w - -", "d2d5", 100),
            ("3rk3/3r4/8/3p4/8/8/3R4/3RK3 w - -", "d2d5", -400),
            ("8/8/4k3/3p4/8/8/3R4/3RK3 w - -", "d2d5", 100),
            ("4k3/8/4p3/8/8/2N5/8/3RK3 w - -", "c3d5", -225),
            ("7r/P3k3/8/8/8/8/8/4K3 w - -", "a7a8q", -100),
        ] {
            let position = Node::from_fen(fen).unwrap().position;
            let played = text.parse::<UciMove>().unwrap().to_move(&position).unwrap();
            assert!(wins_at_least(&position, played, worth), "{fen}");
            assert!(!wins_at_least(&position, played, worth + 1), "{fen}");
        }
    }
}
