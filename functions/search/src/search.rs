//! `search`: finds videos and dramas by their words.

use std::sync::Arc;

use chrono::{DateTime, TimeDelta, Utc};
use matinee_app::cards::{Card, Cards};
use matinee_base::{Clock, ProcessMemory, handles};
use matinee_domain::{Invalid, catalog::visibility::Surface};
use matinee_runtime::{
    Function,
    http::{Cursor, Json, List, Paging, Query, Reply, Routes, State, Viewer, routes},
    signed_tokens::{SignedTokens, TokenScope},
};
use matinee_store::{
    PageRequest, Read, Result,
    files::{Files, folder},
};
use serde::{Deserialize, Serialize};
use tantivy::Searcher;
use utoipa::{IntoParams, ToSchema};

use crate::{
    broken,
    index::SearchIndex,
    index_updater::{IndexUpdater, UpdateLimits},
    query::{Rarities, SearchQuery},
    snapshot,
};

pub fn function() -> Function {
    Function::endpoint("search", Routes::new().routes(routes!(search)))
        .timeout_seconds(29)
        .memory_mb(2048)
}

const MAX_QUERY_CHARS: usize = 100;
/// A character can unfold into many, so this is checked too.
const MAX_TERMS: usize = 150;
const FOLLOW_EVERY: TimeDelta = TimeDelta::seconds(5);
/// A request takes on a little. Past that, it is quicker to fetch what the job has published.
const PACE: UpdateLimits =
    UpdateLimits { page_len: 500, max_pages: 4, max_changes: 500, may_merge: false };
const MAX_SEGMENTS: usize = 40;

handles! {
    struct Search {
        clock: Clock,
        files: Files<folder::Search, Read>,
        index_updater: IndexUpdater,
        kept: ProcessMemory<Option<Kept>>,
        cards: Cards,
        signed_tokens: SignedTokens,
    }
}

struct Kept {
    index: SearchIndex,
    /// Of the published index that it grew from.
    edition: Option<String>,
    followed_at: DateTime<Utc>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Words {
    /// Up to 100 characters. Quotes, operators and other punctuation only part words.
    q: String,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Hit {
    #[serde(flatten)]
    card: Card,
    /// For this viewer and this video, for 10 minutes. Send it when opening or playing the video.
    search_access_token: String,
}

/// Search titles, descriptions, tags and actors, the best match first
///
/// A drama is there once, by its trailer or first episode.
#[utoipa::path(
    get, path = "/v1/search", tag = "Browsing", security((), ("viewer" = [])),
    params(Words, Paging), responses((status = 200, body = List<Hit>)),
)]
async fn search(
    State(search): State<Arc<Search>>,
    viewer: Option<Viewer>,
    Query(Words { q }): Query<Words>,
    Query(Paging { limit, cursor }): Query<Paging>,
) -> Reply<List<Hit>> {
    let mut invalid = Invalid::default();
    invalid.check_message("q", &q, MAX_QUERY_CHARS);
    let wanted = SearchQuery::new(invalid.or(&q)?);
    if wanted.term_count() > MAX_TERMS {
        return Err(Invalid::field("q", "has too many words").into());
    }
    let cursors = Cursor::<(Rarities, String)>::named(format!("search/{q}"));
    let (rarities, after) = cursor.map(|text| cursors.decode(&text)).transpose()?.unzip();

    let (searcher, viewer) = (search.searcher().await?, viewer.as_ref().map(|Viewer(id)| id));
    let rarities = rarities.map_or_else(|| wanted.rarities(&searcher), Ok).map_err(broken)?;
    let ids = |page_request| {
        std::future::ready(wanted.find(&searcher, &rarities, &page_request).map_err(broken))
    };
    let page = search
        .cards
        .browse(viewer, Surface::Search, PageRequest { after, limit: limit.get() }, ids)
        .await?;

    let next_cursor = page.next.clone().map(|place| cursors.encode(&(rarities, place)));
    let hits = page.map(|card| Hit {
        search_access_token: search
            .signed_tokens
            .issue(&TokenScope::SearchResult(viewer, &card.id)),
        card,
    });
    Ok(Json(List { items: hits.into_items(), next_cursor }))
}

impl Search {
    async fn searcher(&self) -> Result<Searcher> {
        let (now, kept) = (self.clock.now(), self.kept.lock().take());
        let mut kept = match kept {
            Some(kept) => kept,
            None => self.fetch(snapshot::edition(&self.files).await?).await?,
        };
        if !(kept.followed_at..kept.followed_at + FOLLOW_EVERY).contains(&now) {
            // An index that is a little old is better than no answer.
            if let Err(error) = self.refresh(&mut kept).await {
                tracing::warn!(%error, "searching an index that is behind");
            }
            kept.followed_at = now;
        }
        let searcher = kept.index.searcher.clone();
        *self.kept.lock() = Some(kept);
        Ok(searcher)
    }

    async fn fetch(&self, edition: Option<String>) -> Result<Kept> {
        Ok(Kept {
            index: snapshot::fetch(&self.files).await?,
            edition,
            followed_at: DateTime::UNIX_EPOCH,
        })
    }

    async fn refresh(&self, kept: &mut Kept) -> Result<()> {
        let is_behind = self.index_updater.update(&mut kept.index, &PACE).await?.is_behind;
        if is_behind || kept.index.searcher.segment_readers().len() > MAX_SEGMENTS {
            let edition = snapshot::edition(&self.files).await?;
            if edition != kept.edition {
                *kept = self.fetch(edition).await?;
                self.index_updater.update(&mut kept.index, &PACE).await?;
            }
        }
        Ok(())
    }
}
