//! `exported.json`, the record of the derived files that we wrote in a folder. It tells them from a user's own.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use flate2::CrcReader;
use serde::{Deserialize, Serialize};

pub const EXPORTED_FILE: &str = "exported.json";

/// The first release recorded no checksums.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Exported {
    /// This many games fill the first bytes of the PGN and the CSV file.
    pub games: u64,
    pgn_bytes: u64,
    csv_bytes: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pgn_crc: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    csv_crc: Option<u32>,
    /// The checksums that each other file may have. The record is written before the files, so it has the old
    /// content's beside the new.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub files: BTreeMap<String, Vec<u32>>,
}

/// The length and the CRC-32 of the start of a file.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Prefix {
    pub bytes: u64,
    pub crc: u32,
}

impl Exported {
    /// Returns `None` if the file is missing, or is not exactly as we write it.
    pub fn read(folder: &Path) -> Option<Self> {
        let path = folder.join(EXPORTED_FILE);
        let bytes = path.is_file().then(|| fs::read(path).ok())??;
        serde_json::from_slice(&bytes).ok().filter(|exported: &Self| exported.to_json() == bytes)
    }

    pub fn to_json(&self) -> Vec<u8> {
        serde_json::to_vec(self).expect("its keys are strings")
    }

    /// What was written of the PGN and of the CSV file.
    pub fn prefixes(&self) -> Option<[Prefix; 2]> {
        Some([
            Prefix { bytes: self.pgn_bytes, crc: self.pgn_crc? },
            Prefix { bytes: self.csv_bytes, crc: self.csv_crc? },
        ])
    }

    pub fn set_prefixes(&mut self, [pgn, csv]: [Prefix; 2]) {
        (self.pgn_bytes, self.pgn_crc, self.csv_bytes, self.csv_crc) =
            (pgn.bytes, Some(pgn.crc), csv.bytes, Some(csv.crc));
    }

    /// Records that a file is about to get new content. `old` is what it holds now, if that is ours.
    pub fn record_replacement(&mut self, name: &str, old: Option<Prefix>, new: Prefix) {
        self.files.insert(name.to_owned(), old.into_iter().chain([new]).map(|content| content.crc).collect());
    }

    /// Whether this is the content that we last wrote to a file.
    pub fn is_latest(&self, name: &str, content: &[u8]) -> bool {
        self.files.get(name).and_then(|checksums| checksums.last()) == Some(&Prefix::of(content).crc)
    }

    /// Whether a file with this content is as we wrote it. An empty one, as a power cut can leave, holds nobody's work.
    pub fn is_ours(&self, name: &str, content: Prefix) -> bool {
        content.bytes == 0 || self.files.get(name).is_some_and(|checksums| checksums.contains(&content.crc))
    }
}

impl Prefix {
    pub fn of(content: &[u8]) -> Self {
        Self::default().followed_by(content)
    }

    pub fn followed_by(self, more: &[u8]) -> Self {
        let mut hasher = crc32fast::Hasher::new_with_initial(self.crc);
        hasher.update(more);
        Self { bytes: self.bytes + more.len() as u64, crc: hasher.finalize() }
    }

    /// Reads at most `limit` bytes. Returns `None` unless the path leads to a plain file that can be read.
    pub fn read(path: &Path, limit: u64) -> Option<Self> {
        let mut reader = CrcReader::new(path.is_file().then(|| File::open(path).ok())??.take(limit));
        Some(Self { bytes: io::copy(&mut reader, &mut io::sink()).ok()?, crc: reader.crc().sum() })
    }

    pub fn is_start_of(self, path: &Path) -> bool {
        Self::read(path, self.bytes) == Some(self)
    }
}
