//! The files of `-pgnout` and `-epdout`, which grow by a game at a time.

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use crc32fast::Hasher;

use crate::cli::drop_in::grammar::{MatchRequest, OutputFile};
use crate::cli::drop_in::saved_match::SavedMatch;
use crate::cli::output_file::check_apart_from_run;
use crate::inspect::preflight::EngineEntry;
use crate::platform::{program_file, truncate};
use crate::run::folder::draft::unwritable;

pub struct GameFile {
    path: PathBuf,
    file: File,
    /// The checksum covers the whole file, including what it held before the match.
    checksum: Option<Hasher>,
}

/// Refuses to write a file that the match reads, or one of its run's folder.
pub fn check_files(request: &MatchRequest) -> Result<()> {
    let engine_files = request.engines.iter().flat_map(|engine| {
        let EngineEntry { cmd, dir, .. } = &engine.entry;
        [cmd.into(), dir.clone().unwrap_or_default().join(cmd)]
            .map(|it| program_file(&it))
            .into_iter()
            .chain(engine.book.clone())
    });
    let inputs: Vec<PathBuf> = engine_files.chain(request.book.iter().filter_map(|book| book.path.clone())).collect();
    let files = [request.pgn.file.as_ref(), request.epd.as_ref(), Some(&request.log.file)].into_iter().flatten();
    let stderr_files = request.engines.iter().filter_map(|engine| engine.keys.stderr.as_ref());
    let mut paths = files.filter_map(|file| file.path.as_ref()).chain(&request.saving.target).chain(stderr_files);
    paths.try_for_each(|path| check_apart_from_run(path, &inputs, request.saving.folder.as_deref()))
}

pub fn make_empty(path: &Path) -> Result<()> {
    File::create(path).map(drop).with_context(|| format!("cannot write {}", path.display()))
}

impl GameFile {
    /// A resumed match keeps its earlier games, whatever `append=` says.
    pub fn open(asked: &OutputFile, extension: &str, saved: &SavedMatch) -> Result<Self> {
        let path = asked.path.clone().unwrap_or_else(|| format!("fastchess_{}.{extension}", saved.started).into());
        if asked.overwrites && !saved.has_results() {
            make_empty(&path)?;
        }
        // The file is always opened for appending, so that several writers do not overwrite each other.
        let file = File::options().create(true).append(true).open(&path);
        Ok(Self { file: file.with_context(|| format!("cannot write {}", path.display()))?, path, checksum: None })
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
        let length = self.file.metadata().map(|file| file.len());
        self.file.write_all(game).map_err(|error| {
            // Half a game would spoil the next one that is appended.
            let _ = length.and_then(|length| truncate(&self.file, length));
            unwritable(&self.path, error)
        })
    }

    /// fishtest compares the last word as text, so it has no leading zeros.
    pub fn checksum_line(&self) -> Option<String> {
        Some(format!("File {} has CRC32: {:#x}\n", self.path.display(), self.checksum.clone()?.finalize()))
    }
}
