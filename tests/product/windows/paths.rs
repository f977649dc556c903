//! Paths with drives, backslashes and spaces, and programs without their `.exe`.

use std::fs;

use super::match_of;
use crate::harness::{HIGHLANDER, Running, SHORT_GAMES, Sandbox};

/// TOML would read a line break, a tab and a backspace in these names.
const FOLDER: &str = r"new engines\tuned (O'Brien)";

/// Returns the absolute path of a folder with a copy of the mock, a net and a book.
fn with_folder() -> (Sandbox, String) {
    let sandbox = Sandbox::new();
    sandbox.write(&format!(r"{FOLDER}\big.net"), "1");
    sandbox.write_book(&format!(r"{FOLDER}\book.epd"), 4);
    sandbox.copy_mock(&format!(r"{FOLDER}\base-1.2"));
    let folder = sandbox.path(FOLDER).display().to_string();
    (sandbox, folder)
}

/// Passes the words on as they are, and the rest of the line as the harness splits it.
fn run(sandbox: &Sandbox, line: &str, words: &[String]) -> Running {
    Running::of(sandbox.command(HIGHLANDER, line).args(words))
}

#[test]
fn flags_and_keys_take_them() {
    let (sandbox, folder) = with_folder();
    let words = [
        format!(r"{folder}\base-1.2"),
        format!(r"--book={folder}\book.epd"),
        format!(r"--out={folder}\the run"),
        "--engine".to_owned(),
        "cmd=BASE-1.2.EXE".to_owned(),
        format!("dir={FOLDER}"),
        format!(r#"args="--needs={folder}\big.net" --needs=.\big.net log=..\sent"#),
        format!(r"option.Net File={folder}\big.net"),
    ];
    let summary = run(&sandbox, &format!("match {SHORT_GAMES} --games 2 --json"), &words).wait().exits(0).json();
    assert_eq!([&summary["engines"][0]["name"], &summary["engines"][1]["name"]], ["base-1.2", "BASE-1.2"]);
    assert!(sandbox.read(r"new engines\sent").contains(&format!(r"name Net File value {folder}\big.net")));

    let again = run(&sandbox, &format!("match {SHORT_GAMES}"), &words).wait().exits(2);
    again.says(&format!(r"highlander resume '{}\the run'", folder.replace('\'', "''")));
}

#[test]
fn the_drop_in_and_an_objective_take_them() {
    let (sandbox, folder) = with_folder();
    let engines =
        [format!(r#"cmd="{folder}\base-1.2" --needs=mock.exe"#), "-engine".into(), format!(r"cmd={FOLDER}\base-1.2")];
    let words = [&engines[..], &["-pgnout".into(), format!(r"{FOLDER}\a=b")]].concat();
    run(&sandbox, "-each nodes=1 -maxmoves 2 -rounds 1 -engine", &words).wait().exits(0);
    assert!(sandbox.read(&format!(r"{FOLDER}\a=b")).contains("[Result "));

    let objective = format!(r#""{folder}\base-1.2" objective=constant "--needs={folder}\big.net""#);
    run(&sandbox, "tune --param x=1.0 --evaluations 4 --objective", &[objective]).wait().exits(0);
}

#[test]
fn a_configuration_takes_them_and_refuses_one_that_toml_would_change() {
    let (sandbox, folder) = with_folder();
    let play = |config: String| {
        sandbox.write("run.toml", format!("games = 2\n{config}"));
        sandbox.run(&format!("match --config run.toml {SHORT_GAMES}"))
    };
    let doubled = folder.replace('\\', r"\\");
    play(format!(r#"engine = ['''{folder}\base-1.2''', "{doubled}\\base-1.2"]"#)).exits(0);
    for line in [r#"book = "C:\Users\book.epd""#, r#"option = { "Net File" = "nets\test.net" }"#] {
        play(format!("{line}\nengine = ['mock', 'mock']")).exits(2).says("line 2").says("put a path in single quotes");
    }
}

#[test]
fn a_name_on_the_path_is_found_by_its_extension_and_another_file_is_explained() {
    let (sandbox, folder) = with_folder();
    sandbox.write(&format!(r"{FOLDER}\wrapped.cmd"), "@.\\mock.exe %*\r\n");
    let mut by_name = sandbox.command(HIGHLANDER, &format!("match base-1.2 wrapped {SHORT_GAMES} --games 2"));
    Running::of(by_name.env("PATH", folder)).wait().exits(0).says("base-1.2 vs wrapped");

    let mut damaged = fs::read(sandbox.path("mock.exe")).unwrap();
    damaged.truncate(200);
    sandbox.write("damaged.exe", damaged);
    sandbox.run("match mock damaged").exits(2).says("is not a program for this machine");
}

#[test]
fn wildcards_stand_for_files() {
    let sandbox = Sandbox::new();
    for seed in [1, 2] {
        sandbox.summary(&format!("{} --seed {seed} --out run{seed}", match_of(2)));
        sandbox.write(&format!("[old] games/{seed}.PGN"), sandbox.read(&format!("run{seed}/games.pgn")));
    }
    assert_eq!(sandbox.summary(r"report '[old] games\*.pgn'")["games"], 4);
    sandbox.run("report *.pgn").exits(2).says("*.pgn");
}
