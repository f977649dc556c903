//! What is known of a run. It changes only by the journal's records, so a replay arrives where the live run was.

mod core_time;
mod evaluations;
mod repeats;
mod replay;
mod standings;
mod workers;

use std::collections::VecDeque;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use core_time::CoreTime;
pub use evaluations::{Evaluations, Snapshot};
pub use replay::{Replayed, replay};
pub use standings::{PlayerStats, Standings};
use workers::Workers;

use super::{Extent, FileHash, Header, Record, Session, Status, TrialOutcome};
use crate::chess::uci::Setting;
use crate::plan::contest::screen::Decision;
use crate::plan::contest::{self, Contest, Counting, Extension, Generation, Milestone, Pair, Place, TimeCap};
use crate::plan::{Anchor, EngineSpec, Plan, Stage};
use crate::tuner::{Findings, Values};

/// Of warnings and of values that faulted, only the first few are kept for display.
const EXAMPLES_KEPT: usize = 50;
const ONLY_SCREENS_MERGE: &str = "only a run of many patches has merges";

pub struct RunState {
    /// The plan of the present stage. Only the conditions of a tune's verification and a screen's merges change.
    pub plan: Arc<Plan>,
    /// Each of these held for the stages below its number.
    earlier_plans: Vec<(usize, Arc<Plan>)>,
    pub contest: Box<dyn Contest>,
    pub window: u64,
    /// How many games or evaluations have been counted.
    pub trials: u64,
    /// How many of them ended in a fault.
    faults: u64,
    pub max_faults: Option<u64>,
    /// The standings of each stage, up to the last one that has handed out a pair.
    pub stages: Vec<Standings>,
    pub generations: Vec<Generation>,
    pub evaluations: Evaluations,
    pub faulty_values: Vec<FaultyValues>,
    pub workers: Workers,
    pub sessions: Vec<Session>,
    pub hashes: Vec<FileHash>,
    pub warnings: Vec<String>,
    /// The seconds of play over all sessions.
    pub elapsed: f64,
    /// When the latest fact was recorded, in seconds since 1970.
    pub updated: Option<f64>,
    /// The trials and the seconds of play at the start of this session, or of the stage if that is later.
    pace_origin: (u64, f64),
    pub core_time: CoreTime,
    /// This is the plan's, unless a report is given another.
    pub anchor: Option<Anchor>,
    pub status: Status,
    pub failure: Option<String>,
    /// Whether a running run is waiting for its turn, for a worker or for the merges of a screen.
    pub is_waiting: bool,
    /// Whether an interrupted run never recorded its end. Only a reader that finds no writer can tell.
    pub was_killed: bool,
    /// Whether the user has raised the budget, which from then on is in games even if the plan gave a time.
    pub is_extended: bool,
    /// How many pairs have been counted.
    pairs: u64,
    /// The pairs handed out and not yet counted, oldest first.
    in_flight: VecDeque<InFlight>,
}

pub struct FinishedTrial {
    pub leg: usize,
    pub outcome: TrialOutcome,
    pub details: Extent,
}

pub struct InFlight {
    pub pair: Arc<Pair>,
    /// The trial of each leg, once it has come back.
    pub trials: [Option<FinishedTrial>; 2],
}

pub struct Counted {
    pub pair: Arc<Pair>,
    pub trials: Vec<FinishedTrial>,
    /// What the pair decided about the patches of a screen.
    pub decisions: Vec<Decision>,
}

/// Values with which the engine or the objective failed in a tune.
pub struct FaultyValues {
    pub trial: u64,
    pub description: String,
    pub values: Values,
}

impl InFlight {
    pub fn missing_legs(&self) -> impl Iterator<Item = usize> {
        self.pair.legs().filter(|&leg| self.trials[leg].is_none())
    }
}

impl RunState {
    pub fn new(Header { plan, window, .. }: &Header) -> Self {
        let contest = contest::for_plan(plan, *window);
        Self {
            stages: vec![Standings::new(plan.players(contest.stage()).len())],
            plan: plan.clone(),
            earlier_plans: Vec::new(),
            contest,
            window: *window,
            trials: 0,
            faults: 0,
            max_faults: plan.max_faults,
            generations: Vec::new(),
            evaluations: Evaluations::default(),
            faulty_values: Vec::new(),
            workers: Workers::default(),
            sessions: Vec::new(),
            hashes: Vec::new(),
            warnings: Vec::new(),
            elapsed: 0.0,
            updated: None,
            pace_origin: (0, 0.0),
            core_time: CoreTime::default(),
            anchor: plan.tournament().and_then(|goal| goal.anchor.clone()),
            status: Status::Running,
            failure: None,
            is_waiting: false,
            was_killed: false,
            is_extended: false,
            pairs: 0,
            in_flight: VecDeque::new(),
        }
    }

