//! Patches that are made of options, and programs that cannot be merged.

use serde_json::json;

use super::{FOUR_PATCHES, base, of_patches, test_of_four};
use crate::harness::{SHORT_GAMES, Sandbox, Signal, mock, wait_until};

#[test]
fn each_patch_gets_its_verdict_and_the_union_is_confirmed() {
    let sandbox = Sandbox::new();
    let summary = sandbox.summary(&test_of_four("--out run"));
    assert_eq!(
        of_patches(&summary, "/name"),
        json!(["W[0][0]=35", "W[0][1]=-25", "W[0][2]=-10,W[0][3]=-15", "W[0][4]=35"])
    );
    assert_eq!(of_patches(&summary, "/sprt/verdict"), json!(["H1", "H0", "H0", "H1"]));
    assert_eq!(of_patches(&summary, "/confirmed"), json!([true, false, false, true]));
    let confirmation = &summary["confirmation"];
    assert_eq!(confirmation["engines"][0]["options"], json!({"W[0][0]": "35", "W[0][4]": "35"}));
    assert!(["sprt", "elo", "pairs"].iter().all(|key| summary[key] == confirmation[key] && !summary[key].is_null()));

    let stages = sandbox.column("run/games.csv", "stage");
    assert_eq!(summary["games"], stages.len());
    assert_eq!(confirmation["games"], stages.iter().filter(|stage| *stage == "2").count());
    let one_by_one: i64 = of_patches(&summary, "/games").as_array().unwrap().iter().flat_map(|it| it.as_i64()).sum();
    assert_eq!(summary["games_saved"], one_by_one - stages.len() as i64);
}

#[test]
fn the_games_are_the_same_at_any_concurrency_even_if_the_engine_takes_no_new_values() {
    let sandbox = Sandbox::new();
    sandbox.summary(&test_of_four("--concurrency 1 --out one"));
    sandbox.summary(&test_of_four("--concurrency 5 --out five").replace("skill=30", "skill=30 stale"));
    assert_eq!(sandbox.read("one/games.csv"), sandbox.read("five/games.csv"));
}

#[test]
fn a_run_that_is_killed_resumes_to_the_same_result() {
    let (sandbox, flags) = (Sandbox::new(), "--patch P=60 --together 3 --concurrency 2");
    let whole = sandbox.summary(&test_of_four(&format!("{flags} --out whole")));
    let mut running =
        sandbox.start(&test_of_four(&format!("{flags} --out run")).replace("skill=30", "skill=30 delays=8,0"));
    for quarter in 1..4 {
        let games = whole["games"].as_u64().unwrap() as usize * quarter / 4;
        wait_until("it has played on", || sandbox.journalled_games("run") >= games);
        running.signal(Signal::KILL);
        running.wait();
        running = sandbox.start("resume run");
    }
    running.wait().exits(0);
    for file in ["games.csv", "patches.csv"] {
        assert_eq!(sandbox.read(&format!("run/{file}")), sandbox.read(&format!("whole/{file}")));
    }
}

#[test]
fn a_patch_that_crashes_is_named_and_the_others_go_on() {
    let sandbox = Sandbox::new();
    let finished = sandbox.run(&test_of_four("--patch P=60 --out run")).exits(0);
    finished.says("`P=60` has failed, since faults follow it").prints("`P=60` has failed: faults follow it");
    let summary = sandbox.json("run/summary.json");
    assert_eq!(of_patches(&summary, "/state"), json!(["passed", "failed", "failed", "passed", "failed"]));
    assert_eq!(of_patches(&summary, "/faults").as_array().unwrap()[..4], [0; 4]);
}

#[test]
fn two_values_of_one_option_exclude_each_other() {
    let sandbox = Sandbox::new();
    let patches = "--patch W[0][0]=35 --patch w[0][0]=50 --patch W[0][1]=35";
    let command = format!("sprt {} {patches} {SHORT_GAMES} --bounds 0,100 --out run", base(""));
    sandbox.run(&command).exits(0).prints("`W[0][0]=35` and `W[0][0]=50` exclude each other");
    let summary = sandbox.json("run/summary.json");
    assert_eq!(of_patches(&summary, "/excludes"), json!([["W[0][0]=50"], ["W[0][0]=35"], []]));
    assert_eq!(of_patches(&summary, "/tested_alone"), json!([false, true, false]));
    assert_eq!(summary["confirmation"]["patches"], json!(["W[0][0]=35", "W[0][1]=35"]));
}

#[test]
fn without_a_confirmation_the_best_verdict_is_the_exit_status() {
    let sandbox = Sandbox::new();
    let losers = format!("sprt {} --patch W[0][0]=-25 --patch W[0][1]=-25 {SHORT_GAMES} --bounds 0,100", base(""));
    for (command, code) in [
        (test_of_four("--confirm off"), 0),
        (test_of_four("--together 1"), 0),
        (test_of_four("--games 6"), 4),
        (losers, 3),
    ] {
        let summary = sandbox.run(&format!("{command} --json")).exits(code).json();
        assert!(["confirmation", "sprt", "elo"].iter().all(|key| summary.get(key) == Some(&json!(null))), "{summary}");
    }
}

