//! What the summary, the page and the block for a commit message say of two commits.

use serde_json::json;

use super::repository::Repository;

#[test]
fn a_staged_test_of_a_branch_ends_in_a_commit_message_that_checks_out() {
    let Some(repository) = Repository::new() else { return };
    let flags =
        "--stages nodes=1,nodes=2 --stage-option 2:Hash=64 --bounds 0,100 --resign 2:500 --max-moves 30 --seed 3";
    let summary = repository.summary(&format!("sprt git:patch git:main {flags} --out run"));
    for (engine, name, subject) in [(0, "patch", "Play well"), (1, "main", "The base")] {
        let engine = &summary["engines"][engine];
        assert_eq!([&engine["ref"], &engine["subject"]], [name, subject]);
        assert_eq!(engine["commit"], json!(repository.git(&format!("rev-parse {name}"))));
    }
    let page = repository.read("run/report.html");
    let (differences, shared) = page.split_once("How the engines differ").unwrap().1.split_once("What played").unwrap();
    assert!(["Play well", "The base", "2000 nodes, 2.5M a second"].iter().all(|it| differences.contains(it)));
    assert!(!differences.contains("Hash") && shared.contains("Option Hash in stage 2</dt><dd>64<"), "{page}");

    let block = repository.run("report run --commit").exits(0).stdout;
    let paragraph = |stage: usize, conditions: &str| {
        let stage = &summary["stages"][stage];
        let (first, figure) = (&stage["engines"][0], |key: &str| stage[key].as_f64().unwrap());
        format!(
            "Elo   | {:.2} +- {:.2} (95%)\nSPRT  | {conditions}\nLLR   | {:.2} (-2.94, 2.94) [0.00, 100.00]\n\
             Games | N: {} W: {} L: {} D: {}\nPenta | {}\nBook  | default.epd\n\n",
            figure("elo"),
            figure("elo_error"),
            stage["sprt"]["llr"].as_f64().unwrap(),
            stage["games"],
            first["wins"],
            first["losses"],
            first["draws"],
            stage["pairs"].to_string().replace(',', ", ")
        )
    };
    let stages = paragraph(0, "1 nodes Threads=1 Hash=16MB") + &paragraph(1, "2 nodes Threads=1 Hash=64MB");
    assert_eq!(block, stages + "Bench: 2000\n");
    repository.commit(&format!("Play well\n\n{block}"));
    repository.play("git:patch ./mock").exits(0).says("2000 as stated");
}
