//! Help texts, progress on a terminal and in a pipe, shell completions and the manual page.

use std::io;

use regex::Regex;

use crate::harness::{HIGHLANDER, Running, SHORT_GAMES, Sandbox, installed, mock};

fn commands(sandbox: &Sandbox) -> Vec<String> {
    let help = sandbox.run("--help").exits(0).stdout;
    let lines = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let names = lines.filter_map(|line| line.split_whitespace().next()).filter(|&name| name != "help");
    let names: Vec<_> = names.map(str::to_owned).collect();
    assert!(names.len() >= 10, "{help}");
    names
}

#[test]
fn every_command_leads_its_help_with_examples_and_is_in_the_manual_and_the_completions() {
    let sandbox = Sandbox::new();
    let manual =
        sandbox.run("man").exits(0).prints(".TH highlander 1").prints("EXIT STATUS").stdout.replace("\\-", "-");
    let scripts = ["bash", "zsh", "fish"].map(|shell| sandbox.run(&format!("completions {shell}")).exits(0).stdout);
    for command in commands(&sandbox) {
        let help = sandbox.run(&format!("{command} --help")).exits(0).stdout;
        assert!(help.starts_with(&format!("Examples:\n  highlander {command}")), "{help}");
        assert!(manual.contains(&format!(".SH \"highlander {command}\"")), "{command}");
        assert!(scripts.iter().all(|script| script.contains(&command)), "{command}");
    }
    assert!(manual.contains("--verify-tc") && scripts.iter().all(|script| script.contains("verify-tc")));
}

#[test]
fn closed_pipes_neither_panic_nor_stop_a_run() {
    let sandbox = Sandbox::new();
    let play = format!("match ./mock ./mock {SHORT_GAMES} --games 2 --out run");
    for arguments in [&play, "report run", "check ./mock", "--help", "man", "completions bash"] {
        let (reader, writer) = io::pipe().unwrap();
        drop(reader);
        Running::of(sandbox.command(HIGHLANDER, arguments).stdout(writer.try_clone().unwrap()).stderr(writer))
            .wait()
            .exits(0);
    }
    assert_eq!(sandbox.json("run/summary.json")["status"], "finished");
}

/// A match that lasts long enough to show progress, and in which a fault causes a warning.
fn slow_match() -> String {
    format!(
        "match {} {} --nodes 1 --max-moves 2 --games 2 --concurrency 1 --seed 1",
        mock("a", "delays=200"),
        mock("b", "fault=illegal at=2")
    )
}

#[test]
fn a_pipe_gets_plain_text_and_quiet_leaves_only_warnings() {
    let sandbox = Sandbox::new();
    let plain = sandbox.run(&slow_match()).exits(0).says("Playing a vs b").says("report.html");
    assert!(!plain.stderr.contains(['\x1b', '\r']) && !plain.stdout.contains('\x1b'));
    let quiet = sandbox.run(&(slow_match() + " --quiet")).exits(0).says("warning:").prints("Elo");
    assert!(quiet.stderr.lines().all(|line| line.starts_with("warning:")), "{}", quiet.stderr);
}

#[cfg(target_os = "linux")]
#[test]
fn a_terminal_gets_a_live_line_and_colour_unless_that_is_declined() {
    let Some(script) = installed("script") else { return };
    let sandbox = Sandbox::new();
    let on_a_terminal = |no_color| {
        let mut command = sandbox.command(&script, "--quiet --return /dev/null --command");
        command.arg(format!("stty cols 100 rows 30; '{HIGHLANDER}' {}", slow_match()));
        Running::of(command.env("TERM", "xterm").env("NO_COLOR", no_color)).wait().exits(0)
    };
    on_a_terminal("").prints("0/2 games").prints("\x1b[2K").prints("\x1b[1;33mwarning:");
    assert!(!on_a_terminal("1").prints("0/2 games").prints("warning:").stdout.contains("\x1b[1;"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_narrow_terminal_loses_whole_fields_and_keeps_the_result() {
    let Some(script) = installed("script") else { return };
    let sandbox = Sandbox::new();
    let engine = mock("a", "delays=100");
    let test = format!("sprt {engine} {} --games 4", mock("b", "seed=2"));
    let tune = format!("tune {engine} --param P=-100 --param Inert=10 --games 4 --verify 0 --preflight off");
    for (command, columns, whole_line) in [
        (&test, 60, r"^\d games? (\| .* )?\| LLR \S+ \(-2.94, 2.94\) \| Elo (n/a|\S+ ± \S+|[<>] \S+\.\d\d)$"),
        (&test, 30, r"^\d games?( \| .*\))?$"),
        (&tune, 28, r"^\d/4 games \| (generation \d|next stage)$"),
    ] {
        let mut terminal = sandbox.command(&script, "--quiet --return /dev/null --command");
        let flags = "--nodes 1 --max-moves 2 --concurrency 1 --seed 1";
        terminal.arg(format!("stty cols {columns} rows 30; '{HIGHLANDER}' {command} {flags} >/dev/null"));
        let shown = Running::of(terminal.env("TERM", "xterm")).wait().stdout.replace("\x1b[2K", "\n");
        let is_live = |line: &&str| line.starts_with(char::is_numeric) && !line.contains("at once");
        let lines: Vec<_> = shown.split(['\r', '\n']).map(str::trim).filter(is_live).collect();
        let whole_line = Regex::new(whole_line).unwrap();
        assert!(!lines.is_empty() && lines.iter().all(|line| whole_line.is_match(line)), "{lines:#?}");
    }
}
