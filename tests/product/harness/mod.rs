//! Runs the real binary in a scratch folder, and reads what it leaves there.

mod files;
mod processes;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::{MAIN_SEPARATOR, MAIN_SEPARATOR_STR, Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::sync::{LazyLock, Mutex};
use std::time::{Duration, Instant};
use std::{env, thread};

use serde_json::Value;
pub use system::{Signal, WRAPPER_SUFFIX};
use tempfile::TempDir;

pub const HIGHLANDER: &str = env!("CARGO_BIN_EXE_highlander");

/// These flags keep the mock's games short, and let the more skilled side win most of them.
pub const SHORT_GAMES: &str = "--nodes 1 --resign 2:500 --max-moves 30";

const RUN_COMMANDS: [&[&str]; 4] = [&["match"], &["sprt"], &["tune"], &["connect-four", "tune"]];

/// The file begins with Cargo's process id, by which its reader tells these notes from those of an earlier run.
static SKIP_NOTES: LazyLock<Mutex<File>> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let mut file = fs::create_dir_all(folder).and_then(|()| File::create(folder.join("skipped.txt"))).unwrap();
    writeln!(file, "{}", processes::parent_id()).unwrap();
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
        #[cfg(windows)]
        system::accept_ctrl_c();
        // macOS reaches its temporary folder through a link, and Windows may abbreviate the name.
        let sandbox = Self(TempDir::new_in(dunce::canonicalize(env::temp_dir()).unwrap()).unwrap());
        let mock = Path::new(HIGHLANDER).with_file_name("examples").join("mock-engine");
        let mock = mock.with_extension(env::consts::EXE_EXTENSION);
        assert!(mock.exists(), "the mock engine is not built: run `cargo build --examples`, or plain `cargo test`");
        sandbox.link_program(&mock, "mock");
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name.replace('/', MAIN_SEPARATOR_STR))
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

    /// Runs a command in a folder of the sandbox.
    pub fn run_in(&self, folder: &str, arguments: &str) -> Finished {
        Running::of(self.command(HIGHLANDER, arguments).current_dir(self.path(folder))).wait()
    }

    /// Runs a command that must succeed, and returns its JSON summary.
    #[track_caller]
    pub fn summary(&self, arguments: &str) -> Value {
        self.run(&format!("{arguments} --json")).exits(0).json()
    }

    /// The command lines of the live processes that were started from this folder.
    pub fn processes(&self) -> Vec<String> {
        processes::command_lines_in(self.0.path())
    }
}

impl Running {
    pub fn of(command: &mut Command) -> Self {
        Self(Some(command.spawn().unwrap()))
    }

    #[cfg(target_os = "linux")]
    pub fn id(&self) -> u32 {
        self.0.as_ref().unwrap().id()
    }

    /// The most bytes of memory that it has had, if the system says.
    pub fn peak_memory(&self) -> Option<u64> {
        system::peak_memory(self.0.as_ref().unwrap())
    }

    pub fn has_ended(&mut self) -> bool {
        self.0.as_mut().unwrap().try_wait().unwrap().is_some()
    }

    pub fn signal(&self, signal: Signal) {
        system::send(self.0.as_ref().unwrap(), signal);
    }

    pub fn wait(mut self) -> Finished {
        let Output { status, stdout, stderr } = self.0.take().unwrap().wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Finished { code: system::exit_code(status), stdout: text(stdout), stderr: text(stderr) }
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
        assert!(has(&self.stderr, text), "`{text}` is not in stderr:\n{}", self.stderr);
        self
    }

    /// Asserts that stdout contains the text.
    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert!(has(&self.stdout, text), "`{text}` is not in stdout:\n{}", self.stdout);
        self
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}

/// A test writes its paths with slashes.
fn has(output: &str, text: &str) -> bool {
    output.contains(text) || output.replace(MAIN_SEPARATOR, "/").contains(text)
}

pub fn test_data(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(path)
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
