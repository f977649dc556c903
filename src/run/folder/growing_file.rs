//! A derived file that grows by a game at a time, and is never cut.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;

use anyhow::Result;

use super::draft::{keep_under_other_name, unwritable};
use super::exported::Prefix;
use crate::platform::{self, FileStamp};

pub struct GrowingFile {
    path: PathBuf,
    file: File,
    /// The part of the file that is known to be ours.
    pub written: Prefix,
    /// What the file held beyond that part when it was opened. After a kill these are the very bytes that are appended
    /// next. If they turn out to be others, the file is kept under another name.
    unchecked: Option<BufReader<File>>,
    stamp: FileStamp,
}

impl GrowingFile {
    /// The caller has checked that the file begins with `written`.
    pub fn open(path: PathBuf, written: Prefix) -> Result<Self> {
        let open = || {
            let file = File::options().create(true).append(true).open(&path)?;
            let mut rest = File::open(&path)?;
            rest.seek(SeekFrom::Start(written.bytes))?;
            io::Result::Ok((FileStamp::of(&file)?, file, rest))
        };
        let (stamp, file, rest) = open().map_err(|error| unwritable(&path, error))?;
        Ok(Self { path, file, written, unchecked: Some(BufReader::new(rest)), stamp })
    }

    /// Returns a warning if the file had to be kept under another name.
    pub fn append(&mut self, bytes: &[u8]) -> Result<Option<String>> {
        let mut present = Vec::new();
        if let Some(rest) = &mut self.unchecked {
            rest.take(bytes.len() as u64).read_to_end(&mut present).map_err(|error| unwritable(&self.path, error))?;
        }
        let (missing, warning) = match bytes.strip_prefix(present.as_slice()) {
            Some(missing) => (missing, None),
            None => (bytes, Some(self.replace_with_own_part()?)),
        };
        if !missing.is_empty() {
            let stamp = self.file.write_all(missing).and_then(|()| FileStamp::after_write(&self.file));
            (self.stamp, self.unchecked) = (stamp.map_err(|error| unwritable(&self.path, error))?, None);
        }
        self.written = self.written.followed_by(bytes);
        Ok(warning)
    }

    /// All games so far have been appended, so whatever the file still holds beyond them is not ours.
    pub fn finish_check(&mut self) -> Result<Option<String>> {
        let has_more = self.unchecked.take().is_some_and(|mut rest| !matches!(rest.fill_buf(), Ok([])));
        has_more.then(|| self.replace_with_own_part()).transpose()
    }

    fn replace_with_own_part(&mut self) -> Result<String> {
        let (kept, warning) = keep_under_other_name(&self.path)?;
        let copy = || io::copy(&mut File::open(&kept)?.take(self.written.bytes), &mut File::create_new(&self.path)?);
        copy().map_err(|error| unwritable(&self.path, error))?;
        *self = Self { unchecked: None, ..Self::open(self.path.clone(), self.written)? };
        Ok(warning)
    }

    /// Whether the file was written to, replaced or deleted by someone else.
    pub fn is_disturbed(&self) -> bool {
        let has_our_length = self.file.metadata().is_ok_and(|file| file.len() == self.written.bytes);
        !(has_our_length && FileStamp::at(&self.path).is_ok_and(|now| now.is_unmodified(self.stamp)))
    }

    pub fn sync(&self) -> Result<()> {
        platform::sync(&self.file).map_err(|error| unwritable(&self.path, error))
    }
}
