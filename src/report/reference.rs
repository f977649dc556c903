//! A verification in which the result meets a reference as well as the start, reported as two matches.

use super::StageSummary;
use crate::journal::state::{RunState, Standings};
use crate::plan::Stage;

/// The result's match against another player of the verification; `None` until that has a game.
pub(super) fn match_against(state: &RunState, stage: Stage, opponent: usize) -> Option<StageSummary> {
    let (names, whole) = (state.plan.players(stage), state.stages.get(stage.index)?);
    let names = [names[0], names.get(opponent)?];
    let tally = whole.crosstable.tally(0, opponent);
    let mut part = Standings::new(names.len());
    part.crosstable.add(0, 1, tally);
    part.games = tally.games.total();
    (part.games > 0).then(|| StageSummary::of(&names, &part))
}
