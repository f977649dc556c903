//! A real NATS server on loopback, with the shipped configuration and its store in a temporary folder.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use tempfile::TempDir;

const CONFIGURATION: &str = include_str!("../../../configs/nats.conf");

/// The server's process is killed when this is dropped.
pub struct Server {
    program: PathBuf,
    folder: TempDir,
    process: Child,
    pub port: u16,
}

impl Server {
    /// `edit` may change the configuration.
    pub fn start(program: &Path, edit: impl FnOnce(&str) -> String) -> Self {
        Self::with_flags(program, &["-js"], edit)
    }

    pub fn with_flags(program: &Path, flags: &[&str], edit: impl FnOnce(&str) -> String) -> Self {
        let folder = TempDir::new().unwrap();
        fs::write(folder.path().join("nats.conf"), edit(CONFIGURATION)).unwrap();
        let (process, port) = launch(program, folder.path(), "-1", flags);
        Self { program: program.to_owned(), folder, process, port }
    }

    /// The URL holds the login of `user`, which is `coordinator` or `worker`.
    pub fn url(&self, user: &str) -> String {
        format!("nats://{user}:{}@127.0.0.1:{}", password(user), self.port)
    }

    pub fn kill(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }

    pub fn start_again(&mut self) {
        self.start_again_with(&["-js"]);
    }

    pub fn start_again_with(&mut self, flags: &[&str]) {
        (self.process, _) = launch(&self.program, self.folder.path(), &self.port.to_string(), flags);
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.folder.path().join("log")).unwrap_or_default()
    }

    pub fn store(&self) -> PathBuf {
        self.folder.path().join("jetstream")
    }

    pub fn streams(&self) -> usize {
        fs::read_dir(self.store().join("HIGHLANDER/streams")).map_or(0, Iterator::count)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.kill();
    }
}

pub fn password(user: &str) -> String {
    format!("replace-this-{user}-password")
}

/// The server picks a free port if it is given -1, and names it in a file once it listens.
fn launch(program: &Path, folder: &Path, port: &str, flags: &[&str]) -> (Child, u16) {
    let mut command = Command::new(program);
    command.args(flags).args(["-c", "nats.conf", "-a", "127.0.0.1", "-p", port, "-l", "log", "--ports_file_dir", "."]);
    let mut process = command.arg("-sd").arg(folder).current_dir(folder).stdin(Stdio::null()).spawn().unwrap();
    let ports = folder.join(format!("nats-server{}_{}.ports", std::env::consts::EXE_SUFFIX, process.id()));
    let read_port = || {
        let ports: serde_json::Value = serde_json::from_slice(&fs::read(&ports).ok()?).ok()?;
        ports["nats"][0].as_str()?.rsplit(':').next()?.parse().ok()
    };
    let deadline = Instant::now() + Duration::from_secs(120);
    while process.try_wait().unwrap().is_none() && Instant::now() < deadline {
        if let Some(port) = read_port() {
            return (process, port);
        }
        thread::sleep(Duration::from_millis(10));
    }
    let _ = process.kill().and_then(|()| process.wait());
    panic!("nats-server did not start:\n{}", fs::read_to_string(folder.join("log")).unwrap_or_default())
}
