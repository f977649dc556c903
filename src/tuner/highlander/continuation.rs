//! Begins a search with what the games of earlier tunes have shown.
//!
//! They are fitted in turn, and each fit is the [`Belief`] with which the next begins. At the same limit, an optimum is
//! expected where it was, unless the engine has changed it. At another, only the curvatures carry over.

use super::belief::Belief;
use super::estimate::ParameterEstimate;
use super::grid::ROWS;
use super::posterior::Posterior;
use super::prior::{PRIOR, PRIOR_AFTER_TUNE, Prior};
use super::search::Search;
use super::{champion, mutation, regression};
use crate::tuner::scale::Scale;
use crate::tuner::{EarlierParameter, EarlierTune, Parameter, TuneContext};

/// A parameter that joins a tune at the same limit is expected this many scales from its optimum.
const NEW_DISTANCE: f64 = 0.25;
/// A fit weighs distant games by the curvature, which the fit before it gives.
const FITS: usize = 2;

/// What the tunes so far have shown of one parameter.
#[derive(Clone)]
struct Learned {
    belief: Belief,
    /// How likely the other parameters make each of the grid's curvatures.
    plausible: [f64; ROWS],
    mutation: f64,
}

pub(super) fn search_after(tune: &TuneContext, earlier: &[EarlierTune]) -> Search {
    let scales: Vec<_> = tune.parameters.iter().enumerate().map(|(index, it)| scale(it, index, earlier)).collect();
    let (mut learned, mut is_same_limit) = (vec![None; tune.parameters.len()], false);
    for games in earlier {
        let mut estimates = estimates(tune, &scales, &learned, is_same_limit, |index| games.parameters[index].as_ref());
        let posterior = fit(prior(is_same_limit), &mut estimates, games);
        for (index, estimate) in estimates.iter().enumerate() {
            if learned[index].is_some() || games.parameters[index].is_some() {
                let (belief, plausible) = posterior.belief(index, estimate);
                learned[index] = Some(Learned { belief, plausible, mutation: estimate.mutation });
            }
        }
        is_same_limit = games.is_at_next_limit;
    }
    let (mut estimates, prior) = (estimates(tune, &scales, &learned, is_same_limit, |_| None), prior(is_same_limit));
    Posterior::new(prior, &estimates, |_| Default::default()).set_curves(&mut estimates);
    let limits: Vec<_> = estimates.iter().map(|it| (it.centre, it.mutation)).collect();
    champion::update(&mut estimates, limits.into_iter());
    Search::new(tune, estimates).with_prior(prior)
}

/// The first start that is not zero sets the scale, so that a parameter has the same in all its tunes.
fn scale(parameter: &Parameter, index: usize, earlier: &[EarlierTune]) -> Scale {
    let mut starts = earlier.iter().filter_map(|games| Some(games.parameters[index].as_ref()?.start));
    Scale::with_typical_value(parameter, starts.find(|&start| start != 0.0).unwrap_or(parameter.start))
}

fn prior(is_same_limit: bool) -> &'static Prior {
    if is_same_limit { &PRIOR_AFTER_TUNE } else { &PRIOR }
}

/// Returns the estimates with which a tune begins: the present one, or one that `played` these values.
fn estimates<'a>(
    tune: &TuneContext,
    scales: &[Scale],
    learned: &[Option<Learned>],
    is_same_limit: bool,
    played: impl Fn(usize) -> Option<&'a EarlierParameter>,
) -> Vec<ParameterEstimate> {
    let estimate = |(index, parameter): (usize, &Parameter)| {
        let mut estimate = ParameterEstimate::new(parameter, scales[index], parameter.start);
        let origin = played(index).map_or(estimate.origin, |it| it.start);
        estimate.belief = match &learned[index] {
            Some(it) if is_same_limit => it.belief.clone(),
            Some(it) => it.belief.at_another_limit(origin, &it.plausible),
            None => Belief::without_games(origin, if is_same_limit { NEW_DISTANCE } else { 0.0 }),
        };
        let width = played(index).map(EarlierParameter::mutation).or(learned[index].as_ref().map(|it| it.mutation));
        estimate.mutation = mutation::bounded(&estimate, width.unwrap_or(estimate.mutation));
        estimate.centre = played(index).map_or(parameter.clamp(estimate.belief.centre), |it| it.result);
        estimate
    };
    tune.parameters.iter().enumerate().map(estimate).collect()
}

fn fit<'a>(prior: &'a Prior, estimates: &mut [ParameterEstimate], games: &EarlierTune) -> Posterior<'a> {
    let posterior = |estimates: &[ParameterEstimate]| {
        Posterior::new(prior, estimates, |index| {
            let contrasts = games.parameters[index].iter().flat_map(|it| &it.contrasts);
            regression::sums(contrasts.map(|contrast| (contrast, games.variance)), &estimates[index])
        })
    };
    (1..FITS).for_each(|_| posterior(estimates).set_curves(estimates));
    posterior(estimates)
}
