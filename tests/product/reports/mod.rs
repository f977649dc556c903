//! `report.html`, and `report` on runs and on PGN files.

mod anchor;
mod conditions;
mod live_page;
mod pooling;
mod tournaments;
mod tunes;

use std::io::Write;

use serde_json::{Value, json};

use crate::harness::{SHORT_GAMES, Sandbox, Signal, mock, wait_until};

const AWKWARD_NAME: &str = "=1+1,\"Jörg\"</script>";

fn two_mocks() -> String {
    format!("{} {} {SHORT_GAMES} --seed 5", mock("new", "seed=1"), mock("old", "seed=2 skill=50"))
}

/// Reports on the sources into `shown`, asserts that both the terminal and the page have the texts, and returns what
/// was printed.
#[track_caller]
fn prints_and_shows(sandbox: &Sandbox, sources: &str, texts: &[&str]) -> String {
    let _ = std::fs::remove_dir_all(sandbox.path("shown"));
    let printed = sandbox.run(&format!("report {sources} --out shown")).exits(0).stdout;
    let page = sandbox.read("shown/report.html");
    for text in texts {
        assert!(printed.contains(text), "`{text}` is not in\n{printed}");
        assert!(page.contains(text), "`{text}` is not in\n{page}");
    }
    printed
}

fn elo(summary: &Value) -> String {
    format!("{:.2} <small>± {:.2}</small>", summary["elo"].as_f64().unwrap(), summary["elo_error"].as_f64().unwrap())
}

#[cfg(target_os = "linux")]
#[test]
fn a_browser_shows_the_figures_of_a_match_a_test_and_a_tune() {
    let Some(mut browser) = crate::browser::Browser::start() else { return };
    let sandbox = Sandbox::new();
    let mut shows = |run: &str, texts: &[String]| {
        browser.open_file(&sandbox.path(&format!("{run}/report.html")));
        let page = browser.text_of("document.documentElement.outerHTML");
        texts.iter().for_each(|text| assert!(page.contains(text), "`{text}` is not in\n{page}"));
        assert!(
            page.contains("<polyline") && !["NaN", "<script", "http://", "https://"].iter().any(|it| page.contains(it))
        );
    };
    let played = sandbox.summary(&format!("match {} --games 100 --out match", two_mocks()));
    let pairs = played["pairs"].to_string().replace(',', ", ");
    let hash = highlander::internal::hash_file(&sandbox.path("mock")).unwrap();
    shows("match", &["<h1>new is stronger than old".into(), elo(&played), pairs, hash, "--seed 5".into()]);

    let tested = sandbox.summary(&format!("sprt {} --bounds 0,150 --out test", two_mocks()));
    let llr = format!("<dd>{:.2}</dd>", tested["sprt"]["llr"].as_f64().unwrap());
    shows("test", &["<h1>Passed".into(), llr, "pass at 2.94".into(), "fail at -2.94".into()]);

    let flags = "--param P --param Inert --games 120 --verify 20 --seed 5 --out tune";
    let tuned = sandbox.summary(&format!("tune {} {SHORT_GAMES} {flags}", mock("a", "best-p=90")));
    let values = format!("P = {}\nInert = {}\n", tuned["best"]["P"], tuned["best"]["Inert"]);
    shows("tune", &[elo(&tuned["verification"]), values, "Estimated Elo by value".into()]);
}

