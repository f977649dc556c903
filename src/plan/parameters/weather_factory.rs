//! weather-factory's `config.json`: an object of integer parameters by name.

use std::fmt;

use anyhow::{Context, Result};
use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::ParameterRequest;
use crate::tuner::{Kind, Parameter, SpsaGains};

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with value, min_value, max_value and step")]
struct JsonParameter {
    value: f64,
    min_value: f64,
    max_value: f64,
    step: f64,
}

/// Visits the entries one by one, since a map would silently keep only the last of two with one name.
struct ParametersVisitor;

impl<'de> Visitor<'de> for ParametersVisitor {
    type Value = Vec<ParameterRequest>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object of parameters")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Vec<ParameterRequest>, A::Error> {
        let mut requests = Vec::new();
        while let Some((name, JsonParameter { value, min_value, max_value, step })) = map.next_entry::<String, _>()? {
            let numbers = [value, min_value, max_value, step, SpsaGains::DEFAULT_R_END];
            requests.push(ParameterRequest::from_spsa(&name, Kind::Integer, numbers).map_err(A::Error::custom)?);
        }
        Ok(requests)
    }
}

pub fn is_recognised(text: &str) -> bool {
    text.lines().any(|line| line.trim_start().starts_with('{'))
}

pub fn parse(text: &str) -> Result<Vec<ParameterRequest>> {
    let mut json = serde_json::Deserializer::from_str(text);
    let requests = json.deserialize_map(ParametersVisitor).and_then(|requests| json.end().map(|()| requests));
    requests.context("read as weather-factory's config.json")
}

pub fn render(parameters: &[Parameter]) -> String {
    let entry = |parameter: &Parameter| {
        let Parameter { start, min, max, .. } = parameter;
        let (name, step) = (serde_json::Value::from(parameter.name.as_str()), parameter.gains_or_default().c_end);
        format!(r#"    {name}: {{"value": {start}, "min_value": {min}, "max_value": {max}, "step": {step}}}"#)
    };
    format!("{{\n{}\n}}\n", parameters.iter().map(entry).collect::<Vec<_>>().join(",\n"))
}
