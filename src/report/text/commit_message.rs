//! A run's result as a block for a commit message, in the form that OpenBench's users paste.

use anyhow::{Context, Result, bail, ensure};

use super::{at_limit, count, fault_kinds};
use crate::journal::state::RunState;
use crate::plan::{ChessSetup, EngineSpec, PatchKind, Stage};
use crate::report::{HeadToHead, PatchState, PatchSummary, ScreenSummary, StageSummary, Summary};
use crate::stats::{Counts, Model, Wdl, decimal_text};
use crate::text::excerpt;

/// Returns a paragraph for each stage of a test, for a match of two, or for a tune's verification. The first engine's
/// bench follows on a line of its own, where both we and OpenBench look for it.
pub fn commit_block(state: &RunState, summary: &Summary) -> Result<String> {
    let setup = state.plan.chess().context("--commit is for games of chess; leave it out")?;
    ensure!(summary.data.is_none(), "a run of `data` has no Elo; leave out --commit");
    if let Some(screen) = &summary.screen {
        return of_screen(setup, summary, screen);
    }
    let stages: Vec<(Stage, &StageSummary)> = match &summary.tune {
        Some(tune) => {
            ensure!(!tune.verifications.is_empty(), "the tune has no verification yet, and so no Elo");
            tune.verifications.iter().map(|it| (it.stage, &it.games)).collect()
        }
        None if summary.stages.is_empty() => vec![(Stage::of_tournament(0), &summary.stage)],
        None => (0..).map(Stage::of_tournament).zip(&summary.stages).collect(),
    };
    let engines = [setup.engine(0), setup.engine(1)];
    let paragraphs = stages.into_iter().map(|(stage, its)| paragraph(engines, stage, its, summary));
    // A tune's values change the search, so the bench of the commit that was tuned is not that of its result.
    let bench = bench_line(engines[0]).filter(|_| summary.tune.is_none());
    Ok(paragraphs.chain(bench.map(Ok)).collect::<Result<Vec<_>>>()?.join("\n"))
}

/// The block is that of the confirmation, after a line for each of its patches. Without one, it is that of the only
/// patch, or of the only one that passed, if that was tested alone.
fn of_screen(setup: &ChessSetup, summary: &Summary, screen: &ScreenSummary) -> Result<String> {
    let all = || screen.patches.iter().enumerate();
    let alone =
        all().filter(|(_, it)| it.tested_alone && (it.state == PatchState::Passed || screen.patches.len() == 1));
    let (patches, stages) = match Vec::from_iter(alone).as_slice() {
        _ if screen.confirmation.is_some() => (screen.union.clone(), &screen.union_stages),
        &[(index, only)] => (vec![index], &only.stages),
        _ => bail!("the run has no confirmation, and so no block for one commit; `highlander report` shows each patch"),
    };
    let line = |PatchSummary { name, games, result, tested_alone, faults, .. }: &PatchSummary| {
        let shared = format!(": {} Elo in {games} shared games{}", elo_text(result), at_limit(&screen.shared));
        let faults = if *faults > 0 { format!(", with {}", count(*faults, "fault")) } else { String::new() };
        format!("Patch | {}{}{faults}\n", excerpt(name), if *tested_alone { "" } else { &shared })
    };
    let mut paragraphs = vec![patches.iter().map(|&patch| line(&screen.patches[patch])).collect::<String>()];
    for (stage, its) in stages {
        let [patched, base] = [patches.as_slice(), &[]].map(|patches| setup.player_with(*stage, patches));
        paragraphs.push(paragraph([&patched, &base], *stage, its, summary)?);
    }
    // A bench runs without options, so it says nothing of a patch that is made of them.
    let has_options = patches.iter().any(|&patch| setup.patches[patch].kind == PatchKind::Options);
    paragraphs.extend(setup.engine_with(&patches).filter(|_| !has_options).and_then(|it| bench_line(setup.engine(it))));
    Ok(paragraphs.join("\n"))
}

fn paragraph(engines: [&EngineSpec; 2], stage: Stage, its: &StageSummary, summary: &Summary) -> Result<String> {
    let result = its.head_to_head.as_ref().context("--commit needs a run of two engines; leave it out")?;
    let mut rows = result_rows(result, its.engines[0].results, conditions(engines, stage, its));
    rows.extend(doubt_rows(its));
    rows.extend(summary.conditions.book.as_ref().map(|book| ("Book", excerpt(&book.name))));
    Ok(rows.iter().map(|(label, text)| format!("{label:5} | {text}\n")).collect())
}

fn bench_line(engine: &EngineSpec) -> Option<String> {
    Some(format!("Bench: {}\n", engine.commit.as_ref()?.bench?.nodes))
}

fn elo_text(result: &HeadToHead) -> String {
    result.estimate.elo_text().replace('±', "+-")
}

/// Returns `10+0.1 Threads=1 Hash=16MB`, with both engines' values where they differ.
fn conditions(engines: [&EngineSpec; 2], stage: Stage, summary: &StageSummary) -> String {
    let both = |[one, other]: [String; 2]| if one == other { one } else { format!("{one}/{other}") };
    let threads = both(engines.map(|engine| engine.threads_in(stage).to_string()));
    let hashes = engines.map(|engine| engine.hash_in(stage));
    let hash = both(hashes.map(|hash| hash.map_or("n/a".to_owned(), |size| excerpt(size) + "MB")));
    let hash = if hashes == [None; 2] { String::new() } else { format!(" Hash={hash}") };
    format!("{} Threads={threads}{hash}", summary.limit.as_deref().unwrap_or_default())
}

fn result_rows(
    result @ HeadToHead { sprt, counts, .. }: &HeadToHead,
    games: Wdl,
    conditions: String,
) -> Vec<(&'static str, String)> {
    let mut rows = vec![("Elo", format!("{} (95%)", elo_text(result)))];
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
