//! `cmd.exe` runs scripts, since Windows PowerShell has no `&&`. What we print is for PowerShell. A backslash is always
//! itself.

use std::env;
use std::os::windows::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

use console::Term;
use glob::{MatchOptions, glob_with};

use crate::platform::ProgramSearch;

pub const NEW_FOLDER: &str = "\"repeat-$(Get-Random)\"";
/// PowerShell takes typeset single quotes for plain ones.
const SINGLE_QUOTES: [char; 5] = ['\'', '‘', '’', '‚', '‛'];

/// With `/s`, `cmd.exe` removes only the outer quotes. With `/d`, it runs none of the user's start-up commands.
pub fn shell(script: &str) -> Command {
    let mut command = Command::new(env::var_os("ComSpec").unwrap_or_else(|| "cmd.exe".into()));
    command.args(["/d", "/s", "/c"]).raw_arg(format!("\"{script}\""));
    command
}

/// A quote within quotes of its kind is written twice. A single quote opens only at the start of a word or after `=`,
/// so that `C:\Users\O'Brien` is a path.
pub fn split_words(text: &str) -> Option<Vec<String>> {
    let (mut words, mut word, mut characters) = (Vec::new(), None::<String>, text.chars().peekable());
    while let Some(character) = characters.next() {
        if character.is_ascii_whitespace() {
            words.extend(word.take());
            continue;
        }
        let word = word.get_or_insert_default();
        if character == '"' || character == '\'' && (word.is_empty() || word.ends_with('=')) {
            loop {
                match characters.next()? {
                    quote if quote == character && characters.next_if_eq(&quote).is_none() => break,
                    quoted => word.push(quoted),
                }
            }
        } else {
            word.push(character);
        }
    }
    Some(words.into_iter().chain(word).collect())
}

/// `cmd.exe` knows only double quotes.
pub fn quote_for_splitting(word: &str) -> String {
    format!("\"{}\"", word.replace('"', "\"\""))
}

/// PowerShell splits a word such as `-a.b` or `-a:b` in two.
pub fn is_plain(word: &str) -> bool {
    let is_split = word.starts_with('-') && !word.starts_with("--") && word.contains(['.', ':']);
    !is_split && word.chars().all(|it| it.is_alphanumeric() || r"_-+=.:/\".contains(it))
}

pub fn quote_for_shell(word: &str) -> String {
    let doubled = word.chars().flat_map(|it| [Some(it), SINGLE_QUOTES.contains(&it).then_some(it)]);
    format!("'{}'", String::from_iter(doubled.flatten()))
}

/// A line that starts with a quote is a string, unless the call operator comes first.
pub fn as_command(words: String) -> String {
    if words.starts_with('\'') { format!("& {words}") } else { words }
}

pub fn copy_program_command(program: &str, copy: &str) -> String {
    format!("copy {}.exe {copy}", program.replace('/', r"\"))
}

/// MinGW installs it under another name than MSYS2 does.
pub fn make_command() -> &'static str {
    let is_installed = |name: &&str| ProgramSearch::PathFolder.on_path(name).next().is_some();
    ["make", "mingw32-make"].into_iter().find(is_installed).unwrap_or("make")
}

/// No file's name has `*` or `?`, whereas brackets are common. A pattern that matches nothing stays, to be reported.
pub fn expand_wildcards(paths: &[PathBuf]) -> Vec<PathBuf> {
    let matches = |path: &PathBuf| {
        let pattern = path.to_str().filter(|it| it.contains(['*', '?']))?.replace('[', "[[]");
        let found = glob_with(&pattern, MatchOptions { case_sensitive: false, ..MatchOptions::new() }).ok()?;
        Some(Vec::from_iter(found.flatten())).filter(|found| !found.is_empty())
    };
    paths.iter().flat_map(|path| matches(path).unwrap_or_else(|| vec![path.clone()])).collect()
}

/// Asking also turns escape codes on, in a console that has them.
pub fn takes_escape_codes() -> bool {
    [Term::stdout(), Term::stderr()].iter().filter(|stream| stream.features().colors_supported()).count() > 0
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::platform::paste_command;

    #[test]
    fn backslashes_and_apostrophes_in_paths_are_kept() {
        let words = split_words(r#""C:\Program Files\py.exe" \\nas\O'Brien\f.py --in='a b\' "" 'it''s'"#).unwrap();
        assert_eq!(words, [r"C:\Program Files\py.exe", r"\\nas\O'Brien\f.py", r"--in=a b\", "", "it's"]);
        assert_eq!(split_words("a \"b"), None);
    }

    #[test]
    fn commands_are_quoted_for_powershell() {
        let line = paste_command([r"C:\my tools\h.exe", r"--out=C:\runs", "0,5", "-a.b", "@x", "$x", "Bob’s 'b'"]);
        assert_eq!(line, r"& 'C:\my tools\h.exe' --out=C:\runs '0,5' '-a.b' '@x' '$x' 'Bob’’s ''b'''");
    }
}
