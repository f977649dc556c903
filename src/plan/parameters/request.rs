//! One parameter as the user gives it, before the engine's declared options fill in the rest.

use std::fmt;
use std::str::FromStr;

use anyhow::{Result, bail, ensure};
use serde::de::value::MapAccessDeserializer;
use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::chess::uci::{Identity, OptionType, Setting};
use crate::text::{excerpt, list_first};
use crate::tuner::{Kind, Parameter, SpsaGains, UNBOUNDED};

/// No number may be larger than this. Within it, whole numbers are exact and the squares of ranges are finite.
pub const MAX_MAGNITUDE: f64 = UNBOUNDED;

/// A field that is `None` comes from the engine's declaration. The numbers are finite, with `min <= start <= max`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ParameterRequest {
    /// The name may hold the wildcard `*`.
    pub name: String,
    pub kind: Option<Kind>,
    pub start: Option<f64>,
    pub min: Option<f64>,
    pub max: Option<f64>,
    pub gains: Option<SpsaGains>,
    /// The line of the parameter file that holds it.
    pub line: Option<u64>,
    /// Whether it is from another tuner's file. Those tuners round where an option takes whole numbers, and may give
    /// no start or a range of one value.
    pub is_foreign: bool,
}

impl ParameterRequest {
    /// A request whose kind follows from how its start, minimum and maximum are written.
    fn from_literals(name: &str, literals: [Option<Literal>; 3], gains: Option<SpsaGains>) -> Result<Self> {
        let has = |kind| literals.iter().flatten().any(|literal| literal.kind == kind);
        let kind = [Kind::Switch, Kind::Real, Kind::Integer].into_iter().find(|&kind| has(kind));
        let [start, min, max] = literals.map(|literal| literal.map(|literal| literal.value));
        let request = Self { name: normalise_name(name), kind, start, min, max, gains, ..Self::default() }.checked()?;
        let is_mixed = has(Kind::Switch) && (has(Kind::Real) || has(Kind::Integer));
        ensure!(!is_mixed, "`{name}` mixes true or false with numbers: a switch needs no range");
        Ok(request)
    }

    pub(super) fn foreign(
        name: &str,
        kind: Option<Kind>,
        [start, min, max]: [Option<f64>; 3],
        gains: Option<SpsaGains>,
    ) -> Result<Self> {
        Self { name: normalise_name(name), kind, start, min, max, gains, line: None, is_foreign: true }.checked()
    }

    /// Returns the start, minimum and maximum as the request's own tuner would take them for a parameter of this kind.
    pub fn fit(&self, kind: Kind, [start, min, max]: [f64; 3]) -> [f64; 3] {
        match kind {
            _ if !self.is_foreign => [start, min, max],
            Kind::Real if self.start.is_some() => [start, min, max],
            Kind::Real => [start.max(min).min(max), min, max],
            Kind::Integer | Kind::Switch => {
                let (min, max) = (min.ceil() + 0.0, max.floor());
                let is_given_outside = self.start.is_some() && !(min - 1.0 < start && start < max + 1.0);
                [if is_given_outside { start } else { start.round().max(min).min(max) + 0.0 }, min, max]
            }
        }
    }

    /// The setting that gives an engine the start. As in a tune, it is rounded unless the request or the option is real.
    pub fn setting(&self, identity: &Identity) -> Result<Setting> {
        let (option, value) = (identity.require(&self.name)?, self.start.unwrap_or_default());
        let is_whole = option.takes_only_integers() || (self.kind == Some(Kind::Integer) && !option.is_real());
        match option.kind {
            OptionType::Check if value == 0.0 || value == 1.0 => option.setting(&(value == 1.0).to_string()),
            _ if is_whole && self.kind != Some(Kind::Real) => option.setting(&(value.round() + 0.0).to_string()),
            _ => option.setting_with_fraction(&value.to_string()),
        }
    }

    /// The value, if the range holds no other.
    pub fn only_value(&self) -> Option<f64> {
        self.min.filter(|&min| self.max == Some(min))
    }

    /// Adds the request's line to an error about it.
    pub fn locate(&self, error: anyhow::Error) -> anyhow::Error {
        match self.line {
            Some(line) => error.context(format!("line {line} of --params")),
            None => error,
        }
    }

    pub(super) fn has_values(&self) -> bool {
        self.start.is_some() || self.min.is_some() || self.max.is_some() || self.gains.is_some()
    }

    /// Takes each empty field from `other`. A real stays a real unless all three of its numbers are replaced.
    pub(super) fn filled_from(self, other: &Self) -> Result<Self> {
        let gains = self.gains.or(other.gains);
        let is_complete = self.start.is_some() && self.min.is_some() && self.max.is_some();
        let kind = match (self.kind, other.kind) {
            (Some(own), Some(others)) if is_complete || (own == Kind::Switch) != (others == Kind::Switch) => {
                return Ok(Self { gains, ..self });
            }
            (_, Some(Kind::Real)) => Some(Kind::Real),
            (own, others) => own.or(others),
        };
        let (start, min, max) = (self.start.or(other.start), self.min.or(other.min), self.max.or(other.max));
        Self { name: self.name, kind, start, min, max, gains, ..*other }.checked()
    }

