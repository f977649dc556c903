//! The screen, on simulated patches whose gains are known.

use proptest::prelude::*;

use super::seeded;
use crate::journal::Record;
use crate::journal::state::RunState;
use crate::plan::contest::Pair;
use crate::plan::contest::screen::Screen;
use crate::plan::{Conflict, ConflictCause, Goal, PatchKind, Plan, ScreenPlan, StageKind};
use crate::report::ScreenSummary;
use crate::simulation::patches::{PatchedEngine, elo_per_nelo, plan, play, start};
use crate::stats::Verdict::{self, H0, H1, Undecided};
use crate::stats::{Model, Sprt};

const GOOD: f64 = 60.0;
const BAD: f64 = -30.0;

fn engine(gains: &[f64]) -> PatchedEngine {
    PatchedEngine { gains: gains.to_vec(), seed: 1, ..PatchedEngine::default() }
}

/// A test that tells [`GOOD`] from [`BAD`] in a few hundred games, with any changes that `edit` makes.
fn test_of(engine: &PatchedEngine, kind: PatchKind, edit: impl FnOnce(&mut ScreenPlan)) -> Plan {
    let mut plan = plan(engine.gains.len(), kind, 64, Sprt::new(0.0, 40.0, 0.01, 0.01, Model::Normalized).unwrap());
    let Goal::Screen(goal) = &mut plan.goal else { unreachable!() };
    edit(goal);
    plan
}

fn play_on(state: RunState, engine: &PatchedEngine, openings: u64) -> (RunState, Vec<Pair>) {
    let mut pairs = Vec::new();
    (play(state, engine, openings, |counted| pairs.push(Pair::clone(&counted.pair))), pairs)
}

fn run(engine: &PatchedEngine, edit: impl FnOnce(&mut ScreenPlan)) -> (RunState, Vec<Pair>) {
    play_on(start(test_of(engine, PatchKind::Options, edit)), engine, u64::MAX)
}

fn screen(state: &RunState) -> &Screen {
    state.contest.screen().unwrap()
}

fn verdicts(state: &RunState) -> Vec<Verdict> {
    (0..state.plan.patches().len()).map(|patch| screen(state).verdict_of(patch)).collect()
}

fn seats(pair: &Pair) -> [&[usize]; 2] {
    [0, 1].map(|seat| pair.patches_of(seat).unwrap())
}

fn open_patches(pair: &Pair) -> Vec<usize> {
    let [one, other] = seats(pair);
    one.iter().chain(other).copied().filter(|patch| one.contains(patch) != other.contains(patch)).collect()
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn any_two_patches_are_together_as_often_as_apart(patches in 2..40usize) {
        let games = 2 * patches.next_power_of_two() as u64;
        let (_, pairs) = run(&engine(&vec![0.0; patches]), |goal| (goal.tests, goal.games) = (Vec::new(), Some(games)));
        prop_assert!(pairs.iter().all(|pair| open_patches(pair).len() == patches));
        for (one, other) in (0..patches).flat_map(|one| (0..one).map(move |other| (one, other))) {
            let is_together = |pair: &&Pair| seats(pair)[0].contains(&one) == seats(pair)[0].contains(&other);
            prop_assert_eq!(2 * pairs.iter().filter(is_together).count(), pairs.len());
        }
    }

    #[test]
    fn the_games_are_the_same_with_any_window(
        gains in prop::collection::vec(prop::sample::select(vec![GOOD, BAD, 15.0]), 2..7),
        (together, window, has_branches) in (1..5usize, 2..200u64, any::<bool>()),
    ) {
        let engine = PatchedEngine { crashes: vec![(vec![1], 0.3)], ..engine(&gains) };
        let kind = if has_branches { PatchKind::Branch } else { PatchKind::Options };
        let plan = test_of(&engine, kind, |goal| (goal.together, goal.games) = (together, Some(700)));
        let pairs = |window| play_on(start(Plan { window: Some(window), ..plan.clone() }), &engine, u64::MAX).1;
        prop_assert!(pairs(1) == pairs(window));
    }
}

