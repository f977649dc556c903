//! The results of a screen.

use super::conclusion::{Conclusion, fault_count_of_all};
use super::tournament::{self, STOPPING_BIAS};
use super::{at_limit, columns, count, listed};
use crate::journal::state::RunState;
use crate::plan::{Patch, Stage};
use crate::report::{PatchState, PatchSummary, ScreenSummary};
use crate::stats::{Estimate, Verdict, decimal_text};

/// More than this would hide the table. The summary has them all.
const CONFLICTS_SHOWN: usize = 10;
/// A patch that is surely worth more than this changes the engine so much that other patches act differently in it.
const LARGE_ELO: f64 = 75.0;
const WHAT_IS_MEASURED: &str =
    "in shared games, a patch's Elo is its gain on a base that has each other open patch half of the time";

pub fn results(state: &RunState, screen: &ScreenSummary) -> String {
    let mut rows = vec![headings(screen).into_iter().map(String::from).collect()];
    rows.extend(screen.patches.iter().map(cells));
    let (games, limit) = (count(screen.shared.games, "game"), at_limit(&screen.shared));
    let test = state.plan.tests().first().map(|test| format!("Each is tested for {test}\n")).unwrap_or_default();
    let table = columns(if screen.outcome.is_some() { "<<" } else { "<" }, &rows);
    let mut text = format!("{}\n\n{games}{limit}\n{table}{test}", conclusion(screen));
    let findings = findings(state.plan.patches(), screen).into_iter().chain(saving(screen));
    text.extend(findings.map(|finding| format!("\n{finding}\n")));
    text.extend(cautions(screen).iter().map(|caution| format!("\nNote: {caution}.\n")));
    for (stage, summary) in &screen.union_stages {
        let table = &state.stages[stage.index].crosstable;
        text += &format!("\n{}: {}", stage_name(state, *stage), tournament::stage(summary, table));
    }
    text
}

/// Returns `Confirmation` or, for one of the user's stages, `Stage 2`.
pub fn stage_name(state: &RunState, stage: Stage) -> String {
    let is_staged = state.plan.screen().is_some_and(|screen| screen.is_staged);
    if is_staged { format!("Stage {}", stage.number()) } else { "Confirmation".to_owned() }
}

pub fn headings(screen: &ScreenSummary) -> Vec<&'static str> {
    let is_test = screen.outcome.is_some();
    let columns =
        [("Patch", true), ("Verdict", is_test), ("Elo", true), ("LLR", is_test), ("Games", true), ("Faults", true)];
    columns.into_iter().filter_map(|(heading, is_shown)| is_shown.then_some(heading)).collect()
}

pub fn cells(patch: &PatchSummary) -> Vec<String> {
    let test = patch.result.sprt;
    let cells = [
        Some(patch.name.clone()),
        test.map(|_| verdict_text(patch)),
        Some(patch.result.estimate.elo_text()),
        test.map(|test| decimal_text(Some(test.status.llr))),
        Some(patch.games.to_string()),
        Some(patch.faults.to_string()),
    ];
    cells.into_iter().flatten().collect()
}

/// Returns `passed, confirmed` or `failed alone, in stage 2`.
fn verdict_text(patch: &PatchSummary) -> String {
    let alone = if patch.tested_alone && patch.state != PatchState::Waiting { " alone" } else { "" };
    let stage = if patch.stages.len() > 1 { format!(", in stage {}", patch.stages.len()) } else { String::new() };
    format!("{}{alone}{stage}{}", patch.state, if patch.confirmed { ", confirmed" } else { "" })
}

pub fn conclusion(screen: &ScreenSummary) -> Conclusion {
    let (base, patches) = (&screen.base, &screen.patches);
    let union = listed(screen.union.iter().map(|&patch| patches[patch].name.clone()), ", ");
    let passed = patches.iter().filter(|patch| patch.state == PatchState::Passed);
    let is_unconfirmed = passed.clone().any(|patch| !patch.tested_alone);
    let (passed, tally) = (listed(passed.map(|patch| patch.name.clone()), ", "), tally(patches));
    let (headline, explanation) = match screen.outcome {
        None => {
            let so_far = if screen.is_playing { " so far" } else { "" };
            let headline = format!("Measured {} of {base}{so_far}", patch_count(patches.len()));
            (headline, format!("each Elo is that of the patch's player, over {}", count(screen.shared.games, "game")))
        }
        Some(_) if screen.is_playing => ("No verdict yet".to_owned(), tally),
        Some(verdict) if !screen.union.is_empty() => {
            let (headline, result) = match verdict {
                Verdict::H1 => ("Passed and confirmed", "has passed"),
                Verdict::H0 => ("Failed, not confirmed", "has failed"),
                Verdict::Undecided => ("Inconclusive", "has no verdict"),
            };
            (headline.to_owned(), format!("the union of {union} {result} against {base} ({tally})"))
        }
        Some(Verdict::H1) => {
            let headline = if is_unconfirmed { "Passed, without a confirmation" } else { "Passed" };
            (headline.to_owned(), format!("the test of {passed} accepted H1 ({tally})"))
        }
        Some(Verdict::H0) => ("Failed".to_owned(), "no patch has passed".to_owned()),
        Some(Verdict::Undecided) => ("Inconclusive".to_owned(), tally),
    };
    let verdict = screen.outcome.filter(|&verdict| verdict != Verdict::Undecided && !screen.is_playing);
    let is_good = verdict.map(|verdict| verdict == Verdict::H1);
    let faults = fault_count_of_all([&screen.shared].into_iter().chain(screen.later_stages().map(|(_, stage)| stage)));
    Conclusion { is_good, faults, ..Conclusion::new(headline, explanation) }
}

