//! Writes a configuration for `tune` that suits what `check` has found.

use toml::{Table, Value};

use super::CheckReport;
use super::option_effects::OptionEffects;
use crate::inspect::preflight::EngineEntry;
use crate::inspect::probe::Effect;
use crate::plan::parameters::{MAX_PARAMETERS, ParameterFormat};
use crate::plan::{Commit, EngineSpec, Program};
use crate::report::text::count;
use crate::tuner::{Kind, Parameter, Values};

const USUAL_NODES: u64 = 20_000;
const MAX_NODES: u64 = 1_000_000_000;

/// Returns `None` if no option is worth tuning.
///
/// An option that was not tried may act only on the clock. So a limit without a clock gets only options that were
/// seen to act, and if there are none, the limit is a time control.
pub fn render(entry: &EngineEntry, spec: &EngineSpec, report: &CheckReport, found: &OptionEffects) -> Option<String> {
    let acting = worth_tuning(found, |effect| matches!(effect, Effect::Changes | Effect::Stale | Effect::Ignored));
    let (limit, parameters) = match limit_without_clock(report, found) {
        Some(limit) if !acting.is_empty() => (limit + &note_on_untried(found), acting),
        _ => ("tc = \"10+0.1\"".to_owned(), worth_tuning(found, |it| !matches!(it, Effect::Inert | Effect::Breaks))),
    };
    let engine = engine_table(entry, spec, &parameters, found.needs_restart);
    let build = spec.commit.as_ref().map(build_keys).unwrap_or_default();
    let tables = ParameterFormat::Toml.render(&parameters, &Values::start(&parameters));
    let advice = "# For `highlander tune --config FILE`. Remove what you do not want tuned.";
    let config = format!("{advice}\ngames = 10000\n{limit}\n{build}\n[[engine]]\n{engine}\n{tables}");
    (!parameters.is_empty()).then_some(config)
}

/// The limit allows searches as long as those in which the options were tried.
fn limit_without_clock(report: &CheckReport, found: &OptionEffects) -> Option<String> {
    if report.passed("nodes") {
        return Some(format!("nodes = {}", found.mean_nodes.clamp(1, MAX_NODES).next_multiple_of(USUAL_NODES)));
    }
    let depth = found.depth.filter(|_| report.passed("depth"))?;
    Some(format!("depth = {depth}  # it cannot be limited by nodes"))
}

fn note_on_untried(found: &OptionEffects) -> String {
    match found.effects.iter().filter(|(_, effect)| *effect == Effect::Unknown).count() as u64 {
        0 => String::new(),
        untried => {
            format!("\n# This leaves out {} that `check` did not reach; raise its --time.", count(untried, "option"))
        }
    }
}

/// A switch mostly turns a whole feature off, so switches are offered only where there are no numbers.
fn worth_tuning(found: &OptionEffects, is_useful: fn(Effect) -> bool) -> Vec<Parameter> {
    let useful = found.effects.iter().filter(|(_, effect)| is_useful(*effect));
    let (switches, numbers): (Vec<_>, Vec<_>) =
        useful.map(|(it, _)| it.clone()).partition(|it| it.kind == Kind::Switch);
    (if numbers.is_empty() { switches } else { numbers }).into_iter().take(MAX_PARAMETERS).collect()
}

/// Renders `[[engine]]` with absolute paths, so that the file works wherever it is kept.
fn engine_table(entry: &EngineEntry, spec: &EngineSpec, tuned: &[Parameter], needs_restart: bool) -> String {
    let cmd = match &spec.program {
        Program::Path(path) if spec.commit.is_none() => path.display().to_string(),
        _ => entry.cmd.clone(),
    };
    let fixed = spec.settings.iter().filter(|setting| tuned.iter().all(|parameter| parameter.name != setting.name));
    let options: Table = fixed.map(|it| (it.name.clone(), literal(it.value.as_deref().unwrap_or_default()))).collect();
    // Arguments may be paths relative to the working directory.
    let has_folder = entry.dir.is_some() || !spec.args.is_empty();
    let keys: [(&str, Option<Value>); 6] = [
        ("cmd", Some(cmd.into())),
        ("name", entry.name.clone().map(Value::from)),
        ("args", (!spec.args.is_empty()).then(|| spec.args.clone().into())),
        ("dir", has_folder.then(|| spec.dir.display().to_string().into())),
        ("options", (!options.is_empty()).then(|| options.into())),
        ("restart", needs_restart.then(|| "on".into())),
    ];
    toml_lines(keys)
}

/// The tune must get the build that was checked, since another may lack its options.
fn build_keys(Commit { repository, recipe, extra_files, .. }: &Commit) -> String {
    let extra_files: Vec<_> = extra_files.iter().map(|file| file.path.clone()).collect();
    toml_lines([
        ("repo", Some(repository.display().to_string().into())),
        ("build", recipe.command.clone().map(Value::from)),
        ("build-dir", recipe.dir.clone().map(Value::from)),
        ("build-with", (!extra_files.is_empty()).then(|| extra_files.into())),
    ])
}

fn toml_lines<const N: usize>(keys: [(&str, Option<Value>); N]) -> String {
    keys.into_iter().filter_map(|(key, value)| Some(format!("{key} = {}\n", value?))).collect()
}

fn literal(text: &str) -> Value {
    let number = text.parse::<i64>().ok().filter(|number| number.to_string() == text);
    number.map(Value::from).or_else(|| text.parse::<bool>().ok().map(Value::from)).unwrap_or_else(|| text.into())
}
