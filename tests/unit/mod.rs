//! Tests of the contests, the journal and the runner, which share these plans. The library includes this module, so
//! that it can use private types.

mod contests;
mod journal;
mod runner;
mod screen;

use proptest::test_runner::{Config as ProptestConfig, RngSeed};

use crate::plan::{ChessSetup, EngineSpec, Goal, Plan, Subject, TournamentPlan, TunePlan};
use crate::tuner::{Kind, Parameter};

/// The settings of every property test in the library.
pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

fn plan(goal: Goal, subject: Subject) -> Plan {
    let (concurrency, window, fault_limit) = (Some(1), Some(4), Some(6));
    Plan {
        command: Vec::new(),
        note: None,
        seed: 1,
        goal,
        subject,
        concurrency,
        window,
        affinity: false,
        fault_limit,
        max_faults: None,
    }
}

fn tournament(engines: usize, goal: TournamentPlan) -> Plan {
    let setup = ChessSetup { engines: vec![EngineSpec::default(); engines], ..ChessSetup::default() };
    plan(Goal::Tournament(goal), Subject::Chess(setup))
}

/// A tune of the three weights of Connect Four.
fn tune(games: u64) -> Plan {
    let weight = Parameter { name: "W".into(), kind: Kind::Integer, start: 10.0, min: -99.0, max: 99.0, gains: None };
    let tune = TunePlan { parameters: vec![weight; 3], games: Some(games), openings: 999, ..TunePlan::default() };
    plan(Goal::Tune(tune), Subject::ConnectFour { depth: 1 })
}
