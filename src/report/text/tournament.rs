//! The results of a match or a test.

use std::collections::BTreeSet;

use super::conclusion::{Conclusion, faults_by_engine};
use super::{count, listed, listing_order, score, standings};
use crate::journal::state::RunState;
use crate::report::{EngineSummary, HeadToHead, StageSummary, Summary};
use crate::stats::{Counts, Crosstable, Lead, Verdict, percent_text};

pub const STOPPING_BIAS: &str = "a test stops when its score is extreme, which biases this Elo; a match measures it";

pub fn results(state: &RunState, summary: &Summary) -> String {
    if summary.stages.is_empty() {
        return stage(&summary.stage, &state.stages[0].crosstable);
    }
    let stages = summary.stages.iter().zip(&state.stages).map(|(it, standings)| stage(it, &standings.crosstable));
    stages.zip(1..).map(|(text, number)| format!("Stage {number}: {text}")).collect::<Vec<_>>().join("\n")
}

pub fn stage(stage: &StageSummary, table: &Crosstable) -> String {
    let tables = match &stage.head_to_head {
        Some(result) => format!("{}\n{}", standings::of_two(&stage.engines), head_to_head(result)),
        None if stage.is_ranked() => standings::of_round_robin(stage, table),
        None => standings::of_gauntlet(stage),
    };
    let notes: String = cautions(stage).iter().map(|caution| format!("\nNote: {caution}.\n")).collect();
    format!("{}\n\n{}{}\n{tables}{notes}", conclusion(stage), count(stage.games, "game"), at_limit(stage))
}

/// Returns ` at 10+0.1`, or nothing for a stage without a limit.
pub fn at_limit(stage: &StageSummary) -> String {
    stage.limit.as_ref().map(|limit| format!(" at {limit}")).unwrap_or_default()
}

pub fn conclusion(stage: &StageSummary) -> Conclusion {
    let conclusion = match (stage.engines.as_slice(), stage.sprt()) {
        (_, Some(sprt)) if stage.is_playing && sprt.status.verdict == Verdict::Undecided => {
            Conclusion::new("No verdict yet", format!("the LLR is {}, and has reached neither bound", sprt.status))
        }
        (_, Some(sprt)) if stage.repeats > 0 && sprt.status.verdict == Verdict::Undecided => {
            let (repeats, games) = (stage.repeats, count(stage.games, "game"));
            let reason =
                format!("{repeats} of {games} only repeat earlier ones, and the rest are too few for a verdict");
            Conclusion::new("Inconclusive", reason)
        }
        ([new, base], Some(sprt)) => {
            let verdict = sprt.status.verdict;
            let (headline, explanation) = sprt.test.verdict_parts(verdict, &new.name, &base.name);
            let is_good = (verdict != Verdict::Undecided).then_some(verdict == Verdict::H1);
            Conclusion { is_good, ..Conclusion::new(headline, explanation) }
        }
        _ if stage.games == 0 => Conclusion::new("No game has been counted", None),
        _ => {
            let mut conclusion = of_match(stage);
            conclusion.headline += if stage.is_playing { " so far" } else { "" };
            conclusion
        }
    };
    Conclusion { faults: faults_by_engine(stage), ..conclusion }
}

fn of_match(stage: &StageSummary) -> Conclusion {
    match (stage.engines.as_slice(), &stage.head_to_head, stage.gauntlet.first()) {
        ([first, second], Some(result), _) => of_two(first, &second.name, result),
        (_, _, Some(gauntlet)) => Conclusion::new(
            format!("{} scores {} against the field", gauntlet.name, score(gauntlet.field.results)),
            format!("{} Elo", gauntlet.field.estimate.elo_text()),
        ),
        (engines, ..) => {
            let leader = &engines[listing_order(stage)[0]];
            Conclusion::new(format!("{} leads, with {}", leader.name, score(leader.results)), None)
        }
    }
}

/// The first engine is the subject whichever leads, so the Elo has one sign everywhere.
fn of_two(first: &EngineSummary, second: &str, result: &HeadToHead) -> Conclusion {
    let (name, elo) = (&first.name, format!("{} Elo", result.estimate.elo_text()));
    match Lead::of(result.counts) {
        Lead::Ahead => Conclusion::new(format!("{name} is stronger than {second}"), elo),
        Lead::Behind => Conclusion::new(format!("{name} is weaker than {second}"), elo),
        Lead::WithinError => Conclusion::new(format!("These games do not tell {name} and {second} apart"), elo),
        Lead::Unknown => Conclusion::new(
            format!("{name} scores {} against {second}", score(first.results)),
            "the games are too few or too alike to tell them apart".to_owned(),
        ),
    }
}

/// Lists what a reader should know before trusting the figures.
pub fn cautions(stage: &StageSummary) -> Vec<String> {
    let mut cautions = Vec::new();
    if stage.repeats > 0 {
        let games = stage.repeats;
        cautions.push(format!(
            "{games} of the games only repeat earlier ones, so no estimate counts them; use a larger book"
        ));
    } else if stage.duplicates > 0 {
        cautions.push(format!("{} of the games equal an earlier one move for move, and still count", stage.duplicates));
    }
    let groups: BTreeSet<_> = stage.engines.iter().filter_map(|engine| engine.rating.group).collect();
    if groups.len() > 1 && stage.is_ranked() {
        let members = |group| stage.engines.iter().filter(move |it| it.rating.group == Some(group));
        let lists = groups.into_iter().map(|group| listed(members(group).map(|it| it.name.clone()), ", "));
        cautions.push(format!("ratings cannot be compared between these groups: {}", listed(lists, " | ")));
    }
    if stage.head_to_head.as_ref().is_some_and(|it| it.counts.samples() >= 10 && it.counts.all_level()) {
        cautions.push("every pair was level, so the two may be identical".to_owned());
    }
    if stage.sprt().is_some_and(|sprt| sprt.status.verdict != Verdict::Undecided) {
        cautions.push(STOPPING_BIAS.to_owned());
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
