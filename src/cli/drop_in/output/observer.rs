//! The observer of a match: it prints and writes games as they finish, and prints standings as they are counted.

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, bail};

use super::files::GameFile;
use super::{Console, game_checks, pgn};
use crate::chess::{Side, Termination};
use crate::cli::drop_in::grammar::Tool;
use crate::cli::drop_in::prepare::PreparedMatch;
use crate::cli::drop_in::saved_match::{self, SavedMatch};
use crate::journal::state::{Counted, RunState};
use crate::journal::{Status, TrialOutcome};
use crate::plan::contest::Pair;
use crate::platform::paste_command;
use crate::report::{PlayedGame, PlayedTrial};
use crate::run::Observer;
use crate::stats::{Crosstable, Tally};
use crate::text::format_hms;
use crate::trial::{Played, Task};

pub struct MatchObserver<'a> {
    prepared: &'a PreparedMatch,
    console: &'a Console,
    /// These players have had their one warning of a move without a score.
    warned_of_no_score: HashSet<usize>,
    pgn: Option<GameFile>,
    epd: Option<GameFile>,
    saved: SavedMatch,
    save_to: Option<PathBuf>,
    has_unsaved_games: bool,
    /// This has every finished game, counted or not, because callers match each `Score of` line to the game before it.
    finished: Crosstable,
    finished_games: u64,
    scheduled_games: u64,
    /// How many games the last printed standings covered.
    reported_games: Option<u64>,
    faults_by_player: Vec<FaultCounts>,
    /// The game whose crash ends a match without `-recover`. The match ends once that game is recorded.
    fatal_game: Option<u64>,
    began: Instant,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct FaultCounts {
    time_losses: u64,
    crashes: u64,
}

impl<'a> MatchObserver<'a> {
    pub fn new(prepared: &'a PreparedMatch, console: &'a Console, saved: SavedMatch, state: &RunState) -> Result<Self> {
        let request = &prepared.request;
        let mut pgn = request.pgn.file.as_ref().map(|file| GameFile::open(file, "pgn", &saved)).transpose()?;
        pgn.iter_mut().filter(|_| request.pgn.prints_checksum).try_for_each(GameFile::keep_checksum)?;
        let players = prepared.setup.engines.len();
        let pairings = prepared.goal.pairings(players).len() as u64;
        let mut observer = Self {
            prepared,
            console,
            warned_of_no_score: HashSet::new(),
            pgn,
            epd: request.epd.as_ref().map(|file| GameFile::open(file, "epd", &saved)).transpose()?,
            saved,
            save_to: saved_match::save_path(request),
            has_unsaved_games: true,
            finished: state.stages[0].crosstable.clone(),
            finished_games: state.trials,
            scheduled_games: state.contest.budget().unwrap_or_default().saturating_mul(pairings),
            reported_games: None,
            faults_by_player: vec![FaultCounts::default(); players],
            fatal_game: None,
            began: Instant::now(),
        };
        for in_flight in state.in_flight() {
            in_flight
                .trials
                .iter()
                .flatten()
                .for_each(|trial| observer.add_result(&in_flight.pair, trial.leg, &trial.outcome));
        }
        let kept = observer.save_to.as_deref().map(SavedMatch::make_way).transpose()?.flatten();
        kept.iter().for_each(|warning| console.notice(warning));
        Ok(observer)
    }

    /// Prints the end of the output, and says whether all went well.
    pub fn conclude(mut self, state: &RunState) -> bool {
        self.save();
        if state.contest.is_finished() {
            self.report_final_standings(state);
        }
        let failure = state.failure.clone().or_else(|| self.check_may_continue().err().map(|error| error.to_string()));
        failure.iter().for_each(|failure| self.console.error(failure));
        if self.prepared.request.reporting.format == Tool::Fastchess {
            self.report_faults();
        }
        if !state.contest.is_finished() {
            let program = self.prepared.command.first().map_or("highlander", String::as_str);
            let advice = self.save_to.as_ref().map(|path| {
                let command = paste_command([program, "-config", &format!("file={}", path.display())]);
                format!(" To resume the tournament, run: {command}")
            });
            self.console.print(&format!("Tournament was interrupted.{}\n", advice.unwrap_or_default()));
        }
        self.console.print("Finished match\n");
        if self.prepared.request.tool == Tool::Fastchess {
            let time = format_hms(self.began.elapsed().as_secs());
            self.console.print(&format!("Total Time: {time} (hours:minutes:seconds)\n\n"));
        }
        state.status == Status::Finished && failure.is_none()
    }

    fn report_final_standings(&mut self, state: &RunState) {
        // Games that finished early but are scheduled after a test's verdict do not count, so the score is corrected.
        if self.prepared.request.reporting.format == Tool::Cutechess && self.finished_games > state.trials {
            self.console.print(&self.prepared.score_line(&state.stages[0].crosstable, [0, 1]));
            self.reported_games = None;
        }
        self.report_standings(state);
        let repeats = state.stages[0].repeated_games();
        if repeats > 0 {
            self.console.notice(&format!(
                "{repeats} games only repeat earlier ones, so the Elo and the LLR leave them out; use a larger book"
            ));
        }
        let verdict = state.contest.outcome();
        if let Some(line) = verdict.and_then(|verdict| self.prepared.verdict_line(verdict, repeats > 0)) {
            self.console.print(&line);
        }
    }

