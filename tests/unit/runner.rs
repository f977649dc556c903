//! The runner and its folder, tested with tunes of Connect Four on real tables.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, ensure};
use proptest::prelude::*;

use super::{seeded, tune};
use crate::journal::state::{Counted, RunState};
use crate::journal::{Encoder, Header, RECORDS_FILE, Reader, Status};
use crate::plan::Plan;
use crate::report::Summary;
use crate::run::folder::{RunFolder, StoredRun, observe};
use crate::run::{Observer, Run};
use crate::trial::connect_four;

const GAMES: u64 = 160;

/// Makes the run fail once it has counted this many games.
struct StopAfter(u64);

impl Observer for StopAfter {
    fn counted(&mut self, state: &RunState, _: &Counted) -> Result<()> {
        ensure!(state.trials < self.0, "stopped");
        Ok(())
    }

    fn warn(&mut self, _: &str) {}
}

/// Starts the run in `folder`, or resumes the one that is there.
fn play(folder: &Path, tables: usize, stop_after: u64) -> RunState {
    let plan = Plan { concurrency: Some(tables), ..tune(GAMES) };
    let header = Header::new(plan.clone(), tables);
    let (folder, state) = match folder.join(RECORDS_FILE).exists() {
        true => StoredRun::open(folder).and_then(StoredRun::reopen).unwrap(),
        false => (RunFolder::create(folder, &header, Vec::new()).unwrap(), RunState::new(&header)),
    };
    let (sender, events) = tokio::sync::mpsc::unbounded_channel();
    let pool = Box::new(connect_four::open(&plan, 1, &sender).unwrap());
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let run = Run { state, folder: Some(folder), openings: None, unused_openings: None };
    runtime.block_on(run.play(&mut StopAfter(stop_after), pool, events, std::future::pending()))
}

fn findings(state: &RunState) -> String {
    serde_json::to_string(&Summary::of(state).tune).unwrap()
}

/// With another seed in its plan, a journal looks as if another release's tuner had chosen its pairs.
fn change_seed(folder: &Path) {
    let ((mut reader, header), mut encoder, mut bytes) =
        (Reader::open(folder).unwrap(), Encoder::default(), Vec::new());
    let plan = Arc::new(Plan { seed: 2, ..Plan::clone(&header.plan) });
    encoder.append(&Header { plan, ..header }, &mut bytes).unwrap();
    while let Some(record) = reader.next_record().unwrap() {
        encoder.append(&record, &mut bytes).unwrap();
    }
    fs::write(folder.join(RECORDS_FILE), bytes).unwrap();
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn a_run_that_is_stopped_and_cut_ends_as_an_undisturbed_one(
        stops in prop::collection::vec((1..5usize, 20..GAMES, 0..1500usize), 1..4),
    ) {
        let [steady, disturbed] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        for (tables, stop_after, lost_bytes) in stops {
            play(disturbed.path(), tables, stop_after);
            let journal = fs::read(disturbed.path().join(RECORDS_FILE)).unwrap();
            fs::write(disturbed.path().join(RECORDS_FILE), &journal[..journal.len() - lost_bytes]).unwrap();
        }
        let [steady, disturbed] = [&steady, &disturbed].map(|folder| {
            (findings(&play(folder.path(), 2, u64::MAX)), fs::read(folder.path().join("games.csv")).unwrap())
        });
        prop_assert_eq!(steady, disturbed);
    }
}

#[test]
fn a_finished_tune_is_reported_alike_by_any_tuner() {
    let folder = tempfile::tempdir().unwrap();
    let live = play(folder.path(), 2, u64::MAX);
    change_seed(folder.path());
    let replayed = observe(folder.path(), None, |_, _| Ok(())).unwrap();
    assert!(live.generations.len() > 2);
    assert_eq!((findings(&replayed), &replayed.generations), (findings(&live), &live.generations));
}

#[test]
fn another_tuner_goes_on_from_the_last_champion_and_says_so_once() {
    let folder = tempfile::tempdir().unwrap();
    let earlier = play(folder.path(), 2, 60).generations;
    change_seed(folder.path());
    assert_eq!(play(folder.path(), 2, 70).contest.tuning().unwrap().findings().best, earlier[0].findings.best);
    let end = play(folder.path(), 2, u64::MAX);
    assert_eq!((end.status, end.trials, end.warnings.len()), (Status::Finished, GAMES, 1));
    assert_eq!((&end.generations[0], end.generations[1].findings.generations), (&earlier[0], 2));
}

#[test]
fn a_run_has_only_one_writer() {
    let folder = tempfile::tempdir().unwrap();
    play(folder.path(), 1, 2);
    let _first = StoredRun::open(folder.path()).unwrap();
    assert!(StoredRun::open(folder.path()).is_err_and(|error| error.to_string().contains("is in use")));
}
