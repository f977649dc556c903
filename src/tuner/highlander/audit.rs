//! Twins that only ever tie are either alike or both broken, as when both lose on time. The model would read either as
//! flat ground and mutate more widely, which in the second case traps it. So the champion plays a few of them.

use serde::{Deserialize, Serialize};

use super::brood::Brood;

pub(super) const PAIRS: u64 = 12;
/// Twins whose mean squared score is below this tie suspiciously often.
const SUSPECT_VARIANCE: f64 = 0.15;
/// Offspring against which the champion scores this much are broken.
const ROUT: f64 = 0.6;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Audit {
    pub brood: usize,
    pub issued: u64,
    counted: u64,
    score: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Verdict {
    Sound,
    Broken,
}

impl Audit {
    /// `cleared` is the last brood to pass an audit. An engine that just draws a lot is not audited again until its
    /// twins tie far more often than that brood's did.
    pub fn if_suspect(broods: &[Brood], index: usize, cleared: Option<usize>) -> Option<Self> {
        let brood = &broods[index];
        let limit = cleared.map_or(SUSPECT_VARIANCE, |cleared| broods[cleared].mean_squared_score() / 2.0);
        let suspect = !brood.void && brood.pairs >= PAIRS && brood.mean_squared_score() <= limit;
        suspect.then_some(Self { brood: index, issued: 0, counted: 0, score: 0.0 })
    }

    /// Counts the champion's score in one pair.
    pub fn count(&mut self, score: f64) -> Option<Verdict> {
        self.counted += 1;
        self.score += score;
        (self.counted >= PAIRS).then_some(if self.score >= ROUT * PAIRS as f64 {
            Verdict::Broken
        } else {
            Verdict::Sound
        })
    }
}
