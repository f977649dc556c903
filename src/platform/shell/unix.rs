//! The POSIX shell.

use std::env;
use std::path::PathBuf;
use std::process::Command;

pub use quote_for_shell as quote_for_splitting;

pub const NEW_FOLDER: &str = "\"$(mktemp -d repeat-XXXXXX)\"";

pub fn shell(script: &str) -> Command {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", script]);
    command
}

pub fn split_words(text: &str) -> Option<Vec<String>> {
    shlex::split(text)
}

pub fn is_plain(word: &str) -> bool {
    word.chars().all(|it| it.is_alphanumeric() || "_-+=.,:/@%".contains(it))
}

pub fn quote_for_shell(word: &str) -> String {
    shlex::try_quote(word).unwrap_or_default().into_owned()
}

pub fn as_command(words: String) -> String {
    words
}

pub fn copy_program_command(program: &str, copy: &str) -> String {
    format!("cp {program} {copy}")
}

pub fn make_command() -> &'static str {
    "make"
}

pub fn expand_wildcards(paths: &[PathBuf]) -> Vec<PathBuf> {
    paths.to_vec()
}

pub fn takes_escape_codes() -> bool {
    env::var_os("TERM").is_some_and(|kind| kind != "dumb")
}
