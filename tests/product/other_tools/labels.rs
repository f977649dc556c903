//! Scores and results in other tools' forms, as `texel` learns from them.

use super::saved_forms;
use crate::harness::{Finished, Sandbox};

const KNIGHT_UP: &str = "4k3/p7/8/8/8/8/P7/1N2K3";

fn texel(sandbox: &Sandbox, name: &str, text: &str, score_weight: f32) -> Finished {
    sandbox.write(name, text);
    let _ = std::fs::remove_file(sandbox.path("weights.toml"));
    sandbox.run(&format!("texel {name} --epochs 1 --score-weight {score_weight} --json"))
}

/// Games in which White is a knight up, with these comments on each side's move.
fn games(white: &str, black: &str) -> String {
    let tags = format!("[White \"a\"]\n[Black \"b\"]\n[Result \"1-0\"]\n[FEN \"{KNIGHT_UP} w - - 0 1\"]");
    format!("{tags}\n\n1. a3 {{{white}}} a6 {{{black}}} 1-0\n\n").repeat(20)
}

/// Positions in which White is a knight up and wins two games of three, with these labels for each side to move.
fn positions([white, black]: [&str; 2], draw: [&str; 2]) -> String {
    let two = |[white, black]: [&str; 2]| format!("{KNIGHT_UP} w - - 0 1{white}\n{KNIGHT_UP} b - - 0 1{black}\n");
    (two([white, black]).repeat(2) + &two(draw)).repeat(20)
}

#[test]
fn each_manager_s_comment_is_three_pawns_at_depth_twenty() {
    let sandbox = Sandbox::new();
    texel(&sandbox, "games.pgn", &games("+3.00/20 0.5s", "-3.00/20 0.5s"), 1.0).exits(0);
    let expected = sandbox.read("weights.toml");
    let tcec = "d=20, sd=31, mt=500, n=90000, wv=3.00,";
    for (white, black) in [
        ("+3.00 20/31 500 90000", "-3.00 20/31 500 90000"),
        ("300/20 500ms", "-300/20 500ms"),
        (tcec, tcec),
        ("3.00/20 5", "3.00/20 5"),
        ("+3,00/20 0,5", "-3,00/20 0,5"),
        ("3/20", "-3/20"),
    ] {
        texel(&sandbox, "games.pgn", &games(white, black), 1.0).exits(0);
        assert_eq!(sandbox.read("weights.toml"), expected, "{white}");
        assert_eq!(sandbox.summary("report games.pgn")["engines"][1]["mean_depth"], 20.0, "{white}");
    }
    texel(&sandbox, "games.pgn", &games("3.00/20 5", "3.00/20 5"), 1.0).says("from line 1 on, scores are for White");
}

#[test]
fn each_tool_s_labels_give_the_same_fit_however_they_are_saved() {
    let sandbox = Sandbox::new();
    let forms = [
        positions([" | 300 | 1.0"; 2], [" | 300 | 0.5"; 2]),
        positions([",300,2", ",-300,0"], [",300,1", ",-300,1"]),
        positions([" [1.0] 300"; 2], [" [0.5] 300"; 2]),
        positions(["|300|White"; 2], ["|300|Draw"; 2]),
        positions([" c9 \"1-0\"; ce 300;", " c9 \"1-0\"; ce -300;"], [" c9 \"1/2\"; ce 300;", " c9 \"1/2\"; ce -300;"]),
    ];
    texel(&sandbox, "data.txt", &forms[0], 0.5).exits(0);
    let expected = sandbox.read("weights.toml");
    for (form, text) in forms.iter().flat_map(|text| saved_forms(text)) {
        assert_eq!(texel(&sandbox, "data.txt", &text, 0.5).exits(0).json()["positions"], 120);
        assert_eq!(sandbox.read("weights.toml"), expected, "{form}: {text}");
    }
}

#[test]
fn what_is_skipped_is_counted_and_labels_that_say_nothing_are_refused() {
    let sandbox = Sandbox::new();
    let odd = format!("{KNIGHT_UP} w - - 0 1 [7]\n{KNIGHT_UP} w - - ce 5;\n");
    let finished = texel(&sandbox, "data.txt", &(odd + &positions([" [1.0]"; 2], [" [0.5]"; 2])), 0.0).exits(0);
    finished.says("data.txt, line 1: 7 is no result").says("Skipped 1 position(s) without").says("data.txt, line 2");

    texel(&sandbox, "games.pgn", &games("0.00/20", "0.00/20"), 1.0).exits(2).says("at its ceiling");
    texel(&sandbox, "games.pgn", &games("-3.00/20", "+3.00/20"), 1.0).exits(2).says("favour the side that is behind");
    assert!(!sandbox.path("weights.toml").exists());
}
