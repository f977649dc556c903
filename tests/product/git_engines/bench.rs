//! The bench check, and the warnings about what a test compares.

use serde_json::json;

use super::repository::Repository;

#[test]
fn a_wrong_bench_is_refused_with_both_numbers_until_the_message_is_mended() {
    let Some(repository) = Repository::new() else { return };
    repository.git("commit -q --amend -m 'Play well' -m 'bench 1999'");
    repository.refuses("git:patch git:main").says("counts 2000 nodes, but its commit message says 1999");
    assert_eq!(repository.first_engine("git:patch git:main --bench off").get("bench"), None);
    repository.git("commit -q --amend -m 'Play well' -m 'bench 2000'");
    let engine =
        repository.play("git:patch git:main").exits(0).says("2000 as stated     2.5M").json()["engines"][0].clone();
    assert_eq!((&engine["bench"], &engine["bench_nps"], repository.builds()), (&json!(2000), &json!(2_500_000), 2));
}

#[test]
fn an_engine_needs_a_bench_only_if_its_message_gives_one() {
    let Some(repository) = Repository::new() else { return };
    let without_bench = format!("--build 'ln -s {} {{out}}'", repository.path("mock").display());
    repository
        .refuses(&format!("git:patch ./mock {without_bench}"))
        .says("printed no count of nodes")
        .says("--bench off");
    repository.set_bench("", "abort(), 0");
    repository.commit("Crash\n\nBench: 1");
    repository.refuses("git:patch ./mock").says("SIGABRT");
    repository.commit("Say nothing of a bench");
    for flags in ["", &without_bench] {
        assert_eq!(repository.first_engine(&format!("git:patch ./mock {flags}")).get("bench"), None);
    }
}

#[test]
fn a_test_warns_of_an_outdated_patch_and_of_equal_benches_without_a_clock() {
    let Some(repository) = Repository::new() else { return };
    let warnings = |arguments: &str| {
        let summary = repository.run(&format!("sprt {arguments} --max-moves 2 --games 2 --json")).exits(4).json();
        summary["warnings"].to_string()
    };
    assert_eq!(warnings("git:patch git:main --nodes 1"), "[]");
    assert!(warnings("git:main git:patch --nodes 1").contains("`patch` has 1 commit that `main` lacks"));
    repository.set_bench("", "1000");
    repository.commit("Only be faster");
    assert!(warnings("git:patch git:main --depth 2").contains("are equal, at 1000 nodes"));
    assert_eq!(warnings("git:patch git:main --tc 60+1"), "[]");
    assert_eq!(warnings("--engine git:patch option.P=3 --engine git:main --nodes 1"), "[]");
}
