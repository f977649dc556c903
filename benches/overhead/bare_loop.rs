//! The lower bound on any manager's cost: for each move it writes once, reads the reply, and updates a board.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::thread;

use anyhow::{Context, Result};
use shakmaty::fen::Fen;
use shakmaty::uci::UciMove;
use shakmaty::{CastlingMode, Chess, Position};

use crate::managers::{MatchSpec, TABLES};

/// Returns the number of moves played.
pub fn play(spec: &MatchSpec, openings: &[&str]) -> Result<u64> {
    thread::scope(|scope| {
        let table = |table| {
            let mut engines = [Engine::start(spec)?, Engine::start(spec)?];
            let games = (table..spec.games).step_by(TABLES);
            let moves: Result<u64> = games.map(|game| play_game(&mut engines, openings[game / 2], spec)).sum();
            for Engine { mut process, .. } in engines {
                process.kill().and_then(|()| process.wait())?;
            }
            moves
        };
        let tables: Vec<_> = (0..TABLES).map(|number| scope.spawn(move || table(number))).collect();
        tables.into_iter().map(|table| table.join().expect("a table panicked")).sum()
    })
}

fn play_game(engines: &mut [Engine; 2], fen: &str, spec: &MatchSpec) -> Result<u64> {
    let mut position: Chess = fen.parse::<Fen>()?.into_position(CastlingMode::Standard)?;
    let mut command = format!("position fen {fen} moves").into_bytes();
    let (go, mut line) = (format!("\ngo nodes {}\n", spec.nodes), Vec::new());
    for ply in 0..2 * spec.max_moves {
        let Engine { process, output } = &mut engines[ply as usize % 2];
        command.extend_from_slice(go.as_bytes());
        process.stdin.as_mut().context("stdin is piped")?.write_all(&command)?;
        command.truncate(command.len() - go.len());
        line.clear();
        while !line.starts_with(b"bestmove ") {
            line.clear();
            anyhow::ensure!(output.read_until(b'\n', &mut line)? > 0, "the engine ended");
        }
        let word = line[b"bestmove".len()..].trim_ascii_end();
        let Ok(played) = UciMove::from_ascii(&word[1..])?.to_move(&position) else { return Ok(ply) };
        position.play_unchecked(played);
        command.extend_from_slice(word);
    }
    Ok(2 * spec.max_moves)
}

struct Engine {
    process: Child,
    output: BufReader<ChildStdout>,
}

impl Engine {
    fn start(spec: &MatchSpec) -> Result<Self> {
        let mut process = spec
            .set_environment(&mut Command::new(&spec.engine))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let output = BufReader::new(process.stdout.take().context("stdout is piped")?);
        Ok(Self { process, output })
    }
}
