//! The file from which `-config file=` resumes: the command line, and the result of each game that has one.
//!
//! Every later release must read it, so a new field needs a default and no name may change.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::grammar::{self, Flag, MatchRequest, Tool};
use super::prepare::PreparedMatch;
use crate::chess::GameResult;
use crate::journal::Record;
use crate::journal::state::RunState;
use crate::plan::Schedule;
use crate::plan::contest::GameHash;
use crate::run::folder::draft::{keep_under_other_name, replace_file};
use crate::text;

const DEFAULT_FILE: &str = "config.json";
const MAX_FILE_BYTES: u64 = 256 << 20;
const MARKS: [(GameResult, &str); 3] =
    [(GameResult::WhiteWins, "1"), (GameResult::BlackWins, "0"), (GameResult::Draw, "=")];
const UNPLAYED: &str = ".";
const HASH_DIGITS: usize = 16;

#[derive(Default, Serialize, Deserialize)]
pub struct SavedMatch {
    command: Vec<String>,
    pub seed: u64,
    /// When the match began. A PGN or EPD file that was given no name is named after this.
    pub started: String,
    players: Vec<String>,
    pairings: Vec<[usize; 2]>,
    schedule: Schedule,
    /// A character for each game in scheduled order: one of [`MARKS`], or [`UNPLAYED`].
    results: String,
    /// A test also keeps each game's [`GameHash`], in hexadecimal, so that repeats are no evidence after a resume either.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    hashes: String,
}

impl SavedMatch {
    /// Returns the match that `-config file=` names, or else a new one. Its saved flags are put before `flags`, which
    /// so override them. Engines that are named anew replace the saved ones.
    pub fn load(flags: Vec<Flag>) -> Result<(Self, Vec<Flag>)> {
        let saving = grammar::parse_config(&flags)?;
        let Some(path) = saving.source() else {
            let started = text::format_utc(text::unix_millis_now(), "%Y%m%d_%H%M%S");
            return Ok((Self { seed: rand::random(), started, ..Self::default() }, flags));
        };
        let mut saved = Self::read(path).context("-config")?;
        if saving.discards_results {
            (saved.results, saved.hashes) = Default::default();
        }
        let adds_engines = |flag: &Flag| flag.name == "-engine" || flag.name == "-quick";
        let mut earlier = Flag::split(&saved.command)?;
        if flags.iter().any(adds_engines) {
            earlier.retain(|flag| !adds_engines(flag) && flag.name != "-each");
        }
        Ok((saved, [earlier, flags].concat()))
    }

    fn read(path: &Path) -> Result<Self> {
        let saved = serde_json::from_str::<Self>(&text::read(path, MAX_FILE_BYTES)?).ok();
        saved.filter(|saved| saved.results.is_ascii() && saved.hashes.is_ascii()).with_context(|| {
            format!("{} is not a match that Highlander saved; fastchess's own files are not supported", path.display())
        })
    }

    pub fn has_results(&self) -> bool {
        !self.results.is_empty()
    }

    /// Stores the flags and the schedule of the match. It fails if the saved results belong to another match.
    pub fn set_match(&mut self, flags: &[Flag], PreparedMatch { seed, goal, setup, .. }: &PreparedMatch) -> Result<()> {
        let players: Vec<_> = setup.engines.iter().map(|engine| engine.name.clone()).collect();
        let pairings = goal.pairings(players.len());
        let order = |it: Schedule| (it.games_per_encounter, it.games_per_opening, it.colours, it.reversed);
        let is_same = (&self.players, &self.pairings, order(self.schedule), self.seed)
            == (&players, &pairings, order(goal.schedule), *seed);
        ensure!(
            is_same || !self.has_results(),
            "-config: the saved results are of other engines, another schedule or another seed; add stats=false"
        );
        self.command = flags.iter().filter(|flag| flag.name != "-config").flat_map(Flag::words).collect();
        (self.seed, self.players, self.pairings, self.schedule) = (*seed, players, pairings, goal.schedule);
        Ok(())
    }

    pub fn set_result(&mut self, game_number: u64, result: GameResult, hash: Option<GameHash>) {
        let index = game_number as usize - 1;
        self.results += &UNPLAYED.repeat((index + 1).saturating_sub(self.results.len()));
        let mark = MARKS.into_iter().find_map(|(marked, mark)| (marked == result).then_some(mark));
        self.results.replace_range(index..=index, mark.unwrap_or(UNPLAYED));
        if let Some(GameHash { opening, moves }) = hash {
            let digits = index * HASH_DIGITS..(index + 1) * HASH_DIGITS;
            self.hashes += &UNPLAYED.repeat(digits.end.saturating_sub(self.hashes.len()));
            self.hashes.replace_range(digits, &format!("{opening:08x}{moves:08x}"));
        }
    }

    /// Enters the saved results in a new state, so that exactly the missing games remain to be played.
    pub fn restore(&self, state: &mut RunState) -> Result<()> {
        // The match may have been played with a wider window.
        let window = std::mem::replace(&mut state.window, u64::MAX);
        while let Some(pair) = state.next_pair().filter(|it| it.place.first_game <= self.results.len() as u64) {
            state.apply(Record::Pair(pair.clone().into()))?;
            for (leg, result) in pair.legs().filter_map(|leg| Some((leg, self.result(pair.game_number(leg))?))) {
                let hash = self.hash(pair.game_number(leg));
                state.apply(Record::SavedResult { pair: pair.place.pair, leg, result, hash })?;
            }
            while state.count_next().is_some() {}
        }
        state.window = window;
        Ok(())
    }

    fn result(&self, game_number: u64) -> Option<GameResult> {
        let saved = self.results.get(game_number as usize - 1..game_number as usize)?;
        MARKS.into_iter().find_map(|(result, mark)| (mark == saved).then_some(result))
    }

    fn hash(&self, game_number: u64) -> Option<GameHash> {
        let end = game_number as usize * HASH_DIGITS;
        let both = u64::from_str_radix(self.hashes.get(end - HASH_DIGITS..end)?, 16).ok()?;
        Some(GameHash { opening: (both >> 32) as u32, moves: both as u32 })
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        replace_file(path, &serde_json::to_vec_pretty(self)?)
    }

    /// Keeps a file at `path` under another name unless it is one of ours, and then returns a warning.
    pub fn make_way(path: &Path) -> Result<Option<String>> {
        let is_foreign = fs::metadata(path).is_ok_and(|file| file.len() > 0) && Self::read(path).is_err();
        is_foreign.then(|| Ok(keep_under_other_name(path)?.1)).transpose()
    }
}

/// Returns where the match is saved, if anywhere. The default name is a common one, so a file of another kind is left
/// alone, and so is a device such as `/dev/null`.
pub fn save_path(request: &MatchRequest) -> Option<PathBuf> {
    let default = || {
        let is_match = |json: Value| json.get("pairings").or(json.get("engines").and(json.get("stats"))).is_some();
        let is_free = fs::read(DEFAULT_FILE).map_or(true, |bytes| serde_json::from_slice(&bytes).is_ok_and(is_match));
        (request.tool == Tool::Fastchess && is_free).then(|| DEFAULT_FILE.into())
    };
    let named = request.saving.target.as_ref().or(request.saving.source());
    named.cloned().or_else(default).filter(|path| path.is_file() || !path.exists())
}
