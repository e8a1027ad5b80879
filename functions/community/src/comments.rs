//! `comments`: viewers write, read, pin and delete comments and replies.

use std::sync::Arc;

use matinee_app::visible_videos::VisibleVideos;
use matinee_base::handles;
use matinee_domain::{
    Invalid, PostId, UserId, VideoId,
    catalog::video::Video,
    community::{Blocklist, MAX_COMMENT_CHARS, Placement, Post, PostKind, PostStatus},
};
use matinee_runtime::{
    Function,
    http::{
        Body, Created, EmptyReply, ErrorCode, Id, IdempotencyKey, Json, List, PageNumberPaging,
        Paging, Problem, Query, Reply, Routes, State, StatusCode, Viewer, routes, until_saved,
    },
};
use matinee_store::{PageRequest, Paged, StoreError, community::CommentOrder};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use crate::{
    comment_view::{Comment, CommentViews},
    posting::{Posting, Submission, no_such},
};

pub fn function() -> Function {
    let routes = Routes::new()
        .routes(routes!(list_comments, write_comment))
        .routes(routes!(list_comments_by_older_path))
        .routes(routes!(list_replies))
        .routes(routes!(list_own_comments))
        .routes(routes!(delete_comment))
        .routes(routes!(pin_comment, unpin_comment));
    Function::endpoint("comments", routes)
}

handles! {
    struct Comments {
        visible_videos: VisibleVideos,
        posting: Posting,
        views: CommentViews,
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Sorting {
    #[serde(default)]
    #[param(inline, required = false)]
    sort: Sort,
}

#[derive(Clone, Copy, Default, Deserialize, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
enum Sort {
    /// By likes, then the newest first.
    #[default]
    Hot,
    Latest,
}

/// List a video's comments
///
/// The pinned ones come first. Replies are listed under their comment.
#[utoipa::path(
    get, path = "/v1/videos/{id}/comments", tag = "Comments", security((), ("viewer" = [])),
    params(("id" = VideoId, Path), Sorting, Paging), responses((status = 200, body = List<Comment>)),
)]
async fn list_comments(
    State(comments): State<Arc<Comments>>,
    reader: Option<Viewer>,
    Id(video): Id<VideoId>,
    Query(Sorting { sort }): Query<Sorting>,
    Query(paging): Query<Paging>,
) -> Reply<List<Comment>> {
    comments.list(reader, &video, sort, paging, 0).await
}

/// List a video's comments, by an older path
#[utoipa::path(
    get, path = "/api/episodes/{id}/comments", tag = "Compatibility", security((), ("viewer" = [])),
    params(("id" = VideoId, Path), Sorting, Paging, PageNumberPaging),
    responses((status = 200, body = List<Comment>)),
)]
async fn list_comments_by_older_path(
    State(comments): State<Arc<Comments>>,
    reader: Option<Viewer>,
    Id(video): Id<VideoId>,
    Query(Sorting { sort }): Query<Sorting>,
    Query(paging): Query<Paging>,
    Query(older): Query<PageNumberPaging>,
) -> Reply<List<Comment>> {
    let (paging, skip) = older.apply_to(paging)?;
    comments.list(reader, &video, sort, paging, skip).await
}

/// List a comment's replies, the oldest first
#[utoipa::path(
    get, path = "/v1/comments/{id}/replies", tag = "Comments", security((), ("viewer" = [])),
    params(("id" = PostId, Path), Paging), responses((status = 200, body = List<Comment>)),
)]
async fn list_replies(
    State(comments): State<Arc<Comments>>,
    reader: Option<Viewer>,
    Id(id): Id<PostId>,
    Query(paging): Query<Paging>,
) -> Reply<List<Comment>> {
    let (pager, reader) = (paging.of(format!("replies/{id}"))?, reader.map(|Viewer(id)| id));
    let (root, blocklist) =
        futures::try_join!(comments.posting.posts.get(&id), comments.blocklist(reader.as_ref()))?;
    let root = root
        .filter(|root| root.kind() == PostKind::Comment && root.status != PostStatus::Removed)
        .ok_or_else(|| no_such(PostKind::Comment))?;
    let (video, is_hidden) =
        futures::join!(comments.video(&root.video_id), comments.is_author_disabled(&root));
    video?;
    if is_hidden? {
        return Err(no_such(PostKind::Comment));
    }
    let page = Paged::read_until_full(pager.page_request.clone(), |page_request| async {
        let page_request = page_request;
        let replies = comments.posting.posts.replies(&id, &page_request).await?;
        comments.present(reader.as_ref(), &blocklist, replies).await
    });
    Ok(pager.reply(page.await?))
}

