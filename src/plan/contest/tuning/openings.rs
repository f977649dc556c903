//! Sharing a book between tuning and verification. Tuning plays it from its start, and verifications from its end, so
//! that a result is not measured on the openings that it was chosen on.

pub(super) struct Openings {
    count: u64,
    /// Tuning starts again before it reaches the last so many openings.
    reserved: u64,
    /// Tuning has played none beyond the first so many.
    tuned_on: u64,
}

impl Openings {
    pub fn new(count: u64, verification_pairs: u64) -> Self {
        let mut openings = Self { count: count.max(1), reserved: 0, tuned_on: 0 };
        openings.reserve(verification_pairs);
        openings
    }

    /// Leaves openings to the pairs of all verifications, as far as tuning can spare them.
    pub fn reserve(&mut self, pairs: u64) {
        self.reserved = self.reserved.max(pairs.min(self.count / 2).min(self.count - self.tuned_on));
    }

    pub fn for_tuning(&self, earlier_pairs: u64) -> u64 {
        earlier_pairs % (self.count - self.reserved)
    }

    pub fn note_tuned_on(&mut self, opening: u64) {
        self.tuned_on = self.tuned_on.max(opening.saturating_add(1)).min(self.count);
    }

    /// `earlier_pairs` counts those of all verifications.
    pub fn for_verification(&self, earlier_pairs: u64) -> u64 {
        self.count - 1 - earlier_pairs % self.verification_count()
    }

    /// Only if tuning has played the whole book does the verification get openings that are not fresh.
    fn verification_count(&self) -> u64 {
        if self.tuned_on < self.count { self.count - self.tuned_on } else { self.count }
    }

    pub fn has_wrapped(&self, pairs: u64, is_verifying: bool) -> bool {
        pairs > if is_verifying { self.count } else { self.count - self.reserved }
    }
}
