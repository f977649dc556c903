//! Lengthening an opening by random moves.

use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use shakmaty::Position;

use super::Opening;

/// Random lines seldom end a game, unless the opening is all but over.
const ATTEMPTS: usize = 8;

#[derive(Clone, Copy)]
pub struct RandomPlies {
    pub plies: u32,
    pub seed: u64,
}

impl RandomPlies {
    /// Returns the line that has this number, or `None` if it ends the game or gives check.
    pub fn line(self, opening: &Opening, number: u64) -> Option<Opening> {
        lengthened(opening, self.plies, &mut self.generator(number))
    }

    /// Half of these lines have one ply more, so that either side may move first. If no line can be played on, the
    /// opening stays as it is.
    pub(super) fn playable_line(self, opening: Opening, number: u64) -> Opening {
        let mut random = self.generator(number);
        let plies = self.plies + u32::from(random.random::<bool>());
        (0..ATTEMPTS).find_map(|_| lengthened(&opening, plies, &mut random)).unwrap_or(opening)
    }

    fn generator(self, number: u64) -> ChaCha8Rng {
        let mut random = ChaCha8Rng::seed_from_u64(self.seed);
        random.set_stream(number);
        random
    }
}

fn lengthened(opening: &Opening, plies: u32, random: &mut ChaCha8Rng) -> Option<Opening> {
    let (mut line, mut position) = (opening.clone(), opening.position());
    for _ in 0..plies {
        let played = *position.legal_moves().choose(random)?;
        position.play_unchecked(played);
        line.moves.push(played);
    }
    (!position.is_check() && line.check_game_is_not_over().is_ok()).then_some(line)
}
