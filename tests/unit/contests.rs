use std::collections::{HashSet, VecDeque};

use proptest::prelude::*;

use super::{seeded, tournament, tune};
use crate::plan::contest::*;
use crate::plan::{Stage, StageKind, TournamentPlan};
use crate::stats::{Counts, Model, Outcome, Sprt};
use crate::tuner::Values;

fn game(outcome: Outcome, faulty_seat: Option<usize>) -> TrialResult {
    TrialResult { score: Score::Game(outcome), faulty_seat, hash: None }
}

/// Plays until the contest ends or a player is broken, and returns the pairs that were counted. Both legs of a pair
/// get the result that `judge` gives it.
fn play(contest: &mut dyn Contest, window: usize, mut judge: impl FnMut(&Pair) -> TrialResult) -> Vec<Pair> {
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
        let evidence = Evidence { counts: Counts::Pairs(counts), has_repeats: false, repeats_in_a_row: 0 };
        contest.count(&pair, &[result; 2], evidence, Counting::Live);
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
        let mut contest = for_plan(&tournament(engines, goal.clone()), 1);
        let played = play(&mut *contest, window, |_| game(Outcome::Draw, None));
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
        let [narrow, wide] = [1, window].map(|window| play(&mut *for_plan(&plan, 1), window, judge));
        prop_assert_eq!(narrow, wide);
    }

    #[test]
    fn a_tune_spends_its_budget_exactly_and_verifies_on_fresh_openings(
        pairs in 10..90u64, extension in 1..40u64, window in 1..20usize,
    ) {
        let mut contest = for_plan(&tune(2 * pairs), window as u64);
        let played = play(&mut *contest, window, |_| game(Outcome::Win, None));
        let (verifying, tuning): (Vec<_>, Vec<_>) = played.iter().partition(|pair| pair.stage.is_verification());
        prop_assert_eq!([played.len() as u64, verifying.len() as u64], [pairs, pairs / 10]);
        let best = contest.tuning().unwrap().findings().best;
        for pair in verifying {
            prop_assert!(tuning.iter().all(|tuned| tuned.opening != pair.opening));
            prop_assert_eq!(&pair.settings, &Some(Settings::Fixed([best.clone(), Values(vec![10.0; 3])])));
        }
        let asked = Extension { games: Some(2 * (pairs + extension)), ..Extension::default() };
        let (granted, warning) = contest.tuning().unwrap().grant(asked, "game").unwrap();
        prop_assert_eq!([granted.is_some(), warning.is_none()], [extension > pairs / 10; 2]);
        if let Some(granted) = granted {
            contest.tuning_mut().unwrap().extend(&granted);
            prop_assert_eq!(contest.stage(), Stage { index: 2, kind: StageKind::Tuning });
            let more = play(&mut *contest, window, |_| game(Outcome::Win, None));
            prop_assert_eq!(more.len() as u64, extension);
            prop_assert!(more.iter().filter(|pair| pair.stage.is_verification()).count() as u64 >= pairs / 10);
            let openings: HashSet<_> = played.iter().chain(&more).map(|pair| pair.opening).collect();
            prop_assert_eq!(openings.len() as u64, pairs + extension);
        }
    }
}

#[test]
fn only_a_player_that_faults_in_a_row_is_broken() {
    let mut contest = for_plan(&tournament(3, TournamentPlan { games: Some(40), ..Default::default() }), 1);
    play(&mut *contest, 1, |pair| game(Outcome::Win, (pair.players[1] == 2).then_some(1)));
    assert_eq!(contest.broken_player(), Some(2));
    contest.begin_session();
    assert_eq!(contest.broken_player(), None);
}

#[test]
fn faults_stop_a_tune_only_if_the_start_values_fault_too() {
    let [mut mutations_fault, mut all_fault] = [(); 2].map(|()| for_plan(&tune(100), 1));
    play(&mut *mutations_fault, 1, |pair| game(Outcome::Loss, pair.is_proposed().then_some(0)));
    assert!(mutations_fault.is_finished());
    let played = play(&mut *all_fault, 1, |_| game(Outcome::Loss, Some(0)));
    assert_eq!(played.iter().map(Pair::is_proposed).collect::<Vec<_>>(), [true, true, true, false]);
}
