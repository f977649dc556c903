//! The UCI options: their declarations and `setoption`.

use shakmaty::CastlingMode;

use crate::engines::chess::eval::{Scalar, Weights};
use crate::engines::chess::net::Net;
use crate::engines::chess::search::{Searcher, Settings, TranspositionTable};

const HASH_LIMIT: i32 = 4096;

/// The options that the searcher does not hold itself.
pub struct Options {
    pub notation: CastlingMode,
    /// The `Eval*` options that were set. They outrank `Weights` whichever came first, so order never matters.
    overrides: Vec<(Scalar, i32)>,
    /// Why `Weights` and `EvalFile` cannot be used, if so.
    weights_fault: Option<String>,
    net_fault: Option<String>,
}

impl Options {
    pub fn new() -> Self {
        Self { notation: CastlingMode::Standard, overrides: Vec::new(), weights_fault: None, net_fault: None }
    }

    pub fn declarations(defaults: &Weights) -> String {
        let spin = |name: &dyn std::fmt::Display, default: i32, min: i32, max: i32| {
            format!("option name {name} type spin default {default} min {min} max {max}\n")
        };
        let mut text = spin(&"Hash", TranspositionTable::DEFAULT_MEGABYTES, 1, HASH_LIMIT) + &spin(&"Threads", 1, 1, 1);
        text += "option name Clear Hash type button\n\
                 option name UCI_Chess960 type check default false\n\
                 option name EvalFile type string default <empty>\n\
                 option name Weights type string default default\n";
        text.extend(Settings::CONSTANTS.iter().map(|each| spin(&each.name, each.default, each.min, each.max)));
        text.extend(
            Settings::SWITCHES.iter().map(|each| format!("option name {} type check default true\n", each.name)),
        );
        text.extend(
            Scalar::all().map(|each| spin(&each, defaults[each], each.declaration().min, each.declaration().max)),
        );
        text
    }

    /// The error of a file that could not be loaded. Playing on without that file would falsify a test.
    pub fn fault(&self) -> Option<&str> {
        self.weights_fault.as_deref().or(self.net_fault.as_deref())
    }

    pub fn set(&mut self, searcher: &mut Searcher, arguments: &str) -> Result<(), String> {
        let rest = arguments.strip_prefix("name").ok_or("`setoption` takes `name NAME value VALUE`")?;
        let (name, value) = rest.split_once(" value").unwrap_or((rest, ""));
        let (name, value) = (name.trim(), value.trim());
        let value = if value == "<empty>" { "" } else { value };

        if let Some(scalar) = Scalar::named(name) {
            let weight = spin(name, value, scalar.declaration().min, scalar.declaration().max)?;
            self.overrides.retain(|&(other, _)| other != scalar);
            self.overrides.push((scalar, weight));
            searcher.evaluator.weights[scalar] = weight;
        } else if let Some(constant) = Settings::CONSTANTS.iter().find(|each| each.name.eq_ignore_ascii_case(name)) {
            *(constant.field)(&mut searcher.settings) = spin(name, value, constant.min, constant.max)?;
        } else if let Some(switch) = Settings::SWITCHES.iter().find(|each| each.name.eq_ignore_ascii_case(name)) {
            *(switch.field)(&mut searcher.settings) = check(name, value)?;
            searcher.reset();
        } else {
            self.set_general(searcher, name, value)?;
        }
        // The table holds scores and evaluations that the old values gave.
        searcher.table.clear();
        Ok(())
    }

    fn set_general(&mut self, searcher: &mut Searcher, name: &str, value: &str) -> Result<(), String> {
        match name.to_ascii_lowercase().as_str() {
            "hash" => searcher.table = TranspositionTable::with_megabytes(spin(name, value, 1, HASH_LIMIT)?),
            "threads" => _ = spin(name, value, 1, 1)?,
            "clear hash" => searcher.reset(),
            "uci_chess960" => self.notation = CastlingMode::from_chess960(check(name, value)?),
            "weights" => {
                let loaded = Weights::load(value).map_err(|error| format!("Weights `{value}`: {error}"));
                self.weights_fault = loaded.as_ref().err().cloned();
                searcher.evaluator.weights = loaded?;
                self.overrides.iter().for_each(|&(scalar, weight)| searcher.evaluator.weights[scalar] = weight);
            }
            "evalfile" => {
                let loaded = (!value.is_empty()).then(|| Net::load(value)).transpose();
                let loaded = loaded.map_err(|error| format!("EvalFile `{value}`: {error}"));
                self.net_fault = loaded.as_ref().err().cloned();
                searcher.evaluator.set_net(loaded?);
            }
            _ => return Err(format!("no such option: `{name}`")),
        }
        Ok(())
    }
}

/// Rounds, since some tuners send fractions.
fn spin(name: &str, value: &str, min: i32, max: i32) -> Result<i32, String> {
    let number = value.parse().ok().map(f64::round).filter(|number| (f64::from(min)..=f64::from(max)).contains(number));
    number
        .map(|number| number as i32)
        .ok_or_else(|| format!("{name} takes a number from {min} to {max}, not `{value}`"))
}

fn check(name: &str, value: &str) -> Result<bool, String> {
    value.to_ascii_lowercase().parse().map_err(|_| format!("{name} takes `true` or `false`, not `{value}`"))
}
