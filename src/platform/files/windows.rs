//! File ids and sharing. std opens a file so that others may read, write, rename and delete it, but most programs do
//! not.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::{AsHandle, AsRawHandle, FromRawHandle};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, SystemTime};

use windows_sys::Win32::Foundation::{
    ERROR_ACCESS_DENIED, ERROR_LOCK_VIOLATION, ERROR_SHARING_VIOLATION, ERROR_USER_MAPPED_FILE, GENERIC_WRITE,
    INVALID_HANDLE_VALUE,
};
use windows_sys::Win32::Storage::FileSystem::{
    DELETE, FILE_BASIC_INFO, FILE_FLAG_BACKUP_SEMANTICS, FILE_READ_ATTRIBUTES, FILE_SHARE_DELETE, FILE_SHARE_READ,
    FILE_SHARE_WRITE, FileBasicInfo, GetFileInformationByHandleEx, ReOpenFile,
};

use super::{FileStamp, STDIN_PATH};

pub const TEMP_VARIABLE: &str = "TMP";

/// A virus scanner or an indexer looks at each new file for a moment. These add up to a quarter of a second.
const RENAME_PAUSES_MS: [u64; 8] = [1, 2, 4, 8, 16, 32, 64, 128];

/// Reading only the attributes conflicts with nobody, and the flag lets it open a folder too.
pub fn stamp_at(path: &Path) -> io::Result<FileStamp> {
    stamp_of(&File::options().access_mode(FILE_READ_ATTRIBUTES).custom_flags(FILE_FLAG_BACKUP_SEMANTICS).open(path)?)
}

#[allow(unsafe_code, reason = "std does not give the time of a change")]
pub fn stamp_of(file: &File) -> io::Result<FileStamp> {
    let (known, mut times) = (winapi_util::file::information(file)?, FILE_BASIC_INFO::default());
    let (buffer, bytes) = ((&raw mut times).cast(), size_of::<FILE_BASIC_INFO>() as u32);
    // SAFETY: the handle is open, and the buffer is of this class and size.
    if unsafe { GetFileInformationByHandleEx(file.as_raw_handle(), FileBasicInfo, buffer, bytes) } == 0 {
        return Err(io::Error::last_os_error());
    }
    Ok(FileStamp {
        device_and_inode: (known.volume_serial_number(), known.file_index()),
        length: known.file_size(),
        modified: (times.LastWriteTime, 0),
        status_changed: (times.ChangeTime, 0),
    })
}

/// Windows may update the time of a write much later, which would look like another's write.
pub fn settle_time(file: &File) {
    let _ = file.set_modified(SystemTime::now());
}

/// A junction counts as a link.
pub fn open_without_links(root: &Path, path: &Path) -> io::Result<File> {
    if path.ancestors().any(|below| below != Path::new("") && root.join(below).is_symlink()) {
        return Err(ErrorKind::InvalidInput.into());
    }
    File::open(root.join(path))
}

pub fn open_input(path: &Path) -> io::Result<File> {
    if path == Path::new(STDIN_PATH) {
        Ok(io::stdin().as_handle().try_clone_to_owned()?.into())
    } else {
        File::open(path)
    }
}

pub fn sync(file: &File) -> io::Result<()> {
    file.sync_data()
}

/// A handle that appends lacks the right to set the length, so the same file is opened again with that right.
#[allow(unsafe_code, reason = "std opens files only by path, which may lead to another by now")]
#[allow(clippy::disallowed_methods, reason = "the new handle does not append")]
pub fn truncate(file: &File, length: u64) -> io::Result<()> {
    if file.metadata()?.len() == length {
        return Ok(());
    }
    let sharing = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
    // SAFETY: the handle is open.
    let handle = unsafe { ReOpenFile(file.as_raw_handle(), GENERIC_WRITE, sharing, 0) };
    if handle == INVALID_HANDLE_VALUE {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: the handle is new, and nothing else owns it.
    unsafe { File::from_raw_handle(handle) }.set_len(length)
}

/// On NTFS, std replaces a file that one of our own readers has open. Elsewhere this waits for the reader too.
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    for pause in RENAME_PAUSES_MS {
        match fs::rename(from, to) {
            Err(error) if is_held_open(&error) => thread::sleep(Duration::from_millis(pause)),
            done => return done,
        }
    }
    fs::rename(from, to)
}

/// Access is denied to whoever replaces an open file, or opens one that is being deleted.
pub fn is_held_open(error: &io::Error) -> bool {
    let codes = [ERROR_SHARING_VIOLATION, ERROR_LOCK_VIOLATION, ERROR_USER_MAPPED_FILE, ERROR_ACCESS_DENIED];
    error.raw_os_error().is_some_and(|code| codes.contains(&(code as u32)))
}

pub fn can_be_changed(path: &Path) -> bool {
    !File::options().access_mode(GENERIC_WRITE | DELETE).open(path).is_err_and(|error| is_held_open(&error))
}

pub fn settings_folder() -> Option<PathBuf> {
    dirs::config_dir()
}
