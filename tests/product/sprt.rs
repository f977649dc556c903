//! `sprt` and `stats`.

use serde_json::{Value, json};

use crate::harness::{SHORT_GAMES, Sandbox, mock};

fn test(new: &str, base: &str, flags: &str) -> String {
    format!("sprt {} {} --bounds 0,100 --seed 3 --json {flags}", mock("new", new), mock("base", base))
}

#[test]
fn the_verdict_is_the_exit_status() {
    let sandbox = Sandbox::new();
    for (new, base, cap, code, verdict) in
        [("", "skill=20", "", 0, "H1"), ("skill=20", "", "", 3, "H0"), ("", "skill=20", "--games 4", 4, "undecided")]
    {
        let summary = sandbox.run(&test(new, base, &format!("{SHORT_GAMES} {cap}"))).exits(code).json();
        assert_eq!((&summary["sprt"]["verdict"], &summary["status"]), (&json!(verdict), &json!("finished")));
    }
}

#[test]
fn a_test_stops_at_the_same_pair_at_any_concurrency() {
    let sandbox = Sandbox::new();
    for tables in [1, 6] {
        sandbox.run(&test("", "skill=50", &format!("{SHORT_GAMES} --concurrency {tables} --out run{tables}"))).exits(0);
    }
    assert_eq!(sandbox.read("run1/games.csv"), sandbox.read("run6/games.csv"));
}

#[test]
fn a_later_stage_is_played_only_after_a_pass() {
    let sandbox = Sandbox::new();
    let stages = "--stages nodes=1,nodes=2@0:150 --resign 2:500 --max-moves 30";
    let summary = sandbox.run(&test("log=new.log", "skill=20", &format!("{stages} --out run"))).exits(0).json();
    let [first, second] = summary["stages"].as_array().unwrap().as_slice() else { panic!("{summary}") };
    assert_eq!((&first["sprt"]["verdict"], &second["sprt"]["elo1"]), (&json!("H1"), &json!(150.0)));
    assert_eq!(summary["pairs"], second["pairs"]);
    let in_first_stage = sandbox.column("run/games.csv", "stage").iter().filter(|stage| *stage == "1").count();
    assert_eq!(json!(in_first_stage), first["games"]);
    assert!(sandbox.read("new.log").contains("go nodes 2\n"));

    let failed = sandbox.run(&test("skill=20", "", stages)).exits(3).json();
    assert_eq!(failed["stages"].as_array().unwrap().len(), 1);
}

#[test]
fn an_undecided_test_can_be_given_more_games_but_a_decided_one_cannot() {
    let sandbox = Sandbox::new();
    sandbox.run(&test("", "skill=20", &format!("{SHORT_GAMES} --games 4 --out run"))).exits(4);
    sandbox.run("resume run --games 1000").exits(0).prints("H1 accepted").prints("normalized model");
    sandbox.run("resume run --games 2000").exits(2).says("has its verdict");
}

#[test]
fn a_test_is_undecided_when_its_time_is_up_and_can_be_given_more() {
    let sandbox = Sandbox::new();
    // Every game is drawn, which never decides these bounds.
    let engines = format!("{} {}", mock("a", "delays=5 seed=1"), mock("b", "seed=2"));
    let command = format!("sprt {engines} --nodes 1 --max-moves 1 --bounds -5,5 --time 0.5s --out run --json");
    let seconds = |summary: &Value| summary["seconds"].as_f64().unwrap();
    let first = sandbox.run(&command).exits(4).says("The time is up").json();
    assert!(first["status"] == "finished" && seconds(&first) >= 0.5, "{first}");
    for repeated in ["resume run --json", "resume run --time 0.5s --json"] {
        assert_eq!(sandbox.run(repeated).exits(4).json(), first);
    }
    sandbox.run("resume run --time 0.1s").exits(2).says("counts all sessions");
    let longer = sandbox.run(&format!("resume run --time {:.1} --json", seconds(&first) + 0.6)).exits(4).json();
    assert!(seconds(&longer) >= seconds(&first) + 0.5, "{longer}");
    let games = longer["games"].as_u64().unwrap() + 10;
    assert_eq!(sandbox.run(&format!("resume run --games {games} --json")).exits(4).json()["games"], games);
    sandbox.run("resume run --time 9h").exits(2).says(&format!("its cap of {games} games"));
}

#[test]
fn a_verdict_does_not_wait_for_the_time_and_the_forecast_has_core_hours() {
    let sandbox = Sandbox::new();
    sandbox.run(&test("", "skill=20", &format!("{SHORT_GAMES} --time 8h --out run"))).exits(0).says("at most 8h 00m");
    sandbox.run("resume run --time 9h").exits(2).says("has its verdict");
    // A game at 10+0.1 takes about 32 seconds of each thread.
    let on_a_clock = "sprt ./mock ./mock --games 2 --max-moves 1 --option Threads=2";
    sandbox.run(on_a_clock).exits(4).says("42000 if it is midway: 460 to 750 core-hours");
}

#[test]
fn the_calculator_gives_published_figures() {
    let sandbox = Sandbox::new();
    let is_near = |value: &Value, expected: f64| (value.as_f64().unwrap() - expected).abs() < 1e-5;
    let pairs = sandbox.summary("stats --pairs 53,6241,15796,6407,63 --bounds -1.75,0.25");
    assert!(is_near(&pairs["sprt"]["llr"], 2.944_545_58) && is_near(&pairs["elo_error"], 1.365_071_62), "{pairs}");
    let games = sandbox.summary("stats --wdl 1477,2942,1351 --bounds 0,10 --model bayesian");
    assert!(is_near(&games["sprt"]["llr"], 2.806_088) && is_near(&games["elo"], 7.588_188), "{games}");
}

#[test]
fn degenerate_counts_give_no_nonsense() {
    let sandbox = Sandbox::new();
    for pairs in ["50,0,0,0,0", "0,0,50,0,0", "0,0,0,0,50", "0,0,0,0,0"] {
        let text = sandbox.run(&format!("stats --pairs {pairs}")).exits(0).stdout;
        assert!(!["NaN", "± 0.00", "-0.00"].iter().any(|nonsense| text.contains(nonsense)), "{text}");
        let figures = sandbox.summary(&format!("stats --pairs {pairs}"));
        assert!(figures["sprt"]["llr"].is_f64() && figures["elo_error"].is_null(), "{figures}");
    }
}
