//! Two equally strong deterministic players, whose game is a function of the opening and the colours.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use highlander::internal::{
    Book, Event, Events, Executor, Game, GameResult, Pair, Played, ScoreSheet, Task, Termination,
};

pub struct SimulatedTable {
    pub book: Book,
    /// Each seed stands for another two players.
    pub seed: u64,
    /// Every game then looks new to the runner, though its result is the same as before.
    pub hides_repeats: bool,
    pub events: Events,
}

fn hash_of(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

impl SimulatedTable {
    /// Two games in five are drawn, and each opening favours one colour by up to 20 percentage points.
    fn play(&self, pair: &Pair, leg: usize, opening: &str) -> Game {
        let moves = hash_of((self.seed, opening, leg));
        let white_wins = 10 + hash_of(opening) % 41;
        let result = match moves % 100 {
            60.. => GameResult::Draw,
            number if number < white_wins => GameResult::WhiteWins,
            _ => GameResult::BlackWins,
        };
        let hash = if self.hides_repeats { hash_of((moves, pair.place.pair)) } else { moves };
        let (termination, opening, usage) = (Termination::Adjudication, opening.to_owned(), Default::default());
        Game { result, termination, plies: 0, opening, hash, usage, fault: None, worker: None }
    }
}

impl Executor for SimulatedTable {
    fn submit(&mut self, pair: &Arc<Pair>, legs: &[usize]) {
        let opening = self.book.draw(pair.opening).expect("the book's openings are usable").opening.fen(false);
        for &leg in legs {
            let played = Played::of_chess(self.play(pair, leg, &opening), ScoreSheet::default());
            let _ =
                self.events.send(Event::Finished(Task { pair: pair.clone(), leg, batch_item: None }, Box::new(played)));
        }
    }

    fn cancel(&mut self) {}

    fn tables(&self) -> usize {
        1
    }
}
