//! The customary bounds of a test, by name.

use std::str::FromStr;

use anyhow::{Context, Result};

use super::{Model, Sprt};

/// The first preset is the default.
const PRESETS: [(&str, Preset); 10] = [
    ("gainer", Preset { elo0: 0.0, elo1: 5.0 }),
    ("simplification", Preset { elo0: -5.0, elo1: 0.0 }),
    ("young-gainer", Preset { elo0: 0.0, elo1: 10.0 }),
    ("young-simplification", Preset { elo0: -10.0, elo1: 0.0 }),
    ("strong-gainer", Preset { elo0: 0.0, elo1: 3.0 }),
    ("strong-simplification", Preset { elo0: -3.0, elo1: 1.0 }),
    ("fishtest-stc-gainer", Preset { elo0: 0.0, elo1: 2.0 }),
    ("fishtest-stc-simplification", Preset { elo0: -1.75, elo1: 0.25 }),
    ("fishtest-ltc-gainer", Preset { elo0: 0.5, elo1: 2.5 }),
    ("fishtest-ltc-simplification", Preset { elo0: -1.75, elo1: 0.25 }),
];

/// The bounds of a test, in normalized Elo.
#[derive(Clone, Copy)]
pub struct Preset {
    elo0: f64,
    elo1: f64,
}

impl Preset {
    pub fn sprt(self) -> Sprt {
        let rate = Sprt::DEFAULT_ERROR_RATE;
        Sprt { elo0: self.elo0, elo1: self.elo1, alpha: rate, beta: rate, model: Model::Normalized }
    }
}

impl Default for Preset {
    fn default() -> Self {
        PRESETS[0].1
    }
}

impl FromStr for Preset {
    type Err = anyhow::Error;

    /// The suffix `-gainer` may be left out, as in `young`.
    fn from_str(text: &str) -> Result<Self> {
        let wanted = text.to_ascii_lowercase();
        let is_wanted = |name: &str| name == wanted || name.strip_suffix("-gainer") == Some(&wanted);
        let found = PRESETS.into_iter().find_map(|(name, preset)| is_wanted(name).then_some(preset));
        let names = || PRESETS.map(|(name, _)| name).join(", ");
        found.with_context(|| format!("there is no preset `{text}`: use one of {}", names()))
    }
}
