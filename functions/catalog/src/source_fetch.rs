//! An imported row's `sourceUrl`, which is fetched and transcoded by way of a review.

use matinee_app::submissions::Submissions;
use matinee_base::handles;
use matinee_domain::{
    Fields, Invalid, ReviewId,
    catalog::video::{Video, VideoStatus},
    operations::import::RowResult,
    publishing::{MediaRequest, ProposedVideo, ReviewTarget, Step, Submitter},
};
use matinee_store::Result;
use serde_json::Value;

pub struct Fetch {
    url: String,
    goes_live: bool,
}

impl Fetch {
    /// A row that would go live is made to wait for its media.
    pub fn hold(url: String, row: &mut Fields, before: Option<&Video>) -> Self {
        let was = before.map(|video| video.listing.status);
        let goes_live = match row.get("status").filter(|status| !status.is_null()) {
            Some(status) => status == "APPROVED" && was != Some(VideoStatus::Approved),
            None => was.is_none(),
        };
        let has_stream = before.is_some_and(|video| video.hosted.stream.is_some());
        if goes_live && !has_stream {
            row.insert("status".to_owned(), "PENDING".into());
        }
        Self { url, goes_live: goes_live && !has_stream }
    }
}

handles! {
    pub struct Sources {
        submissions: Submissions,
    }
}

impl Sources {
    pub async fn take_from(&self, row: &mut Fields) -> Result<Result<Option<String>, Invalid>> {
        let url = match row.remove("sourceUrl") {
            None | Some(Value::Null) => return Ok(Ok(None)),
            Some(Value::String(url)) => url,
            Some(_) => return Ok(Err(Invalid::field("sourceUrl", "must be text"))),
        };
        let allowed = self.submissions.settings.recent().await?.uploads.source(&url);
        Ok(allowed.map(|_| Some(url)).map_err(|why| Invalid::field("sourceUrl", why)))
    }

    /// Does nothing for a source that the video has, or is waiting for. One that failed is tried again.
    pub async fn begin(
        &self,
        Fetch { url, goes_live }: Fetch,
        video: &Video,
        is_dry_run: bool,
        result: &mut RowResult,
    ) -> Result<()> {
        let id = ReviewId::from(&video.id);
        let review = self.submissions.review_writer.reviews.get(&id).await?;
        // An earlier import may have made it wait for media that never came.
        let was_held = review
            .iter()
            .filter(|review| review.submitter == Submitter::Import && review.step != Step::Live)
            .flat_map(|review| &review.proposal.parts)
            .any(|part| part.goes_live);
        let goes_live = goes_live || (was_held && video.listing.status.awaits_approval());
        let part = ProposedVideo {
            source_url: Some(url),
            goes_live,
            ..ProposedVideo::of(video, Fields::new(), MediaRequest::default())
        };
        let has_it = video.hosted.stream.as_ref().map(|stream| &stream.transcode_id)
            == part.transcode_id(&id).as_ref();
        if has_it || video.listing.status == VideoStatus::Removed {
            return Ok(());
        }
        let review = review.filter(|review| review.step.is_open() || review.step == Step::Rejected);
        if review.is_some_and(|review| {
            review.proposal.parts.iter().any(|one| one.source() == part.source())
        }) {
            return Ok(());
        }
        result.count_fetch();
        if !is_dry_run
            && let Err(invalid) = self
                .submissions
                .submit(&id, ReviewTarget::Video, part.into(), Submitter::Import)
                .await?
        {
            *result = invalid.into();
        }
        Ok(())
    }
}
