//! The results of a match or a test.

use super::columns;
use crate::journal::state::RunState;
use crate::report::{EngineSummary, HeadToHead, StageSummary, Summary};
use crate::stats::{Bound, Counts, Crosstable, Verdict, percent_text};

pub fn results(state: &RunState, summary: &Summary) -> String {
    let stages = if summary.stages.is_empty() { std::slice::from_ref(&summary.stage) } else { &summary.stages };
    let texts = stages.iter().zip(&state.stages).zip(1..).map(|((summarised, standings), number)| {
        let title = if summary.stages.is_empty() { String::new() } else { format!("Stage {number}: ") };
        title + &stage(summarised, &standings.crosstable)
    });
    texts.collect::<Vec<_>>().join("\n")
}

pub fn stage(stage: &StageSummary, table: &Crosstable) -> String {
    let limit = stage.limit.as_ref().map(|limit| format!(" at {limit}")).unwrap_or_default();
    let order = ranking(&stage.engines);
    let mut text = format!("{}\n\n{} games{limit}\n{}", verdict(stage), stage.games, standings(&stage.engines, &order));
    text += "\n";
    match &stage.head_to_head {
        Some(pairing) => text += &head_to_head(pairing),
        None => text += &crosstable(&stage.engines, &order, table),
    }
    text + &cautions(stage).into_iter().map(|caution| format!("\nNote: {caution}.\n")).collect::<String>()
}

/// The result in one sentence.
pub fn verdict(stage: &StageSummary) -> String {
    let (Some(pairing), [first, second]) = (&stage.head_to_head, stage.engines.as_slice()) else {
        return match ranking(&stage.engines).first().map(|&leader| &stage.engines[leader]) {
            Some(leader) if stage.games > 0 => format!("{} leads, with {}.", leader.name, score_text(leader)),
            _ => "No game has been counted.".to_owned(),
        };
    };
    if let Some(sprt) = &pairing.sprt {
        return sprt.test.verdict_text(sprt.status.verdict, &first.name, &second.name);
    }
    let (ahead, behind) = if first.wins >= first.losses { (first, second) } else { (second, first) };
    let (lead, names) = (ahead.rating.elo_text(), format!("{} and {}", first.name, second.name));
    match (ahead.elo, ahead.elo_error) {
        _ if stage.games == 0 => "No game has been counted.".to_owned(),
        (Some(elo), Some(error)) if elo > error => {
            format!("{} is stronger than {}, by {lead} Elo.", ahead.name, behind.name)
        }
        (Some(_), Some(_)) => format!("These games do not tell {names} apart: {} Elo.", first.rating.elo_text()),
        _ => format!(
            "{} scored {} against {}; an error bar needs more varied results.",
            ahead.name,
            score_text(ahead),
            behind.name
        ),
    }
}

/// What a reader should know before trusting the figures.
pub fn cautions(stage: &StageSummary) -> Vec<String> {
    let mut cautions = Vec::new();
    if stage.duplicates > 0 {
        cautions.push(format!(
            "{} of the games repeat an earlier one move for move, so the error bars are too narrow; use a larger book",
            stage.duplicates
        ));
    }
    let mut groups: Vec<_> = stage.engines.iter().filter_map(|engine| engine.rating.group).collect();
    groups.sort_unstable();
    groups.dedup();
    if groups.len() > 1 {
        let members = |group| stage.engines.iter().filter(move |it| it.rating.group == Some(group)).map(|it| &*it.name);
        let lists: Vec<_> = groups.into_iter().map(|group| members(group).collect::<Vec<_>>().join(", ")).collect();
        cautions.push(format!("ratings cannot be compared between these groups: {}", lists.join(" | ")));
    }
    let pairing = stage.head_to_head.as_ref();
    if pairing.is_some_and(|pairing| pairing.counts.samples() >= 10 && pairing.counts.all_level()) {
        cautions.push("every pair was level, so the two may be identical".to_owned());
    }
    if pairing.and_then(|pairing| pairing.sprt).is_some_and(|sprt| sprt.status.verdict != Verdict::Undecided) {
        cautions.push("a test stops when its score is extreme, which biases this Elo; a match measures it".to_owned());
    }
    cautions
}

pub fn head_to_head(pairing: &HeadToHead) -> String {
    let (estimate, counts) = (&pairing.estimate, pairing.counts);
    let mut text =
        format!("Elo: {}, nElo: {}, LOS: {}\n", estimate.elo_text(), estimate.nelo_text(), estimate.los_text());
    let drawn = percent_text(counts.draw_ratio());
    text += &match counts {
        Counts::Pairs(pairs) => {
            format!(
                "Pairs (LL, LD, DD, WD, WW): {pairs:?}, level pairs: {drawn}, pairs ratio: {}\n",
                counts.pairs_ratio()
            )
        }
        Counts::Games(it) => format!("Games (W, D, L): {:?}, drawn games: {drawn}\n", [it.wins, it.draws, it.losses]),
    };
    text + &pairing.sprt.map(|sprt| format!("LLR: {} for {}\n", sprt.status, sprt.test)).unwrap_or_default()
}

/// The engines' indices, best first.
pub fn ranking(engines: &[EngineSummary]) -> Vec<usize> {
    let is_comparable =
        engines.iter().all(|it| it.rating.group.is_some() && it.rating.group == engines[0].rating.group);
    let strength = |engine: &EngineSummary| match (engine.rating.bound, engine.elo) {
        (Some(Bound::Above(elo) | Bound::Below(elo)), _) | (None, Some(elo)) if is_comparable => elo,
        _ => score(engine).unwrap_or(-1.0),
    };
    let mut order: Vec<usize> = (0..engines.len()).collect();
    order.sort_by(|&one, &other| strength(&engines[other]).total_cmp(&strength(&engines[one])));
    order
}

pub fn score(engine: &EngineSummary) -> Option<f64> {
    (engine.games > 0).then(|| (engine.wins as f64 + engine.draws as f64 / 2.0) / engine.games as f64)
}

fn score_text(engine: &EngineSummary) -> String {
    percent_text(score(engine))
}

pub fn depth(engine: &EngineSummary) -> String {
    engine.mean_depth.map_or("n/a".to_owned(), |depth| format!("{depth:.1}"))
}

/// `0` or `2 time-forfeit, 1 crash`.
pub fn faults(engine: &EngineSummary) -> String {
    let kinds: Vec<_> = engine.faults_by_kind.iter().map(|(kind, count)| format!("{count} {kind}")).collect();
    if kinds.is_empty() { "0".to_owned() } else { kinds.join(", ") }
}

fn standings(engines: &[EngineSummary], order: &[usize]) -> String {
    let header = ["#", "Engine", "Elo", "Games", "Wins", "Draws", "Losses", "Score", "Depth", "Faults"];
    let mut rows = vec![header.map(String::from).to_vec()];
    for (engine, rank) in order.iter().map(|&index| &engines[index]).zip(1..) {
        let mut row = vec![format!("{rank}"), engine.name.clone(), engine.rating.elo_text()];
        row.extend([engine.games, engine.wins, engine.draws, engine.losses].map(|count| count.to_string()));
        row.extend([score_text(engine), depth(engine), faults(engine)]);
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
