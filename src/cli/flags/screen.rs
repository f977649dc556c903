//! The flags of a match or a test of many patches.

use clap::builder::RangedU64ValueParser;

use crate::inspect::preflight::PatchRequest;

pub const PATCHES_HEADING: &str = "Many patches";
pub const MAX_PATCHES: usize = 256;

#[derive(clap::Args)]
#[command(next_help_heading = PATCHES_HEADING)]
pub struct ScreenFlags {
    /// A patch made of options, for the last engine; a `*` makes a patch of each option that it matches
    #[arg(long, value_name = "NAME=VALUE[,NAME=VALUE...]", value_parser = PatchRequest::parse)]
    pub patch: Vec<PatchRequest>,
    /// The most patches that share games; 1 tests each alone, with no confirmation [default: 64, or 8 with branches]
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..=MAX_PATCHES as u64))]
    pub together: Option<usize>,
}

impl ScreenFlags {
    /// The base needs another engine beside it, unless there are patches of options.
    pub fn least_engines(&self) -> usize {
        if self.patch.is_empty() { 2 } else { 1 }
    }
}
