//! The text that introduces a run, and the status line that follows its progress.

use std::path::Path;

use crate::journal::state::RunState;
use crate::plan::{Goal, Subject};
use crate::report::text::{concurrency_text, count, duration, ranking, three_digits, value_text};
use crate::report::{StageSummary, Summary};
use crate::tuner::Values;

const NAMES_SHOWN: usize = 6;

pub fn introduction(state: &RunState, tables: usize, folder: &Path) -> String {
    let (plan, unit) = (&state.plan, state.plan.unit());
    let limit = Summary::of(state).stage.limit.map(|limit| format!(" at {limit}")).unwrap_or_default();
    let what = match &plan.goal {
        Goal::Tune(tune) => {
            let engine = match &plan.subject {
                Subject::Chess(setup) => format!(" of {}", setup.engine(0).name),
                Subject::Objective(it) if it.is_noisy => format!(" of the noisy objective `{}`", it.command),
                Subject::Objective(it) => format!(" of the deterministic objective `{}`", it.command),
                Subject::ConnectFour { .. } => String::new(),
            };
            let budget = match tune.time.filter(|_| !state.is_extended) {
                Some(time) => duration(time.0.as_secs_f64()),
                None => format!("{} {unit}s", state.contest.budget().unwrap_or_default()),
            };
            format!("Tuning {}{engine}{limit}, within {budget}", count(tune.parameters.len() as u64, "parameter"))
        }
        Goal::Tournament(tournament) => {
            let names = plan.players(state.contest.stage());
            let players =
                if names.len() > NAMES_SHOWN { format!("{} engines", names.len()) } else { names.join(" vs ") };
            match tournament.tests.get(state.contest.stage().index) {
                Some(test) => format!("Testing {players}{limit}, {test}\nExpect {}", test.expected_length_text()),
                None => format!("Playing {players}{limit}"),
            }
        }
    };
    let resumed = if state.trials > 0 { format!(", resumed after {} {unit}s", state.trials) } else { String::new() };
    format!("{what}\n{}, seed {}, in {}{resumed}", concurrency_text(tables), plan.seed, folder.display())
}

/// The most important parts come first, since a narrow terminal cuts the line short.
pub fn status_line(state: &RunState, games_per_second: f64) -> String {
    let stage = StageSummary::of_stage(state, state.contest.stages()[state.stages.len() - 1]);
    let test = stage.head_to_head.as_ref().and_then(|it| Some((it.sprt?, it.counts)));
    let unit = state.plan.unit();
    let mut parts = vec![match state.contest.games_left().filter(|_| test.is_none()) {
        Some(left) => format!("{}/{} {unit}s", state.trials, state.trials.saturating_add(left)),
        None => format!("{} games", state.trials),
    }];
    parts.push(format!("{} {unit}s/s", three_digits(games_per_second)));
    let expected = test.and_then(|(sprt, counts)| sprt.test.games_left(counts));
    let games_left = expected.into_iter().chain(state.contest.games_left()).min().filter(|_| games_per_second > 0.0);
    let about = if test.is_some() { "about " } else { "" };
    parts.extend(games_left.map(|left| format!("{about}{} left", duration(left as f64 / games_per_second))));
    parts.extend(test.map(|(sprt, _)| format!("LLR {}", sprt.status)));
    let best = state.evaluations.best.filter(|_| state.plan.objective().is_some_and(|setup| !setup.is_noisy));
    parts.extend(best.map(|best| format!("best {}", value_text(best))));
    parts.push(match (state.contest.tuning().filter(|tuning| !tuning.is_verifying()), &stage.head_to_head) {
        (Some(_), _) => champion(state),
        (None, _) if state.plan.objective().is_some() => "evaluating the result afresh".to_owned(),
        (None, _) if state.contest.stage().index >= state.stages.len() => "next stage".to_owned(),
        (None, Some(it)) => format!("Elo {}", it.estimate.elo_text()),
        (None, None) => {
            let leader = &stage.engines[ranking(&stage.engines)[0]];
            format!("{} leads, Elo {}", leader.name, leader.rating.elo_text())
        }
    });
    parts.join(" | ")
}

fn champion(state: &RunState) -> String {
    const SHOWN: usize = 8;
    let parameters = state.plan.parameters();
    let start = Values::start(parameters);
    let values = state.generations.last().map_or(&start, |generation| &generation.findings.best);
    let shown = parameters.iter().zip(values.iter()).take(SHOWN);
    let shown: String = shown.map(|(it, &value)| format!(" {}={}", it.name, it.format(value))).collect();
    let more = if parameters.len() > SHOWN { " ..." } else { "" };
    format!("generation {}:{shown}{more}", state.generations.len() + 1)
}
