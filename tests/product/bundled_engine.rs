//! The bundled engine, driven over UCI as a GUI or a match manager would drive it.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Command, Output, Stdio};

use shakmaty::fen::Fen;
use shakmaty::uci::UciMove;
use shakmaty::{CastlingMode, Chess, Position};

const MIDDLEGAME: &str = "r1bq1rk1/2p1bppp/p1np1n2/1p2p3/4P3/1BP2N1P/PP1P1PP1/RNBQR1K1 b - - 0 9";
const SHARP: &str = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1";
const ENDGAME: &str = "8/5pk1/6p1/R6p/P6P/r5P1/5PK1/8 w - - 0 40";

pub struct Engine {
    child: Child,
    replies: BufReader<ChildStdout>,
}

#[derive(Debug, PartialEq)]
pub struct Answer {
    pub score: String,
    pub nodes: u64,
    pub line: Vec<String>,
    pub best: String,
}

impl Engine {
    pub fn start() -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_highlander-engine"));
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        Self { replies: BufReader::new(child.stdout.take().unwrap()), child }
    }

    fn send(&mut self, commands: &str) {
        writeln!(self.child.stdin.as_mut().unwrap(), "{commands}").unwrap();
    }

    /// The replies up to and including the first that starts with `last`.
    fn ask(&mut self, commands: &str, last: &str) -> Vec<String> {
        self.send(commands);
        let mut replies = Vec::new();
        for line in self.replies.by_ref().lines() {
            replies.push(line.unwrap());
            if replies[replies.len() - 1].starts_with(last) {
                return replies;
            }
        }
        panic!("the engine ended after {replies:?}");
    }

    pub fn set(&mut self, name: &str, value: impl std::fmt::Display) {
        assert_eq!(self.ask(&format!("setoption name {name} value {value}\nisready"), "readyok"), ["readyok"]);
    }

    /// Searches in a new game. `position` is a FEN, perhaps followed by `moves`.
    pub fn search(&mut self, position: &str, limits: &str) -> Answer {
        let replies = self.ask(&format!("ucinewgame\nposition fen {position}\ngo {limits}"), "bestmove");
        let [.., info, best] = &replies[..] else { panic!("no info in {replies:?}") };
        let after = |keyword: &'static str| info.split(' ').skip_while(move |&word| word != keyword).skip(1);
        Answer {
            score: after("score").take(2).collect::<Vec<_>>().join(" "),
            nodes: after("nodes").next().unwrap().parse().unwrap(),
            line: after("pv").map(String::from).collect(),
            best: best["bestmove ".len()..].into(),
        }
    }

    /// Each option's name and the words that follow its type.
    fn declared(&mut self, kind: &str) -> Vec<(String, Vec<String>)> {
        let parse = |line: &String| {
            let (name, rest) = line.strip_prefix("option name ")?.split_once(&format!(" type {kind} "))?;
            Some((name.into(), rest.split(' ').map(String::from).collect()))
        };
        self.ask("uci", "uciok").iter().filter_map(parse).collect()
    }

    /// Closes stdin and waits for the exit.
    fn finish(self) -> Output {
        self.child.wait_with_output().unwrap()
    }
}

fn command(args: &[&str]) -> Output {
    Command::new(env!("CARGO_BIN_EXE_highlander-engine")).args(args).output().unwrap()
}

fn position(fen: &str) -> Chess {
    fen.parse::<Fen>().unwrap().into_position(CastlingMode::Chess960).unwrap()
}

fn play(position: &mut Chess, text: &str) {
    position.play_unchecked(text.parse::<UciMove>().unwrap().to_move(position).expect("a legal move"));
}

fn assert_legal(fen: &str, answer: &Answer) {
    assert_eq!(answer.line[0], answer.best);
    let mut position = position(fen);
    answer.line.iter().for_each(|text| play(&mut position, text));
}

#[test]
fn perft_gives_the_published_counts() {
    let chess960 = "bqnb1rkr/pp3ppp/3ppn2/2p5/5P2/P2P4/NPP1P1PP/BQ1BNRKR w HFhf - 2 9";
    for (args, nodes) in
        [(&["perft", "4"][..], 197_281), (&["perft", "3", SHARP], 97_862), (&["perft", "3", chess960], 12_189)]
    {
        assert_eq!(String::from_utf8(command(args).stdout).unwrap(), format!("{nodes} nodes\n"));
    }
    assert_eq!(command(&["perft", "deep"]).status.code(), Some(2));
    assert_eq!(command(&["fly"]).status.code(), Some(2));
}