/// List one's own comments, the newest first
///
/// Those that are held or were removed are among them. A page can be short, or empty, and not the last.
#[utoipa::path(
    get, path = "/v1/me/comments", tag = "Comments", security(("viewer" = [])),
    params(Paging), responses((status = 200, body = List<Comment>)),
)]
async fn list_own_comments(
    State(comments): State<Arc<Comments>>,
    Viewer(author): Viewer,
    Query(paging): Query<Paging>,
) -> Reply<List<Comment>> {
    let (pager, Posting { posts, authorships, .. }) =
        (paging.of(format!("own-comments/{author}"))?, &comments.posting);
    let page = posts.resolve(authorships.post_ids(&author, &pager.page_request).await?).await?;
    let page =
        page.filter(|post| post.kind() == PostKind::Comment && post.status != PostStatus::Deleted);
    Ok(pager.reply(comments.present(Some(&author), &Blocklist::default(), page).await?))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct NewComment {
    #[schema(max_length = 2000)]
    text: String,
    /// The comment or reply that this answers.
    parent_id: Option<PostId>,
}

/// Write a comment or a reply
///
/// With a filter word in it, it is `HELD` for staff, or refused.
#[utoipa::path(
    post, path = "/v1/videos/{id}/comments", tag = "Comments", security(("viewer" = [])),
    params(("id" = VideoId, Path), ("Idempotency-Key" = Option<String>, Header)),
    request_body = NewComment,
    responses((status = 201, body = Comment), (status = 422, description = "A filter word is in it")),
)]
async fn write_comment(
    State(comments): State<Arc<Comments>>,
    Viewer(author): Viewer,
    Id(video): Id<VideoId>,
    IdempotencyKey(idempotency_key): IdempotencyKey,
    Body(NewComment { text, parent_id }): Body<NewComment>,
) -> Created<Comment> {
    let mut invalid = Invalid::default();
    invalid.check_message("text", &text, MAX_COMMENT_CHARS);
    invalid.or(())?;
    let video = comments.video(&video).await?;
    let parent = match parent_id {
        Some(id) => Some(comments.answerable(&id, &video.id).await?),
        None => None,
    };
    let placement = parent.as_ref().map_or(Placement::Comment { pinned: false }, Post::reply);
    let answered = parent.and_then(|parent| parent.author_id);
    let submission =
        Submission { author: &author, video: &video, text, placement, answered, idempotency_key };
    let post = comments.posting.submit(submission).await?;
    let context = comments.views.context(None, vec![&post]).await?;
    Ok((StatusCode::CREATED, Json(context.show(post))))
}

/// Delete one's own comment
///
/// Its replies stay.
#[utoipa::path(
    delete, path = "/v1/comments/{id}", tag = "Comments", security(("viewer" = [])),
    params(("id" = PostId, Path)), responses((status = 204)),
)]
async fn delete_comment(
    State(comments): State<Arc<Comments>>,
    Viewer(author): Viewer,
    Id(id): Id<PostId>,
) -> EmptyReply {
    comments.posting.delete(&author, &id, PostKind::Comment).await
}

/// Pin a comment on one's own video
#[utoipa::path(
    put, path = "/v1/comments/{id}/pin", tag = "Comments", security(("viewer" = [])),
    params(("id" = PostId, Path)), responses((status = 204)),
)]
async fn pin_comment(
    State(comments): State<Arc<Comments>>,
    Viewer(host): Viewer,
    Id(id): Id<PostId>,
) -> EmptyReply {
    comments.pin(&host, &id, true).await
}

