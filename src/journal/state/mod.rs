//! What is known of a run. It changes only by the journal's records, so a replay arrives where the live run was.

mod evaluations;
mod replay;
mod standings;
mod workers;

use std::collections::VecDeque;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
pub use evaluations::{Evaluations, Snapshot};
pub use replay::{Replayed, replay};
pub use standings::{PlayerStats, Standings};
use workers::Workers;

use crate::chess::Game;
use crate::journal::{FileHash, GameRecord, Header, Record, Session, Status};
use crate::plan::Plan;
use crate::plan::contest::{Contest, Milestone, Occasion, Pair, Place};
use crate::tuner::{Generation, Values};

/// Of warnings and of values that faulted, only the first few are kept for display.
const EXAMPLES_KEPT: usize = 50;

pub struct RunState {
    pub plan: Arc<Plan>,
    pub contest: Contest,
    pub window: u64,
    /// The games counted.
    pub games: u64,
    /// One for each stage that has begun.
    pub stages: Vec<Standings>,
    pub generations: Vec<Generation>,
    /// Of an objective, whose evaluations are counted as games.
    pub evaluations: Evaluations,
    pub faulty_values: Vec<FaultyValues>,
    pub workers: Workers,
    pub sessions: Vec<Session>,
    pub hashes: Vec<FileHash>,
    pub warnings: Vec<String>,
    /// Seconds of play.
    pub elapsed: f64,
    pub status: Status,
    pub failure: Option<String>,
    /// Whether the budget is in games by now, although the plan gave a time.
    pub is_extended: bool,
    /// The pairs counted.
    pairs: u64,
    /// The pairs handed out and not yet counted, oldest first.
    in_flight: VecDeque<InFlight>,
}

pub struct InFlight {
    pub pair: Arc<Pair>,
    /// By leg.
    pub games: [Option<GameRecord>; 2],
}

pub struct Counted {
    pub pair: Arc<Pair>,
    /// By leg.
    pub games: Vec<GameRecord>,
}

/// Values with which the engine misbehaved in a tune.
pub struct FaultyValues {
    pub game: u64,
    pub description: String,
    pub values: Values,
}

impl InFlight {
    pub fn missing_legs(&self) -> impl Iterator<Item = usize> {
        self.pair.legs().filter(|&leg| self.games[leg].is_none())
    }
}

impl RunState {
    pub fn new(Header { plan, window, .. }: &Header) -> Self {
        Self {
            plan: plan.clone(),
            contest: Contest::new(plan, *window),
            window: *window,
            games: 0,
            stages: vec![Standings::new(plan.players(0).len())],
            generations: Vec::new(),
            evaluations: Evaluations::default(),
            faulty_values: Vec::new(),
            workers: Workers::default(),
            sessions: Vec::new(),
            hashes: Vec::new(),
            warnings: Vec::new(),
            elapsed: 0.0,
            status: Status::Running,
            failure: None,
            is_extended: false,
            pairs: 0,
            in_flight: VecDeque::new(),
        }
    }

