//! The ways in which the mock misbehaves.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::process::{self, Command, Stdio};
use std::time::Duration;
use std::{env, mem, thread};

use crate::script::Script;
use crate::send;

const MEGABYTE: usize = 1 << 20;

pub fn at_start(script: &Script) {
    script.text("stderr").iter().for_each(|line| eprintln!("{line}"));
    match script.text("fault") {
        _ if env::args().any(|it| it.strip_prefix("--needs=").is_some_and(|path| !Path::new(path).exists())) => {
            process::exit(10)
        }
        Some("exit-at-start") => process::exit(9),
        Some("hang-at-start") => hang(),
        _ => {}
    }
}

pub fn when_asked_if_ready(script: &Script) {
    match script.text("fault") {
        Some("exit-on-isready") => process::exit(8),
        Some("hang-on-isready") => hang(),
        _ => {}
    }
}

/// Whether the fault happens in this search of the game, with this value of the option `P`.
pub fn is_due(script: &Script, search: usize, p: i64) -> bool {
    script.is_set("fault")
        && script.number("at").is_none_or(|at| at == search as i64)
        && script.number("above-p").is_none_or(|limit| p > limit)
        && script.holds_while()
}

pub fn hang() -> ! {
    loop {
        thread::sleep(Duration::from_secs(3600));
    }
}

/// Answers a `go` with the scripted fault. A correct answer would give the move `best`.
pub fn answer_badly(script: &Script, best: &str) {
    let answer = format!("bestmove {best}\n");
    match script.text("fault").unwrap() {
        "exit" => {
            eprintln!("the mock's last words");
            process::exit(7)
        }
        "abort" => process::abort(),
        "bad-access" => write_to_nowhere(),
        "hang" => hang(),
        "hang-with-child" => copy_of_self().spawn().map(|_| hang()).unwrap(),
        "no-answer" => {}
        "illegal" => send("bestmove e2e5\n"),
        "null" => send("bestmove 0000\n"),
        "none" => send("bestmove (none)\n"),
        "missing" => send("bestmove\n"),
        "brace" => send("bestmove }{\"\n"),
        "close-stdout" => {
            drop(own_stdout());
            hang()
        }
        "orphan-holds-pipes" => {
            copy_of_self().spawn().map(drop).unwrap();
            process::exit(7)
        }
        "endless-line" => flood(&[b'x'; 4096], usize::MAX, &mut io::stdout()),
        "endless-lines" => flood(&b"info string flood\n".repeat(256), usize::MAX, &mut io::stdout()),
        "endless-stderr" => flood(&b"flood\n".repeat(1024), usize::MAX, &mut io::stderr()),
        harmless => answer_oddly(harmless, &answer, best),
    }
}

/// These answers are unusual, but must not cost the game.
fn answer_oddly(kind: &str, answer: &str, best: &str) {
    match kind {
        "long-line" => flood(&[b'x'; 4096], 4 * MEGABYTE, &mut io::stdout()),
        "stdout-flood" => flood(&b"info depth 1 score cp 0 pv\n".repeat(256), 2 * MEGABYTE, &mut io::stdout()),
        "stderr-flood" => flood(&b"flood\n".repeat(1024), 8 * MEGABYTE, &mut io::stderr()),
        "not-utf8" => send(b"info string \xff\xfe\x00\x80\n\xc3\x28\n"),
        "garbled-info" => send("info depth 1 seldepth score cp nodes nps 99999999999\n"),
        "daemon" => in_own_group(&mut copy_of_self()).stdout(Stdio::null()).spawn().map(drop).unwrap(),
        "empty-write" => {
            let mut stdout = own_stdout();
            assert_eq!(stdout.write(&[]).unwrap(), 0);
            mem::forget(stdout);
            thread::sleep(Duration::from_millis(5));
        }
        "odd-space" => return send(format!("\r\n \tbestmove\t {best}  \tponder  a1a1 \r\n")),
        "two-answers" => return send(format!("{answer}bestmove a1a1\n")),
        "split-write" => {
            send(&answer[..11]);
            thread::sleep(Duration::from_millis(5));
            return send(&answer[11..]);
        }
        unknown => panic!("the mock knows no fault `{unknown}`"),
    }
    send(answer);
}

/// The copy only hangs. It has the same arguments, so that a test can find its process.
pub fn copy_of_self() -> Command {
    let mut command = Command::new(env::current_exe().unwrap());
    command.args(env::args().skip(1)).arg("fault=hang-at-start");
    command
}

#[allow(unsafe_code, reason = "it is meant to crash")]
fn write_to_nowhere() {
    // SAFETY: no system maps this address, so the write traps and changes nothing.
    unsafe { std::ptr::without_provenance_mut::<u8>(8).write_volatile(0) }
}

fn in_own_group(command: &mut Command) -> &mut Command {
    cfg_select! {
        unix => std::os::unix::process::CommandExt::process_group(command, 0),
        windows => {
            use windows_sys::Win32::System::Threading::{CREATE_NEW_PROCESS_GROUP, DETACHED_PROCESS};
            std::os::windows::process::CommandExt::creation_flags(command, CREATE_NEW_PROCESS_GROUP | DETACHED_PROCESS)
        }
    }
}

/// Dropping the file closes stdout.
#[allow(unsafe_code, reason = "std never closes stdout")]
fn own_stdout() -> File {
    // SAFETY: stdout is open, and nothing uses it once it has been closed.
    cfg_select! {
        unix => unsafe { std::os::fd::FromRawFd::from_raw_fd(1) },
        windows => {
            use std::os::windows::io::{AsRawHandle, FromRawHandle};
            unsafe { File::from_raw_handle(io::stdout().as_raw_handle()) }
        }
    }
}

fn flood(chunk: &[u8], bytes: usize, stream: &mut impl Write) {
    for _ in 0..bytes / chunk.len() {
        if stream.write_all(chunk).is_err() {
            hang();
        }
    }
    let _ = stream.write_all(b"\n");
}
