//! `votes`: viewers like and dislike comments and danmaku.

use std::sync::Arc;

use matinee_base::{Clock, handles};
use matinee_domain::{
    PostId, UserId,
    community::{PostKind, Vote, VoteChoice},
    rate::Rate,
};
use matinee_runtime::{
    Function,
    http::{Body, EmptyReply, Id, Routes, State, StatusCode, Viewer, routes, until_saved},
};
use matinee_store::{
    Attempt, Changes, Read, Write,
    accounts::AccountRecords,
    community::{PostRecords, VoteRecords},
    limiter::{RateLimitKey, RateLimiter},
    outbox::Outbox,
    sqs::topic,
};
use serde::Deserialize;
use utoipa::ToSchema;

use crate::post_writer::post_not_found;

pub fn function() -> Function {
    let routes = Routes::new().routes(routes!(vote_on_comment)).routes(routes!(vote_on_danmaku));
    Function::endpoint("votes", routes)
}

const RATE: Rate = Rate::per_minute(300, "one viewer's votes");

handles! {
    struct VotesLambda {
        clock: Clock,
        accounts: AccountRecords<Read>,
        posts: PostRecords<Read>,
        votes: VoteRecords<Write>,
        limiter: RateLimiter,
        outbox: Outbox<topic::Counts>,
    }
}

#[derive(Deserialize, ToSchema)]
struct VoteRequest {
    /// `null` takes the vote back.
    #[serde(deserialize_with = "Option::deserialize")]
    #[schema(required)]
    choice: Option<VoteChoice>,
}

/// Like or dislike a comment, or take that back
///
/// `liked` changes at once, and the counts change within seconds.
#[utoipa::path(
    put, path = "/v1/comments/{id}/vote", tag = "Comments", security(("viewer" = [])),
    params(("id" = PostId, Path)), request_body = VoteRequest, responses((status = 204)),
)]
async fn vote_on_comment(
    State(state): State<Arc<VotesLambda>>,
    Viewer(voter): Viewer,
    Id(id): Id<PostId>,
    Body(VoteRequest { choice }): Body<VoteRequest>,
) -> EmptyReply {
    state.cast(&voter, &id, PostKind::Comment, choice).await
}

/// Like or dislike a danmaku, or take that back
#[utoipa::path(
    put, path = "/v1/danmaku/{id}/vote", tag = "Danmaku", security(("viewer" = [])),
    params(("id" = PostId, Path)), request_body = VoteRequest, responses((status = 204)),
)]
async fn vote_on_danmaku(
    State(state): State<Arc<VotesLambda>>,
    Viewer(voter): Viewer,
    Id(id): Id<PostId>,
    Body(VoteRequest { choice }): Body<VoteRequest>,
) -> EmptyReply {
    state.cast(&voter, &id, PostKind::Danmaku, choice).await
}

impl VotesLambda {
    async fn cast(
        &self,
        voter: &UserId,
        id: &PostId,
        kind: PostKind,
        choice: Option<VoteChoice>,
    ) -> EmptyReply {
        let spend =
            self.limiter.count_use(RateLimitKey::new(voter.as_str(), self.clock.now()), &[RATE]);
        let (post, allowance) = futures::join!(self.posts.get(id), spend);
        let post = post?;
        allowance?;
        let post =
            post.filter(|post| post.kind() == kind && (post.is_visible() || choice.is_none()));
        let post = post.ok_or_else(|| post_not_found(kind))?;
        until_saved(|| async {
            // A vote is found by its post, so the choice here does not matter.
            let vote_key = Vote::on(&post, VoteChoice::Like);
            let (active, vote) = futures::join!(
                self.accounts.load_active(voter),
                self.votes.load((voter, &vote_key))
            );
            let mut vote = vote?;
            *vote = choice.map(|choice| Vote::on(&post, choice));
            let changes = Changes::of(&vote).and(&active?.guard);
            let is_saved = self.outbox.commit(changes).await?;
            Ok(Attempt::if_saved(is_saved, StatusCode::NO_CONTENT))
        })
        .await
    }
}
