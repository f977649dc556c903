//! What `resume` may change in a tune. A verification never shrinks, since a few more games must not be a new chance
//! of a good result.

use anyhow::{Result, ensure};

use super::Tuning;
use crate::chess::Limit;

/// All counts are in games.
#[derive(Clone, Default, PartialEq)]
pub struct Extension {
    /// A higher budget, with which tuning goes on. Without it, a verification that has begun gets more games or, at
    /// other limits, is followed by a new one.
    pub games: Option<u64>,
    /// The size of the verification at each limit.
    pub verify: Option<u64>,
    /// Other limits for the verification. It is empty if they stay.
    pub limits: Vec<Limit>,
}

impl Tuning {
    /// Returns what can be granted of a request, and a warning if that is less. `unit` is the word for a trial.
    pub fn grant(&self, asked: Extension, unit: &str) -> Result<(Option<Extension>, Option<String>)> {
        let planned = 2 * (self.verification_end - self.tuning_end);
        let earlier = self.earlier_verifications().map(|verification| 2 * verification.pairs);
        let least = earlier.chain(self.is_verifying().then_some(planned)).max().unwrap_or(0);
        let mut warning = asked
            .verify
            .filter(|&games| games < least)
            .map(|games| format!("a verification never shrinks, so it has {least} {unit}s in place of {games}"));
        let verify = asked.verify.map(|games| (games / 2 * 2).max(least));
        let limits = if asked.limits.is_empty() { self.limits } else { asked.limits.len() as u64 };
        let size_within = |games: u64, room: u64| {
            let usual = self.asked_verification.unwrap_or((games / 20).min(room / 4) / limits);
            verify.unwrap_or((2 * usual).max(planned).max(least))
        };
        let granted = if !self.is_verifying() {
            let (games, spent) = (asked.games.unwrap_or(2 * self.budget), 2 * self.issued);
            let needed = spent + limits * verify.unwrap_or(0) + 2;
            let fits = games >= needed
                || verify.is_none_or(|it| limits * it <= self.limits * planned)
                || (self.is_by_time && asked.games.is_none());
            ensure!(fits, "--verify leaves no {unit}s for tuning; raise --{unit}s to {needed} or more");
            Extension { verify: asked.games.map(|games| size_within(games, u64::MAX)).or(verify), ..asked }
        } else {
            let (spent, room) = (2 * self.counted, asked.games.map(|games| games.saturating_sub(2 * self.counted)));
            let size = size_within(asked.games.unwrap_or(0), room.unwrap_or(0));
            let same_values = verify.unwrap_or(least);
            let added = if asked.limits.is_empty() { same_values - planned } else { limits * same_values };
            if room.is_some_and(|room| room > limits * size) {
                Extension { verify: Some(size), ..asked }
            } else if added > 0 && room.is_none_or(|room| room >= added) {
                Extension { games: None, verify: Some(same_values), ..asked }
            } else {
                let needed = spent + limits * size + 2;
                warning = asked.games.map_or(warning, |games| {
                    Some(format!(
                        "{games} {unit}s leave no room for more tuning and a new verification of {}, \
                         so the result stands; ask for {needed} or more",
                        limits * size
                    ))
                });
                Extension::default()
            }
        };
        Ok(((granted != Extension::default()).then_some(granted), warning))
    }

    pub fn extend(&mut self, &Extension { games, verify, ref limits }: &Extension) {
        self.limits = if limits.is_empty() { self.limits } else { limits.len() as u64 };
        self.fixed_verification = verify.map(|games| games / 2).or(self.fixed_verification);
        let size = self.fixed_verification.unwrap_or(self.verification_end - self.tuning_end);
        match games.map(|games| games / 2) {
            None if !self.is_verifying() => self.divide_budget(self.budget),
            Some(budget) => {
                if self.is_verifying() {
                    self.return_to_tuning();
                    self.tuning_end = self.issued + 1;
                }
                self.divide_budget(budget);
            }
            None => {
                if !limits.is_empty() {
                    self.verify_anew();
                }
                self.verification_end = self.tuning_end.saturating_add(size).max(self.issued);
                self.verification_size = size;
                self.budget = self.budget.max(self.verification_end.saturating_add(self.later_verification_pairs()));
            }
        }
        self.openings.reserve(self.earlier_verification_pairs().saturating_add(size.saturating_mul(self.limits)));
    }
}
