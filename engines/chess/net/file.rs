//! The net file: a signature, the values of [`Net`] in order as little-endian 16-bit integers, and a CRC-32 of both.

use std::fs::File;
use std::io::{self, Read};

use super::{HIDDEN, INPUTS, Net, OUTPUT_LIMIT, Row};

/// The signature's last character is the format's version.
const SIGNATURE: &[u8] = b"HLNDNET1";
const SIZE: usize = SIGNATURE.len() + 2 * ((INPUTS + 3) * HIDDEN + 1) + 4;

#[derive(Debug, thiserror::Error)]
pub enum NetError {
    #[error("{0}; give `builtin` or the path of a net")]
    Unreadable(#[from] io::Error),
    #[error("not a Highlander net; `highlander train` writes one")]
    Foreign,
    #[error("the net is damaged: {0}; copy or train it again")]
    Damaged(&'static str),
}

impl Net {
    /// `builtin`, or the path of a file.
    pub fn load(source: &str) -> Result<Self, NetError> {
        if source == "builtin" {
            return Self::from_bytes(include_bytes!("builtin.net"));
        }
        let mut bytes = Vec::new();
        File::open(source)?.take(SIZE as u64 + 1).read_to_end(&mut bytes)?;
        Self::from_bytes(&bytes)
    }

    fn from_bytes(bytes: &[u8]) -> Result<Self, NetError> {
        if !bytes.starts_with(SIGNATURE) {
            return Err(NetError::Foreign);
        }
        if bytes.len() != SIZE {
            return Err(NetError::Damaged(if bytes.len() < SIZE { "it is cut short" } else { "it is too long" }));
        }
        let (content, checksum) = bytes.split_at(SIZE - 4);
        if crc32fast::hash(content).to_le_bytes() != checksum {
            return Err(NetError::Damaged("its checksum is wrong"));
        }
        let values: Vec<i16> =
            content[SIGNATURE.len()..].as_chunks().0.iter().map(|&pair| i16::from_le_bytes(pair)).collect();
        let (rows, rest): (&[Row], _) = values.as_chunks();
        let output_weights = [rows[INPUTS + 1], rows[INPUTS + 2]];
        if output_weights.as_flattened().iter().any(|weight| !(-OUTPUT_LIMIT..=OUTPUT_LIMIT).contains(weight)) {
            return Err(NetError::Damaged("an output weight is out of range"));
        }
        Ok(Self {
            input_weights: rows[..INPUTS].to_vec(),
            hidden_bias: rows[INPUTS],
            output_weights,
            output_bias: rest[0],
        })
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let rows = self.input_weights.iter().chain([&self.hidden_bias]).chain(&self.output_weights);
        let mut bytes = SIGNATURE.to_vec();
        bytes.extend(rows.flatten().chain([&self.output_bias]).flat_map(|value| value.to_le_bytes()));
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
        assert!(complaint(&Net { output_weights: [[128; HIDDEN]; 2], ..net }.to_bytes()).contains("out of range"));
    }
}
