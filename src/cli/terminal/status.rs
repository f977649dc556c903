//! The text that introduces a run, and the status line that follows its progress.

use std::path::Path;

use super::line::{FieldKind, Line};
use super::screen;
use crate::journal::state::RunState;
use crate::plan::Goal;
use crate::report::text::{
    concurrency_text, core_hours, count, duration, forecast, listing_order, progress, three_digits, time_left, title,
    unused_steps, value_text,
};
use crate::report::{ScreenSummary, StageSummary, Summary, games_a_second, seconds_left};
use crate::tuner::Values;

const VALUES_SHOWN: usize = 8;

pub fn introduction(state: &RunState, tables: usize, folder: &Path) -> String {
    let (plan, unit, title) = (&state.plan, state.plan.unit(), title(&state.plan));
    let limit = Summary::of(state).stage.limit.map(|limit| format!(" at {limit}")).unwrap_or_default();
    let what = match &plan.goal {
        Goal::Tune(_) => {
            let budget = match state.time_budget() {
                Some(seconds) => duration(seconds),
                None => format!("{} {unit}s", state.contest.budget().unwrap_or_default()),
            };
            format!("Tuning {title}{limit}, within {budget}")
        }
        Goal::Data(data) => {
            let positions = count(state.contest.budget().unwrap_or_default(), "position");
            format!("Making {positions} by {title}{limit}, for {}", data.file.display())
        }
        Goal::Tournament(_) | Goal::Screen(_) => {
            let cap = state.time_cap().map(|it| format!(", for at most {}", duration(it))).unwrap_or_default();
            match plan.test_in(state.contest.stage()) {
                Some(test) => format!("Testing {title}{limit}, {test}{cap}\n{}", forecast(state, test)),
                None => format!("Playing {title}{limit}"),
            }
        }
    };
    let resumed = if state.trials > 0 { format!(", resumed after {} {unit}s", state.trials) } else { String::new() };
    let steps = unused_steps(plan).map(|note| note + "\n").unwrap_or_default();
    format!("{what}\n{steps}{}, seed {}, in {}{resumed}", concurrency_text(tables), plan.seed, folder.display())
}

pub fn status_line(state: &RunState) -> Line {
    let is_test = !state.plan.tests().is_empty();
    let mut line = Line::default();
    line.add(FieldKind::Progress, [progress(state)]);
    if state.is_waiting {
        line.add(FieldKind::Progress, ["waiting".to_owned()]);
    } else {
        line.add(FieldKind::Speed, [format!("{} {}s/s", three_digits(games_a_second(state)), state.plan.unit())]);
    }
    let seconds_left = seconds_left(state);
    line.add(FieldKind::TimeLeft, seconds_left.map(|left| time_left(left, is_test)));
    let cores = (is_test && state.elapsed > 0.0).then(|| state.core_time.seconds(state.elapsed) / state.elapsed);
    line.add(FieldKind::Cost, seconds_left.zip(cores).map(|(left, cores)| core_hours(left * cores)));
    if let Some(contest) = state.contest.self_play() {
        let speed = games_a_second(state) * contest.positions as f64 / state.trials.max(1) as f64;
        line.add(FieldKind::Result, [format!("{} positions/s", three_digits(speed))]);
        return line;
    } else if let Some(summary) = ScreenSummary::of(state) {
        line.add(FieldKind::Result, screen::standing(state, &summary));
        return line;
    }
    let stage = StageSummary::of_stage(state, state.contest.stages()[state.stages.len() - 1]);
    let test = stage.head_to_head.as_ref().and_then(|it| it.sprt);
    line.add(FieldKind::Result, test.map(|sprt| format!("LLR {}", sprt.status)));
    let best = state.evaluations.best.filter(|_| state.plan.objective().is_some_and(|setup| !setup.is_noisy));
    line.add(FieldKind::Result, best.map(|best| format!("best {}", value_text(best))));
    if state.contest.tuning().is_some_and(|tuning| !tuning.is_verifying()) {
        line.add(FieldKind::Result, [format!("generation {}", state.generations.len() + 1)]);
        line.add(FieldKind::Value, champion(state));
    } else {
        line.add(FieldKind::Result, [standing(state, &stage)]);
    }
    line
}

fn standing(state: &RunState, stage: &StageSummary) -> String {
    let is_verifying = state.contest.stage().is_verification();
    match (&stage.head_to_head, stage.gauntlet.first()) {
        _ if state.plan.objective().is_some() => "evaluating the result afresh".to_owned(),
        _ if state.contest.stage().index >= state.stages.len() => "next stage".to_owned(),
        (Some(it), _) if is_verifying => format!("verifying: Elo {}", it.estimate.elo_text()),
        _ if is_verifying => "verifying".to_owned(),
        (Some(it), _) => format!("Elo {}", it.estimate.elo_text()),
        (None, Some(it)) => format!("Elo {} against the field", it.field.estimate.elo_text()),
        (None, None) => {
            let leader = &stage.engines[listing_order(stage)[0]];
            format!("{} leads, Elo {}", leader.name, leader.rating.elo_text())
        }
    }
}

fn champion(state: &RunState) -> Vec<String> {
    let parameters = state.plan.parameters();
    let start = Values::start(parameters);
    let values = state.generations.last().map_or(&start, |generation| &generation.findings.best);
    let shown = parameters.iter().zip(values.iter()).take(VALUES_SHOWN);
    let more = (parameters.len() > VALUES_SHOWN).then(|| "...".to_owned());
    shown.map(|(it, &value)| format!("{}={}", it.name, it.format(value))).chain(more).collect()
}
