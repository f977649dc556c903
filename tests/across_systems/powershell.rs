//! The commands that the Windows binary prints are pasted into PowerShell 7, as it is built for Linux.

use regex::Regex;

use crate::harness::{Finished, Running, Sandbox, installed};
use crate::{QUICK, System, windows_binary};

/// In the sandbox, `highlander` is the Windows binary.
fn paste(sandbox: &Sandbox, line: &str) -> Finished {
    sandbox.write_script("highlander", &format!("exec wine '{}' \"$@\"", windows_binary()));
    sandbox.write("pasted.ps1", format!("$env:PATH = \"${{PWD}}:$env:PATH\"\n{line}\nexit $LASTEXITCODE\n"));
    Running::of(&mut sandbox.command(installed("pwsh").unwrap(), "-NoProfile -NonInteractive -File pasted.ps1")).wait()
}

#[test]
fn the_commands_that_resume_and_repeat_a_run_keep_every_word() {
    let sandbox = Sandbox::new();
    sandbox.write("run.toml", "games = 2");
    let words = ["--note", "@it’s $HOME; `x` \"a,b\" #", "--out", "O'Brien’s $run (1)", "--option", "Hash=2"];
    let command = format!("sprt builtin builtin {QUICK} --config run.toml --bounds=-1.5,0.5");
    let play = || Running::of(System::Windows.command(&sandbox, &command).args(words)).wait();
    play().exits(4);

    let refusal = play().exits(2).stderr;
    let resume = &Regex::new("continue it with `(.*)`").unwrap().captures(&refusal).unwrap()[1];
    assert_eq!(paste(&sandbox, &format!("{resume} --json")).exits(4).json()["note"], words[1]);

    let page = sandbox.read(&format!("{}/report.html", words[3]));
    let shown =
        &Regex::new(r"To repeat this run</h2><pre[^>]*>.*?\.exe'? ([^<]*)").unwrap().captures(&page).unwrap()[1];
    let again = paste(&sandbox, &format!("highlander {} --json", shown.replace("&quot;", "\""))).exits(4).json();
    assert_eq!(again["note"], words[1]);
    let copy = sandbox.files_under("").into_iter().find(|file| file.starts_with("repeat-")).unwrap();
    sandbox.assert_same_games(words[3], copy.split('/').next().unwrap());
}
