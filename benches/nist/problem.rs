//! NIST's nonlinear regression problems: the models, and the files that hold their data and certified results.

use std::f64::consts::{PI, TAU};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

/// The response for the parameters `b` and the predictors `x`.
type Model = fn(b: &[f64], x: &[f64]) -> f64;

const SATURATION: Model = |b, x| b[0] * (1.0 - (-b[1] * x[0]).exp());
const CHWIRUT: Model = |b, x| (-b[0] * x[0]).exp() / (b[1] + b[2] * x[0]);
const LANCZOS: Model = |b, x| b.chunks(2).map(|term| term[0] * (-term[1] * x[0]).exp()).sum();
const GAUSS: Model = |b, x| {
    let peaks = b[2..].chunks(3).map(|peak| peak[0] * (-((x[0] - peak[1]) / peak[2]).powi(2)).exp());
    b[0] * (-b[1] * x[0]).exp() + peaks.sum::<f64>()
};
const RATIONAL: Model = |b, x| {
    let polynomial = |terms: &[f64]| terms.iter().rev().fold(0.0, |sum, term| sum * x[0] + term);
    let (above, below) = b.split_at(b.len().div_ceil(2));
    polynomial(above) / (1.0 + x[0] * polynomial(below))
};
const ENSO: Model = |b, x| {
    let cycle =
        |period: f64, even: f64, odd: f64| even * (TAU * x[0] / period).cos() + odd * (TAU * x[0] / period).sin();
    b[0] + cycle(12.0, b[1], b[2]) + cycle(b[3], b[4], b[5]) + cycle(b[6], b[7], b[8])
};

const MODELS: [(&str, Model); 27] = [
    ("Bennett5", |b, x| b[0] * (b[1] + x[0]).powf(-1.0 / b[2])),
    ("BoxBOD", SATURATION),
    ("Chwirut1", CHWIRUT),
    ("Chwirut2", CHWIRUT),
    ("DanWood", |b, x| b[0] * x[0].powf(b[1])),
    ("ENSO", ENSO),
    ("Eckerle4", |b, x| b[0] / b[1] * (-0.5 * ((x[0] - b[2]) / b[1]).powi(2)).exp()),
    ("Gauss1", GAUSS),
    ("Gauss2", GAUSS),
    ("Gauss3", GAUSS),
    ("Hahn1", RATIONAL),
    ("Kirby2", RATIONAL),
    ("Lanczos1", LANCZOS),
    ("Lanczos2", LANCZOS),
    ("Lanczos3", LANCZOS),
    ("MGH09", |b, x| b[0] * x[0] * (x[0] + b[1]) / (x[0] * (x[0] + b[2]) + b[3])),
    ("MGH10", |b, x| b[0] * (b[1] / (x[0] + b[2])).exp()),
    ("MGH17", |b, x| b[0] + b[1] * (-x[0] * b[3]).exp() + b[2] * (-x[0] * b[4]).exp()),
    ("Misra1a", SATURATION),
    ("Misra1b", |b, x| b[0] * (1.0 - (1.0 + b[1] * x[0] / 2.0).powi(-2))),
    ("Misra1c", |b, x| b[0] * (1.0 - (1.0 + 2.0 * b[1] * x[0]).powf(-0.5))),
    ("Misra1d", |b, x| b[0] * b[1] * x[0] / (1.0 + b[1] * x[0])),
    ("Nelson", |b, x| b[0] - b[1] * x[0] * (-b[2] * x[1]).exp()),
    ("Rat42", |b, x| b[0] / (1.0 + (b[1] - b[2] * x[0]).exp())),
    ("Rat43", |b, x| b[0] / (1.0 + (b[1] - b[2] * x[0]).exp()).powf(1.0 / b[3])),
    ("Roszman1", |b, x| b[0] - b[1] * x[0] - (b[2] / (x[0] - b[3])).atan() / PI),
    ("Thurber", RATIONAL),
];

/// Lanczos1's certified residual, 1.4e-25, is only the rounding of its data. This is 0.01% of that of Lanczos2, which
/// has the same data to six digits, so no other problem is affected.
const ABSOLUTE_TOLERANCE: f64 = 2e-15;

pub struct Problem {
    pub name: &'static str,
    /// The first of NIST's two starts, which is further from the solution.
    pub start: Vec<f64>,
    /// The least residual sum of squares, as NIST certifies it.
    certified: f64,
    model: Model,
    /// Each row holds the response, then the predictors.
    observations: Vec<Vec<f64>>,
}

fn numbers(text: &str) -> Option<Vec<f64>> {
    text.split_whitespace().map(|word| word.parse().ok()).collect::<Option<Vec<_>>>().filter(|it| !it.is_empty())
}

impl Problem {
    pub fn read_all(folder: &Path) -> Result<Vec<Self>> {
        let read = |(name, model)| {
            let path = folder.join(format!("{name}.dat"));
            let text = fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?;
            Self::parse(name, model, &text).with_context(|| format!("{} is not in NIST's format", path.display()))
        };
        MODELS.into_iter().map(read).collect()
    }

    fn parse(name: &'static str, model: Model, text: &str) -> Option<Self> {
        let (head, rest) = text.split_once("Residual Sum of Squares:")?;
        let start =
            head.lines().filter_map(|line| Some(numbers(line.trim().strip_prefix('b')?.split_once('=')?.1)?[0]));
        let mut observations: Vec<_> = rest.split_once("Data:")?.1.lines().filter_map(numbers).collect();
        if name == "Nelson" {
            observations.iter_mut().for_each(|row| row[0] = row[0].ln());
        }
        Some(Self { name, start: start.collect(), certified: numbers(rest.lines().next()?)?[0], model, observations })
    }

    pub fn residual(&self, parameters: &[f64]) -> f64 {
        self.observations.iter().map(|row| (row[0] - (self.model)(parameters, &row[1..])).powi(2)).sum()
    }

    pub fn is_solved_by(&self, residual: f64) -> bool {
        (residual - self.certified).abs() <= (1e-4 * self.certified).max(ABSOLUTE_TOLERANCE)
    }
}
