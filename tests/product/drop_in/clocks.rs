//! Time controls. An engine that must lose on time sleeps longer than it may; one that must not has seconds to spare.

use super::{ONE_GAME, engines};
use crate::harness::{Finished, Sandbox};

/// Plays one game, and returns White's `go` commands too.
fn play(sandbox: &Sandbox, white: &str, flags: &str) -> (Finished, Vec<String>) {
    sandbox.write("a.log", "");
    let finished = sandbox.run(&format!("{} {ONE_GAME} {flags}", engines(&format!("log=a.log {white}"), "")));
    (finished.exits(0), sandbox.lines_of("a.log", "go"))
}

#[test]
fn every_form_of_time_control_reaches_the_engine_and_the_pgn_exactly() {
    let sandbox = Sandbox::new();
    for (control, tag, go) in [
        ("0.36+0.004", "0.36+0.004", "go wtime 364 btime 364 winc 4 binc 4"),
        ("1.001+0.005", "1.001+0.005", "go wtime 1006 btime 1006 winc 5 binc 5"),
        ("0+5", "0+5", "go wtime 5000 btime 5000 winc 5000 binc 5000"),
        ("40/1:30+1", "40/90+1", "go wtime 91000 btime 91000 winc 1000 binc 1000 movestogo 40"),
        ("inf/5+0.1", "5+0.1", "go wtime 5100 btime 5100 winc 100 binc 100"),
        ("40/10.00+0.00", "40/10", "go wtime 10000 btime 10000 movestogo 40"),
    ] {
        assert_eq!(play(&sandbox, "", &format!("-each tc={control} timemargin=60000 -maxmoves 1")).1, [go]);
        assert_eq!(sandbox.tag("TimeControl"), [tag]);
    }
}

#[test]
fn a_bad_time_control_is_refused_before_an_engine_starts() {
    let sandbox = Sandbox::new();
    let bad =
        [("10x+1", "`10x`"), ("10/", "``"), ("0/40", "`0`"), ("0+0", "no time"), ("-1+1", "`-1`"), ("nan", "`nan` is")];
    for (control, part) in bad {
        sandbox.run(&format!("{} -each tc={control}", engines("log=a.log", ""))).exits(1).prints(part);
    }
    assert!(!sandbox.path("a.log").exists());
}

#[test]
fn time_for_a_new_period_is_added_only_after_the_check_for_a_time_loss() {
    let sandbox = Sandbox::new();
    play(&sandbox, "delays=0,4000", "-each tc=2/3 -maxmoves 3").0.prints("0-1 {White loses on time (");
    assert_eq!(sandbox.tag("PlyCount"), ["2"]);
    let commands = play(&sandbox, "", "-each tc=2/100 -maxmoves 3").1;
    assert_eq!(commands.iter().map(|go| go.rsplit(' ').next().unwrap()).collect::<Vec<_>>(), ["2", "1", "2"]);
}

#[test]
fn the_margin_never_shows_on_the_clock() {
    let (finished, commands) = play(&Sandbox::new(), "delays=350,0", "-each tc=0.1+0.1 timemargin=60000 -maxmoves 2");
    assert_eq!(finished.endings(), ["1/2-1/2 {Draw by adjudication}"]);
    assert!(commands[1].starts_with("go wtime 100 "), "{commands:?}");
}

#[test]
fn book_moves_leave_the_clocks_alone() {
    let sandbox = Sandbox::new();
    sandbox.write("book.pgn", "1. e4 e5 2. Nf3 Nc6 *\n");
    let commands = play(&sandbox, "", "-each tc=40/10+1 -openings file=book.pgn -maxmoves 1").1;
    assert_eq!(commands, ["go wtime 11000 btime 11000 winc 1000 binc 1000 movestogo 40"]);
}

#[test]
fn every_timed_mode_is_enforced_with_no_margin_by_default() {
    let sandbox = Sandbox::new();
    for limit in ["st=0.1 timemargin=0", "st=0.1", "tc=0.1 nodes=1000"] {
        let finished = play(&sandbox, "delays=150", &format!("-each {limit}")).0.prints("{White loses on time (");
        assert_eq!(sandbox.tag("PlyCount"), ["0"]);
        assert_eq!(finished.count(&["on time", "timeout"]), 1);
        finished.prints("\n\nPlayer: a\n  Timeouts: 1\n  Crashed: 0\n\nFinished match\n");
    }
}

#[test]
fn floods_of_info_lines_in_parallel_games_cost_no_game() {
    let flags = "-each tc=10+0.01 -rounds 4 -concurrency 8 -maxmoves 4 -check-mate-pvs -log file=log engine=true";
    let finished = Sandbox::new().run(&format!("{} {flags}", engines("infos=2000", "infos=2000"))).exits(0);
    assert_eq!(finished.endings(), ["1/2-1/2 {Draw by adjudication}"; 8]);
}

#[test]
fn a_timeout_against_a_bare_king_loses_only_in_the_format_of_fastchess() {
    let sandbox = Sandbox::new();
    for (fen, format, ending) in [
        ("4k3/8/8/8/8/8/8/3QK3", "cutechess", "1/2-1/2 {Draw by timeout}"),
        ("1n2k3/8/8/8/8/8/P7/4K3", "cutechess", "0-1 {White loses on time}"),
        ("4k3/8/8/8/8/8/8/3QK3", "fastchess", "0-1 {White loses on time ("),
        ("1n2k3/8/8/8/8/8/P7/4K3", "fastchess", "0-1 {White loses on time ("),
    ] {
        sandbox.write("book.epd", format!("{fen} w - - 0 1\n"));
        let flags = format!("-each st=0.01 -openings file=book.epd -output format={format}");
        assert_eq!(play(&sandbox, "delays=50", &flags).0.prints(ending).count(&["on time", "timeout"]), 1);
    }
}
