//! The weights file: TOML whose `[[param]]` tables are what `tune --params` reads and what a tune's `best.toml` holds,
//! and whose `tables` are the piece-square tables.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Read};
use std::ops::RangeInclusive;

use serde::Deserialize;
use shakmaty::Role;

use super::weights::table;
use super::{Phase, Scalar, Weights};

/// The cap is far above any weights file's size, and keeps a wrong path from filling the memory.
const MAX_FILE_BYTES: u64 = 1 << 20;

#[derive(Debug, thiserror::Error)]
pub enum WeightsError {
    #[error("{0}; give `default`, `naive` or the path of a weights file")]
    Unreadable(io::Error),
    #[error("not a weights file: {0}")]
    Syntax(Box<toml::de::Error>),
    #[error("it holds no weights; `highlander texel` writes a file that does")]
    Empty,
    #[error("`{0}` is not a weight of the evaluation")]
    Unknown(String),
    #[error("`{name}` holds {value}, outside its range of {min} to {max}")]
    OutOfRange { name: String, value: i32, min: i32, max: i32 },
    #[error("the table `{0}` does not have 64 squares")]
    TableSize(String),
}

#[derive(Deserialize)]
struct File {
    #[serde(default)]
    param: Vec<Param>,
    #[serde(default)]
    tables: BTreeMap<String, Vec<i32>>,
}

#[derive(Deserialize)]
struct Param {
    name: String,
    start: i32,
}

fn tables() -> impl Iterator<Item = (String, Role, Phase)> {
    Role::ALL.into_iter().flat_map(|role| Phase::ALL.map(|phase| (format!("{role:?}{}", phase.suffix()), role, phase)))
}

impl Weights {
    /// `default`, `naive`, or the path of a file, whose gaps the default weights fill.
    pub fn load(source: &str) -> Result<Self, WeightsError> {
        match source {
            "default" | "" => Ok(Self::shipped()),
            "naive" => Ok(Self::naive()),
            path => {
                let text = fs::File::open(path).and_then(|file| io::read_to_string(file.take(MAX_FILE_BYTES)));
                Self::shipped().overlaid(&text.map_err(WeightsError::Unreadable)?)
            }
        }
    }

    pub(super) fn overlaid(mut self, text: &str) -> Result<Self, WeightsError> {
        let file: File = toml::from_str(text).map_err(|error| WeightsError::Syntax(Box::new(error)))?;
        if file.param.is_empty() && file.tables.is_empty() {
            return Err(WeightsError::Empty);
        }
        for Param { name, start } in file.param {
            let Some(scalar) = Scalar::named(&name) else { return Err(WeightsError::Unknown(name)) };
            self[scalar] = checked(&name, start, scalar.declaration().min..=scalar.declaration().max)?;
        }
        for (name, values) in file.tables {
            let Some((_, role, phase)) = tables().find(|(known, ..)| *known == name) else {
                return Err(WeightsError::Unknown(name));
            };
            if values.len() != 64 {
                return Err(WeightsError::TableSize(name));
            }
            for (feature, value) in table(role).zip(values) {
                self.0[feature][phase as usize] = checked(&name, value, Self::range(feature))?;
            }
        }
        Ok(self)
    }

    pub fn to_toml(&self) -> String {
        let mut text = String::from("# Evaluation weights of Highlander's engine, in centipawns.\n");
        for scalar in Scalar::all() {
            let (start, min, max) = (self[scalar], scalar.declaration().min, scalar.declaration().max);
            text += &format!("\n[[param]]\nname = \"{scalar}\"\nstart = {start}\nmin = {min}\nmax = {max}\n");
        }
        text += "\n# From a8 to h1, for a White whose king is on the files e to h.\n[tables]\n";
        for (name, role, phase) in tables() {
            text += &format!("{name} = [\n");
            for rank in self.0[table(role)].chunks(8) {
                text.extend(rank.iter().map(|square| format!("{:5},", square[phase as usize])));
                text += "\n";
            }
            text += "]\n";
        }
        text
    }
}

fn checked(name: &str, value: i32, range: RangeInclusive<i32>) -> Result<i32, WeightsError> {
    let (min, max) = (*range.start(), *range.end());
    if range.contains(&value) {
        Ok(value)
    } else {
        Err(WeightsError::OutOfRange { name: name.into(), value, min, max })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn weights_survive_their_file() {
        assert_eq!(Weights::naive().overlaid(&Weights::shipped().to_toml()).unwrap(), Weights::shipped());
    }

    #[test]
    fn faults_are_named() {
        for (text, complaint) in [
            ("", "no weights"),
            ("param = 3", "not a weights file"),
            ("param = [{ name = 'EvalDragonMg', start = 1 }]", "`EvalDragonMg` is not"),
            ("param = [{ name = 'EvalPawnMg', start = 9000 }]", "20 to 300"),
            ("tables = { PawnMg = [1, 2] }", "64 squares"),
        ] {
            let error = Weights::naive().overlaid(text).unwrap_err().to_string();
            assert!(error.contains(complaint), "{error}");
        }
    }
}
