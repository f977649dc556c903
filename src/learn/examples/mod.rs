//! Labelled positions, streamed from EPD, PGN and viriformat files, and the folders of runs.

mod convention;
mod epd;
mod pgn;
mod sink;
#[cfg(test)]
mod tests;
mod viri;

use std::collections::{BTreeMap, HashSet};
use std::io::{BufRead, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use convention::Labels;
use shakmaty::Chess;
use sink::ExampleSink;

use super::sigmoid;
use crate::chess::GameResult;
use crate::chess::data::viri::{HEADER_BYTES, is_start_of_game};
use crate::engines::chess::net::OUTPUT_SCALE;
use crate::journal;
use crate::platform::canonical_path;
use crate::report::PGN_FILE;
use crate::text::{self, Places};

pub struct DataSource {
    pub paths: Vec<PathBuf>,
    /// A weight of 0 learns the games' results, and one of 1 learns an engine's scores.
    pub score_weight: f32,
    /// Reading stops after this many positions.
    pub limit: Option<u64>,
}

pub struct Example<'a> {
    pub position: &'a Chess,
    /// The points that White is expected to make, from 0 to 1.
    pub target: f32,
    pub held_out: bool,
}

/// How many positions, games and faults were read.
#[derive(Debug, Default)]
pub struct DataCounts {
    pub training: u64,
    pub held_out: u64,
    pub games: u64,
    /// The lines and games that could not be read.
    pub faults: Places,
    /// For each reason, the sound positions or games that were left out.
    pub omitted: BTreeMap<Omission, Places>,
    /// Where labels are read otherwise than their format suggests, and how.
    pub conventions: Places,
}

/// Each text can follow a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub enum Omission {
    #[error("game(s) of a variant")]
    Variant,
    #[error("game(s) without the result or scores that are needed")]
    UnlabelledGame,
    #[error("position(s) without the result or score that is needed")]
    UnlabelledPosition,
    #[error("position(s) in check")]
    Check,
}

impl DataSource {
    pub fn read(&self, mut visit: impl FnMut(Example) -> Result<()>) -> Result<DataCounts> {
        let files: Vec<PathBuf> = self.paths.iter().map(|path| data_file(path)).collect::<Result<_>>()?;
        refuse_repeated_pipe(&files)?;
        let mut counts = DataCounts::default();
        for path in &files {
            let (mut bytes, mut head) = (text::open_bytes(path)?, Vec::new());
            bytes.by_ref().take(HEADER_BYTES as u64).read_to_end(&mut head).with_context(|| unreadable(path))?;
            let (is_viri, bytes) = (is_start_of_game(&head), Cursor::new(head).chain(bytes));
            let unit = if is_viri { "game" } else { "line" };
            let mut sink = ExampleSink::new(self, path.display().to_string(), unit, &mut visit, &mut counts);
            if is_viri {
                viri::read(&mut BufReader::new(bytes), &mut sink)?;
            } else {
                let mut reader = text::decode(path, bytes)?;
                let read = if is_pgn(path, &mut reader)? { pgn::read } else { epd::read };
                read(&mut reader, &mut sink)?;
            }
            sink.flush()?;
            if sink.is_full() {
                break;
            }
        }
        self.check(counts)
    }

    fn check(&self, counts: DataCounts) -> Result<DataCounts> {
        if counts.games == 0 {
            let fault = counts.faults.named.first().map(|fault| format!(" (first fault: {fault})")).unwrap_or_default();
            let (label, advice) = match self.score_weight {
                0.0 => ("a game's result", "`--score-weight 1` learns from scores instead"),
                1.0 => ("a score", "`--score-weight 0` learns from results instead"),
                _ => ("both a result and a score", "`--score-weight` 0 or 1 needs only one of them"),
            };
            bail!(
                "found no quiet position with {label}{fault}: give labelled EPD, PGN, viriformat or a run's folder; {advice}"
            );
        }
        ensure!(counts.held_out > 0, "the positions are of too few games to hold some out: give at least three");
        Ok(counts)
    }

    fn target(&self, labels: Labels) -> Option<f32> {
        let share = |weight: f32, label: Option<f32>| if weight == 0.0 { Some(0.0) } else { Some(weight * label?) };
        let expected = labels.centipawns.map(|centipawns| sigmoid(centipawns / OUTPUT_SCALE as f32));
        Some(share(1.0 - self.score_weight, labels.points)? + share(self.score_weight, expected)?)
    }
}

fn data_file(path: &Path) -> Result<PathBuf> {
    let of_data = || Some(journal::Reader::open(path).ok()?.1.plan.data()?.file.clone());
    let file = if path.is_dir() { of_data().unwrap_or_else(|| path.join(PGN_FILE)) } else { path.to_owned() };
    let has_games = file != path.join(PGN_FILE) || file.exists();
    ensure!(has_games, "{} has no {PGN_FILE}: give a run's folder or a file", path.display());
    file.metadata().with_context(|| unreadable(&file))?;
    Ok(file)
}

fn unreadable(path: &Path) -> String {
    format!("cannot read {}", path.display())
}

/// Opening a named pipe a second time would wait for ever.
fn refuse_repeated_pipe(files: &[PathBuf]) -> Result<()> {
    let mut seen = HashSet::new();
    for pipe in files.iter().filter(|path| !path.is_file()) {
        let is_new = seen.insert(canonical_path(pipe).unwrap_or_else(|_| pipe.clone()));
        ensure!(is_new, "{} is a pipe, which can be read only once: name it once", pipe.display());
    }
    Ok(())
}

fn is_pgn(path: &Path, reader: &mut impl BufRead) -> Result<bool> {
    Ok(text::extension(path).as_deref() == Some("pgn") || reader.fill_buf()?.trim_ascii_start().starts_with(b"["))
}

fn white_points(result: GameResult) -> f32 {
    result.for_white().points() as f32
}