#[test]
fn a_cap_of_games_or_time_can_be_raised() {
    let sandbox = Sandbox::new();
    let capped = sandbox.run(&test_of_four("--games 10 --out run --json")).exits(4).json();
    assert_eq!((of_patches(&capped, "/games"), &capped["games"]), (json!([10, 10, 10, 10]), &json!(10)));
    sandbox.run("resume run --games 2000").exits(0).prints("Passed and confirmed");
    sandbox.run("resume run --games 4000").exits(2).says("has its verdict");

    let slow = test_of_four("--time 0.3s --concurrency 1 --out timed").replace("skill=30", "skill=30 delays=15,0");
    sandbox.run(&slow).exits(4).says("The time is up");
    sandbox.run("resume timed --time 1h --concurrency 4").exits(0).prints("Passed and confirmed");
}

#[test]
fn the_next_stage_takes_the_place_of_the_confirmation() {
    let sandbox = Sandbox::new();
    let flags = "--resign 2:500 --max-moves 30 --bounds 0,100 --stage-option 2:Hash=64 --stages nodes=1,nodes=2";
    let summary = sandbox.summary(&format!("sprt {} {FOUR_PATCHES} {flags}", base("log=sent")));
    let (stages, confirmation) = (summary["stages"].as_array().unwrap(), &summary["confirmation"]);
    assert_eq!(
        (stages.len(), &stages[1]["sprt"], &confirmation["limit"]),
        (2, &confirmation["sprt"], &json!("2 nodes"))
    );
    assert_eq!(confirmation["engines"][0]["options"], json!({"Hash": "64", "W[0][0]": "35", "W[0][4]": "35"}));
    assert!(sandbox.read("sent").contains("go nodes 2\n"));

    // No patch gains 1,000 Elo.
    for together in [1, 4] {
        let command = format!("sprt {} {FOUR_PATCHES} {flags}@1000:1100 --model logistic", base(""));
        let failed = sandbox.run(&format!("{command} --together {together} --json")).exits(3).json();
        assert_eq!(failed["patches"][0]["state"], if together == 1 { "failed" } else { "passed" });
        assert_eq!(of_patches(&failed, "/confirmed"), json!([false, false, false, false]));
    }
}

#[test]
fn a_match_gives_all_its_games_to_every_patch_that_a_pattern_makes() {
    let sandbox = Sandbox::new();
    let engine = mock("base", "weights=20");
    let command = format!("match {engine} --patch 'w*=+1' --nodes 1 --max-moves 1 --out run --json --games");
    let summary = sandbox.run(&format!("{command} 20")).exits(0).says("play a multiple of 64").json();
    assert_eq!((&summary["patches"][19]["name"], &summary["kind"]), (&json!("W[0][19]=1"), &json!("match")));
    assert!(summary["patches"][0].get("sprt").is_none() && summary["confirmation"].is_null());
    assert_eq!(of_patches(&sandbox.summary("resume run --games 64"), "/games"), json!(vec![64; 20]));
}

#[test]
fn a_match_says_which_patches_are_too_large_to_share_games() {
    let command = format!("match {} --patch W[0][0]=50 --patch W[0][1]=1 {SHORT_GAMES} --games 200", base(""));
    Sandbox::new().run(&command).exits(0).prints("Note: patches as large as `W[0][0]=50` change what");
}

#[test]
fn plain_programs_are_tested_one_after_another() {
    let sandbox = Sandbox::new();
    let engines = [mock("good", ""), mock("broken", "fault=exit"), mock("bad", "skill=0"), mock("base", "skill=40")];
    let summary = sandbox.summary(&format!("sprt {} {SHORT_GAMES} --bounds 0,100 --out run", engines.join(" ")));
    assert_eq!(of_patches(&summary, "/state"), json!(["passed", "failed", "failed"]));
    assert!(
        summary["patches"][1]["failure"].as_str().unwrap().contains("status 7") && summary["confirmation"].is_null()
    );
    let mut opponents: Vec<_> =
        sandbox.column("run/games.csv", "white").into_iter().filter(|it| it != "base").collect();
    opponents.dedup();
    assert_eq!((opponents, &summary["games_saved"]), (vec!["good".to_owned(), "bad".to_owned()], &json!(0)));
}

#[test]
fn a_file_that_a_patch_names_is_an_input() {
    let sandbox = Sandbox::new();
    sandbox.write("a,b.net", "weights");
    sandbox.summary("match ./mock --patch 'Net File=a,b.net' --nodes 1 --max-moves 1 --games 2 --out run");
    sandbox.write("a,b.net", "other weights");
    sandbox.run("resume run --games 4").exits(2).says("a,b.net has changed");
}

#[test]
fn games_that_patches_without_effect_only_repeat_decide_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write_book("short.epd", 5);
    let patches = "--patch W[0][0]=3 --patch Inert=1 --patch Flag=true";
    let summary =
        sandbox.run(&format!("sprt {} {patches} {SHORT_GAMES} --book short.epd --json", base(""))).exits(4).json();
    let pairs = summary["patches"][0]["pairs_without_repeats"].as_array().unwrap();
    assert_eq!(pairs.iter().flat_map(|it| it.as_u64()).sum::<u64>(), 5);
}
