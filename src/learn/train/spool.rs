//! Training positions packed into 28 bytes and kept in a temporary file, so that memory does not grow with the data.

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};

use rand::Rng;
use rand::seq::SliceRandom;
use shakmaty::{Bitboard, Chess, Color, Position, Square};

use crate::engines::chess::net::piece_kind;

pub const MAX_PIECES: usize = 32;
const RECORD_BYTES: usize = 28;
const RECORDS_PER_BLOCK: u64 = 1 << 10;
/// This many blocks, or 28 MiB, are read and shuffled together.
const BLOCKS_IN_MEMORY: usize = 1 << 10;

/// A position turned so that White is to move: 8 bytes of occupied squares, 4 bits for each piece on them, the squares
/// of the two kings, and the mover's target in 16 bits.
#[derive(Clone, Copy)]
pub struct PackedPosition([u8; RECORD_BYTES]);

impl PackedPosition {
    /// The position must have at most [`MAX_PIECES`].
    pub fn new(position: &Chess, target_for_white: f32) -> Self {
        let (board, target) = match position.turn() {
            Color::White => (position.board().clone(), target_for_white),
            Color::Black => (position.board().clone().into_mirrored(), 1.0 - target_for_white),
        };
        let mut bytes = [0; RECORD_BYTES];
        bytes[..8].copy_from_slice(&board.occupied().0.to_le_bytes());
        for (index, (_, piece)) in board.iter().enumerate() {
            bytes[8 + index / 2] |= (piece_kind(piece) as u8) << (index % 2 * 4);
        }
        bytes[24..26].copy_from_slice(&Color::ALL.map(|side| board.king_of(side).map_or(0, u8::from)));
        bytes[26..].copy_from_slice(&((target * f32::from(u16::MAX)).round() as u16).to_le_bytes());
        Self(bytes)
    }

    /// The net's inputs in White's view, not mirrored.
    #[inline(always)]
    pub fn inputs(&self) -> impl Iterator<Item = u16> {
        let occupied = Bitboard(u64::from_le_bytes(std::array::from_fn(|index| self.0[index])));
        let mut kinds = u128::from_le_bytes(std::array::from_fn(|index| self.0[8 + index]));
        occupied.into_iter().map(move |square| {
            let kind = kinds as u16 & 15;
            kinds >>= 4;
            kind * 64 + square as u16
        })
    }

    pub fn king(&self, side: Color) -> Square {
        Square::ALL[usize::from(self.0[side.fold_wb(24, 25)] % 64)]
    }

    pub fn target(&self) -> f32 {
        f32::from(u16::from_le_bytes([self.0[26], self.0[27]])) / f32::from(u16::MAX)
    }
}

pub struct Spool {
    file: BufWriter<File>,
    pub records: u64,
}

impl Spool {
    pub fn new() -> io::Result<Self> {
        Ok(Self { file: BufWriter::new(tempfile::tempfile()?), records: 0 })
    }

    pub fn push(&mut self, record: PackedPosition) -> io::Result<()> {
        self.records += 1;
        self.file.write_all(&record.0)
    }

    /// How many records [`Self::shuffled`] holds in memory at once.
    pub fn portion_size(&self) -> usize {
        self.records.min(BLOCKS_IN_MEMORY as u64 * RECORDS_PER_BLOCK) as usize
    }

    /// Visits every record once, in portions that fit in memory.
    pub fn in_order(&mut self, mut visit: impl FnMut(&[PackedPosition])) -> io::Result<()> {
        self.read_blocks(&self.blocks(), |records| visit(records))
    }

    /// As [`Self::in_order`], but in random order.
    pub fn shuffled(&mut self, random: &mut impl Rng, mut visit: impl FnMut(&[PackedPosition])) -> io::Result<()> {
        let mut blocks = self.blocks();
        blocks.shuffle(random);
        self.read_blocks(&blocks, |records| {
            records.shuffle(random);
            visit(records);
        })
    }

    fn blocks(&self) -> Vec<u64> {
        (0..self.records.div_ceil(RECORDS_PER_BLOCK)).collect()
    }

    fn read_blocks(&mut self, blocks: &[u64], mut visit: impl FnMut(&mut [PackedPosition])) -> io::Result<()> {
        self.file.flush()?;
        let (mut bytes, mut records) = (Vec::new(), Vec::with_capacity(self.portion_size()));
        let file = self.file.get_mut();
        for portion in blocks.chunks(BLOCKS_IN_MEMORY) {
            records.clear();
            for block in portion {
                bytes.clear();
                file.seek(SeekFrom::Start(block * RECORDS_PER_BLOCK * RECORD_BYTES as u64))?;
                file.take(RECORDS_PER_BLOCK * RECORD_BYTES as u64).read_to_end(&mut bytes)?;
                records.extend(bytes.as_chunks().0.iter().copied().map(PackedPosition));
            }
            visit(&mut records);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand::rngs::ChaCha8Rng;

    use super::*;
    use crate::chess::epd::EpdLine;

    #[test]
    fn a_record_is_seen_from_the_mover() {
        let record = PackedPosition::new(&EpdLine::parse("r3k3/8/8/8/8/8/1P6/4K2N b - -").unwrap().position, 0.2);
        // These are the rook on a1 and the king on e1, and the other side's pawn on b7, king on e8 and knight on h8.
        let inputs = [3 * 64, 5 * 64 + 4, 6 * 64 + 49, 11 * 64 + 60, 7 * 64 + 63];
        assert_eq!((Vec::from_iter(record.inputs()), record.target()), (inputs.to_vec(), 0.8));
        assert_eq!(Color::ALL.map(|side| record.king(side)), [Square::E1, Square::E8]);
    }

    #[test]
    fn every_record_comes_back_once() {
        let mut spool = Spool::new().unwrap();
        let written: Vec<f32> = (0..2500u16).map(|it| f32::from(it) / f32::from(u16::MAX)).collect();
        written.iter().for_each(|&target| spool.push(PackedPosition::new(&Chess::new(), target)).unwrap());
        let mut read = Vec::new();
        let visit = |records: &[PackedPosition]| read.extend(records.iter().map(PackedPosition::target));
        spool.shuffled(&mut ChaCha8Rng::seed_from_u64(0), visit).unwrap();
        assert_ne!(read, written);
        read.sort_by(f32::total_cmp);
        assert_eq!(read, written);
    }
}
