//! Runs the real binary in a scratch folder, and reads what it leaves there.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Write;
use std::os::unix::process::parent_id;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::sync::{LazyLock, Mutex};
use std::time::{Duration, Instant};
use std::{env, thread};

use highlander::internal::BUNDLED;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use tempfile::TempDir;

pub const HIGHLANDER: &str = env!("CARGO_BIN_EXE_highlander");

/// These flags keep the mock's games short, and let the more skilled side win most of them.
pub const SHORT_GAMES: &str = "--nodes 1 --resign 2:500 --max-moves 30";

const RUN_COMMANDS: [&[&str]; 4] = [&["match"], &["sprt"], &["tune"], &["connect-four", "tune"]];

/// The file begins with Cargo's process id, by which its reader tells these notes from those of an earlier run.
static SKIP_NOTES: LazyLock<Mutex<File>> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let mut file = fs::create_dir_all(folder).and_then(|()| File::create(folder.join("skipped.txt"))).unwrap();
    writeln!(file, "{}", parent_id()).unwrap();
    Mutex::new(file)
});

/// A temporary folder in which commands run.
pub struct Sandbox(TempDir);

/// The exit status and output of a process that has ended.
pub struct Finished {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

/// A child process, which is killed when this is dropped.
pub struct Running(Option<Child>);

pub type Row = HashMap<String, String>;

impl Sandbox {
    /// The folder holds the mock engine as `./mock`.
    pub fn new() -> Self {
        let sandbox = Self(TempDir::new().unwrap());
        let mock = Path::new(HIGHLANDER).with_file_name("examples").join("mock-engine");
        assert!(mock.exists(), "the mock engine is not built: run `cargo build --examples`, or plain `cargo test`");
        std::os::unix::fs::symlink(mock, sandbox.path("mock")).unwrap();
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    /// Programs are made by a shell: a file that this process holds open could not be executed meanwhile.
    pub fn shell(&self, script: &str) -> Finished {
        Running::of(self.command("sh", "-c").arg(script).env("highlander", HIGHLANDER)).wait()
    }

    pub fn write_script(&self, name: &str, body: &str) {
        self.shell(&format!("cat > {name} <<'END'\n#!/bin/sh\n{body}\nEND\nchmod +x {name}")).exits(0);
    }

    pub fn write_book(&self, name: &str, openings: usize) {
        self.write(name, BUNDLED.lines().take(openings).flat_map(|line| [line, "\n"]).collect::<String>());
    }

    /// Unpacks a stored run of format 2 into the folder `run`, and puts the files to compare with beside that.
    pub fn with_stored_run(name: &str) -> Self {
        let (sandbox, stored) = (Self::new(), format!("{}/tests/stored_runs/2/{name}", env!("CARGO_MANIFEST_DIR")));
        sandbox.shell(&format!("cp '{stored}'/* . && mkdir run && mv *.gz run && gzip -d run/*.gz")).exits(0);
        sandbox
    }

    pub fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}")))
            .into_owned()
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    /// Returns what the run's `summary.json` has for the key, or `null` while there is none.
    pub fn summary_key(&self, run: &str, key: &str) -> Value {
        let text = fs::read(self.path(run).join("summary.json")).unwrap_or_default();
        serde_json::from_slice::<Value>(&text).unwrap_or_default()[key].clone()
    }

    pub fn csv(&self, name: &str) -> Vec<Row> {
        csv::Reader::from_path(self.path(name)).unwrap().deserialize().map(Result::unwrap).collect()
    }

    pub fn column(&self, name: &str, column: &str) -> Vec<String> {
        self.csv(name).into_iter().map(|row| row[column].clone()).collect()
    }