    pub fn in_flight(&self) -> impl Iterator<Item = &InFlight> {
        self.in_flight.iter()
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
            None => Place { pair: self.pairs + 1, first_game: self.games + 1 },
        }
    }

    /// Whether this game is still wanted. It is not if it came back before, or if its stage has ended.
    pub fn awaits(&self, pair: &Pair, leg: usize) -> bool {
        let found = self.index_of(pair.place.pair).map(|index| &self.in_flight[index]);
        found.is_some_and(|it| it.pair.stage == pair.stage && it.missing_legs().any(|missing| missing == leg))
    }

    fn index_of(&self, pair: u64) -> Option<usize> {
        usize::try_from(pair.checked_sub(self.pairs + 1)?).ok().filter(|&index| index < self.in_flight.len())
    }

    /// Returns the pair that the record counted, if it did. An error means that the record cannot be true.
    pub fn apply(&mut self, record: Record) -> Result<Option<Counted>> {
        match record {
            Record::Session(session) => {
                self.sessions.push(session);
                (self.status, self.failure) = (Status::Running, None);
                self.contest.forgive();
            }
            Record::Hashes(hashes) => self.hashes = hashes,
            Record::Pair(pair) => self.issue(pair)?,
            Record::Game(record) => {
                let index = self.index_of(record.pair).context("the game's pair is not in flight")?;
                let (in_flight, leg) = (&mut self.in_flight[index], record.leg);
                ensure!(in_flight.missing_legs().any(|missing| missing == leg), "the game was not awaited");
                in_flight.games[leg] = Some(record);
            }
            Record::Counted { pair, milestone } => {
                ensure!(pair == self.pairs + 1, "pair {pair} is not the next to be counted");
                let (counted, _) = self.count(|_| Occasion::Replay(milestone)).context("the pair lacks a game")?;
                return Ok(Some(counted));
            }
            Record::Budget(games) => {
                self.contest.raise_budget(games);
                self.is_extended = true;
                self.drop_void_pairs();
            }
            Record::Pace(games) => self.with_tuning(|tuning| tuning.follow_pace(games)),
            Record::Window(window) => {
                self.window = window;
                self.with_tuning(|tuning| tuning.set_window(window));
            }
            Record::Joined(joined) => self.workers.join(joined),
            Record::Elapsed(seconds) => self.elapsed = seconds,
            Record::Warning(warning) if self.warnings.len() < EXAMPLES_KEPT => self.warnings.push(warning),
            Record::Warning(_) => {}
            Record::End { status, reason } => (self.status, self.failure) = (status, reason),
        }
        Ok(None)
    }

    fn with_tuning(&mut self, change: impl FnOnce(&mut crate::plan::contest::Tuning)) {
        if let Contest::Tuning(tuning) = &mut self.contest {
            change(tuning);
        }
    }

    fn issue(&mut self, pair: Arc<Pair>) -> Result<()> {
        let (players, parameters) = (self.plan.players(pair.stage).len(), self.plan.parameters().len());
        ensure!(pair.place == self.next_place() && pair.stage == self.contest.stage(), "the pair is out of turn");
        ensure!(pair.players.iter().all(|&player| player < players), "the pair names an unknown player");
        ensure!((0..2).all(|seat| pair.values(seat).map_or(0, |it| it.len()) == parameters), "the pair lacks values");
        self.contest.issue(&pair);
        let begun = self.stages.len()..=pair.stage;
        self.stages.extend(begun.map(|stage| Standings::new(self.plan.players(stage).len())));
        self.in_flight.push_back(InFlight { pair, games: [None, None] });
        Ok(())
    }

    /// Counts the oldest pair if its games are in, and returns the record that says so.
    pub fn count_next(&mut self) -> Option<(Counted, Record)> {
        let (counted, milestone) = self.count(|standings| Occasion::Live(standings.head_to_head().counts()))?;
        Some((counted, Record::Counted { pair: self.pairs, milestone }))
    }

    fn count(&mut self, occasion: impl FnOnce(&Standings) -> Occasion) -> Option<(Counted, Option<Milestone>)> {
        let InFlight { pair, games } = self.in_flight.pop_front_if(|oldest| oldest.missing_legs().next().is_none())?;
        let records: Vec<GameRecord> = games.into_iter().flatten().collect();
        let games: Vec<&Game> = records.iter().map(|record| &record.game).collect();
        self.pairs += 1;
        self.games += games.len() as u64;
        self.note_faulty_values(&pair, &games);
        self.workers.add(&pair, &games);
        let standings = &mut self.stages[pair.stage];
        match self.plan.objective() {
            Some(setup) => self.evaluations.add(setup.direction, &pair, &games),
            None => standings.add(&pair, &games),
        }
        let milestone = self.contest.count(&pair, &games, occasion(standings));
        if let Some(Milestone::Generation { generation, .. }) = &milestone {
            self.generations.push(generation.clone());
            self.evaluations.end_generation(self.games);
        }
        self.drop_void_pairs();
        Some((Counted { pair, games: records }, milestone))
    }

    fn note_faulty_values(&mut self, pair: &Pair, games: &[&Game]) {
        let faults = games.iter().enumerate().filter_map(|(leg, game)| {
            let values = pair.values(Pair::culprit(leg, game)?)?.clone();
            Some(FaultyValues { game: pair.game_number(leg), description: game.describe_fault()?, values })
        });
        self.faulty_values.extend(faults.take(EXAMPLES_KEPT - self.faulty_values.len()));
    }

    /// What was in flight when a stage ended depends on the window, so it must leave no trace.
    fn drop_void_pairs(&mut self) {
        if self.in_flight.front().is_some_and(|oldest| oldest.pair.stage != self.contest.stage()) {
            self.in_flight.clear();
        }
    }
}
