//! A seed gives the same games on both systems, and a run moves between them.

use crate::harness::{Sandbox, wait_until};
use crate::{BOTH_WAYS, QUICK, System};

fn commands() -> [String; 4] {
    let tune = format!("tune builtin --param 'EvalPawn*' --param EvalKnightMg {QUICK} --games 120 --window 4");
    [
        format!("match builtin --engine cmd=builtin option.EvalPawnMg=20 {QUICK} --games 120 --book books/own.epd"),
        format!("{tune} --method spsa"),
        tune,
        "connect-four tune --games 400 --window 4 --seed 1".to_owned(),
    ]
}

#[test]
fn a_seed_gives_the_same_games() {
    for command in commands() {
        let sandbox = Sandbox::new();
        sandbox.write_book("books/own.epd", 60);
        for system in [System::Linux, System::Windows] {
            system.run(&sandbox, &format!("{command} --out {system:?}")).exits(0);
        }
        sandbox.assert_same_games("Linux", "Windows");
    }
}

#[test]
fn a_run_that_is_killed_on_one_is_reported_and_finished_on_the_other() {
    for ([first, second], command) in
        BOTH_WAYS.into_iter().flat_map(|way| [0, 2].map(|it| (way, commands()[it].clone())))
    {
        let sandbox = Sandbox::new();
        sandbox.write_book("books/own.epd", 60);
        System::Linux.run(&sandbox, &format!("{command} --out whole")).exits(0);
        let running = first.start(&sandbox, &format!("{command} --out run"));
        wait_until("some games are stored", || sandbox.journalled_games("run") > 10);
        drop(running);
        wait_until("its engines have ended", || sandbox.processes().is_empty());

        // Wine could follow a path of Linux, so the files get new ones.
        let moved = Sandbox::new();
        moved.copy_folder(&sandbox.path(""), ".");
        drop(sandbox);
        let report = |system: System| system.run(&moved, "report run --json").exits(0).json();
        let [there, here] = [first, second].map(report);
        assert_eq!((&here["state"], &here["games"]), (&"killed".into(), &there["games"]));
        second.run(&moved, "resume run").exits(0);
        moved.assert_same_games("run", "whole");
        assert_eq!(moved.files_under("run").iter().find(|file| file.contains("kept")), None);
    }
}
