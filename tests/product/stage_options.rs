//! Options for one stage of a test, and for a tune's verification.

use indexmap::IndexSet;
use serde_json::json;

use crate::harness::{SHORT_GAMES, Sandbox, mock};

/// Returns each `go` that one table's engine got, with the `Hash` of its process then, once and in order.
fn searches(sandbox: &Sandbox, log: &str) -> Vec<String> {
    let (log, mut hash, mut searches) = (sandbox.read(log), "default", IndexSet::new());
    for line in log.lines() {
        hash = if line == "uci" { "default" } else { line.strip_prefix("setoption name Hash value ").unwrap_or(hash) };
        searches.extend(line.strip_prefix("go ").map(|limit| format!("{limit}: {hash}")));
    }
    searches.into_iter().collect()
}

fn staged_test(flags: &str) -> String {
    let stages = "--stages nodes=1,nodes=2,nodes=3 --resign 2:500 --max-moves 30 --concurrency 1 --preflight off";
    format!("sprt {} {} {stages} --bounds 0,150 --seed 3 {flags}", mock("a", "log=a.log"), mock("b", "skill=20"))
}

#[test]
fn an_option_holds_in_its_stage_alone_also_after_a_resume() {
    let sandbox = Sandbox::new();
    sandbox.run(&staged_test("--stage-option 2:hash=64 --option P=1 --games 2 --out run")).exits(4);
    let summary = sandbox.summary("resume run --games 1000");
    assert_eq!(searches(&sandbox, "a.log"), ["nodes 1: default", "nodes 2: 64", "nodes 3: default"]);
    let options = [0, 1, 2].map(|stage| summary["stages"][stage]["engines"][1]["options"].clone());
    assert_eq!(options, [json!({"P": "1"}), json!({"P": "1", "Hash": "64"}), json!({"P": "1"})]);
}

#[test]
fn a_bad_option_of_a_later_stage_is_refused_before_the_first() {
    let sandbox = Sandbox::new();
    for (flags, complaint) in [
        ("--stage-option 2:Hsah=64", "did you mean `Hash`"),
        ("--stage-option 3:Hash=9999", "out of range"),
        ("--stage-option 4:Hash=64", "names stage 4, but the test has 3"),
        ("--stage-option 0:Hash=64", "write N:NAME=VALUE"),
        ("--stage-option Hash=64", "write N:NAME=VALUE"),
    ] {
        sandbox.run(&staged_test(flags)).exits(2).says(complaint);
    }
    assert!(!sandbox.path("results").exists());
}

#[test]
fn a_stage_replaces_an_option_that_the_engines_share_but_not_one_that_is_being_tested() {
    let engines = "--engine ./mock option.Hash=8 option.P=1 --engine ./mock option.Hash=8";
    let flags = "--stage-option 1:Hash=64 --stage-option 1:P=2 --nodes 1 --max-moves 1 --games 2 --json";
    let tested = Sandbox::new().run(&format!("sprt {engines} {flags}")).exits(4).says("keeps its own `P`").json();
    let options = [0, 1].map(|engine| tested["engines"][engine]["options"].clone());
    assert_eq!(options, [json!({"Hash": "64", "P": "1"}), json!({"Hash": "64", "P": "2"})]);
}

#[test]
fn the_games_at_once_allow_for_the_threads_of_a_later_stage() {
    let flags = "--stages nodes=1,nodes=2 --stage-option 2:Threads=4000 --max-moves 1 --games 2";
    Sandbox::new().run(&format!("sprt ./mock ./mock {flags}")).exits(4).says("1 at once").says("cores idle until then");
}

#[test]
fn a_verification_has_its_own_options_and_other_ones_make_a_new_one() {
    let sandbox = Sandbox::new();
    let tune = format!("tune {} {SHORT_GAMES} --param P --games 20 --verify 4 --seed 1", mock("a", "best-p=90"));
    sandbox.run(&format!("{tune} --verify-option p=3")).exits(2).says("`p` is tuned");
    let flags = "--option Hash=8 --verify-option Hash=64 --verify-tc nodes=2 --log uci.log --out run";
    let tuned = sandbox.summary(&format!("{tune} {flags}"));
    assert_eq!(tuned["engines"][0]["options"], json!({"Hash": "8"}));
    assert_eq!(tuned["verification"]["engines"][0]["options"], json!({"Hash": "64"}));
    assert!(sandbox.read("uci.log").contains("setoption name Hash value 64"));

    assert_eq!(sandbox.summary("resume run --verify-option Hash=64")["games"], 20);
    sandbox.run("resume run --verify-option Hash=0").exits(2).says("out of range");
    let again = sandbox.summary("resume run --verify-option Hash=128 --log again.log");
    let hashes =
        [&again["earlier_verifications"][0], &again["verification"]].map(|it| &it["engines"][1]["options"]["Hash"]);
    assert_eq!((hashes, &again["games"]), ([&json!("64"), &json!("128")], &json!(24)));
    assert!(sandbox.read("again.log").contains("setoption name Hash value 128"));
    sandbox.run("report run --commit").exits(0).prints("Conf  | 2 nodes Threads=1 Hash=128MB\nGames | N: 4 ");
}
