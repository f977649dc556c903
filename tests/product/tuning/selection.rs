//! Which parameters `--param`, `--params`, `--only` and `--exclude` select, for an engine and for an objective.

use serde_json::{Value, json};

use crate::harness::{Finished, Sandbox, mock};

const DECLARED: &str = "declare=LmrBase,type,spin,default,100,min,0,max,2000;\
    LmrDepthLog,type,spin,default,5,min,0,max,10;LmrScale,type,spin,default,7,min,-Infinity,max,Infinity;\
    LmrRate,type,string,default,0.5;LmrFixed,type,spin,default,1,min,1,max,1;LmrReset,type,button";
const FILE: &str = "LmrBase, int, 750, 500, 1000, 25, 0.002\nLmrRate, float, 0.75, 0.25, 1.5, 0.1, 0.002\n\
    LmrDepthLog, int, 3, 1, 9, 1, 0.002\nP, int, 10, -50, 50, 5, 0.002\n";

fn engine() -> String {
    format!("{} --games 2 --nodes 1 --max-moves 1 --preflight off", mock("engine", DECLARED))
}

fn subjects() -> [String; 2] {
    [engine(), "--objective './mock objective=constant' --evaluations 4".to_owned()]
}

fn tune(subject: &str, flags: &str) -> (Sandbox, Finished) {
    let sandbox = Sandbox::new();
    sandbox.write("all.csv", FILE);
    sandbox.write("old.csv", format!("{FILE}Gone, int, 1, 0, 2, 1, 0.002\n"));
    sandbox.write("narrow.toml", "params = 'all.csv'\nonly = ['lmr*', 'P']\nexclude = '*Log'");
    let finished = sandbox.run(&format!("tune {subject} {flags} --json --out run"));
    (sandbox, finished)
}

/// Returns the start values and the warnings.
#[track_caller]
fn selected(subject: &str, flags: &str) -> (Value, String) {
    let summary = tune(subject, flags).1.exits(0).json();
    (summary["start"].clone(), summary["warnings"].to_string())
}

#[test]
fn every_match_of_a_pattern_is_tuned_or_named() {
    let (start, warnings) = selected(&engine(), "--param 'Lmr*' --param 'Has*'");
    assert_eq!(start, json!({ "LmrBase": 100, "LmrDepthLog": 5 }));
    for named in
        ["`LmrScale`, `LmrRate`, but does not tune what declares no range", "`LmrFixed`", "`LmrReset`", "`Hash`"]
    {
        assert!(warnings.contains(named), "{named}: {warnings}");
    }
    let (start, warnings) =
        selected(&engine(), "--param 'Lmr*' --param 'LmrS*=:0:20' --exclude 'LmrR*' --exclude *Fixed");
    assert_eq!(start, json!({ "LmrBase": 100, "LmrDepthLog": 5, "LmrScale": 7 }));
    assert!(!warnings.contains("Lmr"), "{warnings}");
    tune(&engine(), "--param 'LmrS*'").1.exits(2).says("nothing is left to tune: a pattern matches `LmrScale`");
}

#[test]
fn what_a_flag_leaves_empty_comes_from_the_file() {
    for subject in subjects() {
        let flags = "--params all.csv --param lmrBase=:0:1500 --param 'LmrR*=:0:2' --param P=20";
        let (sandbox, finished) = tune(&subject, flags);
        let summary = finished.exits(0).json();
        assert_eq!(summary["start"], json!({ "LmrBase": 750, "LmrRate": 0.75, "LmrDepthLog": 3, "P": 20 }));
        assert!(!summary["warnings"].to_string().contains("--only"), "{summary}");
        let written = sandbox.read("run/best.openbench.csv");
        let row = |name| written.lines().find(|row| row.starts_with(name)).unwrap().split(", ").skip(3).take(3);
        let ranges_and_steps =
            ["LmrBase", "LmrRate", "P"].map(|name| row(name).map(|it| it.parse().unwrap()).collect::<Vec<f64>>());
        assert_eq!(ranges_and_steps, [[0.0, 1500.0, 25.0], [0.0, 2.0, 0.1], [-50.0, 50.0, 5.0]]);
        tune(&subject, "--params all.csv --param LmrBase=:0:500").1.exits(2).says("--params: `LmrBase` starts at 750");
    }
}

#[test]
fn a_flag_that_adds_nothing_to_the_file_points_to_only() {
    for subject in subjects() {
        for name in ["lmr*", "P"] {
            let (start, warnings) = selected(&subject, &format!("--params all.csv --param '{name}'"));
            assert_eq!(start, json!({ "LmrBase": 750, "LmrRate": 0.75, "LmrDepthLog": 3, "P": 10 }));
            assert!(warnings.contains(&format!("--only '{name}' narrows")), "{warnings}");
        }
    }
}

#[test]
fn only_and_exclude_narrow_the_selection() {
    for subject in subjects() {
        let expected = json!({ "LmrBase": 750, "LmrRate": 0.75, "P": 10 });
        for flags in [
            "--params all.csv --only 'lmr*' --only p --exclude '*Log'",
            "--params old.csv --exclude Gone --exclude LmrDepthLog",
            "--config narrow.toml",
        ] {
            assert_eq!(selected(&subject, flags).0, expected, "{flags}");
        }
        assert_eq!(selected(&subject, "--config narrow.toml --only P").0, json!({ "P": 10 }));
    }
}

#[test]
fn a_pattern_that_matches_nothing_is_reported() {
    for subject in subjects() {
        let refusal = |flags| tune(&subject, &format!("--params all.csv {flags}")).1.exits(2);
        refusal("--only P --only 'Lrm*'").says("--only 'Lrm*' matches none");
        refusal("--param 'Lrm*=1:0:2'").says("matches").says("`Lrm*`");
        refusal("--exclude '*'").says("leaves nothing to tune");
        let (_, warnings) = selected(&subject, "--params all.csv --exclude 'Lrm*'");
        assert!(warnings.contains("--exclude 'Lrm*' matches none"), "{warnings}");
    }
}

#[test]
fn the_bundled_engine_is_tuned_without_a_warning_about_a_pattern_that_nobody_gave() {
    let (start, warnings) = selected("builtin", "--games 2 --nodes 1 --max-moves 1 --preflight off");
    assert!(start.get("EvalQueenMg").is_some(), "{start}");
    assert!(!warnings.contains("match"), "{warnings}");
}
