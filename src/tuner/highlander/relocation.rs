//! An engine's options start near their optima, and the prior counts on it. An objective's may be many times their own
//! size away, where the prior would hold the champion back. So a line that has travelled far is founded anew.

use super::line::Line;
use super::{Highlander, gene};
use crate::tuner::Parameter;
use crate::tuner::run::Run;

/// The new line needs this many pairs to make up for the evidence that is lost.
const PAIRS_NEEDED: u64 = 50;
/// A parameter has travelled far when it has used this share of its range of travel.
const FAR: f64 = 0.6;

/// How far from its anchor the prior lets a parameter go with ease.
fn range_of_travel(parameter: &Parameter) -> f64 {
    if parameter.is_blind() { 5.0 * parameter.blind_scale() } else { parameter.size() }
}

impl Highlander {
    /// Returns whether it has founded a new line, to which the pairs in flight mean nothing.
    pub(in crate::tuner) fn relocate(&mut self, run: &mut Run) -> bool {
        if self.rival.is_some() || run.left() < PAIRS_NEEDED {
            return false;
        }
        let mut has_travelled = false;
        for (parameter, gene) in run.parameters.iter_mut().zip(&self.reigning.genes) {
            let (range, is_free) =
                (range_of_travel(parameter), parameter.min < gene.answer && gene.answer < parameter.max);
            if is_free && (gene.answer - gene.anchor).abs() > FAR * range {
                // From here on the start is only what the scale is read from.
                parameter.start = (2.0 * range).min(parameter.span());
                has_travelled = true;
            }
        }
        if has_travelled {
            self.reigning = Line::new(run, gene::founders(&run.parameters, &self.reigning.answer()));
        }
        has_travelled
    }
}
