//! `texel` and `train`, from their input files to an engine that plays with the result.

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use crate::bundled_engine::Engine;
use crate::harness::{HIGHLANDER, Running, Sandbox, test_data};
use crate::samples::lichess;

const QUEEN_UP: &str = "rnb1kbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";

/// A sandbox that holds `run`, a short match of the bundled engine.
fn with_run() -> Sandbox {
    static GAMES: LazyLock<String> = LazyLock::new(|| {
        let sandbox = Sandbox::new();
        let engines = "--engine cmd=builtin name=a nodes=30 --engine cmd=builtin name=b nodes=40";
        sandbox.summary(&format!("match {engines} --games 24 --max-moves 50 --seed 1 --out run"));
        sandbox.read("run/games.pgn")
    });
    let sandbox = Sandbox::new();
    sandbox.write("run/games.pgn", &*GAMES);
    sandbox
}

fn centipawns_with(option: &str, file: &Path) -> i32 {
    let mut engine = Engine::start();
    engine.set(option, file.display());
    engine.search(QUEEN_UP, "depth 1").score["cp ".len()..].parse().unwrap()
}

#[test]
fn texel_fits_a_run_and_both_the_engine_and_tune_take_the_result() {
    let sandbox = with_run();
    let fit = sandbox.summary("texel run --score-weight 1 --epochs 3");
    assert!(fit["held_out_loss"].as_f64().unwrap() < fit["start_held_out_loss"].as_f64().unwrap(), "{fit}");
    assert!(centipawns_with("Weights", &sandbox.path("weights.toml")) > 500);

    let tune = "tune builtin --params weights.toml --option Weights=weights.toml --preflight off";
    let tuned = sandbox.summary(&format!("{tune} --nodes 10 --games 4 --max-moves 5 --verify 0 --out tuned"));
    let file: toml::Value = toml::from_str(&sandbox.read("weights.toml")).unwrap();
    for weight in file["param"].as_array().unwrap() {
        assert_eq!(tuned["start"][weight["name"].as_str().unwrap()].as_i64(), weight["start"].as_integer());
    }
    assert!(centipawns_with("Weights", &sandbox.path("tuned/best.toml")) > 500);
}

#[test]
fn train_learns_a_run_and_the_engine_takes_the_result() {
    let sandbox = with_run();
    sandbox.summary("train run --epochs 3");
    assert!(centipawns_with("EvalFile", &sandbox.path("trained.net")) > 100);
}

#[test]
fn train_goes_on_from_a_net_of_any_shape_and_of_the_first_release() {
    let sandbox = with_run();
    let error = |flags: &str| sandbox.summary(&format!("train run {flags}"))["held_out_error"].as_f64().unwrap();
    let wide = error("--epochs 2 --hidden 128 --out wide.net");
    assert_eq!(error("--epochs 1 --from wide.net --rate 1e-9 --out same.net"), wide);
    assert!(sandbox.bytes("same.net") == sandbox.bytes("wide.net"));
    assert!(error("--epochs 2 --from wide.net --out further.net") < wide);

    sandbox.write("first.net", fs::read(test_data("stored_nets/1.net")).unwrap());
    error("--epochs 1 --from first.net --rate 1e-9 --out second.net");
    // This is the score that the first release finds with this net.
    assert_eq!(["first.net", "second.net"].map(|net| centipawns_with("EvalFile", &sandbox.path(net))), [727; 2]);
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let sandbox = with_run();
    for command in ["texel", "train"] {
        let [one, three] = ["1", "3"].map(|threads| {
            let mut fit = sandbox.command(HIGHLANDER, &format!("{command} run --epochs 1 --out {command}{threads}"));
            Running::of(fit.env("RAYON_NUM_THREADS", threads)).wait().exits(0);
            fs::read(sandbox.path(&format!("{command}{threads}"))).unwrap()
        });
        assert!(one == three, "{command}");
    }
}

