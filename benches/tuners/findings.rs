//! How true the default method's findings are: its minimal values, and its uncertainties.

use highlander::internal::{Method, Values, Z_95};

use crate::experiment::Experiment;
use crate::simulation::play;

pub const COLUMNS: [&str; 5] = [
    "without effect, moved by best",
    "by minimal",
    "true gain that minimal keeps",
    "optima with an interval",
    "of them inside it",
];

#[derive(Default)]
struct Share {
    part: f64,
    whole: f64,
}

impl Share {
    fn count(&mut self, is_part: bool) {
        (self.part, self.whole) = (self.part + f64::from(is_part), self.whole + 1.0);
    }
}

/// Each share is over all the engines together. Only a parameter that has an effect has an optimum.
pub fn cells(experiment: &Experiment) -> Vec<String> {
    let [mut moved_by_best, mut moved_by_minimal, mut gain_kept, mut stated, mut covered]: [Share; 5] =
        Default::default();
    for (seed, engine) in &experiment.engines {
        let mut tuner = experiment.tuner(&Method::default(), engine.parameters.clone(), *seed);
        let findings = play(engine, &mut tuner, experiment.window(), *seed, None);
        let (start, minimal) = (Values::start(&engine.parameters), findings.minimal(&engine.parameters));
        gain_kept.part += engine.loss(&start) - engine.loss(&minimal);
        gain_kept.whole += engine.loss(&start) - engine.loss(&findings.best);
        for (index, (axis, found)) in engine.peak.axes.iter().zip(&findings.parameters).enumerate() {
            if axis.weight == 0.0 {
                moved_by_best.count(findings.best[index] != start[index]);
                moved_by_minimal.count(minimal[index] != start[index]);
                continue;
            }
            stated.count(found.uncertainty.is_some());
            if let Some(deviation) = found.uncertainty {
                covered.count((findings.best[index] - axis.optimum).abs() <= Z_95 * deviation);
            }
        }
    }
    let shares = [moved_by_best, moved_by_minimal, gain_kept, stated, covered];
    shares.iter().map(|Share { part, whole }| format!("{:.1}%", 100.0 * part / whole)).collect()
}