    pub fn plan_of(&self, stage: Stage) -> &Plan {
        self.earlier_plans.iter().find(|(end, _)| stage.index < *end).map_or(&self.plan, |(_, plan)| plan)
    }

    /// The SHA-256 of an engine's program.
    pub fn program_hash(&self, engine: &EngineSpec) -> Option<&str> {
        self.hashes.iter().find(|hash| hash.name == engine.name).map(|hash| hash.sha256.as_str())
    }

    /// The seconds of play after which a test is undecided.
    pub fn time_cap(&self) -> Option<f64> {
        Some(self.contest.time_cap().time?.0.as_secs_f64())
    }

    /// The seconds of play that a tune was given, unless a budget of games has since taken their place.
    pub fn time_budget(&self) -> Option<f64> {
        Some(self.plan.tune().filter(|_| !self.is_extended)?.time?.0.as_secs_f64())
    }

    /// The trials of this session's part of the present stage, and the seconds of play that they took.
    pub fn recent_play(&self) -> (u64, f64) {
        (self.trials - self.pace_origin.0, self.elapsed - self.pace_origin.1)
    }

    pub fn check_faults(&self) -> Result<()> {
        let (faults, unit, most) = (self.faults, self.plan.unit(), self.max_faults.unwrap_or(u64::MAX));
        ensure!(
            faults <= most,
            "{faults} of the {unit}s ended in a fault, and --max-faults allows {most}; \
             the evidence is in the run's `faults` folder, and `resume` takes a higher --max-faults"
        );
        Ok(())
    }

    pub fn in_flight(&self) -> impl Iterator<Item = &InFlight> {
        self.in_flight.iter()
    }

    /// The stages that have standings, in order.
    pub fn played_stages(&self) -> impl Iterator<Item = (Stage, &Standings)> {
        self.contest.stages().iter().copied().zip(&self.stages)
    }

    /// The pair to hand out next, if the window and the contest allow one.
    pub fn next_pair(&self) -> Option<Pair> {
        if self.in_flight.len() as u64 >= self.window { None } else { self.contest.next(self.next_place()) }
    }

    fn next_place(&self) -> Place {
        match self.in_flight.back() {
            Some(InFlight { pair, .. }) => {
                Place { pair: pair.place.pair + 1, first_game: pair.game_number(pair.legs().end) }
            }
            None => Place { pair: self.pairs + 1, first_game: self.trials + 1 },
        }
    }

    /// Whether this trial is still wanted. It is not if it came back before, or if its pair is void.
    pub fn awaits(&self, pair: &Pair, leg: usize) -> bool {
        let found = self.index_of(pair.place.pair).map(|index| &self.in_flight[index]);
        found.is_some_and(|it| !self.contest.is_void(pair) && it.missing_legs().any(|missing| missing == leg))
    }

    fn index_of(&self, pair: u64) -> Option<usize> {
        usize::try_from(pair.checked_sub(self.pairs + 1)?).ok().filter(|&index| index < self.in_flight.len())
    }

