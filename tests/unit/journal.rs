use std::fs;
use std::sync::Arc;

use proptest::prelude::*;

use super::{seeded, tournament, tune};
use crate::chess::{Fault, Game, GameResult, Side, Termination, Usage};
use crate::journal::state::RunState;
use crate::journal::*;
use crate::plan::{Plan, TournamentPlan};

/// A journal of a header and five records.
fn journal(format: u32) -> Vec<u8> {
    let (mut encoder, mut bytes) = (Encoder::default(), Vec::new());
    encoder.append(&Header { format, plan: Arc::new(tune(10)), window: 1, folder: None }, &mut bytes).unwrap();
    (1..=5).for_each(|window| encoder.append(&Record::Window(window), &mut bytes).unwrap());
    bytes
}

fn count_records(journal: &[u8]) -> Result<usize, String> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(RECORDS_FILE), journal).unwrap();
    let (mut reader, _) = Reader::open(folder.path()).map_err(|error| error.to_string())?;
    let records = std::iter::from_fn(|| reader.next_record().transpose());
    records.collect::<anyhow::Result<Vec<_>>>().map(|records| records.len()).map_err(|error| error.to_string())
}

fn lines(bytes: &[u8]) -> usize {
    bytes.iter().filter(|&&byte| byte == b'\n').count()
}

fn outcomes() -> impl Strategy<Value = TrialOutcome> {
    let result = || prop::sample::select(vec![GameResult::WhiteWins, GameResult::BlackWins, GameResult::Draw]);
    let chess = (result(), any::<(u32, String, u64, u64, Option<String>)>()).prop_map(|(result, fields)| {
        let (plies, opening, hash, depth, worker) = fields;
        let (usage, fault) =
            (Usage { depth, ..Usage::default() }, Fault { side: Side::Black, detail: opening.clone() });
        let (termination, usage) = (Termination::Crash, [usage, Usage::default()]);
        TrialOutcome::Chess(Game { result, termination, plies, opening, hash, usage, fault: Some(fault), worker })
    });
    let connect_four = (result(), any::<(u32, String, u64)>())
        .prop_map(|(result, (plies, opening, hash))| ConnectFourGame { result, plies, opening, hash });
    let evaluation = (prop::result::maybe_ok(prop::num::f64::NORMAL, ".*"), any::<u64>())
        .prop_map(|(value, micros)| TrialOutcome::Evaluation(Evaluation { value, micros }));
    prop_oneof![chess, connect_four.prop_map(TrialOutcome::ConnectFour), evaluation]
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn an_outcome_is_read_back_as_it_was_stored(outcome in outcomes()) {
        let json = serde_json::to_string(&Record::of_trial(1, 0, outcome.clone(), Extent::default())).unwrap();
        let read: TrialOutcome = match serde_json::from_str(&json).unwrap() {
            Record::Game { game, .. } => game.into(),
            Record::Evaluation { evaluation, .. } => evaluation.into(),
            _ => unreachable!("a trial is stored as a game or an evaluation"),
        };
        prop_assert_eq!(read, outcome);
    }

    #[test]
    fn a_journal_that_is_cut_keeps_its_whole_records(lost in 0..120usize) {
        let journal = journal(2);
        let kept = &journal[..journal.len() - lost];
        prop_assert_eq!(count_records(kept), Ok(lines(kept) - 1));
    }

    #[test]
    fn a_changed_record_is_refused_with_its_line(place: prop::sample::Index) {
        let mut journal = journal(2);
        let digits: Vec<_> = (0..journal.len() - 30).filter(|&at| journal[at].is_ascii_digit()).collect();
        let at = *place.get(&digits);
        journal[at] ^= 1;
        let expected = format!("damaged at line {}:", lines(&journal[..at]) + 1);
        prop_assert!(count_records(&journal).is_err_and(|error| error.contains(&expected)));
    }
}

#[test]
fn pairs_in_flight_beyond_a_new_cap_are_counted_only_under_a_higher_one() {
    let plan = Plan { window: Some(5), ..tournament(2, TournamentPlan::default()) };
    let mut state = RunState::new(&Header::new(plan, 1));
    while let Some(pair) = state.next_pair() {
        state.apply(Record::Pair(pair.clone().into())).unwrap();
        for leg in pair.legs() {
            let draw = Record::SavedResult { pair: pair.place.pair, leg, result: GameResult::Draw, hash: None };
            state.apply(draw).unwrap();
        }
    }
    state.apply(Record::OutOfTime).unwrap();
    for cap in [4, 10] {
        state.apply(Record::Budget(cap)).unwrap();
        while state.count_next().is_some() {}
        assert_eq!(state.trials, cap);
    }
}

#[test]
fn a_newer_format_is_refused_by_its_number() {
    assert!(count_records(&journal(99)).unwrap_err().contains("has format 99"));
}
