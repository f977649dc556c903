//! The record of what played, and the block for a commit message, of engines that are plain programs.

use highlander::internal::hash_file;
use regex::Regex;
use serde_json::json;

use super::two_mocks;
use crate::harness::{SHORT_GAMES, Sandbox, mock};

#[test]
fn the_summary_and_the_page_say_what_played() {
    let sandbox = Sandbox::new();
    sandbox.write_book("own.epd", 10);
    let engines = format!("{} option.p=7 {}", mock("a", "delays=10 nodes=4993"), mock("b", "nodes=0"));
    let flags = "--nodes 1 --max-moves 3 --draw 30:8:10 --option hash=1e1 --book own.epd --games 4 --concurrency 1";
    let summary = sandbox.summary(&format!("match {engines} {flags} --note '-1 <i>note</i>' --out run"));
    let hash = |file: &str| json!(hash_file(&sandbox.path(file)).unwrap());
    assert_eq!([&summary["kind"], &summary["note"], &summary["command"][1]], ["match", "-1 <i>note</i>", "match"]);
    assert!(Regex::new(r"^20\d\d-\d\d-\d\dT[\d:]{8}Z$").unwrap().is_match(summary["started"].as_str().unwrap()));
    assert_eq!([&summary["book"]["name"], &summary["book"]["sha256"]], [&json!("own.epd"), &hash("own.epd")]);
    let draw = json!({"from_move": 30, "moves": 8, "centipawns": 10});
    assert_eq!(summary["adjudication"], json!({"resign": null, "draw": draw, "max_moves": 3, "syzygy": []}));
    assert_eq!(summary["machine"]["cores"], highlander::internal::usable_cores());
    assert!((3600.0 * summary["core_hours"].as_f64().unwrap() - summary["seconds"].as_f64().unwrap()).abs() < 0.001);
    let [a, b] = [0, 1].map(|engine| &summary["engines"][engine]);
    assert_eq!(
        [&a["sha256"], &a["id_name"]],
        [&hash(&format!("mock{}", std::env::consts::EXE_SUFFIX)), &json!("Mock")]
    );
    assert_eq!([&a["options"], &b["options"]], [&json!({"Hash": "10", "P": "7"}), &json!({"Hash": "10"})]);
    let nodes_a_move = a["nps"].as_f64().unwrap() * a["mean_move_seconds"].as_f64().unwrap();
    assert!((nodes_a_move - 5000.0).abs() < 5.0 && b["nps"].is_null(), "{summary}");
    assert_eq!(sandbox.summary("report run"), summary);

    let page = sandbox.read("run/report.html");
    let (differences, shared) = page.split_once("How the engines differ").unwrap().1.split_once("What played").unwrap();
    assert!(differences.contains("Option P") && differences.contains("its default") && !differences.contains("Hash"));
    assert!(["Option Hash", "own.epd", "a draw after 3 moves", "core-hours"].iter().all(|it| shared.contains(it)));
    assert!(page.contains("-1 &lt;i&gt;note"));
}

#[test]
fn a_block_for_a_commit_hides_neither_a_failure_nor_a_fault() {
    let sandbox = Sandbox::new();
    let engines = format!("{} option.Hash=8 {}", mock("a", "fault=illegal at=2"), mock("b", ""));
    sandbox.run(&format!("sprt {engines} {SHORT_GAMES} --games 4 --model logistic --out test")).exits(4);
    let block = sandbox.run("report test --commit").exits(0).says("the test has not passed");
    block.prints("Hash=8MB/16MB").prints("[0.00, 5.00] logistic").prints("Fault | a: 4 illegal");

    sandbox.summary(&format!("match {} --games 4 --out two", two_mocks()));
    let block = sandbox.run("report two --commit").exits(0).prints("Conf  | 1 nodes Threads=1 Hash=16MB\nGames | N: 4");
    assert!(!block.stdout.contains("Bench") && !block.stdout.contains("LLR"), "{}", block.stdout);
    sandbox.summary(&format!("match {} ./mock --games 2 --out three", two_mocks()));
    sandbox.run("report three --commit").exits(2).says("needs a run of two engines");
    sandbox.run("report two/games.pgn --commit").exits(2).says("takes the folder of one run");
}
