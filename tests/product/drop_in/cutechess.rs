//! What cutechess-cli takes and does, where fastchess differs.

use std::collections::HashSet;

use super::{ONE_GAME, engines};
use crate::harness::{Finished, HIGHLANDER, Running, Sandbox};
use crate::samples::polyglot;

fn play(sandbox: &Sandbox, [white, black]: [&str; 2], flags: &str) -> Finished {
    sandbox.write("games.pgn", "");
    sandbox.run_as("cutechess-cli", &format!("{} -pgnout games.pgn {flags}", engines(white, black)))
}

/// Each game's moves that are marked as the book's.
fn book_moves(sandbox: &Sandbox) -> Vec<String> {
    let of_game = |game: &str| {
        let words: Vec<_> = game.split_whitespace().collect();
        words.windows(2).filter(|two| two[1].starts_with("{book")).map(|two| two[0]).collect::<Vec<_>>().join(" ")
    };
    sandbox.read("games.pgn").split("[Event").skip(1).map(of_game).collect()
}

#[test]
fn a_period_of_no_moves_is_a_plain_clock() {
    let sandbox = Sandbox::new();
    play(&sandbox, ["log=a.log", ""], "-each tc=0/0:5+0.05 timemargin=60000 -maxmoves 1").exits(0);
    assert_eq!(sandbox.lines_of("a.log", "go"), ["go wtime 5050 btime 5050 winc 50 binc 50"]);
}

#[test]
fn the_king_may_castle_by_taking_its_rook() {
    let sandbox = Sandbox::new();
    sandbox.write("book.epd", "4k3/p7/8/8/8/8/8/4K2R w K -");
    let flags = "-each nodes=1 -maxmoves 1 -openings file=book.epd";
    play(&sandbox, ["moves=e1h1", "log=b.log"], flags).exits(0).prints("1/2-1/2");
    assert!(sandbox.lines_of("b.log", "position")[0].ends_with("moves e1g1"));
    sandbox.run_as("fastchess", &format!("{} {ONE_GAME} {flags}", engines("moves=e1h1", ""))).prints("illegal move");
}

#[test]
fn chess960_needs_no_book() {
    let sandbox = Sandbox::new();
    play(&sandbox, ["", ""], "-each nodes=1 -maxmoves 2 -variant fischerandom -games 2 -rounds 3 -repeat -srand 1")
        .exits(0);
    let starts = sandbox.tag("FEN");
    assert!(starts.chunks(2).all(|pair| pair[0] == pair[1]) && starts.iter().collect::<HashSet<_>>().len() == 3);

    sandbox.summary("match ./mock ./mock --chess960 --nodes 1 --max-moves 2 --games 6 --seed 1 --out run");
    sandbox.summary("resume run --games 8");
    let starts: HashSet<_> = sandbox.column("run/games.csv", "opening").into_iter().collect();
    assert!(starts.len() == 4 && starts.iter().all(|fen| fen.contains("/pppppppp/8/8/8/8/PPPPPPPP/")), "{starts:?}");
}

#[test]
fn stderr_is_appended_to_its_file_and_flags_of_the_console_only_warn() {
    let sandbox = Sandbox::new();
    sandbox.write("err.txt", "earlier\n");
    let engines =
        "-engine cmd=./mock args=stderr=hello stderr=err.txt tscale=2 -engine cmd=./mock -each nodes=1 -maxmoves 2";
    let finished = sandbox.run(&format!("{engines} -outcomeinterval 10 -resultformat wide2 -bookmode disk")).exits(0);
    finished.prints("Finished game 1").says("-outcomeinterval has no effect").says("-resultformat has no effect");
    assert_eq!(sandbox.read("err.txt"), "earlier\nhello\n");
    assert_eq!(
        sandbox.run(&format!("{engines} -each stderr=no/err.txt")).exits(1).says("no/err.txt").count(&["Started"]),
        0
    );
}

