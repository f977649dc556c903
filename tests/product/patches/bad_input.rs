//! What is wrong with a patch is said before any game.

use super::base;
use crate::harness::{Sandbox, mock};

#[test]
fn a_wrong_patch_is_refused_with_its_fix() {
    let sandbox = Sandbox::new();
    let crashing = format!("{} {} ./mock", mock("a", "fault=exit"), mock("b", "fault=illegal"));
    for (arguments, message) in [
        ("sprt --patch P=1", "or one and a --patch"),
        ("sprt ./mock --patch Flag", "write NAME=VALUE"),
        ("sprt ./mock --patch Flog=true", "did you mean `Flag`"),
        ("sprt ./mock --patch P=101", "out of range"),
        ("sprt ./mock --patch 'P=1;Inert=2'", "takes a number"),
        ("sprt ./mock --patch P=1,p=2", "sets `P` twice"),
        ("sprt ./mock --patch 'Use*=false'", "matches no option"),
        ("sprt ./mock --patch 'Fl*=3'", "takes true or false"),
        ("sprt ./mock --patch 'P*=1,I*=1'", "only one name"),
        ("sprt ./mock --patch UCI_Chess960=true", "use --chess960"),
        ("sprt ./mock --patch 'Clear Hash='", "is a button"),
        ("sprt ./mock --patch P=1 --together 0", "--together"),
        ("sprt ./mock ./absent ./mock", "absent"),
        ("sprt ./mock --engine cmd=./mock option.Flog=true ./mock", "did you mean `Flag`"),
        (&format!("sprt {crashing}"), "no patch is left to test"),
        (&format!("sprt {} --patch 'W*=1'", mock("a", "weights=257")), "more than the 256"),
        ("match ./mock --together 2", "needs a base and a patch"),
        ("match ./mock --patch P=1 --gauntlet", "cannot be used with"),
    ] {
        sandbox.run(&format!("{arguments} --nodes 1 --out run")).exits(2).says(message);
        assert!(!sandbox.path("run").exists(), "{arguments}");
    }
}

#[test]
fn a_doubtful_patch_gets_a_warning_and_a_file_gives_what_flags_do() {
    let sandbox = Sandbox::new();
    sandbox.write("run.toml", "patch = ['*=7', ' Inert = 7, ', 'P=0']\ntogether = 2\n");
    let command = format!("match {} --config run.toml --nodes 1 --max-moves 1 --games 2", base(""));
    let finished = sandbox.run(&command).exits(0).says("passes over `Flag`").says("`Inert=7` is named twice");
    assert!(!finished.says("`base` already has `P=0`").stdout.contains("Threads"));
}
