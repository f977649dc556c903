//! The sequential probability ratio test: its hypotheses, its stopping rule and its verdict.

use std::fmt;
use std::str::FromStr;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::{Counts, decimal_text};

/// The scale on which a test's bounds are given.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Model {
    #[default]
    Normalized,
    Logistic,
    Bayesian,
}

impl Model {
    pub(super) const ALL: [Self; 3] = [Self::Normalized, Self::Logistic, Self::Bayesian];

    fn unit(self) -> &'static str {
        match self {
            Self::Normalized => "nElo",
            Self::Logistic => "Elo",
            Self::Bayesian => "BayesElo",
        }
    }

    /// The largest absolute value of a bound. The normalized fit cannot start beyond 231, and 2,000 Elo scores 99.999%.
    pub(super) fn largest_bound(self) -> f64 {
        match self {
            Self::Normalized => 200.0,
            Self::Logistic | Self::Bayesian => 2000.0,
        }
    }

    /// The counts as this model takes them: BayesElo describes single games only.
    pub(super) fn usable_counts(self, counts: Counts) -> Counts {
        if self == Self::Bayesian { Counts::Games(counts.as_games()) } else { counts }
    }
}

impl fmt::Display for Model {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Normalized => "normalized",
            Self::Logistic => "logistic",
            Self::Bayesian => "bayesian",
        })
    }
}

impl FromStr for Model {
    type Err = anyhow::Error;

    fn from_str(name: &str) -> Result<Self> {
        let found = Self::ALL.into_iter().find(|model| model.to_string().eq_ignore_ascii_case(name));
        found.with_context(|| format!("there is no SPRT model `{name}`: use normalized, logistic or bayesian"))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Verdict {
    H1,
    H0,
    #[default]
    #[serde(rename = "undecided")]
    Undecided,
}

impl fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::H1 => "H1",
            Self::H0 => "H0",
            Self::Undecided => "undecided",
        })
    }
}

/// A test of H0, that the first player is `elo0` ahead, against H1, that it is `elo1` ahead.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sprt {
    pub elo0: f64,
    pub elo1: f64,
    /// The chance of accepting H1 when H0 is true.
    pub alpha: f64,
    /// The chance of accepting H0 when H1 is true.
    pub beta: f64,
    pub model: Model,
}

impl Sprt {
    pub const DEFAULT_ERROR_RATE: f64 = 0.05;

    pub fn new(elo0: f64, elo1: f64, alpha: f64, beta: f64, model: Model) -> Result<Self> {
        if !(elo0.is_finite() && elo1.is_finite() && elo0 < elo1) {
            bail!("the SPRT bounds [{elo0}, {elo1}] must be finite numbers with the lower one first, such as 0,5");
        }
        let (limit, unit) = (model.largest_bound(), model.unit());
        for bound in [elo0, elo1] {
            ensure!(
                bound.abs() <= limit,
                "the SPRT bound {bound} is too large for the {model} model: keep both bounds within ±{limit} {unit}"
            );
        }
        if !(alpha > 0.0 && beta > 0.0 && alpha + beta < 1.0) {
            bail!("alpha ({alpha}) and beta ({beta}) must be above 0 and add up to less than 1, such as 0.05 each");
        }
        // Adding zero turns a typed `-0` into `0`.
        Ok(Self { elo0: elo0 + 0.0, elo1: elo1 + 0.0, alpha, beta, model })
    }

    /// The LLR at or below which H0 is accepted.
    pub fn lower(&self) -> f64 {
        self.beta.ln() - (1.0 - self.alpha).ln()
    }

    /// The LLR at or above which H1 is accepted.
    pub fn upper(&self) -> f64 {
        (1.0 - self.beta).ln() - self.alpha.ln()
    }

    /// The first verdict other than `Undecided` is final: later samples must not be consulted.
    pub(super) fn verdict(&self, llr: f64) -> Verdict {
        if llr >= self.upper() {
            Verdict::H1
        } else if llr <= self.lower() {
            Verdict::H0
        } else {
            Verdict::Undecided
        }
    }

    pub fn status(&self, counts: Counts) -> SprtStatus {
        let llr = self.llr(counts);
        SprtStatus { llr, lower: self.lower(), upper: self.upper(), verdict: self.verdict(llr) }
    }

    /// The verdict as a sentence about the engines named `first` and `second`.
    pub fn verdict_text(&self, verdict: Verdict, first: &str, second: &str) -> String {
        let (headline, explanation) = self.verdict_parts(verdict, first, second);
        format!("{headline}: {explanation}.")
    }

    /// The headline of [`Self::verdict_text`], and what follows it.
    pub fn verdict_parts(&self, verdict: Verdict, first: &str, second: &str) -> (&'static str, String) {
        let Self { elo0, elo1, model, .. } = *self;
        let lead = format!("the lead of {first} over {second}");
        let (headline, finding) = match verdict {
            Verdict::H1 => ("Passed, H1 accepted", format!("{lead} is more likely {elo1} than {elo0}")),
            Verdict::H0 => ("Failed, H0 accepted", format!("{lead} is more likely {elo0} than {elo1}")),
            Verdict::Undecided => {
                ("Inconclusive", format!("too few games to tell whether {lead} is nearer {elo0} or {elo1}"))
            }
        };
        (headline, format!("{finding} {} ({model} model)", model.unit()))
    }
}

impl fmt::Display for Sprt {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { elo0, elo1, alpha, beta, model } = self;
        write!(formatter, "[{elo0}, {elo1}] {} ({model} model), alpha {alpha}, beta {beta}", model.unit())
    }
}

/// The state of a test. As text it is the LLR and its two limits: `2.95 (-2.94, 2.94)`.
#[derive(Clone, Copy, Serialize)]
pub struct SprtStatus {
    pub llr: f64,
    pub lower: f64,
    pub upper: f64,
    pub verdict: Verdict,
}

impl fmt::Display for SprtStatus {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [llr, lower, upper] = [self.llr, self.lower, self.upper].map(|value| decimal_text(Some(value)));
        write!(formatter, "{llr} ({lower}, {upper})")
    }
}
