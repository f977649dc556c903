//! What the terminal says of a screen while it plays.

use crate::journal::state::{Counted, RunState};
use crate::plan::contest::screen::{Decision, Screen};
use crate::plan::{Conflict, ConflictCause};
use crate::report::text::{self, count, screen as words};
use crate::report::{PatchSummary, ScreenSummary};
use crate::stats::Verdict;

/// Returns a line for each decision of this pair, and for the end and the start of a confirmation.
pub fn news(state: &RunState, Counted { pair, decisions, .. }: &Counted) -> Vec<String> {
    let has_news = state.contest.is_void(pair) || !decisions.is_empty();
    let Some(screen) = has_news.then(|| ScreenSummary::of(state)).flatten() else { return Vec::new() };
    let mut news: Vec<_> = decisions.iter().map(|&decision| decision_text(state, &screen, decision)).collect();
    let (contest, stage) = (state.contest.screen(), state.contest.stage());
    if stage != pair.stage && !state.contest.is_finished() {
        let ended = screen.later_stage(pair.stage);
        news.extend(ended.map(|its| format!("{}: {}", words::stage_name(state, pair.stage), text::conclusion(its))));
        let begun = contest.and_then(Screen::confirmation).zip(state.plan.chess());
        news.extend(begun.map(|(it, setup)| {
            format!(
                "{}: testing {} against {}",
                words::stage_name(state, stage),
                setup.name_with(&it.patches),
                screen.base
            )
        }));
    }
    news
}

fn decision_text(state: &RunState, screen: &ScreenSummary, decision: Decision) -> String {
    match decision {
        Decision::Verdict { patch, verdict } => {
            let PatchSummary { name, games, result, .. } = &screen.patches[patch];
            let verdict = match verdict {
                Verdict::H1 => "has passed",
                Verdict::H0 => "has failed",
                Verdict::Undecided => "only repeats its games",
            };
            format!("`{name}` {verdict}, with {} Elo in {}", result.estimate.elo_text(), count(*games, "game"))
        }
        Decision::Faulty(patch) => {
            format!(
                "`{}` has failed, since faults follow it; the others lose the games that it spoiled",
                screen.patches[patch].name
            )
        }
        Decision::FaultyTogether(patches) => {
            Conflict { patches, cause: ConflictCause::Faults }.describe(state.plan.patches())
        }
        Decision::OpenAtMost(patches) => {
            format!(
                "The faults fit many patches alike, so at most {} will be open until the cause is found",
                words::patch_count(patches)
            )
        }
    }
}

/// Returns the fields of the status line: how far the patches are, or the LLR and the Elo of a confirmation.
pub fn standing(state: &RunState, screen: &ScreenSummary) -> Vec<String> {
    let result = match (screen.later_stage(state.contest.stage()), screen.patches.as_slice()) {
        (Some(stage), _) => stage.head_to_head.as_ref(),
        (None, [only]) => Some(&only.result),
        _ => None,
    };
    let Some(result) = result else { return vec![words::tally(&screen.patches)] };
    let llr = result.sprt.map(|sprt| format!("LLR {}", sprt.status));
    llr.into_iter().chain([format!("Elo {}", result.estimate.elo_text())]).collect()
}
