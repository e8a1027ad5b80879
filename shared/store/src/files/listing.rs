//! Lists the files of a subfolder.

use rusty_s3::{
    S3Action,
    actions::{ListObjectsV2, ListObjectsV2Response},
};

use super::{Files, SHORT_TIMEOUT, SIGNATURE_TTL, folder::Folder, path, s3_error, send_for_text};
use crate::{Readable, Result};

/// Some of what lies directly in a folder. Each is named by its whole path, with no slash at its end.
pub struct FolderPage {
    pub files: Vec<String>,
    pub folders: Vec<String>,
    /// The token that gives the next page, if there is one.
    pub next: Option<String>,
}

/// The parameters of a listing that are not always given.
#[derive(Default)]
struct ListOptions<'a> {
    token: Option<&'a str>,
    after: Option<&'a str>,
    limit: Option<usize>,
    stops_at_folders: bool,
}

fn name_of<F: Folder>(key: &str) -> Option<String> {
    Some(key.strip_prefix(&path::<F>(""))?.trim_end_matches('/').to_owned())
}

impl<F: Folder, A: Readable> Files<F, A> {
    /// Lists every file in a subfolder, at any depth.
    pub async fn names_in(&self, folder: &str) -> Result<Vec<String>> {
        Ok(self.sizes_in(folder).await?.into_iter().map(|(name, _)| name).collect())
    }

    /// Lists every file in a subfolder, at any depth, with its size in bytes.
    pub async fn sizes_in(&self, folder: &str) -> Result<Vec<(String, u64)>> {
        let mut files = Vec::new();
        let mut token: Option<String> = None;
        loop {
            let options = ListOptions { token: token.as_deref(), ..ListOptions::default() };
            let page = self.list(folder, options).await?;
            for file in page.contents {
                files.extend(name_of::<F>(&file.key).map(|name| (name, file.size.unwrap_or(0))));
            }
            token = page.next_continuation_token;
            if token.is_none() {
                return Ok(files);
            }
        }
    }

    /// Lists up to `limit` files of a subfolder whose names sort after `after`.
    pub async fn names_after(
        &self,
        folder: &str,
        after: Option<&str>,
        limit: usize,
    ) -> Result<Vec<String>> {
        let options = ListOptions { after, limit: Some(limit), ..ListOptions::default() };
        let page = self.list(folder, options).await?;
        Ok(page.contents.iter().filter_map(|file| name_of::<F>(&file.key)).collect())
    }

    /// Lists up to `limit` of the files and folders that lie directly in a subfolder. With an empty
    /// `folder`, it lists the top level.
    pub async fn folder_page(
        &self,
        folder: &str,
        token: Option<&str>,
        limit: usize,
    ) -> Result<FolderPage> {
        let options =
            ListOptions { token, after: None, limit: Some(limit), stops_at_folders: true };
        let page = self.list(folder, options).await?;
        let folders = page.common_prefixes.iter().filter_map(|found| name_of::<F>(&found.prefix));
        Ok(FolderPage {
            files: page.contents.iter().filter_map(|file| name_of::<F>(&file.key)).collect(),
            folders: folders.collect(),
            next: page.next_continuation_token,
        })
    }

    async fn list(&self, folder: &str, options: ListOptions<'_>) -> Result<ListObjectsV2Response> {
        let url = {
            let mut list = self.bucket.list_objects_v2(Some(&self.credentials));
            list.with_prefix(format!("{}/", path::<F>(folder).trim_end_matches('/')));
            if let Some(token) = options.token {
                list.with_continuation_token(token.to_owned());
            }
            if let Some(after) = options.after {
                list.with_start_after(path::<F>(after));
            }
            if let Some(limit) = options.limit {
                list.with_max_keys(limit);
            }
            if options.stops_at_folders {
                list.with_delimiter("/");
            }
            list.sign(SIGNATURE_TTL)
        };
        let text = send_for_text(self.client.get(url), SHORT_TIMEOUT).await?;
        ListObjectsV2::parse_response(&text).map_err(s3_error)
    }
}
