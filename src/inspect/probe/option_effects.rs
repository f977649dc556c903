//! Finds whether each option changes the search, and whether it does so in a process that is already running.

use std::mem;
use std::time::Duration;

use anyhow::Result;
use serde::Serialize;

use super::{Difference, Probe, SearchResult, SearchSuite, all_agree};
use crate::chess::uci::TunedValues;
use crate::tuner::{Kind, Parameter, Values};

/// What happens when one option is given a value far from its start.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Effect {
    Changes,
    /// A running process applies the value only in part: its search changes, but not as that of a fresh process does.
    Stale,
    /// The value changes the search of a fresh process only.
    Ignored,
    Inert,
    /// The engine crashed, or its search timed out.
    Breaks,
    /// The option was not tried, because searches do not repeat or the time ran out.
    Unknown,
}

/// How a running process takes new values.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LiveUpdate {
    /// The process searches just as a fresh one with those values does.
    Applies,
    /// The process applies the values partly or not at all, so it must be restarted.
    Stale,
    /// Two fresh processes differ, so no comparison is possible.
    Nondeterministic,
}

/// Which processes an option is tried in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Strategy {
    /// The running process tries every option, which is sound only after [`LiveUpdate::Applies`].
    Running,
    /// A fresh process tries each option, up to the first search that differs.
    Fresh,
    /// A fresh process tries each option in all positions, which also finds a crash in a later one.
    FreshInFull,
    /// After `FreshInFull` the running process tries the option too, to find [`Effect::Stale`] and [`Effect::Ignored`].
    FreshAndRunning,
}

pub struct EffectProbe<'a> {
    pub suite: SearchSuite<'a>,
    /// A process that has already searched with the start values.
    running: &'a mut Probe,
    must_replace_running: bool,
    start: TunedValues<'a>,
    changed: TunedValues<'a>,
    baseline: Vec<SearchResult>,
}

impl<'a> EffectProbe<'a> {
    /// Searches with the start values in `running`, which gives the baseline for later comparisons.
    pub fn new(suite: SearchSuite<'a>, running: &'a mut Probe, parameters: &'a [Parameter]) -> Result<Self> {
        let start = TunedValues::start(parameters);
        let changed = TunedValues { parameters, values: Values(parameters.iter().map(changed_value).collect()) };
        let baseline = suite.run(running, &start).collect::<Result<_>>()?;
        Ok(Self { suite, running, must_replace_running: false, start, changed, baseline })
    }

    /// Where a second process departs from the baseline.
    pub fn difference_between_processes(&mut self) -> Result<Option<Difference>> {
        self.suite.fresh_difference(&self.start, &self.baseline)
    }

    /// Where the running process departs from the baseline, as it may if `ucinewgame` does not clear what it has learned.
    pub fn difference_after_new_game(&mut self) -> Result<Option<Difference>> {
        self.suite.difference(self.running, &self.start, &self.baseline)
    }

    /// Begins again with a pause before each game. The pause and the new baseline are kept only if `compare` then finds
    /// no difference, which is what this returns.
    pub fn retry_with_pause(
        &mut self,
        pause: Duration,
        compare: fn(&mut Self) -> Result<Option<Difference>>,
    ) -> Result<bool> {
        let paused = SearchSuite { pause, ..self.suite };
        mem::replace(self.running, paused.start_process()?).discard();
        let baseline = paused.run(self.running, &self.start).collect::<Result<_>>()?;
        let earlier = (mem::replace(&mut self.suite, paused), mem::replace(&mut self.baseline, baseline));
        let agrees = compare(self).map(|difference| difference.is_none());
        if !matches!(agrees, Ok(true)) {
            (self.suite, self.baseline) = earlier;
        }
        agrees
    }

    /// The nodes that a search of the baseline took on average.
    pub fn mean_nodes(&self) -> u64 {
        let nodes = self.baseline.iter().filter_map(|result| Some(result.info?.nodes));
        nodes.fold(0, u64::saturating_add) / self.baseline.len().max(1) as u64
    }

