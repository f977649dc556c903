//! Fitting a batch's games into messages.

use anyhow::{Result, ensure};

use crate::cluster::protocol::{LARGEST_MESSAGE, PlayedPair, Report, encode};

const CUT: &str = "[cut to fit a message]\n";

/// One report if that fits, and otherwise several. A pair is never split, but the evidence of its faults is cut.
pub fn pack(batch: u64, pairs: Vec<PlayedPair>) -> Result<Vec<Vec<u8>>> {
    let report = Report::Played { batch, pairs };
    let message = encode(&report);
    let (true, Report::Played { mut pairs, .. }) = (message.len() > LARGEST_MESSAGE, report) else {
        return Ok(vec![message]);
    };
    if pairs.len() > 1 {
        let later = pairs.split_off(pairs.len() / 2);
        return Ok([pack(batch, pairs)?, pack(batch, later)?].concat());
    }
    let evidence = pairs.iter_mut().flat_map(|pair| &mut pair.games).filter_map(|game| game.evidence.as_mut());
    let longest = evidence.flat_map(|it| [&mut it.dialogue, &mut it.script, &mut it.stderr]).max_by_key(|it| it.len());
    let has_cut = longest.is_some_and(cut_out_the_middle);
    ensure!(has_cut, "the moves of one pair take {} bytes, more than a message holds; set --max-moves", message.len());
    pack(batch, pairs)
}

/// The start sets the engine up and the end shows the fault.
fn cut_out_the_middle(text: &mut String) -> bool {
    let before = text.len();
    let line_start = |at: usize| {
        let at = text.floor_char_boundary(at);
        text[..at].rfind('\n').map(|end| end + 1).filter(|start| at - start < before / 8).unwrap_or(at)
    };
    let middle = line_start(before / 4)..line_start(before - before / 4);
    text.replace_range(middle, CUT);
    text.len() < before
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chess::uci::Evidence;
    use crate::chess::{GameResult, Termination};
    use crate::cluster::protocol::Account;

    #[test]
    fn large_evidence_is_cut_and_no_pair_is_split() {
        let script = format!("uci\n{}go\n", "position startpos é\u{1}\n".repeat(30_000));
        let evidence = Some(Evidence { dialogue: script.clone(), script, ..Evidence::default() });
        let (result, termination) = (GameResult::WhiteWins, Termination::Crash);
        let game = Account { result, termination, plies: Vec::new(), started: 0, millis: 0, fault: None, evidence };
        let messages = pack(1, [0, 1].map(|order| PlayedPair { order, games: vec![game.clone(); 2] }).into()).unwrap();
        assert_eq!(messages.len(), 2);
        for message in messages {
            let Report::Played { pairs, .. } = serde_json::from_slice(&message).unwrap() else { panic!() };
            let script = &pairs[0].games[1].evidence.as_ref().unwrap().script;
            assert!(message.len() <= LARGEST_MESSAGE);
            assert!(script.starts_with("uci\n") && script.contains(CUT) && script.ends_with("go\n"));
        }
    }
}
