//! The net file: a signature, little-endian 16-bit integers, and a CRC-32 of both.
//!
//! The integers are the number of hidden units, 1 or 0 for `mirrors_by_king`, and the other values of [`Net`] in order.
//! The first format lacks those two, and its nets have 64 units and no mirroring.

use std::fs::File;
use std::io::{self, Read};

use super::{BLOCK_UNITS, Block, INPUTS, MAX_HIDDEN, Net, OUTPUT_LIMIT};

/// The signature's last character is the format's version.
const SIGNATURE: &[u8; 8] = b"HLNDNET2";
const FIRST_SIGNATURE: &[u8; 8] = b"HLNDNET1";
const FIRST_HIDDEN: usize = 64;
const CHECKSUM_BYTES: usize = 4;
const MAX_BYTES: usize = SIGNATURE.len() + 2 * (2 + value_count(MAX_HIDDEN)) + CHECKSUM_BYTES;

#[derive(Debug, thiserror::Error)]
pub enum NetError {
    #[error("{0}; give `builtin` or the path of a net")]
    Unreadable(#[from] io::Error),
    #[error("not a Highlander net; `highlander train` writes one")]
    Foreign,
    #[error("the net is damaged: {0}; copy or train it again")]
    Damaged(&'static str),
}

const fn value_count(hidden: usize) -> usize {
    (INPUTS + 3) * hidden + 1
}

impl Net {
    /// `builtin`, or the path of a file.
    pub fn load(source: &str) -> Result<Self, NetError> {
        if source == "builtin" {
            return Self::from_bytes(include_bytes!("builtin.net"));
        }
        let mut bytes = Vec::new();
        File::open(source)?.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        Self::from_bytes(&bytes)
    }

    fn from_bytes(bytes: &[u8]) -> Result<Self, NetError> {
        let (hidden, mirrors_by_king, rest) = match bytes.split_first_chunk() {
            Some((FIRST_SIGNATURE, rest)) => (FIRST_HIDDEN, false, rest),
            Some((SIGNATURE, &[low, high, mirrors, _, ref rest @ ..])) => {
                (u16::from_le_bytes([low, high]).into(), mirrors == 1, rest)
            }
            _ => return Err(NetError::Foreign),
        };
        if !(1..=MAX_HIDDEN).contains(&hidden) || !hidden.is_multiple_of(BLOCK_UNITS) {
            return Err(NetError::Damaged("no net has its number of hidden units"));
        }
        let size = 2 * value_count(hidden) + CHECKSUM_BYTES;
        if rest.len() != size {
            return Err(NetError::Damaged(if rest.len() < size { "it is cut short" } else { "it is too long" }));
        }
        let (content, checksum) = bytes.split_at(bytes.len() - CHECKSUM_BYTES);
        if crc32fast::hash(content).to_le_bytes() != checksum {
            return Err(NetError::Damaged("its checksum is wrong"));
        }
        let values: Vec<i16> = rest.as_chunks().0.iter().map(|&pair| i16::from_le_bytes(pair)).collect();
        let (mut blocks, output_bias) =
            (values.as_chunks().0.iter().copied().map(Block), values[value_count(hidden) - 1]);
        let mut rows = |count: usize| Vec::from_iter(blocks.by_ref().take(count * hidden / BLOCK_UNITS));
        let (input_weights, hidden_bias, output_weights) = (rows(INPUTS), rows(1), [rows(1), rows(1)]);
        if output_weights.iter().flatten().flat_map(|it| it.0).any(|it| !(-OUTPUT_LIMIT..=OUTPUT_LIMIT).contains(&it)) {
            return Err(NetError::Damaged("an output weight is out of range"));
        }
        Ok(Self { mirrors_by_king, input_weights, hidden_bias, output_weights, output_bias })
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let blocks = self.input_weights.iter().chain(&self.hidden_bias).chain(self.output_weights.iter().flatten());
        let shape = [self.hidden_units() as i16, self.mirrors_by_king.into()];
        let values = shape.into_iter().chain(blocks.flat_map(|block| block.0)).chain([self.output_bias]);
        let mut bytes = SIGNATURE.to_vec();
        bytes.extend(values.flat_map(i16::to_le_bytes));
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }
}

#[cfg(test)]
mod tests {
    use super::super::tests::arbitrary_net;
    use super::*;

    #[test]
    fn a_net_survives_its_file_and_damage_is_named() {
        let net = arbitrary_net();
        let mut bytes = net.to_bytes();
        assert_eq!(Net::from_bytes(&bytes).unwrap(), net);

        let complaint = |bytes: &[u8]| Net::from_bytes(bytes).unwrap_err().to_string();
        assert!(complaint(b"").contains("not a Highlander net"));
        assert!(complaint(&bytes[..1000]).contains("cut short"));
        bytes[5000] ^= 1;
        assert!(complaint(&bytes).contains("checksum"));
        bytes[8] = 1;
        assert!(complaint(&bytes).contains("hidden units"));
        let output_weights = [(); 2].map(|()| vec![Block([128; BLOCK_UNITS]); 3]);
        assert!(complaint(&Net { output_weights, ..net }.to_bytes()).contains("out of range"));
    }

    #[test]
    fn the_bundled_net_is_within_500_kb() {
        assert!(Net::load("builtin").unwrap().to_bytes().len() <= 500_000);
    }
}