#[test]
fn packed_lichess_games_give_the_same_fit_as_plain_ones() {
    let sandbox = Sandbox::new();
    let fit = |name: &str, content: Vec<u8>| {
        sandbox.write(name, content);
        let finished =
            sandbox.run(&format!("texel {name} --score-weight 1 --epochs 1 --out {name}.toml --json")).exits(0);
        assert!(!finished.stderr.contains("skipped"), "{}", finished.stderr);
        ["positions", "start_held_out_loss", "held_out_loss"].map(|key| finished.json()[key].as_f64().unwrap())
    };
    let plain = fit("plain.pgn", lichess::plain_pgn().into());
    assert!(plain[0] > 1000.0, "{plain:?}");
    assert_eq!(fit("database.pgn.gz", lichess::gzipped_database()), plain);
    assert_eq!(fit("export.pgn.zst", lichess::zstd_user_export()), plain);
    let epd = lichess::labelled_epd();
    assert_eq!(fit("labelled.epd", epd.clone().into())[0], epd.lines().count() as f64);
    for name in ["database.pgn.gz", "export.pgn.zst", "labelled.epd"] {
        let capped = format!("texel {name} --score-weight 1 --positions 1000 --epochs 1 --out capped-{name}.toml");
        sandbox.run(&capped).exits(0).says("Read 1000 positions");
    }
}

#[test]
fn bad_input_is_refused_and_leaves_no_file() {
    let sandbox = Sandbox::new();
    sandbox.write("bare.epd", "7k/8/8/8/8/8/P7/K7 w - -\n");
    sandbox.write("one.pgn", "[Result \"1-0\"]\n\n1. e4 e5 1-0\n");
    let files = || fs::read_dir(sandbox.path("")).unwrap().count();
    let before = files();
    for (command, complaint) in [
        ("texel missing.epd", "missing.epd"),
        ("texel .", "has no games.pgn"),
        ("texel bare.epd", "bare.epd, line 1: neither a result nor a score"),
        ("texel one.pgn", "too few games"),
        ("train one.pgn", "no quiet position with a score"),
        ("texel one.pgn --start one.pgn", "not a weights file"),
        ("train one.pgn --out bare.epd", "exists already"),
        ("train one.pgn --out nowhere/net", "does not exist"),
        ("train one.pgn --from one.pgn", "not a Highlander net"),
        ("train one.pgn --from builtin --hidden 64", "cannot be used with"),
        ("train one.pgn --hidden 100", "a multiple of 64"),
        ("train one.pgn --rate nan", "above 0"),
        ("train one.pgn --score-weight 2", "from 0 to 1"),
    ] {
        sandbox.run(command).exits(2).says(complaint);
    }
    assert_eq!(files(), before);
}

#[cfg(target_os = "linux")]
#[test]
fn positions_that_do_not_fit_in_memory_are_refused_with_a_number_that_does() {
    let sandbox = Sandbox::new();
    let epd = lichess::labelled_epd();
    sandbox.write("many.epd", epd.repeat(200_000 / epd.lines().count()));
    let capped = |megabytes: u32, arguments: &str| {
        let line = format!("ulimit -v {}; exec \"$0\" {arguments} --score-weight 1 --epochs 1", megabytes << 10);
        let mut command = sandbox.command("sh", "-c");
        Running::of(command.args([&line, HIGHLANDER]).env("RAYON_NUM_THREADS", "2")).wait()
    };
    // The program's own size depends on its build, so the cap is the first at which the advice is a number.
    let advice = |command: &str| {
        let mut refusals = (20..400).step_by(2).map(|cap| (cap, capped(cap, &format!("{command} many.epd"))));
        let (cap, refusal) = refusals.find(|(_, it)| it.code == Some(0) || it.stderr.contains("do not fit")).unwrap();
        let refusal = refusal.exits(2).says("do not fit in memory: give --positions ");
        (cap, refusal.stderr.split("--positions ").nth(1).unwrap().split(',').next().unwrap().to_owned())
    };
    for command in ["texel", "train"] {
        let (cap, positions) = advice(command);
        let fit = capped(cap, &format!("{command} many.epd --positions {positions}"));
        fit.exits(0).says(&format!("Read {positions} positions"));
    }
}
