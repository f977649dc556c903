//! The command line of fastchess and cutechess-cli.

mod books;
mod callers;
mod clocks;
mod cutechess;
mod engines;
mod output;
mod resuming;
mod schedules;

use crate::harness::{Finished, HIGHLANDER, Running, Sandbox};

const ONE_GAME: &str = "-rounds 1 -games 1 -pgnout file=games.pgn append=false";
/// These flags keep the mock's games short, and let the more skilled side win most of them.
const SHORT: &str = "-each nodes=1 -resign movecount=2 score=500 -maxmoves 30";

/// The mocks `a` and `b` with these arguments.
fn engines(a: &str, b: &str) -> String {
    format!("-engine cmd=./mock name=a 'args={a}' -engine cmd=./mock name=b 'args={b}'")
}

/// Ten openings that differ only in their move numbers, 1 to 10.
fn numbered_book() -> String {
    (1..=10).map(|number| format!("rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq - 0 {number}\n")).collect()
}

impl Sandbox {
    /// Runs the binary through a link of this name.
    fn run_as(&self, name: &str, arguments: &str) -> Finished {
        if !self.path(name).with_extension(std::env::consts::EXE_EXTENSION).exists() {
            self.link_program(HIGHLANDER.as_ref(), name);
        }
        Running::of(&mut self.command(self.path(name), arguments)).wait()
    }

    /// The values of a tag in `games.pgn`.
    fn tag(&self, name: &str) -> Vec<String> {
        let (pgn, start) = (self.read("games.pgn"), format!("[{name} \""));
        pgn.lines().filter_map(|line| Some(line.strip_prefix(&start)?.strip_suffix("\"]")?.to_owned())).collect()
    }

    /// The openings of `games.pgn`, by their numbers in [`numbered_book`].
    fn openings(&self) -> Vec<u32> {
        self.tag("FEN").iter().map(|fen| fen.rsplit(' ').next().unwrap().parse().unwrap()).collect()
    }

    fn lines_of(&self, file: &str, start: &str) -> Vec<String> {
        self.read(file).lines().filter(|line| line.starts_with(start)).map(str::to_owned).collect()
    }
}

impl Finished {
    fn lines(&self, start: &str) -> Vec<&str> {
        self.stdout.lines().filter(|line| line.starts_with(start)).collect()
    }

    /// Each game's result and reason.
    fn endings(&self) -> Vec<&str> {
        self.lines("Finished game").iter().map(|line| line.split_once("): ").unwrap().1).collect()
    }

    /// The number of lines, in stdout and stderr, that contain any of the words.
    fn count(&self, words: &[&str]) -> usize {
        let lines = self.stdout.lines().chain(self.stderr.lines());
        lines.filter(|line| words.iter().any(|word| line.contains(word))).count()
    }
}