    fn checked(self) -> Result<Self> {
        let name = excerpt(&self.name);
        ensure!(!name.is_empty(), "a parameter has no name");
        ensure!(!self.name.contains(char::is_control), "the name `{name}` holds a control character: remove it");
        let gains = self.gains.into_iter().flat_map(|gains| [gains.c_end, gains.r_end]);
        for number in [self.start, self.min, self.max].into_iter().flatten().chain(gains) {
            ensure!(number.abs() <= MAX_MAGNITUDE, "`{name}` has {number:e}: give a number within ±{MAX_MAGNITUDE:e}");
        }
        match (self.start, self.min, self.max) {
            (_, Some(min), Some(max)) if min > max || (min == max && !self.is_foreign) => {
                bail!("`{name}` has the range {min} to {max}: the minimum must be below the maximum")
            }
            (Some(start), Some(min), _) if start < min => {
                bail!("`{name}` starts at {start}, below its minimum of {min}: move the start or widen the range")
            }
            (Some(start), _, Some(max)) if start > max => {
                bail!("`{name}` starts at {start}, above its maximum of {max}: move the start or widen the range")
            }
            _ => {}
        }
        if let Some(SpsaGains { c_end, r_end, .. }) = self.gains {
            ensure!(c_end >= 0.0, "`{name}` has a step (c_end) of {c_end}: it must not be negative");
            ensure!(r_end >= 0.0, "`{name}` has an r_end of {r_end}: it must not be negative");
        }
        Ok(self)
    }
}

/// Takes each parameter with the start that was asked for or declared, and names those that begin elsewhere.
pub fn describe_moved_starts<'a>(starts: impl Iterator<Item = (&'a Parameter, Option<f64>)>) -> Option<String> {
    let moved = starts.filter_map(|(Parameter { name, start, .. }, wanted)| {
        wanted.filter(|wanted| wanted != start).map(|wanted| format!("`{name}` at {start} for {wanted}"))
    });
    let list = list_first(moved, 5, ", ");
    (!list.is_empty()).then(|| format!("these parameters start at the nearest value that they can take: {list}"))
}

/// Reads the type of a parameter as other tuners write it.
pub(super) fn parse_kind(text: &str) -> Option<Kind> {
    match text.trim_matches('"').to_ascii_lowercase().as_str() {
        "int" | "integer" => Some(Kind::Integer),
        "float" | "real" => Some(Kind::Real),
        _ => None,
    }
}

/// Names pasted from a web page bring no-break spaces, which look like the engine's own and would not match.
fn normalise_name(name: &str) -> String {
    name.trim().replace('\u{a0}', " ")
}

/// Parses `NAME[=START[:MIN:MAX]]`, in which any value may be left empty.
impl FromStr for ParameterRequest {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let (name, values) = text.split_once('=').unwrap_or((text, ""));
        let [start, min, max] = match values.splitn(4, ':').collect::<Vec<_>>()[..] {
            [start] => [start, "", ""],
            [start, min, max] => [start, min, max],
            _ => bail!("`{}` is not NAME, NAME=START or NAME=START:MIN:MAX (START may be empty)", excerpt(text)),
        };
        Self::from_literals(name, [Literal::parse(start)?, Literal::parse(min)?, Literal::parse(max)?], None)
    }
}

/// A value, and the kind that its spelling shows.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "toml::Value")]
struct Literal {
    kind: Kind,
    value: f64,
}

impl Literal {
    fn parse(text: &str) -> Result<Option<Self>> {
        let (kind, value) = match text.trim().to_ascii_lowercase().as_str() {
            "" => return Ok(None),
            "true" => (Kind::Switch, 1.0),
            "false" => (Kind::Switch, 0.0),
            number => match number.parse::<f64>() {
                Ok(value) if value.is_finite() && number.contains(['.', 'e']) => (Kind::Real, value),
                Ok(value) if value.is_finite() => (Kind::Integer, value),
                _ => bail!("`{}` is not a value: write it like 100, 0.75, 1e-3 or true", excerpt(text)),
            },
        };
        Ok(Some(Self { kind, value }))
    }
}

impl TryFrom<toml::Value> for Literal {
    type Error = String;

    fn try_from(value: toml::Value) -> Result<Self, String> {
        match value {
            toml::Value::Integer(value) => Ok(Self { kind: Kind::Integer, value: value as f64 }),
            toml::Value::Float(value) => Ok(Self { kind: Kind::Real, value }),
            toml::Value::Boolean(value) => Ok(Self { kind: Kind::Switch, value: f64::from(value) }),
            other => Err(format!("{} is not a value: write a number, true or false, without quotes", other.type_str())),
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct TomlTable {
    name: String,
    start: Option<Literal>,
    min: Option<Literal>,
    max: Option<Literal>,
    c_start: Option<f64>,
    c_end: Option<f64>,
    r_end: Option<f64>,
}

/// Reads a `[[param]]` table, or a string in the form of the `--param` flag.
impl<'de> Deserialize<'de> for ParameterRequest {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(TableOrString)
    }
}

struct TableOrString;

impl<'de> Visitor<'de> for TableOrString {
    type Value = ParameterRequest;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a [[param]] table, or a string such as \"NAME=START:MIN:MAX\"")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<ParameterRequest, E> {
        text.parse().map_err(E::custom)
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<ParameterRequest, A::Error> {
        let TomlTable { name, start, min, max, c_start, c_end, r_end } =
            TomlTable::deserialize(MapAccessDeserializer::new(map))?;
        if c_start.is_some() && c_end.is_some() {
            return Err(A::Error::custom("c_start and c_end each fix the other: give only one"));
        }
        let gains = SpsaGains::of(c_start.or(c_end), r_end).map_err(A::Error::custom)?;
        let gains = gains.map(|gains| SpsaGains { is_first: c_start.is_some(), ..gains });
        ParameterRequest::from_literals(&name, [start, min, max], gains).map_err(A::Error::custom)
    }
}