/// Returns `1 patch` or `2 patches`.
pub fn patch_count(patches: usize) -> String {
    format!("{patches} patch{}", if patches == 1 { "" } else { "es" })
}

/// Returns `1 passed, 2 failed, 5 open`.
pub fn tally(patches: &[PatchSummary]) -> String {
    use PatchState::{Failed, Measured, Open, Passed, Undecided, Waiting};
    let counts = [Passed, Failed, Undecided, Measured, Open, Waiting].into_iter().filter_map(|state| {
        let count = patches.iter().filter(|patch| patch.state == state).count();
        (count > 0).then(|| format!("{count} {state}"))
    });
    Vec::from_iter(counts).join(", ")
}

pub fn failure_text(name: &str, failure: &str) -> String {
    format!("`{name}` has failed: {failure}")
}

/// Says which patches could not play, and which exclude each other.
pub fn findings(patches: &[Patch], screen: &ScreenSummary) -> Vec<String> {
    let failures = screen.patches.iter().filter_map(|patch| Some(failure_text(&patch.name, patch.failure.as_ref()?)));
    let conflicts = screen.conflicts.iter().take(CONFLICTS_SHOWN).map(|conflict| conflict.describe(patches));
    let more = screen.conflicts.len().saturating_sub(CONFLICTS_SHOWN);
    failures.chain(conflicts).chain((more > 0).then(|| format!("summary.json has {more} more conflicts"))).collect()
}

/// Returns `None` if no patch has shared a game.
pub fn saving(screen: &ScreenSummary) -> Option<String> {
    let (one_by_one, saved) = (count(screen.games_one_by_one, "game"), screen.games_saved);
    let outcome =
        if saved < 0 { format!("sharing has cost {} more", -saved) } else { format!("sharing has saved {saved}") };
    let has_shared = screen.patches.iter().any(|patch| !patch.tested_alone && patch.games > 0);
    has_shared.then(|| format!("As an estimate, one by one would have taken {one_by_one}, so {outcome}."))
}

/// Lists what a reader should know before trusting the figures.
pub fn cautions(screen: &ScreenSummary) -> Vec<String> {
    let played = || screen.patches.iter().filter(|patch| patch.games > 0);
    let repeats = played().map(|patch| patch.repeats).max().filter(|&repeats| repeats > 0);
    let has_verdict = played().any(|patch| matches!(patch.state, PatchState::Passed | PatchState::Failed));
    let about_repeats = |games| {
        format!("up to {games} of a patch's games repeat earlier ones, so no estimate counts them; use a larger book")
    };
    let is_large = |patch: &&PatchSummary| {
        let Estimate { elo, elo_error, .. } = patch.result.estimate;
        !patch.tested_alone && elo.zip(elo_error).is_some_and(|(elo, error)| elo.abs() - error > LARGE_ELO)
    };
    // A test is soon rid of such patches.
    let large = played().filter(is_large).filter(|_| screen.outcome.is_none()).map(|patch| format!("`{}`", patch.name));
    let about_large = |names: String| {
        format!("patches as large as {names} change what the others are worth; measure those with --together 1")
    };
    // A confirmation has this last caution of its own.
    let cautions = [
        played().any(|patch| !patch.tested_alone).then(|| WHAT_IS_MEASURED.to_owned()),
        Some(listed(large, ", ")).filter(|names| !names.is_empty()).map(about_large),
        repeats.map(about_repeats),
        (has_verdict && screen.outcome.is_some() && screen.confirmation.is_none()).then(|| STOPPING_BIAS.to_owned()),
    ];
    cautions.into_iter().flatten().collect()
}
