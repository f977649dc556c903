//! One line of the journal: `["checksum",record]`. Each checksum continues the one before it, so a line that is
//! missing or out of place shows just as a changed one does.

use anyhow::{Context, Result, ensure};
use serde::Serialize;

const PREFIX: &[u8] = br#"["00000000","#;
const CHECKSUM: std::ops::Range<usize> = 2..10;
const SUFFIX: &[u8] = b"]\n";

/// Writes and checks lines. It holds the checksum of all lines so far.
#[derive(Clone, Copy, Default)]
pub struct Encoder(u32);

impl Encoder {
    pub fn append(&mut self, record: &impl Serialize, out: &mut Vec<u8>) -> Result<()> {
        let mut line = PREFIX.to_vec();
        serde_json::to_writer(&mut line, record).context("cannot write a record of the journal")?;
        self.0 = self.continued(&line[PREFIX.len()..]);
        line[CHECKSUM].copy_from_slice(format!("{:08x}", self.0).as_bytes());
        out.extend_from_slice(&line);
        out.extend_from_slice(SUFFIX);
        Ok(())
    }

    /// Checks the next line and returns the JSON of its record.
    pub(super) fn accept<'a>(&mut self, line: &'a [u8]) -> Result<&'a [u8]> {
        let json = line.trim_ascii_end().strip_suffix(b"]").and_then(|line| line.get(PREFIX.len()..));
        let json = json.context("it is not a whole record")?;
        let stated = str::from_utf8(&line[CHECKSUM]).ok().and_then(|digits| u32::from_str_radix(digits, 16).ok());
        let checksum = self.continued(json);
        ensure!(stated == Some(checksum), "its checksum is wrong, so it was changed or a line before it is missing");
        self.0 = checksum;
        Ok(json)
    }

    fn continued(self, json: &[u8]) -> u32 {
        let mut hasher = crc32fast::Hasher::new_with_initial(self.0);
        hasher.update(json);
        hasher.finalize()
    }
}
