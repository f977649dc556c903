//! `tune --objective`, with the mock as its command.

use serde_json::Value;

use crate::harness::{Sandbox, Signal, wait_until};

const FLAGS: &str = "--seed 1 --concurrency 2 --out run";
const XY: &str = "--minimize --param x=1.0 --param y=0.001";

/// The mock notes each call in `calls`. It ignores `f.py`, which stands for a script.
fn tune(function: &str) -> String {
    format!("tune --objective './mock f.py log=calls objective={function}'")
}

#[track_caller]
fn assert_near(value: &Value, expected: f64, tolerance: f64) {
    assert!((value.as_f64().unwrap() - expected).abs() <= tolerance, "{value} is not near {expected}");
}

#[test]
fn a_deterministic_objective_is_minimised_within_its_budget() {
    let sandbox = Sandbox::new();
    let summary = sandbox.summary(&format!("{} {FLAGS} {XY} --evaluations 201", tune("bowl")));
    assert_near(&summary["best"]["x"], 3.0, 1e-3);
    assert_near(&summary["best"]["y"], -0.002, 1e-6);
    assert_eq!((&summary["noisy"], &summary["reproduced"]), (&false.into(), &true.into()));
    assert!(summary["parameters"][0]["min"].is_null());

    let rows = sandbox.csv("run/evaluations.csv");
    assert_eq!([rows.len(), sandbox.read("calls").lines().count()], [200, 200]);
    assert_eq!(summary["evaluations"], 200);
    let lowest = rows.iter().map(|row| row["value"].parse().unwrap()).fold(f64::MAX, f64::min);
    assert_eq!(summary["value"], lowest);
    assert_eq!([&rows[0]["role"], &rows[100]["role"], &rows[198]["role"]], ["start", "offspring", "best"]);
    assert!(["games.csv", "games.pgn", "standings.csv"].iter().all(|name| !sandbox.path("run").join(name).exists()));
    assert!(sandbox.read("run/report.html").contains("The lowest value found"));

    let again = sandbox.summary(&format!("{} --params run/best.toml --evaluations 4", tune("bowl")));
    assert_eq!((&again["start"], &again["start_value"]), (&summary["best"], &summary["value"]));
}

#[test]
fn a_noisy_objective_is_maximised_and_estimated_afresh() {
    // The noise depends on the number of the call, so the run repeats exactly with a concurrency of 1.
    let summary =
        Sandbox::new().summary(&format!("{} --param x=1.0 --evaluations 500 --concurrency 1", tune("noisy-hill")));
    assert_eq!((&summary["noisy"], &summary["fresh_evaluations"]), (&true.into(), &25.into()));
    assert_near(&summary["best"]["x"], 3.0, 0.5);
    assert_near(&summary["value"], 5.0, 0.6);
    assert_near(&summary["value_error"], 0.3, 0.15);
}

#[test]
fn restarts_find_the_higher_peak_and_without_them_the_run_ends_on_the_lower() {
    let command = format!("{} {FLAGS} --param x=2.2:0:10 --evaluations 600", tune("two-peaks"));
    let tune = |flags| Sandbox::new().summary(&format!("{command} {flags}"));
    assert_near(&tune("")["best"]["x"], 8.0, 0.01);
    let alone = tune("--restarts off");
    assert_near(&alone["best"]["x"], 2.0, 0.01);
    assert!(alone["restarts"] == 0 && alone["evaluations"].as_u64().unwrap() < 600);
}

#[test]
fn a_converged_run_can_still_be_extended() {
    let (sandbox, tune) = (Sandbox::new(), tune("parabola"));
    let first = sandbox.summary(&format!("{tune} {FLAGS} --minimize --param x=1 --restarts off --evaluations 1000"));
    let second = sandbox.summary("resume run --evaluations 2000");
    assert_eq!(
        (&first["best"]["x"], &second["best"]["x"], &second["status"]),
        (&3.into(), &3.into(), &"finished".into())
    );
}

