//! Turns the texts of `--patch` into patches, whose options are checked against those that the base declares.

use anyhow::{Context, Result, bail, ensure};

use super::CHESS960_OPTION;
use crate::chess::uci::{Declaration, Identity, OptionType, Setting, name_matches};
use crate::inspect::probe::Probe;
use crate::plan::{ChessSetup, EngineSpec, Patch};
use crate::text::list_first;

const NAMES_LISTED: usize = 8;

/// The names and values of one `--patch`. One of the names may hold `*`.
#[derive(Clone, Debug)]
pub struct PatchRequest(Vec<(String, String)>);

impl PatchRequest {
    /// A comma ends a value only where another `NAME=` follows.
    pub fn parse(text: &str) -> Result<Self> {
        const FORM: &str = "write NAME=VALUE, or several with commas between them";
        let mut options: Vec<(String, String)> = Vec::new();
        for part in text.split(',').filter(|part| !part.trim().is_empty()) {
            match (part.split_once('='), options.last_mut()) {
                (Some((name, value)), _) if !name.trim().is_empty() => {
                    options.push((name.trim().to_owned(), value.trim().to_owned()));
                }
                (None, Some((_, value))) => *value += &format!(",{part}"),
                _ => bail!(FORM),
            }
        }
        ensure!(!options.is_empty(), FORM);
        let patterns = options.iter().filter(|(name, _)| name.contains('*')).count();
        ensure!(patterns <= 1, "only one name of a patch may hold `*`; give each its own --patch");
        Ok(Self(options))
    }

    /// Returns the settings of each patch that this stands for.
    fn expand(&self, identity: &Identity, warnings: &mut Vec<String>) -> Result<Vec<Vec<Setting>>> {
        let mut patches = vec![Vec::new()];
        for (name, value) in &self.0 {
            if name.contains('*') && identity.option(name).is_none() {
                let matches = matching(name, value, identity, warnings)?;
                patches = matches.into_iter().map(|setting| [patches[0].clone(), vec![setting]].concat()).collect();
            } else {
                let setting = setting(identity.require(name)?, value)?;
                patches.iter_mut().for_each(|patch| patch.push(setting.clone()));
            }
        }
        for patch in &patches {
            let is_set_again = |(index, it): &(usize, &Setting)| patch[..*index].iter().any(|own| own.name == it.name);
            if let Some((_, Setting { name, .. })) = patch.iter().enumerate().find(is_set_again) {
                bail!("one patch sets `{name}` twice; to compare two values, give each its own --patch");
            }
        }
        Ok(patches)
    }
}

fn setting(option: &Declaration, value: &str) -> Result<Setting> {
    let name = &option.name;
    ensure!(!name.eq_ignore_ascii_case(CHESS960_OPTION), "`{name}` changes the rules for both sides; use --chess960");
    ensure!(option.kind != OptionType::Button, "`{name}` is a button, which has no value to test; use --option");
    option.setting(value)
}

/// A pattern passes over the options that say how an engine is run, and those that cannot take the value.
fn matching(pattern: &str, value: &str, identity: &Identity, warnings: &mut Vec<String>) -> Result<Vec<Setting>> {
    let matched = identity.options.iter().filter(|option| name_matches(pattern, &option.name));
    let (mut settings, mut passed_over, mut refusal) = (Vec::new(), Vec::new(), None);
    for option in matched.filter(|option| !option.is_operational()) {
        match setting(option, value) {
            Ok(setting) => settings.push(setting),
            Err(error) => {
                passed_over.push(format!("`{}`", option.name));
                refusal.get_or_insert(error);
            }
        }
    }
    if settings.is_empty() {
        refusal.map_or(Ok(()), Err)?;
        bail!("`{pattern}` matches no option about its play; `highlander check` lists an engine's options");
    }
    if !passed_over.is_empty() {
        let names = list_first(passed_over.into_iter(), NAMES_LISTED, ", ");
        warnings.push(format!("`{pattern}` passes over {names}, which cannot be `{value}`"));
    }
    Ok(settings)
}

/// Starts the base, and returns the patches and warnings.
pub fn option_patches(setup: &ChessSetup, requests: &[PatchRequest]) -> Result<(Vec<Patch>, Vec<String>)> {
    let (base, mut patches, mut warnings) = (setup.base(), Vec::<Patch>::new(), Vec::new());
    if requests.is_empty() {
        return Ok((patches, warnings));
    }
    let probe = Probe::start(base, setup.startup_timeout.0)?;
    let identity = probe.identity.clone();
    probe.discard();
    for request in requests {
        let about = || format!("in --patch, for engine `{}`", base.name);
        for settings in request.expand(&identity, &mut warnings).with_context(about)? {
            let words = settings.iter().map(|it| format!("{}={}", it.name, it.value.as_deref().unwrap_or_default()));
            let name = Vec::from_iter(words).join(",");
            let is_same = |it: &Patch| {
                it.settings.len() == settings.len() && settings.iter().all(|own| it.settings.contains(own))
            };
            if patches.iter().any(is_same) {
                warnings.push(format!("the patch `{name}` is named twice, and is tested once"));
            } else {
                patches.push(Patch { name, settings, ..Patch::default() });
            }
        }
    }
    warnings.extend(without_change(&patches, base, &identity));
    Ok((patches, warnings))
}

fn without_change(patches: &[Patch], base: &EngineSpec, identity: &Identity) -> Option<String> {
    let is_held = |it: &Setting| base.value_of(&it.name, identity) == it.value.as_deref();
    let names = patches.iter().filter(|patch| patch.settings.iter().all(is_held)).map(|it| format!("`{}`", it.name));
    let names = Some(list_first(names, NAMES_LISTED, ", ")).filter(|names| !names.is_empty())?;
    Some(format!("`{}` already has {names}, so there is no difference to find", base.name))
}
