//! Turns a file, a pipe or a gzip archive into a plain file that can be read more than once.

use std::{
    fs::File,
    io::{self, Read, Seek, Write},
    path::Path,
};

use anyhow::{Context, Result, ensure};
use flate2::read::MultiGzDecoder;

use crate::limits::{ANY_RATIO_UP_TO_BYTES, MAX_PACKING_RATIO, SizeLimits};

const GZIP_SIGNATURE: &[u8] = &[0x1F, 0x8B];

/// Returns the plain file, and how much whatever it holds may unpack to in turn. That goes by the size
/// of the file that was given, so that an archive in an archive does not multiply the ratio.
pub fn open(path: &Path, limits: SizeLimits) -> Result<(File, UnpackBudget)> {
    let mut file = File::open(path)?;
    if !file.metadata()?.is_file() {
        file = copy_to_temp_file(file, UnpackBudget::for_packed(u64::MAX, limits))?;
    }
    let budget = UnpackBudget::for_packed(file.metadata()?.len(), limits);
    if first_bytes(&mut file, 2)? == GZIP_SIGNATURE {
        file = copy_to_temp_file(MultiGzDecoder::new(file), budget.clone())
            .context("its gzip does not unpack")?;
    }
    Ok((file, budget))
}

pub fn first_bytes(file: &mut File, len: u64) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    file.rewind()?;
    file.take(len).read_to_end(&mut start)?;
    file.rewind()?;
    Ok(start)
}

/// The copy has no name, so nobody else can read it and it cannot be left behind.
fn copy_to_temp_file(content: impl Read, mut budget: UnpackBudget) -> Result<File> {
    let mut copy = tempfile::tempfile().context("cannot make a temporary file")?;
    budget.copy(content, &mut copy)?;
    copy.rewind()?;
    Ok(copy)
}

/// How many bytes an archive may still unpack to.
#[derive(Clone)]
pub struct UnpackBudget {
    limit: u64,
    left: u64,
    limits: SizeLimits,
}

impl UnpackBudget {
    fn for_packed(bytes: u64, limits: SizeLimits) -> Self {
        let by_ratio = bytes.saturating_mul(MAX_PACKING_RATIO).max(ANY_RATIO_UP_TO_BYTES);
        let limit = by_ratio.min(limits.max_unpacked_bytes);
        Self { limit, left: limit, limits }
    }

    /// Returns a budget that is larger by this many bytes.
    pub fn plus(self, bytes: u64) -> Self {
        Self { limit: self.limit + bytes, left: self.left + bytes, ..self }
    }

    pub fn check(&self, bytes: u64) -> Result<()> {
        ensure!(
            bytes <= self.left,
            "it unpacks to over {} MB, and the limit is {} MB or {MAX_PACKING_RATIO} times its packed size",
            self.limit >> 20,
            self.limits.max_unpacked_bytes >> 20
        );
        Ok(())
    }

    pub fn spend(&mut self, bytes: u64) -> Result<()> {
        self.check(bytes)?;
        self.left -= bytes;
        Ok(())
    }

    pub fn copy(&mut self, content: impl Read, output: &mut impl Write) -> Result<()> {
        let copied = io::copy(&mut content.take(self.left + 1), output)?;
        self.spend(copied)
    }
}
