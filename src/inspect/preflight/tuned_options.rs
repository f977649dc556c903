//! Making sure that a tune's values reach the engine's search. A tuner whose values do not would tune noise.

use anyhow::Result;

use super::{RestartChoice, settings};
use crate::chess::Limit;
use crate::chess::uci::Setting;
use crate::inspect::probe::{EffectProbe, Persistence, Probe, Searched, changed_value};
use crate::tuner::{Parameter, Values};

/// Deep enough for most search parameters to act, and no deeper than the run will search.
pub fn depth_for(limit: Limit) -> u32 {
    limit.depth.map_or(4, |depth| depth.min(6))
}

/// Returns whether a running process fails to take new values.
pub fn examine(
    effects: &EffectProbe,
    running: &mut Probe,
    parameters: &[Parameter],
    choice: RestartChoice,
    warnings: &mut Vec<String>,
) -> bool {
    let name = &effects.spec.name;
    let start = settings(parameters, &Values::start(parameters));
    let changed = settings(parameters, &parameters.iter().map(changed_value).collect::<Vec<_>>());
    let compared = effects.search_all(running, &start).and_then(|it| Ok((it, effects.persistence(running, &changed)?)));
    let unchecked = |why| {
        format!(
            "could not check that `{name}` takes new values while it runs, as {why}; if in doubt, give it `restart=on`"
        )
    };
    let (baseline, is_stale) = match compared {
        Ok((_, Persistence::Nondeterministic)) => {
            warnings.push(unchecked("it is not deterministic".to_owned()));
            return false;
        }
        Ok((baseline, persistence)) => (baseline, persistence == Persistence::Stale),
        Err(error) => {
            warnings.push(unchecked(format!("{error:#}")));
            return false;
        }
    };
    if is_stale && choice == RestartChoice::Off {
        warnings.push(format!(
            "`{name}` does not fully take new values while it runs, so with `restart=off` this tunes noise"
        ));
    }
    let mut inert = Vec::new();
    let running = if is_stale { None } else { Some(running) };
    if let Err(error) = find_inert(effects, running, [&start, &changed], &baseline, &mut inert)
        && !effects.time_left().is_zero()
    {
        warnings.push(format!("with a value from its range, {error:#}"));
    }
    if !inert.is_empty() {
        let (searches, depth) = (effects.positions.len(), effects.depth);
        warnings.push(format!(
            "{} changed nothing in {searches} searches at depth {depth}, and may have no effect in this run",
            inert.join(", ")
        ));
    }
    is_stale
}

/// Changes one parameter at a time, until the deadline.
fn find_inert(
    effects: &EffectProbe,
    mut running: Option<&mut Probe>,
    [start, changed]: [&[Setting]; 2],
    baseline: &[Searched],
    inert: &mut Vec<String>,
) -> Result<()> {
    let mut values = start.to_vec();
    for (index, setting) in changed.iter().enumerate().take_while(|_| !effects.time_left().is_zero()) {
        values[index] = setting.clone();
        let has_effect = match &mut running {
            Some(running) => effects.differs(running, &values, baseline)?,
            None => effects.differs_fresh(&values, baseline)?,
        };
        if !has_effect {
            inert.push(format!("`{}`", setting.name));
        }
        values[index] = start[index].clone();
    }
    Ok(())
}
