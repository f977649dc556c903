//! Gathers what is to be tuned from `--params`, the flags and the configuration.

use anyhow::{Result, ensure};

use super::Args;
use crate::cli::config::Invocation;
use crate::cli::flags::Switch;
use crate::plan::parameters::{self, ParameterFile, ParameterFormat, ParameterRequest, Selection};
use crate::text::list_first;

const MAX_NOTES: usize = 10;

pub struct AskedParameters {
    pub selection: Selection,
    pub format: ParameterFormat,
    /// The name and value of each row whose range is one value, which is how OpenBench's users hold a parameter still.
    pub fixed: Vec<(String, String)>,
    /// These warnings name all that the file holds and that is not tuned.
    pub notes: Vec<String>,
}

impl AskedParameters {
    pub fn of(args: &Args, invocation: &Invocation) -> Result<Self> {
        let file = args.params.as_deref().map(parameters::read).transpose()?;
        let ParameterFile { format, requests: mut from_file, mut notes } = file.unwrap_or_default();
        let from_flags: Vec<_> = invocation.parameters.iter().chain(&args.param).cloned().collect();
        parameters::check_list(&from_flags)?;
        let (only, exclude) = (args.only.clone(), args.exclude.clone());
        let selection =
            Selection { from_flags, only, exclude, freezes: args.freeze == Switch::On, ..Selection::default() };
        let is_left_to_flags = |name: &str| {
            selection.from_flags.iter().any(|flag| flag.name.eq_ignore_ascii_case(name)) || !selection.keeps(name)
        };
        let mut fixed = Vec::new();
        from_file.retain(|request @ ParameterRequest { name, line, .. }| {
            let Some((value, line)) = request.only_value().zip(*line).filter(|_| !is_left_to_flags(name)) else {
                return true;
            };
            notes.push(format!("line {line}: `{name}` can only be {value}, so it is set to that and not tuned"));
            fixed.push((name.clone(), value.to_string()));
            false
        });
        let selection = Selection { from_file, ..selection };
        let has_any = fixed.is_empty() || !selection.is_empty() || args.from.is_some();
        ensure!(has_any, "each range in --params holds one value, so there is nothing to tune");
        let notes = (!notes.is_empty()).then(|| list_first(notes.into_iter(), MAX_NOTES, "\n  "));
        let notes = notes.into_iter().map(|notes| format!("in --params, {notes}")).collect();
        Ok(Self { selection, format, fixed, notes })
    }
}
