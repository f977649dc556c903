//! A tune's verdict in words, and what follows from it for the use of its values.

use std::collections::BTreeMap;

use super::conclusion::{Conclusion, fault_count, fault_kinds};
use super::{at_limit, count, with_error};
use crate::plan::Direction;
use crate::report::summary::add_counts;
use crate::report::verification::Measured;
use crate::report::{ObjectiveSummary, StageSummary, Summary, TuneSummary, TuneVerdict};
use crate::stats::Lead;

pub fn conclusion(summary: &Summary, tune: &TuneSummary) -> Conclusion {
    let objective = tune.objective.as_ref();
    let measured = objective.map_or_else(|| measured_in_games(tune), measured_objective);
    let unit = if objective.is_some() { "evaluation" } else { "game" };
    let shortfall = tune.shortfall.map(|it| {
        let parameters = count(it.parameters, "parameter");
        format!("tuning {parameters} takes at least {} {unit}s, and this run gave it {}", it.needed, it.trials)
    });
    let advice = |advice: &str| measured.as_ref().map(|measured| format!("{measured}{advice}"));
    let (headline, explanation) = match tune.verdict {
        _ if objective.is_some_and(|it| it.reproduced == Some(false)) => (
            "Not reproduced",
            advice(
                ", but the same values then gave another result. If the objective is noisy, tune it with --noise on",
            ),
        ),
        TuneVerdict::Unfinished => {
            let so_far = measured.map(|measured| format!("so far {measured}"));
            ("No verdict yet", so_far.or(Some("the tune has not reached its verification".to_owned())))
        }
        TuneVerdict::Gain if objective.is_some_and(|it| !it.noisy) => ("A gain", measured),
        TuneVerdict::Gain => ("A verified gain", measured),
        TuneVerdict::Loss => ("A loss", advice(". Keep the start values")),
        TuneVerdict::TooFew if objective.is_some() => ("Too few evaluations", shortfall),
        TuneVerdict::TooFew => ("Too few games", shortfall),
        TuneVerdict::Unchanged => ("No change", Some("the tuner found nothing better than the start values".into())),
        TuneVerdict::Unproven => ("No gain is proven", measured),
        TuneVerdict::Unverified => ("Not verified", Some("the result has not been measured against the start".into())),
    };
    // A gain and a loss hold only at the limits at which they were measured.
    let limits = match tune.verdict {
        TuneVerdict::Gain => at_limits(tune.verifications.iter().map(|it| &it.games)),
        TuneVerdict::Loss => at_limits(tune.verification.iter()),
        _ => String::new(),
    };
    Conclusion {
        faults: objective.map_or_else(|| faults(&summary.stage, tune), failures),
        is_good: match tune.verdict {
            TuneVerdict::Gain => Some(true),
            TuneVerdict::Loss => Some(false),
            _ => None,
        },
        ..Conclusion::new(format!("{headline}{limits}"), explanation)
    }
}

fn at_limits<'a>(stages: impl Iterator<Item = &'a StageSummary>) -> String {
    stages.map(at_limit).collect::<Vec<_>>().join(" and")
}

/// Returns a sentence on each limit of a verification that has several.
pub fn limit_results(tune: &TuneSummary) -> impl Iterator<Item = String> {
    tune.verifications.iter().filter(|_| tune.verifications.len() > 1).filter_map(|it| {
        let judgement = match it.lead()? {
            _ if tune.verdict == TuneVerdict::Unfinished => "",
            Lead::Ahead => ", a gain",
            Lead::Behind => ", a loss",
            Lead::WithinError | Lead::Unknown => ", which proves no gain",
        };
        Some(format!("At {}: {}{judgement}.", it.games.limit.as_ref()?, elo_in_games(&it.games)?))
    })
}

/// Returns the heading of the tuned values, or `None` if they are not worth having.
pub fn values_heading(tune: &TuneSummary) -> Option<&'static str> {
    match tune.verdict {
        TuneVerdict::Gain if tune.short_limit.is_some() => Some("The values, untested in longer games"),
        TuneVerdict::Gain => Some("The values, ready to paste"),
        TuneVerdict::Unproven | TuneVerdict::Unverified => Some("The values, not proven better than the start"),
        TuneVerdict::Unfinished if tune.shortfall.is_none() => Some("The values so far, not yet verified"),
        TuneVerdict::Unfinished | TuneVerdict::Loss | TuneVerdict::TooFew | TuneVerdict::Unchanged => None,
    }
}

fn measured_in_games(tune: &TuneSummary) -> Option<String> {
    let is_limit_in_headline =
        matches!((tune.verdict, tune.verifications.len()), (TuneVerdict::Gain, 1) | (TuneVerdict::Loss, _));
    let measure = if is_limit_in_headline { elo_in_games } else { elo_against_start };
    Some(format!("the tuned values measure {}", measure(tune.verification.as_ref()?)?))
}

fn elo_against_start(stage: &StageSummary) -> Option<String> {
    Some(elo_in_games(stage)? + &at_limit(stage))
}

fn elo_in_games(stage: &StageSummary) -> Option<String> {
    let (elo, games) = (stage.head_to_head.as_ref()?.estimate.elo_text(), count(stage.games - stage.repeats, "game"));
    Some(format!("{elo} Elo against the start in {games}"))
}

/// Returns a clause on each verification that another has followed.
pub fn earlier_verifications(tune: &TuneSummary) -> impl Iterator<Item = String> {
    tune.earlier_verifications.iter().filter_map(|earlier| {
        let measured = match earlier.measured {
            Measured::Games(ref stage) => elo_against_start(stage)?,
            Measured::Objective { value, value_error, fresh_evaluations } => {
                format!("{} in {}", with_error(value, value_error), count(fresh_evaluations, "fresh evaluation"))
            }
        };
        let values = if earlier.best == tune.best { "these" } else { "other" };
        Some(format!("an earlier verification, of {values} values, measured {measured}"))
    })
}

fn measured_objective(objective: &ObjectiveSummary) -> Option<String> {
    let result = with_error(objective.value?, objective.value_error);
    let start = with_error(objective.start_value?, objective.start_value_error);
    Some(if objective.noisy {
        let evaluations = count(objective.fresh_evaluations, "fresh evaluation");
        format!("the result measures {result} in {evaluations}, and the start {start}")
    } else {
        let extreme = if objective.direction == Direction::Minimize { "lowest" } else { "highest" };
        format!("the {extreme} value found is {result}, and the start has {start}")
    })
}

fn faults(whole: &StageSummary, tune: &TuneSummary) -> Option<String> {
    let mut kinds = BTreeMap::new();
    whole.engines.iter().for_each(|engine| add_counts(&mut kinds, &engine.faults_by_kind));
    let verified = tune.verification.iter().flat_map(|stage| &stage.engines).filter(|engine| engine.faults > 0);
    let verified = verified.map(|it| format!(", {} by the {} values in the verification", it.faults, it.name));
    Some(format!("{} ({}){}", fault_count(whole)?, fault_kinds(&kinds), verified.collect::<String>()))
}

fn failures(ObjectiveSummary { failures, evaluations, .. }: &ObjectiveSummary) -> Option<String> {
    (*failures > 0).then(|| format!("{failures} of {} failed", count(*evaluations, "evaluation")))
}