    /// Returns the pair that the record counted, if it did. An error means that the record cannot be true.
    pub fn apply(&mut self, record: Record) -> Result<Option<Counted>> {
        match record {
            Record::Session(session) => self.begin_session(session),
            Record::Hashes(hashes) => self.hashes = hashes,
            Record::Pair(pair) => self.issue(pair.into())?,
            Record::Game { pair, leg, game, sheet } => self.receive(pair, leg, game.into(), sheet)?,
            Record::Evaluation { pair, leg, evaluation, output } => {
                self.receive(pair, leg, evaluation.into(), output)?
            }
            Record::SavedResult { pair, leg, result, hash } => {
                self.receive(pair, leg, TrialOutcome::SavedResult(result, hash), Extent::default())?;
            }
            Record::Counted { pair, milestone } => return self.count_again(pair, milestone.map(Into::into)).map(Some),
            Record::Data(games) => games.into_records().try_for_each(|record| self.apply(record).map(drop))?,
            Record::Positions(positions) => {
                self.contest.self_play_mut().context("only `data` counts positions")?.add_positions(positions);
            }
            Record::Tuned(findings) => self.begin_verification(findings.into())?,
            Record::Merges { engines, hashes } => {
                self.contest.screen_mut().context(ONLY_SCREENS_MERGE)?.accept_merges();
                (self.plan, self.hashes) = (Arc::new(self.plan.with_merges(&engines)), hashes);
            }
            Record::Conflict(conflict) => {
                self.plan.check_patches(conflict.patches)?;
                self.contest.screen_mut().context(ONLY_SCREENS_MERGE)?.add_conflict(conflict);
                self.drop_void_pairs();
            }
            Record::Budget(games) => {
                self.contest.raise_budget(games);
                self.is_extended = true;
                self.drop_void_pairs();
            }
            Record::Extension { games, verify, limit, further_limits, settings } => {
                let limits = limit.into_iter().chain(further_limits).collect();
                self.extend(&Extension { games, verify, limits }, settings.as_deref())?;
            }
            Record::OutOfTime => self.contest.set_time_cap(TimeCap { is_reached: true, ..self.contest.time_cap() }),
            Record::Time(time) => self.contest.set_time_cap(TimeCap::of(Some(time))),
            Record::MaxFaults(faults) => self.max_faults = Some(faults),
            Record::Pace(games) => self.contest.tuning_mut().into_iter().for_each(|it| it.follow_pace(games)),
            Record::Window(window) => {
                self.window = window;
                self.contest.tuning_mut().into_iter().for_each(|tuning| tuning.set_window(window));
            }
            Record::Joined(joined) => {
                self.core_time.note_worker();
                self.workers.join(joined);
            }
            Record::Elapsed(seconds) => {
                // The first release recorded no clock, so the time of play has to stand in for it.
                self.updated = self.updated.map(|updated| updated + seconds - self.elapsed);
                self.elapsed = seconds;
            }
            Record::Clock(seconds) => self.updated = Some(seconds as f64),
            Record::Waiting(is_waiting) => self.is_waiting = is_waiting,
            Record::Warning(warning) if self.warnings.len() < EXAMPLES_KEPT => self.warnings.push(warning),
            Record::Warning(_) => {}
            Record::End { status, reason } => (self.status, self.failure) = (status, reason),
        }
        Ok(None)
    }

    fn begin_session(&mut self, session: Session) {
        self.core_time.begin_session(&session, &self.plan, self.elapsed);
        (self.status, self.failure, self.is_waiting) = (Status::Running, None, false);
        (self.updated, self.pace_origin) = (Some(session.started as f64), (self.trials, self.elapsed));
        self.sessions.push(session);
        self.contest.begin_session();
        self.drop_void_pairs();
    }

    fn issue(&mut self, pair: Pair) -> Result<()> {
        let (players, parameters) = (self.plan.players(pair.stage).len(), self.plan.parameters().len());
        let is_current = pair.stage == self.contest.stage() && !self.contest.is_void(&pair);
        ensure!(pair.place == self.next_place() && is_current, "the pair is out of turn");
        self.plan.check_patches(pair.patches.iter().flat_map(|patches| patches.seats.concat()))?;
        ensure!(pair.players.iter().all(|&player| player < players), "the pair names an unknown player");
        ensure!((0..2).all(|seat| pair.values(seat).map_or(0, |it| it.len()) == parameters), "the pair lacks values");
        self.contest.issue(&pair);
        if pair.stage.index >= self.stages.len() {
            self.pace_origin = (self.trials, self.elapsed);
        }
        let begun = self.contest.stages().iter().skip(self.stages.len());
        self.stages.extend(begun.map(|&stage| Standings::new(self.plan.players(stage).len())));
        self.in_flight.push_back(InFlight { pair: Arc::new(pair), trials: [None, None] });
        Ok(())
    }

    fn receive(&mut self, pair: u64, leg: usize, outcome: TrialOutcome, details: Extent) -> Result<()> {
        let index = self.index_of(pair).context("the game's pair is not in flight")?;
        let in_flight = &mut self.in_flight[index];
        ensure!(in_flight.missing_legs().any(|missing| missing == leg), "the game was not awaited");
        in_flight.trials[leg] = Some(FinishedTrial { leg, outcome, details });
        Ok(())
    }

