use std::collections::VecDeque;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::plan::parameters::ParameterFormat;
use crate::plan::{ChessSetup, EngineSpec, StageKind, Subject, TournamentPlan, TunePlan};
use crate::stats::{Model, Outcome, Sprt};
use crate::tuner::{Kind, Method, Parameter, Values};

pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

fn plan(goal: Goal, subject: Subject) -> Plan {
    let (concurrency, window, fault_limit) = (Some(1), Some(4), Some(6));
    Plan { command: Vec::new(), seed: 1, goal, subject, concurrency, window, affinity: false, fault_limit }
}

fn tournament(engines: usize, goal: TournamentPlan) -> Plan {
    let setup = ChessSetup { engines: vec![EngineSpec::default(); engines], ..ChessSetup::default() };
    plan(Goal::Tournament(goal), Subject::Chess(setup))
}

/// A tune of the three weights of Connect Four.
pub fn tune(games: u64) -> Plan {
    let weight = Parameter { name: "W".into(), kind: Kind::Integer, start: 10.0, min: -99.0, max: 99.0, gains: None };
    let (parameters, method, games, format) = (vec![weight; 3], Method::default(), Some(games), ParameterFormat::Toml);
    let tune = TunePlan { parameters, method, games, time: None, verify: None, openings: 999, format, reference: None };
    plan(Goal::Tune(tune), Subject::ConnectFour { depth: 1 })
}

fn game(outcome: Outcome, faulty_seat: Option<usize>) -> TrialResult {
    TrialResult { score: Score::Game(outcome), faulty_seat }
}

/// Plays until the contest ends or a player is broken, and returns the pairs that were counted. Both legs of a pair
/// get the result that `judge` gives it.
fn play(contest: &mut Contest, window: usize, mut judge: impl FnMut(&Pair) -> TrialResult) -> Vec<Pair> {
    let (mut in_flight, mut counted, mut counts) = (VecDeque::new(), Vec::new(), [0; 5]);
    while !contest.is_finished() && contest.broken_player().is_none() {
        let place = |earlier: usize| Place { pair: earlier as u64 + 1, first_game: 2 * earlier as u64 + 1 };
        while let Some(pair) = contest.next(place(counted.len() + in_flight.len())).filter(|_| in_flight.len() < window)
        {
            contest.issue(&pair);
            in_flight.push_back(pair);
        }
        let pair = in_flight.pop_front().expect("an unfinished contest has a pair to play");
        let result = judge(&pair);
        if let Score::Game(outcome) = result.score {
            counts[(4.0 * outcome.points()) as usize] += 1;
        }
        contest.count(&pair, &[result; 2], Counting::Live(Counts::Pairs(counts)));
        if let Some(findings) = contest.tuning().and_then(Tuning::due_result) {
            contest.tuning_mut().unwrap().begin_verification(findings);
        }
        if contest.stage() != pair.stage {
            (in_flight, counts) = Default::default();
        }
        counted.push(pair);
    }
    counted
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn every_pairing_plays_its_games_on_the_same_openings(engines in 2..6usize, pairs in 1..9u64, window in 1..30usize) {
        let goal = TournamentPlan { games: Some(2 * pairs), ..Default::default() };
        let played = play(&mut Contest::new(&tournament(engines, goal.clone()), 1), window, |_| game(Outcome::Draw, None));
        for pairing in goal.pairings(engines) {
            let openings: Vec<_> = played.iter().filter(|it| it.players == pairing).map(|it| it.opening).collect();
            prop_assert_eq!(openings, Vec::from_iter(0..pairs));
        }
    }

    #[test]
    fn a_staged_test_counts_the_same_pairs_with_any_window(
        outcomes in prop::collection::vec(prop::sample::select(vec![Outcome::Win, Outcome::Win, Outcome::Loss]), 7),
        window in 2..80usize,
    ) {
        let tests = vec![Sprt::new(0.0, 100.0, 0.05, 0.05, Model::Logistic).unwrap(); 2];
        let plan = tournament(2, TournamentPlan { games: Some(300), tests, ..Default::default() });
        let judge = |pair: &Pair| game(outcomes[pair.opening as usize % outcomes.len()], None);
        let [narrow, wide] = [1, window].map(|window| play(&mut Contest::new(&plan, 1), window, judge));
        prop_assert_eq!(narrow, wide);
    }

    #[test]
    fn a_tune_spends_its_budget_exactly_and_verifies_on_fresh_openings(
        pairs in 10..90u64, extension in 1..40u64, window in 1..20usize,
    ) {
        let mut contest = Contest::new(&tune(2 * pairs), window as u64);
        let played = play(&mut contest, window, |_| game(Outcome::Win, None));
        let (verifying, tuning): (Vec<_>, Vec<_>) = played.iter().partition(|pair| pair.stage.is_verification());
        prop_assert_eq!([played.len() as u64, verifying.len() as u64], [pairs, pairs / 10]);
        let best = contest.tuning().unwrap().findings().best;
        for pair in verifying {
            prop_assert!(tuning.iter().all(|tuned| tuned.opening != pair.opening));
            prop_assert_eq!(&pair.settings, &Some(Settings::Fixed([best.clone(), Values(vec![10.0; 3])])));
        }
        contest.raise_budget(2 * (pairs + extension));
        prop_assert_eq!(contest.stage(), Stage { index: 2, kind: StageKind::Tuning });
        prop_assert_eq!(play(&mut contest, window, |_| game(Outcome::Win, None)).len() as u64, extension);
    }
}

#[test]
fn only_a_player_that_faults_in_a_row_is_broken() {
    let mut contest = Contest::new(&tournament(3, TournamentPlan { games: Some(40), ..Default::default() }), 1);
    play(&mut contest, 1, |pair| game(Outcome::Win, (pair.players[1] == 2).then_some(1)));
    assert_eq!(contest.broken_player(), Some(2));
    contest.begin_session();
    assert_eq!(contest.broken_player(), None);
}

#[test]
fn faults_stop_a_tune_only_if_the_start_values_fault_too() {
    let [mut mutations_fault, mut all_fault] = [(); 2].map(|()| Contest::new(&tune(100), 1));
    play(&mut mutations_fault, 1, |pair| game(Outcome::Loss, pair.is_proposed().then_some(0)));
    assert!(mutations_fault.is_finished());
    let played = play(&mut all_fault, 1, |_| game(Outcome::Loss, Some(0)));
    assert_eq!(played.iter().map(Pair::is_proposed).collect::<Vec<_>>(), [true, true, true, false]);
}
