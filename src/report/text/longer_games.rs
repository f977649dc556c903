//! Says that values from short searches may not hold in longer games, and how to find out.

use std::path::Path;

use super::tune_conclusion;
use crate::platform::paste_command;
use crate::report::{Summary, TuneSummary, TuneVerdict};

const USUAL_TIME_CONTROL: &str = "10+0.1";

/// Returns nothing unless the values are worth a test. Without the run's folder, the command has `RUN` for it.
pub fn longer_games(tune: &TuneSummary, run: Option<&Path>, is_minimal: bool) -> Option<(String, String)> {
    let is_usable = matches!(tune.verdict, TuneVerdict::Gain | TuneVerdict::Unproven | TuneVerdict::Unverified);
    let limit = tune.short_limit.as_ref().filter(|_| is_usable)?;
    let run = run.map_or("RUN".into(), Path::to_string_lossy);
    let words = ["highlander", "sprt", &run, "--tc", USUAL_TIME_CONTROL].into_iter();
    let command = paste_command(words.chain(is_minimal.then_some("--minimal")));
    Some((format!("Values that were tuned at {limit} may not hold in longer games. This would show it"), command))
}

/// The same for the terminal, with the command on a line of its own.
pub(super) fn longer_games_lines(tune: &TuneSummary, run: &Path, is_minimal: bool) -> Option<String> {
    longer_games(tune, Some(run), is_minimal).map(|(caution, command)| format!("{caution}:\n  {command}"))
}

/// What one should know of a tune before its values go into the source.
pub fn verdict_for_source(summary: &Summary, run: &Path, is_minimal: bool) -> Vec<String> {
    let Some(tune) = &summary.tune else { return Vec::new() };
    let is_unplayed = is_minimal && tune.minimal.as_ref() != Some(&tune.best) && tune.verification.is_some();
    let unplayed = is_unplayed.then(|| "That is of all the tuned values, and not of the minimal ones.".to_owned());
    let caution = longer_games_lines(tune, run, is_minimal);
    [tune_conclusion(summary, tune).to_string()].into_iter().chain(unplayed).chain(caution).collect()
}
