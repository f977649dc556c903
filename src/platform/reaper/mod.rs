//! The reaper kills our children when we cannot, as after a kill of this process.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
pub(super) mod system;

pub use system::{Reaper, serve_if_asked, start};
