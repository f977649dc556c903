//! Opening a stored run to write to it again, and recovering from a kill.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::exports::Exported;
use super::{RunFolder, lock, write_journal};
use crate::journal::state::{Counted, Replayed, RunState, replay};
use crate::journal::{DETAILS_FILE, Header, RECORDS_FILE, Reader};

/// A run that has been locked and read, but not yet changed in any way.
pub struct StoredRun {
    path: PathBuf,
    journal: File,
    replayed: Replayed,
    /// What the exported files hold, and the pairs that they lack. It is `None` if they must be written anew.
    backlog: Option<(Exported, Vec<Counted>)>,
    /// A process that opened the journal before it was replaced must not get the old file's lock.
    replaced_journal: Option<File>,
}

impl StoredRun {
    pub fn open(path: &Path) -> Result<Self> {
        let (_, header) = Reader::open(path)?;
        let journal = lock::open_locked(&path.join(RECORDS_FILE), false)?;
        let (exported, mut unexported) = (Exported::read(path, &header.plan), Vec::new());
        let replayed = replay(path, |state, counted| {
            if exported.is_some_and(|exported| state.trials > exported.games) {
                unexported.push(counted);
            }
            Ok(())
        })?;
        let details = path.join(DETAILS_FILE);
        ensure!(
            fs::metadata(&details).map_or(0, |file| file.len()) >= replayed.details_length,
            "{} is missing or shorter than the journal says; restore it from a copy",
            details.display()
        );
        let backlog = exported.filter(|exported| exported.games <= replayed.state.trials).map(|it| (it, unexported));
        Ok(Self { path: path.to_owned(), journal, replayed, backlog, replaced_journal: None })
    }

    pub fn state(&self) -> &RunState {
        &self.replayed.state
    }

    /// Rewrites a journal whose format cannot hold the records that more play would add.
    pub fn upgrade(mut self) -> Result<Self> {
        let stored = &self.replayed.header;
        let header = Header::new(stored.plan.clone(), stored.window);
        if stored.format < header.format {
            let (mut reader, _) = Reader::open(&self.path)?;
            let draft = lock::open_draft(&self.path)?;
            let (journal, encoder) = write_journal(&self.path, draft, &header, || reader.next_record())?;
            (self.replayed.records_length, self.replayed.encoder) = (journal.metadata()?.len(), encoder);
            self.replaced_journal = Some(std::mem::replace(&mut self.journal, journal));
        }
        Ok(self)
    }

    /// Cuts off what a kill left half written, and brings the exported files up to the journal.
    pub fn reopen(self) -> Result<(RunFolder, RunState)> {
        let Self { path, journal, replayed, backlog, replaced_journal } = self;
        let Replayed { state, records_length, details_length, encoder, .. } = replayed;
        journal.set_len(records_length).with_context(|| format!("cannot write the journal in {}", path.display()))?;
        let exported = backlog.as_ref().map_or_else(Exported::default, |(exported, _)| *exported);
        let mut folder = RunFolder::start(&path, &state.plan, journal, encoder, details_length, exported)?;
        folder._replaced_journal = replaced_journal;
        match backlog {
            Some((_, unexported)) => unexported.iter().try_for_each(|counted| folder.export(&state, counted))?,
            None => drop(replay(&path, |state, counted| folder.export(state, &counted))?),
        }
        Ok((folder, state))
    }
}
