//! What each engine of a run was, and in what the engines differ.

use indexmap::{IndexMap, IndexSet};
use maud::{Markup, html};

use super::widgets::{rest_note, section};
use crate::chess::uci::Setting;
use crate::journal::state::RunState;
use crate::plan::{Commit, EngineSpec, Stage};
use crate::platform::paste_words;
use crate::report::text::{listed, speed};

const MAX_ENGINES: usize = 16;
const MAX_FACTS: usize = 60;
const OPTION_LABEL: &str = "Option";

/// An engine's facts, by their labels.
type Facts = IndexMap<String, String>;

pub struct EngineFacts<'a> {
    engines: &'a [EngineSpec],
    facts: Vec<Facts>,
    /// The labels of the facts that all engines have in common, and of the others.
    shared: Vec<String>,
    differing: Vec<String>,
}

impl<'a> EngineFacts<'a> {
    pub fn of(state: &'a RunState) -> Self {
        // A screen's merges come last, and differ only as their branches do.
        let engines = &state.plan.engines()[..state.plan.engines().partition_point(|engine| engine.patches.len() < 2)];
        let facts: Vec<_> = (0..engines.len()).map(|player| facts_of(state, player)).collect();
        let labels: IndexSet<_> = facts.iter().flat_map(|own| own.keys().cloned()).collect();
        let is_shared = |label: &String| facts.iter().all(|own| own.get(label) == facts[0].get(label));
        let (shared, differing) = labels.into_iter().partition(is_shared);
        Self { engines, facts, shared, differing }
    }

    /// Returns terms and descriptions for a list of facts.
    pub fn shared(&self) -> Markup {
        html! { @for label in self.shared.iter().take(MAX_FACTS) { dt { (label) } dd { (self.facts[0][label]) } } }
    }

    pub fn shared_rest_note(&self) -> Markup {
        rest_note(MAX_FACTS, self.shared.len(), "summary.json")
    }

    pub fn differences(&self) -> Option<Markup> {
        let content = html! {
            @if self.differing.is_empty() { p { "They are the same program, with the same options and limit." } }
            dl.facts.differences {
                @for label in self.differing.iter().take(MAX_FACTS) {
                    @let absent = if label.starts_with(OPTION_LABEL) { "its default" } else { "none" };
                    dt { (label) }
                    dd {
                        @for (engine, facts) in self.engines.iter().zip(&self.facts).take(MAX_ENGINES) {
                            div {
                                b { (engine.name) } " "
                                @let value = facts.get(label);
                                span.muted[value.is_none()] { (value.map_or(absent, String::as_str)) }
                            }
                        }
                    }
                }
            }
            (rest_note(MAX_ENGINES, self.engines.len(), "summary.json"))
            (rest_note(MAX_FACTS, self.differing.len(), "summary.json"))
        };
        (self.engines.len() > 1).then(|| section("How the engines differ", content))
    }
}

fn facts_of(state: &RunState, player: usize) -> Facts {
    let Some(setup) = state.plan.chess() else { return Facts::new() };
    let engine = setup.engine(player);
    let has_own_limit = setup.engines.iter().any(|engine| engine.limit.is_some() || engine.odds.is_some());
    let general = [
        ("Calls itself", engine.id_name.clone()),
        ("Program", state.program_hash(engine).map(|hash| format!("sha256 {hash:.12}"))),
        ("Arguments", (!engine.args.is_empty()).then(|| paste_words(engine.args.iter().map(String::as_str)))),
        ("Limit", has_own_limit.then(|| setup.limit(player, Stage::of_tournament(0)).to_string())),
        ("Time margin", engine.margin.map(|margin| format!("{} ms", margin.0.as_millis()))),
    ];
    let known = engine.commit.iter().flat_map(commit_facts).chain(general);
    let known = known.filter_map(|(label, value)| Some((label.to_owned(), value?)));
    known.chain(option_facts(engine, state.plan.tune().is_some())).collect()
}

fn commit_facts(commit: &Commit) -> [(&'static str, Option<String>); 6] {
    let list = |items: Vec<String>| (!items.is_empty()).then(|| listed(items.into_iter(), ", "));
    let extra_files = commit.extra_files.iter().map(|file| format!("{} (sha256 {:.12})", file.path, file.sha256));
    [
        ("Commit", Some(format!("{} {}", commit.short_id(), commit.subject))),
        ("Merged with", list(commit.merged.iter().map(|id| format!("{id:.10}")).collect())),
        ("Uncommitted", list(commit.uncommitted_files.clone())),
        ("Bench", commit.bench.map(|bench| format!("{} nodes, {} a second", bench.nodes, speed(Some(bench.nps))))),
        ("Built by", Some(commit.command.clone())),
        ("Built with", list(extra_files.collect())),
    ]
}

/// Lists the first stage's options, and then what each later stage changes in them.
fn option_facts(engine: &EngineSpec, is_tune: bool) -> Vec<(String, String)> {
    let value = |setting: &Setting| setting.value.clone().unwrap_or_else(|| "pressed".to_owned());
    let mut facts: Vec<_> =
        engine.settings.iter().map(|it| (format!("{OPTION_LABEL} {}", it.name), value(it))).collect();
    for (later, number) in engine.later_settings.iter().zip(2..) {
        let stage = if is_tune { "the verification".to_owned() } else { format!("stage {number}") };
        let label = |setting: &Setting| format!("{OPTION_LABEL} {} in {stage}", setting.name);
        let changed = later.iter().filter(|setting| !engine.settings.contains(setting));
        let dropped = engine.settings.iter().filter(|setting| later.iter().all(|it| it.name != setting.name));
        facts.extend(changed.map(|setting| (label(setting), value(setting))));
        facts.extend(dropped.map(|setting| (label(setting), "its default".to_owned())));
    }
    facts
}
