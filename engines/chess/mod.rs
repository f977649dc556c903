//! The bundled UCI chess engine. `docs/engine.md` is its manual.
//!
//! `uci` drives `search`, which scores the positions of `board` with `eval` or with `net`. Those two are public
//! because `highlander texel` and `highlander train` fit them.

mod bench;
mod board;
pub mod eval;
pub mod exchange;
pub mod net;
mod search;
mod uci;

use std::io::{self, ErrorKind};
use std::process::ExitCode;

use uci::Session;

const USAGE: &str = "With no arguments the engine speaks UCI on stdin and stdout. Its commands are:
  bench [DEPTH]       search a fixed set of positions, then print nodes and speed
  perft DEPTH [FEN]   count the sequences of legal moves";

/// The engine's main function, which speaks UCI or runs the one command that `args` holds.
pub fn run(args: &[String]) -> ExitCode {
    let mut session = Session::new();
    let command = args.join(" ");
    let outcome = match command.split_whitespace().next() {
        None => session.run_uci_loop().map_err(uci::Error::from),
        Some("bench" | "perft") => session.execute(&command),
        Some(other) => Err(uci::Error::Refused(format!("unknown command `{other}`\n{USAGE}"))),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(uci::Error::Io(error)) if error.kind() == ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(error) => {
            // With stderr closed as well there is nobody left to tell.
            let _ = io::Write::write_all(&mut io::stderr(), format!("error: {error}\n").as_bytes());
            ExitCode::from(if matches!(error, uci::Error::Refused(_)) { 2 } else { 1 })
        }
    }
}
