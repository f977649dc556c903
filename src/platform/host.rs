//! The machine's host name.

pub fn host_name() -> String {
    rustix::system::uname().nodename().to_string_lossy().into_owned()
}
