//! Results in words and aligned columns, for the terminal.

mod columns;
mod commit_message;
mod conclusion;
pub mod data;
mod findings;
mod forecast;
mod longer_games;
mod objective;
pub mod screen;
mod standings;
mod tournament;
mod tune;
mod tune_conclusion;

pub use columns::columns;
pub use commit_message::commit_block;
pub use conclusion::{Conclusion, fault_kinds, faults_by_engine};
pub use findings::{Finding, remaining_elo, unused_steps};
pub use forecast::{core_hours, forecast};
pub use longer_games::{longer_games, verdict_for_source};
pub use objective::{value_text, with_error};
pub use standings::{depth, listing_order, score};
pub use tournament::{at_limit, cautions, conclusion, head_to_head, stage};
pub use tune::{assignments, minimal_note, values, verification_scores};
pub use tune_conclusion::{conclusion as tune_conclusion, earlier_verifications, limit_results, values_heading};

use std::path::Path;

use super::{Summary, WorkerSummary};
use crate::journal::state::RunState;
use crate::plan::{Plan, Stage, Subject};
use crate::text::{list_first, round_to_digits};

const WORKERS_SHOWN: usize = 20;
const ITEMS_LISTED: usize = 6;

/// Returns everything that is printed when a run ends.
pub fn results(state: &RunState, summary: &Summary, run: &Path) -> String {
    let mut text = match &summary.tune {
        Some(tune) => tune::results(state, summary, tune, run),
        None if let Some(data) = &summary.data => data::results(summary, data),
        None if let Some(screen) = &summary.screen => screen::results(state, screen),
        None => tournament::results(state, summary),
    };
    if !summary.workers.is_empty() {
        let mut rows = vec![WorkerSummary::HEADINGS.map(String::from).to_vec()];
        rows.extend(WorkerSummary::most_notable(&summary.workers, WORKERS_SHOWN).map(|worker| worker.cells().into()));
        text += &format!("\n{}", columns("<>>>>><", &rows));
    }
    if summary.workers.len() > WORKERS_SHOWN {
        text += &format!("and {} more, in summary.json\n", summary.workers.len() - WORKERS_SHOWN);
    }
    text
}

/// Returns the first words of the results, such as `Passed, H1 accepted`.
pub fn headline(summary: &Summary) -> String {
    match &summary.tune {
        Some(tune) => tune_conclusion(summary, tune).headline,
        None if let Some(data) = &summary.data => data::conclusion(summary, data).headline,
        None if let Some(screen) = &summary.screen => screen::conclusion(screen).headline,
        None => conclusion(summary.stages.last().unwrap_or(&summary.stage)).headline,
    }
}

/// Says what a run plays or tunes: `patch vs base`, `5 patches of main` or `8 parameters of myengine`.
pub fn title(plan: &Plan) -> String {
    if let Some(setup) = plan.screen().and(plan.chess()) {
        return match setup.patches.as_slice() {
            [only] => format!("{} vs {}", only.name, setup.base().name),
            patches => format!("{} of {}", screen::patch_count(patches.len()), setup.base().name),
        };
    } else if let Some(setup) = plan.data().and(plan.chess()) {
        return format!("self-play of {}", setup.engine(0).name);
    } else if plan.tune().is_none() {
        let names = plan.players(Stage::of_tournament(0));
        return if names.len() > ITEMS_LISTED { format!("{} engines", names.len()) } else { names.join(" vs ") };
    }
    let parameters = count(plan.parameters().len() as u64, "parameter");
    match &plan.subject {
        Subject::Chess(setup) => format!("{parameters} of {}", setup.engine(0).name),
        Subject::Objective(it) if it.is_noisy => format!("{parameters} of the noisy objective `{}`", it.command),
        Subject::Objective(it) => format!("{parameters} of the deterministic objective `{}`", it.command),
        Subject::ConnectFour { .. } => parameters,
    }
}

/// Returns `12m 05s left`. Of a test it is only a forecast, and says so.
pub fn time_left(seconds: f64, is_test: bool) -> String {
    format!("{}{} left", if is_test { "about " } else { "" }, duration(seconds))
}

/// Returns `1 game` or `2 games`.
pub fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Joins the first few items, and counts the others.
pub fn listed(items: impl Iterator<Item = String>, separator: &str) -> String {
    list_first(items, ITEMS_LISTED, separator)
}

/// Says where the rest of a table is, if it was cut.
pub fn rest_note(shown: usize, total: usize, file: &str) -> Option<String> {
    (total > shown).then(|| format!("The first {shown} of {total}; {file} has them all."))
}

/// Returns `120/1000 games`. A test has no such total, and counts only the games of its stage, as its LLR does.
pub fn progress(state: &RunState) -> String {
    if let Some(contest) = state.contest.self_play() {
        return format!("{}/{} positions", contest.positions, contest.positions + contest.positions_left());
    }
    let (unit, stages) = (state.plan.unit(), state.stages.len());
    // The stages of a screen differ from patch to patch, so it counts all its games.
    let tests = state.plan.tests().len().min(if state.plan.screen().is_some() { 1 } else { usize::MAX });
    match (tests, state.contest.games_left()) {
        (0, Some(left)) => format!("{}/{} {unit}s", state.trials, state.trials.saturating_add(left)),
        (0 | 1, _) => count(state.trials, unit),
        _ => format!("{} of stage {stages}/{tests}", count(state.stages[stages - 1].games, unit)),
    }
}

/// Says where a session plays. Only a session on a cluster begins without tables.
pub fn concurrency_text(tables: usize) -> String {
    if tables == 0 { "on a cluster".to_owned() } else { format!("{tables} at once") }
}

/// Returns `45s`, `12m 05s`, `3h 20m` or `2d 4h`.
pub fn duration(seconds: f64) -> String {
    match seconds.round() as u64 {
        seconds @ ..60 => format!("{seconds}s"),
        seconds @ ..3600 => format!("{}m {:02}s", seconds / 60, seconds % 60),
        seconds @ ..172_800 => format!("{}h {:02}m", seconds / 3600, seconds / 60 % 60),
        seconds => format!("{}d {}h", seconds / 86_400, seconds / 3600 % 24),
    }
}

/// Returns nodes a second as `1.23M`, `456k` or `n/a`.
pub fn speed(nps: Option<u64>) -> String {
    match nps {
        None => "n/a".to_owned(),
        Some(nps @ 999_500..) => three_digits(nps as f64 / 1e6) + "M",
        Some(nps @ 1000..) => three_digits(nps as f64 / 1e3) + "k",
        Some(nps) => nps.to_string(),
    }
}

/// Rounds to three significant digits, for figures that are only estimates.
pub fn three_digits(value: f64) -> String {
    round_to_digits(value, 3).to_string()
}
