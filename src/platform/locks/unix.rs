//! `flock`, through std.
#![allow(clippy::disallowed_methods, reason = "these locks are advisory here")]

use std::fs::{File, TryLockError};
use std::io;

pub fn try_lock(file: &File) -> io::Result<bool> {
    is_taken(file.try_lock())
}

pub fn lock_shared(file: &File) -> io::Result<()> {
    file.lock_shared()
}

pub fn try_lock_shared(file: &File) -> io::Result<bool> {
    is_taken(file.try_lock_shared())
}

fn is_taken(attempt: Result<(), TryLockError>) -> io::Result<bool> {
    match attempt {
        Ok(()) => Ok(true),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(error)) => Err(error),
    }
}
