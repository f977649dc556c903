//! The page of a match or a test.

use maud::{Markup, html};

use super::axis::Axis;
use super::chart::percent;
use super::history::{elo_chart, llr_chart};
use super::page::{Figure, Page};
use super::widgets::{error_bar, half_section, histogram, plain, section, table};
use crate::journal::GameTermination;
use crate::journal::state::{RunState, Standings};
use crate::report::text::{self, at_limit, count, duration, three_digits};
use crate::report::{EngineSummary, HeadToHead, StageSummary, Summary};
use crate::stats::{Counts, Crosstable, Verdict, Wdl, decimal_text, percent_text};

/// The crosstable grows with the square of the engines.
const MAX_CROSSTABLE_ENGINES: usize = 16;

/// The last stage comes first, and the earlier ones of a staged test follow.
pub fn page_of_run(state: &RunState, summary: &Summary) -> Page {
    let last = state.stages.len() - 1;
    let mut page = page(summary.stages.last().unwrap_or(&summary.stage), &state.stages[last]);
    page.figures.push(time_figure(summary));
    if !summary.stages.is_empty() {
        page.title += &format!(", stage {}", last + 1);
    }
    for (index, stage) in summary.stages.iter().enumerate().take(last).rev() {
        let heading = html! { h2.divider { "Stage " (index + 1) (at_limit(stage)) small { (text::verdict(stage)) } } };
        page.sections.push(heading);
        page.sections.extend(sections(stage, &state.stages[index]));
    }
    page
}

pub fn page(stage: &StageSummary, standings: &Standings) -> Page {
    let title = match (stage.engines.as_slice(), stage.sprt()) {
        ([new, base], Some(_)) => format!("Test of {} against {}", new.name, base.name),
        ([first, second], None) => format!("Match of {} against {}", first.name, second.name),
        (engines, _) => format!("Tournament of {}", count(engines.len() as u64, "engine")),
    };
    let mut page = Page {
        title: title + &at_limit(stage),
        headline: text::verdict(stage),
        figures: figures(stage),
        notes: text::cautions(stage),
        sections: sections(stage, standings),
        ..Page::default()
    };
    if let Some(verdict) = stage.sprt().map(|sprt| sprt.status.verdict) {
        page.set_verdict(&text::verdict(stage));
        page.is_good = (verdict != Verdict::Undecided).then_some(verdict == Verdict::H1);
    }
    page
}

pub fn time_figure(summary: &Summary) -> Figure {
    let pace = (summary.seconds > 0.0)
        .then(|| format!("{} games/s", three_digits(summary.stage.games as f64 / summary.seconds)));
    Figure::new("Time", duration(summary.seconds), pace.unwrap_or_default())
}

fn figures(stage: &StageSummary) -> Vec<Figure> {
    let Some(HeadToHead { estimate, sprt, .. }) = &stage.head_to_head else {
        let draws = stage.engines.iter().map(|engine| engine.results.draws).sum::<u64>() as f64 / 2.0;
        let leader = text::ranking(&stage.engines).first().map(|&leader| &stage.engines[leader]);
        let drawn = format!("{} drawn", percent_text(Some(draws / stage.games as f64)));
        let lead = leader.map(|it| Figure::new("Leader's Elo", it.rating.elo_text(), "against the average"));
        return lead.into_iter().chain([Figure::new("Games", stage.games, drawn)]).collect();
    };
    let confidence = match sprt.map(|sprt| sprt.status) {
        Some(status) => {
            let [llr, lower, upper] = [status.llr, status.lower, status.upper].map(|it| decimal_text(Some(it)));
            Figure::new("LLR", llr, format!("bounds {lower} and {upper}"))
        }
        None => Figure::new("LOS", estimate.los_text(), "likelihood of superiority"),
    };
    let elo = Figure::new("Elo", estimate.elo_text(), format!("nElo {}", estimate.nelo_text()));
    vec![elo, confidence, Figure::new("Games", stage.games, wdl_text(stage.engines[0].results))]
}

fn wdl_text(Wdl { wins, draws, losses }: Wdl) -> String {
    format!("+{wins} ={draws} −{losses}")
}

