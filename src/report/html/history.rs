//! Charts of the first player's Elo and of a test's LLR, by games played.

use maud::Markup;

use super::axis::Axis;
use super::chart::{Chart, sampled};
use crate::journal::state::Standings;
use crate::stats::{Counts, Estimate, Sprt, decimal_text};

/// The estimates in this first share of the games swing too widely to set the scale.
const SETTLING_SHARE: f64 = 0.15;

fn history(standings: &Standings) -> impl Iterator<Item = (f64, Counts)> {
    let tallies = sampled(&standings.history).copied().chain([standings.all_evidence().total(0)]);
    tallies.map(|tally| (tally.games.total() as f64, tally.counts()))
}

/// Returns `None` until there are enough estimates to draw a line.
pub fn elo_chart(standings: &Standings, caption: &str) -> Option<Markup> {
    let estimates = history(standings).map(|(games, counts)| (games, Estimate::of(counts)));
    let points: Vec<_> = estimates.filter_map(|(games, it)| Some((games, it.elo?, it.elo_error))).collect();
    let &(games, last, _) = points.last().filter(|_| points.len() > 2)?;
    let settled = points.iter().filter(|point| point.0 >= SETTLING_SHARE * games);
    let extremes = settled.flat_map(|&(_, elo, error)| [-1.0, 1.0].map(|side| elo + side * error.unwrap_or(0.0)));
    let line = points.iter().map(|&(games, elo, _)| (games, elo)).collect();
    let mut chart = Chart::new(Axis::over([0.0, games]), Axis::over(extremes.chain([0.0])).padded(), line);
    let spans = points.iter().map(|&(games, elo, error)| (games, error.map(|it| (elo - it, elo + it))));
    chart.band(&Vec::from_iter(spans));
    chart.horizontal_rule(0.0, "neutral", "");
    chart.dot((games, last), "");
    Some(chart.render(caption))
}

pub fn llr_chart(standings: &Standings, test: &Sprt) -> Markup {
    let llrs = history(standings).map(|(games, counts)| (games, test.llr(counts)));
    let points: Vec<_> = [(0.0, 0.0)].into_iter().chain(llrs).collect();
    let last = points[points.len() - 1];
    let extremes = points.iter().map(|&(_, llr)| llr).chain([test.lower(), 1.15 * test.upper()]);
    let mut chart = Chart::new(Axis::over([0.0, last.0.max(5.0)]), Axis::over(extremes).padded(), points);
    chart.horizontal_rule(test.upper(), "good", &format!("pass at {}", decimal_text(Some(test.upper()))));
    chart.horizontal_rule(test.lower(), "bad", &format!("fail at {}", decimal_text(Some(test.lower()))));
    chart.dot(last, "");
    chart.render(&format!("By games played, for {test}"))
}
