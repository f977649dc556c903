//! Connect Four between two settings of the bundled player, in this process.

use std::hash::{DefaultHasher, Hash, Hasher};

use anyhow::{Context, Result};
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::IteratorRandom;

use super::{Events, Layout, Played, Pool, Table, Task};
use crate::chess::uci::Interrupt;
use crate::chess::{GameResult, Side};
use crate::engines::connect_four::{Board, Colour, Player, Weights};
use crate::journal::{ConnectFourGame, Details, TrialOutcome};
use crate::plan::Plan;
use crate::plan::contest::Pair;

/// An opening is drawn from its number, so there are as many as a run can use.
pub const OPENINGS: u64 = 1 << 40;
/// An opening has this many random moves: enough to vary the games, and too few to decide them.
const OPENING_PLIES: usize = 4;

struct ConnectFourTable {
    seed: u64,
    depth: u32,
    interrupt: Interrupt,
}

pub fn open(plan: &Plan, depth: u32, events: &Events) -> Result<Pool> {
    let seed = plan.seed;
    Pool::start(Layout::of(plan), events, move |_, interrupt| ConnectFourTable { seed, depth, interrupt })
}

impl ConnectFourTable {
    fn player(&self, task: &Task, side: Side) -> Result<Player> {
        let weights = task.pair.values(Pair::seat(task.leg, side)).and_then(|values| Weights::of(values));
        Ok(Player { weights: weights.context("the pair lacks the player's weights")?, depth: self.depth })
    }
}

impl Table for ConnectFourTable {
    fn is_timed(&self, _: &Task) -> bool {
        false
    }

    fn play(&mut self, task: &Task) -> Result<Option<Played>> {
        let players = [self.player(task, Side::White)?, self.player(task, Side::Black)?];
        // Both legs draw the same opening, and break their ties alike.
        let mut rng = ChaCha8Rng::seed_from_u64(self.seed);
        rng.set_stream(task.pair.opening);
        let (mut board, mut opening, mut hasher) = (Board::default(), String::new(), DefaultHasher::new());
        for _ in 0..OPENING_PLIES {
            let (column, after) = board.moves().choose(&mut rng).context("the board is full")?;
            opening += &(column + 1).to_string();
            board = after;
        }
        while let Some((_, after)) = players[board.turn() as usize].choose(board, &mut rng) {
            if self.interrupt.is_raised() {
                return Ok(None);
            }
            board = after;
            board.hash(&mut hasher);
        }
        let result = match board.winner() {
            Some(Colour::Red) => GameResult::WhiteWins,
            Some(Colour::Yellow) => GameResult::BlackWins,
            None => GameResult::Draw,
        };
        let game = ConnectFourGame { result, plies: board.plies(), opening, hash: hasher.finish() };
        Ok(Some(Played { outcome: TrialOutcome::ConnectFour(game), details: Details::None }))
    }
}