    /// `arguments` are split as a shell would split them. A run that names no seed is given one, since a drawn seed
    /// now and then picks an opening that ends at once.
    pub fn command(&self, program: impl AsRef<Path>, arguments: &str) -> Command {
        let (mut command, mut words) = (Command::new(program.as_ref()), shlex::split(arguments).unwrap());
        let run = RUN_COMMANDS.iter().find(|&run| words.iter().take(run.len()).eq(*run));
        if let Some(run) = run.filter(|_| !arguments.contains("--seed")) {
            words.insert(run.len(), "--seed=1".to_owned());
        }
        command.args(words).current_dir(self.0.path());
        // No test may see the user's builds or git settings.
        command.env("XDG_CACHE_HOME", self.path("cache")).env("GIT_CONFIG_GLOBAL", self.path(".gitconfig"));
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn start(&self, arguments: &str) -> Running {
        Running::of(&mut self.command(HIGHLANDER, arguments))
    }

    pub fn run(&self, arguments: &str) -> Finished {
        self.start(arguments).wait()
    }

    /// Runs a command that must succeed, and returns its JSON summary.
    #[track_caller]
    pub fn summary(&self, arguments: &str) -> Value {
        self.run(&format!("{arguments} --json")).exits(0).json()
    }

    /// The command lines of the live processes that were started from this folder.
    pub fn processes(&self) -> Vec<String> {
        let is_ours =
            |process: &PathBuf| fs::read_link(process.join("cwd")).is_ok_and(|cwd| cwd.starts_with(self.0.path()));
        let processes = fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.path()).filter(is_ours);
        processes.filter_map(|process| fs::read_to_string(process.join("cmdline")).ok()).collect()
    }

    /// How many games the journal of a run holds, counted or not.
    pub fn journalled_games(&self, run: &str) -> usize {
        let journal = fs::read_to_string(self.path(run).join("journal.jsonl")).unwrap_or_default();
        journal.lines().filter(|line| line.contains(r#",{"game":"#) || line.contains(r#",{"evaluation":"#)).count()
    }
}

impl Running {
    pub fn of(command: &mut Command) -> Self {
        Self(Some(command.spawn().unwrap()))
    }

    pub fn id(&self) -> u32 {
        self.0.as_ref().unwrap().id()
    }

    pub fn has_ended(&mut self) -> bool {
        self.0.as_mut().unwrap().try_wait().unwrap().is_some()
    }

    pub fn signal(&self, signal: Signal) {
        let _ = kill_process(Pid::from_child(self.0.as_ref().unwrap()), signal);
    }

    pub fn wait(mut self) -> Finished {
        let Output { status, stdout, stderr } = self.0.take().unwrap().wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Finished { code: status.code(), stdout: text(stdout), stderr: text(stderr) }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(child) = &mut self.0 {
            let _ = child.kill().and_then(|()| child.wait());
        }
    }
}

impl Finished {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that stderr contains the text.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "`{text}` is not in stderr:\n{}", self.stderr);
        self
    }

    /// Asserts that stdout contains the text.
    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "`{text}` is not in stdout:\n{}", self.stdout);
        self
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}

/// The `--engine` flag for the mock with these arguments.
pub fn mock(name: &str, arguments: &str) -> String {
    format!("--engine cmd=./mock name={name} 'args={arguments}'")
}

/// The deadline only ends a test that would hang; it measures nothing.
#[track_caller]
pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !condition() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        thread::sleep(Duration::from_millis(10));
    }
}

/// Finds an installed program. Under `CI=true` a missing one fails the test. Elsewhere it gives `None`, and leaves a note
/// for `tests/skipped` to print.
#[track_caller]
pub fn installed(program: &str) -> Option<PathBuf> {
    let found = highlander::internal::find_program(program, Path::new("/usr/sbin"));
    let mut notes = SKIP_NOTES.lock().unwrap();
    if found.is_err() {
        writeln!(notes, "{}: `{program}` is not installed", thread::current().name().unwrap_or("a test")).unwrap();
    }
    drop(notes);
    let is_ci = env::var_os("CI").is_some_and(|value| value == "true");
    assert!(found.is_ok() || !is_ci, "`{program}` is not installed, and under CI=true no test may be skipped");
    found.ok()
}
