//! Commands that name another program than was meant, or a file that cannot be started.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use super::assert_refused;
use crate::harness::{Finished, HIGHLANDER, Running, Sandbox, installed};

const DROP_IN: &str = "-engine cmd=./mock -each nodes=1 -maxmoves 1 -rounds 1 -games 1";

fn write_program(sandbox: &Sandbox, name: &str, content: impl AsRef<[u8]>) {
    // A file that this process opened for writing could still be open in another test's child, and so be busy.
    sandbox.write("content", content);
    fs::create_dir_all(sandbox.path(name).parent().unwrap()).unwrap();
    Running::of(&mut sandbox.command("cp", &format!("content {name}"))).wait().exits(0);
    fs::set_permissions(sandbox.path(name), Permissions::from_mode(0o755)).unwrap();
}

/// Runs with the sandbox's folder `bin` as the whole `PATH`.
fn run_with_bin(sandbox: &Sandbox, arguments: &str) -> Finished {
    Running::of(sandbox.command(HIGHLANDER, arguments).env("PATH", sandbox.path("bin"))).wait()
}

/// A sandbox with a program `twin` that says `the local one`, and another in `bin` that says `the other one`.
fn with_twins() -> Sandbox {
    let sandbox = Sandbox::new();
    write_program(&sandbox, "twin", "#!/bin/sh\necho the local one >&2; exit 1\n");
    write_program(&sandbox, "bin/twin", "#!/bin/sh\necho the other one >&2; exit 1\n");
    sandbox
}

#[test]
fn a_name_that_fits_two_programs_says_which_is_taken() {
    let sandbox = with_twins();
    sandbox.write("run.toml", "engine = ['twin', './mock']");
    for command in [
        "match twin ./mock --preflight off",
        "sprt ./mock --engine cmd=twin",
        "match --config run.toml",
        "check twin",
        "book twin",
        "tune twin --param P",
        "tune --objective twin --param x=1.0",
    ] {
        run_with_bin(&sandbox, command).exits(2).says("bin/twin is taken, and not ").says("the other one");
    }
    symlink(sandbox.path("mock"), sandbox.path("bin/mock")).unwrap();
    for command in ["check ./twin", "match mock mock --games 2 --nodes 1 --max-moves 1"] {
        assert!(!run_with_bin(&sandbox, command).stderr.contains("two programs"), "{command}");
    }
}

#[cfg(feature = "cluster")]
#[test]
fn a_worker_says_which_of_two_programs_it_allows() {
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    // The missing program ends the worker before it connects.
    let command = format!("worker --cluster nats://{} --allow twin ./missing", server.local_addr().unwrap());
    run_with_bin(&with_twins(), &command).exits(2).says("bin/twin is taken, and not ");
}

#[test]
fn the_drop_in_looks_for_a_name_where_its_tool_does() {
    let sandbox = with_twins();
    let as_fastchess = |name| run_with_bin(&sandbox, &format!("-engine cmd={name} {DROP_IN}")).exits(1);
    as_fastchess("twin").prints("bin/twin is taken").prints("the other one");
    let as_cutechess = run_with_bin(&sandbox, &format!("-engine cmd=twin restart=auto {DROP_IN}"));
    as_cutechess.says("bin/twin; give a path").says("the local one");
    fs::remove_file(sandbox.path("bin/twin")).unwrap();
    as_fastchess("twin").prints("the local one");
    if cfg!(target_os = "linux") && installed("toga2").is_some_and(|path| path.starts_with("/usr/games")) {
        as_fastchess("toga2").prints("give its path, such as /usr/games/toga2");
    }
}

#[test]
fn a_script_that_cannot_start_is_explained() {
    let sandbox = Sandbox::new();
    for (content, cause) in [
        ("#!/bin/sh\r\nexec ./mock\r\n", "has Windows line ends"),
        ("#!/usr/bin/env sh\r\nexec ./mock\r\n", "has Windows line ends"),
        ("#!/no/such/shell -e\n", "needs the interpreter `/no/such/shell`"),
        ("#!/usr/bin/env no-such-shell\n", "needs the interpreter `no-such-shell`"),
        ("\u{feff}#!/bin/sh\nexec ./mock\n", "with no byte order mark"),
        ("exec ./mock\n", "must begin with a line such as `#!/bin/sh`"),
    ] {
        write_program(&sandbox, "wrapper", content);
        for command in ["match ./mock ./wrapper", "check ./wrapper", "tune --objective ./wrapper --param x=1.0"] {
            assert_refused(&sandbox, command, cause);
        }
        sandbox.run(&format!("-engine cmd=./wrapper {DROP_IN}")).exits(1).prints(cause);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_binary_for_another_system_is_explained() {
    let sandbox = Sandbox::new();
    let mut binary = fs::read("/bin/sh").unwrap();
    let loader = binary.windows(4).position(|bytes| bytes == b"/ld-").unwrap();
    binary[loader + 3] = b'_';
    write_program(&sandbox, "foreign", binary);
    assert_refused(&sandbox, "match ./mock ./foreign", "needs the missing loader `/lib");
}
