//! The page of a match or a test.

use maud::{Markup, html};

use super::history::{elo_chart, llr_chart};
use super::page::{Figure, Page};
use super::standings::{self, MAX_ROWS, wdl_text};
use super::widgets::{half_section, histogram, plain, rest_note, section, table};
use crate::journal::GameTermination;
use crate::journal::state::{RunState, Standings};
use crate::report::text::{self, at_limit, count, duration, three_digits};
use crate::report::{HeadToHead, StageSummary, Summary};
use crate::stats::{Counts, Wdl, decimal_text, percent_text};

/// The last stage comes first, and the earlier ones of a staged test follow.
pub fn page_of_run(state: &RunState, summary: &Summary) -> Page {
    let last = state.stages.len() - 1;
    let mut page = page(summary.stages.last().unwrap_or(&summary.stage), &state.stages[last]);
    if !summary.stages.is_empty() {
        page.title += &format!(", stage {}", last + 1);
    }
    // The time is known only for the whole run, so it may not stand beside the figures of a later stage.
    if last == 0 {
        page.figures.push(time_figure(summary));
    } else {
        let (games, time) = (count(summary.stage.games, "game"), duration(summary.seconds));
        page.notes.push(format!("these figures are of stage {}; all stages together have {games} in {time}", last + 1));
    }
    for (index, stage) in summary.stages.iter().enumerate().take(last).rev() {
        page.notes.extend(text::faults_by_engine(stage).map(|faults| format!("stage {}: {faults}", index + 1)));
        add_part(&mut page, &format!("Stage {}", index + 1), stage, &state.stages[index]);
    }
    page
}

/// Adds further games under a heading of their own, which begins with `name`.
pub fn add_part(page: &mut Page, name: &str, stage: &StageSummary, standings: &Standings) {
    page.sections.push(html! {
        h2.divider {
            (name) (at_limit(stage))
            small { (text::conclusion(stage)) }
            @for caution in text::cautions(stage) { small { "Note: " (caution) "." } }
        }
    });
    page.sections.extend(sections(stage, standings));
}

pub fn page(stage: &StageSummary, standings: &Standings) -> Page {
    let title = match (stage.engines.as_slice(), stage.sprt(), stage.gauntlet.first()) {
        ([new, base], Some(_), _) => format!("Test of {} against {}", new.name, base.name),
        ([first, second], None, _) => format!("Match of {} against {}", first.name, second.name),
        (_, _, Some(it)) => format!("Gauntlet of {} against {} engines", it.name, it.opponents.len()),
        (engines, ..) => format!("Tournament of {}", count(engines.len() as u64, "engine")),
    };
    Page {
        figures: figures(stage),
        notes: text::cautions(stage),
        sections: sections(stage, standings),
        ..Page::new(title + &at_limit(stage), text::conclusion(stage))
    }
}

pub fn time_figure(summary: &Summary) -> Figure {
    let pace = (summary.seconds > 0.0)
        .then(|| format!("{} games/s", three_digits(summary.stage.games as f64 / summary.seconds)));
    Figure::new("Time", duration(summary.seconds), pace.unwrap_or_default())
}

fn figures(stage: &StageSummary) -> Vec<Figure> {
    if let Some(gauntlet) = stage.gauntlet.first() {
        let field = &gauntlet.field;
        let elo = Figure::new("Elo", field.estimate.elo_text(), format!("of {} against the field", gauntlet.name));
        let results = if field.games == stage.games { wdl_text(field.results) } else { "of all engines".to_owned() };
        return vec![elo, Figure::new("Games", stage.games, results)];
    }
    let Some(HeadToHead { estimate, sprt, .. }) = &stage.head_to_head else {
        let draws = stage.engines.iter().map(|engine| engine.results.draws).sum::<u64>() as f64 / 2.0;
        let leader = text::listing_order(stage).first().map(|&leader| &stage.engines[leader]);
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

fn sections(stage: &StageSummary, standings: &Standings) -> Vec<Markup> {
    let mut sections = Vec::new();
    if let Some(HeadToHead { sprt, counts, .. }) = stage.head_to_head {
        let name = &stage.engines[0].name;
        sections.extend(sprt.map(|it| half_section("Log-likelihood ratio", llr_chart(standings, &it.test))));
        let elo = elo_chart(standings, "By games played, with its 95% interval");
        let card = if sprt.is_some() { half_section } else { section };
        sections.extend(elo.map(|chart| card(&format!("Elo of {name}"), chart)));
        sections.push(standings::of_two(&stage.engines));
        sections.push(half_section(&format!("Results of {name}"), results_histogram(counts)));
    } else if stage.is_ranked() {
        sections.extend(standings::of_round_robin(stage, &standings.crosstable));
    } else {
        sections.extend(stage.gauntlet.iter().map(standings::of_gauntlet));
    }
    sections.extend(standings::anchored_ratings(stage));
    sections.extend(endings_and_searches(stage, &text::listing_order(stage)));
    sections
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
    let rows = order.iter().take(MAX_ROWS).map(|&index| &stage.engines[index]).map(|engine| {
        let time = engine.mean_move_seconds.map_or("n/a".to_owned(), |it| format!("{} ms", three_digits(1000.0 * it)));
        let faults = html! { span.fault[engine.faults > 0] { (text::fault_kinds(&engine.faults_by_kind)) } };
        vec![plain(&engine.name), plain(text::depth(engine)), plain(time), plain(text::speed(engine.nps)), faults]
    });
    let searches = html! {
        (table(&["Engine", "Mean depth", "Time a move", "Nodes/s", "Faults"], rows))
        (rest_note(MAX_ROWS, order.len(), "summary.json"))
    };
    let card = if stage.head_to_head.is_some() { section } else { half_section };
    [half_section("Endings", html! { div.endings { (histogram(&endings)) } }), card("Searches and faults", searches)]
}
