//! Compressing what is appended to a file, as its name asks.

use std::io::{self, Read};
use std::path::Path;

use anyhow::{Result, ensure};
use flate2::bufread::GzEncoder;

use super::unpack::Compression;

/// Refuses a name that asks for an archive, to which nothing can be appended.
pub fn check_packed_name(path: &Path) -> Result<()> {
    let is_zip = Compression::named_by(path) == Some(Compression::Zip);
    ensure!(!is_zip, "{} would be a .zip, which cannot grow; end its name in .zst or .gz", path.display());
    Ok(())
}

/// For a name that ends in `.zst` or `.gz`, returns a whole frame or member. Those may follow each other in one file.
pub fn pack(path: &Path, bytes: Vec<u8>) -> io::Result<Vec<u8>> {
    let mut packed = Vec::new();
    match Compression::named_by(path).filter(|_| !bytes.is_empty()) {
        Some(Compression::Gzip) => GzEncoder::new(&*bytes, Default::default()).read_to_end(&mut packed).map(|_| packed),
        Some(Compression::Zstd) => {
            let mut compressor = zstd::bulk::Compressor::new(zstd::DEFAULT_COMPRESSION_LEVEL)?;
            compressor.include_checksum(true).and_then(|()| compressor.compress(&bytes))
        }
        Some(Compression::Zip) | None => Ok(bytes),
    }
}
