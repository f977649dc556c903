//! Training positions packed into 28 bytes and kept in a temporary file, so that memory does not grow with the data.

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};

use rand::Rng;
use rand::seq::SliceRandom;
use shakmaty::{Bitboard, Board, Chess, Color, Piece, Position, Role, Square};

const RECORD_BYTES: usize = 28;
const RECORDS_PER_BLOCK: u64 = 1 << 10;
/// This many blocks, or 28 MiB, are read and shuffled together.
const BLOCKS_IN_MEMORY: usize = 1 << 10;

/// A position turned so that White is to move: 8 bytes of occupied squares, 4 bits for each piece on them, and the
/// mover's target.
#[derive(Clone, Copy)]
pub struct PackedPosition([u8; RECORD_BYTES]);

impl PackedPosition {
    /// The position must have at most 32 pieces.
    pub fn new(position: &Chess, target_for_white: f32) -> Self {
        let (board, target) = match position.turn() {
            Color::White => (position.board().clone(), target_for_white),
            Color::Black => (position.board().clone().into_mirrored(), 1.0 - target_for_white),
        };
        let mut bytes = [0; RECORD_BYTES];
        bytes[..8].copy_from_slice(&board.occupied().0.to_le_bytes());
        for (index, (_, piece)) in board.iter().enumerate() {
            bytes[8 + index / 2] |= ((piece.color as u8) << 3 | (piece.role as u8 - 1)) << (index % 2 * 4);
        }
        bytes[24..].copy_from_slice(&target.to_le_bytes());
        Self(bytes)
    }

    pub fn pieces(&self) -> impl Iterator<Item = (Square, Piece)> {
        let occupied = Bitboard(u64::from_le_bytes(std::array::from_fn(|index| self.0[index])));
        occupied.into_iter().enumerate().map(|(index, square)| {
            let code = self.0[8 + index / 2] >> (index % 2 * 4);
            (square, Role::ALL[usize::from(code & 7)].of(Color::from_white(code & 8 != 0)))
        })
    }

    pub fn board(&self) -> Board {
        self.pieces().collect()
    }

    pub fn target(&self) -> f32 {
        f32::from_le_bytes(std::array::from_fn(|index| self.0[24 + index]))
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

    /// Visits every record once, in random order and in portions that fit in memory.
    pub fn shuffled(&mut self, random: &mut impl Rng, mut visit: impl FnMut(&[PackedPosition])) -> io::Result<()> {
        self.file.flush()?;
        let (mut bytes, mut records) = (Vec::new(), Vec::with_capacity(self.portion_size()));
        let file = self.file.get_mut();
        let mut blocks: Vec<u64> = (0..self.records.div_ceil(RECORDS_PER_BLOCK)).collect();
        blocks.shuffle(random);
        for portion in blocks.chunks(BLOCKS_IN_MEMORY) {
            records.clear();
            for block in portion {
                bytes.clear();
                file.seek(SeekFrom::Start(block * RECORDS_PER_BLOCK * RECORD_BYTES as u64))?;
                file.take(RECORDS_PER_BLOCK * RECORD_BYTES as u64).read_to_end(&mut bytes)?;
                records.extend(bytes.as_chunks().0.iter().copied().map(PackedPosition));
            }
            records.shuffle(random);
            visit(&records);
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
        let record = PackedPosition::new(&EpdLine::parse("r3k3/8/8/8/8/8/1P6/4K2N b - -").unwrap().position, 0.25);
        assert_eq!((record.board().to_string().as_str(), record.target()), ("4k2n/1p6/8/8/8/8/8/R3K3", 0.75));
    }

    #[test]
    fn every_record_comes_back_once() {
        let mut spool = Spool::new().unwrap();
        let written: Vec<f32> = (0..2500u16).map(f32::from).collect();
        written.iter().for_each(|&target| spool.push(PackedPosition::new(&Chess::new(), target)).unwrap());
        let mut read = Vec::new();
        let visit = |records: &[PackedPosition]| read.extend(records.iter().map(PackedPosition::target));
        spool.shuffled(&mut ChaCha8Rng::seed_from_u64(0), visit).unwrap();
        assert_ne!(read, written);
        read.sort_by(f32::total_cmp);
        assert_eq!(read, written);
    }
}
