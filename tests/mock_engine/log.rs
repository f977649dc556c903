//! The file of `log=`, to which several mocks may append at once.

use std::fs::File;
use std::io::Write;

pub struct Log {
    file: File,
    /// Under Wine, appends at the same moment overwrite each other. A lock on the log would shut out its readers.
    lock_path: Option<String>,
}

impl Log {
    pub fn open(path: &str) -> Self {
        let file = File::options().create(true).append(true).open(path).unwrap();
        Self { file, lock_path: cfg!(windows).then(|| format!("{path}.lock")) }
    }

    #[allow(clippy::disallowed_methods, reason = "nobody reads the locked file")]
    pub fn add_line(&self, line: &str) {
        let open = |path| File::options().create(true).write(true).truncate(false).open(path).unwrap();
        let _turn = self.lock_path.as_ref().map(open).inspect(|file| file.lock().unwrap());
        (&self.file).write_all(format!("{line}\n").as_bytes()).unwrap();
    }
}
