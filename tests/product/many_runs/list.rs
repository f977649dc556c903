//! `list`, in its three forms.

use std::fs;
use std::path::{MAIN_SEPARATOR, Path};

use serde_json::{Value, json};

use super::{SHORT_MATCH, endless_match, killed_run, passing_test, start_until};
use crate::harness::{Row, SHORT_GAMES, Sandbox, Signal, mock, test_data, wait_until};

fn rows(sandbox: &Sandbox, folder: &str) -> Vec<Row> {
    let listed = sandbox.run(&format!("list {folder} --csv")).exits(0).stdout;
    sandbox.write("list.csv", listed.replace(MAIN_SEPARATOR, "/"));
    sandbox.csv("list.csv")
}

fn cells(rows: &[Row], columns: &[&str]) -> Vec<String> {
    rows.iter().map(|row| columns.iter().map(|&column| row[column].as_str()).collect::<Vec<_>>().join("|")).collect()
}

#[test]
fn each_kind_of_run_is_a_row_and_the_newest_comes_first() {
    let sandbox = Sandbox::new();
    sandbox.run("list").exits(0).says("no runs under results");
    let test = sandbox.summary(&format!("{} --note 'LMR, by history' --out results/z", passing_test()));
    let tune = format!("tune {} --param P {SHORT_GAMES} --games 60 --verify 20", mock("a", "best-p=90"));
    let tune = sandbox.summary(&format!("{tune} --out results/deep/er/y"));
    sandbox.write_wrapper("objective", "objective=constant");
    sandbox.summary("tune --objective ./objective --minimize --param x=1 --evaluations 20 --out results/x");
    sandbox.summary(&format!("{SHORT_MATCH} ./mock --out results/w"));
    sandbox.summary("report results/z --out results/only-a-report");
    let before = sandbox.fingerprint("results");

    let rows = rows(&sandbox, "");
    assert_eq!(
        cells(&rows, &["folder", "kind", "title", "note", "limit", "state", "verdict", "games"]),
        [
            "results/w|match|mock vs mock_2 vs mock_3||1 nodes|finished||6".to_owned(),
            "results/x|tune|1 parameter of the deterministic objective `./objective`|||finished|unchanged|20"
                .to_owned(),
            format!(
                "results/deep/er/y|tune|1 parameter of a||1 nodes|finished|{}|60",
                tune["verdict"].as_str().unwrap()
            ),
            format!("results/z|sprt|new vs old|LMR, by history|1 nodes|finished|H1|{}", test["games"]),
        ]
    );
    let is_near = |cell: &str, figure: &Value| (cell.parse::<f64>().unwrap() - figure.as_f64().unwrap()).abs() < 1e-3;
    assert!(is_near(&rows[2]["elo"], &tune["verification"]["elo"]) && is_near(&rows[3]["llr"], &test["sprt"]["llr"]));
    assert!(is_near(&rows[3]["elo"], &test["elo"]) && rows[3]["core_hours"].parse::<f64>().unwrap() > 0.0);

    let mut listed = sandbox.summary("list")[3].take();
    assert_eq!(
        (listed.as_object_mut().unwrap().remove("folder"), &listed),
        (Some(json!(Path::new("results").join("z"))), &test)
    );
    let text = sandbox.run("list").exits(0).stdout.replace(MAIN_SEPARATOR, "/");
    let last = text.lines().nth(4).unwrap();
    let llr = format!("{:.2}", test["sprt"]["llr"].as_f64().unwrap());
    assert!(["results/z", "sprt: new vs old", "passed (H1)", &llr, "LMR"].iter().all(|it| last.contains(it)), "{text}");
    assert_eq!(sandbox.fingerprint("results"), before);
    sandbox.run("list missing").exits(2).says("missing is not a folder");
}

#[test]
fn a_run_that_plays_is_told_from_one_that_waits_was_stopped_or_was_killed() {
    let sandbox = Sandbox::new();
    killed_run(&sandbox, "runs/killed");
    let stopped = start_until(&sandbox, &endless_match(""), "runs/stopped", "running");
    stopped.signal(Signal::INT);
    stopped.wait().exits(130);
    let _playing = start_until(&sandbox, &endless_match("--queue"), "runs/playing", "running");
    let waiting = start_until(&sandbox, &endless_match("--queue"), "runs/waiting", "waiting");
    wait_until("the time left is known", || sandbox.summary_key("runs/playing", "seconds_left").is_number());

    let listed = sandbox.summary("list runs");
    let states = |listed: &Value| {
        Vec::from_iter((0..4).map(|run| format!("{} {}", listed[run]["state"], listed[run]["status"])))
    };
    let expected = [["waiting", "running"], ["running", "running"], ["interrupted"; 2], ["killed", "interrupted"]];
    assert_eq!(states(&listed), expected.map(|[state, status]| format!("{state:?} {status:?}")));
    assert!(listed[1]["seconds_left"].as_f64() > Some(1000.0) && listed[3]["seconds_left"].is_null());
    assert!(listed[1]["updated"].as_str() > listed[1]["started"].as_str());
    sandbox.run("list runs").prints("running, ").prints(" left").prints("/999998");

    drop(waiting);
    assert_eq!(sandbox.summary("list runs")[0]["state"], "killed");
    assert_eq!(listed[3]["games"], sandbox.summary("report runs/killed")["games"]);
    assert_eq!(sandbox.summary("list runs")[3]["state"], "killed");
}

