//! Tests the handshake, from the start of the process to `readyok`.

use std::sync::{Arc, mpsc};
use std::time::Instant;

use anyhow::{Context, Result};

use super::declarations;
use super::finding::{Assessment, Finding, Grade};
use super::tested_engine::TestedEngine;
use crate::chess::uci::{Direction, Identity, IoContext, OptionType, Setting, Traffic};
use crate::inspect::preflight::EngineEntry;
use crate::inspect::probe::{Probe, ProcessLog, default_startup_timeout};
use crate::plan::{EngineSpec, HASH_OPTION, THREAD_OPTIONS};
use crate::report::text::count;
use crate::text::excerpt;

/// A large hash table takes longer to clear than a test's search takes.
const MAX_HASH: f64 = 16.0;
const UNKNOWN_OPTION: &str = "No Option Of Yours";
/// Output arrives in blocks of up to 64 KiB, so about a megabyte of a flood is kept.
const MAX_CAPTURED_BLOCKS: usize = 17;

pub fn test(entry: &EngineEntry, log: ProcessLog) -> Result<(TestedEngine, Vec<Finding>)> {
    let (mut spec, (context, take_output), start) =
        (entry.locate()?, capture_output(log.next_context()), Instant::now());
    let mut probe = Probe::start_with(&spec, default_startup_timeout(), context)?;
    let (identity, handshake_output) = (probe.identity.clone(), take_output());
    let configure = |entry: &EngineEntry, spec: &mut EngineSpec| {
        entry.configure(spec, &identity, false).with_context(|| format!("engine `{}`", entry.name()))
    };
    configure(entry, &mut spec)?;
    let defaults = [own_book(&spec, &identity), threads(&spec)];
    let options = reproducible_options(&identity).into_iter().chain(entry.options.iter().cloned()).collect();
    configure(&EngineEntry { options, ..entry.clone() }, &mut spec)?;
    probe.new_game(&spec.settings)?;
    let mut findings = vec![
        Finding::new("handshake", describe_handshake(&identity, &handshake_output, start.elapsed().as_millis())),
        Finding::new("declarations", declarations::judge(&identity, &handshake_output)),
    ];
    findings.extend(defaults.into_iter().flatten());
    take_output();
    let unknown = Setting { name: UNKNOWN_OPTION.to_owned(), value: Some("1".to_owned()) };
    let answered = probe.new_game([&unknown]).map(|()| unknown_option(&take_output()));
    if answered.is_err() {
        probe = Probe::start_with(&spec, default_startup_timeout(), log.next_context())?;
    }
    findings.push(Finding::of_test("unknown-option", Grade::Warning, answered));
    Ok((TestedEngine::new(spec, probe, log)?, findings))
}

/// Makes the context capture the engine's output too. The function takes what has come since its last call.
fn capture_output(logged: IoContext) -> (IoContext, impl Fn() -> String) {
    let (sender, receiver) = mpsc::sync_channel(MAX_CAPTURED_BLOCKS);
    let log = logged.hook.clone();
    let capture = move |traffic: &Traffic| {
        log.iter().for_each(|log| log(traffic));
        if traffic.direction == Direction::FromEngine {
            let _ = sender.try_send(String::from_utf8_lossy(traffic.lines).into_owned());
        }
    };
    (IoContext { hook: Some(Arc::new(capture)), ..logged }, move || receiver.try_iter().collect())
}

/// The options that make searches repeat: no book, one thread and a small hash table. Defaults are left out.
fn reproducible_options(identity: &Identity) -> Vec<(String, String)> {
    let hash = identity.option(HASH_OPTION).and_then(|option| match option.kind {
        OptionType::Spin { min, .. } => Some(option.default.parse::<f64>().ok()?.min(MAX_HASH).max(min).to_string()),
        _ => None,
    });
    let threads = THREAD_OPTIONS.map(|name| (name, "1"));
    let wanted =
        [("OwnBook", "false")].into_iter().chain(threads).chain(hash.as_deref().map(|size| (HASH_OPTION, size)));
    let is_needed = |&(name, value): &(&str, &str)| {
        identity.option(name).is_some_and(|option| option.default != value && option.setting(value).is_ok())
    };
    wanted.filter(is_needed).map(|(name, value)| (name.to_owned(), value.to_owned())).collect()
}

fn describe_handshake(identity: &Identity, handshake_output: &str, millis: u128) -> Assessment {
    let is_protocol = |word| ["id", "option", "uciok", "info", "copyprotection", "registration"].contains(&word);
    let first_words = handshake_output.lines().filter_map(|line| line.split_whitespace().next());
    let stray = first_words.filter(|&word| !is_protocol(word)).count() as u64;
    let banner =
        if stray > 0 { format!(", after {} outside the protocol", count(stray, "line")) } else { String::new() };
    let ready = format!("ready in {millis} ms{banner}");
    match (&identity.name, &identity.author) {
        (Some(name), Some(author)) => (Grade::Ok, format!("{} by {}; {ready}", excerpt(name), excerpt(author))),
        _ => (Grade::Note, format!("{ready}, but it lacks `id name` or `id author`")),
    }
}

fn own_book(spec: &EngineSpec, identity: &Identity) -> Option<Finding> {
    let detail = "`OwnBook` is on, so it may play from its own book; give it `option.OwnBook=false`";
    spec.uses_own_book(identity).then(|| Finding::new("own-book", (Grade::Warning, detail.to_owned())))
}

fn threads(spec: &EngineSpec) -> Option<Finding> {
    let detail =
        format!("it searches with {} threads, so fewer games fit at once and none can be repeated", spec.threads);
    (spec.threads > 1).then(|| Finding::new("threads", (Grade::Note, detail)))
}

fn unknown_option(answer: &str) -> Assessment {
    match answer.lines().find(|line| line.contains(UNKNOWN_OPTION) || line.to_lowercase().contains("option")) {
        Some(line) => (Grade::Ok, format!("answered with `{}`", excerpt(line))),
        None => (Grade::Note, "ignored in silence, so a misspelt name would go unnoticed".to_owned()),
    }
}
