//! The page of a run that is playing, and the command on every page that repeats its run.

use regex::Regex;

use super::two_mocks;
use crate::harness::{SHORT_GAMES, Sandbox, Signal, mock, wait_until};

#[test]
fn a_running_test_or_tune_has_no_verdict_and_its_page_says_when_it_was_written() {
    let sandbox = Sandbox::new();
    let slow = mock("a", "delays=2");
    for (run, command, progress) in [
        ("test", format!("sprt {slow} {}", mock("b", "seed=2")), r"counted \d+ games\."),
        ("tune", format!("tune {slow} --param P --games 90000"), r"counted \d+/90000 games\."),
    ] {
        let running = sandbox.start(&format!("{command} {SHORT_GAMES} --seed 5 --out {run}"));
        wait_until("the page is written", || sandbox.path(&format!("{run}/report.html")).exists());
        assert!(sandbox.run(&format!("report {run}")).exits(0).stdout.starts_with("No verdict yet"));
        running.signal(Signal::KILL);
        running.wait();
        let page = sandbox.read(&format!("{run}/report.html"));
        for pattern in ["<h1>No verdict yet<", r">running as of 20[-\d]{8} [:\d]{8} UTC<", progress] {
            assert!(Regex::new(pattern).unwrap().is_match(&page), "`{pattern}` is not in\n{page}");
        }
    }
}

#[cfg(unix)]
#[test]
fn the_command_on_the_page_repeats_the_games_whenever_it_is_pasted() {
    let engines = two_mocks().replace(" --seed 5", "");
    let drop_in = "-engine cmd=./mock name=a -engine cmd=./mock name=b -each nodes=1 -maxmoves 3 -rounds 4 \
                   -openings file=book.epd order=random";
    let command_on_page = Regex::new("To repeat this run</h2><pre[^>]*>([^<]*)").unwrap();
    for arguments in [
        format!("match {engines} --games 4 --out run"),
        format!("match --out=run {engines} --games 4 --seed=3"),
        format!("match {} --out run ./mock {SHORT_GAMES} --games 4", mock("a", "seed=1")),
        format!("match {engines} --config out.toml"),
        format!("match {engines} --config taken.toml --out run"),
        format!("tune {} {SHORT_GAMES} --param 'P*' --games 8 --out run", mock("a", "best-p=90")),
        "connect-four tune --games 8 --out run".to_owned(),
        format!("{drop_in} -out run"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("out.toml", "games = 4\nout = 'run'");
        sandbox.write("taken.toml", "games = 4\nout = 'taken'");
        sandbox.write("taken/games.csv", "");
        let position = |file| format!("rnbqkbnr/8/8/{file}P{}/8/8/8/RNBQKBNR w - -\n", 7 - file);
        sandbox.write("book.epd", (1..7).map(position).collect::<String>());
        sandbox.run(&arguments).exits(0);
        let page = sandbox.read("run/report.html");
        let shown = &command_on_page.captures(&page).unwrap()[1];
        for _ in 0..2 {
            sandbox.shell(&shown.replace("&quot;", "\"")).exits(0);
        }
        let mut copies = sandbox.files_under("");
        copies.retain(|file| file.ends_with("games.csv") && file != "taken/games.csv");
        assert_eq!(copies.len(), 3, "{shown}");
        assert!(copies.iter().all(|copy| sandbox.read(copy) == sandbox.read("run/games.csv")), "{shown}");
    }
}