#[test]
fn a_damaged_folder_is_a_row_that_says_so_and_a_changed_summary_is_not_believed() {
    let sandbox = Sandbox::new();
    sandbox.summary(&format!("{} --out runs/sound", passing_test()));
    assert_eq!(rows(&sandbox, "runs").len(), 1);
    for copy in ["line", "journal", "moves", "summary", "pipe"] {
        sandbox.copy_folder(&sandbox.path("runs/sound"), &format!("runs/{copy}"));
    }
    let journal = sandbox.read("runs/sound/journal.jsonl");
    let line = journal.lines().nth(8).unwrap();
    sandbox.edit("runs/line/journal.jsonl", line, &line.replacen('a', "b", 1));
    sandbox.remove("runs/journal/journal.jsonl");
    sandbox.write("runs/moves/moves.jsonl", "");
    sandbox.write("runs/empty/journal.jsonl", "");
    sandbox.write("runs/summary/summary.json", sandbox.read("runs/sound/summary.json").replace("H1", "H0"));
    sandbox.remove("runs/pipe/summary.json");
    #[cfg(unix)]
    sandbox.shell("mkfifo runs/pipe/summary.json; ln -s .. runs/loop").exits(0);
    let rows = rows(&sandbox, "runs");
    for (folder, state, error) in [
        ("line", "damaged", "damaged at line 9"),
        ("journal", "damaged", "holds no journal.jsonl"),
        ("moves", "damaged", "shorter than the journal says"),
        ("empty", "damaged", "holds no plan"),
        ("summary", "finished", ""),
        ("pipe", "finished", ""),
    ] {
        let row = rows.iter().find(|row| row["folder"] == format!("runs/{folder}")).unwrap();
        let verdict = if error.is_empty() { "H1" } else { "" };
        assert!(row["state"] == state && row["verdict"] == verdict && row["error"].contains(error), "{row:?}");
    }
    assert_eq!(rows.len(), 7);
    sandbox.run("list runs").exits(0).prints("damaged at line 9");
    assert_eq!(sandbox.summary("list runs/line")[0]["state"], "damaged");
}

#[test]
fn the_runs_of_the_first_release_are_listed_as_report_reads_them_and_stay_unchanged() {
    let sandbox = Sandbox::new();
    let stored = test_data("stored_runs/1");
    sandbox.copy_folder(&stored, "old");
    let before = sandbox.fingerprint("old");
    let listed = sandbox.summary("list old");
    assert_eq!((sandbox.summary("list old"), sandbox.fingerprint("old")), (listed.clone(), before));
    // One of the folders holds only a saved match of the drop-in.
    assert_eq!(listed.as_array().unwrap().len(), fs::read_dir(stored).unwrap().count() - 1);
    for mut run in listed.as_array().unwrap().iter().cloned() {
        let folder = run.as_object_mut().unwrap().remove("folder").unwrap();
        assert_eq!(run, sandbox.summary(&format!("report {folder}")));
    }
}

#[test]
fn a_summary_that_was_made_from_a_journal_is_kept_only_while_that_stays_as_it_is() {
    let sandbox = Sandbox::new();
    sandbox.summary(&format!("{SHORT_MATCH} --note original --out runs/one"));
    sandbox.remove("runs/one/summary.json");
    assert_eq!(sandbox.summary("list runs")[0]["note"], "original");
    let cached = &sandbox.files_under("cache/highlander/summaries")[0];
    sandbox.write(cached, sandbox.read(cached).replace("original", "cached"));
    assert_eq!(sandbox.summary("list runs")[0]["note"], "cached");
    sandbox.summary("resume runs/one --games 4");
    sandbox.remove("runs/one/summary.json");
    assert_eq!(cells(&rows(&sandbox, "runs"), &["note", "games"]), ["original|4"]);
}

#[test]
fn a_note_stays_text_in_a_spreadsheet_and_on_a_terminal() {
    let sandbox = Sandbox::new();
    sandbox.summary(&format!("{SHORT_MATCH} --note '=1+1,\n\x1b[2J\"' --out runs/one"));
    assert_eq!(rows(&sandbox, "runs")[0]["note"], "'=1+1,\n\x1b[2J\"");
    let text = sandbox.run("list runs").exits(0).stdout;
    assert!(text.lines().count() == 2 && !text.contains('\x1b'), "{text}");
}
