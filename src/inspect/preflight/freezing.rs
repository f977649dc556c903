//! Freezes the parameters that cannot act in a tune.

use anyhow::Result;

use crate::chess::Referee;
use crate::inspect::probe::{Inert, InertTest};
use crate::plan::{ChessSetup, EngineSpec};
use crate::text::list_first;
use crate::tuner::Parameter;

/// So many are tables of weights, whose rare entries no sample of positions would reach.
const MAX_PARAMETERS: usize = 1024;
const NAMES_SHOWN: usize = 100;

/// On a clock, searches do not repeat, and any parameter may act through the time that they take.
pub fn can_freeze(setup: &ChessSetup, spec: &EngineSpec, parameters: &[Parameter]) -> bool {
    !setup.first_limit(spec).is_timed() && parameters.len() <= MAX_PARAMETERS
}

/// Returns their indices, and a warning that names them. An error says why nothing could be shown.
pub fn freeze(
    setup: &ChessSetup,
    spec: &EngineSpec,
    parameters: &[Parameter],
    positions: &[Referee],
) -> Result<(Vec<usize>, Option<String>)> {
    let limit = setup.first_limit(spec);
    let test = InertTest { spec, parameters, limit, startup_timeout: setup.startup_timeout.0 };
    let Inert { indices, positions } = test.run(positions, setup.castling_mode())?;
    let names = list_first(indices.iter().map(|&index| format!("`{}`", parameters[index].name)), NAMES_SHOWN, ", ");
    let advice = match indices.len() < parameters.len() {
        true => "--freeze off tunes everything",
        false => "nothing is left to tune, so stop the run and try a longer limit or a clock",
    };
    let verb = if indices.len() == 1 { "it is frozen" } else { "they are frozen" };
    let warning = (!indices.is_empty()).then(|| {
        format!("{names} changed nothing at {limit} in {positions} positions of games and endings, so {verb}; {advice}")
    });
    Ok((indices, warning))
}
