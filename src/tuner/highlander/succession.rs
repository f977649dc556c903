//! The next champion, and the answer that the user gets.

use super::brood::Brood;
use super::gene::Gene;
use crate::tuner::Parameter;

/// The least useful changes are left out of the answer while together they are worth no more Elo than this.
const FUTILE_ELO: f64 = 0.02;

/// Moves the champion to the best expected values within one mutation of the ground that `tested` has covered.
pub(super) fn crown_heir(parameters: &[Parameter], genes: &mut [Gene], tested: &Brood) {
    for (index, (gene, parameter)) in genes.iter_mut().zip(parameters).enumerate() {
        let (ground, reach) = (tested.centres[index], tested.mutations[index]);
        let peak = gene.centre + parameter.size() * gene.curve.peak();
        gene.move_to(parameter, parameter.clamp(peak.clamp(ground - reach, ground + reach)));
        gene.answer = parameter.snap(gene.centre, gene.mutation);
    }
    undo_futile_changes(parameters, genes);
}

fn undo_futile_changes(parameters: &[Parameter], genes: &mut [Gene]) {
    let mut by_gain: Vec<_> =
        genes.iter_mut().zip(parameters).map(|(gene, parameter)| (gene.gain(parameter, gene.answer), gene)).collect();
    by_gain.sort_by(|(left, _), (right, _)| left.total_cmp(right));
    let mut forgone = 0.0;
    for (gain, gene) in by_gain {
        forgone += gain;
        if forgone <= FUTILE_ELO {
            gene.answer = gene.anchor;
        }
    }
}
