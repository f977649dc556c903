//! The findings that sum up the effects of all options.

use super::finding::{Assessment, Grade, listed};
use crate::inspect::probe::Effect;
use crate::report::text::count;
use crate::tuner::Parameter;

fn names(effects: &[(Parameter, Effect)], wanted: Effect) -> Vec<&str> {
    effects.iter().filter(|(_, effect)| *effect == wanted).map(|(parameter, _)| parameter.name.as_str()).collect()
}

pub fn summarise(effects: &[(Parameter, Effect)]) -> Assessment {
    let [inert, broken, unknown] = [Effect::Inert, Effect::Breaks, Effect::Unknown].map(|it| names(effects, it));
    let (tried, tunable) = (effects.len() - unknown.len(), count(effects.len() as u64, "tunable option"));
    let changing = format!("{} of {tunable} change the search", tried - inert.len() - broken.len());
    let rest =
        if unknown.is_empty() { String::new() } else { format!("; {} were not reached within --time", unknown.len()) };
    match tried {
        _ if effects.is_empty() => (Grade::Note, "nothing to tune; declare its constants as `spin` options".to_owned()),
        0 => (Grade::Note, format!("none of its {tunable} could be tried")),
        _ if !broken.is_empty() => {
            (Grade::Warning, format!("{changing}{rest}; it crashes or hangs within the range of {}", listed(broken)))
        }
        _ => (if unknown.is_empty() { Grade::Ok } else { Grade::Note }, changing + &rest),
    }
}

pub fn restarts(effects: &[(Parameter, Effect)]) -> Option<Assessment> {
    let failings = [(Effect::Ignored, "ignores"), (Effect::Stale, "only partly applies")].map(|(effect, verb)| {
        Some(names(effects, effect)).filter(|names| !names.is_empty()).map(|names| format!("{verb} {}", listed(names)))
    });
    match failings.into_iter().flatten().collect::<Vec<_>>().as_slice() {
        [] if names(effects, Effect::Changes).is_empty() => None,
        [] => Some((Grade::Ok, "no option needs a restart to take effect".to_owned())),
        failings => {
            Some((Grade::Warning, format!("between games it {}; a tune must restart it", failings.join(", and "))))
        }
    }
}
