//! `check`.

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use clap::value_parser;

use super::Exit;
use super::config::Invocation;
use super::flags::{EngineFlags, parse_duration};
use super::launch::start_reaper;
use crate::chess::Seconds;
use crate::cli::terminal::{self, Colour};
use crate::inspect::check::{self, CheckOptions, CheckReport, Finding, Grade, text};
use crate::report::shell_command;

#[derive(clap::Args)]
#[command(before_help = "\
Examples:
  highlander check ./myengine
  highlander check ./myengine --depth 10 --out tune.toml    try the options deeper, and save the configuration
  highlander check --engine cmd=gnuchess args=--uci --json")]
pub struct Args {
    #[command(flatten)]
    engine: EngineFlags,
    /// The depth at which options are tried [default: as deep as is quick]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=100))]
    depth: Option<u32>,
    /// The time for trying the options, such as 30s or 5m
    #[arg(long, value_name = "TIME", default_value = "45s", value_parser = parse_duration)]
    time: Seconds,
    /// Write the configuration for `tune --config` to this new file, in place of printing it
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Print the findings as JSON, and nothing else, on stdout
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, invocation: &Invocation) -> Result<Exit> {
    let [engine] = invocation.engines.as_slice() else {
        bail!("name one engine to check, as in `highlander check ./myengine`");
    };
    if let Some(path) = &args.out {
        ensure!(!path.exists(), "{} exists already; remove it or choose another --out", path.display());
        let has_folder = path.parent().is_none_or(|folder| folder.as_os_str().is_empty() || folder.is_dir());
        ensure!(has_folder, "the folder of {} does not exist", path.display());
    }
    let _reaper = start_reaper()?;
    let options = CheckOptions { depth: args.depth, time: args.time.0 };
    let report = check::examine(engine, &options, |finding| {
        if !args.json {
            print_finding(finding);
        }
    })?;
    terminal::print(&if args.json { serde_json::to_string_pretty(&report)? + "\n" } else { details(&report, &args) });
    match (&args.out, &report.config) {
        (Some(path), Some(config)) => {
            let written = File::create_new(path).and_then(|mut file| file.write_all(config.as_bytes()));
            written.with_context(|| format!("cannot write {}", path.display()))?;
            let command = shell_command(["highlander", "tune", "--config", &path.to_string_lossy()]);
            terminal::note(&format!("To tune it: {command}"));
        }
        (Some(path), None) => {
            terminal::warning(&format!("no option is worth tuning, so {} is not written", path.display()))
        }
        (None, _) => {}
    }
    Ok(if report.count(Grade::Failure) > 0 { Exit::Failed } else { Exit::Done })
}

fn print_finding(Finding { topic, grade, detail }: &Finding) {
    let colour = match grade {
        Grade::Ok => Colour::Green,
        Grade::Note => Colour::Blue,
        Grade::Warning => Colour::Yellow,
        Grade::Failure => Colour::Red,
    };
    let label = colour.for_stdout(&format!("{:7}", text::label(*grade)));
    terminal::print(&format!("{label}  {topic:14}  {}\n", detail.replace('\n', &format!("\n{:23}", ""))));
}

fn details(report: &CheckReport, args: &Args) -> String {
    let options = (!report.options.is_empty()).then(|| text::options(report));
    let config = report.config.clone().filter(|_| args.out.is_none());
    // As a comment, so that all from the configuration on can be pasted into a file.
    let conclusion = format!("{}{}\n", if config.is_some() { "# " } else { "" }, text::conclusion(report));
    [options, config, Some(conclusion)].into_iter().flatten().map(|part| format!("\n{part}")).collect()
}