#[test]
fn bench_prints_the_same_node_count_every_time() {
    let [first, second] = [(); 2].map(|()| String::from_utf8(command(&["bench", "4"]).stdout).unwrap());
    let [nodes, "nodes", _, "nps"] = first.split_whitespace().collect::<Vec<_>>()[..] else { panic!("{first}") };
    assert!(nodes.parse::<u64>().unwrap() > 1000 && second.starts_with(&format!("{nodes} nodes")));
}

#[test]
fn every_limit_gives_a_legal_line() {
    let mut engine = Engine::start();
    for net in ["<empty>", "builtin"] {
        engine.set("EvalFile", net);
        for fen in [MIDDLEGAME, SHARP, ENDGAME] {
            for nodes in [0, 1, 7, 60, 900] {
                let answer = engine.search(fen, &format!("nodes {nodes}"));
                assert_legal(fen, &answer);
                assert_eq!(answer.nodes, nodes);
            }
            for limits in ["depth 0", "depth 3", "movetime 5", "wtime -5 btime 0", "wtime 50 btime 50 movestogo 1"] {
                assert_legal(fen, &engine.search(fen, limits));
            }
        }
    }
    assert_eq!(engine.search(ENDGAME, "depth 3 searchmoves a5h5").best, "a5h5");
}

#[test]
fn ucinewgame_clears_all_search_state() {
    let mut used = Engine::start();
    used.set("EvalKnightMg", 99);
    used.search(MIDDLEGAME, "nodes 3000");
    let mut fresh = Engine::start();
    for engine in [&mut used, &mut fresh] {
        engine.set("EvalKnightMg", 400);
    }
    assert_eq!(used.search(MIDDLEGAME, "nodes 3000"), fresh.search(MIDDLEGAME, "nodes 3000"));
}

#[test]
fn mates_and_draws_are_scored_by_the_rules() {
    let mut engine = Engine::start();
    let shuffle = "6k1/8/8/8/8/8/q7/6K1 b - - 0 1 moves g8h8 g1h1 h8g8 h1g1 g8h8 g1h1 h8g8";
    for (position, score, best) in [
        ("r5k1/5ppp/8/8/8/8/4RPPP/4R1K1 w - - 0 1", "mate 2", Some("e2e8")),
        ("6k1/5ppp/8/8/8/8/8/R5K1 w - - 99 90", "mate 1", Some("a1a8")),
        ("6k1/8/8/8/8/8/8/R5K1 w - - 99 90", "cp 0", None),
        ("6k1/8/8/8/8/8/8/B5K1 w - - 0 1", "cp 0", None),
        (shuffle, "cp 0", Some("h1g1")),
        ("R5k1/5ppp/8/8/8/8/8/6K1 b - - 0 1", "mate 0", Some("0000")),
        ("7k/5Q2/8/8/8/8/8/6K1 b - - 0 1", "cp 0", Some("0000")),
    ] {
        let answer = engine.search(position, "depth 5");
        assert_eq!(answer.score, score, "{position}");
        assert!(best.is_none_or(|best| best == answer.best), "{position}: {answer:?}");
    }
}

#[test]
fn a_rook_mates_a_bare_king() {
    let fen = "8/8/8/3k4/8/8/8/R3K3 w - - 0 1";
    let (mut engine, mut board, mut game) = (Engine::start(), position(fen), format!("{fen} moves"));
    while !board.is_game_over() && board.halfmoves() < 100 {
        let best = engine.search(&game, "nodes 1000").best;
        play(&mut board, &best);
        game += &format!(" {best}");
    }
    assert!(board.is_checkmate(), "{game}");
}

#[test]
fn castling_is_written_as_the_variant_asks() {
    let (mut engine, fen) = (Engine::start(), "4k3/8/8/8/8/8/8/4K2R w K - 0 1");
    assert_eq!(engine.search(fen, "depth 1 searchmoves e1g1").best, "e1g1");
    engine.set("UCI_Chess960", true);
    assert_eq!(engine.search(fen, "depth 1 searchmoves e1h1").best, "e1h1");
    assert_eq!(engine.search("2rkr3/2p1p3/8/8/8/8/8/RK6 w A - 0 1 moves b1a1", "depth 1").score, "mate 0");
}

