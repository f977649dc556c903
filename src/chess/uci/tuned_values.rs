//! Sending a tune's values. Some engines apply them only when their last option arrives, so if any value changes all
//! are sent, in the order of their declaration.

use std::collections::HashMap;

use indexmap::IndexMap;

use super::options::{Declaration, OptionType, Setting};
use crate::tuner::{Parameter, Values};

/// A value for each tuned parameter. A process must be given the same parameters in all its games.
#[derive(Clone, Default, PartialEq)]
pub struct TunedValues<'a> {
    pub parameters: &'a [Parameter],
    pub values: Values,
}

impl<'a> TunedValues<'a> {
    pub fn start(parameters: &'a [Parameter]) -> Self {
        Self { parameters, values: Values::start(parameters) }
    }
}

/// The `setoption` commands that give one process its tuned values.
pub(super) struct ValueCommands {
    /// Each parameter's index and its command up to the value, in the order of declaration.
    prefixes: Vec<(usize, String)>,
    /// The command that repeats the engine's last option, if that is not tuned.
    closing: String,
    /// The commands that were sent last.
    pub sent: String,
}

impl ValueCommands {
    /// `settings` are the fixed options that the process has been given.
    pub fn new(
        parameters: &[Parameter],
        declared: &[Declaration],
        settings: &IndexMap<String, Option<String>>,
    ) -> Self {
        let places: HashMap<_, _> = declared.iter().map(|option| &option.name).zip(0..).collect();
        let prefix = |parameter: &Parameter| format!("setoption name {} value ", parameter.name);
        let mut prefixes: Vec<_> = parameters.iter().map(prefix).enumerate().collect();
        prefixes.sort_by_key(|&(index, _)| places.get(&parameters[index].name));
        let is_untuned = |last: &Setting| parameters.iter().all(|parameter| parameter.name != last.name);
        let closing = last_option(declared, settings).filter(is_untuned).map(|it| it.command()).unwrap_or_default();
        Self { prefixes, closing, sent: String::new() }
    }

    pub fn render(&self, TunedValues { parameters, values }: &TunedValues) -> String {
        let mut commands = String::with_capacity(self.sent.len());
        for (index, prefix) in &self.prefixes {
            if let Some((parameter, &value)) = parameters.get(*index).zip(values.get(*index)) {
                commands.extend([prefix, &parameter.format(value), "\n"]);
            }
        }
        commands + &self.closing
    }
}

/// The last option that could be tuned, with the value that it has, if that is known. A file or a preset that the
/// engine was given may have moved it from its default.
pub fn last_option(declared: &[Declaration], settings: &IndexMap<String, Option<String>>) -> Option<Setting> {
    let mut about_play = declared.iter().filter(|option| !option.is_operational());
    let last = about_play.clone().rfind(|option| option.is_number_or_switch())?;
    let has_preset = about_play.any(|option| {
        !option.is_number_or_switch() && option.kind != OptionType::Button && settings.contains_key(&option.name)
    });
    match settings.get(&last.name) {
        Some(value) => Some(Setting { name: last.name.clone(), value: value.clone() }),
        None => last.setting(&last.default).ok().filter(|_| !has_preset),
    }
}
