//! A tuner whose state is never stored. A replay rebuilds it by telling it the recorded results again.
//!
//! That works as long as it proposes the values that the journal records. If it does not, the run was played by
//! another release's tuner, or with another mathematical library. The tuner is then dropped, and a new one goes on from
//! the recorded games or, if its method cannot learn from those, from the last recorded champion.

use std::collections::VecDeque;

use super::frozen::ActiveParameters;
use crate::plan::contest::{Counting, Generation, Milestone, Pair, Score, TrialResult};
use crate::plan::{Direction, Plan, TunePlan};
use crate::tuner::{EarlierTune, Findings, GameSums, Method, Proposal, Tuner, Values};

pub(super) struct ResumableTuner {
    /// It is `None` from the first recorded pair that it would not have proposed, until it is replaced.
    tuner: Option<Tuner>,
    /// The proposals in flight, oldest first. Those that an earlier tuner made are `None`.
    in_flight: VecDeque<Option<Proposal>>,
    /// How many pairs the present tuner has proposed.
    proposed: u64,
    /// How many pairs of all tuners were counted.
    counted: u64,
    /// The findings of the last generation that ended.
    recorded: Findings,
    /// The findings that the present tuner took over from an earlier one.
    inherited: Option<Findings>,
    /// The games of all tuners.
    games: GameSums,
    plan: TunePlan,
    active: ActiveParameters,
    direction: Option<Direction>,
    seed: u64,
    window: u64,
}

impl ResumableTuner {
    pub fn new(plan: &Plan, tune: &TunePlan, pairs: u64, window: u64) -> Self {
        let active = ActiveParameters::of(tune);
        let tuner = new_tuner(tune, &active, plan.seed, pairs, window);
        Self {
            recorded: reported(tune, &active, tuner.findings()),
            tuner: Some(tuner),
            in_flight: VecDeque::new(),
            proposed: 0,
            counted: 0,
            inherited: None,
            games: GameSums::new(tune.parameters.len()),
            plan: tune.clone(),
            active,
            direction: plan.objective().map(|setup| setup.direction),
            seed: plan.seed,
            window,
        }
    }

    pub fn propose(&self) -> Option<[Values; 2]> {
        self.tuner.as_ref()?.propose().map(|proposal| self.values_of(&proposal))
    }

    fn values_of(&self, proposal: &Proposal) -> [Values; 2] {
        [&proposal.first, &proposal.second].map(|values| self.active.all_values(values))
    }

    pub fn issue(&mut self, values: &[Values; 2]) {
        let own = self.tuner.as_ref().and_then(Tuner::propose).filter(|it| self.values_of(it) == *values);
        match (&mut self.tuner, &own) {
            (Some(tuner), Some(proposal)) => tuner.issue(proposal),
            _ => self.tuner = None,
        }
        self.proposed += 1;
        self.in_flight.push_back(own);
    }

    /// Counts the oldest proposal. In a replay the journal says whether that ended a generation, and not the tuner.
    pub fn count(&mut self, pair: &Pair, results: &[TrialResult], counting: Counting) -> Option<Milestone> {
        self.counted += 1;
        let ended = self.tell(pair, results);
        let milestone = match counting {
            Counting::Replay(recorded) => recorded,
            Counting::Live => ended.map(|findings| {
                let findings = Findings { generations: self.recorded.generations + 1, ..self.in_whole_run(findings) };
                Milestone::Generation(Generation { pairs: self.counted, findings })
            }),
        };
        if let Some(Milestone::Generation(generation)) = &milestone {
            self.recorded.clone_from(&generation.findings);
        }
        milestone
    }

