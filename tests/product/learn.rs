//! `texel` and `train`, from their input files to an engine that plays with the result.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};
use std::sync::LazyLock;

use serde_json::Value;
use tempfile::TempDir;

use crate::engine::Engine;

const QUEEN_UP: &str = "rnb1kbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";

fn highlander(folder: &Path, command: &str, threads: &str) -> Output {
    let mut program = Command::new(env!("CARGO_BIN_EXE_highlander"));
    program.current_dir(folder).env("RAYON_NUM_THREADS", threads).args(command.split(' ')).output().unwrap()
}

fn summary(folder: &Path, command: &str) -> Value {
    let output = highlander(folder, &format!("{command} --json"), "2");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

/// A folder that holds `run`, a short match of the bundled engine.
fn with_run() -> TempDir {
    static GAMES: LazyLock<Vec<u8>> = LazyLock::new(|| {
        let folder = TempDir::new().unwrap();
        let engines = "--engine cmd=builtin name=a nodes=30 --engine cmd=builtin name=b nodes=40";
        summary(folder.path(), &format!("match {engines} --games 24 --max-moves 50 --seed 1 --out run"));
        fs::read(folder.path().join("run/games.pgn")).unwrap()
    });
    let folder = TempDir::new().unwrap();
    fs::create_dir(folder.path().join("run")).unwrap();
    fs::write(folder.path().join("run/games.pgn"), &*GAMES).unwrap();
    folder
}

fn centipawns_with(option: &str, file: &Path) -> i32 {
    let mut engine = Engine::start();
    engine.set(option, file.display());
    engine.search(QUEEN_UP, "depth 1").score["cp ".len()..].parse().unwrap()
}

#[test]
fn texel_fits_a_run_and_both_the_engine_and_tune_take_the_result() {
    let folder = with_run();
    let fit = summary(folder.path(), "texel run --score-weight 1 --epochs 3");
    assert!(fit["held_out_loss"].as_f64() < fit["start_held_out_loss"].as_f64(), "{fit}");
    assert!(centipawns_with("Weights", &folder.path().join("weights.toml")) > 500);

    let tune = "tune builtin --params weights.toml --option Weights=weights.toml --preflight off";
    let tuned = summary(folder.path(), &format!("{tune} --nodes 10 --games 4 --max-moves 5 --verify 0 --out tuned"));
    let file: toml::Value = toml::from_str(&fs::read_to_string(folder.path().join("weights.toml")).unwrap()).unwrap();
    for weight in file["param"].as_array().unwrap() {
        assert_eq!(tuned["start"][weight["name"].as_str().unwrap()].as_i64(), weight["start"].as_integer());
    }
    assert!(centipawns_with("Weights", &folder.path().join("tuned/best.toml")) > 500);
}

#[test]
fn train_learns_a_run_and_the_engine_takes_the_result() {
    let folder = with_run();
    summary(folder.path(), "train run --epochs 3");
    assert!(centipawns_with("EvalFile", &folder.path().join("trained.net")) > 100);
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let folder = with_run();
    for command in ["texel", "train"] {
        let [one, three] = ["1", "3"].map(|threads| {
            highlander(folder.path(), &format!("{command} run --epochs 1 --out {command}{threads}"), threads);
            fs::read(folder.path().join(format!("{command}{threads}"))).unwrap()
        });
        assert!(one == three, "{command}");
    }
}

#[test]
fn packed_lichess_games_are_read_without_a_fault() {
    let data = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/data/lichess");
    if !data.exists() {
        return eprintln!("skipped: {} is absent", data.display());
    }
    let folder = TempDir::new().unwrap();
    for name in ["rated-2021-06.pgn.gz", "user-export-2024.pgn.zst", "quiet.epd"] {
        fs::copy(data.join(name), folder.path().join(name)).unwrap();
        let command = format!("texel {name} --score-weight 1 --positions 3000 --epochs 1 --out {name}.toml");
        let messages = String::from_utf8(highlander(folder.path(), &command, "2").stderr).unwrap();
        assert!(messages.contains("Read 3000 positions") && !messages.contains("skipped"), "{messages}");
    }
}

#[test]
fn bad_input_is_refused_and_leaves_no_file() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("bare.epd"), "7k/8/8/8/8/8/P7/K7 w - -\n").unwrap();
    fs::write(folder.path().join("one.pgn"), "[Result \"1-0\"]\n\n1. e4 e5 1-0\n").unwrap();
    for (command, complaint) in [
        ("texel missing.epd", "missing.epd"),
        ("texel .", "has no games.pgn"),
        ("texel bare.epd", "bare.epd, line 1: neither a result nor a score"),
        ("texel one.pgn", "too few games"),
        ("train one.pgn", "no quiet position with a score"),
        ("texel one.pgn --start one.pgn", "not a weights file"),
        ("train one.pgn --out bare.epd", "exists already"),
        ("train one.pgn --out nowhere/net", "cannot write"),
        ("train one.pgn --score-weight 2", "from 0 to 1"),
    ] {
        let output = highlander(folder.path(), command, "2");
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && message.contains(complaint), "{command}: {message}");
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
}
