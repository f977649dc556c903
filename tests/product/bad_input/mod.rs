//! Bad input gives exit status 2 and a message with the cause and the fix, before any game and without leaving a run.

#[cfg(unix)]
mod programs;

use crate::harness::{SHORT_GAMES, Sandbox, mock};

#[track_caller]
fn assert_refused(sandbox: &Sandbox, arguments: &str, cause: &str) {
    sandbox.run(&format!("{arguments} --out run")).exits(2).says(cause);
    assert!(!sandbox.path("run").exists(), "`{arguments}` left a folder");
    assert_eq!(sandbox.processes(), [""; 0]);
}

#[test]
fn an_engine_that_cannot_play_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("plain", "text");
    assert_refused(&sandbox, "match ./mock ./missing", "`./missing` does not exist");
    assert_refused(&sandbox, "match ./mock no-such-engine", "no program `no-such-engine` on PATH");
    assert_refused(&sandbox, "match ./mock ./plain", if cfg!(unix) { "chmod +x" } else { "starts only .exe" });
    assert_refused(&sandbox, "match ./mock", "two engines");
    for (fault, cause) in [
        ("exit-at-start", "exited with status 9 before it finished the UCI handshake"),
        ("exit-on-isready", "exited with status 8"),
        ("exit", "the mock's last words"),
        ("illegal", "`bestmove e2e5`, which is not legal"),
    ] {
        assert_refused(&sandbox, &format!("match ./mock {} --nodes 1", mock("bad", &format!("fault={fault}"))), cause);
    }
    let silent = mock("bad", "fault=hang-at-start");
    assert_refused(&sandbox, &format!("match {silent} {silent} --startup-timeout 0.2"), "sent no `uciok`");
}

#[test]
fn options_are_checked_against_the_declarations() {
    let sandbox = Sandbox::new();
    assert_refused(&sandbox, "match ./mock ./mock --option Hsah=1", "did you mean `Hash`?");
    assert_refused(&sandbox, "match ./mock ./mock --option Hash=2000 --preflight off", "takes 1 to 1024");
    assert_refused(&sandbox, "match ./mock --engine cmd=./mock option.Flag=maybe", "true or false");
    assert_refused(&sandbox, "match ./mock --engine cmd=./mock node=5", "did you mean `nodes`?");
}

#[test]
fn parameters_that_would_not_reach_the_engine_are_refused() {
    let sandbox = Sandbox::new();
    assert_refused(&sandbox, "tune ./mock --param P=0:-500:500", "which is -100 to 100");
    assert_refused(&sandbox, "tune ./mock --param PP", "did you mean `P`?");
    assert_refused(&sandbox, "tune ./mock --param P=101", "out of its range, which is -100 to 100");
    assert_refused(&sandbox, "tune ./mock --param 'Z*'", "no option matches `Z*`");
    assert_refused(&sandbox, "tune ./mock --param Real", "give one, as in --param Real=START:MIN:MAX");
    assert_refused(&sandbox, "tune ./mock --param 'Clear Hash'", "cannot be tuned");
    assert_refused(&sandbox, "tune ./mock --param P --games 100 --verify 100", "leaves none");
    assert_refused(&sandbox, "tune ./mock", "Inert");
}

#[test]
fn a_bad_book_is_refused_with_its_file_and_line() {
    let sandbox = Sandbox::new();
    sandbox.write("empty.epd", "");
    sandbox.write("castling.epd", "4k3/8/8/8/8/8/8/4K3 w KQkq - 0 1\n");
    sandbox.write("x.epd", [0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 3]);
    sandbox.write("960.epd", "bqnb1rkr/pppppppp/8/8/8/8/PPPPPPPP/BQNB1RKR w HFhf - 0 1\n");
    for (book, cause) in
        [("absent.epd", "absent.epd"), ("empty.epd", "empty.epd"), ("castling.epd", "line 1"), ("x.epd", "x.epd")]
    {
        assert_refused(&sandbox, &format!("match ./mock ./mock --book {book}"), cause);
    }
    assert_refused(
        &sandbox,
        &format!("match ./mock {} --book 960.epd", mock("old", "no-chess960")),
        "no option `UCI_Chess960`",
    );
}

#[test]
fn bad_limits_and_bounds_are_refused() {
    let sandbox = Sandbox::new();
    for control in ["10x+1", "10/", "0/40", "0+0", "-1+1", "nan"] {
        assert_refused(&sandbox, &format!("match ./mock ./mock --tc {control}"), "bad time control");
    }
    assert_refused(&sandbox, "match ./mock ./mock --tc inf", "needs a limit");
    assert_refused(&sandbox, "match ./mock ./mock --tc 1 --movetime 5", "exclude each other");
    assert_refused(&sandbox, "match ./mock ./mock --nodes 0", "at least 1");
    assert_refused(&sandbox, "match ./mock ./mock --nodes 1 --syzygy .", "no Syzygy tables");
    let advice = if cfg!(target_os = "macos") { "macOS has no affinity" } else { "lower the concurrency" };
    assert_refused(&sandbox, "match ./mock ./mock --nodes 1 --affinity --concurrency 1000", advice);
    assert_refused(&sandbox, "sprt ./mock ./mock --bounds -1200,-600", "1200");
    assert_refused(&sandbox, "sprt ./mock ./mock --preset winner", "gainer");
}

#[test]
fn an_existing_run_is_never_overwritten() {
    let sandbox = Sandbox::new();
    let arguments = format!("match ./mock ./mock {SHORT_GAMES} --games 2 --out run");
    sandbox.summary(&arguments);
    let journal = sandbox.read("run/journal.jsonl");
    sandbox.run(&arguments).exits(2).says(&format!("highlander resume {}", sandbox.path("run").display()));
    assert_eq!(sandbox.read("run/journal.jsonl"), journal);
    sandbox.write("mine/games.pgn", "precious");
    sandbox.run("match ./mock ./mock --out mine").exits(2).says("would overwrite");
}

#[cfg(unix)]
#[test]
fn too_low_a_limit_on_open_files_is_raised_or_explained() {
    let sandbox = Sandbox::new();
    let under = |limit: &str| {
        let script = format!(
            "ulimit {limit} 64; exec $highlander match ./mock ./mock {SHORT_GAMES} --games 32 --concurrency 16"
        );
        sandbox.shell(&script)
    };
    under("-Sn").exits(0);
    under("-n").exits(2).says("ulimit -n 210");
}
