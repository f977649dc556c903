//! The results of a match or a test.

use std::collections::BTreeSet;

use super::columns;
use crate::journal::state::RunState;
use crate::report::{EngineSummary, HeadToHead, StageSummary, Summary};
use crate::stats::{Bound, Counts, Crosstable, Verdict, Wdl, percent_text};

pub fn results(state: &RunState, summary: &Summary) -> String {
    if summary.stages.is_empty() {
        return stage(&summary.stage, &state.stages[0].crosstable);
    }
    let stages = summary.stages.iter().zip(&state.stages).map(|(it, standings)| stage(it, &standings.crosstable));
    stages.zip(1..).map(|(text, number)| format!("Stage {number}: {text}")).collect::<Vec<_>>().join("\n")
}

pub fn stage(stage: &StageSummary, table: &Crosstable) -> String {
    let order = ranking(&stage.engines);
    let (verdict, standings) = (verdict(stage), standings(&stage.engines, &order));
    let details = stage.head_to_head.as_ref().map_or_else(|| crosstable(&stage.engines, &order, table), head_to_head);
    let notes: String = cautions(stage).iter().map(|caution| format!("\nNote: {caution}.\n")).collect();
    format!("{verdict}\n\n{} games{}\n{standings}\n{details}{notes}", stage.games, at_limit(stage))
}

/// Returns ` at 10+0.1`, or nothing for a stage without a limit.
pub fn at_limit(stage: &StageSummary) -> String {
    stage.limit.as_ref().map(|limit| format!(" at {limit}")).unwrap_or_default()
}

/// States the result in one sentence.
pub fn verdict(stage: &StageSummary) -> String {
    match (stage.engines.as_slice(), stage.sprt()) {
        ([new, base], Some(sprt)) => sprt.test.verdict_text(sprt.status.verdict, &new.name, &base.name),
        _ if stage.games == 0 => "No game has been counted.".to_owned(),
        ([first, second], None) => match_verdict(first, second),
        (engines, _) => {
            let leader = &engines[ranking(engines)[0]];
            format!("{} leads, with {}.", leader.name, score(leader))
        }
    }
}

fn match_verdict(first: &EngineSummary, second: &EngineSummary) -> String {
    let (ahead, behind) = if first.results.wins >= first.results.losses { (first, second) } else { (second, first) };
    let (leader, other, lead) = (&ahead.name, &behind.name, ahead.rating.elo_text());
    let both = format!("{} and {}", first.name, second.name);
    match ahead.elo.zip(ahead.elo_error) {
        Some((elo, error)) if elo > error => format!("{leader} is stronger than {other}, by {lead} Elo."),
        Some(_) => format!("These games do not tell {both} apart: {} Elo.", first.rating.elo_text()),
        None => format!("{leader} scored {} against {other}; an error bar needs more varied results.", score(ahead)),
    }
}

/// Lists what a reader should know before trusting the figures.
pub fn cautions(stage: &StageSummary) -> Vec<String> {
    let mut cautions = Vec::new();
    if stage.duplicates > 0 {
        cautions.push(format!(
            "{} of the games repeat an earlier one move for move, so the error bars are too narrow; use a larger book",
            stage.duplicates
        ));
    }
    let groups: BTreeSet<_> = stage.engines.iter().filter_map(|engine| engine.rating.group).collect();
    if groups.len() > 1 {
        let members = |group| stage.engines.iter().filter(move |it| it.rating.group == Some(group)).map(|it| &*it.name);
        let lists: Vec<_> = groups.into_iter().map(|group| members(group).collect::<Vec<_>>().join(", ")).collect();
        cautions.push(format!("ratings cannot be compared between these groups: {}", lists.join(" | ")));
    }
    if stage.head_to_head.as_ref().is_some_and(|it| it.counts.samples() >= 10 && it.counts.all_level()) {
        cautions.push("every pair was level, so the two may be identical".to_owned());
    }
    if stage.sprt().is_some_and(|sprt| sprt.status.verdict != Verdict::Undecided) {
        cautions.push("a test stops when its score is extreme, which biases this Elo; a match measures it".to_owned());
    }
    cautions
}

