//! The tables of a match or a test: the standings, a gauntlet's opponents, and the crosstable.

use maud::{Markup, html};

use super::axis::Axis;
use super::chart::percent;
use super::widgets::{error_bar, plain, rest_note, section, table};
use crate::report::text::{listing_order, score};
use crate::report::{EngineSummary, GauntletSummary, StageSummary};
use crate::stats::{Crosstable, Wdl, decimal_text};

pub const MAX_ROWS: usize = 100;
/// The crosstable grows with the square of the engines.
const MAX_CROSSTABLE_ENGINES: usize = 16;
const RESULT_HEADINGS: [&str; 5] = ["Score", "Games", "Wins", "Draws", "Losses"];

struct RatedRow {
    name: Markup,
    elo_text: String,
    elo: Option<f64>,
    elo_error: Option<f64>,
    results: Wdl,
}

/// The rows have no Elo, since the difference would stand in both and look twice as large.
pub fn of_two(engines: &[EngineSummary]) -> Markup {
    let rows = engines.iter().map(|it| [plain(&it.name)].into_iter().chain(result_cells(it.results)).collect());
    section("Standings", table(&[&["Engine"][..], &RESULT_HEADINGS].concat(), rows))
}

pub fn of_gauntlet(gauntlet: &GauntletSummary) -> Markup {
    let rows = gauntlet.rows(MAX_ROWS).map(|it| RatedRow {
        name: plain(&it.name),
        elo_text: it.estimate.elo_text(),
        elo: it.estimate.elo,
        elo_error: it.estimate.elo_error,
        results: it.results,
    });
    let content = html! {
        div.totalled { (rated_table("Against", rows.collect())) }
        (rest_note(MAX_ROWS, gauntlet.opponents.len(), "summary.json"))
    };
    section(&format!("Results of {}", gauntlet.name), content)
}

pub fn of_round_robin(stage: &StageSummary, results: &Crosstable) -> [Markup; 2] {
    let order = listing_order(stage);
    let rows = order.iter().map(|&index| &stage.engines[index]).zip(1..=MAX_ROWS).map(|(engine, rank)| RatedRow {
        name: ranked_name(rank, engine),
        elo_text: engine.rating.elo_text(),
        elo: engine.elo,
        elo_error: engine.elo_error,
        results: engine.results,
    });
    let ranking = html! { (rated_table("Engine", rows.collect())) (rest_note(MAX_ROWS, order.len(), "standings.csv")) };
    [section("Standings", ranking), section("Crosstable", crosstable(&stage.engines, &order, results))]
}

/// Returns nothing unless the ratings have an anchor.
pub fn anchored_ratings(stage: &StageSummary) -> Option<Markup> {
    let engines = listing_order(stage).into_iter().map(|index| &stage.engines[index]).take(MAX_ROWS);
    let rows = engines.map(|engine| Some(vec![plain(&engine.name), plain(decimal_text(engine.anchored_rating?))]));
    let content = html! {
        (table(&["Engine", "Rating"], rows.collect::<Option<Vec<_>>>()?))
        (rest_note(MAX_ROWS, stage.engines.len(), "standings.csv"))
    };
    Some(section("Ratings from the anchor", content))
}

pub fn wdl_text(Wdl { wins, draws, losses }: Wdl) -> String {
    format!("+{wins} ={draws} −{losses}")
}

fn rated_table(heading: &str, rows: Vec<RatedRow>) -> Markup {
    let ends = |it: &RatedRow| [-1.0, 1.0].map(|side| it.elo.unwrap_or(0.0) + side * it.elo_error.unwrap_or(0.0));
    let axis = Axis::over(rows.iter().flat_map(ends).chain([0.0])).padded();
    let rows = rows.into_iter().map(|row| {
        let interval = row.elo.map(|elo| error_bar(axis, elo, row.elo_error)).unwrap_or_default();
        [row.name, plain(row.elo_text), interval].into_iter().chain(result_cells(row.results)).collect()
    });
    table(&[&[heading, "Elo", ""][..], &RESULT_HEADINGS].concat(), rows)
}

fn result_cells(results: Wdl) -> impl Iterator<Item = Markup> {
    let counts = [results.total(), results.wins, results.draws, results.losses];
    [plain(score(results))].into_iter().chain(counts.map(plain))
}

fn ranked_name(rank: usize, engine: &EngineSummary) -> Markup {
    html! { span.rank { (rank) } " " (engine.name) }
}

fn crosstable(engines: &[EngineSummary], order: &[usize], results: &Crosstable) -> Markup {
    let shown = &order[..order.len().min(MAX_CROSSTABLE_ENGINES)];
    let cell = |player, opponent| {
        let games = results.tally(player, opponent).games;
        html! {
            @if let Some(score) = games.score() {
                @let class = if score >= 0.5 { "heat good" } else { "heat bad" };
                span class=(class) style=(format!("--heat:{:.0}%", 70.0 * (score - 0.5).abs())) {
                    (percent(score)) small { (wdl_text(games)) }
                }
            }
        }
    };
    let ranks: Vec<_> = (1..=shown.len()).map(|rank| rank.to_string()).collect();
    let header: Vec<_> = ["Score against"].into_iter().chain(ranks.iter().map(String::as_str)).collect();
    let rows = shown.iter().zip(1..).map(|(&player, rank)| {
        let cells = shown.iter().map(|&opponent| cell(player, opponent));
        [ranked_name(rank, &engines[player])].into_iter().chain(cells).collect()
    });
    html! {
        div.crosstable { (table(&header, rows)) }
        (rest_note(shown.len(), order.len(), "crosstable.csv"))
    }
}
