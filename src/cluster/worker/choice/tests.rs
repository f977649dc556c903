//! Many workers that each choose alone, on a simulated clock.

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::*;
use crate::cluster::protocol::VERSION;
use crate::trial::Layout;

const STEP: Duration = Duration::from_secs(1);
/// Each worker's first games take this long, and so do its last ones before a move.
const GAME_STEPS: u32 = 30;
const STEPS: u32 = 20_000;

struct SimulatedWorker {
    tables: usize,
    known: KnownRuns,
    visit: Option<Visit>,
    /// For how many steps it has been finishing its batches.
    ending_for: u32,
}

/// Starts the workers on the first run, and then adds the others. Returns each run's share of the cores, and the share
/// of their time in which the workers were moving.
fn simulate(tables: &[usize], priorities: &[i32]) -> (Vec<f64>, f64) {
    let (mut random, start) = (ChaCha8Rng::seed_from_u64(1), Instant::now());
    let ids: Vec<RunId> = (0..priorities.len()).map(|index| index.to_string().try_into().unwrap()).collect();
    let worker = |&tables| SimulatedWorker { tables, known: KnownRuns::default(), visit: None, ending_for: 0 };
    let mut workers: Vec<_> = tables.iter().map(worker).collect();
    let (mut served, mut moving) = (vec![0; ids.len()], 0);
    for step in 0..STEPS {
        let now = start + step * STEP;
        for (index, run) in ids.iter().enumerate().take(if step < 100 { 1 } else { ids.len() }) {
            let visits = workers.iter().filter_map(|worker| worker.visit.as_ref().filter(|visit| visit.run == *run));
            let cores = visits.map(|visit| visit.cores).sum();
            served[index] += cores;
            for worker in &mut workers {
                let beacon = Beacon { protocol: VERSION, run: run.clone(), epoch: 0, is_over: false };
                worker.known.record_beacon(
                    beacon,
                    Demand { priority: priorities[index], cores, wants_workers: true },
                    now,
                );
            }
        }
        workers.iter_mut().for_each(|worker| worker.step(now, random.random()));
        moving += workers.iter().filter(|worker| worker.ending_for > 0).count();
    }
    let total = served.iter().sum::<usize>() as f64;
    (served.iter().map(|&cores| cores as f64 / total).collect(), moving as f64 / f64::from(STEPS) / tables.len() as f64)
}

impl SimulatedWorker {
    fn step(&mut self, now: Instant, patience: f64) {
        let Some(visit) = self.visit.as_ref().filter(|_| self.ending_for < GAME_STEPS) else {
            let layout = Layout { tables: self.tables, threads: 1, affinity: false };
            let visit = Visit::new(self.known.first_choice(now).unwrap(), layout, patience, now);
            visit.record_batches(true, now);
            visit.record_game_start(now);
            (self.visit, self.ending_for) = (Some(visit), 0);
            return;
        };
        if now - visit.began == GAME_STEPS * STEP {
            (0..self.tables).for_each(|_| visit.record_game_end(now));
        }
        self.ending_for = if self.known.better_choice(visit, now).is_some() { self.ending_for + 1 } else { 0 };
    }
}

#[test]
fn equal_runs_get_equal_shares_of_any_workers_and_few_moves() {
    for (tables, runs, most_moving) in [
        (&[8][..], 2, 0.07),
        (&[8], 3, 0.07),
        (&[32, 4], 2, 0.07),
        (&[8, 8, 8], 2, 0.04),
        (&[8, 8], 2, 0.005),
        (&[8; 24], 2, 0.005),
        (&[8; 24], 3, 0.01),
    ] {
        let (shares, moving) = simulate(tables, &vec![0; runs]);
        let is_even = shares.iter().all(|share| (share - 1.0 / runs as f64).abs() < 0.04);
        assert!(is_even && moving < most_moving, "{tables:?}: {shares:?}, moving {moving}");
    }
}

#[test]
fn the_highest_runs_get_all_workers() {
    let (shares, _) = simulate(&[8; 4], &[0, 2, -1, 2]);
    assert!(shares[0] < 0.01 && shares[2] == 0.0 && shares[1].min(shares[3]) > 0.45, "{shares:?}");
}
