//! A run resumes after the folder with its engines, book and results was renamed.

use crate::harness::{SHORT_GAMES, Sandbox};

fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write_book("project/books/book.epd", 20);
    sandbox.write("project/net.bin", "1");
    sandbox.write("project/f.sh", "cat net.bin\n");
    sandbox.shell("cp -L mock project/mock").exits(0);
    // This engine plays only if it finds its net, by the working directory and by the absolute path.
    sandbox.write_script("project/engine", "[ -f net.bin ] && [ -f \"$2\" ] && exec ./mock skill=50");
    sandbox
}

fn start_match(sandbox: &Sandbox, games: u32, run: &str) {
    let engines = "./mock --engine cmd=./engine \"args=net.bin $PWD/net.bin\"";
    let flags = format!("{SHORT_GAMES} --book books/book.epd --seed 1 --games {games} --out {run}");
    sandbox.shell(&format!("cd project; $highlander match {engines} {flags}")).exits(0);
}

#[test]
fn a_match_finds_its_files_relative_to_its_folder_and_by_their_hashes() {
    let sandbox = project();
    start_match(&sandbox, 12, "../undisturbed");
    start_match(&sandbox, 4, "results/run");
    sandbox.shell("mv project renamed").exits(0);
    sandbox.summary("resume renamed/results/run --games 8");
    // Another project takes the old place, and the run itself moves too.
    sandbox.shell("mv renamed again; mv again/results/run again/run; cp -r again project").exits(0);
    sandbox.shell("echo 2 > project/net.bin; echo exit >> project/engine; : > project/books/book.epd").exits(0);
    let resumed = sandbox.summary("resume again/run --games 12");
    assert_eq!(resumed["warnings"], serde_json::json!([]));
    assert_eq!(sandbox.read("again/run/games.csv"), sandbox.read("undisturbed/games.csv"));
}

#[test]
fn a_moved_file_that_has_changed_is_refused_and_a_lost_one_is_named() {
    let sandbox = project();
    start_match(&sandbox, 2, "run");
    sandbox.shell("mv project renamed; echo 2 > renamed/net.bin").exits(0);
    sandbox.run("resume renamed/run --games 4").exits(2).says("renamed/net.bin has changed");
    sandbox.summary("resume renamed/run --games 4 --force");
    sandbox.shell("rm renamed/engine").exits(0);
    sandbox.run("resume renamed/run --games 6 --force").exits(2).says("engine is gone");
}

#[test]
fn an_objective_finds_its_script_and_its_working_directory() {
    for objective in ["sh f.sh", "sh -c \"cat net.bin\""] {
        let sandbox = project();
        let tune = format!("tune --objective '{objective}' --noise on --param x=1.0 --evaluations 20 --out run");
        sandbox.shell(&format!("cd project; $highlander {tune}; cd ..; mv project renamed")).exits(0);
        let summary = sandbox.summary("resume renamed/run --evaluations 40");
        assert_eq!([&summary["evaluations"], &summary["failures"]], [40, 0]);
    }
}
