//! Completes the parameters to tune from the engine's declarations, and refuses values that it would not take.

use anyhow::{Context, Result, bail, ensure};
use indexmap::IndexMap;

use crate::chess::uci::{Declaration, Identity, OptionType, name_matches};
use crate::plan::EngineSpec;
use crate::plan::parameters::{MAX_MAGNITUDE, MAX_PARAMETERS, ParameterRequest};
use crate::report::text::columns;
use crate::tuner::{Kind, Parameter};

/// The options that are worth tuning and need no further details.
pub fn candidates(identity: &Identity) -> impl Iterator<Item = &Declaration> {
    identity.options.iter().filter(|option| match option.kind {
        _ if option.is_operational() => false,
        OptionType::Spin { min, max } => min < max && (max - min).is_finite(),
        OptionType::Check => true,
        _ => false,
    })
}

/// A parameter that is named in full takes precedence over a pattern that matches it.
pub fn resolve_parameters(
    requests: &[ParameterRequest],
    identity: &Identity,
    spec: &EngineSpec,
) -> Result<Vec<Parameter>> {
    ensure!(!requests.is_empty(), "say what to tune with --param NAME or --params FILE. {}", list_candidates(identity));
    let mut chosen = IndexMap::<&str, (&Declaration, &ParameterRequest)>::new();
    for request in requests {
        if !request.name.contains('*') || identity.option(&request.name).is_some() {
            let option = identity.require(&request.name)?;
            chosen.insert(&option.name, (option, request));
            continue;
        }
        let has_range = request.min.is_some() && request.max.is_some();
        let numeric_strings = identity.options.iter().filter(|it| has_range && is_numeric_string(it));
        let matching: Vec<_> =
            candidates(identity).chain(numeric_strings).filter(|it| name_matches(&request.name, &it.name)).collect();
        ensure!(!matching.is_empty(), "no option matches `{}`. {}", request.name, list_candidates(identity));
        for option in matching {
            chosen.entry(&option.name).or_insert((option, request));
        }
    }
    let count = chosen.len();
    ensure!(count <= MAX_PARAMETERS, "{count} parameters are more than the {MAX_PARAMETERS} that one tune takes");
    let current = |option: &Declaration| spec.value_of(&option.name, identity).unwrap_or_default();
    chosen.into_values().map(|(option, request)| resolve(option, request, current(option))).collect()
}

pub fn truncation_warning(Parameter { name, kind, .. }: &Parameter, identity: &Identity) -> Option<String> {
    (*kind == Kind::Real && identity.option(name)?.takes_only_integers())
        .then(|| format!("`{name}` is tuned as a real but declared as an integer, so the engine may truncate it"))
}

fn is_numeric_string(option: &Declaration) -> bool {
    option.kind == OptionType::String && option.is_number_or_switch()
}

/// `current` is the option's value, which is the start unless the request has one.
fn resolve(option: &Declaration, request: &ParameterRequest, current: &str) -> Result<Parameter> {
    let name = &option.name;
    let (kind, lowest, highest) = match option.kind {
        OptionType::Check => (Kind::Switch, 0.0, 1.0),
        OptionType::Spin { min, max } if option.takes_only_integers() => {
            (if request.kind == Some(Kind::Real) { Kind::Real } else { Kind::Integer }, min, max)
        }
        OptionType::Spin { min, max } => (Kind::Real, min, max),
        OptionType::String => {
            let is_whole = request.kind == Some(Kind::Integer) && !option.default.contains(['.', 'e']);
            (if is_whole { Kind::Integer } else { Kind::Real }, f64::NEG_INFINITY, f64::INFINITY)
        }
        _ => bail!("`{name}` is not a number or a switch, so it cannot be tuned; set it with --option"),
    };
    let (min, max) = (request.min.unwrap_or(lowest), request.max.unwrap_or(highest));
    ensure!(
        min.abs().max(max.abs()) <= MAX_MAGNITUDE,
        "`{name}` declares no usable range; give one, as in --param {name}=START:MIN:MAX"
    );
    ensure!(
        lowest <= min && max <= highest,
        "the range {min} to {max} of `{name}` goes beyond what the engine takes, which is {lowest} to {highest}"
    );
    ensure!(min < max, "`{name}` has the range {min} to {max}, so there is nothing to tune");
    let current = || match current.to_ascii_lowercase().as_str() {
        "true" => Some(1.0),
        "false" => Some(0.0),
        number => number.trim().parse().ok(),
    };
    let start = request.start.or_else(current);
    let start =
        start.with_context(|| format!("`{name}` has no numeric default; give a start, as in --param {name}=START"))?;
    ensure!((min..=max).contains(&start), "the start {start} of `{name}` is out of its range, which is {min} to {max}");
    ensure!(
        kind == Kind::Real || [start, min, max].iter().all(|value| value.fract() == 0.0),
        "`{name}` takes whole numbers, but its start and range are {start}, {min} and {max}"
    );
    Ok(Parameter { name: name.clone(), kind, start, min, max, gains: request.gains })
}

fn list_candidates(identity: &Identity) -> String {
    let row = |option: &Declaration| {
        let range = match option.kind {
            OptionType::Spin { min, max } => format!("{min} to {max}"),
            OptionType::Check => "true or false".to_owned(),
            _ => "needs a range".to_owned(),
        };
        vec![String::new(), option.name.clone(), option.default.clone(), range]
    };
    let numeric_strings = identity.options.iter().filter(|option| is_numeric_string(option));
    match candidates(identity).chain(numeric_strings).map(row).collect::<Vec<_>>().as_slice() {
        [] => "It declares nothing that can be tuned: declare its constants as `spin` options".to_owned(),
        rows => format!("The candidates, with their defaults:\n{}", columns("<<><", rows).trim_end()),
    }
}
