//! A small seeded run of every kind and method.

use super::transcript::Transcript;
use crate::harness::mock;

/// In each opening of the book both sides can win a piece, so that a few moves tell the mocks' skills apart.
const GAMES: &str = "--book book.epd --nodes 1 --resign 1:300 --max-moves 3";
const RUN: &str = "--seed 7 --concurrency 2 --window 4 --out run";
const DROP_IN: &str = "-each nodes=1 -resign movecount=1 score=300 -maxmoves 3 -concurrency 1 -srand 7";

/// Plays a run, and reports on it.
fn play(arguments: &str) -> Transcript {
    let mut transcript = Transcript::new();
    transcript.run(&format!("highlander {arguments} {RUN}")).files("run");
    transcript.run("highlander report run --json");
    transcript
}

fn two_mocks() -> String {
    format!("{} {} --preflight off", mock("new", "skill=90"), mock("base", "seed=1 skill=30"))
}

fn three_mocks() -> String {
    format!("{} {}", two_mocks(), mock("third", "seed=2 skill=60"))
}

fn tune(flags: &str) -> String {
    format!("tune {} {GAMES} --preflight off {flags}", mock("engine", "best-p=40"))
}

fn drop_in_engines(skills: &[u32]) -> String {
    let engine = |skill| format!("-engine cmd=./mock name=skill{skill} 'args=skill={skill} seed={skill}'");
    skills.iter().map(engine).collect::<Vec<_>>().join(" ")
}

#[test]
fn match_of_two() {
    let mut transcript = play(&format!("match {} {GAMES} --games 20", two_mocks()));
    transcript.run("highlander report run --out copy").files("copy");
    transcript.run("highlander report run/games.pgn --out imported").files("imported");
    transcript.run("highlander resume run --games 24 --json").files("run/games.csv").check("match");
}

#[test]
fn round_robin() {
    let flags = "--book book.pgn --order sequential --depth 2 --resign 2:300 --draw 1:3:50 --max-moves 12 --games 8";
    let mut transcript = play(&format!("match {} {flags}", three_mocks()));
    transcript.run("highlander report run/games.pgn --out imported").files("imported").check("round-robin");
}

#[test]
fn gauntlet() {
    play(&format!("match {} {GAMES} --games 6 --gauntlet", three_mocks())).check("gauntlet");
}

#[test]
fn match_with_faults() {
    let engines = [mock("sound", ""), mock("crashes", "fault=exit at=2"), mock("cheats", "fault=illegal at=2")];
    let flags = "--book book.pgn --nodes 1 --games 2 --gauntlet --preflight off";
    play(&format!("match {} {flags}", engines.join(" "))).check("match-with-faults");
}

#[test]
fn sprt_that_passes() {
    play(&format!("sprt {} {GAMES} --bounds 0,100", two_mocks())).check("sprt-passed");
}

#[test]
fn sprt_that_is_undecided_and_then_fails() {
    let engines = format!("{} {} --preflight off", mock("new", "skill=10"), mock("base", ""));
    let mut transcript = play(&format!("sprt {engines} {GAMES} --bounds 0,60 --model logistic --games 4"));
    transcript.run("highlander resume run --games 200").files("run").check("sprt-failed");
}

#[test]
fn sprt_in_stages() {
    let flags = "--book book.epd --resign 1:300 --max-moves 3 --bounds 0,100 --stages nodes=1,nodes=2@0:150";
    play(&format!("sprt {} {flags}", two_mocks())).check("sprt-in-stages");
}

#[test]
fn tune_by_the_default_method() {
    play(&tune("--param P=-30 --param Inert --param Flag --param Real=0.5:0:1 --games 240")).check("tune");
}

#[test]
fn tune_by_the_classic_method() {
    play(&tune("--param P=-30 --param Inert --method classic --offspring 3 --games 200")).check("tune-classic");
}

#[test]
fn tune_by_spsa_from_each_kind_of_file() {
    let weather_factory = r#"{"P": {"value": -30, "min_value": -100, "max_value": 100, "step": 20}}"#;
    for (name, parameters) in [
        ("openbench", "P, int, -30, -100, 100, 25, 0.03\nReal, float, 0.5, 0, 1, 0.1, 0.002\n"),
        ("fishtest", "P,-30,-100,100,25,0.03\nInert,5,0,10,1,0.002\n"),
        ("weather-factory", weather_factory),
    ] {
        let mut transcript = Transcript::new();
        transcript.sandbox.write("parameters", parameters);
        transcript.run(&format!("highlander {} {RUN}", tune("--params parameters --method spsa --games 100")));
        transcript.files("run").check(&format!("tune-spsa-{name}"));
    }
}

#[test]
fn tune_that_is_extended() {
    let mut transcript = play(&tune("--param P=-30 --games 80 --verify-tc nodes=2"));
    transcript.run("highlander resume run --games 200").files("run");
    transcript.run("highlander report run").check("tune-extended");
}