    fn tell(&mut self, pair: &Pair, results: &[TrialResult]) -> Option<Findings> {
        let proposal = self.in_flight.pop_front().flatten();
        match [results.first()?.score, results.get(1)?.score] {
            [Score::Game(one), Score::Game(two)] => {
                let score = one.points() + two.points() - 1.0;
                // Two players that both fault tie, which says nothing of their values.
                if score != 0.0 || results.iter().any(|result| result.faulty_seat.is_none()) {
                    self.games.add([pair.values(0)?, pair.values(1)?], score);
                }
                self.tuner.as_mut()?.count(&proposal?, score)
            }
            [Score::Value(one), Score::Value(two)] => {
                let fitness = [one, two].map(|value| Some(self.direction?.fitness(value?)));
                for (values, fitness) in (0..2).filter_map(|seat| pair.values(seat).zip(fitness[seat])) {
                    self.note_fitness(values, fitness);
                }
                self.tuner.as_mut()?.count_fitness(&proposal?, fitness)
            }
            _ => None,
        }
    }

    /// The elitist method's champion is the fittest so far, and a new tuner that starts there needs that fitness.
    fn note_fitness(&mut self, values: &Values, fitness: f64) {
        if let Method::Elitist(settings) = &mut self.plan.method
            && fitness > settings.start_fitness
        {
            settings.start_fitness = fitness;
            self.recorded.best.clone_from(values);
        }
    }

    pub fn is_dropped(&self) -> bool {
        self.tuner.is_none()
    }

    pub fn games(&self, result: &Values, is_at_next_limit: bool) -> EarlierTune {
        self.games.earlier_tune(&Values::start(&self.plan.parameters), result, is_at_next_limit)
    }

    /// Starts a new tuner where the recorded ones have left off, and lets it propose this many pairs.
    pub fn replace(&mut self, pairs: u64) {
        let (mut plan, champion) = (self.plan.clone(), &self.recorded.best);
        match self.games(champion, true) {
            games if games.pairs > 0 && plan.method.has_model() => plan.earlier.push(games),
            _ => plan
                .parameters
                .iter_mut()
                .zip(champion.iter())
                .for_each(|(it, value)| it.start = value.clamp(it.min, it.max)),
        }
        self.tuner = Some(new_tuner(&plan, &self.active, self.seed, pairs, self.window));
        self.in_flight.iter_mut().for_each(|proposal| *proposal = None);
        (self.proposed, self.inherited) = (0, Some(self.recorded.clone()));
    }

    /// Lets the tuner propose this many more pairs.
    pub fn allow(&mut self, pairs: u64) {
        self.tuner.iter_mut().for_each(|tuner| tuner.set_budget(self.proposed + pairs));
    }

    pub fn set_window(&mut self, window: u64) {
        self.window = window;
        self.tuner.iter_mut().for_each(|tuner| tuner.set_window(window));
    }

    pub fn is_finished(&self) -> bool {
        self.tuner.as_ref().is_some_and(Tuner::is_finished)
    }

    /// A tuner that took over knows less than the journal does until it has ended a generation.
    pub fn findings(&self) -> Findings {
        let is_informed = self.inherited.as_ref().is_none_or(|it| it.generations < self.recorded.generations);
        let tuner = self.tuner.as_ref().filter(|_| is_informed);
        tuner.map_or_else(|| self.recorded.clone(), |tuner| self.in_whole_run(tuner.findings()))
    }

    /// Makes the present tuner's counts of generations and restarts include those of earlier tuners.
    fn in_whole_run(&self, findings: Findings) -> Findings {
        let restarts = findings.restarts.saturating_add(self.inherited.as_ref().map_or(0, |it| it.restarts));
        Findings { generations: self.recorded.generations, restarts, ..reported(&self.plan, &self.active, findings) }
    }
}

fn new_tuner(plan: &TunePlan, active: &ActiveParameters, seed: u64, pairs: u64, window: u64) -> Tuner {
    let parameters = active.among(&plan.parameters);
    // If all are frozen, there is nothing for the classic method to choose from.
    let method = if parameters.is_empty() { &Method::default() } else { &plan.method };
    Tuner::new(method, parameters, seed, pairs, window).after(&active.in_games(&plan.earlier))
}

/// Adds the frozen parameters to a tuner's findings, and keeps only the minimal changes if the plan asks for that.
fn reported(plan: &TunePlan, active: &ActiveParameters, findings: Findings) -> Findings {
    let findings = active.all_findings(findings);
    if plan.is_minimal { findings.with_minimal_values(&plan.parameters) } else { findings }
}
