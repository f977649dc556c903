//! Which player gets which patch.
//!
//! Each open patch has a column of a Hadamard matrix, and each pair takes the next row, whose signs say which seat gets
//! the patch. Any two columns agree in half of the rows, so over a **cycle** of all rows the other patches cancel out.

const EVEN_BITS: u64 = 0x5555_5555_5555_5555;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Design {
    /// Both players have these patches.
    pub common: Vec<usize>,
    /// Each group lists its patches by their columns. A test has one group, and those of a match take turns.
    pub groups: Vec<Vec<usize>>,
}

impl Design {
    /// The ordinary test of one patch against the base.
    pub fn of_one(patch: usize) -> Self {
        Self { common: Vec::new(), groups: vec![vec![patch]] }
    }

    pub fn patches(&self) -> impl Iterator<Item = usize> + Clone {
        self.groups.iter().flatten().copied()
    }

    pub fn rows(&self) -> u64 {
        self.groups.iter().map(Vec::len).max().unwrap_or(0).next_power_of_two() as u64
    }

    pub fn pairs_in_cycle(&self) -> u64 {
        self.rows() * self.groups.len() as u64
    }

    /// The open patches of a pair, each with the seat that has it. Pairs are numbered from 0.
    fn sides(&self, pair: u64) -> impl Iterator<Item = (usize, usize)> {
        let groups = self.groups.len().max(1) as u64;
        let (group, row) = (self.groups.get((pair % groups) as usize), pair / groups % self.rows());
        // This is Sylvester's matrix with some columns negated. Unchanged, its first row would set all patches against
        // none, and if they all lose, so lopsided a pair would show too little of it. These signs even out the rows.
        let is_negated = |column: u64| (column & (column >> 1) & EVEN_BITS).count_ones();
        let seat = move |column: u64| ((row & column).count_ones() + is_negated(column)) as usize % 2;
        group.into_iter().flatten().zip(0..).map(move |(&patch, column)| (patch, seat(column)))
    }

    /// All the patches of each seat in a pair, in ascending order.
    pub fn seats(&self, pair: u64) -> [Vec<usize>; 2] {
        let mut seats = [self.common.clone(), self.common.clone()];
        self.sides(pair).for_each(|(patch, seat)| seats[seat].push(patch));
        seats.iter_mut().for_each(|patches| patches.sort_unstable());
        seats
    }

    /// Orders these patches for the next design. Those that stay keep their columns, so that more builds serve again.
    pub fn columns_for(&self, patches: &[usize]) -> Vec<usize> {
        let mut new = patches.iter().copied().filter(|&patch| self.patches().all(|old| old != patch));
        let mut columns: Vec<_> =
            self.patches().filter_map(|old| if patches.contains(&old) { Some(old) } else { new.next() }).collect();
        columns.extend(new);
        columns
    }
}
