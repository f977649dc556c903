//! The observer of a match: it announces and files games as they finish, and prints standings as they are counted.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, bail};

use super::audit::Audit;
use super::files::GameFile;
use super::results::Results;
use super::{Console, pgn};
use crate::chess::{GameResult, Side, Termination};
use crate::cli::drop_in::grammar::{Request, Tool};
use crate::cli::drop_in::prepare::Prepared;
use crate::cli::drop_in::saved::{self, Saved};
use crate::journal::Status;
use crate::journal::state::{Counted, RunState};
use crate::plan::contest::{Contest, Pair};
use crate::report::{PlayedGame, PlayedTrial, shell_command};
use crate::run::Observer;
use crate::stats::Crosstable;
use crate::trial::{Played, Task};

pub struct Commentator<'a> {
    request: &'a Request,
    prepared: &'a Prepared,
    console: &'a Console,
    results: Results<'a>,
    audit: Audit<'a>,
    pgn: Option<GameFile>,
    epd: Option<GameFile>,
    saved: Saved,
    save_to: Option<PathBuf>,
    has_unsaved_games: bool,
    /// All games that have finished, since callers match each `Score of` line with the game before it.
    finished: Crosstable,
    finished_games: u64,
    scheduled_games: u64,
    /// The games that the last standings covered.
    reported_games: Option<u64>,
    /// By player.
    incidents: Vec<Incidents>,
    /// The game whose crash ends a match without `-recover`. The match ends once that game is recorded.
    fatal_game: Option<u64>,
    began: Instant,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Incidents {
    time_losses: u64,
    crashes: u64,
}

impl<'a> Commentator<'a> {
    pub fn new(
        request: &'a Request,
        prepared: &'a Prepared,
        console: &'a Console,
        saved: Saved,
        state: &RunState,
    ) -> Result<Self> {
        let mut pgn = request.pgn.file.as_ref().map(|file| GameFile::open(file, "pgn", &saved)).transpose()?;
        pgn.iter_mut().filter(|_| request.pgn.prints_checksum).try_for_each(GameFile::keep_checksum)?;
        let players = prepared.setup.engines.len();
        let pairings = prepared.goal.pairings(players).len() as u64;
        let mut commentator = Self {
            request,
            prepared,
            console,
            results: Results { request, prepared },
            audit: Audit::new(request, console, prepared.setup.castling_mode()),
            pgn,
            epd: request.epd.as_ref().map(|file| GameFile::open(file, "epd", &saved)).transpose()?,
            saved,
            save_to: saved::target(request),
            has_unsaved_games: true,
            finished: state.stages[0].crosstable.clone(),
            finished_games: state.trials,
            scheduled_games: state.contest.budget().unwrap_or_default().saturating_mul(pairings),
            reported_games: None,
            incidents: vec![Incidents::default(); players],
            fatal_game: None,
            began: Instant::now(),
        };
        for in_flight in state.in_flight() {
            for trial in in_flight.trials.iter().flatten() {
                trial.outcome.game_result().into_iter().for_each(|it| commentator.note(&in_flight.pair, trial.leg, it));
            }
        }
        Ok(commentator)
    }

    /// Prints the end of the output, and says whether all went well.
    pub fn conclude(mut self, state: &RunState) -> bool {
        self.save();
        if state.contest.is_finished() {
            self.report_final_standings(state);
        }
        let failure = state.failure.clone().or_else(|| self.check().err().map(|error| error.to_string()));
        failure.iter().for_each(|failure| self.console.error(failure));
        if self.request.reporting.format == Tool::Fastchess {
            self.report_incidents();
        }
        if !state.contest.is_finished() {
            let program = self.prepared.plan.command.first().map_or("highlander", String::as_str);
            let advice = self.save_to.as_ref().map(|path| {
                let command = shell_command([program, "-config", &format!("file={}", path.display())]);
                format!(" To resume the tournament, run: {command}")
            });
            self.console.say(&format!("Tournament was interrupted.{}\n", advice.unwrap_or_default()));
        }
        self.console.say("Finished match\n");
        if self.request.tool == Tool::Fastchess {
            let seconds = self.began.elapsed().as_secs();
            let (hours, minutes, seconds) = (seconds / 3600, seconds / 60 % 60, seconds % 60);
            self.console.say(&format!("Total Time: {hours:02}:{minutes:02}:{seconds:02} (hours:minutes:seconds)\n\n"));
        }
        state.status == Status::Finished && failure.is_none()
    }

    fn report_final_standings(&mut self, state: &RunState) {
        // Games that overtook a test's last one do not count.
        if self.request.reporting.format == Tool::Cutechess && self.finished_games > state.trials {
            self.console.say(&self.results.score_line(&state.stages[0].crosstable, [0, 1]));
            self.reported_games = None;
        }
        self.report_standings(state);
        if let Contest::Tournament(tournament) = &state.contest
            && let Some(line) = tournament.outcome().and_then(|verdict| self.results.verdict_line(verdict))
        {
            self.console.say(&line);
        }
    }

