//! The files of `-pgnout` and `-epdout`, which grow by a game at a time.

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use crc32fast::Hasher;

use crate::cli::drop_in::grammar::OutputFile;
use crate::cli::drop_in::saved_match::SavedMatch;

pub struct GameFile {
    path: PathBuf,
    file: File,
    /// The checksum covers the whole file, including what it held before the match.
    checksum: Option<Hasher>,
}

/// The file is always opened for appending, so that several writers do not overwrite each other.
pub fn open(path: &Path, overwrites: bool) -> Result<File> {
    let emptied = if overwrites { File::create(path).map(drop) } else { Ok(()) };
    let file = emptied.and_then(|()| File::options().create(true).append(true).open(path));
    file.with_context(|| format!("cannot write {}", path.display()))
}

impl GameFile {
    /// A resumed match keeps its earlier games, whatever `append=` says.
    pub fn open(asked: &OutputFile, extension: &str, saved: &SavedMatch) -> Result<Self> {
        let path = asked.path.clone().unwrap_or_else(|| format!("fastchess_{}.{extension}", saved.started).into());
        Ok(Self { file: open(&path, asked.overwrites && !saved.has_results())?, path, checksum: None })
    }

    pub fn keep_checksum(&mut self) -> Result<()> {
        let checksum = self.checksum.insert(Hasher::new());
        if self.path.is_file() {
            let context = || format!("cannot read {} for its checksum", self.path.display());
            let mut reader = BufReader::new(File::open(&self.path).with_context(context)?);
            while let length @ 1.. = reader.fill_buf().with_context(context)?.len() {
                checksum.update(reader.buffer());
                reader.consume(length);
            }
        }
        Ok(())
    }

    pub fn append(&mut self, game: &[u8]) -> Result<()> {
        self.checksum.iter_mut().for_each(|checksum| checksum.update(game));
        self.file.write_all(game).with_context(|| format!("cannot write {}", self.path.display()))
    }

    /// fishtest compares the last word as text, so it has no leading zeros.
    pub fn checksum_line(&self) -> Option<String> {
        Some(format!("File {} has CRC32: {:#x}\n", self.path.display(), self.checksum.clone()?.finalize()))
    }
}
