//! The command lines of fishtest, OpenBench, weather-factory and chess-tuning-tools, and what each reads back.

use std::env::consts::EXE_SUFFIX;

use super::{engines, numbered_book};
use crate::harness::{Finished, Sandbox};

fn with_book() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("book.epd", numbered_book());
    sandbox
}

/// Compares all but the lines that depend on the time.
#[track_caller]
fn assert_snapshot(finished: &Finished, snapshot: &str) {
    let is_repeatable = |line: &&str| !line.contains("CRC32") && !line.starts_with("Total Time") && !line.is_empty();
    assert_eq!(finished.stdout.lines().filter(is_repeatable).collect::<Vec<_>>(), snapshot.lines().collect::<Vec<_>>());
    assert!(!finished.stdout.trim_end().contains("\n\n") && finished.stderr.is_empty());
}

#[test]
fn fishtest_gets_the_output_that_it_parses() {
    let sandbox = with_book();
    let line = "-testEnv -recover -repeat -games 2 -rounds 3 -ratinginterval 1 -scoreinterval 1 -autosaveinterval 0 \
        -report penta=true -pgnout file=games.pgn append=false -crc32 pgn=true -site tests/view/1 \
        -event 'Batch 0: new vs base' -srand 18446744073709551615 -resign movecount=3 score=600 \
        -draw movenumber=34 movecount=8 score=20 -variant standard -concurrency 1 \
        -openings file=book.epd format=epd order=random plies=16 start=2 -check-mate-pvs \
        -engine name=New-1 tc=60.000+0.600 cmd=./mock dir=. option.Hash=16 args=skill=70 \
        -engine name=Base-2 tc=60.000+0.600 cmd=./mock dir=. option.Hash=16 'args=skill=60 seed=1' \
        -each proto=uci option.Threads=1";
    sandbox.write("games.pgn", "stale");
    let finished = sandbox.run_as("fastchess", line).exits(0);
    assert_snapshot(&finished, include_str!("snapshots/fishtest.txt"));
    let checksum = crc32fast::hash(sandbox.read("games.pgn").as_bytes());
    assert_eq!(finished.lines("File ").pop().unwrap(), format!("File games.pgn has CRC32: {checksum:#x}"));
    assert_eq!(sandbox.tag("Event"), ["Batch 0: new vs base"; 6]);
    assert_eq!(sandbox.tag("Round"), ["1", "1", "2", "2", "3", "3"]);
}

#[test]
fn openbench_gets_the_output_that_it_parses() {
    let sandbox = with_book();
    sandbox.write("Engines/.keep", "");
    sandbox.rename(&format!("mock{EXE_SUFFIX}"), &format!("Engines/mock{EXE_SUFFIX}"));
    let engine = "-engine dir=Engines/ cmd=./mock proto=uci tc=inf nodes=25000 option.Threads=1 option.Hash=8";
    let line = format!(
        "-recover -variant standard -testEnv -concurrency 1 -rounds 3 -games 2 -resign movecount=3 score=400 \
        -draw movenumber=40 movecount=8 score=10 {engine} option.Real=0.75 args=skill=80 name=M-dev \
        {engine} 'option.Net File=a b' args=skill=50 name=M-base \
        -openings file=book.epd format=epd order=random start=4 -srand 42 \
        -pgnout file=games.pgn seldepth=true nodes=true match_line='^info depth .*'"
    );
    assert_snapshot(&sandbox.run_as("fastchess-ob", &line).exits(0), include_str!("snapshots/openbench.txt"));
    assert!(sandbox.read("games.pgn").contains("s, n=1000, sd=5, line=\"info depth 3 seldepth 5 score cp 0 nodes"));
}

#[test]
fn weather_factory_with_either_runner() {
    let sandbox = with_book();
    let line = format!(
        "{} -resign movecount=3 score=400 -draw movenumber=40 movecount=8 score=10 -recover -concurrency 1 \
        -each tc=61.1+0.6110000000000001 -openings file=book.epd format=epd order=random plies=16 \
        -repeat 2 -games 2 -rounds 2 -pgnout games.pgn -srand 1",
        engines("skill=80", "skill=60")
    );
    let prefix = "-config discard=true outname=saved.json -output format=cutechess";
    let finished = sandbox.run_as("fastchess", &format!("{prefix} {line}")).exits(0);
    assert_snapshot(&finished, include_str!("snapshots/weather-factory.txt"));
    assert_snapshot(&sandbox.run_as("cutechess-cli", &line).exits(0), include_str!("snapshots/cutechess-cli.txt"));
    assert_eq!(sandbox.tag("Event"), [["Fastchess Tournament"; 4], ["?"; 4]].concat());
    assert!(sandbox.path("saved.json").exists() && !sandbox.path("config.json").exists());
}

#[test]
fn chess_tuning_tools_under_either_name() {
    let sandbox = with_book();
    let configured = r#"[
        {"name": "engine1", "command": "./mock", "protocol": "uci", "initStrings": ["uci", "setoption name P value 7"]},
        {"name": "engine2", "command": "./mock skill=50", "protocol": "uci", "options": [{"name": "Hash", "value": 4}]}
    ]"#;
    sandbox.write("engines.json", configured);
    let line = "-concurrency 3 -engine conf=engine1 restart=auto tc=inf nodes=10 \
        -engine conf=engine2 restart=auto timemargin=50 tc=inf depth=2 -openings file=book.epd format=epd order=random \
        -resign movecount=3 score=550 twosided=false -maxmoves 20 -rounds 3 -games 2 -repeat -recover -debug \
        -pgnout games.pgn";
    for name in ["cutechess-cli", "highlander"] {
        let finished = sandbox.run_as(name, line).exits(0).prints(" >engine1(0): setoption name P value 7\n");
        let finished = finished.prints("): setoption name Hash value 4\n").prints(" <engine2(0): readyok\n");
        let lines: Vec<_> = finished.stdout.lines().collect();
        let mut score = [0; 3];
        for pair in lines.windows(2).filter(|pair| pair[0].starts_with("Finished game")) {
            let is_white = pair[0].contains("(engine1");
            score[if pair[0].contains("1/2") { 2 } else { usize::from(pair[0].contains("1-0") != is_white) }] += 1;
            let [wins, losses, draws] = score;
            assert!(pair[1].starts_with(&format!("Score of engine1 vs engine2: {wins} - {losses} - {draws}  [")));
        }
        assert_eq!((score.iter().sum::<usize>(), finished.lines("Score of").len()), (6, 6));
    }
    assert_eq!(sandbox.tag("TimeControl"), ["inf"; 12]);
}
