//! Naming the likely cause when engines lose on time, or hardly search.

use std::collections::HashSet;

use crate::chess::{Game, Termination};
use crate::journal::state::{Counted, RunState};
use crate::plan::contest::Pair;
use crate::plan::{ChessSetup, EngineSpec};
use crate::platform::overload;

/// An overrun of up to this many milliseconds is more likely the machine's doing than the engine's.
const SMALL_OVERRUN: u64 = 100;
const MOVES_TO_JUDGE_DEPTH: u64 = 10;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Cause {
    Nodestime,
    BusyMachine,
    NoMargin,
    ShortClock,
}

/// Each cause is named once in a session, for the first engine that it affects.
#[derive(Default)]
pub struct ClockAdvice(HashSet<Cause>);

impl ClockAdvice {
    pub fn after(&mut self, state: &RunState, Counted { pair, trials, .. }: &Counted) -> Vec<String> {
        let Some(setup) = state.plan.chess() else { return Vec::new() };
        let time_losses = trials.iter().filter_map(|trial| {
            let game = trial.outcome.chess().filter(|game| game.termination == Termination::TimeForfeit)?;
            let seat = Pair::seat(trial.leg, game.fault.as_ref()?.side);
            time_loss(setup, setup.engine(setup.engine_index(pair, seat)), game)
        });
        // A front end that checks each search itself says what its own tool would.
        let judges_depth = !setup.keeps_output && !self.0.contains(&Cause::ShortClock);
        let shallow = (0..2).filter(|&seat| {
            let usage = state.stages[pair.stage.index].players[pair.players[seat]].usage;
            let is_shallow = usage.mean_depth().is_some_and(|depth| (0.5..1.5).contains(&depth));
            judges_depth && is_shallow && usage.scored >= MOVES_TO_JUDGE_DEPTH && {
                let limit = setup.limit(setup.engine_index(pair, seat), pair.stage);
                limit.is_timed() && limit.depth.is_none() && limit.nodes.is_none()
            }
        });
        let shallow = shallow.map(|seat| {
            let name = &setup.engine(setup.engine_index(pair, seat)).name;
            let advice = "the clock is too short for it, or its move overhead too large; give it more time";
            (Cause::ShortClock, format!("`{name}` averages depth 1, so it hardly searches: {advice}"))
        });
        time_losses.chain(shallow).filter(|(cause, _)| self.0.insert(*cause)).map(|(_, advice)| advice).collect()
    }
}

/// The words avoid `on time`, which the callers of the drop-in count.
fn time_loss(setup: &ChessSetup, engine: &EngineSpec, game: &Game) -> Option<(Cause, String)> {
    let (name, overrun) = (&engine.name, &game.fault.as_ref()?.detail);
    let margin = if setup.keeps_output { "timemargin=" } else { "--timemargin" };
    let nodestime = engine.settings.iter().find(|setting| setting.name.eq_ignore_ascii_case("nodestime"));
    let (cause, advice) = if let Some(nodes) = nodestime.and_then(|it| it.value.as_deref()).filter(|&it| it != "0") {
        let advice = format!(
            "with nodestime={nodes} it counts so many nodes as a millisecond, and searches fewer in a real one; \
             lower nodestime, or allow for it with {margin}"
        );
        (Cause::Nodestime, advice)
    } else if let Some((load, cpus)) = overload().filter(|_| game.worker.is_none()) {
        let advice = format!(
            "the machine is busy, with a load of {load:.0} on {cpus} CPUs; \
             stop other programs, lower the concurrency, or allow for it with {margin}"
        );
        (Cause::BusyMachine, advice)
    } else {
        let allowed = engine.margin.map_or(0, |margin| margin.0.as_millis() as u64);
        overrun.trim_end_matches("ms").parse().ok().filter(|&millis: &u64| millis < allowed + SMALL_OVERRUN)?;
        (Cause::NoMargin, format!("so small an overrun may be the machine's doing; allow for it with {margin}"))
    };
    Some((cause, format!("`{name}` overran its clock by {overrun}: {advice}")))
}
