//! The parameter files of other tuners.

use std::fs;
use std::io::{self, Write};

use serde_json::{Value, json};

use super::saved_forms;
use crate::harness::{Finished, HIGHLANDER, Running, Sandbox, mock};

const QUICK: &str = "--nodes 1 --max-moves 2 --games 4 --verify 0 --preflight off --concurrency 1 --seed 1 --json";
const DIGEST: &str = "Name,Curr,Start,Min,Max,C,C_end,R,R_end\n\
                      Real,0.91,0.75,0,3,0.0977,0.06,0.003,0.002\nP,17.3412,12,-50,50,5.1000,4.0000,0.0031,0.0020\n";

fn tune(sandbox: &Sandbox, file: &str, flags: &str) -> Finished {
    sandbox.write("params", file);
    let _ = fs::remove_dir_all(sandbox.path("run"));
    let engine = mock("a", "log=a.log declare=Scale,type,string,default,1.25,min,0.5,max,4");
    sandbox.run(&format!("tune {engine} --params params {QUICK} --out run {flags}"))
}

/// Each tool's file, whether it is a table, and the start that it gives.
fn samples() -> [(&'static str, bool, Value); 10] {
    let both = || json!({ "Real": 0.75, "P": 12 });
    [
        (DIGEST, true, both()),
        ("Real, float, 0.75, 0.0, 3.0, 0.06, 0.002\nP, int, 12.0, -50.0, 50.0, 0, 0.002\n", true, both()),
        ("Real,0.75,0,3,0.06,0.002\nP,12.3,-50,50,4,0.002\n", true, both()),
        ("Real,0.75,0,3,0.06,0.0020,0\nP,12,50,-50,4,0.0020,1\n", true, both()),
        ("Scale, 2.5\nP, 12\n", true, json!({ "Scale": 2.5, "P": 12 })),
        (
            "{\n\"P\": {\"value\": 12, \"min_value\": -50, \"max_value\": 50, \"step\": 4.5}\n}\n",
            false,
            json!({ "P": 12 }),
        ),
        (
            r#"{"t": 96, "spsa_params": {"a": 1.0}, "uci_params": [{"name": "P", "value": 11.8, "min_value": -50, "max_value": 50, "step": 4}]}"#,
            false,
            json!({ "P": 12 }),
        ),
        (
            "{\"rounds\": 10,\n\"parameter_ranges\": {\"P\": \"Integer(5, 50)\", \"Real\": \"Real(0.25, 2.0)\"}}\n",
            false,
            json!({ "P": 5, "Real": 0.5 }),
        ),
        (
            "{'Real': {'init': 0.75, 'lower': 0.0, 'upper': 3.0},\n'P': {'init': 12, 'lower': 0, 'upper': 50}}\n",
            false,
            both(),
        ),
        (
            "param = [\n{ name = \"Scale\" },\n{ name = \"P\", start = 12 },\n]\n",
            false,
            json!({ "Scale": 1.25, "P": 12 }),
        ),
    ]
}

#[test]
fn each_tool_s_file_gives_its_parameters_however_it_is_saved_or_names_the_line() {
    let sandbox = Sandbox::new();
    for (file, is_table, start) in samples() {
        assert_eq!(tune(&sandbox, file, "").exits(0).json()["start"], start, "{file}");
        let best = sandbox.read("run/best.toml");
        for (form, text) in saved_forms(file) {
            let finished = tune(&sandbox, &text, "");
            if finished.code == Some(0) {
                assert_eq!(sandbox.read("run/best.toml"), best, "{form}: {file}");
            } else {
                assert!(
                    !is_table && !["CRLF", "a byte order mark", "empty rows"].contains(&form),
                    "{form}: {}",
                    finished.stderr
                );
                finished.exits(2).says("line ");
            }
        }
    }
}

#[test]
fn openbench_s_table_is_read_by_its_exact_headings() {
    let sandbox = Sandbox::new();
    tune(&sandbox, DIGEST, "")
        .exits(0)
        .says("line 1: nothing is read from `Curr`, `C`, `R`; the starts are taken from `Start`");
    assert!(sandbox.read("run/best.openbench.csv").contains(", 0, 3, 0.06, 0.002\nP, int, "));
}

#[test]
fn a_string_s_declared_range_is_tuned() {
    let sandbox = Sandbox::new();
    tune(&sandbox, "param = ['Sca*']", "").exits(0);
    assert!(sandbox.read("run/best.toml").ends_with("min = 0.5\nmax = 4.0\n"));
}

#[test]
fn rows_that_openbench_holds_still_are_held_still() {
    let sandbox = Sandbox::new();
    let file = "P, int, 20, 0, 20, 0, 0.002\nInert, int, 7, 7, 7, 1, 0.002\n";
    let finished = tune(&sandbox, file, "--method spsa").exits(0).says("SPSA never moves `P`");
    assert_eq!(finished.says("line 2: `Inert` can only be 7").json()["best"], json!({ "P": 20 }));
    assert!(sandbox.read("a.log").contains("setoption name Inert value 7\n"));
    tune(&sandbox, "\nP,20,0,20,0,0.002", "--method spsa").exits(2).says("line 2 of --params: `P` has a step");
}

#[test]
fn weather_factory_s_step_is_the_first_perturbation_and_is_written_back() {
    let sandbox = Sandbox::new();
    let file = r#"{"P": {"value": 0, "min_value": -100, "max_value": 100, "step": 40}}"#;
    sandbox.write("params", file);
    let flags = QUICK.replace("--games 4", "--games 400");
    sandbox.run(&format!("tune {} --params params --method spsa {flags} --out run", mock("a", "log=a.log"))).exits(0);
    let log = sandbox.read("a.log");
    let first = log.lines().find_map(|line| line.strip_prefix("setoption name P value "));
    assert_eq!(first.unwrap().trim_start_matches('-'), "40");
    assert_eq!(sandbox.json("run/best.weather-factory.json")["P"]["step"], 40);
}

#[test]
fn refusals_give_the_line_and_all_the_names_that_the_engine_lacks() {
    let sandbox = Sandbox::new();
    let finished = tune(&sandbox, "Inrt, 3\nP, 1\n\nOther, 2\n", "").exits(2);
    finished.says("`Inrt`, on line 1 of --params; did you mean `Inert`?").says("`Other`, on line 4");
    tune(&sandbox, "P, 1\nInert, 99\n", "").exits(2).says("line 2 of --params: the start 99 of `Inert`");
}

#[test]
fn parameters_come_from_stdin() {
    let (reader, mut writer) = io::pipe().unwrap();
    writer.write_all(b"P, 12\n").map(|()| drop(writer)).unwrap();
    let sandbox = Sandbox::new();
    let tuned =
        Running::of(sandbox.command(HIGHLANDER, &format!("tune ./mock --params - {QUICK}")).stdin(reader)).wait();
    assert_eq!(tuned.exits(0).json()["start"], json!({ "P": 12 }));
}
