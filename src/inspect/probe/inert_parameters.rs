//! Finds the parameters that cannot act at a limit of nodes or depth, such as those of the clock.
//!
//! The evidence must be strong, since a parameter may act only in a rare ending, or only while another has certain
//! values. So the **suspects** are all set to their extremes at once, in whole games and in every small ending, while
//! the other parameters vary. A suspect is cleared as soon as it changes one move, score or count of nodes.

use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use shakmaty::CastlingMode;

use super::option_effects::{after_step, plausible_reach};
use super::{Probe, SearchResult, Timeouts, sample_positions};
use crate::chess::uci::TunedValues;
use crate::chess::{Limit, Referee};
use crate::plan::{EngineSpec, Restart};
use crate::tuner::{Parameter, Values};

const ENDINGS_AT_ONCE: usize = 48;
const MAX_PLIES: usize = 200;
/// The test is given up once its searches have taken this long on average, beyond the grace.
const TIME_FOR_SEARCH: Duration = Duration::from_millis(60);
const GRACE: Duration = Duration::from_secs(3);
const TOO_SLOW: &str = "its searches take too long for that test";
const TIMEOUTS: Timeouts = Timeouts { search: Duration::from_secs(2), stop: Duration::from_millis(500) };
/// Some engines lose a command that comes straight after their `bestmove`.
const PAUSE: Duration = Duration::from_millis(10);
/// A series whose searches do not repeat, or that crashes the engine, is tried so many times.
const ATTEMPTS: usize = 3;

pub struct InertTest<'a> {
    pub spec: &'a EngineSpec,
    pub parameters: &'a [Parameter],
    pub limit: Limit,
    pub startup_timeout: Duration,
    /// It is told how many suspects are left after the first few searches, if any are.
    pub on_suspects: &'a dyn Fn(usize),
}

pub struct Inert {
    pub indices: Vec<usize>,
    /// How many positions they changed nothing in.
    pub positions: usize,
}

/// Positions that are searched in turn, after one `ucinewgame`.
#[derive(Clone, Copy)]
enum Series<'a> {
    Positions(&'a [Referee]),
    GameFrom(&'a Referee),
}

/// A series as it went while all suspects had their starts.
struct Baseline {
    values: Values,
    /// The value with which each parameter is tried against it.
    extremes: Values,
    searches: Vec<(Referee, SearchResult)>,
}

struct Tester<'a> {
    test: &'a InertTest<'a>,
    process: Option<Probe>,
    time_left: Duration,
    suspects: Vec<usize>,
    rng: Xoshiro256PlusPlus,
}

impl InertTest<'_> {
    /// A game is played from each of the `starts`. An error means that the engine is too slow or not deterministic.
    pub fn run(&self, starts: &[Referee], mode: CastlingMode) -> Result<Inert> {
        let endings: Vec<_> = sample_positions::endings().into_iter().map(|it| Referee::new(it, mode)).collect();
        let lists = [starts].into_iter().chain(endings.chunks(ENDINGS_AT_ONCE)).map(Series::Positions);
        let (suspects, rng) = (Vec::from_iter(0..self.parameters.len()), Xoshiro256PlusPlus::seed_from_u64(0));
        let (mut tester, mut positions) = (Tester { test: self, process: None, time_left: GRACE, suspects, rng }, 0);
        let tested = lists.chain(starts.iter().map(Series::GameFrom)).enumerate().try_for_each(|(index, series)| {
            if !tester.suspects.is_empty() {
                if index == 1 {
                    (self.on_suspects)(tester.suspects.len());
                }
                positions += tester.clear_suspects(series)?;
            }
            Ok(())
        });
        tester.process.into_iter().for_each(Probe::discard);
        tested.map(|()| Inert { indices: tester.suspects, positions })
    }
}

