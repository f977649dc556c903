//! Windows keeps others from reading the bytes that are locked, and std locks all of them. So we lock one byte that
//! lies beyond the end of any file.

use std::fs::File;
use std::io;
use std::os::windows::io::AsRawHandle;

use windows_sys::Win32::Foundation::ERROR_LOCK_VIOLATION;
use windows_sys::Win32::Storage::FileSystem::{LOCKFILE_EXCLUSIVE_LOCK, LOCKFILE_FAIL_IMMEDIATELY, LockFileEx};
use windows_sys::Win32::System::IO::OVERLAPPED;

/// The upper half of the byte's offset, which is 2^62.
const OFFSET_HIGH: u32 = 1 << 30;

pub fn try_lock(file: &File) -> io::Result<bool> {
    lock(file, LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY)
}

pub fn lock_shared(file: &File) -> io::Result<()> {
    lock(file, 0).map(drop)
}

pub fn try_lock_shared(file: &File) -> io::Result<bool> {
    lock(file, LOCKFILE_FAIL_IMMEDIATELY)
}

#[allow(unsafe_code, reason = "std cannot lock a part of a file")]
fn lock(file: &File, flags: u32) -> io::Result<bool> {
    let mut place = OVERLAPPED::default();
    place.Anonymous.Anonymous.OffsetHigh = OFFSET_HIGH;
    // SAFETY: the handle is open and not overlapped, so the call is done with `place` when it returns.
    if unsafe { LockFileEx(file.as_raw_handle(), flags, 0, 1, 0, &mut place) } != 0 {
        return Ok(true);
    }
    let error = io::Error::last_os_error();
    if error.raw_os_error() == Some(ERROR_LOCK_VIOLATION as i32) { Ok(false) } else { Err(error) }
}
