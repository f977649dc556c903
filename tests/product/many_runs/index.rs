//! The index page that `report` writes for a folder of runs.

use percent_encoding::percent_decode_str;
use regex::Regex;

use super::{SHORT_MATCH, killed_run};
use crate::harness::Sandbox;

/// Follows every link of the index in `folder`, and returns the files' texts.
fn linked_files(sandbox: &Sandbox, folder: &str) -> Vec<String> {
    let (page, link) =
        (sandbox.read(&format!("{folder}/index.html")), Regex::new(r#"<a [^>]*href="([^"]*)""#).unwrap());
    let read = |path: &str| sandbox.read(&format!("{folder}/{}", percent_decode_str(path).decode_utf8().unwrap()));
    link.captures_iter(&page).map(|found| read(&found[1])).collect()
}

#[test]
fn every_link_leads_to_a_file_that_is_up_to_date_wherever_the_index_is_written() {
    let sandbox = Sandbox::new();
    killed_run(&sandbox, "runs/killed");
    sandbox.summary(&format!("{SHORT_MATCH} --out 'runs/a b#%{}/c'", if cfg!(unix) { "?:" } else { "" }));
    sandbox.summary(&format!("{SHORT_MATCH} --out runs/bare"));
    ["report.html", "games.csv", "games.pgn"].iter().for_each(|file| sandbox.remove(&format!("runs/bare/{file}")));
    sandbox.write("runs/broken/journal.jsonl", "nonsense\n");

    sandbox.run("report runs").exits(0).says("Report: runs/index.html").prints("killed").prints("damaged");
    let files = linked_files(&sandbox, "runs");
    assert_eq!(files.len(), 9);
    assert!(files[6].contains("status killed") && sandbox.read("runs/index.html").contains("damaged at line 1"));
    assert_eq!(sandbox.summary("report runs --out site/pages").as_array().unwrap().len(), 4);
    assert_eq!(linked_files(&sandbox, "site/pages"), files);
}

#[test]
fn an_index_replaces_only_an_earlier_one() {
    let sandbox = Sandbox::new();
    sandbox.summary(&format!("{SHORT_MATCH} --out runs/one"));
    sandbox.write("runs/index.html", "mine");
    sandbox.run("report runs").exits(2).says("would overwrite");
    sandbox.run("report runs --out runs/one").exits(2).says("holds a run");
    sandbox.run("report runs --commit").exits(2).says("one run");
    assert_eq!(sandbox.read("runs/index.html"), "mine");
    sandbox.remove("runs/index.html");

    sandbox.run("report runs").exits(0);
    assert_eq!(sandbox.run("report runs --quiet").exits(0).stderr, "");
    sandbox.write("runs/index.html", "edited");
    sandbox.run("report runs").exits(0).says("is kept as runs/index.kept-1.html");
    assert!(sandbox.read("runs/index.kept-1.html") == "edited" && sandbox.read("runs/index.html").contains("1 run"));
}
