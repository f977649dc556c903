//! How the tables use a machine.

use anyhow::{Context, Result, anyhow};

use crate::plan::Plan;
use crate::platform::{CoreSet, assign_cores, check_affinity};

#[derive(Clone, Copy)]
pub struct Layout {
    pub tables: usize,
    /// The threads that each game keeps busy.
    pub threads: usize,
    pub affinity: bool,
}

impl Layout {
    pub fn of(plan: &Plan) -> Self {
        Self { tables: plan.tables(), threads: plan.threads_per_game(), affinity: plan.affinity }
    }

    /// Where each table's own thread should stay while its engines are free to move. When the tables just fill the
    /// machine and searches are short, the kernel otherwise lets two games share a core while another core idles.
    pub(super) fn preferred_cores(self) -> Vec<CoreSet> {
        let has_room = assign_cores(self.tables + 1, self.threads).is_some();
        assign_cores(self.tables, self.threads).filter(|_| !self.affinity && !has_room).unwrap_or_default()
    }

    /// The cores to which each table is pinned. The list is empty without affinity.
    pub(super) fn cores(self) -> Result<Vec<CoreSet>> {
        let Self { tables, threads, affinity } = self;
        if !affinity {
            return Ok(Vec::new());
        }
        check_affinity().map_err(|lack| anyhow!("{lack}; do without --affinity"))?;
        assign_cores(tables, threads).with_context(|| {
            format!(
                "{tables} games at once with {threads} thread(s) each cannot be pinned to CPUs of their own, \
                 as there are too few; lower the concurrency or do without affinity"
            )
        })
    }
}