impl Tester<'_> {
    /// Removes the suspects that act in this series, and returns how many positions it has.
    fn clear_suspects(&mut self, series: Series) -> Result<usize> {
        for attempt in 0..ATTEMPTS {
            let Ok(baseline) = self.baseline(series, attempt == 0) else { continue };
            if self.clear_against(&baseline)? {
                return Ok(baseline.searches.len());
            }
        }
        ensure!(!self.time_left.is_zero(), TOO_SLOW);
        bail!("its searches fail or do not repeat")
    }

    /// Returns false if the baseline itself does not repeat.
    fn clear_against(&mut self, baseline: &Baseline) -> Result<bool> {
        while !self.suspects.is_empty()
            && let Some(length) = self.differing_length(baseline, &self.suspects.clone(), usize::MAX)?
        {
            if self.differing_length(baseline, &[], length)?.is_some() {
                return Ok(false);
            }
            let acting = self.acting(baseline, &[], &self.suspects.clone(), length)?;
            self.suspects.retain(|index| !acting.contains(index));
        }
        Ok(true)
    }

    /// Halves a group that changes one of the first `length` searches, until it has members that do. `helpers` have
    /// their extremes throughout, and change nothing by themselves.
    fn acting(&mut self, baseline: &Baseline, helpers: &[usize], group: &[usize], length: usize) -> Result<Vec<usize>> {
        if group.len() == 1 {
            return Ok(group.to_vec());
        }
        let ((first, second), mut acting) = (group.split_at(group.len() / 2), Vec::new());
        for half in [first, second] {
            if let Some(length) = self.differing_length(baseline, &[helpers, half].concat(), length)? {
                acting.extend(self.acting(baseline, helpers, half, length)?);
            }
        }
        // If neither half acts alone, the second does with the help of the first.
        if acting.is_empty() { self.acting(baseline, &[helpers, first].concat(), second, length) } else { Ok(acting) }
    }

    /// Gives a group its extremes, and returns how many searches it takes to see a difference or a crash. That must
    /// show twice, since an engine may have lost a command.
    fn differing_length(&mut self, baseline: &Baseline, group: &[usize], most: usize) -> Result<Option<usize>> {
        let mut values = baseline.values.clone();
        group.iter().for_each(|&index| values.0[index] = baseline.extremes[index]);
        let mut first_difference = || {
            let has_begun = self.begin_game(&values).is_ok();
            let mut searches = baseline.searches.iter().take(most);
            searches
                .position(|(game, expected)| !has_begun || !self.search(game).is_ok_and(|it| it.agrees_with(expected)))
        };
        let difference = first_difference().and_then(|_| first_difference());
        ensure!(!self.time_left.is_zero(), TOO_SLOW);
        Ok(difference.map(|index| index + 1))
    }

    fn baseline(&mut self, series: Series, varies: bool) -> Result<Baseline> {
        let (values, extremes) = self.draw_values(varies);
        self.begin_game(&values)?;
        let mut searches = Vec::new();
        match series {
            Series::Positions(positions) => {
                for position in positions {
                    searches.push((position.clone(), self.search(position)?));
                }
            }
            Series::GameFrom(start) => {
                let mut game = start.clone();
                while game.ending().is_none() && game.plies() < MAX_PLIES {
                    let result = self.search(&game)?;
                    let legal = result.best_move.as_ref().ok().and_then(|&best| game.legal_move(best));
                    searches.push((game.clone(), result));
                    game.play(legal.context("the move is illegal")?);
                }
            }
        }
        Ok(Baseline { values, extremes, searches })
    }

    /// Returns the values of a baseline, in which the cleared parameters may vary, and an extreme of each parameter.
    fn draw_values(&mut self, varies: bool) -> (Values, Values) {
        let draw = |(index, parameter): (usize, &Parameter)| {
            let is_varied = varies && self.suspects.binary_search(&index).is_err() && self.rng.random();
            let varied = moved(parameter, self.rng.random(), 0.5);
            (if is_varied { varied } else { parameter.start }, moved(parameter, self.rng.random(), 1.0))
        };
        let (values, extremes) = self.test.parameters.iter().enumerate().map(draw).unzip();
        (Values(values), Values(extremes))
    }

    fn begin_game(&mut self, values: &Values) -> Result<()> {
        let &InertTest { spec, parameters, startup_timeout, .. } = self.test;
        self.process.take_if(|_| spec.restart != Restart::Never).into_iter().for_each(Probe::discard);
        self.process.iter().for_each(|_| thread::sleep(PAUSE));
        let mut process = self.process.take().map_or_else(|| Probe::start(spec, startup_timeout), Ok)?;
        process.new_game_with(&spec.settings, &TunedValues { parameters, values: values.clone() })?;
        self.process = Some(process);
        Ok(())
    }

    /// A process that fails is not used again.
    fn search(&mut self, game: &Referee) -> Result<SearchResult> {
        let mut process = self.process.take().filter(|_| !self.time_left.is_zero()).context("it has no process")?;
        let result = process.search(game, self.test.limit, TIMEOUTS)?;
        self.time_left = (self.time_left + TIME_FOR_SEARCH).saturating_sub(result.elapsed);
        ensure!(!result.was_stopped, "the search did not end");
        self.process = Some(process);
        Ok(result)
    }
}

/// The value that lies a share of the way from the start to a bound, or as far as a vast range is plausible. A start on
/// that bound moves towards the other.
fn moved(parameter: &Parameter, upwards: bool, share: f64) -> f64 {
    let &Parameter { start, min, max, .. } = parameter;
    let bound = if start == min || (upwards && start < max) { max } else { min };
    let reach = 3.0 * plausible_reach(parameter);
    after_step(parameter, share * (bound - start).clamp(-reach, reach)).clamp(min, max)
}