#[test]
fn a_decided_patch_leaves_a_waiting_one_follows_and_the_union_is_confirmed_on_fresh_openings() {
    let (state, pairs) = run(&engine(&[GOOD, BAD, BAD, GOOD, BAD, GOOD]), |goal| goal.together = 3);
    assert_eq!((verdicts(&state), state.contest.outcome()), (vec![H1, H0, H0, H1, H0, H1], Some(H1)));
    let (shared, confirming): (Vec<_>, Vec<_>) = pairs.iter().partition(|pair| pair.stage.kind == StageKind::Screen);
    assert_eq!(shared.iter().map(|pair| open_patches(pair).len()).max(), Some(3));
    let after = |patch| shared.iter().rev().take_while(move |pair| !open_patches(pair).contains(&patch));
    assert!(after(0).count() > 0 && after(0).all(|pair| seats(pair).iter().all(|seat| seat.contains(&0))));
    assert!(after(1).count() > 0 && after(1).all(|pair| seats(pair).iter().all(|seat| !seat.contains(&1))));
    assert!(!confirming.is_empty() && confirming.iter().all(|pair| seats(pair) == [&[0, 3, 5][..], &[]]));
    assert!(pairs.iter().zip(0..).all(|(pair, opening)| pair.opening == opening));
}

#[test]
fn a_match_measures_each_gain_however_the_patches_are_grouped() {
    let gains = [-80.0, 0.0, 40.0, 0.0, -30.0];
    for together in [1, 2, 5] {
        let edit = |goal: &mut ScreenPlan| (goal.tests, goal.games, goal.together) = (vec![], Some(12_000), together);
        let state = run(&engine(&gains), edit).0;
        for (patch, gain) in ScreenSummary::of(&state).unwrap().patches.iter().zip(gains) {
            let (elo, error) = patch.result.estimate.elo.zip(patch.result.estimate.elo_error).unwrap();
            assert!((elo - gain * elo_per_nelo()).abs() < 1.5 * error, "{together}: {elo} ± {error} for {gain}");
            assert_eq!(patch.games, 12_000 / gains.len().div_ceil(together) as u64);
        }
    }
}

#[test]
fn many_patches_that_all_lose_are_measured_in_full() {
    let (state, _) = run(&engine(&[-25.0; 32]), |goal| (goal.tests, goal.games) = (Vec::new(), Some(6400)));
    let elos = ScreenSummary::of(&state).unwrap().patches.into_iter().map(|patch| patch.result.estimate.elo.unwrap());
    let share = elos.sum::<f64>() / (32.0 * -25.0 * elo_per_nelo());
    assert!((0.8..1.1).contains(&share), "{share}");
}

#[test]
fn what_passes_by_luck_is_not_confirmed() {
    let careless = Sprt::new(0.0, 40.0, 0.45, 0.45, Model::Normalized).unwrap();
    let (state, _) = run(&engine(&[0.0; 16]), |goal| goal.tests[0] = careless);
    let summary = ScreenSummary::of(&state).unwrap();
    assert!(verdicts(&state).contains(&H1) && summary.patches.iter().all(|patch| !patch.confirmed));
    assert_eq!(summary.outcome, Some(H0));
}

#[test]
fn two_patches_that_lose_together_are_not_both_in_a_confirmed_union() {
    for seed in 0..10 {
        let engine = PatchedEngine { interactions: vec![([0, 1], -250.0)], seed, ..engine(&[180.0, 50.0]) };
        let summary = ScreenSummary::of(&run(&engine, |_| {}).0).unwrap();
        assert_eq!(Vec::from_iter(summary.patches.iter().map(|patch| patch.confirmed)), [true, false]);
    }
}

#[test]
fn a_patch_that_conflicts_with_a_passed_one_plays_the_original_base_alone() {
    let conflicts = [[0, 1], [2, 3]].map(|patches| Conflict { patches, cause: ConflictCause::SameOption });
    let (state, pairs) = run(&engine(&[GOOD, GOOD, BAD, GOOD]), |goal| goal.conflicts = conflicts.to_vec());
    assert_eq!((verdicts(&state), screen(&state).union()), (vec![H1, H1, H0, H1], vec![0, 3]));
    assert!(pairs.iter().all(|pair| seats(pair).concat().iter().all(|&it| it != 1) || seats(pair) == [&[1][..], &[]]));
    assert!(pairs.iter().all(|pair| ![2, 3].iter().all(|patch| open_patches(pair).contains(patch))));
}

