//! Commands as text: those that users type for us to run, and those that we print for them to paste.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::path::PathBuf;
use std::process::Command;

/// The command that has the system's shell run a script. That is `/bin/sh`, or `cmd.exe`.
pub fn shell(script: &str) -> Command {
    system::shell(script)
}

/// Splits text at spaces that are not in quotes. Returns `None` if a quote is not closed.
pub fn split_words(text: &str) -> Option<Vec<String>> {
    system::split_words(text)
}

/// Returns text that [`split_words`] splits into these words, as [`shell`] does too.
pub fn join_words<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    joined(words, system::quote_for_splitting)
}

/// Quotes and joins arguments, so that the user's shell passes them on as they are. On Windows that is PowerShell.
pub fn paste_words<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    joined(words, system::quote_for_shell)
}

/// As [`paste_words`], for a program and its arguments.
pub fn paste_command<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    system::as_command(paste_words(words))
}

fn joined<'a>(words: impl IntoIterator<Item = &'a str>, quote: fn(&str) -> String) -> String {
    let written = |word: &str| if !word.is_empty() && system::is_plain(word) { word.to_owned() } else { quote(word) };
    words.into_iter().map(written).collect::<Vec<_>>().join(" ")
}

/// An argument that the user's shell turns into the name of an unused folder, each time that it is pasted.
pub fn new_folder_word() -> &'static str {
    system::NEW_FOLDER
}

/// The script for [`shell`] that copies a program, whose path has slashes and no extension.
pub fn copy_program_command(program: &str, copy: &str) -> String {
    system::copy_program_command(program, copy)
}

/// The name under which GNU make is installed.
pub fn make_command() -> &'static str {
    system::make_command()
}

/// Replaces a path such as `src/*.cpp` with the files that it matches, where the shell has not done so.
pub fn expand_wildcards(paths: &[PathBuf]) -> Vec<PathBuf> {
    system::expand_wildcards(paths)
}

/// Whether our terminal shows colours and can rewrite a line.
pub fn takes_escape_codes() -> bool {
    system::takes_escape_codes()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::tests::seeded(256))]

        #[test]
        fn joined_words_split_into_the_same(words in prop::collection::vec(r#"[a-c =\\'"’$#,-]{0,6}"#, 0..5)) {
            prop_assert_eq!(split_words(&join_words(words.iter().map(String::as_str))), Some(words));
        }
    }
}
