//! The flags that define a sequential test.

use anyhow::{Context, Result};

use crate::stats::{Model, Preset, Sprt};

#[derive(clap::Args)]
#[command(next_help_heading = "The test")]
pub struct TestFlags {
    /// Bounds by name: gainer is 0,5 and simplification -5,0; a wrong name lists the others [default: gainer]
    #[arg(long, value_name = "NAME", conflicts_with = "bounds")]
    pub preset: Option<Preset>,
    /// The strengths of H0 and H1, in the model's unit
    #[arg(long, value_name = "ELO0,ELO1", allow_hyphen_values = true, value_parser = parse_bounds)]
    pub bounds: Option<[f64; 2]>,
    /// normalized, logistic or bayesian [default: normalized]
    #[arg(long)]
    pub model: Option<Model>,
    /// The chance of accepting H1 although H0 holds
    #[arg(long, value_name = "P", default_value_t = Sprt::DEFAULT_ERROR_RATE)]
    pub alpha: f64,
    /// The chance of accepting H0 although H1 holds
    #[arg(long, value_name = "P", default_value_t = Sprt::DEFAULT_ERROR_RATE)]
    pub beta: f64,
}

fn parse_bounds(text: &str) -> Result<[f64; 2]> {
    let number = |text: &str| text.trim().parse().ok();
    let parts = text.trim_matches(['[', ']', ' ']).split_once([',', ':']);
    parts.and_then(|(elo0, elo1)| Some([number(elo0)?, number(elo1)?])).context("write two numbers, such as 0,5")
}

fn bounds_of(preset: Preset) -> [f64; 2] {
    [preset.sprt().elo0, preset.sprt().elo1]
}

impl TestFlags {
    pub fn test(&self) -> Result<Sprt> {
        self.with_bounds(self.bounds.unwrap_or_else(|| bounds_of(self.preset.unwrap_or_default())))
    }

    /// Returns the same test with other bounds, which are given as a preset's name, or `ELO0:ELO1`.
    pub fn test_with(&self, bounds: &str) -> Result<Sprt> {
        self.with_bounds(if bounds.contains(':') { parse_bounds(bounds)? } else { bounds_of(bounds.trim().parse()?) })
    }

    fn with_bounds(&self, [elo0, elo1]: [f64; 2]) -> Result<Sprt> {
        Sprt::new(elo0, elo1, self.alpha, self.beta, self.model.unwrap_or_default())
    }
}
