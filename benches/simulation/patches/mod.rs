//! Screens of simulated patches. The runner and the contest are the real ones.

mod engine;

use anyhow::Result;
use highlander::internal::{
    ChessSetup, Counted, EngineSpec, Goal, Header, Observer, Patch, PatchKind, Plan, Run, RunState, ScreenPlan, Sprt,
    Subject,
};

use self::engine::SimulatedTable;
pub use self::engine::{PatchedEngine, elo_per_nelo};

/// The plan of `highlander sprt` with so many patches, and a confirmation unless each is tested alone.
pub fn plan(patches: usize, kind: PatchKind, together: usize, test: Sprt) -> Plan {
    let patches = (0..patches).map(|patch| Patch { name: format!("p{patch}"), kind, ..Patch::default() }).collect();
    let tests = vec![test; if together > 1 { 2 } else { 1 }];
    Plan {
        command: Vec::new(),
        note: None,
        seed: 1,
        goal: Goal::Screen(ScreenPlan { tests, together, ..ScreenPlan::default() }),
        subject: Subject::Chess(ChessSetup { engines: vec![EngineSpec::default()], patches, ..ChessSetup::default() }),
        concurrency: None,
        window: None,
        affinity: false,
        fault_limit: Some(20),
        max_faults: None,
    }
}

/// Plays a run to its end, and shows `on_counted` each pair.
pub fn play(state: RunState, engine: &PatchedEngine, openings: u64, on_counted: impl FnMut(&Counted)) -> RunState {
    let (sender, events) = tokio::sync::mpsc::unbounded_channel();
    let table = Box::new(SimulatedTable { engine: engine.clone(), openings, events: sender });
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().expect("a runtime can be made");
    let run = Run { state, folder: None, openings: None, unused_openings: None };
    runtime.block_on(run.play(&mut OnCounted(on_counted), table, events, std::future::pending()))
}

pub fn start(plan: Plan) -> RunState {
    RunState::new(&Header::new(plan, 1))
}

struct OnCounted<F>(F);

impl<F: FnMut(&Counted)> Observer for OnCounted<F> {
    fn counted(&mut self, _: &RunState, counted: &Counted) -> Result<()> {
        self.0(counted);
        Ok(())
    }

    fn warn(&mut self, _: &str) {}
}
