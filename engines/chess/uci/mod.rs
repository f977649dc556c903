//! The UCI protocol, from the engine's side.

mod game;
mod go;
mod input;
mod options;

use std::io::{self, Write};

use super::bench;
use super::board::Node;
use super::eval::Weights;
use super::search::Searcher;
use game::Game;
use go::{Go, UciMonitor};
use input::Input;
use options::Options;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The command had no effect, and later commands are still read.
    #[error("{0}")]
    Refused(String),
    #[error(transparent)]
    Io(#[from] io::Error),
}

pub struct Session {
    searcher: Searcher,
    defaults: Weights,
    options: Options,
    /// This is `None` after a `position` that was refused.
    game: Option<Game>,
    input: Input,
}

impl Session {
    pub fn new() -> Self {
        let defaults = Weights::shipped();
        let searcher = Searcher::new(defaults.clone());
        Self { searcher, defaults, options: Options::new(), game: Some(Game::initial()), input: Input::default() }
    }

    /// Executes commands until `quit` or the end of the input.
    pub fn run_uci_loop(&mut self) -> io::Result<()> {
        loop {
            let line = self.input.next();
            if split_command(&line).0 == "quit" {
                return Ok(());
            }
            match self.execute(&line) {
                Ok(()) => {}
                Err(Error::Refused(reason)) => {
                    send(&format!("info string error: {}\n", reason.replace(['\n', '\r'], " ")))?
                }
                Err(Error::Io(error)) => return Err(error),
            }
        }
    }

    pub fn execute(&mut self, line: &str) -> Result<(), Error> {
        let (command, arguments) = split_command(line);
        match command {
            "go" => match split_command(arguments) {
                ("perft", arguments) => self.perft(arguments)?,
                _ => self.go(arguments)?,
            },
            "position" => self.game = Some(Game::from_command(self.game.take(), arguments).map_err(Error::Refused)?),
            "isready" => send("readyok\n")?,
            "ucinewgame" => self.searcher.reset(),
            "setoption" => self.options.set(&mut self.searcher, arguments).map_err(Error::Refused)?,
            "uci" => {
                let (version, options) = (env!("CARGO_PKG_VERSION"), Options::declarations(&self.defaults));
                send(&format!("id name Highlander {version}\nid author the Highlander project\n{options}uciok\n"))?;
            }
            "bench" => {
                let depth = if arguments.is_empty() { bench::DEFAULT_DEPTH } else { parse_depth(arguments)? };
                send(&format!("{}\n", bench::bench(&mut self.searcher, depth)))?;
            }
            "perft" => self.perft(arguments)?,
            "" | "stop" | "ponderhit" | "debug" | "register" => {}
            _ => return Err(Error::Refused(format!("unknown command `{command}`"))),
        }
        Ok(())
    }

    fn go(&mut self, arguments: &str) -> io::Result<()> {
        if let Some(fault) = self.options.fault() {
            return Err(io::Error::other(fault));
        }
        let Some(game) = &self.game else {
            return send("info string error: no valid position is set\nbestmove 0000\n");
        };
        let go = Go::parse(arguments, &game.current.position);
        let mut monitor = UciMonitor { input: &mut self.input, notation: self.options.notation };
        let report = self.searcher.search(&game.current, &game.earlier, &go.limits, &mut monitor);
        if go.infinite {
            monitor.wait_for_stop();
        }
        send(&monitor.answer(&report))
    }

    fn perft(&self, arguments: &str) -> Result<(), Error> {
        let (depth, fen) = split_command(arguments);
        let root = match &self.game {
            Some(game) if fen.is_empty() => game.current.clone(),
            _ => Node::from_fen(fen).map_err(Error::Refused)?,
        };
        Ok(send(&format!("{} nodes\n", bench::perft(&root, parse_depth(depth)?)))?)
    }
}

fn parse_depth(text: &str) -> Result<i32, Error> {
    let depth = text.parse().ok().filter(|depth| (0..=64).contains(depth));
    depth.ok_or_else(|| Error::Refused(format!("the depth must be a number from 0 to 64, not `{text}`")))
}

/// The first word and the rest.
fn split_command(line: &str) -> (&str, &str) {
    let line = line.trim();
    line.split_once(char::is_whitespace).map_or((line, ""), |(command, rest)| (command, rest.trim_start()))
}

/// Writes whole lines to stdout in one call.
fn send(lines: &str) -> io::Result<()> {
    io::stdout().lock().write_all(lines.as_bytes())
}
