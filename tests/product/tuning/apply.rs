//! `apply`. The forms of declaration are tested in `src/source`.

use std::fs;
use std::path::Path;

use serde_json::Value;

use super::stored_values::ROUGH;
use super::tune;
use crate::harness::{HIGHLANDER, Running, Sandbox, installed};

/// The file has a byte order mark, a byte that is not UTF-8, and Windows's line ends without a last one.
fn source(values: &Value) -> Vec<u8> {
    let code =
        format!("\r\nTUNE(P,  {}, -100, 100);  // P = -70\r\nconstexpr float REAL = {}f;", values["P"], values["Real"]);
    [b"\xef\xbb\xbf// \xa9 An author", code.as_bytes()].concat()
}

fn tuned() -> (Sandbox, Value) {
    let sandbox = Sandbox::new();
    let summary = sandbox.summary(&tune("best-p=20", &format!("{ROUGH} --exclude Inert")));
    sandbox.write("src/search.cpp", source(&summary["start"]));
    (sandbox, summary)
}

#[test]
fn the_diff_changes_only_the_digits() {
    let (sandbox, summary) = tuned();
    let content = || fs::read(sandbox.path("src/search.cpp")).unwrap();
    let diff = fs::File::create(sandbox.path("tuned.diff")).unwrap();
    Running::of(sandbox.command(HIGHLANDER, "apply run").arg(Path::new("src").join("search.cpp")).stdout(diff))
        .wait()
        .exits(0)
        .says("--write saves")
        .says("--tc 10+0.1");
    assert_eq!(content(), source(&summary["start"]));
    if installed("git").is_some() {
        Running::of(&mut sandbox.command("git", "apply tuned.diff")).wait().exits(0);
        assert_eq!(content(), source(&summary["best"]));
        Running::of(&mut sandbox.command("git", "apply --reverse tuned.diff")).wait().exits(0);
        assert_eq!(content(), source(&summary["start"]));
    }
}

#[cfg(unix)]
#[test]
fn write_follows_a_link_and_keeps_the_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let (sandbox, summary) = tuned();
    let content = || fs::read(sandbox.path("src/search.cpp")).unwrap();
    fs::set_permissions(sandbox.path("src/search.cpp"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink("src/search.cpp", sandbox.path("link.cpp")).unwrap();
    sandbox
        .shell("$highlander apply run link.cpp src/search.cpp --minimal --write >/dev/null")
        .exits(0)
        .says("Changed 1 value.");
    assert_eq!(content(), source(&summary["minimal"]));
    assert_eq!(fs::metadata(sandbox.path("src/search.cpp")).unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!(sandbox.run("apply run link.cpp --minimal --write").exits(0).says("1 already in place").stdout, "");
}

#[test]
fn what_cannot_be_placed_is_named_and_the_rest_is_saved() {
    let (sandbox, summary) = tuned();
    sandbox.write("one.rs", "const P: i32 = -70;\nconst REAL: f32 = 0.5;\n");
    sandbox.write("two.rs", "\nconst P: i32 = -70;\n");
    sandbox.write("three.rs", "const P: i32 = -71;\n");
    sandbox.run("apply run three.rs").exits(1).says("`P` is -71 at three.rs:1, but").says("`Real` is missing");
    sandbox.run("apply run one.rs two.rs --write").exits(1).says("`P` is ambiguous: it is -70 at one.rs:1, two.rs:2");
    assert_eq!(
        sandbox.read("one.rs"),
        format!("const P: i32 = -70;\nconst REAL: f32 = {};\n", summary["best"]["Real"])
    );
}

#[test]
fn a_file_that_cannot_be_read_stops_all_writing() {
    let (sandbox, summary) = tuned();
    sandbox.write("wide.cpp", b"\xff\xfei\0n\0t\0");
    for (file, cause) in [("wide.cpp", "UTF-16"), ("src", "is not a file"), ("lost.cpp", "cannot read lost.cpp")] {
        sandbox.run(&format!("apply run src/search.cpp {file} --write")).exits(2).says(cause);
    }
    assert_eq!(fs::read(sandbox.path("src/search.cpp")).unwrap(), source(&summary["start"]));
}
