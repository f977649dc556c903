//! Checks the options that a tune's verification has of its own.

use anyhow::{Context, Result, ensure};

use super::EngineEntry;
use crate::chess::uci::Setting;
use crate::inspect::probe::Probe;
use crate::plan::ChessSetup;
use crate::tuner::Parameter;

/// Such an option would be set and then overwritten by its tuned value.
pub(super) fn refuse_tuned_options<'a>(
    options: impl IntoIterator<Item = &'a (String, String)>,
    parameters: &[Parameter],
) -> Result<()> {
    for (name, _) in options {
        let is_tuned = parameters.iter().any(|parameter| parameter.name.eq_ignore_ascii_case(name));
        ensure!(!is_tuned, "`{name}` is tuned, so --verify-option cannot set it; leave it out of one of the two");
    }
    Ok(())
}

/// Starts the engine of a stored tune, and returns its verification's settings with these options on top.
pub fn verification_settings(
    setup: &ChessSetup,
    parameters: &[Parameter],
    options: &[(String, String)],
) -> Result<Vec<Setting>> {
    refuse_tuned_options(options, parameters)?;
    let mut spec = setup.engine(0).clone();
    let present = spec.settings_by_stage().last().into_iter().flatten();
    let present = present.map(|it| (it.name.clone(), it.value.clone().unwrap_or_default()));
    let entry = EngineEntry { options: present.chain(options.to_vec()).collect(), ..EngineEntry::default() };
    let (probe, about_engine) = (Probe::start(&spec, setup.startup_timeout.0)?, format!("engine `{}`", spec.name));
    entry.configure(&mut spec, &probe.identity, setup.chess960).context(about_engine)?;
    probe.discard();
    Ok(spec.settings)
}
