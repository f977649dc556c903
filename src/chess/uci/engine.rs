//! A running engine process, and the UCI commands that are sent to it.

use std::io;
use std::process::Command;
use std::time::{Duration, Instant};

use indexmap::IndexMap;
use shakmaty::uci::UciMove;

use super::connection::{Connection, IoContext, UciError};
use super::info::{Counts, Info};
use super::line_buffer::{rev_lines, words};
use super::options::{Declaration, Identity, Setting};
use super::transcript::{Evidence, Transcript};
use super::tuned_values::{TunedValues, ValueCommands};
use crate::platform::Exit;

/// How long an engine has to end by itself after `quit`.
const QUIT_GRACE: Duration = Duration::from_millis(250);
/// A process closes its pipes a moment before its exit status can be had.
const EXIT_GRACE: Duration = Duration::from_millis(200);
/// The most output of one search that is kept on request.
const MAX_OUTPUT_BYTES: usize = 64 * 1024;

/// Dropping an engine sends `quit`, waits a moment, and kills what is left.
pub struct Engine {
    connection: Connection,
    transcript: Transcript,
    declared: Vec<Declaration>,
    /// The fixed options that this process has been sent, so that only changes need sending.
    settings: IndexMap<String, Option<String>>,
    /// This is `None` until the process is given tuned values.
    value_commands: Option<ValueCommands>,
    is_searching: bool,
    quit_deadline: Option<Instant>,
}

pub struct Reply {
    /// The word after `bestmove`, as text if it is not a move.
    pub best_move: Result<UciMove, String>,
    pub info: Option<Info>,
    /// The engine sent `info` lines that mention a score, but none could be read.
    pub has_garbled_score: bool,
    pub elapsed: Duration,
}

impl Engine {
    /// Starts the process and sends `uci`. [`Engine::identify`] must follow.
    pub fn spawn(command: Command, name: &str, context: IoContext) -> io::Result<Self> {
        let mut engine = Self {
            connection: Connection::open(command, name, context)?,
            transcript: Transcript::default(),
            declared: Vec::new(),
            settings: IndexMap::new(),
            value_commands: None,
            is_searching: false,
            quit_deadline: None,
        };
        engine.connection.outgoing.extend_from_slice(b"uci\n");
        // A failure shows again in the exchange that follows.
        let _ = engine.connection.try_write();
        Ok(engine)
    }

    pub fn identify(&mut self, timeout: Duration) -> Result<Identity, UciError> {
        let mut identity = Identity::default();
        self.connection.exchange(b"uciok", timeout, |block| {
            String::from_utf8_lossy(block).lines().for_each(|line| identity.read(line));
        })?;
        self.declared.clone_from(&identity.options);
        Ok(identity)
    }

    /// The value that the process has been given for a fixed option.
    pub fn setting(&self, name: &str) -> Option<&str> {
        self.settings.get(name)?.as_deref()
    }

    /// Whether these are the tuned values that the process was last given.
    pub fn has_values(&self, tuned: &TunedValues) -> bool {
        self.value_commands.as_ref().map_or(tuned.values.is_empty(), |commands| commands.render(tuned) == commands.sent)
    }

    /// Queues a raw line for the next exchange, without validating or recording it.
    pub fn queue(&mut self, command: &str) {
        self.connection.outgoing.extend(command.bytes().chain([b'\n']));
    }

