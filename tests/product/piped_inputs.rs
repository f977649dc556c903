//! Data, parameters and configurations that come through a pipe, and so can be read only once.

use std::fs;
use std::io::Write;
use std::thread;

use crate::harness::{Finished, HIGHLANDER, Running, Sandbox, wait_until};
use crate::samples::lichess;

const TUNE: &str = "--games 2 --nodes 1 --max-moves 1 --preflight off";

fn finish(mut running: Running) -> Finished {
    wait_until("the command has ended", || running.has_ended());
    running.wait()
}

fn through_named_pipe(name: &str, command: &str, content: Vec<u8>) -> Finished {
    let sandbox = Sandbox::new();
    Running::of(&mut sandbox.command("mkfifo", name)).wait().exits(0);
    let pipe = sandbox.path(name);
    thread::spawn(move || fs::write(pipe, content));
    finish(sandbox.start(&command.replace("PIPE", name)))
}

fn through_stdin(command: &str, content: Vec<u8>) -> Finished {
    let (sandbox, (reader, mut writer)) = (Sandbox::new(), std::io::pipe().unwrap());
    thread::spawn(move || writer.write_all(&content));
    finish(Running::of(sandbox.command(HIGHLANDER, &command.replace("PIPE", "/dev/stdin")).stdin(reader)))
}

fn through_both(command: &str, content: &str) -> [Finished; 2] {
    [through_named_pipe("pipe", command, content.into()), through_stdin(command, content.into())]
}

#[test]
fn positions_are_read_from_a_pipe() {
    let epd = lichess::labelled_epd();
    for command in ["texel", "train"].map(|name| format!("{name} PIPE --score-weight 1 --epochs 1")) {
        for finished in through_both(&command, &epd) {
            finished.exits(0).says(&format!("Read {} positions", epd.lines().count()));
        }
    }
    let packed = "texel PIPE --score-weight 1 --epochs 1 --positions 1000";
    through_named_pipe("games.pgn.gz", packed, lichess::gzipped_database()).exits(0).says("Read 1000 positions");
}

#[test]
fn what_a_pipe_cannot_give_is_refused() {
    for finished in through_both("texel PIPE PIPE", &lichess::labelled_epd()) {
        finished.exits(2).says("can be read only once");
    }
    through_named_pipe("data.zip", "texel PIPE", b"PK\x03\x04 and more".into()).exits(2).says("from a pipe");
}

#[test]
fn parameters_and_configurations_are_read_from_a_pipe() {
    for (command, content) in [
        (format!("tune ./mock --params PIPE {TUNE} --json"), "P, int, 7, -9, 9, 1, 0.002\n"),
        (format!("tune --config PIPE {TUNE} --json"), "engine = ['./mock']\nparam = ['P=7']\n"),
        (
            "tune --objective './mock objective=constant' --params PIPE --evaluations 4 --json".to_owned(),
            "param = ['P=7']\n",
        ),
    ] {
        for finished in through_both(&command, content) {
            assert_eq!(finished.exits(0).json()["start"]["P"], 7, "{command}");
        }
    }
}
