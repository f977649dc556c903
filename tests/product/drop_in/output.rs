//! Statistics, PGN, and the flags that only print.

use super::{ONE_GAME, SHORT, engines};
use crate::harness::{Running, Sandbox, installed};

#[test]
fn the_version_is_our_own_under_every_name() {
    let sandbox = Sandbox::new();
    for (name, flag) in [("fastchess", "--version"), ("fastchess-ob", "-v"), ("cutechess-cli", "-version")] {
        assert_eq!(sandbox.run_as(name, flag).exits(0).stdout, sandbox.run("--version").stdout);
    }
    sandbox.run("-help").exits(0).prints("-pgnout");
    sandbox.run("-h").exits(0).prints("sprt ./patch");
}

#[test]
fn errors_go_where_each_tool_puts_them() {
    let (sandbox, line) = (Sandbox::new(), format!("{} -each nodes=1 ponder", engines("", "")));
    assert_eq!(sandbox.run_as("fastchess", &line).exits(1).prints("pondering is not supported").stderr, "");
    assert_eq!(sandbox.run_as("cutechess-cli", &line).exits(1).says("pondering is not supported").stdout, "");
}

#[test]
fn degenerate_results_give_a_finite_llr_and_bounds_out_of_reach_are_refused() {
    let sandbox = Sandbox::new();
    for (scores, pairs) in [([-900, 0], "[5, 0, 0, 0, 0]"), ([0, 0], "[0, 0, 5, 0, 0]"), ([0, -900], "[0, 0, 0, 0, 5]")]
    {
        let players = engines(&format!("score=cp:{}", scores[0]), &format!("score=cp:{}", scores[1]));
        let test =
            format!("{players} -each nodes=1 -resign score=600 -maxmoves 1 -rounds 5 -sprt alpha=0.05 beta=0.05");
        let finished = sandbox.run(&format!("{test} elo0=0 elo1=5")).exits(0).prints(pairs).prints("inconclusive");
        assert!(finished.lines("LLR: ")[0].split(' ').nth(1).unwrap().parse::<f64>().unwrap().is_finite());
        assert_eq!(finished.count(&["accepted"]), 0);
        sandbox.run(&format!("{test} elo0=-1200 elo1=-600")).exits(1).prints("too large for the normalized model");
    }
}

#[test]
fn a_test_ends_with_success_on_either_verdict() {
    let sandbox = Sandbox::new();
    sandbox.write_book("book.epd", 100);
    let test =
        format!("{SHORT} -openings file=book.epd format=epd -rounds 500 -sprt elo0=0 elo1=150 alpha=0.05 beta=0.05");
    let passed = sandbox.run(&format!("{} {test}", engines("", "skill=0"))).exits(0);
    passed.prints("-\nSPRT ([0.00, 150.00]) completed - H1 was accepted\nFinished match\n");
    let failed = sandbox.run_as("cutechess-cli", &format!("{} {test}", engines("skill=0", ""))).exits(0);
    failed.prints("lbound -2.94, ubound 2.94 - H0 was accepted\nFinished match\n");
}

/// Plays a pair with quotes in a name, braces in a comment and an illegal move, which a PGN must all escape.
fn play_with_awkward_text(sandbox: &Sandbox) {
    let awkward = format!("-engine cmd=./mock 'name=a\"b\\c' args=score=cp:0:string:{}}}", "x".repeat(200));
    let flags = "-each nodes=1 -rounds 1 -pgnout file=games.pgn match_line=string";
    let finished = sandbox.run(&format!("{awkward} -engine cmd=./mock name=b args=fault=illegal {flags}")).exits(0);
    finished.prints("Warning; Illegal move e2e5 played by b\n").prints("0-1 {White makes an illegal move}");
}

#[test]
fn awkward_text_is_escaped_in_the_pgn() {
    let sandbox = Sandbox::new();
    play_with_awkward_text(&sandbox);
    let pgn = sandbox.read("games.pgn");
    assert_eq!(sandbox.tag("White"), ["a\\\"b\\\\c", "b"]);
    let sections: Vec<_> = pgn.split("\n\n").collect();
    assert!(sections.len() == 5 && !pgn.contains("\n\n\n") && sections[1].starts_with("1. "), "{pgn}");
    assert!(sections[1].contains("xx) nodes") && sections[1].contains(", Black makes an illegal move: e2e5}"), "{pgn}");
    assert_eq!(sections[3], "{White makes an illegal move: e2e5} 0-1");
}

#[cfg(target_os = "linux")]
#[test]
fn another_parser_reads_a_pgn_with_awkward_text() {
    let Some(parser) = installed("pgn-extract") else { return };
    let sandbox = Sandbox::new();
    play_with_awkward_text(&sandbox);
    let read = Running::of(&mut sandbox.command(parser, "--quiet -s -C games.pgn")).wait().exits(0);
    assert_eq!((read.stdout.matches("[Result ").count(), read.stderr.as_str()), (2, ""));
}

#[test]
fn notations_and_comments_are_as_asked() {
    let sandbox = Sandbox::new();
    let moves = |flags: &str| {
        let players = engines("moves=g1f3", "moves=e7e5");
        sandbox.run(&format!("{players} -each nodes=1 -maxmoves 1 {ONE_GAME} {flags}")).exits(0);
        sandbox.read("games.pgn").split("\n\n").nth(1).unwrap().to_owned()
    };
    assert_eq!(moves("min=true notation=lan"), "1. Ng1f3 e7e5 1/2-1/2");
    assert_eq!(moves("min=true notation=uci"), "1. g1f3 e7e5 1/2-1/2");
    assert_eq!(sandbox.lines_of("games.pgn", "[").len(), 7);
    let full = moves("pv=true tbhits=true nodes=true seldepth=true");
    assert!(full.contains("s, n=1000, sd=5, tbhits=0, pv=\"g1f3\"}"), "{full}");
}
