//! Finding the patch that faults follow.
//!
//! A fault that has nothing to do with a patch hits the seat that has it as often as the other, so this is a sign test.
//! It is sequential: the chance that its likelihood ratio ever reaches some value by luck is at most the inverse of it.

use super::Decision;

/// The chance that any innocent patch is blamed.
const FALSE_BLAME: f64 = 0.001;
/// The shares of the faults that a culprit may have on its side. Other causes of faults keep it below 1.
const CULPRIT_SHARES: [f64; 4] = [0.6, 0.75, 0.9, 0.99];
/// A patch is as suspect as the one that faults follow most if it has this share of that one's excess of faults.
const AS_SUSPECT: f64 = 0.8;
/// So many pairs in a row with faults on both sides show that the design cannot tell the culprits apart.
const PAIRS_WITHOUT_CLUE: u64 = 10;
/// A culprit that causes most of the faults is found long before there are so many.
const FAULTS_TO_JUDGE_BY: u64 = 64;

/// The pairs with faults in which one patch was open.
#[derive(Clone, Copy, Default)]
pub struct FaultCounts {
    /// These two count the pairs in which only one seat faulted: that with the patch, or the other.
    with_patch: u64,
    without_patch: u64,
    on_both_sides_in_a_row: u64,
}

impl FaultCounts {
    /// The two say whether the seat with the patch faulted, and whether the other did.
    pub fn add(&mut self, with_patch: bool, without_patch: bool) {
        let on_both_sides = with_patch && without_patch;
        self.with_patch += u64::from(with_patch && !on_both_sides);
        self.without_patch += u64::from(without_patch && !on_both_sides);
        self.on_both_sides_in_a_row = if on_both_sides { self.on_both_sides_in_a_row + 1 } else { 0 };
    }

    /// Whether more faults may yet show a culprit.
    pub fn are_few(self) -> bool {
        self.with_patch + self.without_patch < FAULTS_TO_JUDGE_BY
    }

    fn excess(self) -> f64 {
        self.with_patch as f64 - self.without_patch as f64
    }

    /// How much likelier these counts are if the patch causes faults than if it does not.
    fn likelihood_ratio(self) -> f64 {
        let log_ratio = |share: f64| {
            self.with_patch as f64 * (2.0 * share).ln() + self.without_patch as f64 * (2.0 - 2.0 * share).ln()
        };
        CULPRIT_SHARES.map(|share| log_ratio(share).exp()).iter().sum::<f64>() / CULPRIT_SHARES.len() as f64
    }
}

/// Judges the faults of one group of a design with so many rows. `patches` is the number of the run's patches.
pub fn judge(group: &[(usize, FaultCounts)], rows: u64, patches: usize) -> Option<Decision> {
    let is_clear = |faults: FaultCounts| faults.likelihood_ratio() * FALSE_BLAME >= patches as f64;
    let suspects = group.iter().filter(|(_, faults)| is_clear(*faults));
    let open_fewer = Decision::OpenAtMost(group.len() / 2);
    let Some(most) = suspects.map(|(_, faults)| faults.excess()).reduce(f64::max) else {
        let has_no_clue = |(_, it): &(usize, FaultCounts)| it.on_both_sides_in_a_row >= PAIRS_WITHOUT_CLUE.max(rows);
        return (group.len() > 1 && group.iter().any(has_no_clue)).then_some(open_fewer);
    };
    let culprits = group.iter().filter(|(_, faults)| faults.excess() >= AS_SUSPECT * most).map(|&(patch, _)| patch);
    Some(match Vec::from_iter(culprits)[..] {
        [culprit] => Decision::Faulty(culprit),
        // These may fault only together. If each does alone, it is blamed once they are apart.
        [one, other] => Decision::FaultyTogether([one, other]),
        _ => open_fewer,
    })
}