    /// Changes all options at once in the running process, and compares it with one that had those values all along.
    pub fn live_update(&mut self) -> Result<LiveUpdate> {
        let expected = self.suite.run_fresh(&self.changed)?;
        Ok(if self.suite.difference(self.running, &self.changed, &expected)?.is_none() {
            LiveUpdate::Applies
        } else if self.suite.fresh_difference(&self.changed, &expected)?.is_some() {
            LiveUpdate::Nondeterministic
        } else {
            LiveUpdate::Stale
        })
    }

    /// Before the next option is tried, the running process is replaced by one that has had only the start values.
    pub fn replace_running(&mut self) {
        self.must_replace_running = true;
    }

    /// Changes one option at a time, in the order of the parameters, until the deadline. A crash or a hang is an error.
    pub fn effects(mut self, strategy: Strategy) -> impl Iterator<Item = Result<Effect>> {
        let suite = self.suite;
        (0..self.changed.values.len()).take_while(move |_| !suite.is_out_of_time()).map(move |index| {
            let mut one_changed = self.start.clone();
            one_changed.values.0[index] = self.changed.values[index];
            self.effect(&one_changed, strategy)
        })
    }

    fn effect(&mut self, values: &TunedValues, strategy: Strategy) -> Result<Effect> {
        if self.must_replace_running {
            mem::replace(self.running, self.suite.start_process()?).discard();
            self.suite.run(self.running, &self.start).try_for_each(|result| result.map(drop))?;
            self.must_replace_running = false;
        }
        let differs = match strategy {
            Strategy::Running => {
                let difference = self.suite.difference(self.running, values, &self.baseline);
                difference.inspect_err(|_| self.replace_running())?.is_some()
            }
            Strategy::Fresh => self.suite.fresh_difference(values, &self.baseline)?.is_some(),
            Strategy::FreshInFull | Strategy::FreshAndRunning => {
                let fresh = self.suite.run_fresh(values)?;
                let differs = !all_agree(&fresh, &self.baseline);
                if differs && strategy == Strategy::FreshAndRunning {
                    return self.effect_in_running(values, &fresh);
                }
                differs
            }
        };
        Ok(if differs { Effect::Changes } else { Effect::Inert })
    }

    fn effect_in_running(&mut self, values: &TunedValues, fresh: &[SearchResult]) -> Result<Effect> {
        self.replace_running();
        Ok(match self.suite.run(self.running, values).collect::<Result<Vec<_>>>()? {
            results if all_agree(&results, fresh) => Effect::Changes,
            results if all_agree(&results, &self.baseline) => Effect::Ignored,
            _ => Effect::Stale,
        })
    }
}

/// A value far enough from the start to show an effect, but one that a tune might play: half way to the farther bound.
fn changed_value(parameter: &Parameter) -> f64 {
    let &Parameter { start, min, max, .. } = parameter;
    let half_way = if max - start >= start - min { max - start } else { min - start } / 2.0;
    let step = match plausible_reach(parameter) {
        reach if start == 0.0 && half_way.abs() > reach => reach,
        reach if start != 0.0 && reach.is_finite() => reach.copysign(start),
        _ => half_way,
    };
    after_step(parameter, if (min..=max).contains(&(start + step)) { step } else { -step })
}

/// The value a step away from the start. A whole number's step is rounded away from zero, so that it does move.
pub(super) fn after_step(&Parameter { start, kind, .. }: &Parameter, step: f64) -> f64 {
    start + if kind == Kind::Real { step } else { step.abs().ceil().copysign(step) }
}

/// How far from the start a value may be tried. It is finite if the range is so wide that only the size of the start
/// tells what the engine expects.
pub(super) fn plausible_reach(&Parameter { start, min, max, kind, .. }: &Parameter) -> f64 {
    const WIDEST_RANGE_IN_SIZES: f64 = 32.0;
    let (size, from_zero) = if kind == Kind::Real { (start.abs(), 1.0) } else { (start.abs().max(4.0), 50.0) };
    match start {
        0.0 => from_zero,
        _ if max - min > WIDEST_RANGE_IN_SIZES * size => size,
        _ => f64::INFINITY,
    }
}