    fn report_standings(&mut self, state: &RunState) {
        if self.reported_games.replace(state.trials) != Some(state.trials) {
            self.console.print(&self.prepared.standings(&state.stages[0]));
        }
    }

    fn report_faults(&self) {
        let players = self.prepared.setup.engines.iter().zip(&self.faults_by_player);
        let text: String = players
            .filter(|(_, faults)| **faults != FaultCounts::default())
            .map(|(it, FaultCounts { time_losses, crashes })| {
                format!("Player: {}\n  Timeouts: {time_losses}\n  Crashed: {crashes}\n", it.name)
            })
            .collect();
        if !text.is_empty() {
            self.console.print(&format!("\n{text}\n"));
        }
    }

    fn add_result(&mut self, pair: &Pair, leg: usize, outcome: &TrialOutcome) {
        let Some(result) = outcome.game_result() else { return };
        self.finished.add(pair.players[0], pair.players[1], Tally::of_game(Pair::outcome(leg, result)));
        self.finished_games += 1;
        let hash = outcome.game_hash().filter(|_| self.prepared.request.sprt.is_some());
        self.saved.set_result(pair.game_number(leg), result, hash);
        self.has_unsaved_games = true;
    }

    fn count_fault(&mut self, played: &PlayedGame) {
        let Some(fault) = &played.game.fault else { return };
        let faults = &mut self.faults_by_player[played.trial.player(fault.side)];
        match played.game.termination {
            Termination::TimeForfeit => faults.time_losses += 1,
            Termination::Crash | Termination::Stall => {
                faults.crashes += 1;
                if !self.prepared.request.execution.recovers {
                    self.fatal_game.get_or_insert(played.trial.number());
                }
            }
            _ => {}
        }
    }

    fn check_may_continue(&self) -> Result<()> {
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
            self.console.notice(&format!("The match cannot be resumed: {error:#}"));
            self.save_to = None;
        }
        self.has_unsaved_games = false;
    }

    /// Returns `A vs B`, with White first.
    fn players(&self, Task { pair, leg, .. }: &Task) -> String {
        [Side::White, Side::Black].map(|side| &*self.prepared.setup.engine(pair.player(*leg, side)).name).join(" vs ")
    }
}

impl Observer for MatchObserver<'_> {
    fn started(&mut self, _: &RunState, task: &Task) -> Result<()> {
        self.check_may_continue()?;
        let number = task.pair.game_number(task.leg);
        self.console.print(&format!("Started game {number} of {} ({})\n", self.scheduled_games, self.players(task)));
        Ok(())
    }

    fn finished(&mut self, state: &RunState, task: &Task, Played { outcome, details }: &Played) -> Result<()> {
        let (request, prepared) = (&self.prepared.request, self.prepared);
        let trial = PlayedTrial { plan: &state.plan, pair: &task.pair, leg: task.leg, outcome, details };
        let played = trial.chess().context("the drop-in plays only chess")?;
        let ended = game_checks::check(&played, prepared, self.console, &mut self.warned_of_no_score)?;
        let mut text = String::new();
        if let Some(file) = &mut self.pgn {
            file.append(&pgn::pgn(&played, prepared)?)?;
            text.extend(file.checksum_line());
        }
        if let Some(file) = &mut self.epd {
            file.append(pgn::epd(&ended, prepared).as_bytes())?;
        }
        self.add_result(&task.pair, task.leg, outcome);
        self.count_fault(&played);
        let (number, reason) = (played.trial.number(), pgn::reason(&played, request));
        text += &format!("Finished game {number} ({}): {} {{{reason}}}\n", self.players(task), played.game.result);
        let is_score_due = self.finished_games.is_multiple_of(request.reporting.score_interval)
            || self.finished_games == self.scheduled_games;
        if request.reporting.format == Tool::Cutechess && is_score_due {
            let [one, other] = task.pair.players;
            text += &self.prepared.score_line(&self.finished, [one.min(other), one.max(other)]);
        }
        self.console.print(&text);
        Ok(())
    }

    fn counted(&mut self, state: &RunState, Counted { pair, .. }: &Counted) -> Result<()> {
        if pair.place.pair.is_multiple_of(self.prepared.request.reporting.rating_interval) {
            self.report_standings(state);
        }
        self.check_may_continue()
    }

    fn tick(&mut self, _: &RunState) {
        if !self.prepared.request.saving.only_at_end {
            self.save();
        }
    }

    fn warn(&mut self, warning: &str) {
        self.console.warn(warning);
    }

    fn advise(&mut self, advice: &str) {
        self.console.notice(advice);
    }
}
