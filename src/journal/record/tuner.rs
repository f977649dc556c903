//! What a test or a tuner concluded, as it is stored. Reports are made from these, and not from a tuner's state.

use serde::{Deserialize, Serialize};

use crate::plan::contest::screen::Decision;
use crate::plan::contest::{Generation, Milestone};
use crate::stats::Verdict;
use crate::tuner::{Findings, ParameterFindings, Values};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum MilestoneRecord {
    Verdict(Verdict),
    Generation { pairs: u64, findings: FindingsRecord },
    Decisions(Vec<Decision>),
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct FindingsRecord {
    pub best: Values,
    pub generations: u64,
    pub restarts: u32,
    pub remaining_elo: Option<f64>,
    pub already_tuned: Option<f64>,
    pub parameters: Vec<ParameterRecord>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct ParameterRecord {
    pub uncertainty: Option<f64>,
    pub gain: Option<f64>,
    pub peak: Option<f64>,
    pub sensitivity: Option<f64>,
    pub at_bound: bool,
    pub no_effect: Option<bool>,
}

impl From<Milestone> for MilestoneRecord {
    fn from(milestone: Milestone) -> Self {
        match milestone {
            Milestone::Verdict(verdict) => Self::Verdict(verdict),
            Milestone::Generation(it) => Self::Generation { pairs: it.pairs, findings: it.findings.into() },
            Milestone::Decisions(decisions) => Self::Decisions(decisions),
        }
    }
}

impl From<MilestoneRecord> for Milestone {
    fn from(record: MilestoneRecord) -> Self {
        match record {
            MilestoneRecord::Verdict(verdict) => Self::Verdict(verdict),
            MilestoneRecord::Generation { pairs, findings } => {
                Self::Generation(Generation { pairs, findings: findings.into() })
            }
            MilestoneRecord::Decisions(decisions) => Self::Decisions(decisions),
        }
    }
}

impl From<Findings> for FindingsRecord {
    fn from(Findings { best, generations, restarts, remaining_elo, already_tuned, parameters }: Findings) -> Self {
        let parameters = parameters.into_iter().map(|found| {
            let ParameterFindings { uncertainty, gain, peak, sensitivity, at_bound, no_effect } = found;
            ParameterRecord { uncertainty, gain, peak, sensitivity, at_bound, no_effect }
        });
        Self { best, generations, restarts, remaining_elo, already_tuned, parameters: parameters.collect() }
    }
}

impl From<FindingsRecord> for Findings {
    fn from(record: FindingsRecord) -> Self {
        let FindingsRecord { best, generations, restarts, remaining_elo, already_tuned, parameters } = record;
        let parameters = parameters.into_iter().map(|stored| {
            let ParameterRecord { uncertainty, gain, peak, sensitivity, at_bound, no_effect } = stored;
            ParameterFindings { uncertainty, gain, peak, sensitivity, at_bound, no_effect }
        });
        Self { best, generations, restarts, remaining_elo, already_tuned, parameters: parameters.collect() }
    }
}
