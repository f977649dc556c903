//! The same match on each manager's command line.

use std::fs;
use std::path::{self, Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::engine::{self, Manner};
use crate::floor;
use crate::workspace::{BOOK, Workspace};

pub const TABLES: usize = 2;

#[derive(Clone)]
pub struct Job {
    pub engine: PathBuf,
    pub manner: Manner,
    pub games: usize,
    pub nodes: u64,
    pub max_moves: u64,
}

impl Job {
    pub fn environment<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command.env(engine::VARIABLE, format!("{:?}", self.manner))
    }
}

#[derive(Clone)]
pub enum Contender {
    Floor,
    Highlander,
    Fastchess(PathBuf),
    CChessCli(PathBuf),
}

pub struct Rivals(pub Vec<Contender>);

impl Rivals {
    pub fn new(fastchess: Option<&Path>, c_chess_cli: Option<&Path>) -> Result<Self> {
        let fastchess = fastchess.map(path::absolute).transpose()?.map(Contender::Fastchess);
        let c_chess_cli = c_chess_cli.map(path::absolute).transpose()?.map(Contender::CChessCli);
        Ok(Self(fastchess.into_iter().chain(c_chess_cli).collect()))
    }
}

impl Contender {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Floor => "bare loop",
            Self::Highlander => "Highlander",
            Self::Fastchess(_) => "fastchess",
            Self::CChessCli(_) => "c-chess-cli",
        }
    }

    /// The moves played, and the seconds from the command's start to its end.
    pub fn play(&self, job: &Job, workspace: &Workspace) -> Result<(u64, f64)> {
        let &Job { games, nodes, max_moves, .. } = job;
        let engine = shlex::try_quote(job.engine.to_str().unwrap_or_default())?;
        let (program, arguments, pgn) = match self {
            Self::Floor => {
                let (openings, began) =
                    (highlander::chess::book::BUNDLED.lines().collect::<Vec<_>>(), std::time::Instant::now());
                return Ok((floor::play(job, &openings)?, began.elapsed().as_secs_f64()));
            }
            Self::Highlander => (
                &workspace.highlander,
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
                    // It counts from the start of the game, and the book's positions are at move 5.
                    max_moves + 5
                ),
                "games.pgn",
            ),
        };
        workspace.clear()?;
        let seconds = workspace.measure(job.environment(&mut workspace.command(program, &arguments)?))?.seconds;
        let pgn = fs::read_to_string(workspace.path(pgn))?;
        let plies =
            pgn.lines().filter_map(|line| line.strip_prefix("[PlyCount \"")?.strip_suffix("\"]")?.parse::<u64>().ok());
        Ok((plies.sum(), seconds))
    }
}
