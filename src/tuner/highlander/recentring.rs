//! Starts a search afresh at its champion, with larger scales, when the champion has moved far.
//!
//! An engine's options start near their optima, and the prior relies on that. An objective's parameters may start many
//! scales away, where the prior would hold the champion back.

use super::estimate::ParameterEstimate;
use super::search::Search;
use crate::tuner::TuneContext;
use crate::tuner::scale::{self, Scale};

/// The new search needs this many pairs to make up for the results that are discarded.
const PAIRS_NEEDED: u64 = 50;
/// A parameter has moved far when it has covered this share of the distance that the prior finds plausible.
const FAR: f64 = 0.6;

/// The search that replaces `search`, or `None` if that should go on.
pub(super) fn recentre(tune: &TuneContext, search: &Search) -> Option<Search> {
    if tune.pairs_left() < PAIRS_NEEDED || search.estimates.iter().all(|it| larger_scale(it).is_none()) {
        return None;
    }
    let recentred = |old: &ParameterEstimate| {
        ParameterEstimate::new(&old.parameter, larger_scale(old).unwrap_or(old.scale), old.answer)
    };
    Some(Search::new(tune, search.estimates.iter().map(recentred).collect()))
}

/// The new scale of a parameter that has moved far and has not reached a bound.
fn larger_scale(estimate: &ParameterEstimate) -> Option<Scale> {
    let ParameterEstimate { parameter, scale, origin, answer, .. } = estimate;
    let plausible = if scale.starts_at_zero { 5.0 * scale::guess_from_range(parameter) } else { scale.length };
    let is_inside = parameter.min < *answer && *answer < parameter.max;
    (is_inside && (answer - origin).abs() > FAR * plausible)
        .then(|| Scale::with_typical_value(parameter, (2.0 * plausible).min(parameter.span())))
}