    fn report_standings(&mut self, state: &RunState) {
        if self.reported_games.replace(state.trials) != Some(state.trials) {
            self.console.say(&self.results.standings(&state.stages[0].crosstable));
        }
    }

    fn report_incidents(&self) {
        let players = self.prepared.setup.engines.iter().zip(&self.incidents);
        let text: String = players
            .filter(|(_, incidents)| **incidents != Incidents::default())
            .map(|(it, Incidents { time_losses, crashes })| {
                format!("Player: {}\n  Timeouts: {time_losses}\n  Crashed: {crashes}\n", it.name)
            })
            .collect();
        if !text.is_empty() {
            self.console.say(&format!("\n{text}\n"));
        }
    }

    fn note(&mut self, pair: &Pair, leg: usize, result: GameResult) {
        self.finished.add_game(pair.players[0], pair.players[1], Pair::outcome(leg, result));
        self.finished_games += 1;
        self.saved.note(pair.game_number(leg), result);
        self.has_unsaved_games = true;
    }

    fn note_incident(&mut self, played: &PlayedGame) {
        let Some(fault) = &played.game.fault else { return };
        let incidents = &mut self.incidents[played.trial.player(fault.side)];
        match played.game.termination {
            Termination::TimeForfeit => incidents.time_losses += 1,
            Termination::Crash | Termination::Stall => {
                incidents.crashes += 1;
                self.fatal_game =
                    self.fatal_game.or(Some(played.trial.number())).filter(|_| !self.request.machine.recovers);
            }
            _ => {}
        }
    }

    /// Whether the match may go on.
    fn check(&self) -> Result<()> {
        match self.fatal_game {
            Some(game) => bail!("an engine failed in game {game}; with -recover it is restarted and the match goes on"),
            None => self.console.check_strictness(),
        }
    }

    /// A match that cannot be saved is still worth playing.
    fn save(&mut self) {
        if let Some(path) = self.save_to.as_ref().filter(|_| self.has_unsaved_games)
            && let Err(error) = self.saved.write(path)
        {
            self.console.advise(&format!("The match cannot be resumed: {error:#}"));
            self.save_to = None;
        }
        self.has_unsaved_games = false;
    }

    /// `A vs B`, White first.
    fn players(&self, Task { pair, leg, .. }: &Task) -> String {
        [Side::White, Side::Black].map(|side| &*self.prepared.setup.engine(pair.player(*leg, side)).name).join(" vs ")
    }
}

impl Observer for Commentator<'_> {
    fn started(&mut self, _: &RunState, task: &Task) -> Result<()> {
        self.check()?;
        let number = task.pair.game_number(task.leg);
        self.console.say(&format!("Started game {number} of {} ({})\n", self.scheduled_games, self.players(task)));
        Ok(())
    }

    fn finished(&mut self, _: &RunState, task: &Task, Played { outcome, details }: &Played) -> Result<()> {
        let (request, prepared) = (self.request, self.prepared);
        let trial = PlayedTrial { plan: &prepared.plan, pair: &task.pair, leg: task.leg, outcome, details };
        let played = trial.chess().context("the drop-in plays only chess")?;
        let ended = self.audit.check(&played)?;
        let mut text = String::new();
        if let Some(file) = &mut self.pgn {
            file.append(&pgn::pgn(&played, request, prepared)?)?;
            text.extend(file.checksum_line());
        }
        if let Some(file) = &mut self.epd {
            file.append(pgn::epd(&ended, request, prepared.setup.chess960).as_bytes())?;
        }
        self.note(&task.pair, task.leg, played.game.result);
        self.note_incident(&played);
        let (number, reason) = (played.trial.number(), pgn::reason(&played, request));
        text += &format!("Finished game {number} ({}): {} {{{reason}}}\n", self.players(task), played.game.result);
        let is_score_due = self.finished_games.is_multiple_of(request.reporting.score_interval)
            || self.finished_games == self.scheduled_games;
        if request.reporting.format == Tool::Cutechess && is_score_due {
            let [one, other] = task.pair.players;
            text += &self.results.score_line(&self.finished, [one.min(other), one.max(other)]);
        }
        self.console.say(&text);
        Ok(())
    }

    fn counted(&mut self, state: &RunState, Counted { pair, .. }: &Counted) -> Result<()> {
        if pair.place.pair.is_multiple_of(self.request.reporting.rating_interval) {
            self.report_standings(state);
        }
        self.check()
    }

    fn tick(&mut self, _: &RunState) {
        if !self.request.saving.only_at_end {
            self.save();
        }
    }

    fn warn(&mut self, warning: &str) {
        self.console.warn(warning);
    }
}