    /// Sends the changed settings, every button and `ucinewgame`. [`Engine::await_ready`] must follow.
    pub fn begin_game<'a>(&mut self, settings: impl IntoIterator<Item = &'a Setting>) {
        self.begin_game_with(settings, &TunedValues::default());
    }

    /// This is [`Engine::begin_game`] with tuned values, all of which follow the settings if any has changed.
    pub fn begin_game_with<'a>(&mut self, settings: impl IntoIterator<Item = &'a Setting>, tuned: &TunedValues) {
        const NEW_GAME: &[u8] = b"ucinewgame\nisready\n";
        for setting in settings {
            if setting.value.is_none() || self.settings.get(&setting.name) != Some(&setting.value) {
                self.connection.outgoing.extend_from_slice(setting.command().as_bytes());
                self.settings.insert(setting.name.clone(), setting.value.clone());
            }
        }
        if !tuned.values.is_empty() {
            let prepare = || ValueCommands::new(tuned.parameters, &self.declared, &self.settings);
            let commands = self.value_commands.get_or_insert_with(prepare);
            let wanted = commands.render(tuned);
            if wanted != commands.sent {
                self.connection.outgoing.extend_from_slice(wanted.as_bytes());
                commands.sent = wanted;
            }
        }
        self.connection.outgoing.extend_from_slice(NEW_GAME);
        self.transcript.clear();
        self.transcript.sent(NEW_GAME);
        // A failure shows again in the exchange that follows.
        let _ = self.connection.try_write();
    }

    /// Waits for `readyok`. Any late output about the last game is dropped here.
    pub fn await_ready(&mut self, timeout: Duration) -> Result<(), UciError> {
        self.connection.exchange(b"readyok", timeout, |block| self.transcript.received(block)).map(drop)
    }

    /// Sends `position` and `go` in one write. Neither command ends in a newline. `output` receives the reply's lines.
    pub fn search(
        &mut self,
        position: &[u8],
        go: &[u8],
        timeout: Duration,
        output: Option<&mut Vec<u8>>,
    ) -> Result<Reply, UciError> {
        self.connection.discard_unsolicited();
        for part in [position, b"\n", go, b"\n"] {
            self.connection.outgoing.extend_from_slice(part);
        }
        self.transcript.sent_position(position);
        self.transcript.sent(go);
        self.await_move(timeout, output)
    }

    /// Ends a search whose reply did not come.
    pub fn stop(&mut self, timeout: Duration) -> Result<Reply, UciError> {
        self.connection.clear_outgoing();
        self.queue("stop");
        self.transcript.sent(b"stop");
        self.await_move(timeout, None)
    }

    fn await_move(&mut self, timeout: Duration, mut output: Option<&mut Vec<u8>>) -> Result<Reply, UciError> {
        let (mut best_move, mut info, mut mentions_score) = (Err(String::new()), None, false);
        let mut counts = Counts::default();
        self.is_searching = true;
        let elapsed = self.connection.exchange(b"bestmove", timeout, |block| {
            info = Info::choose(info, block);
            if info.is_none_or(|info| info.depth == 0) {
                counts = counts.updated(block);
            }
            mentions_score |= info.is_none() && rev_lines(block).any(announces_score);
            best_move = read_best_move(rev_lines(block).next().unwrap_or_default());
            self.transcript.received(block);
            if let Some(output) = &mut output {
                if output.len() + block.len() > MAX_OUTPUT_BYTES {
                    output.clear();
                }
                output.extend_from_slice(block);
            }
        })?;
        self.is_searching = false;
        let info = info.map(|info| info.completed(counts));
        Ok(Reply { best_move, info, has_garbled_score: mentions_score && info.is_none(), elapsed })
    }

    /// Whether the last reply took more than two reads, as when an engine writes a line at a time.
    pub fn replied_in_pieces(&self) -> bool {
        self.connection.reads_for_reply > 2
    }

    /// The exit status after [`UciError::Closed`], or `None` if the engine only closed its pipes.
    pub fn exit(&self) -> Option<Exit> {
        self.connection.child.exit_by(Instant::now() + EXIT_GRACE)
    }

    /// What went wrong while we waited for the word `awaited`, as the end of a sentence about the engine.
    pub fn explain(&self, failure: UciError, awaited: &str, timeout: Duration) -> String {
        match failure {
            UciError::Closed => self.exit().map_or_else(|| "closed its pipes".to_owned(), |exit| exit.to_string()),
            UciError::TimedOut => format!("sent no `{awaited}` within {:.1} s", timeout.as_secs_f64()),
            UciError::Interrupted => "was interrupted".to_owned(),
        }
    }

    /// What in the engine's file would explain a failed handshake.
    pub fn program_flaw(&self) -> Option<String> {
        self.connection.child.program_flaw()
    }

    pub fn evidence(&mut self) -> Evidence {
        let settings = self.settings.iter().map(|(name, value)| Setting { name: name.clone(), value: value.clone() });
        let mut setup: String = ["uci\n".to_owned()].into_iter().chain(settings.map(|it| it.command())).collect();
        setup.extend(self.value_commands.as_ref().map(|commands| commands.sent.as_str()));
        Evidence {
            stderr: self.connection.child.stderr_tail(),
            exit: self.connection.child.exit().map(|exit| exit.to_string()),
            ..self.transcript.evidence(&setup, self.connection.lines.contents())
        }
    }

    /// Sends `quit` without waiting, so that the grace periods of several engines overlap.
    pub fn send_quit(&mut self) {
        if self.quit_deadline.is_some() {
            return;
        }
        self.connection.clear_outgoing();
        self.queue(if self.is_searching { "stop\nquit" } else { "quit" });
        self.connection.report_outgoing();
        // An engine that cannot be told is killed all the same.
        let _ = self.connection.try_write();
        self.connection.child.close_stdin();
        self.quit_deadline = Some(Instant::now() + QUIT_GRACE);
    }

    /// Sends the commands or, without any, closes stdin. Returns the exit status if the process then exits in time.
    pub fn end(mut self, commands: Option<&str>, timeout: Duration) -> Option<Exit> {
        match commands {
            Some(commands) => self.queue(commands),
            None => self.connection.child.close_stdin(),
        }
        let _ = self.connection.try_write();
        let exit = self.connection.child.exit_by(Instant::now() + timeout);
        self.kill();
        exit
    }

    /// Kills the process at once, with no grace period.
    pub fn kill(mut self) {
        self.quit_deadline = Some(Instant::now());
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        self.send_quit();
        if let Some(deadline) = self.quit_deadline {
            self.connection.child.exit_by(deadline);
        }
    }
}

fn announces_score(line: &[u8]) -> bool {
    let mut words = words(line).take_while(|&word| word != b"string");
    words.next() == Some(b"info") && words.any(|word| word == b"score")
}

fn read_best_move(line: &[u8]) -> Result<UciMove, String> {
    let word = words(line).nth(1).unwrap_or_default();
    // Some engines write the piece of a promotion in upper case, which is harmless.
    let promotion = <[u8; 5]>::try_from(word).map(|[a, b, c, d, piece]| [a, b, c, d, piece.to_ascii_lowercase()]);
    UciMove::from_ascii(promotion.as_ref().map_or(word, |word| word))
        .map_err(|_| format!("{:.40}", String::from_utf8_lossy(word)))
}
