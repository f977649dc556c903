//! Plays the same match with each manager, through that manager's command line.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use crate::bare_loop;
use crate::engine::{self, Behaviour};
use crate::workspace::{BOOK, Workspace};

pub const TABLES: usize = 2;

#[derive(Clone)]
pub struct MatchSpec {
    pub engine: PathBuf,
    pub behaviour: Behaviour,
    pub games: usize,
    pub nodes: u64,
    pub max_moves: u64,
}

impl MatchSpec {
    pub fn set_environment<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command.env(engine::BEHAVIOUR_VARIABLE, format!("{:?}", self.behaviour))
    }
}

#[derive(Clone)]
pub enum Manager {
    BareLoop,
    Highlander,
    /// Another build of Highlander.
    Baseline(PathBuf),
    Fastchess(PathBuf),
    CChessCli(PathBuf),
}

/// The other build of Highlander, if one is among the managers.
pub fn baseline(managers: &[Manager]) -> Option<&PathBuf> {
    managers.iter().find_map(|manager| if let Manager::Baseline(path) = manager { Some(path) } else { None })
}

impl Manager {
    pub fn name(&self) -> &'static str {
        match self {
            Self::BareLoop => "bare loop",
            Self::Highlander => "Highlander",
            Self::Baseline(_) => "baseline",
            Self::Fastchess(_) => "fastchess",
            Self::CChessCli(_) => "c-chess-cli",
        }
    }

    /// Returns the number of moves played, and the seconds from the command's start to its end.
    pub fn play(&self, spec: &MatchSpec, workspace: &Workspace) -> Result<(u64, f64)> {
        let &MatchSpec { games, nodes, max_moves, .. } = spec;
        let engine = shlex::try_quote(spec.engine.to_str().unwrap_or_default())?;
        let (program, arguments, pgn) = match self {
            Self::BareLoop => {
                let (openings, start) =
                    (highlander::internal::BUNDLED.lines().collect::<Vec<_>>(), std::time::Instant::now());
                return Ok((bare_loop::play(spec, &openings)?, start.elapsed().as_secs_f64()));
            }
            Self::Highlander | Self::Baseline(_) => (
                if let Self::Baseline(program) = self { program } else { &workspace.highlander },
                format!(
                    "match {engine} {engine} --nodes {nodes} --games {games} --max-moves {max_moves} --book {BOOK} \
                 --order sequential --concurrency {TABLES} --out run"
                ),
                "run/games.pgn",
            ),
            Self::Fastchess(program) => (
                program,
                format!(
                    "-engine name=a -engine name=b -each cmd={engine} nodes={nodes} -rounds {} -maxmoves {max_moves} \
                 -openings file={BOOK} format=epd -concurrency {TABLES} -pgnout file=games.pgn",
                    games / 2
                ),
                "games.pgn",
            ),
            Self::CChessCli(program) => (
                program,
                format!(
                    "-each cmd={engine} nodes={nodes} -engine name=a -engine name=b -games {games} -repeat \
                 -draw number={} count=1 score=30000 -openings file={BOOK} -concurrency {TABLES} -pgn games.pgn 3",
                    // c-chess-cli counts from the start of the game, and the book's positions are at move 5.
                    max_moves + 5
                ),
                "games.pgn",
            ),
        };
        workspace.clear()?;
        let seconds = workspace.measure(spec.set_environment(&mut workspace.command(program, &arguments)?))?.seconds;
        let pgn = fs::read_to_string(workspace.path(pgn))?;
        let plies =
            pgn.lines().filter_map(|line| line.strip_prefix("[PlyCount \"")?.strip_suffix("\"]")?.parse::<u64>().ok());
        Ok((plies.sum(), seconds))
    }
}