#[test]
fn a_name_that_looks_like_a_formula_or_a_tag_stays_text() {
    let sandbox = Sandbox::new();
    sandbox
        .summary(&format!("match --engine cmd=./mock 'name={AWKWARD_NAME}' ./mock {SHORT_GAMES} --games 2 --out run"));
    assert!(sandbox.read("run/games.pgn").contains(r#"[White "=1+1,\"Jörg\"</script>"]"#));
    assert_eq!(sandbox.summary("report run/games.pgn --out again")["engines"][0]["name"], AWKWARD_NAME);
    for folder in ["run", "again"] {
        let page = sandbox.read(&format!("{folder}/report.html"));
        assert!(page.contains("=1+1,&quot;Jörg&quot;&lt;/script&gt;") && !page.contains("</script"));
        for (file, column) in [("games", "white"), ("standings", "name"), ("crosstable", "name")] {
            assert_eq!(sandbox.column(&format!("{folder}/{file}.csv"), column)[0], format!("'{AWKWARD_NAME}"));
        }
        assert_eq!(sandbox.column(&format!("{folder}/crosstable.csv"), &format!("'{AWKWARD_NAME}")), ["", "1.0"]);
    }
}

#[test]
fn a_report_of_a_run_rebuilds_its_files_and_one_of_its_pgn_agrees() {
    let sandbox = Sandbox::new();
    let played =
        sandbox.summary(&format!("match {} {} --games 6 --out run", two_mocks(), mock("crashing", "fault=exit at=9")));
    assert_eq!(sandbox.summary("report run --out copy"), played);
    for file in ["games.pgn", "games.csv", "standings.csv", "crosstable.csv", "report.html", "summary.json"] {
        assert_eq!(sandbox.read(&format!("copy/{file}")), sandbox.read(&format!("run/{file}")), "{file}");
    }
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(sandbox.read("run/games.pgn").as_bytes()).unwrap();
    sandbox.write("games.pgn.gz", packed.finish().unwrap());
    let imported = sandbox.summary("report games.pgn.gz --out imported");
    for file in ["standings.csv", "crosstable.csv"] {
        assert_eq!(sandbox.read(&format!("imported/{file}")), sandbox.read(&format!("run/{file}")), "{file}");
    }
    assert_eq!(sandbox.column("imported/games.csv", "opening"), sandbox.column("run/games.csv", "opening"));
    assert_eq!(imported["engines"][2]["faults_by_kind"], played["engines"][2]["faults_by_kind"]);
    assert!(played["engines"][2]["faults"].as_u64() > Some(0));
}

#[test]
fn a_live_run_is_left_alone_and_a_killed_one_is_not_called_running() {
    let sandbox = Sandbox::new();
    let run = sandbox.start(&format!("match {} ./mock {SHORT_GAMES} --games 9999 --out run", mock("a", "delays=5")));
    wait_until("games are counted", || {
        sandbox.path("run/summary.json").exists() && sandbox.json("run/summary.json")["games"] != 0
    });
    assert!(sandbox.read("run/report.html").contains("http-equiv=\"refresh\""));
    assert_eq!(sandbox.summary("report run")["status"], "running");
    let seen = sandbox.summary("report run --out snapshot");
    assert_eq!((&seen["status"], &seen["games"]), (&json!("running"), &json!(sandbox.csv("snapshot/games.csv").len())));
    run.signal(Signal::KILL);
    run.wait();
    let stopped = sandbox.run("report run --json").exits(0).says("highlander resume").json();
    assert_eq!(
        (&stopped["status"], &stopped["games"]),
        (&json!("interrupted"), &json!(sandbox.csv("run/games.csv").len()))
    );
    assert_eq!(sandbox.json("run/summary.json"), stopped);
    assert!(!sandbox.read("run/report.html").contains("http-equiv=\"refresh\""));
    assert!(sandbox.read("run/games.pgn").starts_with(&sandbox.read("snapshot/games.pgn")));
}

/// Writes a PGN of games that are given as `round white black first-move result`. The first move is a book move.
fn pgn(games: &[&str]) -> String {
    let game = |game: &&str| {
        let [round, white, black, opening, result] = game.split(' ').collect::<Vec<_>>()[..] else { panic!("{game}") };
        format!(
            "[Round \"{round}\"]\n[White \"{white}\"]\n[Black \"{black}\"]\n[Result \"{result}\"]\n\n\
             1. {opening} {{book}} e5 {{-0.20/7 0.50s}} {result}\n\n"
        )
    };
    games.iter().map(game).collect()
}

#[test]
fn pairs_are_found_among_games_in_finishing_order() {
    let sandbox = Sandbox::new();
    // Rounds 1 and 3 share an opening. Rounds 4 and 5 are a pair, as cutechess-cli numbers one.
    let games = [
        "1 a b e4 1-0",
        "2 b a d4 1/2-1/2",
        "3 b a e4 1-0",
        "4 a b c4 1-0",
        "2 a b d4 1/2-1/2",
        "1 b a e4 0-1",
        "6 b a g3 *",
        "3 a b e4 0-1",
        "5 b a c4 1/2-1/2",
        "6 a b g3 1-0",
    ];
    sandbox.write("games.pgn", pgn(&games));
    let report = sandbox.run("report games.pgn --out out --json").exits(0).says("skipped 1 game without a result");
    let summary = report.says("1 game without a partner").json();
    assert_eq!((&summary["games"], &summary["pairs"]), (&json!(9), &json!([1, 0, 1, 1, 1])));
    assert_eq!(sandbox.column("out/games.csv", "pair").concat(), "123421345");
    assert_eq!(
        (&summary["engines"][0]["mean_depth"], &summary["engines"][0]["mean_move_seconds"]),
        (&json!(7.0), &json!(0.5))
    );
}

#[test]
fn a_chance_pair_does_not_outweigh_games_that_were_played_singly() {
    let sandbox = Sandbox::new();
    sandbox
        .write("games.pgn", pgn(&["1 a b e4 1-0", "2 b a d4 0-1", "3 a b c4 1/2-1/2", "4 b a e4 1-0", "5 a b g3 1-0"]));
    let (summary, by_games) = (sandbox.summary("report games.pgn"), sandbox.summary("stats --wdl 3,1,1"));
    assert_eq!((&summary["pairs"], &summary["elo"]), (&Value::Null, &by_games["elo"]));
}

#[test]
fn bad_input_is_refused_and_overwrites_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("notes.txt", "no games here\n");
    sandbox.write("unfinished.pgn", pgn(&["1 a b e4 *"]));
    sandbox.write("games.pgn", pgn(&["1 a b e4 1-0"]));
    sandbox.write("mine/games.csv", "precious");
    sandbox.summary("match ./mock ./mock --nodes 1 --max-moves 1 --games 2 --out run");
    for (arguments, message) in [
        ("missing.pgn --out out", "cannot read missing.pgn"),
        ("notes.txt --out out", "holds no games"),
        ("unfinished.pgn --out out", "without a result"),
        ("games.pgn ./games.pgn --out out", "named twice"),
        ("mine", "is not a run"),
        ("games.pgn --out run", "holds a run"),
        ("games.pgn --out mine", "would overwrite"),
        ("run --out .", "would overwrite"),
    ] {
        sandbox.run(&format!("report {arguments}")).exits(2).says(message);
    }
    assert!(!sandbox.path("out").exists() && sandbox.read("mine/games.csv") == "precious");
}
