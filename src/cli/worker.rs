//! The `worker` command, which plays games for the coordinators on a NATS server.

use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::flags::{ServerFlags, concurrency_parser, find_named_program, parse_duration};
use super::launch::{new_runtime, start_reaper};
use super::output_file::open_traffic_log;
use super::{Exit, terminal};
use crate::chess::{Seconds, TablebaseRule, Tablebases};
#[cfg(feature = "cluster")]
use crate::cluster::{
    protocol::is_valid_name,
    worker::{ExitReason, LogMessage, Worker, WorkerConfig},
};
use crate::platform::{fast_cores, host_name};

#[derive(clap::Args)]
#[command(before_help = "\
Examples:
  highlander worker --cluster nats://HOST:4222                           play the bundled engine only
  highlander worker --cluster nats://HOST:4222 --allow ./patch ./base    and these two
  highlander worker --cluster tls://HOST:4222 --credentials worker.login --accept-binaries")]
pub struct Args {
    /// Programs that runs may use, or folders of them. The coordinator chooses their arguments and their input
    #[arg(long, value_name = "PATH", num_args = 1..)]
    allow: Vec<PathBuf>,
    /// Fetch and run ANY program that a coordinator sends
    #[arg(long)]
    accept_binaries: bool,
    /// The name under which its games are reported [default: HOST-PID]
    #[arg(long)]
    name: Option<String>,
    /// Games at once [default: the cores divided by the engines' threads]
    #[arg(long, value_name = "N", value_parser = concurrency_parser())]
    concurrency: Option<usize>,
    /// The cores to fill, such as those that a batch system has allotted [default: all usable ones]
    #[arg(long, value_name = "N", value_parser = concurrency_parser(), overrides_with = "cores")]
    cores: Option<usize>,
    /// Pin each table to a core of its own
    #[arg(long)]
    affinity: bool,
    /// A folder of Syzygy tables, for runs that adjudicate by them
    #[arg(long, value_name = "DIR")]
    syzygy: Vec<PathBuf>,
    /// Exit after this long without a run [default: wait]
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    idle_exit: Option<Seconds>,
    /// A TOML file in which every flag is a key; flags override it
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Show only warnings and errors
    #[arg(long, short)]
    quiet: bool,
    /// Append all UCI traffic, with times, to this file
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    #[command(flatten)]
    server: ServerFlags,
}

#[cfg(not(feature = "cluster"))]
pub fn run(_: Args) -> Result<Exit> {
    anyhow::bail!(super::flags::NOT_BUILT_IN)
}

#[cfg(feature = "cluster")]
pub fn run(args: Args) -> Result<Exit> {
    let log = |message| match message {
        LogMessage::Note(_) if args.quiet => {}
        LogMessage::Note(note) => terminal::note(&note),
        LogMessage::Warning(warning) => terminal::warning(&warning),
    };
    let config = worker_config(&args)?;
    let _reaper = start_reaper()?;
    let runtime = new_runtime()?;
    let outcome = runtime.block_on(async { anyhow::Ok(Worker::connect(&config, &log).await?.run().await) });
    runtime.shutdown_background();
    Ok(match outcome? {
        Ok(ExitReason::Idle) => Exit::Done,
        Ok(ExitReason::Interrupted) => Exit::Interrupted,
        Err(error) => {
            terminal::error(&format!("{error:#}"));
            Exit::Failed
        }
    })
}

#[cfg(feature = "cluster")]
fn worker_config(args: &Args) -> Result<WorkerConfig> {
    let name = args.name.clone().unwrap_or_else(default_name);
    let rule = "a worker's name is a letter or a digit, and then up to 63 more of those, `-` or `_`";
    ensure!(is_valid_name(&name), rule);
    if !args.syzygy.is_empty() {
        let tablebases = Tablebases::open(&TablebaseRule { folders: args.syzygy.clone(), ..TablebaseRule::default() })?;
        tablebases.warnings.iter().for_each(|warning| super::terminal::warning(warning));
    }
    let allowed = args.allow.iter().filter(|path| *path != Path::new("builtin")).map(|path| absolute_path(path));
    Ok(WorkerConfig {
        access: args.server.access()?,
        name,
        allowed: allowed.collect::<Result<_>>().context("in --allow")?,
        accepts_binaries: args.accept_binaries,
        syzygy: args.syzygy.clone(),
        concurrency: args.concurrency,
        cores: args.cores.unwrap_or_else(fast_cores),
        affinity: args.affinity,
        speed: args.server.speed,
        idle_exit: args.idle_exit.map(|time| time.0),
        hook: args.log.as_deref().map(|log| open_traffic_log(log, &args.allow, None)).transpose()?,
    })
}

fn absolute_path(path: &Path) -> Result<PathBuf> {
    if path.is_dir() { Ok(path::absolute(path)?) } else { find_named_program(&path.to_string_lossy(), Path::new(".")) }
}

#[cfg(feature = "cluster")]
fn default_name() -> String {
    let host = host_name();
    let host = host.split('.').next().filter(|host| host.len() <= 48 && is_valid_name(host)).unwrap_or("worker");
    format!("{host}-{}", std::process::id())
}
