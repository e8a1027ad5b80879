//! Deletes files that a CDN may have served.

use matinee_base::{handles, unique_id};
use matinee_providers::cdn::CdnPurger;
use matinee_store::{
    Result, StoreError, Write,
    files::{Files, folder},
};

use crate::covers::{Cover, Covers};

handles! {
    pub struct MediaDeleter {
        pub files: Files<folder::Media, Write>,
        covers: Covers,
        cdns: CdnPurger,
    }
}

impl MediaDeleter {
    /// Deletes these files of one folder, and returns how many they were. A cover is hidden and purged
    /// first. So if the purge fails, the cover is still there for the next pass to find.
    pub async fn delete(&self, folder: &str, keys: Vec<String>) -> Result<usize> {
        let count = keys.len();
        let mut covers = Vec::new();
        let mut others = Vec::new();
        for key in keys {
            match Cover::stored_as(&key) {
                Some(cover) => covers.push(cover),
                None => others.push(key),
            }
        }
        self.files.delete_all(others).await?;
        if covers.is_empty() {
            return Ok(count);
        }
        let public_keys = self.covers.hide(&covers).await?;
        if let Err(outage) = self.cdns.purge(folder, &public_keys, &unique_id()).await {
            return Err(StoreError::Failed { store: "A CDN", cause: outage.to_string() });
        }
        self.files.delete_all(covers.into_iter().map(|cover| cover.hidden_key).collect()).await?;
        Ok(count)
    }
}
