//! What people and their tools read of a run. All but [`import`] is a pure function of the run's state or of one trial.

mod collection;
mod faults;
mod html;
pub mod import;
mod objective;
mod pgn;
mod played;
mod reference;
mod summary;
mod tables;
pub mod text;
mod workers;

use anyhow::Result;
pub use collection::Collection;
pub use objective::ObjectiveSummary;
pub use pgn::{Notation, PgnStyle, Tags};
pub use played::{PlayedGame, PlayedTrial};
pub use summary::{EngineSummary, HeadToHead, StageSummary, Summary, TuneSummary};
pub use tables::{GameRow, write_game_row, write_games_header};
pub use workers::WorkerSummary;

use crate::journal::state::RunState;
use crate::plan::Plan;
use crate::plan::parameters::ParameterFormat;

pub const PGN_FILE: &str = "games.pgn";
pub const GAMES_FILE: &str = "games.csv";
pub const PAGE_FILE: &str = "report.html";
const CROSSTABLE_FILE: &str = "crosstable.csv";
pub const EVALUATIONS_FILE: &str = "evaluations.csv";
const SUMMARY_FILE: &str = "summary.json";
const STANDINGS_FILE: &str = "standings.csv";
const GENERATIONS_FILE: &str = "generations.csv";
/// The refreshed files whose names a user's own files might have too.
pub const REFRESHED_FILES: [&str; 6] =
    [SUMMARY_FILE, PAGE_FILE, STANDINGS_FILE, CROSSTABLE_FILE, GENERATIONS_FILE, "best.toml"];

pub struct NamedFile {
    /// The name is relative to the run's folder.
    pub name: String,
    pub content: Vec<u8>,
}

impl NamedFile {
    fn new(name: &str, content: impl Into<Vec<u8>>) -> Self {
        Self { name: name.to_owned(), content: content.into() }
    }
}

/// Only a run of chess has a PGN file.
pub fn pgn_file(plan: &Plan) -> Option<&'static str> {
    plan.chess().map(|_| PGN_FILE)
}

/// The file with a row for each game or evaluation.
pub fn csv_file(plan: &Plan) -> &'static str {
    if plan.objective().is_some() { EVALUATIONS_FILE } else { GAMES_FILE }
}

pub fn write_csv_header(plan: &Plan, out: &mut Vec<u8>) -> Result<()> {
    if plan.objective().is_some() { objective::write_evaluations_header(plan, out) } else { write_games_header(out) }
}

/// The files that do not grow with the games, and are written anew every few seconds.
pub fn refreshed_files(state: &RunState) -> Result<Vec<NamedFile>> {
    let summary = Summary::of(state);
    let mut files = Vec::new();
    if summary.objective.is_none() {
        files.push(NamedFile::new(STANDINGS_FILE, tables::standings(&summary.stage.engines)?));
    }
    if let (Some(tune), Some(tuned)) = (state.plan.tune(), &summary.tune) {
        let generations = match summary.objective {
            Some(_) => objective::generations(state)?,
            None => tables::generations(&tune.parameters, &state.generations)?,
        };
        files.push(NamedFile::new(GENERATIONS_FILE, generations));
        let formats =
            [ParameterFormat::Toml].into_iter().chain((tune.format != ParameterFormat::Toml).then_some(tune.format));
        files.extend(
            formats.map(|it| NamedFile::new(it.file_name(), it.render(&tune.parameters, &tuned.findings.best))),
        );
    } else if let Some(standings) = state.stages.last() {
        files.push(NamedFile::new(CROSSTABLE_FILE, tables::crosstable(&summary.stage.engines, &standings.crosstable)?));
    }
    files.push(NamedFile::new(PAGE_FILE, html::of_run(state, &summary)));
    // The summary comes last, so that whoever sees a run finish here finds the other files final.
    files.push(NamedFile::new(SUMMARY_FILE, summary.to_json()?));
    Ok(files)
}

/// A command line that a shell reads back as these words.
pub fn shell_command<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    let is_plain =
        |word: &str| !word.is_empty() && word.chars().all(|it| it.is_alphanumeric() || "_-+=.,:/@%".contains(it));
    let quoted = |word: &'a str| if is_plain(word) { word.into() } else { shlex::try_quote(word).unwrap_or_default() };
    words.into_iter().map(quoted).collect::<Vec<_>>().join(" ")
}
