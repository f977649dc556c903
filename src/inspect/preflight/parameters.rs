//! Completes the parameters to tune from the engine's declarations, and refuses values that it would not take.

use anyhow::{Context, Result, bail, ensure};

use super::inherited;
use crate::chess::uci::{Declaration, Identity, OptionType};
use crate::plan::EngineSpec;
use crate::plan::parameters::{MAX_MAGNITUDE, ParameterRequest, Selected, Selection, Tunables, describe_moved_starts};
use crate::report::text::columns;
use crate::text::{did_you_mean, excerpt};
use crate::tuner::{Kind, Parameter};

/// The options that are worth tuning and need no further details.
pub fn candidates(identity: &Identity) -> impl Iterator<Item = &Declaration> {
    let has_choice = |it: &Declaration| it.kind == OptionType::Check || it.has_range() && it.range[0] < it.range[1];
    identity.options.iter().filter(move |option| !option.is_operational() && has_choice(option))
}

impl Tunables for Identity {
    fn names(&self) -> Vec<&str> {
        self.options.iter().map(|option| option.name.as_str()).collect()
    }

    fn obstacle(&self, request: &ParameterRequest) -> Option<&'static str> {
        let option = self.option(&request.name)?;
        let [lowest, highest] = match option.kind {
            _ if !option.is_number_or_switch() => return Some("what is neither a number nor a switch"),
            _ if option.is_operational() => return Some("how the engine is run; to tune that, name it in full"),
            OptionType::Check => return None,
            OptionType::Spin { min, max } if min >= max => return Some("what has only one value"),
            _ => option.range,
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
    spec: &mut EngineSpec,
) -> Result<(Vec<Parameter>, Vec<String>)> {
    ensure!(
        !selection.is_empty(),
        "say what to tune with --param NAME or --params FILE. {}",
        list_candidates(identity)
    );
    let inherited = selection.inherited.as_ref().map(|it| inherited::requests(it, identity, spec));
    let (inherited, lost) = inherited.unwrap_or_default();
    if let Some(lost) = lost.as_ref().filter(|_| inherited.is_empty() && !selection.has_own_requests()) {
        bail!("{lost}; say what to tune with --param NAME or --params FILE");
    }
    let Selected { requests, mut warnings } = selection.select(identity, &inherited)?;
    warnings.extend(lost);
    refuse_unknown_names(&requests, identity)?;
    let resolve = |it: &ParameterRequest| resolve_parameter(it, identity, spec).map_err(|error| it.locate(error));
    let parameters = requests.iter().map(resolve).collect::<Result<Vec<_>>>()?;
    let wanted = requests.iter().map(|request| request.start.or_else(|| current_value(&request.name, identity, spec)));
    warnings.extend(describe_moved_starts(parameters.iter().zip(wanted)));
    warnings.extend(parameters.iter().filter_map(|parameter| truncation_warning(parameter, identity)));
    inherited::hold_untuned(&inherited, &parameters, identity, spec)?;
    Ok((parameters, warnings))
}

/// Lists all the names at once, since a file that was made for another build may have many.
fn refuse_unknown_names(requests: &[ParameterRequest], identity: &Identity) -> Result<()> {
    /// Each suggestion compares a name with every option.
    const MAX_SUGGESTIONS: usize = 50;
    let unknown: Vec<_> = requests.iter().filter(|request| identity.option(&request.name).is_none()).collect();
    let describe = |(index, request): (usize, &&ParameterRequest)| {
        let names = identity.options.iter().map(|option| &option.name).filter(|_| index < MAX_SUGGESTIONS);
        let near = did_you_mean(&request.name, names).map(|near| format!("; did you mean `{near}`?"));
        let line = request.line.map(|line| format!(", on line {line} of --params"));
        format!("\n  `{}`{}{}", excerpt(&request.name), line.unwrap_or_default(), near.unwrap_or_default())
    };
    ensure!(
        unknown.len() < 2,
        "it has no option for {} of the parameters; correct them, or leave them out with --exclude:{}",
        unknown.len(),
        unknown.iter().enumerate().map(describe).collect::<String>()
    );
    Ok(())
}

pub(super) fn current_value(option: &str, identity: &Identity, spec: &EngineSpec) -> Option<f64> {
    match spec.value_of(option, identity)?.trim().to_ascii_lowercase().as_str() {
        "true" => Some(1.0),
        "false" => Some(0.0),
        number => number.parse().ok(),
    }
}

fn truncation_warning(Parameter { name, kind, .. }: &Parameter, identity: &Identity) -> Option<String> {
    (*kind == Kind::Real && identity.option(name)?.takes_only_integers())
        .then(|| format!("`{name}` is tuned as a real but declared as an integer, so the engine may truncate it"))
}

fn needs_range(option: &Declaration) -> bool {
    match option.kind {
        OptionType::Spin { min, max } => (max - min).is_infinite() && !option.is_operational(),
        OptionType::String => option.is_number_or_switch() && !option.has_range(),
        _ => false,
    }
}

/// The start is the value that the option has in `spec`, unless the request gives one.
pub fn resolve_parameter(request: &ParameterRequest, identity: &Identity, spec: &EngineSpec) -> Result<Parameter> {
    let option = identity.require(&request.name)?;
    let name = &option.name;
    let (kind, lowest, highest) = match option.kind {
        OptionType::Check => (Kind::Switch, 0.0, 1.0),
        OptionType::Spin { min, max } if option.takes_only_integers() => {
            (if request.kind == Some(Kind::Real) { Kind::Real } else { Kind::Integer }, min, max)
        }
        OptionType::Spin { min, max } => (Kind::Real, min, max),
        OptionType::String => {
            let is_whole = request.kind == Some(Kind::Integer) && !option.is_real();
            (if is_whole { Kind::Integer } else { Kind::Real }, f64::NEG_INFINITY, f64::INFINITY)
        }
        _ => bail!("`{name}` is not a number or a switch, so it cannot be tuned; set it with --option"),
    };
    let declared = if option.kind == OptionType::String { option.range } else { [lowest, highest] };
    let (min, max) = (request.min.unwrap_or(declared[0]), request.max.unwrap_or(declared[1]));
    ensure!(
        min.abs().max(max.abs()) <= MAX_MAGNITUDE,
        "`{name}` declares no usable range; give one, as in --param {name}=START:MIN:MAX"
    );
    let start = request.start.or_else(|| current_value(name, identity, spec));
    let start =
        start.with_context(|| format!("`{name}` has no numeric default; give a start, as in --param {name}=START"))?;
    let (asked_min, asked_max, [start, min, max]) = (min, max, request.fit(kind, [start, min, max]));
    ensure!(
        lowest <= min && max <= highest,
        "the range {min} to {max} of `{name}` goes beyond what the engine takes, which is {lowest} to {highest}"
    );
    let values = if kind == Kind::Real || asked_min >= asked_max { "" } else { " and takes only whole numbers" };
    ensure!(min < max, "`{name}` has the range {asked_min} to {asked_max}{values}, so there is nothing to tune");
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
            _ if option.has_range() => format!("{} to {}", option.range[0], option.range[1]),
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
