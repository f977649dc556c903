//! The file by which a run shows the others its place in the queue. Its name is the place, and its text names the run.

use std::cmp::Reverse;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process;
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use crate::platform::{is_at, is_held_open, try_lock, try_lock_shared};
use crate::text::excerpt;

const RENEWED_EVERY: Duration = Duration::from_secs(1);
/// A ticket that has not been renewed for this long is passed over, since its process is stopped, as by Ctrl-Z.
const LAPSES_AFTER: Duration = Duration::from_secs(5);
const LONGEST_PREPARATION: Duration = Duration::from_secs(86_400);
const PREPARING: &str = "preparing";

/// A run gives way only to one of higher urgency.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Urgency {
    Priority(i32),
    Preparing,
}

/// The lowest rank has the next turn.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank {
    urgency: Reverse<Urgency>,
    /// In nanoseconds since 1970.
    arrival: u128,
    process: u32,
}

pub struct Entry {
    pub rank: Rank,
    pub name: String,
}

/// Its owner holds a lock on the file, so a ticket without one is that of a killed run.
pub struct Ticket {
    entry: Entry,
    folder: PathBuf,
    /// The file, and when it was last renewed.
    file: Option<(File, Instant)>,
}

impl Rank {
    pub fn new(urgency: Urgency, arrival: SystemTime) -> Self {
        let arrival = arrival.duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos();
        Self { urgency: Reverse(urgency), arrival, process: process::id() }
    }

    pub fn urgency(self) -> Urgency {
        self.urgency.0
    }

    fn file_name(self) -> String {
        let urgency = match self.urgency() {
            Urgency::Priority(priority) => priority.to_string(),
            Urgency::Preparing => PREPARING.to_owned(),
        };
        format!("ticket_{urgency}_{}_{}", self.arrival, self.process)
    }

    fn of_file_name(name: &str) -> Option<Self> {
        let ["ticket", urgency, arrival, process] = name.split('_').collect::<Vec<_>>()[..] else { return None };
        let urgency = if urgency == PREPARING { Urgency::Preparing } else { Urgency::Priority(urgency.parse().ok()?) };
        Some(Self { urgency: Reverse(urgency), arrival: arrival.parse().ok()?, process: process.parse().ok()? })
    }
}

impl Ticket {
    pub fn new(folder: &Path, entry: Entry) -> Self {
        Self { entry, folder: folder.to_owned(), file: None }
    }

    fn path(&self) -> PathBuf {
        self.folder.join(self.entry.rank.file_name())
    }

    /// Writes the file if it is missing: the user may empty the cache, and another run may take a file that is not
    /// locked yet for a killed run's.
    pub fn renew(&mut self) -> io::Result<()> {
        let path = self.path();
        match self.file.as_mut().filter(|(file, _)| is_at(file, &path)) {
            Some((_, renewed)) if renewed.elapsed() < RENEWED_EVERY => Ok(()),
            Some((file, renewed)) => file.set_modified(SystemTime::now()).map(|()| *renewed = Instant::now()),
            None => {
                self.file = None;
                fs::create_dir_all(&self.folder)?;
                let mut file = match File::create(&path) {
                    // The run that deleted it still has it open.
                    Err(error) if is_held_open(&error) => return Ok(()),
                    file => file?,
                };
                if try_lock(&file)? {
                    file.write_all(self.entry.name.as_bytes())?;
                    self.file = Some((file, Instant::now()));
                }
                Ok(())
            }
        }
    }

    /// Keeps the ticket valid through work in which it cannot be renewed.
    pub fn keep_from_lapsing(&self) -> io::Result<()> {
        self.file.iter().try_for_each(|(file, _)| file.set_modified(SystemTime::now() + LONGEST_PREPARATION))
    }

    /// Returns the live runs of a lower rank, in their order, and deletes the tickets of killed ones.
    pub fn ahead(&self) -> io::Result<Vec<Entry>> {
        let ranked = fs::read_dir(&self.folder)?.flatten().filter_map(|file| {
            let rank = Rank::of_file_name(file.file_name().to_str()?).filter(|&rank| rank != self.entry.rank)?;
            Some(Entry { rank, name: read_live_ticket(&file.path())? })
        });
        let mut ahead: Vec<_> = ranked.filter(|other| other.rank < self.entry.rank).collect();
        ahead.sort_by_key(|other| other.rank);
        Ok(ahead)
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        // One that stays has no lock, so the next run deletes it.
        let _ = fs::remove_file(self.path());
    }
}

fn read_live_ticket(path: &Path) -> Option<String> {
    let file = File::open(path).ok()?;
    if try_lock_shared(&file).unwrap_or(false) {
        let _ = fs::remove_file(path);
        return None;
    }
    let age = file.metadata().and_then(|it| it.modified()).ok()?.elapsed().unwrap_or_default();
    (age < LAPSES_AFTER).then(|| excerpt(&io::read_to_string(&file).unwrap_or_default()))
}
