//! `review-admin`: the review queue, and what a reviewer does with an item of it.

use std::sync::Arc;

use chrono::{DateTime, Utc};
use futures::future::try_join_all;
use matinee_app::submissions::ReviewWriter;
use matinee_base::handles;
use matinee_domain::{
    Fields, ReviewId,
    catalog::video::{Video, VideoStatus},
    publishing::{
        MediaRequest, Proposal, ProposedVideo, Review, ReviewError, ReviewTarget, Step, Submitter,
    },
    settings::{ReviewSettings, ReviewSteps},
};
use matinee_runtime::{
    Function,
    http::{
        Body, Id, Json, List, Paging, Problem, Query, Reply, Routes, Staff, State, routes,
        until_saved,
    },
};
use matinee_store::Draft;
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use crate::review_view::{Presenter, ReviewDocument, ReviewSummary};

pub fn function() -> Function {
    let routes = (Routes::new().routes(routes!(list_reviews)).routes(routes!(get_review)))
        .routes(routes!(claim_review))
        .routes(routes!(decide_review))
        .routes(routes!(retry_review));
    Function::endpoint("review-admin", routes)
}

handles! {
    struct ReviewAdmin {
        review_writer: ReviewWriter,
        presenter: Presenter,
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct AtStep {
    /// `WAITING` unless given.
    #[param(inline)]
    step: Option<Step>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct RevisionRequest {
    revision: u64,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = ReviewDecision)]
struct Decision {
    approve: bool,
    /// The one that the reviewer looked at.
    revision: u64,
    /// Required to reject. The creator is shown it.
    reason: Option<String>,
}

/// List the reviews at a step: open ones oldest first, and the others latest first
#[utoipa::path(
    get, path = "/v1/admin/reviews", tag = "Review", security(("staff" = [])),
    params(AtStep, Paging), responses((status = 200, body = List<ReviewSummary>)),
)]
async fn list_reviews(
    State(admin): State<Arc<ReviewAdmin>>,
    Query(AtStep { step }): Query<AtStep>,
    Query(paging): Query<Paging>,
) -> Reply<List<ReviewSummary>> {
    let step = step.unwrap_or(Step::Waiting);
    let pager = paging.of(format!("admin/reviews/{step:?}"))?;
    let page = admin.review_writer.reviews.at(step, &pager.page_request).await?;
    let mut summaries =
        try_join_all(Vec::from_iter(page.items().map(|review| admin.presenter.summary(review))))
            .await?
            .into_iter();
    Ok(pager.reply(page.filter_map(|_| summaries.next())))
}

/// Read a video's or a drama's review, with what is proposed and its history
#[utoipa::path(
    get, path = "/v1/admin/reviews/{id}", tag = "Review", security(("staff" = ["reviewer", "editor"])),
    params(("id" = ReviewId, Path)), responses((status = 200, body = ReviewDocument)),
)]
async fn get_review(
    State(admin): State<Arc<ReviewAdmin>>,
    Id(id): Id<ReviewId>,
) -> Reply<ReviewDocument> {
    let review = admin.load(&id).await?.into_value().ok_or_else(|| Problem::not_found("review"))?;
    Ok(Json(admin.presenter.document(review).await?))
}

/// Keep other reviewers off it for 15 minutes
#[utoipa::path(
    post, path = "/v1/admin/reviews/{id}/claim", tag = "Review", security(("staff" = ["reviewer"])),
    params(("id" = ReviewId, Path)), request_body = RevisionRequest,
    responses((status = 200, body = ReviewDocument), (status = 409, description = "It was edited, claimed or decided")),
)]
async fn claim_review(
    State(admin): State<Arc<ReviewAdmin>>,
    staff: Staff,
    Id(id): Id<ReviewId>,
    Body(RevisionRequest { revision }): Body<RevisionRequest>,
) -> Reply<ReviewDocument> {
    admin.change(&id, |review, now| review.claim(revision, &staff.actor, now)).await
}

/// Approve or reject it
///
/// It needs no claim, unless another reviewer has one. What is approved goes live once it is transcoded.
#[utoipa::path(
    post, path = "/v1/admin/reviews/{id}/decision", tag = "Review", security(("staff" = ["reviewer"])),
    params(("id" = ReviewId, Path)), request_body = Decision,
    responses((status = 200, body = ReviewDocument), (status = 409, description = "It was edited, claimed or decided")),
)]
async fn decide_review(
    State(admin): State<Arc<ReviewAdmin>>,
    staff: Staff,
    Id(id): Id<ReviewId>,
    Body(decision): Body<Decision>,
) -> Reply<ReviewDocument> {
    let Decision { approve, revision, reason } = decision;
    admin
        .change(&id, |review, now| {
            review.decide(revision, &staff.actor, approve, reason.as_deref(), now)
        })
        .await
}

