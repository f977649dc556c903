//! What the results of a tune claim, and when they offer its values.

use super::prints_and_shows;
use crate::harness::{SHORT_GAMES, Sandbox, mock};

fn tune(engine: &str, flags: &str) -> String {
    format!("tune {} {SHORT_GAMES} --seed 5 --window 8 {flags}", mock("a", engine))
}

/// Asserts that neither the terminal nor the page of the last report has any of the texts.
#[track_caller]
fn lacks(sandbox: &Sandbox, printed: &str, texts: &[&str]) {
    let page = sandbox.read("shown/report.html");
    for text in texts {
        assert!(!printed.contains(text) && !page.contains(text), "`{text}` is in\n{printed}\n{page}");
    }
}

#[test]
fn too_few_games_say_so_and_offer_nothing() {
    let sandbox = Sandbox::new();
    let methods = ["highlander", "classic", "spsa"].map(|it| tune("best-p=90", &format!("--param P --method {it}")));
    let others =
        ["connect-four tune --seed 5", "tune --objective './mock objective=noise' --minimize --param x=1.0 --noise on"];
    for (run, command) in methods.iter().map(String::as_str).chain(others).enumerate() {
        let unit = if command.contains("--objective") { "evaluations" } else { "games" };
        assert_eq!(
            sandbox.summary(&format!("{command} --{unit} 20 --out run{run}"))["verdict"],
            "too-few",
            "{command}"
        );
        let text = prints_and_shows(&sandbox, &format!("run{run}"), &["Too few", "takes at least 100"]);
        lacks(&sandbox, &text, &["The values", " = ", "Elo remain", "no effect seen", "Uncertainty"]);
    }
}

#[test]
fn a_verified_gain_names_its_limit_and_its_findings_read_alike_everywhere() {
    let sandbox = Sandbox::new();
    let flags = "--param P=30 --param Inert --freeze off --games 400 --verify 100 --verify-tc nodes=7 --out run";
    let summary = sandbox.summary(&tune("best-p=60", flags));
    let found = &summary["parameters"][0];
    let error = 1.959_964 * found["uncertainty"].as_f64().unwrap();
    assert!((found["best_error"].as_f64().unwrap() - error).abs() < 1e-4, "{found}");
    let error = format!("± {}", format!("{error:.2e}").parse::<f64>().unwrap());
    let words = ["Share of gain", "Costs 1 Elo", "Elo remain near these values", "untested in longer games"];
    let text = prints_and_shows(&sandbox, "run", &[&words[..], &["A verified gain", &error]].concat());
    assert!(text.starts_with("A verified gain at 7 nodes: "), "{text}");
    assert!(sandbox.read("shown/report.html").contains("<header class=\"good\">"));

    let connect_four = sandbox.run("connect-four tune --games 400 --depth 1 --seed 1").exits(0).stdout;
    assert!(connect_four.lines().next().unwrap().contains(" at depth 1"), "{connect_four}");
}

#[test]
fn an_unproven_result_is_not_ready_to_paste_even_if_it_won_every_game() {
    let sandbox = Sandbox::new();
    for (verify, verdict) in [(2, "No gain is proven"), (0, "Not verified")] {
        let summary = sandbox
            .summary(&tune("best-p=100", &format!("--param P=20 --games 300 --verify {verify} --out run{verify}")));
        assert!(verify == 0 || summary["verification"]["engines"][0]["wins"] == verify, "{summary}");
        let text = prints_and_shows(&sandbox, &format!("run{verify}"), &[verdict, "not proven better than the start"]);
        lacks(&sandbox, &text, &["to paste", "<header class=\"good\">"]);
    }
}

#[test]
fn the_verdict_of_a_tune_names_the_faults() {
    let sandbox = Sandbox::new();
    let summary = sandbox.summary(&tune("fault=exit above-p=55", "--param P=50 --games 20 --preflight off --out run"));
    let crashes = &summary["endings"]["crash"];
    let faults = format!("Faults ended {crashes} of 20 games ({crashes} crash)");
    assert!(prints_and_shows(&sandbox, "run", &[&faults]).lines().next().unwrap().contains(&faults));

    let text =
        sandbox.run("tune --objective './mock objective=constant fault=unless-x-is-5' --minimize --param x=5 --evaluations 12 --seed 1").exits(0).stdout;
    assert!(text.lines().next().unwrap().ends_with("of 12 evaluations failed."), "{text}");
}

#[test]
fn step_sizes_that_go_unused_are_mentioned_at_the_start_and_in_the_results() {
    const NOTE: &str = "method sets its own step sizes";
    let sandbox = Sandbox::new();
    sandbox.write("steps.csv", "P,50,0,100,5,0.002\n");
    sandbox.run(&tune("", "--params steps.csv --games 4 --out run")).exits(0).says(NOTE);
    prints_and_shows(&sandbox, "run", &[NOTE]);
    for flags in ["--params steps.csv --method spsa", "--param P"] {
        let finished = sandbox.run(&tune("", &format!("{flags} --games 4"))).exits(0);
        assert!(!(finished.stdout + &finished.stderr).contains(NOTE), "{flags}");
    }
}
