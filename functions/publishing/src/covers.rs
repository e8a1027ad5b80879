//! Hides and restores the images that need no signature.
//!
//! A CDN would fetch a purged cover again, so it is first renamed to a name that does need one.

use std::collections::BTreeSet;

use matinee_base::handles;
use matinee_domain::catalog::video::PUBLIC_PREFIX;
use matinee_store::{
    Result, Write,
    files::{Files, folder},
};

use crate::upload_files::SMALL_FILE_TIMEOUT;

const HIDDEN_PREFIX: &str = "hidden.";

/// The two keys that a cover may be stored under.
pub struct Cover {
    pub public_key: String,
    pub hidden_key: String,
}

impl Cover {
    /// Returns `None` if the file is no cover.
    pub fn stored_as(key: &str) -> Option<Self> {
        let (folder, name) = key.rsplit_once('/')?;
        let rest = name.strip_prefix(PUBLIC_PREFIX).or_else(|| name.strip_prefix(HIDDEN_PREFIX))?;
        Some(Self {
            public_key: format!("{folder}/{PUBLIC_PREFIX}{rest}"),
            hidden_key: format!("{folder}/{HIDDEN_PREFIX}{rest}"),
        })
    }
}

handles! {
    pub struct Covers {
        files: Files<folder::Media, Write>,
    }
}

impl Covers {
    pub async fn list(&self, folder: &str) -> Result<Vec<Cover>> {
        let keys = self.files.names_in(folder).await?;
        Ok(keys.iter().filter_map(|key| Cover::stored_as(key)).collect())
    }

    /// Returns the keys that the CDNs must now purge.
    pub async fn hide(&self, covers: &[Cover]) -> Result<BTreeSet<String>> {
        for cover in covers {
            self.rename(&cover.public_key, &cover.hidden_key).await?;
        }
        Ok(covers.iter().map(|cover| cover.public_key.clone()).collect())
    }

    pub async fn restore(&self, covers: &[Cover]) -> Result<()> {
        for cover in covers {
            self.rename(&cover.hidden_key, &cover.public_key).await?;
        }
        Ok(())
    }

    /// Renames a file, and does nothing if it does not exist.
    async fn rename(&self, from: &str, to: &str) -> Result<()> {
        if let Some(image) = self.files.read(from, SMALL_FILE_TIMEOUT).await? {
            self.files.write(to, image, SMALL_FILE_TIMEOUT).await?;
            self.files.delete(from).await?;
        }
        Ok(())
    }
}
