//! The `apply` command, which puts a tune's result into the engine's source files.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use indexmap::IndexMap;
use similar::TextDiff;

use super::stored_tune::StoredTune;
use super::{Exit, terminal};
use crate::platform::{canonical_path, expand_wildcards};
use crate::report::text::{count, listed, verdict_for_source};
use crate::run::folder::draft::rewrite_file;
use crate::source::{self, Applied, Outcome, SourceFile};
use crate::text::excerpt;
use crate::tuner::Parameter;

const MAX_FILE_BYTES: u64 = 16 << 20;

#[derive(clap::Args)]
#[command(
    after_help = "Exit status: 0 if every changed value was found, and 1 if any was left alone.",
    before_help = "\
Examples:
  highlander apply results/tune-20261225-101500 src/search.cpp                show the diff
  highlander apply results/tune-20261225-101500 src/*.rs --minimal --write    save the changes that matter"
)]
pub struct Args {
    /// The tune's folder
    run: PathBuf,
    /// The source files that declare its parameters
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Take the fewest changes that hold nine tenths of the estimated gain
    #[arg(long)]
    minimal: bool,
    /// Save the files; without this, the diff is only shown
    #[arg(long)]
    write: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let tune = StoredTune::open(&args.run)?;
    let (parameters, values) = (tune.parameters(), tune.result(args.minimal)?);
    // A file that is named twice would make all its names ambiguous.
    let mut paths = IndexMap::new();
    for path in expand_wildcards(&args.files) {
        paths.entry(canonical_path(&path).with_context(|| format!("cannot read {}", path.display()))?).or_insert(path);
    }
    let files = paths.values().map(|path| read(path)).collect::<Result<Vec<_>>>()?;
    let Applied { contents, outcomes } = source::apply(&files, parameters, &values);
    for ((file, content), real_path) in files.iter().zip(&contents).zip(paths.keys()) {
        if file.content != *content {
            print_diff(file, content);
            args.write.then(|| rewrite_file(real_path, content)).transpose()?;
        }
    }
    let problems = outcomes.iter().filter_map(|(index, outcome)| problem(&parameters[*index], values[*index], outcome));
    let left = problems.inspect(|problem| terminal::warning(problem)).count();
    if tune.follows_another() && outcomes.iter().any(|(_, outcome)| matches!(outcome, Outcome::OtherValue(..))) {
        terminal::note("This tune went on from another, which may have to be applied first.");
    }
    let with = |wanted: Outcome| outcomes.iter().filter(|(_, outcome)| *outcome == wanted).count();
    terminal::note(&totals(with(Outcome::Replaced), with(Outcome::Present), left, args.write));
    verdict_for_source(&tune.summary(), &args.run, args.minimal).iter().for_each(|it| terminal::note(it));
    Ok(if left > 0 { Exit::Failed } else { Exit::Done })
}

fn read(path: &Path) -> Result<SourceFile> {
    let (name, mut content) = (path.display(), Vec::new());
    ensure!(path.is_file(), "{name} is not a file; name the source files, as in src/*.cpp");
    let read = File::open(path).and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut content));
    let length = read.with_context(|| format!("cannot read {name}"))? as u64;
    ensure!(length <= MAX_FILE_BYTES, "{name} is over the limit of {} MiB; leave it out", MAX_FILE_BYTES >> 20);
    ensure!(!content.contains(&0), "{name} is binary or UTF-16; leave it out, or save it as UTF-8");
    Ok(SourceFile { path: path.to_owned(), content })
}

/// The diff has the files' own bytes, so that `git apply` and `patch -p1` take it.
fn print_diff(file: &SourceFile, content: &[u8]) {
    let path = file.path.strip_prefix(".").unwrap_or(&file.path).to_string_lossy().replace(MAIN_SEPARATOR, "/");
    let diff = TextDiff::from_lines(file.content.as_slice(), content);
    let mut bytes = format!("--- a/{path}\n+++ b/{path}\n").into_bytes();
    let written = diff.unified_diff().iter_hunks().try_for_each(|hunk| hunk.to_writer(&mut bytes));
    terminal::check_output(written);
    // A Windows console takes nothing but UTF-8.
    if io::stdout().is_terminal() {
        terminal::print(&*String::from_utf8_lossy(&bytes))
    } else {
        terminal::print(&bytes)
    }
}

fn problem(parameter: &Parameter, value: f64, outcome: &Outcome) -> Option<String> {
    let (start, value) = (parameter.format(parameter.start), parameter.format(value));
    let why = match outcome {
        Outcome::Replaced | Outcome::Present => return None,
        Outcome::Missing => "is missing: no file gives it a plain value".to_owned(),
        Outcome::Ambiguous(places) if places.len() == 1 => format!("is ambiguous: another name fits {} too", places[0]),
        Outcome::Ambiguous(places) => {
            format!("is ambiguous: it is {start} at {}", listed(places.iter().cloned(), ", "))
        }
        Outcome::OtherValue(place, text) => {
            format!("is {} at {place}, but the tune started from {start}", excerpt(text))
        }
        Outcome::WrongType(place) => format!("has a type at {place} that cannot hold its value"),
    };
    Some(format!("`{}` {why}; set it to {value} by hand", parameter.name))
}

fn totals(replaced: usize, present: usize, left: usize, is_written: bool) -> String {
    let values = count(replaced as u64, "value");
    let mut text = if is_written { format!("Changed {values}") } else { format!("{values} to change") };
    text.extend((present > 0).then(|| format!(", {present} already in place")));
    text.extend((left > 0).then(|| format!(", {left} left alone")));
    text + if is_written || replaced == 0 { "." } else { ". --write saves the files." }
}
