//! Turns a file, a pipe or a gzip archive into a plain file that can be read more than once.

use std::{
    fs::File,
    io::{self, Read, Seek, Write},
    path::Path,
};

use anyhow::{Context, Result, ensure};
use flate2::read::MultiGzDecoder;

use crate::limits::{ANY_RATIO_UP_TO_BYTES, MAX_PACKING_RATIO, MAX_UNPACKED_BYTES};

const GZIP_SIGNATURE: &[u8] = &[0x1F, 0x8B];

pub fn open(path: &Path) -> Result<File> {
    let mut file = File::open(path)?;
    if !file.metadata()?.is_file() {
        file = copy_to_temp_file(file, UnpackBudget::for_packed(u64::MAX))?;
    }
    if first_bytes(&mut file, 2)? == GZIP_SIGNATURE {
        let budget = UnpackBudget::for_packed(file.metadata()?.len());
        file = copy_to_temp_file(MultiGzDecoder::new(file), budget)
            .context("its gzip does not unpack")?;
    }
    Ok(file)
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
pub struct UnpackBudget {
    limit: u64,
    left: u64,
}

impl UnpackBudget {
    pub fn for_packed(bytes: u64) -> Self {
        let limit = bytes
            .saturating_mul(MAX_PACKING_RATIO)
            .clamp(ANY_RATIO_UP_TO_BYTES, MAX_UNPACKED_BYTES);
        Self { limit, left: limit }
    }

    pub fn check(&self, bytes: u64) -> Result<()> {
        ensure!(
            bytes <= self.left,
            "it unpacks to over {} MB, and the limit is {} MB or {MAX_PACKING_RATIO} times its packed size",
            self.limit >> 20,
            MAX_UNPACKED_BYTES >> 20
        );
        Ok(())
    }

    pub fn copy(&mut self, content: impl Read, output: &mut impl Write) -> Result<()> {
        let copied = io::copy(&mut content.take(self.left + 1), output)?;
        self.check(copied)?;
        self.left -= copied;
        Ok(())
    }
}
