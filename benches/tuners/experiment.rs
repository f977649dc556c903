//! One cell of a table: a method's runs on many engines of one landscape.

use std::fmt;

use highlander::internal::{Method, Parameter, SpsaGains, SpsaSettings, Tuner};

use crate::simulation::{Landscape, SimulatedEngine, tune};

const USUAL_GAMES_IN_FLIGHT: u64 = 16;

#[derive(Clone)]
pub struct Experiment {
    /// Each engine comes with its seed.
    pub engines: Vec<(u64, SimulatedEngine)>,
    pub games: u64,
    pub games_in_flight: u64,
}

/// SPSA's gains for all parameters at once.
#[derive(Clone, Copy)]
pub struct SpsaSetting {
    /// `c_end` as a share of each parameter's range.
    pub width: f64,
    pub r_end: f64,
}

impl SpsaSetting {
    /// The one setting that suits most landscapes, chosen with hindsight.
    pub fn retuned(games: u64) -> Self {
        Self { width: 0.15, r_end: 0.012 * (2000.0 / games as f64).powf(0.6) }
    }
}

impl Experiment {
    pub fn new(landscape: Landscape, seeds: impl Iterator<Item = u64>, games: u64) -> Self {
        let engines = seeds.map(|seed| (seed, landscape.engine(seed))).collect();
        Self { engines, games, games_in_flight: USUAL_GAMES_IN_FLIGHT }
    }

    pub fn run(&self, method: &Method) -> Losses {
        self.run_with(method, Parameter::clone)
    }

    pub fn run_spsa(&self, SpsaSetting { width, r_end }: SpsaSetting) -> Losses {
        self.run_with(&Method::Spsa(SpsaSettings::default()), |parameter| Parameter {
            gains: Some(SpsaGains::new(width * (parameter.max - parameter.min), r_end)),
            ..parameter.clone()
        })
    }

    pub fn window(&self) -> u64 {
        self.games_in_flight / 2
    }

    pub fn tuner(&self, method: &Method, parameters: Vec<Parameter>, seed: u64) -> Tuner {
        Tuner::new(method, parameters, seed, self.games / 2, self.window())
    }

    fn run_with(&self, method: &Method, prepare: impl Fn(&Parameter) -> Parameter) -> Losses {
        let run = |(seed, engine): &(u64, SimulatedEngine)| {
            let parameters = engine.parameters.iter().map(&prepare).collect();
            tune(engine, &mut self.tuner(method, parameters, *seed), self.window(), *seed)
        };
        Losses(self.engines.iter().map(run).collect())
    }
}

/// The Elo left by each run. It is displayed as the mean and its standard error.
pub struct Losses(pub Vec<f64>);

impl Losses {
    pub fn mean(&self) -> f64 {
        self.0.iter().sum::<f64>() / self.0.len() as f64
    }

    fn standard_error(&self) -> f64 {
        let (mean, runs) = (self.mean(), self.0.len() as f64);
        (self.0.iter().map(|loss| (loss - mean).powi(2)).sum::<f64>() / (runs * (runs - 1.0).max(1.0))).sqrt()
    }
}

impl fmt::Display for Losses {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let decimals = if self.mean() < 10.0 { 2 } else { 1 };
        write!(formatter, "{:.decimals$} ± {:.decimals$}", self.mean(), self.standard_error())
    }
}
