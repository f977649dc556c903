//! Fits the parameters of an earlier tune to an engine that may have changed since.

use std::collections::HashSet;

use anyhow::Result;

use super::parameters::current_value;
use crate::chess::uci::{Identity, OptionType};
use crate::plan::EngineSpec;
use crate::plan::parameters::{Inherited, ParameterRequest};
use crate::text::list_first;
use crate::tuner::Parameter;

const NAMES_SHOWN: usize = 20;

/// Returns a request for each parameter that the engine can still tune, and a warning that names the others.
pub(super) fn requests(
    inherited: &Inherited,
    identity: &Identity,
    spec: &EngineSpec,
) -> (Vec<ParameterRequest>, Option<String>) {
    let fitted = |request: ParameterRequest| {
        let option = identity.option(&request.name).filter(|option| option.is_number_or_switch())?;
        let OptionType::Spin { min, max } = option.kind else { return Some(request) };
        let (lowest, highest) = (request.min?.max(min), request.max?.min(max));
        // A range that has moved away from the start is that of a parameter with a new meaning.
        let is_same = lowest < highest && (lowest..=highest).contains(&request.start?);
        let anew = ParameterRequest { name: request.name.clone(), ..ParameterRequest::default() };
        (min < max).then_some(if is_same {
            ParameterRequest { min: Some(lowest), max: Some(highest), ..request }
        } else {
            anew
        })
    };
    let (mut requests, mut lost) = (Vec::new(), Vec::new());
    for request in inherited.requests(|name| current_value(name, identity, spec)) {
        match fitted(request.clone()) {
            Some(request) => requests.push(request),
            None => lost.push(format!("`{}`", request.name)),
        }
    }
    let names = list_first(lost.into_iter(), NAMES_SHOWN, ", ");
    (requests, (!names.is_empty()).then(|| format!("the engine can no longer tune {names}, which --from has")))
}

/// A parameter that `--only` or `--exclude` leaves out is set to where it would have started, like any other option.
pub(super) fn hold_untuned(
    requests: &[ParameterRequest],
    parameters: &[Parameter],
    identity: &Identity,
    spec: &mut EngineSpec,
) -> Result<()> {
    let tuned: HashSet<_> = parameters.iter().map(|it| it.name.to_lowercase()).collect();
    for request in requests.iter().filter(|request| !tuned.contains(&request.name.to_lowercase())) {
        let is_set = spec.settings.iter().any(|setting| setting.name.eq_ignore_ascii_case(&request.name));
        if !is_set && request.start.is_some() && request.start != current_value(&request.name, identity, spec) {
            let setting = request.setting(identity)?;
            spec.later_settings.iter_mut().for_each(|settings| settings.insert(0, setting.clone()));
            spec.settings.push(setting);
        }
    }
    Ok(())
}
