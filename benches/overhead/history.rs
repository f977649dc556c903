//! Measures `list`, the index and `serve` on thousands of runs, and what watching costs a run that plays.

use std::cell::Cell;
use std::io::{self, BufRead, BufReader, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::{Context, Result, ensure};

use crate::workspace::{BOOK, Workspace, cpu_seconds, quantile};

const RUNS: usize = 2000;
/// Every tenth run is a copy of the tune, whose 108 parameters make its summary large.
const COPIES: &str = "mkdir results; for number in $(seq $0); do
    case $number in *0) cp -a tune results/$number ;; *) cp -a test results/$number ;; esac; done";
/// A browser reloads a page every five seconds, so this stands for five browsers on each of two pages.
const RELOAD_EVERY: Duration = Duration::from_secs(1);

/// A running `highlander serve`, which is killed when this is dropped.
struct Server {
    process: Child,
    address: String,
}

pub fn many_runs(workspace: &Workspace, rounds: usize) -> Result<()> {
    workspace.clear()?;
    let short = format!("--nodes 50 --max-moves 10 --games 40 --book {BOOK} --seed 1");
    workspace.command(&workspace.highlander, &format!("sprt builtin builtin {short} --out test"))?.status()?;
    measure(workspace, &format!("tune builtin {short} --freeze off --out tune"))?;
    workspace.measure(workspace.command(Path::new("sh"), "-ec")?.args([COPIES, &RUNS.to_string()]))?;
    let server = Server::start(workspace)?;

    println!("\n| With {RUNS} runs | Seconds: median (least to most) |\n|---|---:|");
    for command in ["list", "list --json", "report results"] {
        print_row(&format!("`{command}`"), rounds, || measure(workspace, command))?;
    }
    print_row("The index from `serve`", rounds, || server.get(""))?;
    watch_a_run(workspace, &server, rounds)?;
    (1..=RUNS).try_for_each(|run| fs::remove_file(workspace.path(&format!("results/{run}/summary.json"))))?;
    println!("\n| From their journals alone | Seconds |\n|---|---:|");
    print_row("The first `list`", 1, || measure(workspace, "list"))?;
    print_row("A later `list`", rounds, || measure(workspace, "list"))
}

fn measure(workspace: &Workspace, arguments: &str) -> Result<f64> {
    let mut command = workspace.command(&workspace.highlander, arguments)?;
    Ok(workspace.measure(&mut command)?.seconds)
}

fn print_row(name: &str, rounds: usize, measure: impl Fn() -> Result<f64>) -> Result<()> {
    let figures = (0..rounds).map(|_| measure()).collect::<Result<Vec<_>>>()?;
    let [median, least, most] = [0.5, 0.0, 1.0].map(|share| quantile(&figures, share));
    println!("| {name} | {median:.3} ({least:.3} to {most:.3}) |");
    Ok(())
}

/// The same games, which fill the machine, are played watched and unwatched in each round.
fn watch_a_run(workspace: &Workspace, server: &Server, rounds: usize) -> Result<()> {
    let play = || {
        let seconds = measure(
            workspace,
            &format!("match builtin builtin --nodes 1000 --games 120 --book {BOOK} --seed 1 --out results/live"),
        )?;
        Ok(fs::remove_dir_all(workspace.path("results/live")).map(|()| seconds)?)
    };
    let (server_before, watched_seconds) = (cpu_seconds(server.process.id())?[0], Cell::new(0.0));
    println!("\n| A run that is watched | Median (least to most) |\n|---|---:|");
    print_row("Its speed over that of an unwatched one", rounds, || {
        let watched = server.watch_during(play)?;
        watched_seconds.update(|sum| sum + watched);
        Ok(play()? / watched)
    })?;
    let server_seconds = cpu_seconds(server.process.id())?[0] - server_before;
    println!("| The cores that the server takes meanwhile | {:.3} |", server_seconds / watched_seconds.get());
    Ok(())
}

impl Server {
    fn start(workspace: &Workspace) -> Result<Self> {
        let mut process =
            workspace.command(&workspace.highlander, "serve --listen 0")?.stdout(Stdio::piped()).spawn()?;
        let url = BufReader::new(process.stdout.take().context("it has no output")?).lines().next().transpose()?;
        let address =
            url.context("it has printed no URL")?.trim_start_matches("http://").trim_end_matches('/').to_owned();
        Ok(Self { process, address })
    }

    /// Returns the seconds until the whole page has arrived.
    fn get(&self, path: &str) -> Result<f64> {
        let (began, mut stream) = (Instant::now(), TcpStream::connect(&self.address)?);
        stream.write_all(format!("GET /{path} HTTP/1.0\r\nHost: localhost\r\n\r\n").as_bytes())?;
        ensure!(io::read_to_string(stream)?.starts_with("HTTP/1.0 200"), "/{path} is not served");
        Ok(began.elapsed().as_secs_f64())
    }

    fn watch_during(&self, play: impl Fn() -> Result<f64>) -> Result<f64> {
        let (is_playing, ended) = mpsc::channel::<()>();
        thread::scope(|scope| {
            let watcher = scope.spawn(move || {
                let mut reports = 0;
                while ended.recv_timeout(RELOAD_EVERY) == Err(RecvTimeoutError::Timeout) {
                    self.get("")?;
                    // The run's folder is not there at its very start and end.
                    reports += usize::from(self.get("live/report.html").is_ok());
                }
                ensure!(reports > 0, "the run's report was never served");
                Ok(())
            });
            let seconds = play();
            drop(is_playing);
            watcher.join().expect("watching does not panic").and(seconds)
        })
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
