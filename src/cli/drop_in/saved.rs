//! The file from which `-config file=` resumes: the command line, and the result of each game that has one.
//!
//! Every later release must read it, so a new field needs a default and no name may change.

use std::fs;
use std::path::{Path, PathBuf};
use std::process;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::grammar::{Flag, Request, Tool};
use super::prepare::Prepared;
use crate::chess::GameResult;
use crate::journal::Record;
use crate::journal::state::RunState;
use crate::plan::Schedule;
use crate::text;

const USUAL_FILE: &str = "config.json";
const LONGEST_FILE: u64 = 256 << 20;
const MARKS: [(GameResult, u8); 3] =
    [(GameResult::WhiteWins, b'1'), (GameResult::BlackWins, b'0'), (GameResult::Draw, b'=')];
const UNPLAYED: &str = ".";

#[derive(Serialize, Deserialize)]
pub struct Saved {
    command: Vec<String>,
    pub seed: u64,
    /// Files without a name of their own are named after this.
    pub started: String,
    players: Vec<String>,
    pairings: Vec<[usize; 2]>,
    schedule: Schedule,
    /// A character for each game in scheduled order: one of [`MARKS`], or [`UNPLAYED`].
    results: String,
}

impl Saved {
    pub fn new() -> Self {
        Self {
            command: Vec::new(),
            seed: rand::random(),
            started: jiff::Timestamp::now().strftime("%Y%m%d_%H%M%S").to_string(),
            players: Vec::new(),
            pairings: Vec::new(),
            schedule: Schedule::default(),
            results: String::new(),
        }
    }

    pub fn read(path: &Path) -> Result<Self> {
        let saved = serde_json::from_str::<Self>(&text::read(path, LONGEST_FILE)?).ok();
        saved.filter(|saved| saved.results.is_ascii()).with_context(|| {
            format!("{} is not a match that Highlander saved; fastchess's own files are not supported", path.display())
        })
    }

    /// The saved flags, then `later` ones, which override them. Engines named anew replace the saved ones.
    pub fn flags_before(&self, later: Vec<Flag>) -> Result<Vec<Flag>> {
        let adds_engines = |flag: &Flag| flag.name == "-engine" || flag.name == "-quick";
        let mut flags = Flag::split(&self.command)?;
        if later.iter().any(adds_engines) {
            flags.retain(|flag| !adds_engines(flag) && flag.name != "-each");
        }
        flags.extend(later);
        Ok(flags)
    }

    pub fn has_results(&self) -> bool {
        !self.results.is_empty()
    }

    pub fn forget_results(&mut self) {
        self.results.clear();
    }

    /// Makes this the record of the prepared match, which any results that it holds must belong to.
    pub fn adopt(&mut self, flags: &[Flag], Prepared { plan, goal, setup, .. }: &Prepared) -> Result<()> {
        let players: Vec<_> = setup.engines.iter().map(|engine| engine.name.clone()).collect();
        let pairings = goal.pairings(players.len());
        let order = |it: Schedule| (it.games_per_encounter, it.games_per_opening, it.colours, it.reversed);
        let is_same = (&self.players, &self.pairings, order(self.schedule), self.seed)
            == (&players, &pairings, order(goal.schedule), plan.seed);
        ensure!(
            is_same || !self.has_results(),
            "-config: the saved results are of other engines, another schedule or another seed; add stats=false"
        );
        self.command = flags.iter().filter(|flag| flag.name != "-config").flat_map(Flag::words).collect();
        (self.seed, self.players, self.pairings, self.schedule) = (plan.seed, players, pairings, goal.schedule);
        Ok(())
    }

    pub fn note(&mut self, game_number: u64, result: GameResult) {
        let index = game_number as usize - 1;
        self.results += &UNPLAYED.repeat((index + 1).saturating_sub(self.results.len()));
        for (_, mark) in MARKS.into_iter().filter(|&(marked, _)| marked == result) {
            self.results.replace_range(index..=index, char::from(mark).encode_utf8(&mut [0]));
        }
    }

    /// Enters the saved results in a new state, so that exactly the missing games remain to be played.
    pub fn restore(&self, state: &mut RunState) -> Result<()> {
        // The match may have been played with a wider window.
        let window = std::mem::replace(&mut state.window, u64::MAX);
        while let Some(pair) = state.next_pair().filter(|it| it.place.first_game <= self.results.len() as u64) {
            state.apply(Record::Pair(pair.clone().into()))?;
            for (leg, result) in pair.legs().filter_map(|leg| Some((leg, self.result(pair.game_number(leg))?))) {
                state.apply(Record::SavedResult { pair: pair.place.pair, leg, result })?;
            }
            while state.count_next().is_some() {}
        }
        state.window = window;
        Ok(())
    }

    fn result(&self, game_number: u64) -> Option<GameResult> {
        let saved = *self.results.as_bytes().get(game_number as usize - 1)?;
        MARKS.into_iter().find_map(|(result, mark)| (mark == saved).then_some(result))
    }

    /// Several matches may share a folder, so each has its own draft.
    pub fn write(&self, path: &Path) -> Result<()> {
        let draft = path.with_added_extension(format!("{}.new", process::id()));
        let written = fs::write(&draft, serde_json::to_vec_pretty(self)?).and_then(|()| fs::rename(&draft, path));
        written.inspect_err(|_| _ = fs::remove_file(&draft)).with_context(|| format!("cannot write {}", path.display()))
    }
}

/// Where the match is saved, if anywhere. The usual name is a common one, so a file of another kind is left alone, and
/// so is a device such as `/dev/null`.
pub fn target(request: &Request) -> Option<PathBuf> {
    let usual = || {
        let is_match = |json: Value| json.get("pairings").or(json.get("engines").and(json.get("stats"))).is_some();
        let is_free = fs::read(USUAL_FILE).map_or(true, |bytes| serde_json::from_slice(&bytes).is_ok_and(is_match));
        (request.tool == Tool::Fastchess && is_free).then(|| USUAL_FILE.into())
    };
    let saving = &request.saving;
    let resumed = saving.source.clone().filter(|_| !saving.discards_source);
    saving.target.clone().or(resumed).or_else(usual).filter(|path| path.is_file() || !path.exists())
}
