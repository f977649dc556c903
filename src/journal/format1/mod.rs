//! Reading a tune of format 1 as today's records. Matches and tests are stored alike in formats 1 and 2.
//!
//! Format 1 holds the tuner's whole state in place of its findings, does not record the end of tuning, and stores an
//! evaluation as a drawn game.

mod checkpoint;

use checkpoint::{Checkpoint, OldGeneration};
use serde::Deserialize;

use super::record::{EvaluationRecord, FindingsRecord, MilestoneRecord};
use super::{Extent, Record};
use crate::chess::Fault;
use crate::plan::Plan;

/// Follows a tune through its records, to find where its tuning ended.
#[derive(Default)]
pub struct Upgrade {
    is_objective: bool,
    issued: u64,
    counted: u64,
    findings: FindingsRecord,
    has_converged: bool,
    has_spent_budget: bool,
    is_verifying: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
enum OldRecord {
    Game { pair: u64, leg: usize, game: OldEvaluation, sheet: Extent },
    Counted { pair: u64, milestone: Option<OldMilestone> },
}

#[derive(Deserialize)]
struct OldEvaluation {
    value: Option<f64>,
    fault: Option<Fault>,
    usage: [OldUsage; 2],
}

#[derive(Deserialize)]
struct OldUsage {
    micros: u64,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
enum OldMilestone {
    Generation { generation: OldGeneration, tuner: Checkpoint },
}

impl Upgrade {
    pub fn new(plan: &Plan) -> Self {
        Self { is_objective: plan.objective().is_some(), ..Self::default() }
    }

    pub fn read(&mut self, json: &[u8]) -> serde_json::Result<Record> {
        let is_old = json.starts_with(br#"{"counted""#) || (self.is_objective && json.starts_with(br#"{"game""#));
        let record = if is_old { self.convert(serde_json::from_slice(json)?) } else { serde_json::from_slice(json)? };
        match &record {
            Record::Pair(pair) => self.issued = pair.number(),
            Record::Counted { pair, .. } => self.counted = *pair,
            Record::Budget(games) if self.is_verifying && games / 2 > self.counted => {
                (self.issued, self.is_verifying, self.has_spent_budget) = (self.counted, false, false);
            }
            _ => {}
        }
        Ok(record)
    }

    /// The record of the end of tuning, if the record that was read last brought that about.
    pub fn implied_record(&mut self) -> Option<Record> {
        let has_ended = (self.has_converged || self.has_spent_budget) && self.counted == self.issued;
        (has_ended && !self.is_verifying).then(|| {
            self.is_verifying = true;
            Record::Tuned(self.findings.clone())
        })
    }

    fn convert(&mut self, old: OldRecord) -> Record {
        match old {
            OldRecord::Game { pair, leg, game: OldEvaluation { value, fault, usage }, sheet } => {
                let micros = usage[0].micros;
                let evaluation = match value {
                    Some(value) => EvaluationRecord::Succeeded { value, micros },
                    None => EvaluationRecord::Failed { failure: fault.map(|it| it.detail).unwrap_or_default(), micros },
                };
                Record::Evaluation { pair, leg, evaluation, output: sheet }
            }
            OldRecord::Counted { pair, milestone } => {
                let milestone = milestone.map(|OldMilestone::Generation { generation, tuner }| {
                    (self.has_converged, self.has_spent_budget) = (tuner.has_converged(), tuner.has_spent_budget());
                    self.findings = tuner.findings(&generation);
                    MilestoneRecord::Generation { pairs: generation.pairs, findings: self.findings.clone() }
                });
                Record::Counted { pair, milestone }
            }
        }
    }
}