    fn begin_verification(&mut self, findings: Findings) -> Result<()> {
        self.check_findings(&findings)?;
        let tuning = self.contest.tuning_mut().filter(|tuning| !tuning.is_verifying() && self.in_flight.is_empty());
        tuning.context("tuning cannot end here")?.begin_verification(findings);
        Ok(())
    }

    fn extend(&mut self, extension: &Extension, settings: Option<&[Setting]>) -> Result<()> {
        self.contest.tuning_mut().context("only a tune has a verification")?.extend(extension);
        if !extension.limits.is_empty() {
            let plan = Arc::new(self.plan.verified_at(&extension.limits, settings));
            self.earlier_plans.push((self.stages.len(), std::mem::replace(&mut self.plan, plan)));
        }
        self.is_extended |= extension.games.is_some();
        self.drop_void_pairs();
        Ok(())
    }

    fn check_findings(&self, findings: &Findings) -> Result<()> {
        let parameters = self.plan.parameters().len();
        ensure!([findings.best.len(), findings.parameters.len()] == [parameters; 2], "the findings lack values");
        Ok(())
    }

    /// Counts the oldest pair if its trials are in, and returns the record that says so.
    pub fn count_next(&mut self) -> Option<(Counted, Record)> {
        // A test that ran out of time can be given a cap of games that ends among its pairs in flight.
        if self.contest.is_finished() {
            return None;
        }
        let (counted, milestone) = self.count(Counting::Live)?;
        Some((counted, Record::Counted { pair: self.pairs, milestone: milestone.map(Into::into) }))
    }

    fn count_again(&mut self, pair: u64, milestone: Option<Milestone>) -> Result<Counted> {
        ensure!(pair == self.pairs + 1, "pair {pair} is not the next to be counted");
        match &milestone {
            Some(Milestone::Generation(generation)) => self.check_findings(&generation.findings)?,
            Some(Milestone::Decisions(all)) => self.plan.check_patches(all.iter().flat_map(|it| it.patches()))?,
            Some(Milestone::Verdict(_)) | None => {}
        }
        Ok(self.count(Counting::Replay(milestone)).context("the pair lacks a game")?.0)
    }

    fn count(&mut self, counting: Counting) -> Option<(Counted, Option<Milestone>)> {
        let InFlight { pair, trials } = self.in_flight.pop_front_if(|oldest| oldest.missing_legs().next().is_none())?;
        let trials: Vec<FinishedTrial> = trials.into_iter().flatten().collect();
        let outcomes: Vec<&TrialOutcome> = trials.iter().map(|trial| &trial.outcome).collect();
        let results: Vec<_> = trials.iter().map(|trial| trial.outcome.result(trial.leg)).collect();
        self.pairs += 1;
        self.trials += trials.len() as u64;
        self.faults += results.iter().filter(|result| result.faulty_seat.is_some()).count() as u64;
        self.note_faulty_values(&pair, &trials);
        self.workers.add(&pair, &outcomes);
        self.core_time.add_workers_games(&self.plan, &pair, &outcomes);
        let standings = &mut self.stages[pair.stage.index];
        match self.plan.objective() {
            Some(setup) => self.evaluations.add(setup.direction, &pair, &results),
            None if self.plan.data().is_some() => standings.add_self_play(&pair, &outcomes),
            None => standings.add(&pair, &outcomes),
        }
        let milestone = self.contest.count(&pair, &results, standings.head_to_head(), counting);
        if let Some(Milestone::Generation(generation)) = &milestone {
            self.generations.push(generation.clone());
            self.evaluations.end_generation(self.trials);
        }
        self.drop_void_pairs();
        let decisions = if let Some(Milestone::Decisions(all)) = &milestone { all.clone() } else { Vec::new() };
        Some((Counted { pair, trials, decisions }, milestone))
    }

    fn note_faulty_values(&mut self, pair: &Pair, trials: &[FinishedTrial]) {
        let faults = trials.iter().filter_map(|FinishedTrial { leg, outcome, .. }| {
            let values = pair.values(outcome.result(*leg).faulty_seat?)?.clone();
            Some(FaultyValues { trial: pair.game_number(*leg), description: outcome.describe_fault()?, values })
        });
        self.faulty_values.extend(faults.take(EXAMPLES_KEPT - self.faulty_values.len()));
    }

    /// What was in flight when a stage or a round ended depends on the window, so it must leave no trace.
    fn drop_void_pairs(&mut self) {
        if self.in_flight.front().is_some_and(|oldest| self.contest.is_void(&oldest.pair)) {
            self.in_flight.clear();
        }
    }
}
