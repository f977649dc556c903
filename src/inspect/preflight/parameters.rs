//! Completes the parameters to tune from the engine's declarations, and refuses values that it would not take.

use anyhow::{Context, Result, bail, ensure};

use crate::chess::uci::{Declaration, Identity, OptionType};
use crate::plan::EngineSpec;
use crate::plan::parameters::{MAX_MAGNITUDE, ParameterRequest, Selected, Selection, Tunables};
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

impl Tunables for Identity {
    fn names(&self) -> Vec<&str> {
        self.options.iter().map(|option| option.name.as_str()).collect()
    }

    fn obstacle(&self, request: &ParameterRequest) -> Option<&'static str> {
        let option = self.option(&request.name)?;
        let (lowest, highest) = match option.kind {
            _ if !option.is_number_or_switch() => return Some("what is neither a number nor a switch"),
            _ if option.is_operational() => return Some("how the engine is run; to tune that, name it in full"),
            OptionType::Check => return None,
            OptionType::Spin { min, max } if min >= max => return Some("what has only one value"),
            OptionType::Spin { min, max } => (min, max),
            _ => (f64::NEG_INFINITY, f64::INFINITY),
        };
        let has_range = (request.max.unwrap_or(highest) - request.min.unwrap_or(lowest)).is_finite();
        (!has_range).then_some("what declares no range; give one, as in --param NAME=:MIN:MAX")
    }

    fn explain_no_match(&self, pattern: &str) -> String {
        format!("no option matches `{pattern}`. {}", list_candidates(self))
    }
}

/// Returns the parameters, and warnings about them and about what was asked for but is not tuned.
pub fn resolve_parameters(
    selection: &Selection,
    identity: &Identity,
    spec: &EngineSpec,
) -> Result<(Vec<Parameter>, Vec<String>)> {
    ensure!(
        !selection.is_empty(),
        "say what to tune with --param NAME or --params FILE. {}",
        list_candidates(identity)
    );
    let Selected { requests, mut warnings } = selection.select(identity)?;
    let parameters = requests.iter().map(|it| resolve_parameter(it, identity, spec)).collect::<Result<Vec<_>>>()?;
    warnings.extend(parameters.iter().filter_map(|parameter| truncation_warning(parameter, identity)));
    Ok((parameters, warnings))
}

fn truncation_warning(Parameter { name, kind, .. }: &Parameter, identity: &Identity) -> Option<String> {
    (*kind == Kind::Real && identity.option(name)?.takes_only_integers())
        .then(|| format!("`{name}` is tuned as a real but declared as an integer, so the engine may truncate it"))
}

fn needs_range(option: &Declaration) -> bool {
    match option.kind {
        OptionType::Spin { min, max } => (max - min).is_infinite() && !option.is_operational(),
        OptionType::String => option.is_number_or_switch(),
        _ => false,
    }
}

/// The start is the value that the option has in `spec`, unless the request gives one.
pub fn resolve_parameter(request: &ParameterRequest, identity: &Identity, spec: &EngineSpec) -> Result<Parameter> {
    let option = identity.require(&request.name)?;
    let (name, current) = (&option.name, spec.value_of(&option.name, identity).unwrap_or_default());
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
            OptionType::Spin { min, max } if !needs_range(option) => format!("{min} to {max}"),
            OptionType::Check => "true or false".to_owned(),
            _ => "needs a range".to_owned(),
        };
        vec![String::new(), option.name.clone(), option.default.clone(), range]
    };
    let without_range = identity.options.iter().filter(|option| needs_range(option));
    match candidates(identity).chain(without_range).map(row).collect::<Vec<_>>().as_slice() {
        [] => "It declares nothing that can be tuned: declare its constants as `spin` options".to_owned(),
        rows => format!("The candidates, with their defaults:\n{}", columns("<<><", rows).trim_end()),
    }
}
