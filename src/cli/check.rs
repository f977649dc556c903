//! The `check` command, which examines one engine and prints the findings.

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::value_parser;

use super::config::Invocation;
use super::flags::{EngineFlags, parse_duration};
use super::launch::start_reaper;
use super::terminal::{self, Colour};
use super::{Exit, git_engines, output_file};
use crate::chess::Seconds;
use crate::inspect::check::{self, CheckOptions, CheckReport, Finding, Grade, text};
use crate::platform::paste_command;
use crate::run::folder::draft::create_file;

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
    /// Append all UCI traffic, with times, to this file; each process is a table of its own
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    /// Print the findings as JSON, and nothing else, on stdout
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, invocation: &Invocation) -> Result<Exit> {
    let [engine] = invocation.engines.as_slice() else {
        bail!("name one engine to check, as in `highlander check ./myengine`");
    };
    args.out.as_deref().map(output_file::check).transpose()?;
    let _reaper = start_reaper()?;
    let engine = &git_engines::build_one(engine, &args.engine.build, invocation)?;
    let inputs = engine.input_paths()?;
    let log = args.log.as_deref().map(|log| output_file::open_traffic_log(log, &inputs, None)).transpose()?;
    let options = CheckOptions { depth: args.depth, time: args.time.0, log };
    let report = check::examine(engine, &options, |finding| {
        if !args.json {
            print_finding(finding);
        }
    })?;
    terminal::print(&if args.json { serde_json::to_string_pretty(&report)? + "\n" } else { details(&report, &args) });
    match (&args.out, &report.config) {
        (Some(path), Some(config)) => {
            create_file(path, config.as_bytes())?;
            let command = paste_command(["highlander", "tune", "--config", &path.to_string_lossy()]);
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
    let label = colour.paint(&format!("{:7}", text::label(*grade)), &std::io::stdout());
    terminal::print(&format!("{label}  {topic:14}  {}\n", detail.replace('\n', &format!("\n{:23}", ""))));
}

fn details(report: &CheckReport, args: &Args) -> String {
    let options = (!report.options.is_empty()).then(|| text::options(report));
    let config = report.config.clone().filter(|_| args.out.is_none());
    // After a configuration the conclusion is a TOML comment, so that the two can be pasted into a file together.
    let conclusion = format!("{}{}\n", if config.is_some() { "# " } else { "" }, text::conclusion(report));
    [options, config, Some(conclusion)].into_iter().flatten().map(|part| format!("\n{part}")).collect()
}
