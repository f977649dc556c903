//! Telling a broken engine from bad values. Mutated values may well crash an engine, so after many faults in a row a
//! control pair with the start values on both sides shows whether the engine itself is broken.

use crate::plan::contest::{Pair, TrialResult};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Control {
    NotNeeded,
    Due,
    InFlight,
    Failed,
}

pub(super) struct FaultWatch {
    pub control: Control,
    in_a_row: u32,
    limit: Option<u32>,
}

impl FaultWatch {
    pub fn new(limit: Option<u32>) -> Self {
        Self { control: Control::NotNeeded, in_a_row: 0, limit }
    }

    pub fn count(&mut self, pair: &Pair, results: &[TrialResult]) {
        let is_verification = pair.stage.is_verification();
        if !is_verification && !pair.is_proposed() {
            self.reset();
            if results.iter().all(|result| result.faulty_seat.is_some()) {
                self.control = Control::Failed;
            }
            return;
        }
        for result in results {
            match result.faulty_seat {
                // A fault of the tuned values says nothing of the start values.
                Some(0) if is_verification => {}
                Some(_) => self.in_a_row += 1,
                None => self.in_a_row = 0,
            }
        }
        if self.control == Control::NotNeeded && self.limit.is_some_and(|limit| self.in_a_row >= limit) {
            self.control = if is_verification { Control::Failed } else { Control::Due };
        }
    }

    pub fn reset(&mut self) {
        *self = Self::new(self.limit);
    }
}