#[test]
fn every_switch_changes_the_search() {
    let mut engine = Engine::start();
    let usual = engine.search(MIDDLEGAME, "depth 11");
    let mut switches = engine.declared("check");
    switches.retain(|(name, _)| name.starts_with("Use"));
    assert!(!switches.is_empty());
    for (name, _) in &switches {
        engine.set(name, false);
        // An unchanged search fits within this node limit, and a longer one is cut short.
        let limits = format!("depth 11 nodes {}", usual.nodes + 1);
        assert_ne!(engine.search(MIDDLEGAME, &limits), usual, "{name}");
        engine.set(name, true);
    }
}

#[test]
fn the_engine_plays_at_both_ends_of_every_options_range() {
    let mut engine = Engine::start();
    let spins = engine.declared("spin");
    assert!(!spins.is_empty());
    // These are the places of MIN and MAX in `default D min MIN max MAX`.
    let (min, max) = (3, 5);
    for ends in [[min, min], [max, max], [min, max], [max, min]] {
        for ((name, words), end) in spins.iter().filter(|(name, _)| name != "Hash").zip(ends.iter().cycle()) {
            engine.set(name, &words[*end]);
        }
        for fen in [SHARP, ENDGAME] {
            assert_legal(fen, &engine.search(fen, "nodes 2000"));
        }
    }
}

#[test]
fn a_single_weight_overrides_a_weights_file_in_either_order() {
    let with = |options: &[(&str, &str)]| {
        let mut engine = Engine::start();
        options.iter().for_each(|(name, value)| engine.set(name, value));
        engine.search(SHARP, "nodes 300")
    };
    let (naive, knight) = (("Weights", "naive"), ("evalknightmg", "700"));
    assert_eq!(with(&[naive, knight]), with(&[knight, naive]));
    assert_ne!(with(&[naive, knight]), with(&[naive]));
    assert_ne!(with(&[naive, knight]), with(&[knight]));
    assert_eq!(with(&[naive, ("Weights", "default")]), with(&[]));
}

#[test]
fn a_search_answers_isready_and_ends_on_stop_or_at_the_end_of_input() {
    let mut engine = Engine::start();
    let replies = engine.ask("position startpos\ngo infinite\nisready", "readyok");
    assert!(replies.iter().all(|reply| !reply.starts_with("bestmove")));
    engine.ask("stop", "bestmove");
    // Even a finished search holds its move back until it is stopped.
    assert_eq!(engine.ask("go depth 1 infinite\nisready", "readyok"), ["readyok"]);
    engine.ask("stop", "bestmove");
    engine.send("go depth 99");
    assert!(engine.finish().status.success());
}

#[test]
fn bad_commands_are_explained_and_change_nothing() {
    let mut engine = Engine::start();
    let usual = engine.search(MIDDLEGAME, "nodes 300");
    for (bad, complaint) in [
        ("setoption name EvalPawnMg value 100000", "from 20 to 300"),
        ("setoption name Hash value NaN", "from 1 to"),
        ("setoption name UseLmr value perhaps", "`true` or `false`"),
        ("setoption name Évalué value 1", "no such option"),
        ("setoption", "name NAME"),
        ("position startpos moves e2e5", "`e2e5` is not legal"),
        ("position fen 8/8/8/8/8/8/8/8 w - - 0 1", "cannot play"),
        ("position", "`startpos` or"),
        ("dance", "unknown command"),
    ] {
        let replies = engine.ask(&format!("{bad}\nisready"), "readyok");
        assert!(replies[0].starts_with("info string error") && replies[0].contains(complaint), "{bad}: {replies:?}");
    }
    assert_eq!(engine.ask("go depth 1", "bestmove")[1], "bestmove 0000");
    assert_eq!(engine.search(MIDDLEGAME, "nodes 300"), usual);
}

#[test]
fn the_engine_refuses_to_play_without_a_file_that_it_was_told_to_use() {
    let damaged = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&damaged, &include_bytes!("../../engines/chess/net/builtin.net")[..9000]).unwrap();
    let path = damaged.path().to_str().unwrap();
    for (option, value, complaint) in [("EvalFile", path, "cut short"), ("Weights", "missing.toml", "missing.toml")] {
        let mut engine = Engine::start();
        let replies = engine.ask(&format!("setoption name {option} value {value}\nisready"), "readyok");
        assert!(replies[0].contains(complaint), "{replies:?}");
        engine.send("go depth 1");
        let output = engine.finish();
        assert_eq!(output.status.code(), Some(1));
        assert!(String::from_utf8_lossy(&output.stderr).contains(complaint));
    }
}