#[test]
fn tune_without_a_verification() {
    let mut transcript = play(&tune("--param P=-30 --games 120 --verify 0"));
    transcript.run("highlander resume run --games 160 --json").check("tune-unverified");
}

#[test]
fn tune_with_values_that_fault() {
    let engine = mock("engine", "fault=illegal above-p=30");
    play(&format!("tune {engine} {GAMES} --preflight off --param P=10 --games 20")).check("tune-with-faults");
}

#[cfg(unix)]
#[test]
fn deterministic_objective() {
    let mut transcript = play("tune --objective ./objective --minimize --param x=1.5 --param y=1 --evaluations 80");
    transcript.run("highlander resume run --evaluations 100").files("run").check("objective");
}

#[cfg(unix)]
#[test]
fn noisy_objective() {
    let flags = "--noise on --minimize --param x=1.5:-5:8 --param y=1 --evaluations 130";
    play(&format!("tune --objective './objective rough=1' {flags}")).check("objective-noisy");
}

#[cfg(unix)]
#[test]
fn maximized_objective_by_the_other_methods() {
    for method in ["classic", "spsa"] {
        let flags = format!("--method {method} --param x=1.5:-5:8 --param y=1:-4:4 --evaluations 50");
        play(&format!("tune --objective ./objective {flags}")).check(&format!("objective-{method}"));
    }
}

#[test]
fn connect_four() {
    play("connect-four tune --games 200").check("connect-four");
}

#[test]
fn report_of_another_managers_games() {
    let mut transcript = Transcript::new();
    transcript.mask_times(false).run("highlander report others.pgn --out report").files("report");
    transcript.run("highlander report others.pgn --out report --json").check("report-of-pgn");
}

#[test]
fn stats() {
    let mut transcript = Transcript::new();
    for counts in [
        "--pairs 44,241,590,413,71 --bounds 0,3",
        "--pairs 0,0,50,0,0 --preset simplification",
        "--wdl 1477,2942,1351 --bounds 0,10 --model logistic",
        "--wdl 30,40,50 --model bayesian --alpha 0.1 --beta 0.2",
    ] {
        transcript.run(&format!("highlander stats {counts}")).run(&format!("highlander stats {counts} --json"));
    }
    transcript.check("stats");
}

#[test]
fn drop_in_as_fastchess() {
    let mut transcript = Transcript::new();
    let (two, three) = (drop_in_engines(&[90, 30]), drop_in_engines(&[90, 30, 60]));
    let test = "-openings file=book.epd order=random -rounds 50 -sprt elo0=0 elo1=150 alpha=0.05 beta=0.05";
    let output = "-ratinginterval 4 -pgnout file=test.pgn nodes=true pv=true -epdout file=test.epd -out run";
    transcript.run(&format!("fastchess {two} {DROP_IN} {test} {output}"));
    transcript.files("test.pgn").files("test.epd").files("run");
    transcript.run(&format!("fastchess {three} {DROP_IN} -openings file=book.pgn -rounds 2 -pgnout file=three.pgn"));
    transcript.run("fastchess -config file=config.json -rounds 3").files("three.pgn").check("fastchess");
}

#[test]
fn drop_in_as_cutechess_cli() {
    let mut transcript = Transcript::new();
    let (two, three) = (drop_in_engines(&[90, 30]), drop_in_engines(&[90, 30, 60]));
    let flags = format!("{DROP_IN} -each tc=inf -games 2 -repeat -pgnout games.pgn -epdout games.epd");
    let test = "-openings file=book.epd format=epd -rounds 50 -sprt elo0=0 elo1=150 alpha=0.05 beta=0.05";
    transcript.run(&format!("cutechess-cli {three} {flags} -tournament gauntlet -openings file=book.pgn -rounds 2"));
    transcript.run(&format!("cutechess-cli {two} {flags} {test} -ratinginterval 8"));
    // In this format the width of a time varies, and with it the line breaks between moves.
    let pgn = transcript.sandbox.read("games.pgn");
    let unwrapped = |part: &str| if part.starts_with('[') { part.to_owned() } else { part.replace('\n', " ") };
    let pgn = pgn.split("\n\n").map(unwrapped).collect::<Vec<_>>().join("\n\n");
    transcript.add("games.pgn", pgn).files("games.epd").check("cutechess-cli");
}

#[test]
fn drop_in_with_faults() {
    let mut transcript = Transcript::new();
    for (program, fault) in [("fastchess", "illegal"), ("fastchess", "exit"), ("cutechess-cli", "illegal")] {
        let engines = format!("{} -engine cmd=./mock name=faulty args=fault={fault}", drop_in_engines(&[90]));
        transcript.run(&format!("{program} {engines} {DROP_IN} -each tc=inf -rounds 1 -games 2 -recover"));
    }
    transcript.check("drop-in-with-faults");
}