#[test]
fn patches_that_crash_are_blamed_and_the_others_lose_the_games_that_they_spoiled() {
    let gains = [BAD, GOOD, 0.0, 0.0, GOOD, 0.0, 0.0, 0.0];
    for (culprits, share) in
        [(vec![2], 1.0), (vec![3, 6], 1.0), (vec![2, 3, 5, 6, 7], 1.0), (vec![0, 2, 7], 1.0), (vec![7], 0.2)]
    {
        let crashes = culprits.iter().map(|&patch| (vec![patch], share)).collect();
        let (state, _) = run(&PatchedEngine { crashes, ..engine(&gains) }, |_| {});
        let (summary, tests) = (ScreenSummary::of(&state).unwrap(), screen(&state).patches().tests());
        assert_eq!(Vec::from_iter((0..gains.len()).filter(|&patch| tests[patch].is_blamed)), culprits);
        assert_eq!((screen(&state).union(), summary.outcome), (vec![1, 4], Some(H1)), "{culprits:?}");
        assert!(summary.patches.iter().all(|it| (it.failure.is_some() || it.faults == 0) && it.excludes.is_empty()));
    }
}

#[test]
fn two_patches_that_crash_only_together_exclude_each_other() {
    let (state, _) = run(&PatchedEngine { crashes: vec![(vec![0, 2], 1.0)], ..engine(&[GOOD; 4]) }, |_| {});
    let conflicts = ScreenSummary::of(&state).unwrap().conflicts;
    assert_eq!(conflicts, [Conflict { patches: [0, 2], cause: ConflictCause::Faults }]);
    assert_eq!((verdicts(&state), screen(&state).union().len(), state.contest.outcome()), (vec![H1; 4], 3, Some(H1)));
}

#[test]
fn faults_of_the_base_blame_no_patch() {
    let with_share =
        |share| run(&PatchedEngine { crashes: vec![(vec![], share)], ..engine(&[GOOD, BAD, GOOD]) }, |_| {}).0;
    let [unreliable, broken] = [0.05, 1.0].map(with_share);
    assert_eq!((verdicts(&unreliable), verdicts(&broken)), (vec![H1, H0, H1], vec![Undecided; 3]));
    assert!(screen(&unreliable).patches().tests().iter().all(|test| !test.is_blamed));
    assert!(broken.failure.unwrap().contains("faulted in 20 games in a row"));
}

#[test]
fn a_short_book_decides_nothing() {
    let engine = engine(&[0.0; 4]);
    let plan = plan(4, PatchKind::Options, 4, Sprt::new(0.0, 5.0, 0.05, 0.05, Model::Normalized).unwrap());
    // Each opening meets every row, or always the same.
    for (openings, new_pairs) in [(25, 100), (24, 24)] {
        let state = play_on(start(plan.clone()), &engine, openings).0;
        assert_eq!((verdicts(&state), state.contest.is_decided()), (vec![Undecided; 4], true));
        assert_eq!(screen(&state).patches().evidence(0).pairs.total(), new_pairs);
    }
}

#[test]
fn a_higher_cap_opens_the_undecided_patches_again() {
    let engine = engine(&[250.0, 45.0, BAD]);
    let (mut state, _) = run(&engine, |goal| goal.games = Some(160));
    assert_eq!((&verdicts(&state)[..2], state.contest.outcome()), (&[H1, Undecided][..], Some(H1)));
    assert_eq!((screen(&state).most_games(), state.contest.is_decided()), (160, false));
    state.apply(Record::Budget(100_000)).unwrap();
    let (state, pairs) = play_on(state, &engine, u64::MAX);
    assert_eq!((verdicts(&state), state.contest.is_decided()), (vec![H1, H1, H0], true));
    assert_eq!(seats(pairs.last().unwrap()), [&[0, 1][..], &[]]);
}

#[test]
fn decided_branches_stay_in_their_columns_unless_they_do_harm() {
    let rounds = |kind, last: f64| {
        let engine = engine(&[5.0, 5.0, 5.0, 10.0, 10.0, 10.0, last]);
        let pairs = play_on(start(test_of(&engine, kind, |goal| goal.tests.truncate(1))), &engine, u64::MAX).1;
        (pairs.last().unwrap().round().unwrap(), pairs.iter().filter(|pair| open_patches(pair).contains(&6)).count())
    };
    assert!(rounds(PatchKind::Branch, 10.0).0 < rounds(PatchKind::Options, 10.0).0);
    assert_eq!(rounds(PatchKind::Branch, -200.0).1, rounds(PatchKind::Options, -200.0).1);
}
