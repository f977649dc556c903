//! The `go` command: its limits, the commands that may come during it, and its answer.

use std::fmt::Write;
use std::time::Duration;

use shakmaty::uci::UciMove;
use shakmaty::{CastlingMode, Chess, Position};

use super::input::Input;
use super::{send, split_command};
use crate::engines::chess::search::{self, Clock, Limits, Monitor, SearchReport};

/// This many commands during one search end it, which bounds their queue.
const POSTPONED_LIMIT: usize = 4096;

pub struct Go {
    pub limits: Limits,
    /// The answer is held back until `stop`.
    pub infinite: bool,
}

impl Go {
    /// Skips what it does not understand, as UCI asks.
    pub fn parse(arguments: &str, position: &Chess) -> Self {
        let words = || arguments.split_whitespace();
        let after = |keyword: &'static str| words().skip_while(move |&word| word != keyword).skip(1);
        // A clock may have run below zero, and none holds more than some years.
        let number = |keyword| Some(after(keyword).next()?.parse::<f64>().ok()?.clamp(0.0, 1e12) as u64);
        let time = |keyword| number(keyword).map(Duration::from_millis);
        let plies = |keyword| number(keyword).map(|plies| plies.min(1000) as i32);

        let (remaining, increment) = position.turn().fold_wb(("wtime", "winc"), ("btime", "binc"));
        let clock = time(remaining).map(|remaining| Clock {
            remaining,
            increment: time(increment).unwrap_or_default(),
            moves_to_go: plies("movestogo").filter(|&moves| moves > 0).map(|moves| moves as u32),
        });
        let written = after("searchmoves").map_while(|word| word.parse::<UciMove>().ok());
        let limits = Limits {
            depth: plies("depth").or_else(|| plies("mate").map(|moves| 2 * moves + 4)),
            nodes: number("nodes"),
            movetime: time("movetime"),
            clock,
            moves: written.filter_map(|written| written.to_move(position).ok()).collect(),
        };
        Self { limits, infinite: words().any(|word| word == "infinite" || word == "ponder") }
    }
}

/// Answers `isready`, prints progress and watches for `stop` while the engine searches.
pub struct UciMonitor<'a> {
    pub input: &'a mut Input,
    pub notation: CastlingMode,
}

impl UciMonitor<'_> {
    pub fn wait_for_stop(&mut self) {
        while !self.stop_has_come() {
            let line = self.input.wait();
            self.receive(line);
        }
    }

    /// The last `info` line and the move, for one write.
    pub fn answer(&self, report: &SearchReport) -> String {
        let best = report.line.first().map_or(UciMove::Null, |best| best.to_uci(self.notation));
        let mut text = self.info(report);
        text.push_str("bestmove ");
        best.append_to_string(&mut text);
        text.push('\n');
        text
    }

    fn info(&self, report: &SearchReport) -> String {
        let SearchReport { depth, selective_depth, score, nodes, elapsed, .. } = *report;
        let (unit, value) = search::moves_to_mate(score).map_or(("cp", score), |moves| ("mate", moves));
        let (time, speed) = (elapsed.as_millis() as u64, (nodes as f64 / elapsed.as_secs_f64().max(1e-6)) as u64);
        let mut text = String::with_capacity(256);
        write!(
            text,
            "info depth {depth} seldepth {selective_depth} score {unit} {value} nodes {nodes} nps {speed} time {time}"
        )
        .expect("a string takes any text");
        for (index, played) in report.line.iter().enumerate() {
            text.push_str(if index == 0 { " pv " } else { " " });
            played.to_uci(self.notation).append_to_string(&mut text);
        }
        text.push('\n');
        text
    }

    fn receive(&mut self, line: String) {
        if split_command(&line).0 == "isready" {
            // A closed stdout shows when the search's answer is sent.
            let _ = send("readyok\n");
        } else {
            self.input.postponed.push_back(line);
        }
    }

    fn stop_has_come(&self) -> bool {
        let ends_search = |line: &String| matches!(split_command(line).0, "stop" | "ponderhit" | "quit");
        self.input.postponed.len() >= POSTPONED_LIMIT || self.input.postponed.iter().any(ends_search)
    }
}

impl Monitor for UciMonitor<'_> {
    fn progress(&mut self, report: &SearchReport) {
        // A closed stdout shows when the search's answer is sent.
        let _ = send(&self.info(report));
    }

    fn wants_stop(&mut self) -> bool {
        if let Some(line) = self.input.poll() {
            self.receive(line);
        }
        self.stop_has_come()
    }
}
