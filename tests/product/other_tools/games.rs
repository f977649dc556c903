//! What `report` counts of files that are damaged, joined or packed in unusual ways.

use std::io::Write;

use super::saved_forms;
use crate::harness::{Finished, SHORT_GAMES, Sandbox};

const TAGS: &str = "[White \"a\"]\n[Black \"b\"]\n[Result \"1-0\"]\n";
const MOVES: &str = "\n1. e4 {+0.25/9 0.5s} e5 {-0.50/7 0.25s} 1-0";

fn report(sandbox: &Sandbox, name: &str, content: impl AsRef<[u8]>) -> Finished {
    sandbox.write(name, content);
    sandbox.run(&format!("report {name} --json")).exits(0)
}

#[test]
fn no_game_is_lost_at_a_boundary() {
    let sandbox = Sandbox::new();
    let game = format!("{TAGS}{MOVES}");
    for (text, warning) in [
        (TAGS.repeat(4), ""),
        (TAGS.replace('\n', " ").repeat(4), ""),
        (format!("[Event \"x\"]\n{}", TAGS.repeat(4)), ""),
        (game.repeat(4), ""),
        (format!("{TAGS}\n1. e4 {{cut\n\n{}", game.repeat(3)), "never closed: game 1 of a.pgn, line 1"),
        (format!("{game}\n{TAGS}\n1. e4 (1. d4\n{}", game.repeat(2)), "never closed: game 2 of a.pgn, line 6"),
        (format!("{}\n[White \"a\"]\n[Bla", game.repeat(4)), "skipped 1 game cut short by the end of the file: game 5"),
        (format!("{}\n{TAGS}\n1. e4 {{+0.2", game.repeat(4)), "skipped 1 game cut short"),
        (format!("{}\n{TAGS}\n1. Sf3 e5 1-0", game.repeat(3)), "that is no move: game 4"),
    ] {
        let finished = report(&sandbox, "a.pgn", &text).says(warning);
        assert_eq!(finished.json()["games"], 4, "{text}");
        assert_eq!(finished.stderr.contains("a.pgn, line"), !warning.is_empty(), "{}", finished.stderr);
    }
}

#[test]
fn games_read_the_same_however_they_are_saved() {
    let (sandbox, text) = (Sandbox::new(), format!("{TAGS}{MOVES}\n\n").repeat(3));
    let expected = report(&sandbox, "a.pgn", &text).json();
    assert_eq!(expected["engines"][1]["mean_move_seconds"], 0.25);
    for (form, text) in saved_forms(&text) {
        assert_eq!(report(&sandbox, "a.pgn", text).json(), expected, "{form}");
    }
}

#[test]
fn only_a_fault_is_taken_for_one() {
    let sandbox = Sandbox::new();
    for (tag, comment, ending) in [
        ("normal", "the engine was installed", "adjudication"),
        ("normal", "Black's connection stalls", "adjudication"),
        ("", "reinstalled", "adjudication"),
        ("adjudication", "line=\"info string timeout\", White wins by adjudication", "adjudication"),
        ("abandoned", "Black's connection stalls", "stall"),
        ("", "Black loses on time", "time-forfeit"),
    ] {
        let summary =
            report(&sandbox, "a.pgn", format!("{TAGS}[Termination \"{tag}\"]\n\n1. e4 {{{comment}}} 1-0")).json();
        assert_eq!(summary["endings"][ending], 1, "{tag}: {comment}");
    }
}

#[test]
fn runs_are_pooled_from_their_journals() {
    let sandbox = Sandbox::new();
    for seed in [1, 2] {
        sandbox.summary(&format!("match ./mock ./mock {SHORT_GAMES} --games 10 --seed {seed} --out run{seed}"));
    }
    let of_pgn = sandbox.summary("report run1/games.pgn run2/games.pgn");
    sandbox.write("run1/games.pgn", &sandbox.read("run1/games.pgn")[..2000]);
    sandbox.remove("run2/games.pgn");
    let of_runs = sandbox.summary("report run1 run2");
    assert_eq!((&of_runs["games"], &of_runs["pairs"]), (&20.into(), &of_pgn["pairs"]));
    sandbox.run("report run2 ./run2").exits(2).says("named twice");
}

#[test]
fn a_long_window_and_padding_are_no_damage() {
    let (sandbox, text) = (Sandbox::new(), format!("{TAGS}{MOVES}\n"));
    let mut zstd = zstd::Encoder::new(Vec::new(), 1).unwrap();
    zstd.window_log(30).and_then(|()| zstd.write_all(text.as_bytes())).and_then(|()| zstd.flush()).unwrap();
    assert_eq!(report(&sandbox, "a.pgn.zst", zstd.finish().unwrap()).json()["games"], 1);

    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(text.as_bytes()).unwrap();
    let padded = [gzip.finish().unwrap(), vec![0; 20_000]].concat();
    assert_eq!(report(&sandbox, "a.pgn.gz", padded.repeat(2)).json()["games"], 2);
    sandbox.write("b.pgn.gz", [&padded[..], b"other data, and no gzip"].concat());
    sandbox.run("report b.pgn.gz").exits(2).says("damaged");
}
