//! Choosing draws of a book that never lead to the same position twice, in constant memory.

use anyhow::{Result, bail};
use shakmaty::zobrist::Zobrist64;
use shakmaty::{EnPassantMode, Position};

use super::Book;

/// Each position has one of these bits, which take 16 MiB. Of two positions with the same bit, only the first is used.
const BITS: u64 = 1 << 27;
/// After so many used openings in a row, there are taken to be no others.
const MAX_SKIPPED: u64 = 10_000;

pub struct UnusedOpenings {
    book: Book,
    is_unused: Vec<u64>,
    /// The draws below this number have been marked as used.
    next_draw: u64,
}

impl UnusedOpenings {
    pub fn new(book: Book) -> Self {
        Self { book, is_unused: vec![u64::MAX; (BITS / 64) as usize], next_draw: 0 }
    }

    /// Returns the first number from `first` on whose position no lower number has.
    pub fn take(&mut self, first: u64) -> Result<u64> {
        while self.next_draw < first.saturating_add(MAX_SKIPPED) {
            let number = self.next_draw;
            self.next_draw += 1;
            let position = self.book.draw(number)?.opening.position();
            let bit = position.zobrist_hash::<Zobrist64>(EnPassantMode::Legal).0 % BITS;
            let (word, mask) = (&mut self.is_unused[(bit / 64) as usize], 1 << (bit % 64));
            if std::mem::replace(word, *word & !mask) & mask != 0 && number >= first {
                return Ok(number);
            }
        }
        bail!("the openings are used up, and none is played twice; give more --plies, or a larger --book")
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn every_position_is_taken_once_and_a_new_session_goes_on_alike() {
        let book = Book::start_position().with_random_plies(1, 7);
        let (mut unused, mut numbers) = (UnusedOpenings::new(book.clone()), Vec::new());
        while let Ok(number) = unused.take(numbers.last().map_or(0, |last| last + 1)) {
            numbers.push(number);
        }
        let positions: HashSet<_> = numbers.iter().map(|&it| book.draw(it).unwrap().opening.position()).collect();
        assert_eq!((numbers.len(), positions.len()), (20 + 400, 20 + 400));
        assert_eq!(UnusedOpenings::new(book).take(numbers[300] + 1).unwrap(), numbers[301]);
    }
}
