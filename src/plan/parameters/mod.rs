//! What the user asks to tune, from a flag or a file, and the result written back in the form it was given.

mod columns;
mod inherited;
mod json;
mod own_toml;
mod request;
mod selection;
mod table;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use crate::platform::STDIN_PATH;
use crate::text;
use crate::tuner::{Kind, Parameter, Values};
pub use inherited::Inherited;
pub use request::{MAX_MAGNITUDE, ParameterRequest, describe_moved_starts};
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
            Self::WeatherFactory => json::render(&parameters),
        }
    }
}

#[derive(Debug, Default)]
pub struct ParameterFile {
    pub format: ParameterFormat,
    pub requests: Vec<ParameterRequest>,
    /// These name what the file holds beside its parameters, such as titles and further columns.
    pub notes: Vec<String>,
}

/// Reads a parameter file of any format, which is detected from its content. The path `-` is stdin.
pub fn read(path: &Path) -> Result<ParameterFile> {
    let source = if path == Path::new("-") { Path::new(STDIN_PATH) } else { path };
    parse(&text::read(source, MAX_FILE_BYTES)?).with_context(|| format!("in {}", source.display()))
}

pub fn parse(text: &str) -> Result<ParameterFile> {
    let first_line = text.lines().find(|line| !line.trim().is_empty() && !is_comment(line)).unwrap_or_default();
    let is_toml = own_toml::is_recognised(text) && !first_line.trim_start().starts_with('{');
    let file = match json::start(text) {
        _ if is_toml => ParameterFile { requests: own_toml::parse(text)?, ..ParameterFile::default() },
        Some(start) => json::parse(text, start)?,
        None => table::parse(text)?,
    };
    ensure!(
        !file.requests.is_empty(),
        "no parameters were found{}: give [[param]] tables, or rows of name,start,min,max,c_end,r_end \
         without a `#` or `//` before them",
        file.notes.first().map(|note| format!(" ({note})")).unwrap_or_default()
    );
    check_list(&file.requests)?;
    Ok(file)
}

/// Whether a line is a comment, or the fence of a block that was copied from Markdown.
fn is_comment(line: &str) -> bool {
    ["#", "//", "```"].iter().any(|start| line.trim_start().starts_with(start))
}

/// Refuses too many requests, or a name that is given twice. Like UCI, it ignores case.
pub fn check_list(requests: &[ParameterRequest]) -> Result<()> {
    let count = requests.len();
    ensure!(count <= MAX_PARAMETERS, "{count} parameters are over the limit of {MAX_PARAMETERS}: tune them in groups");
    let mut lines = HashMap::new();
    for ParameterRequest { name, line, .. } in requests {
        if let Some(earlier) = lines.insert(name.to_lowercase(), *line) {
            let places = earlier.zip(*line).map(|(one, other)| format!(", on line {one} and line {other}"));
            bail!("the parameter `{name}` is given twice{}: remove one", places.unwrap_or_default());
        }
    }
    Ok(())
}
