//! The pre-flight of an objective, which completes its parameters and evaluates their start values.

use anyhow::{Context, Result, anyhow, ensure};

use crate::chess::uci::Interrupt;
use crate::plan::parameters::{ParameterRequest, Selected, Selection, Tunables, describe_moved_starts};
use crate::plan::{ObjectiveSetup, are_same_value};
use crate::platform::{paste_words, program_flaw};
use crate::text::round_to_digits;
use crate::trial::objective::{Failure, arguments, evaluate};
use crate::tuner::{Kind, Parameter, UNBOUNDED, Values};

/// With a smaller budget, two more evaluations of the start would cost too much of it.
const AMPLE_EVALUATIONS: u64 = 100;

/// An objective declares no names, so a pattern can match only those of the parameter file.
struct FileNames<'a>(&'a [ParameterRequest]);

impl Tunables for FileNames<'_> {
    fn names(&self) -> Vec<&str> {
        self.0.iter().map(|request| request.name.as_str()).collect()
    }

    fn obstacle(&self, _: &ParameterRequest) -> Option<&'static str> {
        None
    }

    fn explain_no_match(&self, pattern: &str) -> String {
        format!("`{pattern}` matches no name in --params, and an objective declares none; give each name in full")
    }
}

/// Returns the parameters, and warnings about their selection.
pub fn objective_parameters(selection: &Selection) -> Result<(Vec<Parameter>, Vec<String>)> {
    ensure!(!selection.is_empty(), "say what to tune with --param NAME=START, or NAME=START:MIN:MAX, or --params FILE");
    let Selected { requests, mut warnings } = selection.select(&FileNames(&selection.from_file), &[])?;
    let complete = |request: &ParameterRequest| complete_parameter(request).map_err(|error| request.locate(error));
    let parameters = requests.iter().map(complete).collect::<Result<Vec<_>>>()?;
    warnings.extend(describe_moved_starts(parameters.iter().zip(requests.iter().map(|request| request.start))));
    Ok((parameters, warnings))
}

/// An objective declares nothing, so a missing bound is unbounded and a missing start is the middle of the range.
fn complete_parameter(request: &ParameterRequest) -> Result<Parameter> {
    let (name, kind) = (request.name.clone(), request.kind.unwrap_or(Kind::Real));
    let middle = request.min.zip(request.max).map(|(min, max)| min.midpoint(max));
    let start = request.start.or(middle.map(|middle| if kind == Kind::Real { middle } else { middle.round() }));
    let start = start.with_context(|| {
        format!("`{name}` needs a start, as in --param {name}=1.0 for a real or --param {name}=1 for an integer")
    })?;
    let (min, max) = match kind {
        Kind::Switch => (0.0, 1.0),
        _ => (request.min.unwrap_or(-UNBOUNDED), request.max.unwrap_or(UNBOUNDED)),
    };
    let [start, min, max] = request.fit(kind, [start, min, max]);
    ensure!(min < max, "`{name}` has the range {min} to {max}, so there is nothing to tune");
    Ok(Parameter { name, kind, start, min, max, gains: request.gains })
}

/// Evaluates the start twice, and twice more if the values agree but are so round that they may do so by chance.
pub fn evaluate_start(setup: &ObjectiveSetup, parameters: &[Parameter], budget: u64) -> Result<Vec<f64>> {
    let arguments = arguments(parameters, &Values::start(parameters));
    let evaluate_once = || {
        let outcome = evaluate(setup, &arguments, &Interrupt::default())?.context("the evaluation was interrupted")?;
        outcome.map_err(|failure| start_error(setup, &arguments, &failure))
    };
    let mut values = vec![evaluate_once()?, evaluate_once()?];
    if are_same_value(values[0], values[1]) && is_round(values[0]) && budget >= AMPLE_EVALUATIONS {
        values.extend([evaluate_once()?, evaluate_once()?]);
    }
    Ok(values)
}

fn is_round(value: f64) -> bool {
    round_to_digits(value, 3) == value
}

fn start_error(setup: &ObjectiveSetup, arguments: &[String], failure: &Failure) -> anyhow::Error {
    let flaw = program_flaw(&setup.program);
    let advice = match failure.is_timeout {
        true => "raise --timeout",
        false => flaw.as_deref().unwrap_or("it must exit with status 0 and print a number as its last line"),
    };
    anyhow!(
        "the objective fails at the start values: `{} {}` {}; {advice}{}",
        setup.command,
        paste_words(arguments.iter().map(String::as_str)),
        failure.description,
        failure.evidence.output_tail()
    )
}
