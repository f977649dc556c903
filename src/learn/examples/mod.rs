//! Labelled positions, streamed from EPD files, PGN files and the folders of runs.

mod epd;
mod pgn;

use std::collections::HashSet;
use std::io::BufRead;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use shakmaty::{Chess, Position};

use super::sigmoid;
use crate::chess::GameResult;
use crate::chess::pgn::parse_result;
use crate::engines::chess::net::OUTPUT_SCALE;
use crate::text;

/// Holds out the third and fourth of every twenty games, counted from 1. Whole pairs of games are held out because
/// their positions are correlated, and would leak into the training set.
fn is_held_out(game: u64) -> bool {
    matches!(game % 20, 3 | 4)
}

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
    /// How many lines and games could not be read.
    pub faulty: u64,
    pub first_fault: Option<String>,
}

/// A position's result and score as a file gives them, from White's side.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Labels {
    points: Option<f32>,
    centipawns: Option<f32>,
}

impl DataSource {
    pub fn read(&self, mut visit: impl FnMut(Example) -> Result<()>) -> Result<DataCounts> {
        let files: Vec<PathBuf> = self.paths.iter().map(|path| data_file(path)).collect::<Result<_>>()?;
        refuse_repeated_pipe(&files)?;
        let mut sink = ExampleSink { source: self, visit: &mut visit, counts: DataCounts::default(), in_game: false };
        for path in &files {
            let mut reader = text::open(path)?;
            let name = path.display().to_string();
            sink.start_game();
            let read = if is_pgn(path, &mut reader)? { pgn::read } else { epd::read };
            read(&mut reader, &name, &mut sink)?;
            if sink.is_full() {
                break;
            }
        }
        self.check(sink.counts)
    }

    fn check(&self, counts: DataCounts) -> Result<DataCounts> {
        if counts.games == 0 {
            let fault = counts.first_fault.map(|fault| format!(" (first fault: {fault})")).unwrap_or_default();
            let (label, advice) = match self.score_weight {
                0.0 => ("a game's result", "`--score-weight 1` learns from scores instead"),
                1.0 => ("a score", "`--score-weight 0` learns from results instead"),
                _ => ("both a result and a score", "`--score-weight` 0 or 1 needs only one of them"),
            };
            bail!("found no quiet position with {label}{fault}: give labelled EPD, PGN or a run's folder; {advice}");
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
    let file = if path.is_dir() { path.join("games.pgn") } else { path.to_owned() };
    ensure!(!path.is_dir() || file.exists(), "{} has no games.pgn: give a run's folder or a file", path.display());
    file.metadata().with_context(|| format!("cannot read {}", file.display()))?;
    Ok(file)
}

/// Opening a named pipe a second time would wait for ever.
fn refuse_repeated_pipe(files: &[PathBuf]) -> Result<()> {
    let mut seen = HashSet::new();
    for pipe in files.iter().filter(|path| !path.is_file()) {
        let is_new = seen.insert(pipe.canonicalize().unwrap_or_else(|_| pipe.clone()));
        ensure!(is_new, "{} is a pipe, which can be read only once: name it once", pipe.display());
    }
    Ok(())
}

fn is_pgn(path: &Path, reader: &mut impl BufRead) -> Result<bool> {
    Ok(text::extension(path).as_deref() == Some("pgn") || reader.fill_buf()?.trim_ascii_start().starts_with(b"["))
}

/// Takes the positions from the EPD and PGN readers, counts them, and passes them on as examples.
struct ExampleSink<'a> {
    source: &'a DataSource,
    visit: &'a mut dyn FnMut(Example) -> Result<()>,
    counts: DataCounts,
    /// Whether the current game has given a position yet.
    in_game: bool,
}

impl ExampleSink<'_> {
    fn start_game(&mut self) {
        self.in_game = false;
    }

    fn add(&mut self, position: &Chess, labels: Labels) -> Result<()> {
        let counts = &mut self.counts;
        if let Some(target) = self.source.target(labels).filter(|_| !position.is_check()) {
            counts.games += u64::from(!self.in_game);
            self.in_game = true;
            let held_out = is_held_out(counts.games);
            if held_out {
                counts.held_out += 1
            } else {
                counts.training += 1
            }
            (self.visit)(Example { position, target, held_out })?;
        }
        Ok(())
    }

