//! A tuner whose state is never stored. A replay rebuilds it by telling it the recorded results again.
//!
//! That works as long as it proposes the values that the journal records. If it does not, the run was played by
//! another release's tuner, or with another mathematical library. The tuner is then dropped, and a new one goes on from
//! the last recorded champion.

use std::collections::VecDeque;

use crate::plan::contest::{Counting, Generation, Milestone, Pair, Score, TrialResult};
use crate::plan::{Direction, Plan, TunePlan};
use crate::tuner::{Findings, Method, Parameter, Proposal, Tuner, Values};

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
    method: Method,
    parameters: Vec<Parameter>,
    direction: Option<Direction>,
    seed: u64,
    window: u64,
}

impl ResumableTuner {
    pub fn new(plan: &Plan, tune: &TunePlan, pairs: u64, window: u64) -> Self {
        let tuner = Tuner::new(&tune.method, tune.parameters.clone(), plan.seed, pairs, window);
        Self {
            recorded: tuner.findings(),
            tuner: Some(tuner),
            in_flight: VecDeque::new(),
            proposed: 0,
            counted: 0,
            inherited: None,
            method: tune.method.clone(),
            parameters: tune.parameters.clone(),
            direction: plan.objective().map(|setup| setup.direction),
            seed: plan.seed,
            window,
        }
    }

    pub fn propose(&self) -> Option<[Values; 2]> {
        self.tuner.as_ref()?.propose().map(|proposal| [proposal.first, proposal.second])
    }

    pub fn issue(&mut self, [first, second]: &[Values; 2]) {
        let own = self.tuner.as_ref().and_then(Tuner::propose).filter(|it| it.first == *first && it.second == *second);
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
                self.tuner.as_mut()?.count(&proposal?, one.points() + two.points() - 1.0)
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
        if let Method::Elitist(settings) = &mut self.method
            && fitness > settings.start_fitness
        {
            settings.start_fitness = fitness;
            self.recorded.best.clone_from(values);
        }
    }

    pub fn is_dropped(&self) -> bool {
        self.tuner.is_none()
    }

    /// Starts a new tuner from the last recorded champion, and lets it propose this many pairs.
    pub fn replace(&mut self, pairs: u64) {
        let starts = self.parameters.iter().zip(self.recorded.best.iter());
        let parameters = starts.map(|(it, &value)| Parameter { start: value.clamp(it.min, it.max), ..it.clone() });
        self.tuner = Some(Tuner::new(&self.method, parameters.collect(), self.seed, pairs, self.window));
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
        Findings { generations: self.recorded.generations, restarts, ..findings }
    }
}