fn sections(stage: &StageSummary, standings: &Standings) -> Vec<Markup> {
    let order = text::ranking(&stage.engines);
    let ranking = section("Standings", ranking_table(&stage.engines, &order));
    let mut sections = Vec::new();
    if let Some(HeadToHead { sprt, counts, .. }) = stage.head_to_head {
        let name = &stage.engines[0].name;
        sections.extend(sprt.map(|it| half_section("Log-likelihood ratio", llr_chart(standings, &it.test))));
        let elo = elo_chart(standings, "By games played, with its 95% interval");
        let card = if sprt.is_some() { half_section } else { section };
        sections.extend(elo.map(|chart| card(&format!("Elo of {name}"), chart)));
        sections.extend([ranking, half_section(&format!("Results of {name}"), results_histogram(counts))]);
    } else {
        sections.extend([ranking, section("Crosstable", crosstable(&stage.engines, &order, &standings.crosstable))]);
    }
    sections.extend(endings_and_searches(stage, &order));
    sections
}

fn ranking_table(engines: &[EngineSummary], order: &[usize]) -> Markup {
    let ends = |it: &EngineSummary| [-1.0, 1.0].map(|side| it.elo.unwrap_or(0.0) + side * it.elo_error.unwrap_or(0.0));
    let axis = Axis::over(engines.iter().flat_map(ends).chain([0.0])).padded();
    let rows = order.iter().map(|&index| &engines[index]).zip(1..).map(|(engine, rank)| {
        let interval = engine.elo.map(|elo| error_bar(axis, elo, engine.elo_error)).unwrap_or_default();
        let mut row =
            vec![ranked_name(rank, engine), plain(engine.rating.elo_text()), interval, plain(text::score(engine))];
        row.extend([engine.games, engine.results.wins, engine.results.draws, engine.results.losses].map(plain));
        row
    });
    table(&["Engine", "Elo", "", "Score", "Games", "Wins", "Draws", "Losses"], rows)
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
        @if shown.len() < order.len() { p.muted { "The first " (shown.len()) "; crosstable.csv has them all." } }
    }
}

/// Shows the five pair counts or, for games that were not paired, the three outcomes.
pub fn results_histogram(counts: Counts) -> Markup {
    const PAIRS: [&str; 5] = ["Lost both", "Loss and draw", "Level", "Win and draw", "Won both"];
    const PAIR_CLASSES: [&str; 5] = ["bad", "bad pale", "neutral", "good pale", "good"];
    match counts {
        Counts::Pairs(pairs) => {
            let bars: Vec<_> = (0..5).rev().map(|it| (PAIRS[it], pairs[it], PAIR_CLASSES[it])).collect();
            html! { (histogram(&bars)) p.muted { "Pairs of games, from worst to best: " (format!("{pairs:?}")) } }
        }
        Counts::Games(Wdl { wins, draws, losses }) => {
            histogram(&[("Won", wins, "good"), ("Drawn", draws, "neutral"), ("Lost", losses, "bad")])
        }
    }
}

/// Shows how the games ended, and each engine's depth, time and faults.
pub fn endings_and_searches(stage: &StageSummary, order: &[usize]) -> [Markup; 2] {
    let faults = || stage.engines.iter().flat_map(|engine| engine.faults_by_kind.keys());
    let is_fault = |kind: &GameTermination| faults().any(|&fault| GameTermination::Chess(fault) == *kind);
    let bar = |(kind, &games): (&GameTermination, &u64)| {
        (kind.to_string().replace('-', " "), games, if is_fault(kind) { "bad" } else { "" })
    };
    let mut endings: Vec<_> = stage.endings.iter().map(bar).collect();
    endings.sort_by_key(|&(_, games, _)| std::cmp::Reverse(games));
    let rows = order.iter().map(|&index| &stage.engines[index]).map(|engine| {
        let time = engine.mean_move_seconds.map_or("n/a".to_owned(), |it| format!("{} ms", three_digits(1000.0 * it)));
        let faults = html! { span.fault[engine.faults > 0] { (text::faults(engine)) } };
        vec![plain(&engine.name), plain(text::depth(engine)), plain(time), faults]
    });
    let card = if stage.head_to_head.is_some() { section } else { half_section };
    [
        half_section("Endings", html! { div.endings { (histogram(&endings)) } }),
        card("Searches and faults", table(&["Engine", "Mean depth", "Time a move", "Faults"], rows)),
    ]
}
