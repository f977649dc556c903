//! The transposition table: buckets of four entries, a cache line each.
//!
//! Entries carry the number of the search that wrote them, and those of earlier games count as empty, so that a new
//! game clears nothing. The memory starts as zeroes, which the system maps only when they are touched.

use std::ops::Range;

use super::score::Window;
use crate::engines::chess::board::{MaterialCounts, Node, PackedMove};

const BUCKET_SIZE: usize = 4;
/// In replacement, being one search older costs an entry this much depth.
const AGE_PENALTY_PLIES: i32 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    Exact,
    Lower,
    Upper,
}

impl Bound {
    pub fn of(score: i32, window: Window) -> Self {
        match score {
            _ if score >= window.beta => Self::Lower,
            _ if score <= window.alpha => Self::Upper,
            _ => Self::Exact,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    pub best: PackedMove,
    pub score: i32,
    pub bound: Bound,
    pub depth: i32,
    /// The static evaluation, before any correction.
    pub eval: i32,
}

impl Entry {
    /// Whether the score makes a search of this window needless.
    pub fn allows_cutoff(&self, window: Window) -> bool {
        self.bound == Bound::Exact || self.bound == Bound::of(self.score, window)
    }

    /// Improves on `eval` with the stored score, if that score's bound shows `eval` to be wrong.
    pub fn refine(&self, eval: i32) -> i32 {
        match self.bound {
            Bound::Exact => self.score,
            Bound::Lower => eval.max(self.score),
            Bound::Upper => eval.min(self.score),
        }
    }
}

/// A packed entry. From the lowest bit it holds 32 bits of the key, then 16 each of search, material, move, score and
/// evaluation, and 8 each of depth and bound.
#[derive(Clone, Copy)]
struct Slot(u128);

impl Slot {
    fn new(node: &Node, search: u16, entry: Entry) -> Self {
        let fields = [search, node.material.0, entry.best.0, entry.score as u16, entry.eval as u16];
        let head = u128::from(entry.bound as u8) << 8 | u128::from(entry.depth as u8);
        Self(
            fields.iter().rfold(head, |bits, &field| bits << 16 | u128::from(field)) << 32
                | u128::from(node.key as u32),
        )
    }

    fn holds(self, node: &Node) -> bool {
        self.0 as u32 == node.key as u32
    }

    fn search(self) -> u16 {
        (self.0 >> 32) as u16
    }

    fn material(self) -> MaterialCounts {
        MaterialCounts((self.0 >> 48) as u16)
    }

    fn entry(self) -> Entry {
        Entry {
            best: PackedMove((self.0 >> 64) as u16),
            score: i32::from((self.0 >> 80) as i16),
            eval: i32::from((self.0 >> 96) as i16),
            depth: i32::from((self.0 >> 112) as u8),
            bound: match self.0 >> 120 {
                0 => Bound::Exact,
                1 => Bound::Lower,
                _ => Bound::Upper,
            },
        }
    }
}

pub struct TranspositionTable {
    slots: Vec<u128>,
    /// The slots that precede the first cache line.
    padding: usize,
    buckets: usize,
    search: u16,
    first_search_of_game: u16,
    root: MaterialCounts,
}

impl TranspositionTable {
    pub const DEFAULT_MEGABYTES: i32 = 8;

    pub fn with_megabytes(megabytes: i32) -> Self {
        Self::with_buckets(((megabytes as usize) << 20) / (BUCKET_SIZE * size_of::<Slot>()))
    }

    fn with_buckets(buckets: usize) -> Self {
        let slots = vec![0u128; (buckets + 1) * BUCKET_SIZE];
        let padding = slots.as_ptr().align_offset(BUCKET_SIZE * size_of::<Slot>()).min(BUCKET_SIZE);
        Self { slots, padding, buckets, search: 0, first_search_of_game: 1, root: MaterialCounts(0) }
    }

    pub fn clear(&mut self) {
        if self.search > u16::MAX / 2 {
            *self = Self::with_buckets(self.buckets);
        }
        self.first_search_of_game = self.search + 1;
    }

    pub fn start_search(&mut self, root: &Node) {
        if self.search == u16::MAX {
            self.clear();
        }
        self.search += 1;
        self.root = root.material;
    }

    pub fn probe(&self, node: &Node) -> Option<Entry> {
        self.slots[self.bucket(node)]
            .iter()
            .map(|&bits| Slot(bits))
            .find(|&slot| self.is_of(slot, node))
            .map(Slot::entry)
    }

    pub fn store(&mut self, node: &Node, mut entry: Entry) {
        let bucket = self.bucket(node);
        let known = bucket.clone().find(|&index| self.is_of(Slot(self.slots[index]), node));
        if let Some(slot) = known.map(|index| Slot(self.slots[index])) {
            let old = slot.entry();
            if slot.search() == self.search && entry.bound != Bound::Exact && entry.depth + 3 < old.depth {
                return;
            }
            if entry.best == PackedMove::NONE {
                entry.best = old.best;
            }
        }
        if let Some(index) = known.or_else(|| bucket.min_by_key(|&index| self.keep_priority(Slot(self.slots[index])))) {
            self.slots[index] = Slot::new(node, self.search, entry).0;
        }
    }

    /// Empty slots go first, then positions that can no longer occur, then the old and the shallow.
    fn keep_priority(&self, slot: Slot) -> i32 {
        if slot.search() < self.first_search_of_game {
            i32::MIN
        } else if !slot.material().can_follow(self.root) {
            i32::MIN + 1
        } else {
            slot.entry().depth - AGE_PENALTY_PLIES * i32::from(self.search - slot.search())
        }
    }

    fn is_of(&self, slot: Slot, node: &Node) -> bool {
        slot.holds(node) && slot.search() >= self.first_search_of_game
    }

    fn bucket(&self, node: &Node) -> Range<usize> {
        let start = self.padding + ((u128::from(node.key) * self.buckets as u128) >> 64) as usize * BUCKET_SIZE;
        start..start + BUCKET_SIZE
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_rank(rank: &str) -> Node {
        Node::from_fen(&format!("7k/8/8/8/8/8/{rank}/K7 w - -")).unwrap()
    }

    fn at_depth(depth: i32) -> Entry {
        Entry { best: PackedMove(777), score: -31_990, bound: Bound::Upper, depth, eval: -5 }
    }

    #[test]
    fn an_entry_lasts_until_the_next_game() {
        let (mut table, node) = (TranspositionTable::with_buckets(1), with_rank("P7"));
        for _ in 0..70_000 {
            table.start_search(&node);
            assert_eq!(table.probe(&node), None);
            table.store(&node, at_depth(9));
            assert_eq!(table.probe(&node), Some(at_depth(9)));
            table.clear();
        }
    }

    #[test]
    fn the_impossible_is_replaced_first_and_then_the_old_and_shallow() {
        let mut table = TranspositionTable::with_buckets(1);
        let nodes = ["PP6", "P7", "1P6", "2P5", "3P4", "4P3", "5P2"].map(with_rank);
        let kept = |table: &TranspositionTable| nodes.each_ref().map(|node| u8::from(table.probe(node).is_some()));
        table.start_search(&nodes[0]);
        for (node, depth) in nodes.iter().zip([30, 2, 5, 20]) {
            table.store(node, at_depth(depth));
        }
        table.start_search(&nodes[1]);
        table.store(&nodes[4], at_depth(3));
        assert_eq!(kept(&table), [0, 1, 1, 1, 1, 0, 0]);
        table.store(&nodes[5], at_depth(3));
        assert_eq!(kept(&table), [0, 0, 1, 1, 1, 1, 0]);
        table.store(&nodes[6], at_depth(3));
        assert_eq!(kept(&table), [0, 0, 0, 1, 1, 1, 1]);
    }
}
