//! The command that plays a run again: the one that was typed, with what was drawn, and without the folder it took.

use crate::journal::state::RunState;
use crate::platform::{new_folder_word, paste_command, paste_words};

pub fn command(state: &RunState) -> String {
    let words: Vec<&str> = state.plan.command.iter().map(String::as_str).collect();
    // A native command line begins with the name of a command, and the drop-in's with a flag.
    let is_drop_in = words.get(1).is_some_and(|word| word.starts_with('-'));
    let [out, seed] = match state.plan.data() {
        Some(_) => ["--folder", "--seed"],
        None if is_drop_in => ["-out", "-srand"],
        None => ["--out", "--seed"],
    };
    let (flags, rest) = words.split_at(words.iter().position(|&word| word == "--").unwrap_or(words.len()));
    let has = |flag: &str| flags.iter().any(|word| is_flag(word, flag));
    // Without a folder the drop-in writes no report, and a configuration file may name one that is taken.
    let needs_folder = is_drop_in || (has("--config") && !has("--no-out"));

    let mut line = Vec::new();
    let mut typed = flags.iter().copied().peekable();
    while let Some(word) = typed.next() {
        if !is_flag(word, out) {
            line.push(if line.is_empty() { paste_command([word]) } else { paste_words([word]) });
            continue;
        }
        typed.next_if(|_| word == out);
        // If the flag were left out before an engine's name, that name could become a value of an earlier flag.
        if needs_folder || typed.peek().is_some_and(|next| !next.starts_with('-')) {
            line.push(format!("{out} {}", new_folder_word()));
        }
    }
    let mut add = |flag: &str, value: String| line.extend((!has(flag)).then(|| format!("{flag} {value}")));
    add(seed, state.plan.seed.to_string());
    if state.plan.tune().is_some() {
        add("--window", state.window.to_string());
    }
    if needs_folder {
        add(out, new_folder_word().to_owned());
    }
    line.extend(rest.iter().map(|&word| paste_words([word])));
    line.join(" ")
}

fn is_flag(word: &str, flag: &str) -> bool {
    word.strip_prefix(flag).is_some_and(|rest| rest.is_empty() || rest.starts_with('='))
}
