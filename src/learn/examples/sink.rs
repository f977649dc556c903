//! Takes the positions from the readers, gives their labels a side and a unit, and accounts for each.

use anyhow::{Context, Result};
use shakmaty::Position;

use super::convention::{Convention, Sample};
use super::{DataCounts, DataSource, Example, Omission};

/// The labels of so many positions are checked together. Files that were joined may differ from one block to the next.
const BLOCK_POSITIONS: usize = 8192;

/// Holds out the third and fourth of every twenty games, counted from 1. Whole pairs of games are held out because
/// their positions are correlated, and would leak into the training set.
fn is_held_out(game: u64) -> bool {
    matches!(game % 20, 3 | 4)
}

/// Serves one file.
pub struct ExampleSink<'a> {
    pub source: &'a DataSource,
    pub file: String,
    /// What places in the file are counted in: `line` or `game`.
    unit: &'static str,
    visit: &'a mut dyn FnMut(Example) -> Result<()>,
    counts: &'a mut DataCounts,
    block: Vec<Sample>,
    convention: Convention,
    /// Whether the current game has given an example yet.
    in_game: bool,
    /// White's points in the current game.
    points: Option<f32>,
}

impl<'a> ExampleSink<'a> {
    pub fn new(
        source: &'a DataSource,
        file: String,
        unit: &'static str,
        visit: &'a mut dyn FnMut(Example) -> Result<()>,
        counts: &'a mut DataCounts,
    ) -> Self {
        Self {
            source,
            file,
            unit,
            visit,
            counts,
            block: Vec::new(),
            convention: Convention::AS_WRITTEN,
            in_game: false,
            points: None,
        }
    }

    pub fn add(&mut self, sample: Sample) -> Result<()> {
        self.block.push(sample);
        if self.block.len() < BLOCK_POSITIONS { Ok(()) } else { self.flush() }
    }

    pub fn flush(&mut self) -> Result<()> {
        let (mut block, earlier) = (std::mem::take(&mut self.block), self.convention);
        let Some(place) = block.first().map(|first| format!("{}, from {} {} on", self.file, self.unit, first.line))
        else {
            return Ok(());
        };
        self.convention.revise(&block).context(place.clone())?;
        if self.convention != earlier {
            self.counts.conventions.add(|| format!("in {place}, {}", self.convention.describe(&block)));
        }
        for game in block.chunk_by(|_, next| !next.starts_game) {
            let convention = self.convention.for_game(game);
            if convention != self.convention {
                let describe =
                    || format!("in {}, the game on line {}, {}", self.file, game[0].line, convention.describe(game));
                self.counts.conventions.add(describe);
            }
            for sample in game {
                if !self.is_full() {
                    self.pass_on(sample, convention)?;
                }
            }
        }
        block.clear();
        self.block = block;
        Ok(())
    }

    fn pass_on(&mut self, sample @ Sample { position, line, .. }: &Sample, convention: Convention) -> Result<()> {
        let labels = convention.labels(sample);
        // A change of the result begins a game too, where a file has only positions.
        let points = labels.as_ref().map_or(self.points, |labels| labels.points);
        self.in_game &= !sample.starts_game && points == self.points;
        self.points = points;
        match labels.map(|labels| self.source.target(labels)) {
            Err(error) => self.skip_faulty(*line, &error),
            Ok(None) => self.omit(*line, Omission::UnlabelledPosition),
            Ok(Some(_)) if position.is_check() => self.omit(*line, Omission::Check),
            Ok(Some(target)) => {
                self.counts.games += u64::from(!std::mem::replace(&mut self.in_game, true));
                let held_out = is_held_out(self.counts.games);
                *(if held_out { &mut self.counts.held_out } else { &mut self.counts.training }) += 1;
                (self.visit)(Example { position, target, held_out })?;
            }
        }
        Ok(())
    }

    pub fn is_full(&self) -> bool {
        self.source.limit.is_some_and(|limit| self.counts.training + self.counts.held_out >= limit)
    }

    pub fn skip_faulty(&mut self, line: u64, error: &anyhow::Error) {
        self.counts.faults.add(|| format!("{}, {} {line}: {error:#}", self.file, self.unit));
    }

    pub fn omit(&mut self, line: u64, reason: Omission) {
        self.counts.omitted.entry(reason).or_default().add(|| format!("{}, {} {line}", self.file, self.unit));
    }
}
