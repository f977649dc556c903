//! Tests whether searches repeat, in a second process and after `ucinewgame`.

use std::time::Duration;

use anyhow::{Result, bail};

use super::finding::{Assessment, Grade};
use crate::inspect::probe::{Difference, EffectProbe};
use crate::platform::Stopwatch;

/// The shortest of these that helps is kept, since it slows every later search.
const PAUSES: [Duration; 2] = [Duration::from_millis(10), Duration::from_millis(100)];

/// An error means that the engine was not shown to be deterministic.
pub fn between_processes(probe: &mut EffectProbe) -> Result<Assessment> {
    let (searches, depth) = (probe.suite.positions.len(), probe.suite.depth);
    let Some(difference) = probe.difference_between_processes()? else {
        return Ok((Grade::Ok, format!("two processes agree in {searches} searches at depth {depth}")));
    };
    let evidence = show(&difference, ["one", "the other"]);
    match helpful_pause(probe, EffectProbe::difference_between_processes) {
        Some(pause) => {
            Ok((Grade::Warning, format!("two processes differ at depth {depth}, {}{evidence}", unless(pause))))
        }
        None => bail!(
            "two processes differ at depth {depth}, even with a pause before each game, so no game repeats and no \
             option can be tried; --log FILE keeps all that they sent{evidence}"
        ),
    }
}

/// Also returns whether `ucinewgame` resets the search, if need be after a pause.
pub fn after_new_game(probe: &mut EffectProbe) -> (Assessment, bool) {
    const PROBLEM: &str = "does not reset the search";
    let evidence = match probe.difference_after_new_game() {
        Ok(Some(difference)) => show(&difference, ["at first", "later"]),
        Ok(None) if probe.suite.pause.is_zero() => return ((Grade::Ok, "resets the search".to_owned()), true),
        Ok(None) => return ((Grade::Ok, "resets the search, after that pause".to_owned()), true),
        Err(error) => return ((Grade::Warning, format!("{error:#}")), false),
    };
    let pause = helpful_pause(probe, EffectProbe::difference_after_new_game);
    let rest = pause.map_or("so a game depends on those before it; give it `restart=on`".to_owned(), unless);
    ((Grade::Warning, format!("{PROBLEM}, {rest}{evidence}")), pause.is_some())
}

/// The time that this takes is not charged to trying the options.
fn helpful_pause<'a>(
    probe: &mut EffectProbe<'a>,
    compare: fn(&mut EffectProbe<'a>) -> Result<Option<Difference>>,
) -> Option<Duration> {
    let (began, current) = (Stopwatch::start(), probe.suite.pause);
    let helpful =
        PAUSES.into_iter().find(|&pause| pause > current && probe.retry_with_pause(pause, compare).unwrap_or(false));
    probe.suite.deadline += began.elapsed();
    helpful
}

fn unless(pause: Duration) -> String {
    format!(
        "unless each game follows a pause of {} ms: it seems to lose commands that come just after `bestmove`; \
         make it idle before it sends that, or give it `restart=on`",
        pause.as_millis()
    )
}

fn show(Difference { fen, expected, found }: &Difference, [first, second]: [&str; 2]) -> String {
    format!("\n    position fen {fen}\n    {first}: {expected}\n    {second}: {found}")
}
