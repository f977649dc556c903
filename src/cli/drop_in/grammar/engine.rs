//! The keys of `-engine` and `-each`.

use std::path::{self, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::engines_json;
use super::flag::KeyValue;
use super::request::Tool;
use crate::chess::{Limit, Seconds, TimeControl};
use crate::inspect::preflight::{EngineEntry, RestartChoice};
use crate::plan::{CutechessKeys, OwnBook};
use crate::platform::split_words;

pub const KEYS: &str = "cmd= name= dir= args= arg= conf= initstr= proto=uci restart=on|off|auto option.NAME= \
                        tc= st= timemargin= nodes= depth= plies= book= bookdepth= stderr= trust whitepov tscale= debug";
const DEFAULT_BOOK_MOVES: u32 = 1000;

#[derive(Clone, Default)]
pub struct EngineRequest {
    pub entry: EngineEntry,
    pub init_lines: Vec<String>,
    /// The factor for the waits at this engine's start.
    pub wait_scale: Option<f64>,
    pub book: Option<PathBuf>,
    book_moves: Option<u32>,
    pub keys: CutechessKeys,
}

pub fn is_only_in_cutechess(KeyValue { key, text }: KeyValue) -> bool {
    ["conf", "arg", "initstr", "trust", "stderr", "book", "bookdepth", "whitepov", "tscale", "debug"].contains(&key)
        || (key, text) == ("restart", "auto")
        // A bare `0/40` may be a slip of the hand, so it decides nothing.
        || (key == "tc" && without_zero_moves(text) != text && text.contains([':', '+']))
}

/// cutechess-cli reads `0/5+0.05` as a clock without periods, and fastchess refuses it.
fn without_zero_moves(control: &str) -> &str {
    control.trim_start_matches('0').strip_prefix('/').unwrap_or(control)
}

impl EngineRequest {
    pub fn set(&mut self, value: KeyValue, tool: Tool) -> Result<()> {
        let Self { entry, init_lines, keys, .. } = self;
        let limit = entry.limit.get_or_insert_default();
        match value.key {
            "cmd" => entry.cmd = value.non_empty()?,
            "name" => entry.name = Some(value.non_empty()?),
            "dir" => entry.dir = Some(value.non_empty()?),
            "args" => entry.args = split_words(value.text).context("a quote is not closed")?,
            "arg" => entry.args.push(value.text.to_owned()),
            "conf" => engines_json::load(self, value.text, tool)?,
            "initstr" => init_lines.extend(value.text.replace("\\n", "\n").lines().map(str::to_owned)),
            "proto" => value.choice(&[("uci", ())])?,
            "restart" => {
                use RestartChoice::{Off, On};
                entry.restart = value.choice(&[("on", On), ("off", Off), ("auto", Off)])?;
            }
            "tc" if tool == Tool::Cutechess => limit.tc = TimeControl::parse_optional(without_zero_moves(value.text))?,
            "tc" => limit.tc = TimeControl::parse_optional(value.text)?,
            "st" => limit.movetime = Some(value.text.parse::<Seconds>()?).filter(|time| !time.0.is_zero()),
            "timemargin" => entry.margin = Some(value.millis()?),
            "nodes" => limit.nodes = Some(value.number()?).filter(|&nodes| nodes > 0),
            "depth" | "plies" => limit.depth = Some(value.number()?).filter(|&depth| depth > 0),
            "trust" => keys.is_trusted = true,
            "whitepov" => keys.has_scores_for_white = true,
            "stderr" => keys.stderr = Some(path::absolute(value.non_empty::<&str>()?)?),
            "book" => self.book = Some(value.text).filter(|it| !it.is_empty()).map(path::absolute).transpose()?,
            "bookdepth" => self.book_moves = Some(value.positive()?),
            "tscale" => {
                let scale = Some(value.number::<f64>()?).filter(|scale| scale.is_finite() && *scale > 0.0);
                self.wait_scale = Some(scale.context("it must be above 0")?);
            }
            "debug" => init_lines.push("debug on".to_owned()),
            "ponder" => bail!("pondering is not supported"),
            key => {
                let name = key.strip_prefix("option.").ok_or_else(|| value.unknown())?;
                entry.options.push((name.to_owned(), value.text.to_owned()));
            }
        }
        Ok(())
    }

    pub fn cutechess_keys(&self, seed: u64) -> CutechessKeys {
        let moves = self.book_moves.unwrap_or(DEFAULT_BOOK_MOVES);
        CutechessKeys { own_book: self.book.clone().map(|path| OwnBook { path, moves, seed }), ..self.keys.clone() }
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
