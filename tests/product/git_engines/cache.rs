//! The cache of builds.

use std::fs;

use super::repository::Repository;
use crate::harness::{HIGHLANDER, Running, SHORT_GAMES, Signal, wait_until};

/// A build that makes its program, and then waits for the file `go.log`.
fn held_build(repository: &Repository) -> String {
    let go = repository.path("go.log");
    format!("--build 'make EXE={{out}} && while [ ! -e {go:?} ]; do sleep 0.05; done'")
}

#[test]
fn a_tree_is_built_once_for_each_command() {
    let Some(repository) = Repository::new() else { return };
    repository.play("git:patch git:main git:main").exits(0);
    repository.git("commit -q --amend -m 'Say it better' -m 'Bench: 2000'");
    let again = repository.play("git:patch git:main").exits(0).says("Say it better");
    assert!(!again.stderr.contains("Building") && !again.stderr.contains("Running the bench"), "{}", again.stderr);
    assert_eq!(repository.builds(), 2);
    repository.play("git:patch git:main --build 'make EXE={out} CC=cc'").exits(0);
    assert_eq!(repository.builds(), 4);
    assert_eq!(repository.shell("find cache -name engine.c").stdout, "", "the copies must be gone");
}

#[test]
fn two_commands_share_one_build() {
    let Some(repository) = Repository::new() else { return };
    let command = format!("match git:patch ./mock {SHORT_GAMES} --games 2 {}", held_build(&repository));
    let first = repository.start(&command);
    wait_until("the first builds", || repository.builds() == 1);
    let log = fs::File::create(repository.path("second.log")).unwrap();
    let second = Running::of(repository.command(HIGHLANDER, &command).stderr(log));
    wait_until("the second waits", || repository.read("second.log").contains("Waiting for another command"));
    repository.write("go.log", "");
    first.wait().exits(0);
    second.wait().exits(0);
    assert_eq!(repository.builds(), 1);
}

#[test]
fn a_build_that_fails_is_killed_or_is_damaged_never_plays() {
    let Some(repository) = Repository::new() else { return };
    repository.refuses("git:patch ./mock --build 'make EXE={out}; exit 7'").says("exited with status 7");
    let arguments = format!("git:patch ./mock {}", held_build(&repository));
    for (signal, builds) in [(Signal::INT, 2), (Signal::KILL, 3)] {
        let running = repository.start(&format!("match {arguments}"));
        wait_until("it builds", || repository.builds() == builds);
        running.signal(signal);
        running.wait();
        wait_until("the build has ended too", || repository.processes().is_empty());
        assert_eq!(repository.cached_programs().len(), 0);
    }
    repository.write("go.log", "");
    repository.play(&arguments).exits(0);
    repository.shell(&format!("echo damage >> {}", repository.cached_programs()[0].display())).exits(0);
    repository.play(&arguments).exits(0);
    assert_eq!(repository.builds(), 5);
}

#[test]
fn a_failed_build_ends_the_others() {
    let Some(repository) = Repository::new() else { return };
    let build = "--build 'grep -q skill=70 settings.h && sleep 1000; echo broken; exit 1'";
    repository.refuses(&format!("git:main git:patch {build}")).says("cannot build `patch`").says("broken");
    assert_eq!(repository.processes(), [""; 0]);
}

#[cfg(target_os = "linux")]
#[test]
fn the_builds_that_were_used_longest_ago_make_room_unless_they_are_in_use() {
    let Some(repository) = Repository::new() else { return };
    // Each program takes 1.2 MiB, so three fit.
    let build =
        |number: u32| format!("git:main ./mock --build 'make EXE={{out}} && truncate -s 1200K {{out}} # {number}'");
    let play = |number| {
        let mut command = repository.command(HIGHLANDER, &format!("match {} {SHORT_GAMES} --games 2", build(number)));
        Running::of(command.env("HIGHLANDER_CACHE_MIB", "4")).wait().exits(0).stderr.contains("Building")
    };
    let playing =
        repository.start(&format!("match {} {SHORT_GAMES} --games 1000000 --concurrency 1 --out run", build(0)));
    wait_until("it plays", || repository.journalled_games("run") > 0);
    assert_eq!([1, 2, 1, 3].map(play), [true, true, false, true]);
    assert_eq!(repository.cached_programs().len(), 3);
    drop(playing);
    assert_eq!([0, 1, 3, 2].map(play), [false, false, false, true]);
}

#[test]
fn builds_by_different_compilers_get_a_warning() {
    let Some(repository) = Repository::new() else { return };
    assert!(!repository.play("git:main git:patch~1").exits(0).stderr.contains("warning"));
    let mut command = repository.command(HIGHLANDER, &format!("match git:patch git:main {SHORT_GAMES} --games 2"));
    Running::of(command.env("CC", "cc -O1")).wait().exits(0).says("was built with `CC=cc -O1`");
}
