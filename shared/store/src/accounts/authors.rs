//! The names and avatars that cards show, cached in the process.

use std::collections::{BTreeSet, HashMap};

use chrono::TimeDelta;
use matinee_base::handles;
use matinee_domain::UserId;

use super::AccountRecords;
use crate::{Read, Result, cached::CachedMap};

/// A list may lag by 15 seconds. This leaves some of them for the read itself to be stale.
const AUTHOR_TTL: TimeDelta = TimeDelta::seconds(10);
const MAX_CACHED_AUTHORS: usize = 50_000;

#[derive(Clone)]
pub struct Author {
    pub nickname: String,
    pub avatar_url: Option<String>,
}

handles! {
    pub struct AuthorCache {
        accounts: AccountRecords<Read>,
        cache: CachedMap<UserId, Option<Author>>,
    }
}

impl AuthorCache {
    /// Returns each id's author, or `None` if it has no open account. That is cached too, because
    /// an imported video may name any author.
    pub async fn get(&self, ids: BTreeSet<&UserId>) -> Result<HashMap<UserId, Option<Author>>> {
        if ids.is_empty() {
            return Ok(HashMap::new());
        }
        let load = |missing: Vec<UserId>| async move {
            let accounts = self.accounts.get_open(&missing).await?;
            let mut authors = Vec::new();
            for id in missing {
                let author = accounts.get(&id).map(|account| Author {
                    nickname: account.profile.nickname.clone(),
                    avatar_url: account.shown_avatar_url().cloned(),
                });
                authors.push((id, author));
            }
            Ok(authors)
        };
        self.cache.get(Vec::from_iter(ids), AUTHOR_TTL, MAX_CACHED_AUTHORS, load).await
    }
}
