//! The tuner's findings in words, which are the same on the terminal and on the page.

use super::three_digits;
use crate::plan::Plan;
use crate::report::{ParameterSummary, TuneSummary};
use crate::tuner::Method;

const UNDETERMINED: &str = "undetermined";

/// A column of the table of parameters.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Finding {
    Uncertainty,
    GainShare,
    Sensitivity,
}

impl Finding {
    /// Returns the findings that this tune's method has made. Only games give those that rest on Elo.
    pub fn all_of(tune: &TuneSummary) -> &'static [Self] {
        match tune.remaining_elo {
            Some(_) => &[Self::Uncertainty, Self::GainShare, Self::Sensitivity],
            None if tune.parameters.iter().any(|it| it.no_effect.is_some()) => &[Self::Uncertainty],
            None => &[],
        }
    }

    pub fn heading(self) -> &'static str {
        match self {
            Self::Uncertainty => "Uncertainty",
            Self::GainShare => "Share of gain",
            Self::Sensitivity => "Costs 1 Elo",
        }
    }

    pub fn cell(self, parameter: &ParameterSummary) -> String {
        let known = match self {
            Self::Uncertainty => parameter.best_error.map(|error| format!("± {}", three_digits(error))),
            Self::GainShare => parameter.gain_share.map(|share| format!("{:.0}%", 100.0 * share.max(0.0))),
            Self::Sensitivity => parameter.shown_sensitivity().map(three_digits),
        };
        known.unwrap_or_else(|| if parameter.frozen { "" } else { UNDETERMINED }.to_owned())
    }

    /// Returns the sentences that stand under a table with these columns.
    pub fn legend(findings: &[Self]) -> Option<String> {
        let sensitivity = " \"Costs 1 Elo\" is a distance from the best value.";
        let sensitivity = if findings.contains(&Self::Sensitivity) { sensitivity } else { "" };
        (!findings.is_empty()).then(|| format!("The tuner's estimates; ± is a 95% interval.{sensitivity}"))
    }
}

pub fn remaining_elo(elo: f64) -> String {
    format!("By the tuner's estimate {} Elo remain near these values", three_digits(elo))
}

/// Says that the parameters' step sizes go unused, if they do.
pub fn unused_steps(plan: &Plan) -> Option<String> {
    let method = match plan.tune()?.method {
        Method::Spsa(_) => return None,
        Method::Classic(_) => "classic",
        Method::Highlander { .. } | Method::Elitist(_) => "default",
    };
    let note =
        || format!("The {method} method sets its own step sizes; only `--method spsa` uses those that were given.");
    plan.parameters().iter().any(|parameter| parameter.gains.is_some()).then(note)
}