/// Unpin a comment on one's own video
#[utoipa::path(
    delete, path = "/v1/comments/{id}/pin", tag = "Comments", security(("viewer" = [])),
    params(("id" = PostId, Path)), responses((status = 204)),
)]
async fn unpin_comment(
    State(comments): State<Arc<Comments>>,
    Viewer(host): Viewer,
    Id(id): Id<PostId>,
) -> EmptyReply {
    comments.pin(&host, &id, false).await
}

impl Comments {
    async fn video(&self, id: &VideoId) -> Result<Video, Problem> {
        self.visible_videos.video(id).await?.ok_or_else(|| Problem::not_found("video"))
    }

    /// A thread is closed once its first comment is gone.
    async fn answerable(&self, id: &PostId, video: &VideoId) -> Result<Post, Problem> {
        let visible = async |id: PostId| {
            let post = self.posting.posts.get(&id).await?;
            let post = post.filter(|post| {
                post.kind() == PostKind::Comment && post.is_visible() && post.video_id == *video
            });
            if let Some(post) = post
                && !self.is_author_disabled(&post).await?
            {
                return Ok(post);
            }
            Err::<Post, Problem>(Problem::not_found("comment on this video to answer"))
        };
        let parent = visible(id.clone()).await?;
        if let Some(thread) = parent.thread() {
            visible(thread.root_id.clone()).await?;
        }
        Ok(parent)
    }

    async fn is_author_disabled(&self, post: &Post) -> Result<bool, StoreError> {
        let Some(author) = &post.author_id else { return Ok(false) };
        let account = self.posting.accounts.get(author).await?;
        Ok(account.is_some_and(|account| account.is_disabled()))
    }

    async fn blocklist(&self, reader: Option<&UserId>) -> Result<Blocklist, StoreError> {
        self.posting.blocklists.of(reader).await
    }

    async fn list(
        &self,
        reader: Option<Viewer>,
        video: &VideoId,
        sort: Sort,
        paging: Paging,
        skip: usize,
    ) -> Reply<List<Comment>> {
        let order = match sort {
            Sort::Hot => CommentOrder::Hot,
            Sort::Latest => CommentOrder::Latest,
        };
        let (pager, reader) =
            (paging.of(format!("comments/{video}/{order:?}"))?, reader.map(|Viewer(id)| id));
        let (shown, blocklist) = futures::join!(self.video(video), self.blocklist(reader.as_ref()));
        let (_, blocklist) = (shown?, blocklist?);
        let page_request =
            PageRequest { limit: skip + pager.page_request.limit, ..pager.page_request.clone() };
        let page = Paged::read_until_full(page_request, |page_request| async {
            let page_request = page_request;
            let posts = self.posting.posts.comments(video, order, &page_request).await?;
            self.present(reader.as_ref(), &blocklist, posts).await
        });
        Ok(pager.reply(page.await?.slice(skip, pager.page_request.limit)))
    }

    /// Leaves out the comments of blocked users and of disabled accounts.
    async fn present(
        &self,
        reader: Option<&UserId>,
        blocklist: &Blocklist,
        page: Paged<Post>,
    ) -> Result<Paged<Comment>, StoreError> {
        let page = page.filter(|post| !blocklist.hides(post));
        let context = self.views.context(reader, page.items().collect()).await?;
        let page = page.filter(|post| !context.is_author_disabled(post));
        Ok(page.map(|post| context.show(post)))
    }

    async fn pin(&self, host: &UserId, id: &PostId, pinned: bool) -> EmptyReply {
        self.posting.accounts.load_active(host).await??;
        until_saved(|| async {
            let mut draft = self.posting.posts.load(id).await?;
            let post = draft
                .as_mut()
                .filter(|post| post.is_visible())
                .ok_or_else(|| no_such(PostKind::Comment))?;
            if self.video(&post.video_id).await?.content.author_id.as_ref() != Some(host) {
                return Err(Problem::new(
                    ErrorCode::NotYours,
                    "Only the video's author may pin a comment.",
                ));
            }
            post.pin(pinned)?;
            Ok(draft.save().await?.then_some(StatusCode::NO_CONTENT))
        })
        .await
    }
}
