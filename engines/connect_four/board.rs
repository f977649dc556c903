//! The rules, on bitboards. Each column takes seven bits from the bottom up, of which the last stays empty, so that
//! no line wraps into the next column.

use std::fmt;

pub const COLUMNS: usize = 7;
pub(super) const ROWS: usize = 6;
pub(super) const STRIDE: usize = ROWS + 1;
/// The shifts to the next cell upwards, along both diagonals, and sideways.
pub(super) const DIRECTIONS: [usize; 4] = [1, STRIDE - 1, STRIDE + 1, STRIDE];

/// Red moves first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Colour {
    Red,
    Yellow,
}

impl Colour {
    pub fn other(self) -> Self {
        if self == Self::Red { Self::Yellow } else { Self::Red }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Board {
    /// There is one bitboard for each colour.
    discs: [u64; 2],
}

pub(super) const fn column_cells(column: usize) -> u64 {
    ((1 << ROWS) - 1) << (column * STRIDE)
}

impl Board {
    pub(super) fn discs(&self, colour: Colour) -> u64 {
        self.discs[colour as usize]
    }

    fn occupied(&self) -> u64 {
        self.discs[0] | self.discs[1]
    }

    pub fn plies(&self) -> u32 {
        self.occupied().count_ones()
    }

    pub fn turn(&self) -> Colour {
        if self.plies().is_multiple_of(2) { Colour::Red } else { Colour::Yellow }
    }

    /// The board after a disc is dropped into a column, counted from 0; `None` if it is full or does not exist.
    pub fn after(mut self, column: usize) -> Option<Self> {
        let free = (column < COLUMNS).then(|| column_cells(column) & !self.occupied()).filter(|&free| free != 0)?;
        self.discs[self.turn() as usize] |= 1 << free.trailing_zeros();
        Some(self)
    }

    /// Every move with the board after it, from the centre outwards, which is the likely order of their merit.
    pub fn moves(self) -> impl Iterator<Item = (usize, Self)> {
        [3, 2, 4, 1, 5, 0, 6].into_iter().filter_map(move |column| Some((column, self.after(column)?)))
    }

    /// The player who has just connected four, if any.
    pub fn winner(&self) -> Option<Colour> {
        let mover = self.turn().other();
        let has_four = |&shift: &usize| {
            let twos = self.discs(mover) & (self.discs(mover) >> shift);
            twos & (twos >> (2 * shift)) != 0
        };
        DIRECTIONS.iter().any(has_four).then_some(mover)
    }

    pub fn is_over(&self) -> bool {
        self.plies() as usize == COLUMNS * ROWS || self.winner().is_some()
    }

    #[cfg(test)]
    pub(super) fn of(columns: &str) -> Self {
        columns.bytes().fold(Self::default(), |board, digit| board.after(usize::from(digit - b'1')).unwrap())
    }
}

impl fmt::Display for Board {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for row in (0..ROWS).rev() {
            for column in 0..COLUMNS {
                let holder = self.discs.iter().position(|discs| discs >> (column * STRIDE + row) & 1 == 1);
                write!(f, " {}", holder.map_or('.', |colour| ['R', 'Y'][colour]))?;
            }
            writeln!(f)?;
        }
        (1..=COLUMNS).try_for_each(|column| write!(f, " {column}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn four_win_in_every_direction_but_not_across_the_edge() {
        for columns in ["1212121", "1122334", "12233434474", "76655454414"] {
            assert_eq!(Board::of(columns).winner(), Some(Colour::Red), "{columns}");
        }
        // Red has the top three cells of the first column and the bottom one of the second.
        assert_eq!(Board::of("21717117161").winner(), None);
    }

    /// The counts are those of OEIS A212693, the positions after each number of plies.
    #[test]
    fn the_number_of_positions_is_the_known_one() {
        let mut boards = std::collections::HashSet::from([Board::default()]);
        for expected in [7, 49, 238, 1120, 4263, 16_422, 54_859] {
            boards = boards.into_iter().flat_map(Board::moves).map(|(_, board)| board).collect();
            assert_eq!(boards.len(), expected);
        }
    }
}