    fn is_full(&self) -> bool {
        self.source.limit.is_some_and(|limit| self.counts.training + self.counts.held_out >= limit)
    }

    fn skip(&mut self, fault: impl FnOnce() -> String) {
        self.counts.faulty += 1;
        self.counts.first_fault.get_or_insert_with(fault);
    }
}

/// Reads White's points from a result or from a number between 0 and 1.
fn parse_points(text: &str) -> Option<f32> {
    text.parse().ok().filter(|points| (0.0..=1.0).contains(points)).or_else(|| parse_result(text).map(white_points))
}

fn white_points(result: GameResult) -> f32 {
    result.for_white().points() as f32
}

#[cfg(test)]
mod tests {
    use shakmaty::EnPassantMode;
    use shakmaty::fen::Epd;

    use super::*;

    /// Each position as EPD, with its target and whether it is held out.
    fn read(text: &str, score_weight: f32) -> (Vec<(String, f32, bool)>, DataCounts) {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, text).unwrap();
        let mut found = Vec::new();
        let counts = DataSource { paths: vec![file.path().into()], score_weight, limit: None }.read(|example| {
            let epd = Epd::from_position(example.position, EnPassantMode::Legal).to_string();
            found.push((epd, example.target, example.held_out));
            Ok(())
        });
        (found, counts.unwrap())
    }

    #[test]
    fn scores_belong_to_the_right_position_and_side() {
        let padding = "x".repeat(250);
        let pgn = format!(
            "[Result \"1-0\"]\n\n1. e4 {{book}} e5 {{-2.50/9 0.204s}} 2. Nf3 {{+7.50/9 0.1s}} a6 {{-M5/9 0.1s}} 1-0\n\n\
             [Result \"0-1\"]\n\n1. d4 {{{padding} [%eval\n-2.5]}} (1. c4 {{[%eval 9]}}) d5 0-1\n\n\
             [Result \"0-1\"]\n\n1. c4 c5 0-1\n\n\
             [Result \"*\"]\n\n1. c4 {{0.00/1}} *\n"
        );
        let (found, _) = read(&pgn, 1.0);
        assert_eq!(
            found,
            [
                ("rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq -".into(), sigmoid(1.0), false),
                ("rnbqkbnr/pppp1ppp/8/4p3/4P3/8/PPPP1PPP/RNBQKBNR w KQkq -".into(), sigmoid(2.0), false),
                ("rnbqkbnr/pppppppp/8/8/3P4/8/PPP1PPPP/RNBQKBNR b KQkq -".into(), sigmoid(-1.0), false),
                ("rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq -".into(), 0.5, true),
            ]
        );
    }

    #[test]
    fn only_quiet_positions_of_games_without_a_forfeit_are_taken() {
        let pgn = "[Result \"1-0\"]\n\n1. e4 {book} d5 2. exd5 a6 3. Bb5+ c6 1-0\n\n\
                   [Result \"0-1\"]\n[Termination \"time forfeit\"]\n\n1. c4 c5 0-1\n\n\
                   [Result \"0-1\"]\n\n1. a3 Ke5 0-1\n\n\
                   [Result \"1/2-1/2\"]\n\n1. h3 1/2-1/2\n\n\
                   1. h4 0-1\n";
        let (found, counts) = read(pgn, 0.0);
        // After 1. e4 and after 2... a6; 2. exd5 is a capture, after it the pawn hangs, and 3. Bb5 is check.
        assert_eq!(found.iter().map(|example| example.1).collect::<Vec<_>>(), [1.0, 1.0, 0.5, 0.0]);
        assert!(counts.first_fault.unwrap().contains("game 3: Ke5"));
    }

    #[test]
    fn the_lines_of_one_game_are_held_out_together() {
        let epd = "7k/8/8/8/8/8/PP6/K7 w - - [1.0]\n7k/8/8/8/8/8/P7/K7 b - - [1.0]\nnonsense\n\
                   7k/8/8/8/8/8/PPP5/K7 w - - [1.0]\n7k/8/8/8/8/8/P7/K7 w - - [0.5]\n";
        let (found, counts) = read(epd, 0.0);
        assert_eq!(found.iter().map(|example| example.2).collect::<Vec<_>>(), [false, false, false, true]);
        assert_eq!((counts.games, counts.faulty), (3, 1));
    }
}
