//! What a verdict must not hide: that there was nothing to test, or that games ended in faults.

use crate::harness::{SHORT_GAMES, Sandbox, mock};

#[test]
fn a_test_of_one_program_against_itself_warns_at_once() {
    let sandbox = Sandbox::new();
    sandbox.copy_mock("copy");
    for (name, content) in [("one.net", "1"), ("same.net", "1"), ("other.net", "2")] {
        sandbox.write(name, content);
    }
    let warns = |patch: &str, base: &str| {
        let test = format!("sprt --engine cmd=./copy {patch} --engine cmd=./mock {base} {SHORT_GAMES} --games 2");
        sandbox.run(&test).exits(4).stderr.contains("are the same program")
    };
    assert!(warns("", "") && warns("args=one.net", "args=same.net"));
    assert!(!warns("option.P=1", "") && !warns("nodes=2", "") && !warns("args=one.net", "args=other.net"));
    let drop_in = "-engine cmd=./copy -engine cmd=./mock -each nodes=1 -maxmoves 3 -rounds 1 -sprt elo0=0 elo1=5 alpha=0.05 beta=0.05";
    sandbox.run(drop_in).exits(0).prints("are the same program");
}

#[test]
fn a_run_fails_beyond_its_faults_until_more_are_allowed() {
    let sandbox = Sandbox::new();
    let engines = [mock("a", "fault=abort at=2"), mock("b", "")].join(" ");
    let command = format!("match {engines} {SHORT_GAMES} --games 6 --seed 1 --out run --max-faults 3");
    sandbox.run(&command).exits(1).says("4 of the games ended in a fault, and --max-faults allows 3");
    assert_eq!(sandbox.run("resume run --json").exits(1).json()["games"], 4);
    // The last pair goes beyond the limit, so the run has no game left and has still failed.
    assert_eq!(sandbox.run("resume run --max-faults 5 --json").exits(1).json()["games"], 6);
    assert_eq!(sandbox.run("resume run --json").exits(1).json()["status"], "failed");
    assert_eq!(sandbox.summary("resume run --max-faults 6")["status"], "finished");
}
