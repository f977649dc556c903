//! Which engines and book, or which objective, a run was played with.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::journal::FileHash;
use crate::plan::{ObjectiveSetup, Plan, Program};
use crate::text;

/// The SHA-256 of a file, in hexadecimal.
pub fn hash_file(path: &Path) -> io::Result<String> {
    let (mut file, mut hasher) = (BufReader::with_capacity(1 << 16, File::open(path)?), Sha256::new());
    while let chunk @ [_, ..] = file.fill_buf()? {
        hasher.update(chunk);
        let length = chunk.len();
        file.consume(length);
    }
    Ok(hexadecimal(&hasher.finalize()))
}

fn hexadecimal(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// A file that cannot be read, such as a program that may only be executed, is left out.
pub fn hash_inputs(plan: &Plan) -> Vec<FileHash> {
    let Some(setup) = plan.chess() else { return plan.objective().map(hash_objective).unwrap_or_default() };
    let mut hashes: Vec<FileHash> = Vec::new();
    for engine in &setup.engines {
        let path = engine.program.path().ok().filter(|_| engine.program != Program::Builtin);
        let known = hashes.iter().find(|hash| hash.path == path).map(|hash| hash.sha256.clone());
        if let Some(sha256) = known.or_else(|| hash_file(&engine.program.path().ok()?).ok()) {
            hashes.push(FileHash { name: engine.name.clone(), path, sha256 });
        }
    }
    hashes.extend(setup.book.as_ref().and_then(|book| {
        let sha256 = match &book.path {
            Some(path) => hash_file(path).ok()?,
            None => hexadecimal(&Sha256::digest(crate::chess::book::BUNDLED)),
        };
        Some(FileHash { name: book.name(), path: book.path.clone(), sha256 })
    }));
    hashes
}

/// The program, and the scripts among its arguments. Any other file that it is given may be one that it writes.
fn hash_objective(setup: &ObjectiveSetup) -> Vec<FileHash> {
    const SCRIPTS: [&str; 11] = ["awk", "jar", "jl", "js", "lua", "m", "pl", "py", "r", "rb", "sh"];
    let is_script = |path: &PathBuf| text::extension(path).is_some_and(|it| SCRIPTS.contains(&it.as_str()));
    let scripts = setup.args.iter().map(|word| setup.dir.join(word)).filter(is_script);
    let hash = |path: PathBuf| {
        let name = path.file_name()?.to_string_lossy().into_owned();
        Some(FileHash { name, sha256: hash_file(&path).ok()?, path: Some(path) })
    };
    [setup.program.clone()].into_iter().chain(scripts).filter_map(hash).collect()
}

/// The stored hashes that no longer hold.
pub fn changed_files<'a>(stored: &'a [FileHash], current: &'a [FileHash]) -> impl Iterator<Item = &'a FileHash> {
    stored.iter().filter(|hash| !current.contains(hash))
}
