//! cutechess-cli's file of engines, from which `conf=` takes one.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::Value as Json;

use super::engine::EngineRequest;
use super::flag::KeyValue;
use super::request::Tool;
use crate::platform::settings_folder;
use crate::text;

const FILE_NAME: &str = "engines.json";
const MAX_FILE_BYTES: u64 = 64 << 20;

/// An entry's other keys only describe the engine, and are ignored.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct JsonEngine {
    name: String,
    command: String,
    working_directory: String,
    protocol: String,
    restart: String,
    stderr_file: String,
    init_strings: Vec<String>,
    options: Vec<JsonOption>,
    ponder: bool,
    whitepov: bool,
    debug: bool,
    validate_claims: Option<bool>,
    timeout_scale_factor: Option<f64>,
}

#[derive(Deserialize)]
struct JsonOption {
    name: String,
    #[serde(default)]
    value: Json,
}

pub fn engine_names() -> Result<Vec<String>> {
    Ok(read()?.1.into_iter().map(|engine| engine.name).collect())
}

pub fn load(request: &mut EngineRequest, name: &str, tool: Tool) -> Result<()> {
    let (file, engines) = read()?;
    let found = engines.into_iter().find(|engine| engine.name == name);
    let engine = found.with_context(|| format!("{file} has no engine of that name"))?;
    let switch = |is_on| if is_on { "true" } else { "" };
    let keys = [
        ("name", name),
        ("cmd", &engine.command),
        ("dir", &engine.working_directory),
        ("proto", &engine.protocol),
        ("restart", &engine.restart),
        ("stderr", &engine.stderr_file),
        ("ponder", switch(engine.ponder)),
        ("whitepov", switch(engine.whitepov)),
        ("debug", switch(engine.debug)),
        ("trust", switch(engine.validate_claims == Some(false))),
        ("tscale", &engine.timeout_scale_factor.map(|scale| scale.to_string()).unwrap_or_default()),
    ];
    for (key, text) in keys.into_iter().filter(|(_, text)| !text.is_empty()) {
        request.set(KeyValue { key, text }, tool).with_context(|| format!("in {file}"))?;
    }
    request.init_lines.extend(engine.init_strings);
    request.entry.options.extend(engine.options.into_iter().filter_map(|option| match option.value {
        Json::Null => None,
        Json::String(text) => Some((option.name, text)),
        other => Some((option.name, other.to_string())),
    }));
    Ok(())
}

/// Returns the file's name and its engines. The one in the working directory comes before that of the Cute Chess GUI.
fn read() -> Result<(String, Vec<JsonEngine>)> {
    let settings = settings_folder().unwrap_or_default();
    let [here, of_gui] = [PathBuf::from(FILE_NAME), settings.join("cutechess").join(FILE_NAME)];
    let path = [&here, &of_gui].into_iter().find(|path| path.exists());
    let path = path.with_context(|| format!("there is neither {FILE_NAME} here nor {}", of_gui.display()))?;
    let (file, text) = (path.display().to_string(), text::read(path, MAX_FILE_BYTES)?);
    let engines = serde_json::from_str(&text).with_context(|| format!("{file} is not a list of engines"))?;
    Ok((file, engines))
}
