//! `danmaku`: viewers send, read and delete the comments that are drawn over a video.

use std::{collections::HashMap, sync::Arc};

use chrono::{DateTime, Utc};
use futures::future::try_join_all;
use matinee_app::visible_videos::VisibleVideos;
use matinee_base::handles;
use matinee_domain::{
    PostId, UserId, VideoId,
    accounts::Account,
    community::{
        Blocklist, DanmakuLayout, Post, PostKind, PostPlacement, PostStatus, SLICES_PER_SEGMENT,
        VoteChoice,
    },
    interactions::totals::Counter,
};
use matinee_runtime::{
    Function,
    http::{
        Body, Created, EmptyReply, Id, IdempotencyKey, Json, List, Problem, Query, Reply, Routes,
        State, StatusCode, Viewer, routes,
    },
};
use matinee_store::{PageRequest, Paged, Read, StoreError, community::VoteRecords};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::post_writer::{NewPost, PostWriter};

pub fn function() -> Function {
    let routes =
        Routes::new().routes(routes!(list_danmaku, send_danmaku)).routes(routes!(delete_danmaku));
    Function::endpoint("danmaku", routes)
}

handles! {
    struct DanmakuLambda {
        visible_videos: VisibleVideos,
        writer: PostWriter,
        votes: VoteRecords<Read>,
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Danmaku {
    id: PostId,
    text: String,
    #[serde(flatten)]
    layout: DanmakuLayout,
    author_id: Option<UserId>,
    status: PostStatus,
    like_count: u64,
    liked: bool,
    created_at: DateTime<Utc>,
}

impl Danmaku {
    fn from_post(post: Post, liked: bool) -> Option<Self> {
        let layout = post.layout()?.clone();
        let like_count = post.totals.shown(Counter::Likes);
        let Post { id, text, author_id, status, created_at, .. } = post;
        Some(Self { id, text, layout, author_id, status, like_count, liked, created_at })
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct SegmentQuery {
    /// The number of the 30-second segment. The first is 0.
    #[serde(default)]
    #[param(required = false)]
    segment: u32,
}

/// List the danmaku of a 30-second segment, in order of position
///
/// A crowded segment shows the most liked and then the newest of each 5 seconds, up to
/// `community.danmakuPerSegment` in all.
#[utoipa::path(
    get, path = "/v1/videos/{id}/danmaku", tag = "Danmaku", security((), ("viewer" = [])),
    params(("id" = VideoId, Path), SegmentQuery), responses((status = 200, body = List<Danmaku>)),
)]
async fn list_danmaku(
    State(state): State<Arc<DanmakuLambda>>,
    reader: Option<Viewer>,
    Id(id): Id<VideoId>,
    Query(SegmentQuery { segment }): Query<SegmentQuery>,
) -> Reply<List<Danmaku>> {
    let reader = reader.map(|Viewer(id)| id);
    let segment = u64::from(segment);
    let writer = &state.writer;
    let per_segment = writer.settings.recent().await?.community.danmaku_per_segment;
    let votes = async {
        let Some(reader) = &reader else { return Ok(HashMap::new()) };
        state.votes.in_segment(reader, &id, segment).await
    };
    let page_request = PageRequest::first(per_segment as usize / SLICES_PER_SEGMENT as usize);
    let slices = segment * SLICES_PER_SEGMENT..(segment + 1) * SLICES_PER_SEGMENT;
    let pages =
        Vec::from_iter(slices.clone().map(|slice| writer.posts.danmaku(&id, slice, &page_request)));
    let (video, pages, blocklist, votes) = futures::try_join!(
        state.visible_videos.video(&id),
        try_join_all(pages),
        writer.blocklists.of(reader.as_ref()),
        votes,
    )?;
    video.ok_or_else(|| Problem::not_found("video"))?;

    // Hidden danmaku must not use up a slice's share, or a spammer would empty it for good.
    let pages = state.without_hidden(pages, &blocklist).await?;
    let mut refills = Vec::new();
    for (slice, page) in slices.zip(pages) {
        refills.push(state.refill(&id, slice, page, page_request.limit, &blocklist));
    }
    let posts = try_join_all(refills).await?;

    let shown = posts.into_iter().flatten().filter_map(|post| {
        let liked = votes.get(&post.id) == Some(&VoteChoice::Like);
        Danmaku::from_post(post, liked)
    });
    let mut shown = Vec::from_iter(shown);
    shown.sort_by(|a, b| a.layout.position_ms.cmp(&b.layout.position_ms).then(a.id.cmp(&b.id)));
    Ok(List::single_page(shown))
}

impl DanmakuLambda {
    /// Leaves out the danmaku of blocked users and of disabled accounts, in one read for all pages.
    async fn without_hidden(
        &self,
        pages: Vec<Paged<Post>>,
        blocklist: &Blocklist,
    ) -> Result<Vec<Paged<Post>>, StoreError> {
        let mut authors = Vec::new();
        for page in &pages {
            authors.extend(page.items().filter_map(|post| post.author_id.as_ref()));
        }
        let accounts = self.writer.accounts.get_open(authors).await?;
        let is_shown = |post: &Post| {
            let author = post.author_id.as_ref().and_then(|id| accounts.get(id));
            !author.is_some_and(Account::is_disabled) && !blocklist.hides(post)
        };
        Ok(pages.into_iter().map(|page| page.filter(is_shown)).collect())
    }

    /// Returns the posts of a slice's first page, and reads further pages until there are `limit`
    /// posts.
    async fn refill(
        &self,
        video: &VideoId,
        slice: u64,
        page: Paged<Post>,
        limit: usize,
        blocklist: &Blocklist,
    ) -> Result<Vec<Post>, StoreError> {
        let after = page.next.clone();
        let mut posts = page.into_items();
        if after.is_none() || posts.len() >= limit {
            return Ok(posts);
        }
        let page_request = PageRequest { after, limit: limit - posts.len() };
        let more = Paged::read_until_full(page_request, |page_request| async move {
            let page = self.writer.posts.danmaku(video, slice, &page_request).await?;
            let mut pages = self.without_hidden(vec![page], blocklist).await?;
            Ok::<_, StoreError>(pages.pop().unwrap_or_default())
        });
        posts.extend(more.await?.into_items());
        Ok(posts)
    }
}

#[derive(Deserialize, ToSchema)]
struct NewDanmaku {
    #[schema(max_length = 100)]
    text: String,
    #[serde(flatten)]
    layout: DanmakuLayout,
}

/// Send a danmaku
///
/// A danmaku that contains a filter word is `HELD` for staff, or is refused.
#[utoipa::path(
    post, path = "/v1/videos/{id}/danmaku", tag = "Danmaku", security(("viewer" = [])),
    params(("id" = VideoId, Path), ("Idempotency-Key" = Option<String>, Header)),
    request_body = NewDanmaku,
    responses((status = 201, body = Danmaku), (status = 422, description = "A filter word is in it")),
)]
async fn send_danmaku(
    State(state): State<Arc<DanmakuLambda>>,
    Viewer(author): Viewer,
    Id(id): Id<VideoId>,
    IdempotencyKey(idempotency_key): IdempotencyKey,
    Body(NewDanmaku { text, layout }): Body<NewDanmaku>,
) -> Created<Danmaku> {
    let video =
        state.visible_videos.video(&id).await?.ok_or_else(|| Problem::not_found("video"))?;
    layout.check(&text, video.content.duration_ms)?;
    let placement = PostPlacement::Danmaku(layout);
    let new_post = NewPost {
        author: &author,
        video: &video,
        text,
        placement,
        parent_author: None,
        idempotency_key,
    };
    let post = state.writer.submit(new_post).await?;
    let danmaku =
        Danmaku::from_post(post, false).ok_or_else(|| Problem::internal("not a danmaku"))?;
    Ok((StatusCode::CREATED, Json(danmaku)))
}

/// Delete one's own danmaku
#[utoipa::path(
    delete, path = "/v1/danmaku/{id}", tag = "Danmaku", security(("viewer" = [])),
    params(("id" = PostId, Path)), responses((status = 204)),
)]
async fn delete_danmaku(
    State(state): State<Arc<DanmakuLambda>>,
    Viewer(author): Viewer,
    Id(id): Id<PostId>,
) -> EmptyReply {
    state.writer.delete(&author, &id, PostKind::Danmaku).await
}
