//! TOML configuration files, given by `--config`.

use serde_json::json;

use crate::harness::Sandbox;

const CONFIG: &str = r#"
games = 4
nodes = 7
max-moves = 2
book = "one.epd"
out = "run"
preflight = false
option = { Hash = 32 }

[[engine]]
cmd = "../mock"
name = "Jörg"
args = ["log=first.log"]
options = { "Net File" = "a b=c.bin", Flag = true }

[[engine]]
cmd = "../mock"
depth = 3
"#;

fn sandbox_with(config: impl AsRef<[u8]>) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("sub/match.toml", config);
    sandbox.write("sub/one.epd", "4k3/8/8/8/8/8/P7/4K3 w - - 3 15\n");
    sandbox
}

#[test]
fn keys_are_flags_and_paths_are_relative_to_the_file() {
    let sandbox = sandbox_with(CONFIG);
    let summary = sandbox.summary("match --config sub/match.toml");
    assert_eq!((&summary["games"], &summary["limit"]), (&json!(4), &json!("7 nodes vs depth 3")));
    assert_eq!(sandbox.column("sub/run/games.csv", "opening")[0], "4k3/8/8/8/8/8/P7/4K3 w - - 3 15");
    let log = sandbox.read("sub/first.log");
    for line in ["name Hash value 32\n", "name Net File value a b=c.bin\n", "name Flag value true\n", "go nodes 7\n"] {
        assert!(log.contains(line), "{line} is not in {log}");
    }
}

#[test]
fn a_flag_overrides_the_file_and_a_limit_replaces_its_limit() {
    let sandbox = sandbox_with(CONFIG);
    let summary = sandbox.summary("match --config sub/match.toml --games 2 --depth 5 --option Hash=64");
    assert_eq!((&summary["games"], &summary["limit"]), (&json!(2), &json!("depth 5 vs depth 3")));
    assert!(!sandbox.read("sub/first.log").contains("value 32"));
}

#[test]
fn a_file_saved_on_windows_means_the_same() {
    let text = format!("\u{feff}{}", CONFIG.replace('\n', "\r\n"));
    for bytes in [text.clone().into_bytes(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        let summary = sandbox_with(bytes).summary("match --config sub/match.toml");
        assert_eq!((&summary["games"], &summary["engines"][0]["name"]), (&json!(4), &json!("Jörg")));
    }
}

#[test]
fn a_mistake_is_named_with_its_line() {
    for (config, message) in [
        ("games = 4\nnode = 7", "match.toml, line 2: `node` is not a key of `match`; did you mean `nodes`?"),
        ("\n\ntc = \"10x\"", "match.toml, line 3"),
        ("gauntlet = 3", "`gauntlet` takes true or false"),
        ("games = ", "line 1"),
        ("# games = 4", "holds no settings"),
        ("[[engine]]\ncmd = \"x\"\nnmae = \"y\"", "did you mean `name`?"),
    ] {
        sandbox_with(config).run("match --config sub/match.toml").exits(2).says(message);
    }
}

#[test]
fn a_flag_may_require_what_the_file_gives() {
    let sandbox = sandbox_with(format!("resign = \"1:5\"\n{CONFIG}"));
    sandbox.summary("match --config sub/match.toml --resign-two-sided");
    assert!(sandbox.read("sub/run/journal.jsonl").contains(r#""centipawns":5,"two_sided":true"#));
    sandbox.run("match --config sub/match.toml --resign-two-sided --no-resign").exits(2).says("--resign <MOVES:CP>");
    sandbox.run("match ./mock ./mock --resign-two-sided").exits(2).says("--resign <MOVES:CP>");
    let two_sided = sandbox_with(format!("resign = \"1:5\"\nresign-two-sided = true\n{CONFIG}"));
    two_sided.summary("match --config sub/match.toml --no-resign");
    assert!(!two_sided.read("sub/run/journal.jsonl").contains("two_sided"));
}

#[test]
fn another_method_leaves_out_the_keys_of_the_file_s_method() {
    let config = "method = \"classic\"\noffspring = 3\nengine = [\"builtin\"]\nparams = \"p.csv\"\n\
                  nodes = 1\nmax-moves = 1\ngames = 4\npreflight = false";
    for (flags, stored) in [("--method spsa", r#""method":{"spsa""#), ("--method classic", r#""offspring":3"#)] {
        let sandbox = sandbox_with(config);
        sandbox.summary(&format!("tune --config sub/match.toml --param EvalPawnMg --out run {flags}"));
        assert!(sandbox.read("run/journal.jsonl").contains(stored), "{flags}");
    }
    sandbox_with(config).summary("tune --config sub/match.toml --param EvalPawnMg --out run --no-method");
    let contradiction = "tune --config sub/match.toml --param EvalPawnMg --method spsa --offspring 2";
    sandbox_with(config).run(contradiction).exits(2).says("need --method classic");
}

#[test]
fn a_key_of_the_file_can_be_undone() {
    for (flag, games) in [("", 8), ("--gauntlet=false", 12), ("--no-gauntlet", 12)] {
        let sandbox = sandbox_with(format!("gauntlet = true\n{CONFIG}\n[[engine]]\ncmd = \"../mock\""));
        assert_eq!(sandbox.summary(&format!("match --config sub/match.toml {flag}"))["games"], games, "{flag}");
    }
}

#[test]
fn leaving_out_a_key_is_refused_where_it_would_mislead() {
    let sandbox = sandbox_with(CONFIG);
    sandbox.run("match ./mock ./mock --no-book").exits(2).says("no `book` is set");
    sandbox.run("match --config sub/match.toml --no-draw").exits(2).says("no `draw` is set");
    sandbox.run("match --config sub/match.toml --no-preflight").exits(2).says("unexpected argument");
}
