//! `--on-finish`.

use super::{SHORT_MATCH, endless_match, passing_test, start_until};
use crate::harness::{SHORT_GAMES, Sandbox, Signal, mock, wait_until};

const RECORD: &str = r#"--on-finish 'echo "$HIGHLANDER_STATUS|$HIGHLANDER_VERDICT|$HIGHLANDER_RUN" > ended'"#;

#[test]
fn the_command_learns_how_the_run_ended() {
    let (sandbox, weak) = (Sandbox::new(), mock("weak", "skill=10"));
    let faulty = mock("a", "fault=exit at=2");
    let stages = "--stages nodes=1@0:150,nodes=2@0:1 --games 20 --resign 2:500 --max-moves 30";
    for (run, command, status, verdict) in [
        ("passed", passing_test(), 0, "Passed, H1 accepted|"),
        ("rejected", format!("sprt {weak} ./mock {SHORT_GAMES} --bounds 0,150"), 3, "Failed, H0 accepted|"),
        ("capped", format!("sprt ./mock {weak} {stages}"), 4, "Inconclusive|"),
        ("tune", "connect-four tune --games 8".to_owned(), 0, "Too few games|"),
        ("broken", format!("match {faulty} ./mock {SHORT_GAMES} --max-faults 0"), 1, "The run failed: 2 of the games"),
    ] {
        sandbox.run(&format!("{command} --out {run} {RECORD}")).exits(status);
        let ended = sandbox.read("ended");
        assert!(ended.starts_with(&format!("{status}|{verdict}")), "{ended}");
        assert!(ended.ends_with(&format!("|{}\n", sandbox.path(run).display())), "{ended}");
    }
    sandbox.run(&format!("resume rejected {RECORD}")).exits(3);
    assert!(sandbox.read("ended").starts_with("3|Failed"));
}

#[test]
fn a_name_never_becomes_shell_text_and_the_command_is_not_stored() {
    let sandbox = Sandbox::new();
    let engines = "--engine cmd=./mock 'name=$(touch hacked);touch hacked' ./mock";
    sandbox.summary(&format!("match {engines} {SHORT_GAMES} --games 2 --out '`touch hacked`' {RECORD}"));
    assert!(sandbox.read("ended").contains("|$(touch hacked);touch hacked scores") && !sandbox.path("hacked").exists());
    sandbox.shell("grep -r HIGHLANDER_STATUS ./*touch*").exits(1);
}

#[test]
fn its_failure_is_a_warning_and_its_output_stays_off_stdout() {
    let sandbox = Sandbox::new();
    for (script, warning) in [("echo hello; exit 7", "exit status: 7"), ("kill -9 $$", "SIGKILL"), ("no-such", "127")] {
        let finished = sandbox.run(&format!("{SHORT_MATCH} --json --on-finish '{script}'")).exits(0);
        assert_eq!(finished.says("warning: the command of --on-finish failed").says(warning).json()["games"], 2);
    }
    let hanging = sandbox.start(&format!("{SHORT_MATCH} --on-finish 'touch began; exec sleep 1000'"));
    wait_until("the command runs", || sandbox.path("began").exists());
    hanging.signal(Signal::TERM);
    hanging.wait().exits(0).says("it was interrupted");
}

#[test]
fn it_may_queue_more_of_the_same_run_and_is_left_out_after_an_interrupt() {
    let sandbox = Sandbox::new();
    let more = r#"--on-finish '$highlander resume "$HIGHLANDER_RUN" --games 4 --queue'"#;
    sandbox.shell(&format!("$highlander {SHORT_MATCH} --seed 1 --queue --out run {more}")).exits(0);
    assert_eq!(sandbox.json("run/summary.json")["games"], 4);

    let running = start_until(&sandbox, &endless_match(RECORD), "stopped", "running");
    running.signal(Signal::INT);
    running.wait().exits(130);
    assert!(!sandbox.path("ended").exists());
}
