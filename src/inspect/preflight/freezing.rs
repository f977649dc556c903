//! Freezes the parameters that cannot act in a tune.

use super::{Preflight, Purpose};
use crate::chess::Referee;
use crate::inspect::probe::{Inert, InertTest};
use crate::plan::EngineSpec;
use crate::report::text::count;
use crate::text::list_first;
use crate::tuner::Parameter;

/// So many are tables of weights, whose rare entries no sample of positions would reach.
const MAX_PARAMETERS: usize = 1024;
const NAMES_SHOWN: usize = 100;

impl Preflight<'_> {
    /// Returns their indices, or `None` if nothing could be shown.
    pub(super) fn freeze(
        &self,
        spec: &EngineSpec,
        parameters: &[Parameter],
        positions: &[Referee],
        warnings: &mut Vec<String>,
    ) -> Option<Vec<usize>> {
        let (limit, startup_timeout) = (self.setup.first_limit(spec), self.setup.startup_timeout.0);
        // On a clock, searches do not repeat, and any parameter may act through the time that they take.
        let freezes = matches!(self.purpose, Purpose::Tune(selection) if selection.freezes);
        if !freezes || limit.is_timed() || parameters.len() > MAX_PARAMETERS {
            return None;
        }
        let on_suspects = &|suspects: usize| {
            (self.on_step)(&format!("Testing whether {} can act at {limit}", count(suspects as u64, "parameter")));
        };
        let test = InertTest { spec, parameters, limit, startup_timeout, on_suspects };
        let warn = |why| {
            let advice = "leave out those of the clock with --exclude";
            warnings.push(format!("no parameter of `{}` is frozen, as {why}; {advice}", spec.name));
        };
        let Inert { indices, positions } = test.run(positions, self.setup.castling_mode()).map_err(warn).ok()?;
        let names = list_first(indices.iter().map(|&index| format!("`{}`", parameters[index].name)), NAMES_SHOWN, ", ");
        let result = if indices.len() == 1 { "it is frozen" } else { "they are frozen" };
        let advice = match indices.len() < parameters.len() {
            true => "--freeze off tunes everything",
            false => "nothing is left to tune, so stop the run and try a longer limit or a clock",
        };
        let evidence = format!("changed nothing at {limit} in {positions} positions of games and endings");
        warnings.extend((!indices.is_empty()).then(|| format!("{names} {evidence}, so {result}; {advice}")));
        Some(indices)
    }
}
