//! The keys of `-engine` and `-each`, and cutechess-cli's file of engines.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde_json::Value as Json;

use super::flag::KeyValue;
use crate::chess::{Limit, Seconds, TimeControl};
use crate::inspect::preflight::{EngineEntry, RestartChoice};
use crate::text;

pub const KEYS: &str = "cmd= name= dir= args= arg= conf= initstr= proto=uci restart=on|off|auto option.NAME= \
                        tc= st= timemargin= nodes= depth= plies=";
const ENGINES_FILE: &str = "engines.json";
const MAX_ENGINES_FILE_BYTES: u64 = 64 << 20;

#[derive(Clone, Default)]
pub struct EngineRequest {
    pub entry: EngineEntry,
    pub init_lines: Vec<String>,
}

/// An entry of `engines.json`. Its other keys only describe the engine, and are ignored.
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
}

#[derive(Deserialize)]
struct JsonOption {
    name: String,
    #[serde(default)]
    value: Json,
}

pub fn is_only_in_cutechess(KeyValue { key, text }: KeyValue) -> bool {
    ["conf", "arg", "initstr", "trust"].contains(&key) || (key, text) == ("restart", "auto")
}

impl EngineRequest {
    pub fn set(&mut self, value: KeyValue) -> Result<()> {
        let Self { entry, init_lines } = self;
        let limit = entry.limit.get_or_insert_default();
        match value.key {
            "cmd" => entry.cmd = value.non_empty()?,
            "name" => entry.name = Some(value.non_empty()?),
            "dir" => entry.dir = Some(value.non_empty()?),
            "args" => entry.args = shlex::split(value.text).context("a quote is not closed")?,
            "arg" => entry.args.push(value.text.to_owned()),
            "conf" => self.load_from_json(value.text)?,
            "initstr" => init_lines.extend(value.text.replace("\\n", "\n").lines().map(str::to_owned)),
            "proto" => value.choice(&[("uci", ())])?,
            "restart" => {
                use RestartChoice::{Off, On};
                entry.restart = value.choice(&[("on", On), ("off", Off), ("auto", Off)])?;
            }
            "tc" => limit.tc = TimeControl::parse_optional(value.text)?,
            "st" => limit.movetime = Some(value.text.parse::<Seconds>()?).filter(|time| !time.0.is_zero()),
            "timemargin" => entry.margin = Some(value.millis()?),
            "nodes" => limit.nodes = Some(value.number()?).filter(|&nodes| nodes > 0),
            "depth" | "plies" => limit.depth = Some(value.number()?).filter(|&depth| depth > 0),
            // `trust` concerns claims of a result, which UCI does not have.
            "trust" => {}
            "ponder" => bail!("pondering is not supported"),
            "book" | "bookdepth" => bail!("Polyglot books are not supported; use -openings"),
            "whitepov" => bail!("scores from White's side are not supported"),
            "stderr" => bail!("a file for an engine's stderr is not supported; redirect it in a wrapper script"),
            "tscale" => bail!("scaling the waits is not supported; use -startup-ms, -ucinewgame-ms and -ping-ms"),
            "debug" => bail!("the traffic of a single engine is not supported; -debug shows that of all"),
            key => {
                let name = key.strip_prefix("option.").ok_or_else(|| value.unknown())?;
                entry.options.push((name.to_owned(), value.text.to_owned()));
            }
        }
        Ok(())
    }

    fn load_from_json(&mut self, name: &str) -> Result<()> {
        let engines: Vec<JsonEngine> =
            serde_json::from_str(&text::read(Path::new(ENGINES_FILE), MAX_ENGINES_FILE_BYTES)?)
                .with_context(|| format!("{ENGINES_FILE} is not a list of engines"))?;
        let found = engines.into_iter().find(|engine| engine.name == name);
        let engine = found.with_context(|| format!("{ENGINES_FILE} has no engine of that name"))?;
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
        ];
        for (key, text) in keys.into_iter().filter(|(_, text)| !text.is_empty()) {
            self.set(KeyValue { key, text }).with_context(|| format!("in {ENGINES_FILE}"))?;
        }
        self.init_lines.extend(engine.init_strings);
        self.entry.options.extend(engine.options.into_iter().filter_map(|option| match option.value {
            Json::Null => None,
            Json::String(text) => Some((option.name, text)),
            other => Some((option.name, other.to_string())),
        }));
        Ok(())
    }

    /// Checks that the keys fit together, once all have been set.
    pub fn validate(&mut self) -> Result<()> {
        let (limit, entry) = (self.entry.limit.unwrap_or_default(), &mut self.entry);
        ensure!(!entry.cmd.is_empty(), "it has no command; give it `cmd=PATH`");
        ensure!(limit != Limit::default(), "it has no time control; give it tc=, st=, nodes= or depth=");
        ensure!(limit.tc.is_none() || limit.movetime.is_none(), "it has both tc= and st=; give it only one");
        entry.margin.get_or_insert_default();
        Ok(())
    }
}