#[test]
fn engines_play_from_their_polyglot_books() {
    let sandbox = Sandbox::new();
    sandbox.write("b.bin", polyglot::book(&["e2e4 e7e5 g1f3 b8c6 f1c4 g8f6 e1h1 f8c5 d2d3", "d2d4 d7d5"]));
    play(&sandbox, ["", ""], "-each nodes=1 book=b.bin bookdepth=4 -maxmoves 6 -games 2 -rounds 8 -repeat -srand 1")
        .exits(0);
    let lines = book_moves(&sandbox);
    assert!(lines.chunks(2).all(|pair| pair[0] == pair[1]));
    assert_eq!(
        lines.iter().map(String::as_str).collect::<HashSet<_>>(),
        ["e4 e5 Nf3 Nc6 Bc4 Nf6 O-O Bc5", "d4 d5"].into()
    );

    sandbox.write("one.bin", polyglot::book(&["e2e4 e7e5 g1f3 b8c6"]));
    let engines = "-engine cmd=./mock book=one.bin -engine cmd=./mock args=moves=e7e5,a7a6 -each nodes=1 -maxmoves 3";
    sandbox.write("games.pgn", "");
    sandbox.run_as("cutechess-cli", &format!("{engines} -pgnout games.pgn")).exits(0);
    assert_eq!(book_moves(&sandbox), ["e4 Nf3"]);
    sandbox.write("one.bin", [0; 17]);
    sandbox.run_as("cutechess-cli", engines).exits(1).says("one.bin is no Polyglot book");
}

#[test]
fn adjudication_counts_book_moves_and_trusts_on_request() {
    let sandbox = Sandbox::new();
    sandbox.write("book.pgn", "1. e4 e5 2. Nf3 Nc6 3. Bc4 Bc5 4. d3 d6 *");
    let level = ["score=cp:0 moves=b1c3,c3a4,a4c3,c3d5", "score=cp:0 moves=g8f6,c8d7,d8e7,a8b8"];
    for (scripts, flags, plies) in [
        (level, "-maxmoves 6", "12"),
        (level, "-maxmoves 7 -draw movenumber=0 movecount=1 score=10", "14"),
        (level, "-draw movenumber=6 movecount=1 score=10", "12"),
        (["score=mate:9", ""], "-maxmoves 6", "12"),
        (["score=mate:9", ""], "-each trust", "9"),
        (["score=cp:900", "score=cp:900"], "-each whitepov -resign movecount=1 score=500", "10"),
        (["score=cp:-900", ""], "-maxmoves 5 -resign movecount=0 score=500", "10"),
    ] {
        play(&sandbox, scripts, &format!("-each nodes=1 -openings file=book.pgn {flags}")).exits(0);
        assert_eq!(sandbox.tag("PlyCount"), [plies], "{flags}");
    }
}

#[cfg(unix)]
#[test]
fn engines_are_also_found_in_the_settings_of_the_gui() {
    let sandbox = Sandbox::new();
    sandbox.write("settings/cutechess/engines.json", r#"[{"name": "mine", "command": "./mock", "protocol": "uci"}]"#);
    let run =
        |line| Running::of(sandbox.command(HIGHLANDER, line).env("XDG_CONFIG_HOME", sandbox.path("settings"))).wait();
    run("-engine conf=mine -engine conf=mine -each nodes=1 -maxmoves 1").exits(0).prints("(mine vs mine_2)");
    assert_eq!(run("-engines").exits(0).stdout, "mine\n");
}

#[test]
fn fastchess_has_open_tests_a_compliance_check_and_no_affinity_for_threads() {
    let sandbox = Sandbox::new();
    sandbox.write_book("book.epd", 200);
    let line = format!("{} {} -openings file=book.epd", engines("", "skill=0"), super::SHORT);
    sandbox
        .run(&format!("{line} -rounds 0 -sprt elo0=0 elo1=200"))
        .exits(0)
        .prints("of 1000000")
        .prints("H1 was accepted");
    sandbox
        .run(&format!("{line} -use-affinity 0 -each option.Threads=2"))
        .exits(0)
        .prints("-use-affinity has no effect");
    sandbox.run_as("fastchess", "--compliance builtin").exits(0).prints("Engine passed all compliance checks.");
    sandbox.run("--compliance ./mock fault=illegal").exits(1);
}
