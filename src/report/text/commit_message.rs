//! A run's result as a block for a commit message, in the form that OpenBench's users paste.

use anyhow::{Context, Result};

use super::fault_kinds;
use crate::journal::state::RunState;
use crate::plan::{ChessSetup, Stage};
use crate::report::{HeadToHead, StageSummary, Summary};
use crate::stats::{Counts, Model, Wdl, decimal_text};
use crate::text::excerpt;

/// Returns a paragraph for each stage of a test, for a match of two, or for a tune's verification. The first engine's
/// bench follows on a line of its own, where both we and OpenBench look for it.
pub fn commit_block(state: &RunState, summary: &Summary) -> Result<String> {
    let setup = state.plan.chess().context("--commit is for games of chess; leave it out")?;
    let stages: Vec<(Stage, &StageSummary)> = match &summary.tune {
        Some(tune) => {
            let verification = tune.verification.as_ref().context("the tune has no verification yet, and so no Elo")?;
            vec![(state.contest.stage(), verification)]
        }
        None if summary.stages.is_empty() => vec![(Stage::of_tournament(0), &summary.stage)],
        None => (0..).map(Stage::of_tournament).zip(&summary.stages).collect(),
    };
    let mut paragraphs = Vec::new();
    for (stage, stage_summary) in stages {
        let result =
            stage_summary.head_to_head.as_ref().context("--commit needs a run of two engines; leave it out")?;
        let mut rows = result_rows(result, stage_summary.engines[0].results, conditions(setup, stage, stage_summary));
        rows.extend(doubt_rows(stage_summary));
        rows.extend(summary.conditions.book.as_ref().map(|book| ("Book", excerpt(&book.name))));
        paragraphs.push(rows.iter().map(|(label, text)| format!("{label:5} | {text}\n")).collect::<String>());
    }
    // A tune's values change the search, so the bench of the commit that was tuned is not that of its result.
    let bench = setup.engine(0).commit.as_ref().and_then(|commit| commit.bench).filter(|_| summary.tune.is_none());
    paragraphs.extend(bench.map(|bench| format!("Bench: {}\n", bench.nodes)));
    Ok(paragraphs.join("\n"))
}

/// Returns `10+0.1 Threads=1 Hash=16MB`, with both engines' values where they differ.
fn conditions(setup: &ChessSetup, stage: Stage, summary: &StageSummary) -> String {
    let engines = [setup.engine(0), setup.engine(1)];
    let both = |[one, other]: [String; 2]| if one == other { one } else { format!("{one}/{other}") };
    let threads = both(engines.map(|engine| engine.threads_in(stage).to_string()));
    let hashes = engines.map(|engine| engine.hash_in(stage));
    let hash = both(hashes.map(|hash| hash.map_or("n/a".to_owned(), |size| excerpt(size) + "MB")));
    let hash = if hashes == [None; 2] { String::new() } else { format!(" Hash={hash}") };
    format!("{} Threads={threads}{hash}", summary.limit.as_deref().unwrap_or_default())
}

fn result_rows(
    HeadToHead { estimate, sprt, counts, .. }: &HeadToHead,
    games: Wdl,
    conditions: String,
) -> Vec<(&'static str, String)> {
    let mut rows = vec![("Elo", format!("{} (95%)", estimate.elo_text().replace('±', "+-")))];
    rows.push((if sprt.is_some() { "SPRT" } else { "Conf" }, conditions));
    if let Some(sprt) = sprt {
        let [elo0, elo1] = [sprt.test.elo0, sprt.test.elo1].map(|bound| decimal_text(Some(bound)));
        let model = Some(sprt.test.model).filter(|&it| it != Model::Normalized).map(|it| format!(" {it}"));
        rows.push(("LLR", format!("{} [{elo0}, {elo1}]{}", sprt.status, model.unwrap_or_default())));
    }
    let Wdl { wins, draws, losses } = games;
    rows.push(("Games", format!("N: {} W: {wins} L: {losses} D: {draws}", games.total())));
    if let Counts::Pairs(pairs) = counts {
        rows.push(("Penta", format!("{pairs:?}")));
    }
    rows
}

/// What a reviewer must know to trust the figures.
fn doubt_rows(stage: &StageSummary) -> Vec<(&'static str, String)> {
    let faulty = stage.engines.iter().filter(|engine| engine.faults > 0);
    let faults = faulty.map(|engine| ("Fault", format!("{}: {}", engine.name, fault_kinds(&engine.faults_by_kind))));
    let repeats = format!("{} of the games repeat earlier ones, and only the line Games counts them", stage.repeats);
    faults.chain((stage.repeats > 0).then_some(("Note", repeats))).collect()
}
