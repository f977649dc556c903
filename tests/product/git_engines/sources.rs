//! What goes into a commit's copy: submodules, ignored files and the working tree's changes.

use serde_json::json;

use super::repository::Repository;
use crate::harness::{SHORT_GAMES, Sandbox};

/// Gives `patch` a submodule `lib`, with the submodule `inner`, whose header holds a bench of 7.
fn add_submodules(repository: &Repository) -> Sandbox {
    let remotes = Sandbox::new();
    let (folder, add) = (remotes.path("").display().to_string(), "git -c protocol.file.allow=always submodule -q");
    let script = format!(
        "set -e; git init -q {folder}/inner; git init -q {folder}/lib
        (cd {folder}/inner; echo '#define EXTRA 7' > extra.h; git add -A; git commit -qm Inner)
        (cd {folder}/lib; {add} add ../inner; git commit -qm Lib)
        {add} add {folder}/lib; {add} update --init --recursive"
    );
    repository.shell(&script).exits(0);
    repository.set_bench("#include \"lib/inner/extra.h\"", "EXTRA");
    repository.commit("Use a library\n\nBench: 7");
    remotes
}

#[test]
fn submodules_come_from_the_checkout_at_the_commit_that_is_recorded() {
    let Some(repository) = Repository::new() else { return };
    drop(add_submodules(&repository));
    repository.shell("cd lib/inner && echo '#define EXTRA 8' > extra.h && git commit -qam Later").exits(0);
    repository.git("config submodule.recurse true");
    assert_eq!(repository.first_engine("git:patch ./mock")["bench"], 7);
    assert_eq!(repository.first_engine("git:. ./mock")["bench"], 8);
    assert_eq!(repository.read("lib/inner/extra.h"), "#define EXTRA 8\n");
}

#[test]
fn a_shallow_clone_fetches_the_submodules_that_it_lacks() {
    let Some(repository) = Repository::new() else { return };
    let remotes = add_submodules(&repository);
    let clone = remotes.path("clone").display().to_string();
    repository.git(&format!("clone -q --depth 1 file://{} {clone}", repository.path("").display()));
    assert_eq!(repository.first_engine(&format!("git:patch ./mock --repo {clone}"))["bench"], 7);
    assert!(!remotes.path("clone/.git/modules").exists());
    remotes.shell("rm -rf lib").exits(0);
    repository.refuses(&format!("git:patch ./mock --repo {clone} --build-dir .")).says("the submodule `lib`");
}

#[test]
fn a_bare_repository_a_partial_clone_and_a_sparse_worktree_give_the_whole_commit() {
    let Some(repository) = Repository::new() else { return };
    repository.git("config uploadpack.allowFilter true && git tag v1 main");
    let other = Sandbox::new();
    let (here, there) = (repository.path("").display().to_string(), other.path("repo").display().to_string());
    for make in [
        format!("clone -q --bare . {there}"),
        format!("clone -q --filter=blob:none file://{here} {there} && git -C {there} branch -q main origin/main"),
        format!("worktree add -q --detach {there} && git -C {there} sparse-checkout set --no-cone /nothing"),
    ] {
        repository.shell(&format!("rm -rf cache {there}; git {make}")).exits(0);
        let build = "--build '[ $(git describe --tags --dirty) = v1 ] && make EXE={out}'";
        assert_eq!(
            repository.first_engine(&format!("git:main ./mock --repo {there} {build}"))["bench"],
            1000,
            "{make}"
        );
    }
}

#[test]
fn an_ignored_net_is_copied_only_on_request_and_never_over_a_commits_own() {
    let Some(repository) = Repository::new() else { return };
    repository.set_bench("#include \"nets/big.net\"", "EXTRA");
    repository.commit("Use a net");
    repository.write("nets/big.net", "#define EXTRA 5\n");
    repository.refuses("git:patch ./mock").says("big.net");
    repository.refuses("git:patch ./mock --build-with '*.nnue'").says("`*.nnue` matches no file");
    assert_eq!(repository.first_engine("git:patch ./mock --build-with '*.net'")["bench"], 5);
    repository.git("checkout -qb own-net && git add -f nets && git commit -qm 'Commit the net'");
    repository.write("nets/big.net", "#define EXTRA 6\n");
    let played = repository.play("git:patch git:own-net --build-with nets/big.net").exits(0).json();
    assert_eq!([&played["engines"][0]["bench"], &played["engines"][1]["bench"]], [6, 5]);
}

#[test]
fn the_working_tree_is_built_as_it_stands_without_the_runs_in_it() {
    let Some(repository) = Repository::new() else { return };
    let clean = repository.play("git:. git:patch").exits(0).says("2000 as stated").json();
    assert_eq!((&clean["engines"][0]["name"], repository.builds()), (&json!("working-tree"), 1));

    repository.write("old/gone.h", "");
    repository.commit("Add a file\n\nBench: 2000");
    repository.shell("rm -r old; echo '#define EXTRA 9' > 'new file.h'; git init -q other-clone").exits(0);
    repository.set_bench("#include \"new file.h\"\n#if __has_include(\"old/gone.h\")\n#error stale\n#endif", "EXTRA");
    let changed = repository.first_engine("git:. ./mock");
    assert_eq!(changed["uncommitted_files"], json!(["new file.h", "old/gone.h", "settings.h"]));
    assert_eq!((&changed["bench"], repository.builds()), (&json!(9), 2));
    repository.summary(&format!("match ./mock ./mock {SHORT_GAMES} --games 2 --out plain-run"));
    assert_eq!((&repository.first_engine("git:. ./mock")["sha256"], repository.builds()), (&changed["sha256"], 2));
    repository.write("new file.h", "#define EXTRA 4\n");
    assert_eq!(repository.first_engine("git:. ./mock")["bench"], 4);

    repository.shell("truncate -s 1025M games.bin").exits(0);
    repository.refuses("git:. ./mock").says("over the limit of 1 GiB, and the largest is games.bin");
}

#[cfg(target_os = "linux")]
#[test]
fn a_stale_object_file_in_the_working_tree_is_compiled_again() {
    let Some(repository) = Repository::new() else { return };
    repository.write("Makefile", "$(EXE): zz.o\n\t$(CC) zz.o -o $@\nzz.o: settings.h\n\t$(CC) -c engine.c -o $@\n");
    repository.commit("Build in two steps");
    repository.shell("make zz.o && touch -d yesterday zz.o").exits(0);
    repository.set_bench("", "3");
    assert_eq!(repository.first_engine("git:. ./mock")["bench"], 3);
}
