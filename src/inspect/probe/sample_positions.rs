//! Positions that games seldom reach: every ending with up to two pieces or pawns a side, and some with more.

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use shakmaty::{Board, CastlingMode, Chess, Color, FromSetup, Position, Role, Setup, Square};

const ROLES: [Role; 5] = [Role::Pawn, Role::Knight, Role::Bishop, Role::Rook, Role::Queen];
/// Half of the pieces of the larger endings are pawns.
const LARGER_ENDINGS: usize = 120;
const PLACEMENT_TRIES: usize = 100;

/// The positions are always the same. Some are close to a draw by the fifty-move rule.
pub fn endings() -> Vec<Chess> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
    let mut sides = vec![vec![]];
    for (index, &role) in ROLES.iter().enumerate() {
        sides.push(vec![role]);
        sides.extend(ROLES[index..].iter().map(|&other| vec![role, other]));
    }
    let mut materials: Vec<_> = sides.iter().flat_map(|one| sides.iter().map(|it| [one.clone(), it.clone()])).collect();
    let roles: Vec<_> = ROLES.into_iter().chain([Role::Pawn; 3]).collect();
    for _ in 0..LARGER_ENDINGS {
        materials.push([(); 2].map(|()| {
            let count = rng.random_range(1..=6);
            roles.sample(&mut rng, count).copied().collect()
        }));
    }
    materials.shuffle(&mut rng);
    materials.iter().filter_map(|material| (0..PLACEMENT_TRIES).find_map(|_| placed(material, &mut rng))).collect()
}

/// Returns `None` if the pieces have come to stand illegally, or the game is over.
fn placed(material: &[Vec<Role>; 2], rng: &mut Xoshiro256PlusPlus) -> Option<Chess> {
    let (mut board, mut squares) = (Board::empty(), Square::ALL.sample(rng, Square::ALL.len()));
    for (roles, colour) in material.iter().zip(Color::ALL) {
        for role in roles.iter().chain([&Role::King]) {
            board.set_piece_at(*squares.next()?, role.of(colour));
        }
    }
    let (turn, halfmoves) = (Color::from_white(rng.random()), rng.random_range(0..180u32).saturating_sub(90));
    let setup = Setup { board, turn, halfmoves, fullmoves: 80.try_into().ok()?, ..Setup::empty() };
    Chess::from_setup(setup, CastlingMode::Standard).ok().filter(|it| !it.is_game_over() && it.legal_moves().len() > 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rare_endings_are_among_the_positions() {
        let materials: Vec<_> = endings().iter().map(|position| position.board().material()).collect();
        let count = |white: &[Role], black: &[Role]| {
            let has = |colour, roles: &[Role], material: &shakmaty::ByColor<shakmaty::ByRole<u8>>| {
                let wanted = |role| roles.iter().filter(|&&it| it == role).count();
                ROLES.iter().all(|&role| usize::from(*material.get(colour).get(role)) == wanted(role))
            };
            materials.iter().filter(|it| has(Color::White, white, it) && has(Color::Black, black, it)).count()
        };
        assert!(count(&[Role::Bishop, Role::Knight], &[]) >= 1 && count(&[Role::Rook], &[Role::Queen]) >= 1);
        assert!(materials.len() > 500, "{}", materials.len());
    }
}
