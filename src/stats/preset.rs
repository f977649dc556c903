//! The customary bounds of a test, by name.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::{Model, Sprt};

/// Named bounds in normalized Elo, with both error rates at 5%.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Preset {
    name: &'static str,
    elo0: f64,
    elo1: f64,
}

impl Preset {
    pub const GAINER: Self = Self::new("gainer", 0.0, 5.0);
    pub const ALL: [Self; 10] = [
        Self::GAINER,
        Self::new("simplification", -5.0, 0.0),
        Self::new("young-gainer", 0.0, 10.0),
        Self::new("young-simplification", -10.0, 0.0),
        Self::new("strong-gainer", 0.0, 3.0),
        Self::new("strong-simplification", -3.0, 1.0),
        Self::new("fishtest-stc-gainer", 0.0, 2.0),
        Self::new("fishtest-stc-simplification", -1.75, 0.25),
        Self::new("fishtest-ltc-gainer", 0.5, 2.5),
        Self::new("fishtest-ltc-simplification", -1.75, 0.25),
    ];

    const fn new(name: &'static str, elo0: f64, elo1: f64) -> Self {
        Self { name, elo0, elo1 }
    }

    pub fn name(self) -> &'static str {
        self.name
    }

    pub fn sprt(self) -> Sprt {
        let rate = Sprt::DEFAULT_ERROR_RATE;
        Sprt { elo0: self.elo0, elo1: self.elo1, alpha: rate, beta: rate, model: Model::Normalized }
    }
}

impl Default for Preset {
    fn default() -> Self {
        Self::GAINER
    }
}

impl fmt::Display for Preset {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name)
    }
}

#[derive(Debug, thiserror::Error)]
#[error("there is no preset `{0}`: use one of {names}", names = Preset::ALL.map(Preset::name).join(", "))]
pub struct UnknownPreset(String);

impl FromStr for Preset {
    type Err = UnknownPreset;

    /// A family's name alone, such as `young`, means its gainer.
    fn from_str(name: &str) -> Result<Self, UnknownPreset> {
        let wanted = name.to_ascii_lowercase();
        let matches = |preset: &Self| preset.name == wanted || preset.name.strip_suffix("-gainer") == Some(&wanted);
        Self::ALL.into_iter().find(matches).ok_or_else(|| UnknownPreset(name.to_owned()))
    }
}

impl Serialize for Preset {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name)
    }
}

impl<'de> Deserialize<'de> for Preset {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}
