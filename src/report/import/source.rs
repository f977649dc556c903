//! A PGN file to read, with what the journal beside it knows of its games.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::journal::state::replay;
use crate::journal::{RECORDS_FILE, Reader};
use crate::plan::{Goal, Stage};
use crate::report::PGN_FILE;

pub struct Source {
    pub pgn: PathBuf,
    /// The folder of the tune, if the games are a tune's.
    pub tune: Option<PathBuf>,
    /// For each stage of a run, the number of its first game and each player's limit.
    stages: Vec<(u64, HashMap<String, String>)>,
}

impl Source {
    /// `path` is a PGN file or a run's folder.
    pub fn open(path: &Path) -> Self {
        let pgn = if path.is_dir() { path.join(PGN_FILE) } else { path.to_owned() };
        let mut source = Self { pgn: pgn.clone(), tune: None, stages: Vec::new() };
        let folder = pgn.parent().map(|it| if it.as_os_str().is_empty() { Path::new(".") } else { it });
        let Some(run) = folder.filter(|it| pgn.ends_with(PGN_FILE) && it.join(RECORDS_FILE).exists()) else {
            return source;
        };
        // The games of a run whose journal is damaged can still be rated, by their own tags.
        let Ok((_, header)) = Reader::open(run) else { return source };
        let (Goal::Tournament(goal), Some(setup)) = (&header.plan.goal, header.plan.chess()) else {
            return Self { tune: Some(run.to_owned()), ..source };
        };
        let stage_games = match goal.tests.len() {
            ..=1 => vec![0],
            _ => {
                replay(run, |_, _| Ok(())).map_or(Vec::new(), |it| it.state.stages.iter().map(|it| it.games).collect())
            }
        };
        let mut first_game = 1;
        for (index, games) in stage_games.into_iter().enumerate() {
            let limit = |player| setup.limit(player, Stage::of_tournament(index)).to_string();
            let limits = setup.engines.iter().enumerate().map(|(player, engine)| (engine.name.clone(), limit(player)));
            source.stages.push((first_game, limits.collect()));
            first_game += games;
        }
        source
    }

    /// Returns the limit that the run's plan gives a player in a game of the file.
    pub(super) fn limit(&self, game: u64, player: &str) -> Option<&str> {
        let (_, limits) = self.stages.iter().rfind(|(first_game, _)| *first_game <= game)?;
        limits.get(player).map(String::as_str)
    }
}
