//! `highlander.toml`.

use serde_json::{Value, json};

use super::repository::Repository;
use crate::harness::{HIGHLANDER, Running};

const PROJECT: &str = r#"
build = "make EXE={out} # shared"

[match]
games = 6
nodes = 3
max-moves = 2
book = "books/own.epd"
resign = "2:500"
resign-two-sided = true
option = { Hash = 2, Inert = 2, P = 2 }

[sprt]
stages = "nodes=1,nodes=2"
stage-option = ["2:Hash=64"]
max-moves = 2

[tune]
build = "make EXE={out} # tunable"
nodes = 1
max-moves = 2
games = 8

[[tune.param]]
name = "P"
"#;

fn with_project() -> Option<Repository> {
    let repository = Repository::new()?;
    repository.write("highlander.toml", PROJECT);
    repository.write_book("books/own.epd", 20);
    Some(repository)
}

fn build_of(summary: &Value) -> &str {
    summary["engines"][0]["build"].as_str().unwrap()
}

#[test]
fn flags_outrank_a_configuration_which_outranks_the_project_file() {
    let Some(repository) = with_project() else { return };
    let mut in_subfolder = repository.command(HIGHLANDER, "match git:patch git:main --json");
    let played = Running::of(in_subfolder.current_dir(repository.path("books"))).wait().exits(0);
    let played = played.says("Taking defaults from").says("highlander.toml").json();
    assert_eq!((&played["games"], &played["book"]["name"]), (&json!(6), &json!("own.epd")));
    assert!(build_of(&played).ends_with("shared"));

    let config = "engine = ['git:patch', 'git:main']\ngames = 4\ndepth = 2\nresign-two-sided = false\n\
                  option = { Inert = 3, P = 3 }";
    repository.write("config.toml", config);
    let played = repository.summary("match --config config.toml --games 2 --option P=4 --no-book");
    assert_eq!([&played["games"], &played["limit"]], [&json!(2), &json!("depth 2")]);
    assert_eq!(played["engines"][1]["options"], json!({"Hash": "2", "Inert": "3", "P": "4"}));
    assert_eq!(
        [&played["book"]["path"], &played["adjudication"]["resign"]["two_sided"]],
        [&json!(null), &json!(false)]
    );
}

#[test]
fn each_command_has_its_own_table_and_plain_binaries_have_none() {
    let Some(repository) = with_project() else { return };
    let tuned = repository.summary("tune git:patch");
    assert!(build_of(&tuned).ends_with("tunable") && tuned["start"] == json!({"P": 0}), "{tuned}");
    assert_eq!(repository.summary("tune git:patch --param Inert")["start"], json!({"Inert": 5}));
    let single = repository.run("sprt git:patch git:main --nodes 5 --games 2 --json").exits(4).json();
    assert_eq!((&single["limit"], single.get("stages")), (&json!("5 nodes"), None));

    repository.write("highlander.toml", "not even TOML");
    repository.play("./mock ./mock").exits(0);
}

#[test]
fn a_mistake_in_the_project_file_is_named_with_its_line() {
    let Some(repository) = Repository::new() else { return };
    for (content, complaint) in [
        ("[match]\n\ngame = 4", "line 3: `game` is not a key of `match`; did you mean `games`?"),
        ("[match]\ngames = 'many'", "line 2: invalid value 'many'"),
        ("[Match]\ngames = 4", "line 1: `Match` cannot stand here; did you mean `match`?"),
        ("games = 4", "line 1: `games` cannot stand here; put a command's keys below a line such as [match]"),
        ("[match]\nrepo = '..'", "line 2: give `repo` on the command line"),
        ("[match", "line 1"),
    ] {
        repository.write("highlander.toml", content);
        repository.refuses("git:patch git:main").says("highlander.toml").says(complaint);
    }
    repository.write("highlander.toml", "\u{feff}# Nothing yet.\r\n");
    repository.play("git:patch git:main").exits(0);
}
