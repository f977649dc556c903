//! What the terminal, the files and the other commands show of many patches.

use serde_json::json;

use super::test_of_four;
use crate::harness::{SHORT_GAMES, Sandbox, mock};

#[test]
fn every_report_has_the_figures_of_the_summary() {
    let sandbox = Sandbox::new();
    let printed = sandbox.run(&test_of_four("--out runs/a")).exits(0).says("has passed, with").stdout;
    let (summary, page) = (sandbox.json("runs/a/summary.json"), sandbox.read("runs/a/report.html"));
    let rows = sandbox.csv("runs/a/patches.csv");
    for (patch, row) in summary["patches"].as_array().unwrap().iter().zip(&rows) {
        let line = printed.lines().find(|line| line.starts_with(&format!("{} ", row["name"]))).unwrap();
        for (figure, cell) in [(&patch["elo"], "elo"), (&patch["sprt"]["llr"], "llr"), (&patch["games"], "games")] {
            let text = figure.as_u64().map_or_else(|| format!("{:.2}", figure.as_f64().unwrap()), |it| it.to_string());
            assert!(line.contains(&text) && page.contains(&text), "{text} in {line}");
            assert!((row[cell].parse::<f64>().unwrap() - figure.as_f64().unwrap()).abs() < 0.001);
        }
        assert!(line.contains(patch["state"].as_str().unwrap()) && patch["sprt"]["verdict"] == row["verdict"]);
    }
    assert_eq!((&*rows[4]["name"], &*rows[4]["confirmed"]), ("base+W[0][0]=35+W[0][4]=35", "true"));
    assert_eq!(rows[5]["games_saved"], summary["games_saved"].to_string());
    assert!([&printed, &page].iter().all(|it| it.contains("As an estimate") && it.contains("passed, confirmed")));

    let games = summary["confirmation"]["games"].clone();
    let block = sandbox.run("report runs/a --commit").exits(0).prints(&format!("Games | N: {games} ")).stdout;
    assert_eq!(block.lines().filter(|line| line.starts_with("Patch | W[0][")).count(), 2);
    sandbox.run("list runs").exits(0).prints("sprt: 4 patches of base").prints("passed (H1)");
    sandbox.run("report runs/a --out again").exits(0);
    for file in ["games.pgn", "games.csv", "patches.csv"] {
        assert_eq!(sandbox.read(&format!("again/{file}")), sandbox.read(&format!("runs/a/{file}")));
    }
    sandbox.run("report runs/a --anchor base=0").exits(2).says("has no ratings");
}

#[test]
fn only_one_patch_or_a_confirmation_has_a_block_for_a_commit() {
    let sandbox = Sandbox::new();
    sandbox.summary(&test_of_four("--confirm off --out unconfirmed"));
    sandbox.run("report unconfirmed --commit").exits(2).says("has no confirmation");
    sandbox.run("report unconfirmed").exits(0).prints("Passed, without a confirmation");
    let engine = mock("base", "best-p=100");
    sandbox.summary(&format!("sprt {engine} --patch P=90 {SHORT_GAMES} --bounds 0,100 --out one"));
    sandbox.run("report one --commit").exits(0).prints("Patch | P=90\n\nElo   | ");
    sandbox.summary("match ./mock ./mock --nodes 1 --max-moves 1 --games 2 --out match");
    sandbox.run("report one match").exits(0).says("skipped a run of many patches");
}

/// The rounds of a screen follow from its records by rules, which must therefore stay as they are.
#[test]
fn a_stored_screen_has_its_result() {
    let sandbox = Sandbox::new();
    sandbox.unpack_stored_run("2/screen");
    sandbox.run("resume run").exits(0);
    assert_eq!(sandbox.read("run/patches.csv"), sandbox.read("patches.csv"));
}

#[cfg(target_os = "linux")]
#[test]
fn the_page_fits_a_phone_and_keeps_a_patch_as_text() {
    let Some(mut browser) = crate::browser::Browser::start() else { return };
    let sandbox = Sandbox::new();
    sandbox.summary(&test_of_four("--patch 'Net File=<img src=x>' --patch P=60 --patch W[0][0]=-9 --out run"));
    for width in [390, 1280] {
        browser.set_screen(width, "light");
        browser.open(&format!("file://{}", sandbox.path("run/report.html").display()));
        browser.screenshot(&format!("patches-{width}"));
        assert!(browser.text_of("document.body.innerText").contains("Net File=<img src=x>"));
        assert_eq!(
            browser.evaluate("[document.images.length, document.body.scrollWidth > screen.width]"),
            json!([0, false])
        );
    }
}
