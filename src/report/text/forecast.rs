//! How many games a test is expected to take, and what they will cost.

use crate::journal::state::RunState;
use crate::stats::Sprt;
use crate::text::round_to_digits;

/// The forecast for the present stage.
pub fn forecast(state: &RunState, test: &Sprt) -> String {
    let cost = match core_seconds_a_game(state) {
        Some(seconds) => {
            let [least, most] = [test.shortest_expected_games(), test.longest_expected_games()].map(|it| it as f64);
            format!("{} to {}", two_digit_hours(least * seconds), core_hours(most * seconds))
        }
        None => "the core-hours follow from the first games".to_owned(),
    };
    let of_each = if state.plan.patches().len() > 1 { ", for each patch," } else { "" };
    format!("Expect{of_each} {}: {cost}", test.expected_length_text())
}

/// Returns `120 core-hours`, to the two digits that a forecast has.
pub fn core_hours(core_seconds: f64) -> String {
    two_digit_hours(core_seconds) + " core-hours"
}

fn two_digit_hours(seconds: f64) -> String {
    round_to_digits(seconds / 3600.0, 2).to_string()
}

/// The engines' mean time so far or, before any game, an estimate from their limits. Nothing tells that of a depth.
fn core_seconds_a_game(state: &RunState) -> Option<f64> {
    let (setup, stage) = (state.plan.chess()?, state.contest.stage());
    let played = state.stages.get(stage.index).filter(|standings| standings.games > 0);
    let of_player = |player: usize| {
        // Any player of a screen costs about what its base does.
        let engine = if setup.patches.is_empty() { player } else { 0 };
        let seconds = match played {
            Some(standings) => standings.players[player].usage.micros as f64 / 1e6 / standings.games as f64,
            None => setup.limit(engine, stage).time_for_game(setup.engine(engine).speed)?.as_secs_f64(),
        };
        Some(seconds * setup.engine(engine).threads_in(stage) as f64)
    };
    Some(of_player(0)? + of_player(1)?)
}