pub fn head_to_head(HeadToHead { estimate, counts, sprt, .. }: &HeadToHead) -> String {
    let mut text =
        format!("Elo: {}, nElo: {}, LOS: {}\n", estimate.elo_text(), estimate.nelo_text(), estimate.los_text());
    let drawn = percent_text(counts.draw_ratio());
    text += &match counts {
        Counts::Pairs(pairs) => {
            let ratio = counts.pairs_ratio_text();
            format!("Pairs (LL, LD, DD, WD, WW): {pairs:?}, level pairs: {drawn}, pairs ratio: {ratio}\n")
        }
        Counts::Games(it) => format!("Games (W, D, L): {:?}, drawn games: {drawn}\n", [it.wins, it.draws, it.losses]),
    };
    text + &sprt.map(|sprt| format!("LLR: {} for {}\n", sprt.status, sprt.test)).unwrap_or_default()
}

/// Returns the engines' indices, best first.
pub fn ranking(engines: &[EngineSummary]) -> Vec<usize> {
    let is_comparable =
        engines.iter().all(|it| it.rating.group.is_some() && it.rating.group == engines[0].rating.group);
    let strength = |engine: &EngineSummary| match (engine.rating.bound, engine.elo) {
        (Some(Bound::Above(elo) | Bound::Below(elo)), _) | (None, Some(elo)) if is_comparable => elo,
        _ => engine.results.score().unwrap_or(-1.0),
    };
    let mut order: Vec<usize> = (0..engines.len()).collect();
    order.sort_by(|&one, &other| strength(&engines[other]).total_cmp(&strength(&engines[one])));
    order
}

pub fn score(engine: &EngineSummary) -> String {
    percent_text(engine.results.score())
}

pub fn depth(engine: &EngineSummary) -> String {
    engine.mean_depth.map_or("n/a".to_owned(), |depth| format!("{depth:.1}"))
}

/// Returns `0` or `2 time-forfeit, 1 crash`.
pub fn faults(engine: &EngineSummary) -> String {
    let kinds: Vec<_> = engine.faults_by_kind.iter().map(|(kind, count)| format!("{count} {kind}")).collect();
    if kinds.is_empty() { "0".to_owned() } else { kinds.join(", ") }
}

fn standings(engines: &[EngineSummary], order: &[usize]) -> String {
    let header = ["#", "Engine", "Elo", "Games", "Wins", "Draws", "Losses", "Score", "Depth", "Faults"];
    let mut rows = vec![header.map(String::from).to_vec()];
    for (engine, rank) in order.iter().map(|&index| &engines[index]).zip(1..) {
        let mut row = vec![format!("{rank}"), engine.name.clone(), engine.rating.elo_text()];
        let Wdl { wins, draws, losses } = engine.results;
        row.extend([engine.games, wins, draws, losses].map(|count| count.to_string()));
        row.extend([score(engine), depth(engine), faults(engine)]);
        rows.push(row);
    }
    columns("><", &rows)
}

fn crosstable(engines: &[EngineSummary], order: &[usize], table: &Crosstable) -> String {
    let ranks = (1..=order.len()).map(|rank| rank.to_string());
    let mut rows = vec![["#".to_owned(), "Wins-draws-losses".to_owned()].into_iter().chain(ranks).collect()];
    for (&player, rank) in order.iter().zip(1..) {
        let cells = order.iter().map(|&opponent| match table.tally(player, opponent).games {
            games if games.total() == 0 => ".".to_owned(),
            games => format!("{}-{}-{}", games.wins, games.draws, games.losses),
        });
        rows.push([format!("{rank}"), engines[player].name.clone()].into_iter().chain(cells).collect());
    }
    columns("><", &rows)
}
