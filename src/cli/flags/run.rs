//! The flags of every run, whatever it plays.

use std::path::PathBuf;

use clap::builder::RangedU64ValueParser;
use clap::{ValueHint, value_parser};

use super::ClusterFlags;
use super::cluster::without_logins;
use crate::plan::MAX_TABLES;

#[derive(clap::Args)]
#[command(next_help_heading = "The run")]
pub struct RunFlags {
    /// A TOML file in which every flag is a key; flags override it, and --no-KEY leaves a key out
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// The run's folder [default: a new one under results/]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// A text that is stored with the run, and shown in its report
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub note: Option<String>,
    /// Fixes openings and mutations [default: drawn, printed and stored]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Games at once [default: the usable cores divided by the engines' threads]
    #[arg(long, value_name = "N", value_parser = concurrency_parser())]
    pub concurrency: Option<usize>,
    /// Pin each table to a core of its own
    #[arg(long)]
    pub affinity: bool,
    /// Pairs that may be in flight; a tune repeats exactly with the same window [default: a few times the concurrency]
    #[arg(long, value_name = "PAIRS", value_parser = value_parser!(u64).range(1..=1_000_000))]
    pub window: Option<u64>,
    /// Fail when more than N games have ended in a fault, such as a crash or a loss on time [default: no limit]
    #[arg(long, value_name = "N")]
    pub max_faults: Option<u64>,
    #[command(flatten)]
    pub session: SessionFlags,
}

// These flags are not part of the plan, so `resume` takes them too.
#[derive(clap::Args)]
pub struct SessionFlags {
    /// Take turns on this machine with your other queued runs, so that only one plays at a time
    #[arg(long, help_heading = "Many runs")]
    pub queue: bool,
    /// In a queue or on a cluster, a run gives way to one with a higher number [default: 0]
    #[arg(long, value_name = "N", allow_negative_numbers = true, help_heading = "Many runs")]
    pub priority: Option<i32>,
    /// A shell command for when the run finishes or fails; it gets $HIGHLANDER_RUN, $HIGHLANDER_STATUS and
    /// $HIGHLANDER_VERDICT
    #[arg(long, value_name = "COMMAND", value_hint = ValueHint::CommandString, help_heading = "Many runs")]
    pub on_finish: Option<String>,
    #[command(flatten)]
    pub cluster: ClusterFlags,
    /// Print the summary as JSON, and nothing else, on stdout
    #[arg(long, help_heading = "Output")]
    pub json: bool,
    /// Show no progress; warnings and errors remain
    #[arg(long, short, help_heading = "Output")]
    pub quiet: bool,
    /// Append all UCI traffic, with times, to this file
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub log: Option<PathBuf>,
}

impl SessionFlags {
    /// The flags with which a resumed run would play where this one did, each after a space.
    pub fn to_resume(&self) -> String {
        let cluster = self.cluster.server.url().map(|url| format!(" --cluster {url}"));
        let priority = self.priority.map(|priority| format!(" --priority {priority}"));
        [cluster, self.queue.then(|| " --queue".to_owned()), priority].into_iter().flatten().collect()
    }
}

/// Returns a command line as it may be stored and shown: without the logins of `--cluster`, and without the command of
/// `--on-finish`, which often holds the secret address of a web hook.
pub fn without_secrets(words: &[String]) -> Vec<String> {
    let earlier = [""].into_iter().chain(words.iter().map(String::as_str));
    let clean = |(earlier, word): (&str, &String)| match (earlier, word.split_once('=')) {
        ("--cluster", _) => without_logins(word),
        ("--on-finish", _) => String::new(),
        (_, Some(("--cluster", list))) => format!("--cluster={}", without_logins(list)),
        (_, Some(("--on-finish", _))) => "--on-finish=".to_owned(),
        _ => word.clone(),
    };
    earlier.zip(words).map(clean).collect()
}

/// The seed has 32 bits, so that it is short enough to type and exact in any JSON reader.
pub fn random_seed() -> u64 {
    rand::random::<u32>().into()
}

pub fn concurrency_parser() -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=MAX_TABLES as u64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_form_of_secret_stays_in_a_command_line() {
        for (typed, stored) in [
            ("--cluster nats://me:secret@host:1", "--cluster nats://host:1"),
            ("--cluster=tls://secret@host", "--cluster=tls://host"),
            ("--cluster me:s/e://c@r#et@host", "--cluster host"),
            ("--cluster nats://me:a,b@one,TLS://me:c@d,e@two,three,", "--cluster nats://one,TLS://two,three"),
            ("--cluster nats://one:1,nats://me:1,2@two:2", "--cluster nats://one:1,nats://two:2"),
            ("--cluster=me:a@one:1,you:b@two,you:b@[::1]", "--cluster=one:1,two,[::1]"),
            ("--on-finish=hook?key=1 --on-finish hook ./a", "--on-finish= --on-finish  ./a"),
            ("--stages 1+0.1@0:3 --cluster host", "--stages 1+0.1@0:3 --cluster host"),
        ] {
            assert_eq!(without_secrets(&typed.split(' ').map(String::from).collect::<Vec<_>>()).join(" "), stored);
        }
    }
}
