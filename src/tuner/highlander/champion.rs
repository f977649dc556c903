//! Chooses the next champion, and the answer that the user gets.

use super::estimate::ParameterEstimate;

/// The least useful changes are left out of the answer while together they are worth no more Elo than this.
const NEGLIGIBLE_ELO: f64 = 0.001;

/// Moves the champion to the best expected values within one mutation of a centre that was tested.
pub(super) fn update(estimates: &mut [ParameterEstimate], tested: impl Iterator<Item = (f64, f64)>) {
    for (estimate, (centre, mutation)) in estimates.iter_mut().zip(tested) {
        let peak = estimate.value_at(estimate.curve.peak());
        estimate.move_to(estimate.parameter.clamp(peak.clamp(centre - mutation, centre + mutation)));
        estimate.answer = estimate.parameter.snap(estimate.centre, estimate.mutation);
    }
    undo_negligible_changes(estimates);
}

fn undo_negligible_changes(estimates: &mut [ParameterEstimate]) {
    let mut by_gain: Vec<_> = estimates.iter_mut().map(|estimate| (estimate.gain(estimate.answer), estimate)).collect();
    by_gain.sort_by(|(left, _), (right, _)| left.total_cmp(right));
    let mut total_gain = 0.0;
    for (gain, estimate) in by_gain {
        total_gain += gain;
        if total_gain <= NEGLIGIBLE_ELO {
            estimate.answer = estimate.origin;
        }
    }
}
