//! Where games come from: a run's journal, or a PGN file with what a journal beside it knows of its games.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::journal::RECORDS_FILE;
use crate::journal::state::replay;
use crate::plan::Stage;
use crate::report::PGN_FILE;

pub struct Source {
    /// The file that is read.
    pub file: PathBuf,
    /// The run's folder, if the file is its journal. The PGN file of a run that plays, or was killed, lacks games.
    pub(super) run: Option<PathBuf>,
    /// Why a run's games are read from its PGN file all the same.
    pub(super) warning: Option<String>,
    /// The folder of a run whose players change with every pair, and what kind of run that is.
    pub skipped: Option<(PathBuf, &'static str)>,
    /// For each stage of a run, the number of its first game and each player's limit.
    stages: Vec<(u64, HashMap<String, String>)>,
}

impl Source {
    /// `path` is a PGN file or a run's folder.
    pub fn open(path: &Path) -> Self {
        let file = if path.is_dir() { path.join(PGN_FILE) } else { path.to_owned() };
        let mut source = Self { file: file.clone(), run: None, warning: None, skipped: None, stages: Vec::new() };
        let folder = file.parent().map(|it| if it.as_os_str().is_empty() { Path::new(".") } else { it });
        let Some(run) = folder.filter(|it| file.ends_with(PGN_FILE) && it.join(RECORDS_FILE).exists()) else {
            return source;
        };
        let state = match replay(run, |_, _| Ok(())) {
            Ok(replayed) => replayed.state,
            Err(error) => {
                let warning = path.is_dir().then(|| format!("{error:#}; so {} is read instead", file.display()));
                return Self { warning, ..source };
            }
        };
        let Some(setup) = state.plan.tournament().and(state.plan.chess()) else {
            return Self { skipped: Some((run.to_owned(), state.plan.description())), ..source };
        };
        if path.is_dir() {
            return Self { file: run.join(RECORDS_FILE), run: Some(run.to_owned()), ..source };
        }
        let mut first_game = 1;
        for (index, stage) in state.stages.iter().enumerate() {
            let limit = |player| setup.limit(player, Stage::of_tournament(index)).to_string();
            let limits = setup.engines.iter().enumerate().map(|(player, engine)| (engine.name.clone(), limit(player)));
            source.stages.push((first_game, limits.collect()));
            first_game += stage.games;
        }
        source
    }

    /// For a run this is its PGN file, which need not exist. It holds the same games, and no report may replace it.
    pub fn pgn_file(&self) -> PathBuf {
        self.run.as_ref().map_or_else(|| self.file.clone(), |run| run.join(PGN_FILE))
    }

    /// Returns the limit that the run's plan gives a player in a game of the file.
    pub(super) fn limit(&self, game: u64, player: &str) -> Option<&str> {
        let (_, limits) = self.stages.iter().rfind(|(first_game, _)| *first_game <= game)?;
        limits.get(player).map(String::as_str)
    }
}
