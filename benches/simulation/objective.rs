//! Tunes a function in this process, with results that come back as late as they would from a full window.

use std::collections::VecDeque;

use highlander::internal::Tuner;

/// Runs a tune to its end. A value that is not finite is a failure.
pub fn minimize(tuner: &mut Tuner, window: u64, mut function: impl FnMut(&[f64]) -> f64) {
    let mut in_flight = VecDeque::new();
    loop {
        while (in_flight.len() as u64) < window
            && let Some(proposal) = tuner.propose()
        {
            tuner.issue(&proposal);
            in_flight.push_back(proposal);
        }
        let Some(proposal) = in_flight.pop_front() else { return };
        let fitness = [&proposal.first, &proposal.second].map(|it| Some(-function(it)).filter(|it| it.is_finite()));
        tuner.count_fitness(&proposal, fitness);
    }
}
