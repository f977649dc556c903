//! From the start of the process to `readyok`.

use std::mem;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use anyhow::{Context, Result};

use super::declarations;
use super::finding::{Finding, Grade, Outcome};
use super::patient::Patient;
use crate::chess::uci::{Direction, Identity, OptionType, Setting, Tap, Traffic, Wiring};
use crate::inspect::preflight::{EngineEntry, THREAD_OPTIONS};
use crate::inspect::probe::Probe;
use crate::plan::EngineSpec;
use crate::report::text::count;
use crate::text::excerpt;

/// A large hash table takes longer to clear than a test's search takes.
const MOST_HASH: f64 = 16.0;
const UNKNOWN_OPTION: &str = "No Option Of Yours";
const MOST_HEARD_BYTES: usize = 1 << 20;

pub fn meet(entry: &EngineEntry) -> Result<(Patient, Vec<Finding>)> {
    let (mut spec, heard, start) = (entry.locate()?, Heard::default(), Instant::now());
    let wiring = Wiring { tap: Some(heard.tap()), ..Wiring::default() };
    let mut probe = Probe::start_wired(&spec, Patient::startup_timeout(), wiring)?;
    let (identity, greeting) = (probe.identity.clone(), heard.take());
    let configure = |entry: &EngineEntry, spec: &mut EngineSpec| {
        entry.configure(spec, &identity, false).with_context(|| format!("engine `{}`", entry.name()))
    };
    configure(entry, &mut spec)?;
    let defaults = [own_book(&spec, &identity), threads(&spec)];
    let options = reproducible_options(&identity).into_iter().chain(entry.options.iter().cloned()).collect();
    configure(&EngineEntry { options, ..entry.clone() }, &mut spec)?;
    probe.new_game(&spec.settings)?;
    let mut findings = vec![
        Finding::new("handshake", introduction(&identity, &greeting, start.elapsed().as_millis())),
        Finding::new("declarations", declarations::judge(&identity, &greeting)),
    ];
    findings.extend(defaults.into_iter().flatten());
    heard.take();
    let unknown = Setting { name: UNKNOWN_OPTION.to_owned(), value: Some("1".to_owned()) };
    let answered = probe.new_game([&unknown]).map(|()| unknown_option(&heard.take()));
    if answered.is_err() {
        probe = Probe::start(&spec, Patient::startup_timeout())?;
    }
    findings.push(Finding::or("unknown-option", Grade::Warning, answered));
    Ok((Patient::new(spec, probe)?, findings))
}

/// The first of what the engine has said since it was last taken.
#[derive(Clone, Default)]
struct Heard(Arc<Mutex<Vec<u8>>>);

impl Heard {
    fn tap(&self) -> Tap {
        let heard = self.clone();
        Arc::new(move |traffic: &Traffic| {
            if let (Direction::FromEngine, Ok(mut bytes)) = (traffic.direction, heard.0.lock())
                && bytes.len() < MOST_HEARD_BYTES
            {
                bytes.extend_from_slice(traffic.lines);
            }
        })
    }

    fn take(&self) -> String {
        String::from_utf8_lossy(&self.0.lock().map(|mut bytes| mem::take(&mut *bytes)).unwrap_or_default()).into_owned()
    }
}

/// No book, one thread and a small hash table, where the defaults are otherwise.
fn reproducible_options(identity: &Identity) -> Vec<(String, String)> {
    let hash = identity.option("Hash").and_then(|option| match option.kind {
        OptionType::Spin { min, .. } => Some(option.default.parse::<f64>().ok()?.min(MOST_HASH).max(min).to_string()),
        _ => None,
    });
    let threads = THREAD_OPTIONS.map(|name| (name, "1"));
    let wanted = [("OwnBook", "false")].into_iter().chain(threads).chain(hash.as_deref().map(|size| ("Hash", size)));
    let is_needed = |&(name, value): &(&str, &str)| {
        identity.option(name).is_some_and(|option| option.default != value && option.setting(value).is_ok())
    };
    wanted.filter(is_needed).map(|(name, value)| (name.to_owned(), value.to_owned())).collect()
}

fn introduction(identity: &Identity, greeting: &str, millis: u128) -> Outcome {
    let is_protocol = |word| ["id", "option", "uciok", "info", "copyprotection", "registration"].contains(&word);
    let stray =
        greeting.lines().filter_map(|line| line.split_whitespace().next()).filter(|&it| !is_protocol(it)).count();
    let banner =
        if stray > 0 { format!(", after {} outside the protocol", count(stray as u64, "line")) } else { String::new() };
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

fn unknown_option(answer: &str) -> Outcome {
    match answer.lines().find(|line| line.contains(UNKNOWN_OPTION) || line.to_lowercase().contains("option")) {
        Some(line) => (Grade::Ok, format!("answered with `{}`", excerpt(line))),
        None => (Grade::Note, "ignored in silence, so a misspelt name would go unnoticed".to_owned()),
    }
}
