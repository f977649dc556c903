//! A run's reports: JSON, CSV, PGN, HTML and text. Only [`import`] reads files, and nothing here writes any.

mod conditions;
mod csv;
mod data;
mod faults;
mod gauntlet;
pub mod history;
mod html;
pub mod import;
mod objective;
mod pgn;
mod played;
mod progress;
mod screen;
mod summary;
pub mod text;
mod tune;
mod tune_verdict;
mod verification;
mod workers;

use anyhow::Result;
use conditions::{AdjudicationSummary, BookSummary, Conditions, EngineIdentity};
pub use csv::{GameRow, write_csv_header, write_game_row, write_games_header};
pub use data::DataSummary;
pub use faults::is_fault_file;
use gauntlet::GauntletSummary;
pub use html::{POLICY, index_page};
use objective::ObjectiveSummary;
pub use pgn::{Notation, PgnStyle, Tags};
pub use played::{PlayedGame, PlayedTrial};
use progress::Progress;
pub use progress::{State, games_a_second, seconds_left};
pub use screen::{PatchState, PatchSummary, ScreenSummary};
pub use summary::{EngineSummary, HeadToHead, StageSummary, Summary};
use tune::{ParameterSummary, TuneSummary};
use tune_verdict::{Shortfall, TuneVerdict};
use workers::WorkerSummary;

use crate::journal::state::RunState;
use crate::plan::Plan;
use crate::plan::parameters::ParameterFormat;

pub const PGN_FILE: &str = "games.pgn";
pub const GAMES_FILE: &str = "games.csv";
pub const PAGE_FILE: &str = "report.html";
const CROSSTABLE_FILE: &str = "crosstable.csv";
pub const FAULTS_FOLDER: &str = "faults";
pub const EVALUATIONS_FILE: &str = "evaluations.csv";
pub const SUMMARY_FILE: &str = "summary.json";
const STANDINGS_FILE: &str = "standings.csv";
const GENERATIONS_FILE: &str = "generations.csv";
const MINIMAL_FILE: &str = "minimal.toml";
const PATCHES_FILE: &str = "patches.csv";
/// These grow by a line or a game at a time.
pub const GROWING_FILES: [&str; 3] = [PGN_FILE, GAMES_FILE, EVALUATIONS_FILE];
/// These are rewritten while a run plays, as are a tune's parameter files.
pub const REFRESHED_FILES: [&str; 7] =
    [SUMMARY_FILE, PAGE_FILE, STANDINGS_FILE, CROSSTABLE_FILE, GENERATIONS_FILE, PATCHES_FILE, MINIMAL_FILE];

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

/// Only a run of chess has a PGN file, and not that of `data`, whose games are in a file of its own.
pub fn pgn_file(plan: &Plan) -> Option<&'static str> {
    (plan.chess().is_some() && plan.data().is_none()).then_some(PGN_FILE)
}

/// Returns the name of the file with a row for each game or evaluation, which `data` does without.
pub fn csv_file(plan: &Plan) -> Option<&'static str> {
    plan.data().is_none().then(|| if plan.objective().is_some() { EVALUATIONS_FILE } else { GAMES_FILE })
}

/// Renders the files that do not grow with the games, and are rewritten every few seconds.
pub fn refreshed_files(state: &RunState) -> Result<Vec<NamedFile>> {
    let summary = Summary::of(state);
    let engines = &summary.stage.engines;
    let standings = || csv::standings(engines).map(|content| NamedFile::new(STANDINGS_FILE, content));
    let mut files = match &summary.tune {
        Some(TuneSummary { objective: Some(_), .. }) => {
            vec![NamedFile::new(GENERATIONS_FILE, csv::objective_generations(state)?)]
        }
        Some(_) => vec![standings()?, NamedFile::new(GENERATIONS_FILE, csv::generations(state)?)],
        None if summary.data.is_some() => Vec::new(),
        None if let Some(screen) = &summary.screen => {
            vec![NamedFile::new(PATCHES_FILE, csv::patches(screen, state.trials)?), standings()?]
        }
        None => {
            let results = &state.stages[state.stages.len() - 1].crosstable;
            vec![standings()?, NamedFile::new(CROSSTABLE_FILE, csv::crosstable(engines, results)?)]
        }
    };
    if let (Some(plan), Some(tune)) = (state.plan.tune(), &summary.tune) {
        let mut formats = vec![ParameterFormat::Toml, plan.format];
        formats.dedup();
        files
            .extend(formats.iter().map(|it| NamedFile::new(it.file_name(), it.render(&plan.parameters, &tune.values))));
        let minimal = tune.minimal_values.as_ref().map(|it| ParameterFormat::Toml.render(&plan.parameters, it));
        files.extend(minimal.map(|text| NamedFile::new(MINIMAL_FILE, text)));
    }
    files.push(NamedFile::new(PAGE_FILE, html::of_run(state, &summary, &files)));
    // The summary comes last, so that whoever sees a run finish here finds the other files final.
    files.push(NamedFile::new(SUMMARY_FILE, summary.to_json()?));
    Ok(files)
}
