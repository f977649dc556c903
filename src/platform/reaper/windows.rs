//! This process joins a job, which every child is then in from its birth. When we are killed, the job's one handle
//! closes, and that kills the children.

use std::ffi::OsString;
use std::io;

use win32job::{ExtendedLimitInfo, Job};

pub struct Reaper(Option<Job>);

pub fn start() -> io::Result<Reaper> {
    let job = new_job()?;
    job.assign_current_process()?;
    Ok(Reaper(Some(job)))
}

/// Makes a job whose processes are killed when it is dropped.
pub fn new_job() -> io::Result<Job> {
    Ok(Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close())?)
}

impl Drop for Reaper {
    /// No process can leave a job, so the job stops killing. Each child has ended with its own job by now.
    fn drop(&mut self) {
        if let Some(job) = self.0.take().filter(|job| job.set_extended_limit_info(&ExtendedLimitInfo::new()).is_err()) {
            job.into_handle();
        }
    }
}

/// The reaper is no process here.
pub fn serve_if_asked(_words: &[OsString]) -> bool {
    false
}
