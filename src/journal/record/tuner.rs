//! What a test or a tuner concluded, as it is stored. Reports are made from these, and not from a tuner's state.

use serde::{Deserialize, Serialize};

use crate::plan::contest::Milestone;
use crate::stats::Verdict;
use crate::tuner::{Findings, Generation, ParameterFindings, Values};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum MilestoneRecord {
    Verdict(Verdict),
    Generation { generation: GenerationRecord, findings: FindingsRecord },
}

#[derive(Serialize, Deserialize)]
pub struct GenerationRecord {
    pub number: u64,
    pub pairs: u64,
    pub restarts: u32,
    pub champion: Values,
    pub uncertainty: Vec<Option<f64>>,
    pub remaining_elo: Option<f64>,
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
            Milestone::Generation(generation, findings) => {
                let Generation { number, pairs, restarts, champion, uncertainty, remaining_elo } = generation;
                let generation = GenerationRecord { number, pairs, restarts, champion, uncertainty, remaining_elo };
                Self::Generation { generation, findings: findings.into() }
            }
        }
    }
}

impl From<MilestoneRecord> for Milestone {
    fn from(record: MilestoneRecord) -> Self {
        match record {
            MilestoneRecord::Verdict(verdict) => Self::Verdict(verdict),
            MilestoneRecord::Generation { generation, findings } => {
                let GenerationRecord { number, pairs, restarts, champion, uncertainty, remaining_elo } = generation;
                let generation = Generation { number, pairs, restarts, champion, uncertainty, remaining_elo };
                Self::Generation(generation, findings.into())
            }
        }
    }
}

impl From<Findings> for FindingsRecord {
    fn from(Findings { best, generations, restarts, remaining_elo, already_tuned, parameters }: Findings) -> Self {
        let store = |ParameterFindings { uncertainty, gain, peak, sensitivity, at_bound, no_effect }| ParameterRecord {
            uncertainty,
            gain,
            peak,
            sensitivity,
            at_bound,
            no_effect,
        };
        let parameters = parameters.into_iter().map(store).collect();
        Self { best, generations, restarts, remaining_elo, already_tuned, parameters }
    }
}

impl From<FindingsRecord> for Findings {
    fn from(record: FindingsRecord) -> Self {
        let FindingsRecord { best, generations, restarts, remaining_elo, already_tuned, parameters } = record;
        let load = |ParameterRecord { uncertainty, gain, peak, sensitivity, at_bound, no_effect }| ParameterFindings {
            uncertainty,
            gain,
            peak,
            sensitivity,
            at_bound,
            no_effect,
        };
        let parameters = parameters.into_iter().map(load).collect();
        Self { best, generations, restarts, remaining_elo, already_tuned, parameters }
    }
}
