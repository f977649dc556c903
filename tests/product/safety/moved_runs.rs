//! A run resumes after the folder with its engines, book and results was renamed.

use crate::harness::{SHORT_GAMES, Sandbox, WRAPPER_SUFFIX};

fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write_book("project/books/book.epd", 20);
    sandbox.write("project/net.bin", "1");
    sandbox.write("project/f.py", "1");
    sandbox.copy_mock("project/mock");
    sandbox.write_wrapper("project/engine", "skill=50");
    sandbox
}

fn start_match(sandbox: &Sandbox, games: u32, run: &str) {
    // The engine plays only if it finds its net, by the working directory and by the absolute path.
    let net = sandbox.path("project/net.bin");
    let engines = format!("./mock --engine cmd=./engine 'args=--needs=net.bin --needs={}'", net.display());
    let flags = format!("{SHORT_GAMES} --book books/book.epd --seed 1 --games {games} --out {run}");
    sandbox.run_in("project", &format!("match {engines} {flags}")).exits(0);
}

#[test]
fn a_match_finds_its_files_relative_to_its_folder_and_by_their_hashes() {
    let sandbox = project();
    start_match(&sandbox, 12, "../undisturbed");
    start_match(&sandbox, 4, "results/run");
    sandbox.rename("project", "renamed");
    sandbox.summary("resume renamed/results/run --games 8");
    // Another project takes the old place, and the run itself moves too.
    sandbox.rename("renamed", "again");
    sandbox.rename("again/results/run", "again/run");
    for file in ["net.bin", &format!("engine{WRAPPER_SUFFIX}"), "books/book.epd"] {
        sandbox.write(&format!("project/{file}"), "2");
    }
    sandbox.copy_mock("project/mock");
    let resumed = sandbox.summary("resume again/run --games 12");
    assert_eq!(resumed["warnings"], serde_json::json!([]));
    assert_eq!(sandbox.read("again/run/games.csv"), sandbox.read("undisturbed/games.csv"));
}

#[test]
fn a_moved_file_that_has_changed_is_refused_and_a_lost_one_is_named() {
    let sandbox = project();
    start_match(&sandbox, 2, "run");
    sandbox.rename("project", "renamed");
    sandbox.write("renamed/net.bin", "2");
    sandbox.run("resume renamed/run --games 4").exits(2).says("renamed/net.bin has changed");
    sandbox.summary("resume renamed/run --games 4 --force");
    sandbox.remove(&format!("renamed/engine{WRAPPER_SUFFIX}"));
    sandbox.run("resume renamed/run --games 6 --force").exits(2).says(&format!("engine{WRAPPER_SUFFIX} is gone"));
}

#[test]
fn an_objective_finds_its_script_and_its_working_directory() {
    // The second command names no file of the project.
    let elsewhere = Sandbox::new();
    for program in ["./mock --needs=f.py f.py".to_owned(), elsewhere.path("mock").display().to_string()] {
        let objective = format!("{program} --needs=net.bin objective=constant");
        let sandbox = project();
        let tune = format!("tune --objective '{objective}' --noise on --param x=1.0 --evaluations 20 --out run");
        sandbox.run_in("project", &tune).exits(0);
        sandbox.rename("project", "renamed");
        let summary = sandbox.summary("resume renamed/run --evaluations 40");
        assert_eq!([&summary["evaluations"], &summary["failures"]], [40, 0]);
    }
}
