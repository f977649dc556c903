//! What the user asks to tune, from a flag or a file, and the result written back in the form it was given.

mod own_toml;
mod request;
mod selection;
mod table;
#[cfg(test)]
mod tests;
mod weather_factory;

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::text;
use crate::tuner::{Kind, Parameter, Values};
pub use request::{MAX_MAGNITUDE, ParameterRequest};
pub use selection::{Selected, Selection, Tunables};

pub const MAX_PARAMETERS: usize = 4_096;
pub const MAX_FILE_BYTES: u64 = 4 << 20;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ParameterFormat {
    #[default]
    Toml,
    Fishtest,
    #[serde(rename = "openbench")]
    OpenBench,
    WeatherFactory,
}

impl ParameterFormat {
    pub const ALL: [Self; 4] = [Self::Toml, Self::Fishtest, Self::OpenBench, Self::WeatherFactory];

    /// The name of a tune's result in this format.
    pub fn file_name(self) -> &'static str {
        match self {
            Self::Toml => "best.toml",
            Self::Fishtest => "best.fishtest.csv",
            Self::OpenBench => "best.openbench.csv",
            Self::WeatherFactory => "best.weather-factory.json",
        }
    }

    /// Writes a parameter file whose start values are `values`.
    pub fn render(self, parameters: &[Parameter], values: &Values) -> String {
        let with_start = |(parameter, &value): (&Parameter, &f64)| Parameter {
            start: if parameter.kind == Kind::Real { value } else { value.round() } + 0.0,
            ..parameter.clone()
        };
        let parameters: Vec<_> = parameters.iter().zip(values.iter()).map(with_start).collect();
        match self {
            Self::Toml => own_toml::render(&parameters),
            Self::Fishtest | Self::OpenBench => table::render(&parameters, self),
            Self::WeatherFactory => weather_factory::render(&parameters),
        }
    }
}

#[derive(Debug, PartialEq)]
pub struct ParameterFile {
    pub format: ParameterFormat,
    pub requests: Vec<ParameterRequest>,
}

/// Reads a parameter file of any format, which is detected from its content.
pub fn read(path: &Path) -> Result<ParameterFile> {
    parse(&text::read(path, MAX_FILE_BYTES)?).with_context(|| format!("in {}", path.display()))
}

fn parse(text: &str) -> Result<ParameterFile> {
    let file = if weather_factory::is_recognised(text) {
        ParameterFile { format: ParameterFormat::WeatherFactory, requests: weather_factory::parse(text)? }
    } else if own_toml::is_recognised(text) {
        ParameterFile { format: ParameterFormat::Toml, requests: own_toml::parse(text)? }
    } else {
        table::parse(text)?
    };
    ensure!(
        !file.requests.is_empty(),
        "no parameters were found: give [[param]] tables, or rows of name,start,min,max,c_end,r_end"
    );
    check_list(&file.requests)?;
    Ok(file)
}

/// Refuses too many requests, or a name that is given twice. Like UCI, it ignores case.
pub fn check_list(requests: &[ParameterRequest]) -> Result<()> {
    let count = requests.len();
    ensure!(count <= MAX_PARAMETERS, "{count} parameters are over the limit of {MAX_PARAMETERS}: tune them in groups");
    let mut names = HashSet::new();
    for ParameterRequest { name, .. } in requests {
        ensure!(names.insert(name.to_lowercase()), "the parameter `{name}` is given twice: remove one");
    }
    Ok(())
}
