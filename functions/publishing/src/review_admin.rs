//! `review-admin`: lists reviews, and lets staff claim, decide and retry them.

use std::sync::Arc;

use chrono::{DateTime, Utc};
use futures::future::try_join_all;
use matinee_app::submissions::ReviewWriter;
use matinee_base::handles;
use matinee_domain::{
    ReviewId, VideoId,
    catalog::video::{Video, VideoStatus},
    publishing::{
        MediaRequest, ProposedVideo, Review, ReviewError, ReviewProposal, ReviewTarget, Step,
        Submitter,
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
use matinee_store::{Attempt, Draft};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use crate::review_view::{ReviewDocument, ReviewPresenter, ReviewSummary};

pub fn function() -> Function {
    let routes = Routes::new()
        .routes(routes!(list_reviews))
        .routes(routes!(get_review))
        .routes(routes!(claim_review))
        .routes(routes!(decide_review))
        .routes(routes!(retry_review));
    Function::endpoint("review-admin", routes)
}

handles! {
    struct ReviewAdmin {
        review_writer: ReviewWriter,
        presenter: ReviewPresenter,
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct StepQuery {
    /// The step whose reviews are listed. The default is `WAITING`.
    #[param(inline)]
    step: Option<Step>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct RevisionRequest {
    /// The revision that the caller last read.
    revision: u64,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct ReviewDecision {
    approve: bool,
    /// The revision that the reviewer looked at.
    revision: u64,
    /// A rejection needs a reason, which the creator is shown.
    reason: Option<String>,
}

/// List the reviews at one step
///
/// Open reviews come oldest first, and finished ones newest first.
#[utoipa::path(
    get, path = "/v1/admin/reviews", tag = "Review", security(("staff" = [])),
    params(StepQuery, Paging), responses((status = 200, body = List<ReviewSummary>)),
)]
async fn list_reviews(
    State(admin): State<Arc<ReviewAdmin>>,
    Query(StepQuery { step }): Query<StepQuery>,
    Query(paging): Query<Paging>,
) -> Reply<List<ReviewSummary>> {
    let step = step.unwrap_or(Step::Waiting);
    let pager = paging.of(format!("admin/reviews/{step:?}"))?;
    let page = admin.review_writer.reviews.list_at_step(step, &pager.page_request).await?;
    let reads = Vec::from_iter(page.items().map(|review| admin.presenter.summary(review)));
    let mut summaries = try_join_all(reads).await?.into_iter();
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

/// Claim a review
///
/// Other reviewers cannot claim or decide it for 15 minutes.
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

/// Approve or reject a review
///
/// The caller needs no claim, but is refused while another reviewer has one. An approved video or
/// drama goes live once it is transcoded.
#[utoipa::path(
    post, path = "/v1/admin/reviews/{id}/decision", tag = "Review", security(("staff" = ["reviewer"])),
    params(("id" = ReviewId, Path)), request_body = ReviewDecision,
    responses((status = 200, body = ReviewDocument), (status = 409, description = "It was edited, claimed or decided")),
)]
async fn decide_review(
    State(admin): State<Arc<ReviewAdmin>>,
    staff: Staff,
    Id(id): Id<ReviewId>,
    Body(decision): Body<ReviewDecision>,
) -> Reply<ReviewDocument> {
    let ReviewDecision { approve, revision, reason } = decision;
    admin
        .change(&id, |review, now| {
            review.decide(revision, &staff.actor, approve, reason.as_deref(), now)
        })
        .await
}

/// Retry a failed review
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

/// A video or drama that staff saved as `PENDING` without submitting it.
struct Unsubmitted {
    target: ReviewTarget,
    version: u64,
    proposal: ReviewProposal,
}

impl ReviewAdmin {
    async fn change(
        &self,
        id: &ReviewId,
        change: impl Fn(&mut Review, DateTime<Utc>) -> Result<(), ReviewError>,
    ) -> Reply<ReviewDocument> {
        let review = until_saved(|| async {
            let mut draft = self.load(id).await?;
            let review = draft.as_mut().ok_or_else(|| Problem::not_found("review"))?;
            change(review, self.review_writer.clock.now())?;
            let review = review.clone();
            Ok(Attempt::if_saved(self.review_writer.save(&draft).await?, review))
        })
        .await?;
        Ok(Json(self.presenter.document(review).await?))
    }

    /// Loads a review. A video or drama that is `PENDING` without one is given an unsaved review, so
    /// that it can be decided too. That review's revision rises with each edit.
    async fn load(&self, id: &ReviewId) -> Result<Draft<Review>, Problem> {
        let mut draft = self.review_writer.reviews.load(id).await?;
        if draft.as_ref().is_some_and(|review| !matches!(review.step, Step::Live | Step::Withdrawn))
        {
            return Ok(draft);
        }
        let Some(Unsubmitted { target, version, mut proposal }) = self.find_unsubmitted(id).await?
        else {
            return Ok(draft);
        };
        let now = self.review_writer.clock.now();
        let review = draft.get_or_insert_with(|| Review::new(id.clone(), target, now));
        if review.step == Step::Withdrawn {
            proposal.take_media_of(&review.proposal);
        }
        review.target = target;
        // Submitting adds the remaining 1.
        review.revision += version - 1;
        let settings = ReviewSettings {
            imports: ReviewSteps { automatic: false, human: true },
            ..ReviewSettings::default()
        };
        review.submit(proposal, Submitter::Import, &settings, now)?;
        Ok(draft)
    }

    async fn find_unsubmitted(&self, id: &ReviewId) -> Result<Option<Unsubmitted>, Problem> {
        if let Some(drama) = self.presenter.dramas.get(&id.into()).await?
            && drama.details.status == VideoStatus::Pending
        {
            let ids = Vec::from_iter(drama.roster().iter().map(|entry| entry.id.clone()));
            let episodes = self.pending_videos(&ids).await?;
            let parts = episodes.iter().map(proposed_unchanged).collect();
            let proposal = ReviewProposal { goes_live: true, parts, ..ReviewProposal::default() };
            let target = ReviewTarget::Drama;
            return Ok(Some(Unsubmitted { target, version: drama.version, proposal }));
        }
        let Some(video) = self.pending_videos(&[id.into()]).await?.pop() else { return Ok(None) };
        if self.is_in_its_dramas_review(&video).await? {
            return Ok(None);
        }
        let proposal = proposed_unchanged(&video).into();
        Ok(Some(Unsubmitted { target: ReviewTarget::Video, version: video.version, proposal }))
    }

    async fn pending_videos(&self, ids: &[VideoId]) -> Result<Vec<Video>, Problem> {
        let mut videos = self.presenter.catalog.videos(ids).await?;
        videos.retain(|video| video.listing.status == VideoStatus::Pending);
        Ok(videos)
    }

    /// Such an episode must be decided with its drama, because the drama's review holds its media.
    async fn is_in_its_dramas_review(&self, video: &Video) -> Result<bool, Problem> {
        let Some(drama_id) = &video.listing.drama_id else { return Ok(false) };
        let Some(review) = self.review_writer.reviews.get(&drama_id.into()).await? else {
            return Ok(false);
        };
        Ok(review.step != Step::Live && review.proposal.video(&video.id).is_some())
    }
}

fn proposed_unchanged(video: &Video) -> ProposedVideo {
    ProposedVideo::of(video, Default::default(), MediaRequest::default())
}
