//! Talking to engines, and what happens when they misbehave.

use super::{ONE_GAME, engines};
use crate::harness::{Finished, Sandbox};

const THREE_MOVES: &str = "-each nodes=1 -maxmoves 3";

fn play(sandbox: &Sandbox, white: &str, flags: &str) -> Finished {
    sandbox.run(&format!("{} {ONE_GAME} {THREE_MOVES} {flags}", engines(white, "")))
}

#[test]
fn options_take_the_declared_spelling_and_any_value() {
    let sandbox = Sandbox::new();
    for option in ["net file=a b=c.bin", "Net File=", "Clear Hash=true", "Clear Hash=false", "clear hash", "P=-2.5"] {
        play(&sandbox, "log=a.log", &format!("-strict -each 'option.{option}'")).exits(0);
    }
    let sent = ["Net File value a b=c.bin", "Net File value <empty>", "Clear Hash", "Clear Hash", "P value -2.5"];
    assert_eq!(sandbox.lines_of("a.log", "setoption"), sent.map(|it| format!("setoption name {it}")));
}

#[test]
fn a_bad_option_is_only_warned_of_unless_strict() {
    let (sandbox, options) = (Sandbox::new(), "-each option.PP=1 option.P=500");
    let finished = play(&sandbox, "log=a.log", options).exits(0).prints("Finished game 1");
    finished.prints("Warning; a doesn't have option PP\n").prints("Warning; Invalid value for option P; 500");
    assert_eq!(sandbox.lines_of("a.log", "setoption"), [""; 0]);
    assert_eq!(play(&sandbox, "", &format!("{options} -strict")).exits(1).count(&["Started game"]), 0);
    play(&sandbox, "fault=illegal", "-strict").exits(1).prints("-strict allows none");
}

#[test]
fn options_come_between_the_handshake_and_the_game() {
    let sandbox = Sandbox::new();
    play(&sandbox, "log=a.log", "-each option.P=7 option.Threads=2").exits(0);
    let order =
        "uci\nsetoption name Threads value 2\nsetoption name P value 7\nucinewgame\nisready\nposition startpos\n";
    assert!(sandbox.read("a.log").contains(order), "{}", sandbox.read("a.log"));
}

#[test]
fn a_garbled_score_costs_only_the_score_and_is_warned_of_once() {
    let sandbox = Sandbox::new();
    let finished = play(&sandbox, "fault=garbled-info", "").exits(0);
    assert_eq!(finished.endings(), ["1/2-1/2 {Draw by adjudication}"]);
    assert_eq!(finished.prints("Warning; Could not extract score from engine a").count(&["Warning;"]), 1);
    assert_eq!(sandbox.read("games.pgn").matches("/3 ").count(), 3);
}

#[test]
fn odd_bytes_and_framing_do_not_change_the_game() {
    let sandbox = Sandbox::new();
    for fault in ["", "fault=odd-space", "fault=split-write", "fault=not-utf8"] {
        assert!(play(&sandbox, fault, "-epdout final.epd -output format=cutechess -debug").exits(0).stdout.is_ascii());
    }
    let positions = sandbox.lines_of("final.epd", "");
    assert!(positions[0].ends_with("; fmvn 4;"), "{positions:?}");
    assert_eq!(positions, [positions[0].as_str(); 4]);
}

#[test]
fn an_engine_that_does_not_start_ends_the_match_without_a_result() {
    let sandbox = Sandbox::new();
    for (first, cause) in [
        ("cmd=./missing", "`./missing` does not exist"),
        ("cmd=./mock args=fault=exit-at-start", "9"),
        ("cmd=./mock args=fault=hang-at-start -startup-ms 50", "sent no `uciok`"),
    ] {
        let finished =
            sandbox.run(&format!("-engine {first} -engine cmd=./mock {THREE_MOVES} -recover -pgnout games.pgn"));
        assert_eq!(finished.exits(1).prints(cause).count(&["Finished", "Games:"]), 0);
    }
    assert!(!sandbox.path("games.pgn").exists());
}

#[test]
fn a_crash_ends_the_match_unless_it_is_to_recover() {
    let sandbox = Sandbox::new();
    let stopped = play(&sandbox, "fault=exit", "-rounds 3").exits(1).prints("with -recover");
    assert_eq!(stopped.endings(), ["0-1 {White disconnects}"]);
    assert_eq!(stopped.count(&["disconnect", "stall"]), 1);
    let recovered = play(&sandbox, "fault=exit", "-rounds 24 -recover").exits(0).prints("  Crashed: 24\n");
    assert_eq!(recovered.count(&["disconnect", "stall"]), 24);
    let stalled = play(&sandbox, "fault=hang", "-ping-ms 50 -recover").exits(0).prints("{White's connection stalls}");
    assert_eq!(stalled.count(&["disconnect", "stall"]), 1);
    assert_eq!(sandbox.processes(), [""; 0]);
}

#[test]
fn warnings_about_variations_name_the_position() {
    let sandbox = Sandbox::new();
    let flags = "-each nodes=1 -maxmoves 1 -check-mate-pvs -testEnv -log file=log";
    let players = engines("score=mate:3 moves=e2e4", "score=mate:2:pv:e7e4:nodes moves=e7e5");
    let finished = sandbox.run(&format!("{players} {ONE_GAME} {flags}")).exits(0);
    let warnings = finished.lines("Warning;");
    let findings: Vec<_> = warnings.iter().map(|line| line.split(" :: ").next().unwrap()).collect();
    let expected = [
        "Warning; Incomplete mating PV - from a",
        "Warning; Illegal PV move - move e7e4 from b",
        "Warning; Bestmove does not match beginning of last PV - move e7e5 from b",
        "Warning; Sign mismatch in mate scores 3 and 2 from a (White) and b (Black)",
    ];
    assert_eq!(findings, expected);
    assert!(warnings[1].ends_with(" pv e7e5 :: Position; startpos :: Moves; e2e4"), "{}", warnings[1]);
    assert!(warnings.iter().all(|warning| sandbox.read("log").contains(warning)));
}
