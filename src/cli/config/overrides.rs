//! Which keys of a configuration file the command line overrides.

use std::ffi::OsString;

use anyhow::{Result, ensure};
use clap::builder::Resettable;
use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Command};

use crate::cli::tune::METHOD_FLAGS;

/// Any flag of such a group on the command line overrides all of the group's keys.
const ALTERNATIVES: [&[&str]; 3] =
    [&["tc", "nodes", "depth", "movetime", "stages"], &["bounds", "preset"], &["param", "params"]];
/// Those of the command line come later, and so win where both set one option.
const FLAGS_THAT_ADD_UP: [&str; 3] = ["option", "stage_option", "verify_option"];

pub struct Overrides<'a> {
    /// The command line, with the keys of any file of higher rank.
    pub given: &'a ArgMatches,
    /// The flags whose keys are left out, as with `--no-book`.
    pub unset: &'a [String],
    /// Whether the file has the key `stages`.
    pub has_stages: bool,
}

impl Overrides<'_> {
    pub fn include(&self, id: &str) -> bool {
        let group = ALTERNATIVES.iter().find(|group| group.contains(&id)).copied();
        let is_replaced =
            !FLAGS_THAT_ADD_UP.contains(&id) && group.unwrap_or(&[id]).iter().any(|id| is_given(self.given, id));
        // `resign-two-sided` requires `resign`, and so is left out with it.
        let is_unset = |unset: &String| unset == id || (unset == "resign" && id == "resign_two_sided");
        is_replaced || self.unset.iter().any(is_unset) || self.is_of_other_method(id) || self.is_of_lost_stages(id)
    }

    /// A single limit that replaces the file's stages takes their options with them.
    fn is_of_lost_stages(&self, id: &str) -> bool {
        id == "stage_option" && self.has_stages && self.include("stages") && !is_given(self.given, "stages")
    }

    fn is_of_other_method(&self, id: &str) -> bool {
        let Some((_, method)) = METHOD_FLAGS.into_iter().find(|&(flag, _)| flag == id) else { return false };
        self.include("method") && self.given.get_raw("method").into_iter().flatten().all(|it| it != method)
    }
}

/// Refuses a `--no-KEY` that would do nothing: `--no-book` must not seem to have turned the default book off.
pub fn check_unset(unset: &[Arg], keys: &[String]) -> Result<()> {
    for arg in unset.iter().filter(|arg| arg.get_action().takes_values()) {
        let (is_in_file, key) = (keys.iter().any(|id| arg.get_id() == id), arg.get_long().unwrap_or_default());
        ensure!(is_in_file, "--no-{key} leaves out a key of --config, but no `{key}` is set");
    }
    Ok(())
}

pub fn is_given(given: &ArgMatches, id: &str) -> bool {
    given.try_contains_id(id).is_ok() && given.value_source(id) == Some(ValueSource::CommandLine)
}

/// What one flag requires may come from the file, so the command line alone is parsed without that check.
pub fn without_requirements(command: Command) -> Command {
    command.mut_args(|arg| arg.requires(Resettable::Reset)).mut_subcommands(without_requirements)
}

/// Takes each `--no-KEY`, and each `--SWITCH=false`, out of a command line, and returns their flags.
pub fn take_unset_keys(mut command: &Command, words: &mut Vec<OsString>) -> Vec<Arg> {
    for word in words.iter().skip(1) {
        let Some(subcommand) = command.find_subcommand(word) else { break };
        command = subcommand;
    }
    let mut unset = Vec::new();
    let mut reads_flags = command.get_arguments().any(|arg| arg.get_id() == "config");
    words.retain(|word| {
        reads_flags &= word != "--";
        let flag = word.to_str().and_then(|word| word.strip_prefix("--")).filter(|_| reads_flags);
        let arg = flag.and_then(|flag| command.get_arguments().find(|arg| is_unset_by(arg, flag)));
        unset.extend(arg.cloned());
        arg.is_none()
    });
    unset
}

fn is_unset_by(arg: &Arg, flag: &str) -> bool {
    // Leaving out a key such as `preflight` would turn it on, which is the opposite of what `--no-preflight` says.
    let takes_off = arg.get_value_names().is_some_and(|names| names[0].ends_with("|off"));
    let long = match flag.split_once('=') {
        Some((long, "false" | "off")) if !arg.get_action().takes_values() => Some(long),
        _ => flag.strip_prefix("no-").filter(|_| !takes_off),
    };
    long.is_some() && long == arg.get_long()
}
