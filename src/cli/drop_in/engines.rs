//! The engines' first handshakes, which give their names and options. An option that an engine does not take gets a
//! warning, whereas the native commands refuse it.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};

use super::grammar::{MatchRequest, Tool};
use super::output::Console;
use crate::chess::uci::{Identity, OptionType};
use crate::inspect::Conventions;
use crate::inspect::preflight::{EngineEntry, make_names_unique};
use crate::inspect::probe::{Probe, in_parallel};
use crate::plan::{ChessSetup, EngineSpec};
use crate::platform::{has_folder, program_file, split_words};

const HANDSHAKES_AT_ONCE: usize = 8;

/// Returns what each engine declared in its handshake.
pub fn add_to_setup(
    request: &MatchRequest,
    seed: u64,
    setup: &mut ChessSetup,
    console: &Console,
) -> Result<Vec<Identity>> {
    let conventions = if request.tool == Tool::Fastchess { Conventions::Fastchess } else { Conventions::Cutechess };
    let entries = request.engines.iter().map(|engine| EngineEntry { conventions, ..engine.entry.clone() });
    let mut entries: Vec<_> = entries.map(split_command).collect();
    entries.iter().filter_map(EngineEntry::ambiguity).for_each(|warning| console.notice(&warning));
    let timeout = request.execution.startup_timeout.unwrap_or(setup.startup_timeout).0;
    let identities = identify_all(&entries, timeout)?;
    for (entry, identity) in entries.iter_mut().zip(&identities) {
        let own_name = identity.name.clone().filter(|name| request.tool == Tool::Cutechess && !name.is_empty());
        let stem = Path::new(&entry.cmd).file_stem().map(|stem| stem.to_string_lossy().into_owned());
        entry.name = entry.name.take().or(own_name).or(stem);
    }
    make_names_unique(&mut entries);
    for ((mut entry, identity), engine) in entries.into_iter().zip(&identities).zip(&request.engines) {
        let (init_lines, cutechess) = (engine.init_lines.clone(), engine.cutechess_keys(seed));
        let mut spec = EngineSpec { init_lines, cutechess, ..entry.locate()? };
        entry.options.retain(|option| check_option(&spec.name, identity, option, conventions, console));
        entry.configure(&mut spec, identity, setup.chess960).with_context(|| format!("engine `{}`", spec.name))?;
        setup.engines.push(spec);
    }
    Ok(identities)
}

/// A command may hold its arguments, and a bare name means the file in `dir` before one on `PATH`.
fn split_command(mut entry: EngineEntry) -> EngineEntry {
    let is_in_dir =
        |entry: &EngineEntry| program_file(&entry.dir.clone().unwrap_or_default().join(&entry.cmd)).is_file();
    if !is_in_dir(&entry)
        && entry.cmd.contains(' ')
        && let Some((program, arguments)) = split_words(&entry.cmd).as_deref().and_then(<[_]>::split_first)
    {
        entry.args.splice(..0, arguments.iter().cloned());
        entry.cmd = program.clone();
    }
    if entry.dir.is_some() && is_in_dir(&entry) && !has_folder(&entry.cmd) {
        entry.cmd.insert_str(0, "./");
    }
    entry
}

fn identify_all(entries: &[EngineEntry], timeout: Duration) -> Result<Vec<Identity>> {
    let specs = entries.iter().map(EngineEntry::locate).collect::<Result<Vec<_>>>()?;
    in_parallel("a handshake", &specs, HANDSHAKES_AT_ONCE, |spec| {
        let probe = Probe::start(spec, timeout)?;
        let identity = probe.identity.clone();
        probe.discard();
        Ok(identity)
    })
}

/// Returns whether the option is to be sent. fishtest stops a test on the first words of these warnings.
fn check_option(
    engine: &str,
    identity: &Identity,
    (option, value): &(String, String),
    conventions: Conventions,
    console: &Console,
) -> bool {
    let Some(declared) = identity.option(option) else {
        console.warn(&format!("{engine} doesn't have option {option}"));
        return false;
    };
    if let Err(cause) = conventions.setting(declared, value) {
        console.warn(&format!("Invalid value for option {option}; {value} ({engine}: {cause})"));
        return false;
    }
    declared.kind != OptionType::Button || value != "false"
}
