//! What a list shows of one run.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::report::text::{three_digits, time_left};
use crate::report::{State, TuneVerdict};
use crate::stats::{Counts, Estimate, Verdict, decimal_text};

pub struct ListedRun {
    /// The path begins with that of the listed folder.
    pub folder: PathBuf,
    pub row: Row,
    /// The text of its `summary.json`, as it stands now. A damaged run has none.
    pub summary: Option<String>,
    /// The names of those of its PGN and CSV files of games that exist.
    pub files: Vec<&'static str>,
}

/// These are keys of the summary.
#[derive(Default, Deserialize)]
pub struct Row {
    pub state: State,
    pub error: Option<String>,
    pub started: Option<String>,
    pub kind: String,
    pub title: String,
    pub note: Option<String>,
    pub limit: Option<String>,
    pub seconds: f64,
    pub seconds_left: Option<f64>,
    pub core_hours: Option<f64>,
    games: Option<u64>,
    evaluations: Option<u64>,
    games_left: Option<u64>,
    elo: Option<f64>,
    elo_error: Option<f64>,
    pairs: Option<[u64; 5]>,
    pairs_without_repeats: Option<[u64; 5]>,
    sprt: Option<Test>,
    outcome: Option<Verdict>,
    verdict: Option<TuneVerdict>,
    verification: Option<Estimate>,
    #[serde(default)]
    gauntlet: Vec<Gauntlet>,
}

#[derive(Deserialize)]
struct Test {
    llr: Option<f64>,
    verdict: Verdict,
}

#[derive(Deserialize)]
struct Gauntlet {
    field: Estimate,
}

/// The verdict of a run that has finished.
#[derive(Clone, Copy, Serialize)]
#[serde(untagged)]
pub enum RunVerdict {
    Test(Verdict),
    Tune(TuneVerdict),
}

impl Row {
    pub fn damaged(error: String) -> Self {
        Self { state: State::Damaged, error: Some(error), ..Self::default() }
    }

    pub fn is_test(&self) -> bool {
        self.kind == "sprt"
    }

    /// Returns `sprt: patch vs base`.
    pub fn what(&self) -> String {
        if self.state == State::Damaged { String::new() } else { format!("{}: {}", self.kind, self.title) }
    }

    /// Returns `2026-12-30 09:15`.
    pub fn started_text(&self) -> String {
        format!("{:.16}", self.started.as_deref().unwrap_or_default()).replace('T', " ")
    }

    pub fn seconds_left_if_live(&self) -> Option<f64> {
        self.seconds_left.filter(|_| self.state.is_live())
    }

    pub fn time_left_text(&self) -> Option<String> {
        self.seconds_left_if_live().map(|seconds| time_left(seconds, self.is_test()))
    }

    /// A match has none. Nor has a test that has stopped, although one of its stages may have passed.
    pub fn verdict(&self) -> Option<RunVerdict> {
        let verdict = self.outcome.or(self.sprt.as_ref().map(|test| test.verdict)).map(RunVerdict::Test);
        verdict.or(self.verdict.map(RunVerdict::Tune)).filter(|_| self.state == State::Finished)
    }

    pub fn verdict_text(&self) -> &'static str {
        match self.verdict() {
            None | Some(RunVerdict::Tune(TuneVerdict::Unfinished)) => "",
            Some(RunVerdict::Test(Verdict::H1)) => "passed (H1)",
            Some(RunVerdict::Test(Verdict::H0)) => "failed (H0)",
            Some(RunVerdict::Test(Verdict::Undecided)) => "undecided",
            Some(RunVerdict::Tune(TuneVerdict::Gain)) => "gain",
            Some(RunVerdict::Tune(TuneVerdict::Loss)) => "loss",
            Some(RunVerdict::Tune(TuneVerdict::TooFew)) => "too few",
            Some(RunVerdict::Tune(TuneVerdict::Unchanged)) => "unchanged",
            Some(RunVerdict::Tune(TuneVerdict::Unproven)) => "unproven",
            Some(RunVerdict::Tune(TuneVerdict::Unverified)) => "unverified",
        }
    }

    /// This is `None` for a verdict that is neither good nor bad.
    pub fn is_good(&self) -> Option<bool> {
        match self.verdict()? {
            RunVerdict::Test(Verdict::H1) | RunVerdict::Tune(TuneVerdict::Gain) => Some(true),
            RunVerdict::Test(Verdict::H0) | RunVerdict::Tune(TuneVerdict::Loss) => Some(false),
            _ => None,
        }
    }

    /// The first engine's lead over its opponent or its gauntlet's field, or that of a tune's result over its start.
    pub fn estimate(&self) -> Estimate {
        // The summary has no Elo for an engine that won or lost every game, but its pairs give a bound.
        let bound =
            self.pairs_without_repeats.or(self.pairs).and_then(|pairs| Estimate::of(Counts::Pairs(pairs)).bound);
        let of_two = Estimate { elo: self.elo, elo_error: self.elo_error, bound, ..Estimate::default() };
        self.verification.or(self.gauntlet.first().map(|gauntlet| gauntlet.field)).unwrap_or(of_two)
    }

    pub fn elo_text(&self) -> String {
        Some(self.estimate())
            .filter(|it| it.elo.is_some() || it.bound.is_some())
            .map(|it| it.elo_text())
            .unwrap_or_default()
    }

    pub fn llr(&self) -> Option<f64> {
        self.sprt.as_ref()?.llr
    }

    pub fn llr_text(&self) -> String {
        self.llr().map(|llr| decimal_text(Some(llr))).unwrap_or_default()
    }

    /// The games, or an objective's evaluations.
    pub fn trials(&self) -> Option<u64> {
        self.evaluations.or(self.games)
    }

    /// Returns `120/1000` while a budget is being spent. A test's cap is no such total.
    pub fn games_text(&self) -> String {
        match (self.trials(), self.games_left.filter(|&left| left > 0 && !self.is_test())) {
            (Some(trials), Some(left)) => format!("{trials}/{}", trials.saturating_add(left)),
            (trials, _) => trials.map(|trials| trials.to_string()).unwrap_or_default(),
        }
    }

    pub fn core_hours_text(&self) -> String {
        let text = |hours: f64| if hours < 1.0 { format!("{hours:.2}") } else { three_digits(hours) };
        self.core_hours.map(text).unwrap_or_default()
    }
}
