//! An engine that plays random legal moves and costs next to nothing. The benchmark's own binary acts as this engine.

use std::env;
use std::fs::File;
use std::io::{self, BufRead, Write};
use std::os::fd::AsFd;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use shakmaty::fen::Fen;
use shakmaty::uci::UciMove;
use shakmaty::{CastlingMode, Chess, Position};

/// An environment variable selects the behaviour, since every manager passes those on, whereas
/// each has its own way to pass arguments.
pub const BEHAVIOUR_VARIABLE: &str = "OVERHEAD_ENGINE";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Behaviour {
    OneWrite,
    ByLine,
    /// The engine sleeps 10 ms a move, and reports as its nodes the microseconds that it really took.
    Sleeping,
}

impl Behaviour {
    pub fn from_environment() -> Option<Self> {
        let name = env::var(BEHAVIOUR_VARIABLE).ok()?;
        [Self::OneWrite, Self::ByLine, Self::Sleeping].into_iter().find(|behaviour| format!("{behaviour:?}") == name)
    }
}

pub fn run(behaviour: Behaviour) -> Result<()> {
    let mut output = File::from(io::stdout().as_fd().try_clone_to_owned()?);
    let (mut input, mut line, mut reply) = (io::stdin().lock(), String::new(), Vec::new());
    let (mut position, mut previous) = (Chess::default(), String::new());
    while input.read_line(&mut line)? > 0 {
        match line.trim_end().split_once(' ').unwrap_or((line.trim_end(), "")) {
            ("uci", _) => output.write_all(b"id name Instant\nuciok\n")?,
            ("isready", _) => output.write_all(b"readyok\n")?,
            ("position", command) => update_position(&mut position, &mut previous, command)?,
            ("go", _) => {
                write_reply(&position, behaviour, &mut reply)?;
                match behaviour {
                    Behaviour::ByLine => {
                        reply.split_inclusive(|&it| it == b'\n').try_for_each(|it| output.write_all(it))?
                    }
                    _ => output.write_all(&reply)?,
                }
            }
            ("quit", _) => break,
            _ => {}
        }
        line.clear();
    }
    Ok(())
}

/// Plays only the moves that are new since the `previous` command.
fn update_position(position: &mut Chess, previous: &mut String, command: &str) -> Result<()> {
    let moves =
        match command.strip_prefix(previous.as_str()).filter(|rest| !previous.is_empty() && rest.starts_with(' ')) {
            Some(new_moves) => new_moves,
            None => {
                let (start, moves) = command.split_once(" moves").unwrap_or((command, ""));
                let fen = start.strip_prefix("fen ").map_or_else(|| Ok(Fen::default()), str::parse)?;
                *position = fen.into_position(CastlingMode::Standard)?;
                moves
            }
        };
    for word in moves.split_whitespace().filter(|&word| word != "moves") {
        position.play_unchecked(word.parse::<UciMove>()?.to_move(position)?);
    }
    command.clone_into(previous);
    Ok(())
}

fn write_reply(position: &Chess, behaviour: Behaviour, reply: &mut Vec<u8>) -> Result<()> {
    let mut nodes = 1000;
    if behaviour == Behaviour::Sleeping {
        let start = Instant::now();
        thread::sleep(Duration::from_millis(10));
        nodes = start.elapsed().as_micros();
    }
    let moves = position.legal_moves();
    let random =
        (position.board().occupied().0 ^ u64::from(position.fullmoves().get())).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let best = (random >> 32).checked_rem(moves.len() as u64).map(|index| moves[index as usize]);
    let best = best.map_or(UciMove::Null, UciMove::from_standard);
    let tail = format!(" seldepth 12 multipv 1 score cp 13 nodes {nodes} nps 1000000 time 1 pv {best}\n");
    reply.clear();
    for depth in ["1", "2", "3", "4", "5", "6", "7", "8", "9", "10"] {
        ["info depth ", depth, &tail].iter().for_each(|part| reply.extend_from_slice(part.as_bytes()));
    }
    Ok(writeln!(reply, "bestmove {best}")?)
}