/// Run again what failed
#[utoipa::path(
    post, path = "/v1/admin/reviews/{id}/retry", tag = "Review", security(("staff" = ["reviewer", "editor"])),
    params(("id" = ReviewId, Path)), request_body = RevisionRequest,
    responses((status = 200, body = ReviewDocument), (status = 409, description = "It was edited, or has not failed")),
)]
async fn retry_review(
    State(admin): State<Arc<ReviewAdmin>>,
    staff: Staff,
    Id(id): Id<ReviewId>,
    Body(RevisionRequest { revision }): Body<RevisionRequest>,
) -> Reply<ReviewDocument> {
    admin.change(&id, |review, now| review.retry(revision, &staff.actor, now)).await
}

impl ReviewAdmin {
    async fn change(
        &self,
        id: &ReviewId,
        change: impl Fn(&mut Review, DateTime<Utc>) -> Result<(), ReviewError>,
    ) -> Reply<ReviewDocument> {
        let review = until_saved(|| async {
            let mut draft = self.load(id).await?;
            change(
                draft.as_mut().ok_or_else(|| Problem::not_found("review"))?,
                self.review_writer.clock.now(),
            )?;
            Ok(self.review_writer.save(&draft).await?.then(|| draft.into_value()).flatten())
        });
        Ok(Json(self.presenter.document(review.await?).await?))
    }

    /// What staff wrote as `PENDING`, and never submitted, waits for a reviewer all the same. Its
    /// revision rises with its version.
    async fn load(&self, id: &ReviewId) -> Result<Draft<Review>, Problem> {
        let mut draft = self.review_writer.reviews.load(id).await?;
        if draft.as_ref().is_some_and(|review| !matches!(review.step, Step::Live | Step::Withdrawn))
        {
            return Ok(draft);
        }
        if let Some((target, version, mut proposal)) = self.pending(id).await? {
            let now = self.review_writer.clock.now();
            let review = draft.get_or_insert_with(|| Review::new(id.clone(), target, now));
            if review.step == Step::Withdrawn {
                proposal.take_media_of(&review.proposal);
            }
            (review.target, review.revision) = (target, review.revision + version - 1);
            let settings = ReviewSettings {
                imports: ReviewSteps { automatic: false, human: true },
                ..ReviewSettings::default()
            };
            review.submit(proposal, Submitter::Import, &settings, now)?;
        }
        Ok(draft)
    }

    /// Such an episode is decided with its drama, whose review brings its media.
    async fn is_with_its_drama(&self, video: Option<&Video>) -> Result<bool, Problem> {
        let Some((video, drama)) =
            video.and_then(|video| Some((video, video.listing.drama_id.as_ref()?)))
        else {
            return Ok(false);
        };
        let review = self.review_writer.reviews.get(&drama.into()).await?;
        Ok(review.is_some_and(|review| {
            review.step != Step::Live
                && review.proposal.parts.iter().any(|part| part.video_id == video.id)
        }))
    }

    async fn pending(
        &self,
        id: &ReviewId,
    ) -> Result<Option<(ReviewTarget, u64, Proposal)>, Problem> {
        let Presenter { catalog, dramas, .. } = &self.presenter;
        let drama = dramas
            .get(&id.into())
            .await?
            .filter(|drama| drama.details.status == VideoStatus::Pending);
        let ids = drama.as_ref().map_or_else(
            || vec![id.into()],
            |drama| drama.roster().iter().map(|slot| slot.id.clone()).collect(),
        );
        let mut videos = catalog.videos(&ids).await?;
        videos.retain(|video| video.listing.status == VideoStatus::Pending);
        if drama.is_none() && self.is_with_its_drama(videos.first()).await? {
            return Ok(None);
        }
        let parts = videos
            .iter()
            .map(|video| ProposedVideo::of(video, Fields::new(), MediaRequest::default()))
            .collect();
        let proposal = Proposal { goes_live: drama.is_some(), parts, ..Proposal::default() };
        let found = drama
            .map(|drama| (ReviewTarget::Drama, drama.version))
            .or(videos.first().map(|video| (ReviewTarget::Video, video.version)));
        Ok(found.map(|(target, version)| (target, version, proposal)))
    }
}
