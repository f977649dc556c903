//! Reads the bench in a commit's message, and the figures in what `ENGINE bench` prints.

use std::sync::LazyLock;

use regex::Regex;

/// Digits may be grouped, as in `4,269,815`.
const NUMBER: &str = r"[0-9]{1,3}(?:[,_'. ][0-9]{3})+|[0-9]+";

/// Returns the number on the last line that gives just a bench. A sentence that mentions one gives none.
pub fn stated_nodes(message: &str) -> Option<u64> {
    static LINE: LazyLock<Regex> = LazyLock::new(|| {
        let line = format!(r"(?i-u)^[\s*-]*bench[\s:=]+({NUMBER})(?:\s*nodes)?\.?\s*(?:\(#[0-9]+\))?\s*$");
        Regex::new(&line).expect("the pattern is valid")
    });
    message.lines().rev().find_map(|line| number(&LINE.captures(line)?[1]))
}

/// Returns the last `N nodes`, `nodes N` or `Nodes searched : N`.
pub fn counted_nodes(output: &str) -> Option<u64> {
    last_figure(output, "nodes")
}

/// Returns the last `N nps`, `nps N` or `Nodes/second : N`.
pub fn reported_speed(output: &str) -> Option<u64> {
    last_figure(output, "nps")
}

fn last_figure(output: &str, unit: &str) -> Option<u64> {
    let speeds = ["nodes per second", "nodes/second", "nodes/sec", "nodes/s"];
    let output = speeds.into_iter().fold(output.to_lowercase(), |text, speed| text.replace(speed, "nps"));
    output.replace("nodes searched", "nodes").rsplit(['\n', '\r']).find_map(|line| figure(line, unit))
}

/// Between two numbers, the unit belongs to the first in `500 nodes 100 nps`, but to the second in
/// `depth 9 nodes 500 nps 100`.
fn figure(line: &str, unit: &str) -> Option<u64> {
    let words = line.split(|letter: char| letter.is_whitespace() || ":=|()[]".contains(letter));
    let words: Vec<_> = words.map(|word| word.trim_end_matches([',', '.', ';'])).filter(|it| !it.is_empty()).collect();
    let place = words.iter().rposition(|word| *word == unit)?;
    let [before, after] = [words[..place].last(), words.get(place + 1)].map(|word| number(word?));
    let are_names_first = words.contains(&"depth") || words.last().is_some_and(|last| number(last).is_some());
    if are_names_first { after.or(before) } else { before.or(after) }
}

fn number(text: &str) -> Option<u64> {
    static WHOLE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(&format!("^(?:{NUMBER})$")).expect("the pattern is valid"));
    WHOLE.is_match(text).then(|| text.replace(|letter: char| !letter.is_ascii_digit(), "").parse().ok())?
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_gives_its_last_bench_line() {
        for (message, nodes) in [
            ("Tune LMR\n\nBench: 123", 123),
            ("bench 123\r\n", 123),
            ("Tune LMR\n\nBENCH : 4,269,815\n\nSigned-off-by: A", 4_269_815),
            ("* Tune\n\nBench: 1\n\n* Tune again\n\n  bench=2 nodes", 2),
            ("Bench: 4 269 815 (#292)", 4_269_815),
        ] {
            assert_eq!(stated_nodes(message), Some(nodes), "{message}");
        }
    }

    #[test]
    fn a_sentence_about_a_bench_gives_none() {
        for message in ["Speed up bench 2x", "bench 13 is slow", "Bench: unchanged", "Revert it (was bench 123)"] {
            assert_eq!(stated_nodes(message), None, "{message}");
        }
        assert_eq!(stated_nodes("Bench: 99999999999999999999999"), None);
    }

    #[test]
    fn each_style_of_output_gives_its_nodes_and_speed() {
        for output in [
            "4269815 nodes 1500000 nps",
            "[# 1] 20 cp 9000 nodes 1000 nps\n=====\nOVERALL:   2846 ms   4269815 nodes   1500000 nps\n",
            "info depth 13 nodes 9000 nps 1000 pv e2e4\nNodes searched  : 4269815\nNodes/second    : 1500000\n",
            "TIME:  2846 milliseconds\r\nNODES: 4,269,815\r\nNPS:   1,500,000\r\n",
            "time 2846 nodes 4269815 nps 1500000",
            "info depth 13 time 2846 nodes 4269815 nps 1500000 pv e2e4",
            "Bench: 4269815 nodes, 2.8 s (1500000 nodes per second).",
        ] {
            assert_eq!((counted_nodes(output), reported_speed(output)), (Some(4_269_815), Some(1_500_000)), "{output}");
        }
        assert_eq!(["", "no nodes here", "1.5 nodes", "12 nodes/s"].map(counted_nodes), [None; 4]);
    }
}