#[test]
fn failures_count_as_the_worst_value_and_are_reported_with_their_stderr() {
    let (sandbox, tune) = (Sandbox::new(), tune("bowl fault=from-call-6"));
    let tune = format!("{tune} {XY} --evaluations 20 --timeout 2 --concurrency 1 --out run --json");
    let summary =
        sandbox.run(&tune).exits(0).says("evaluation 6: the objective exited with status 3: <no luck>").json();
    assert!(summary["failures"] == 4 && summary["value"].as_f64().unwrap() >= 0.0);
    let failures = sandbox.column("run/evaluations.csv", "failure");
    let expected = ["printed `nan`, which is not a finite number", "printed nothing", "ran past its time limit of 2 s"];
    assert_eq!(failures[6..9], expected);
    assert!(sandbox.read("run/faults/evaluation-6.txt").contains("<no luck>"));
    assert!(sandbox.read("run/report.html").contains("&lt;no luck&gt;"));
    wait_until("no process is left", || sandbox.processes().is_empty());
}

#[test]
fn a_killed_run_resumes_to_the_same_result() {
    let tune = format!("{} {FLAGS} {XY} --evaluations 160", tune("bowl fault=hang-after-call-70 while=hold"));
    let whole = Sandbox::new();
    let expected = whole.summary(&tune);

    let sandbox = Sandbox::new();
    sandbox.write("f.py", "old");
    sandbox.write("hold", "");
    let running = sandbox.start(&tune);
    wait_until("evaluations are journalled", || sandbox.journalled_games("run") >= 60);
    running.signal(Signal::KILL);
    running.wait();
    std::fs::remove_file(sandbox.path("hold")).unwrap();
    let resumed = sandbox.summary("resume run");
    assert!(
        ["best", "value", "evaluations", "generations", "restarts"].iter().all(|key| resumed[key] == expected[key])
    );
    assert_eq!(sandbox.column("run/evaluations.csv", "value"), whole.column("run/evaluations.csv", "value"));

    sandbox.write("f.py", "new");
    sandbox.run("resume run --evaluations 200").exits(2).says("f.py has changed");
}

#[test]
fn arguments_reach_the_command_as_text_and_paths_are_relative_to_the_configuration() {
    let sandbox = Sandbox::new();
    let objective = r"objective = ['./my f', 'objective=constant', 'log=seen', '$HOME;', 'C:\a b\']";
    sandbox.write("study/a.toml", format!("{objective}\nparam = ['a b=2:0:9', '$(id)=0.5', 'on=true']"));
    sandbox.copy_mock("study/my f");
    sandbox.summary("tune --config study/a.toml --evaluations 8 --concurrency 1");
    let first_call = r"objective=constant|log=seen|$HOME;|C:\a b\|a b=2|$(id)=0.5|on=true";
    assert_eq!(sandbox.read("study/seen").lines().next(), Some(first_call));
}

#[test]
fn bad_input_is_refused_before_a_folder_is_made() {
    let (sandbox, tune) = (Sandbox::new(), tune("constant fault=unless-x-is-5"));
    for (flags, message) in [
        ("--param x=9", "out of range"),
        ("", "say what to tune"),
        ("--param x", "`x` needs a start"),
        ("--param x=1 --nodes 5", "--nodes is for chess engines"),
        ("--param x=1 --games 50", "--evaluations, not --games"),
        ("--param x=1 ./mock", "not both"),
        ("--param x=1 --method spsa", "x=START:MIN:MAX"),
        ("--param x=1 --evaluations 10 --verify 10", "leaves no evaluations"),
    ] {
        sandbox.run(&format!("{tune} {FLAGS} {flags}")).exits(2).says(message);
    }
    sandbox.run("tune --objective ./absent --param x=1 --out run").exits(2).says("does not exist");
    sandbox.run("tune ./mock --minimize --out run").exits(2).says("--minimize needs --objective");
    assert!(!sandbox.path("run").exists());
}
