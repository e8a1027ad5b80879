//! Sending something for review, and saving a review's steps.

use std::{collections::BTreeSet, time::Duration};

use futures::{StreamExt, TryStreamExt, stream};
use matinee_base::{Clock, handles};
use matinee_domain::{
    Invalid, ReviewId, UploadId,
    event::Event,
    publishing::{
        MediaRequest, Proposal, Review, ReviewTarget, Submitter, Upload, UploadStatus, Uploader,
        webhook::Announcement,
    },
};
use matinee_store::{
    Changes, Draft, Read, Result, StoreError, Write,
    operations::settings::SettingsStore,
    outbox::Outbox,
    publishing::{Reviews, Uploads},
    sqs::{Publisher, topic},
    until_saved,
};
use tokio::time::{Instant, sleep};

const PARALLEL_WRITES: usize = 8;
const WAIT_FOR_HASH: Duration = Duration::from_secs(5);

handles! {
    pub struct ReviewQueue {
        queue: Publisher<topic::Reviews>,
    }
}

impl ReviewQueue {
    /// A review is its own outbox: it stays due until its step has run, and the sweep wakes it again.
    pub async fn enqueue(&self, id: &ReviewId) {
        if let Err(error) = self.queue.publish(Event::ReviewDue { review_id: id.clone() }).await {
            tracing::warn!(%error, "left a review for the sweep");
        }
    }
}

handles! {
    pub struct ReviewWriter {
        pub clock: Clock,
        pub reviews: Reviews<Write>,
        pub review_queue: ReviewQueue,
        outbox: Outbox<topic::Announcements>,
    }
}

impl ReviewWriter {
    /// If it has come to a new step, that is announced and set going. Returns `false` if someone else
    /// wrote first.
    pub async fn save(&self, draft: &Draft<Review>) -> Result<bool> {
        let place = |review: &Review| (review.revision, review.step);
        let Some(review) =
            draft.as_ref().filter(|now| draft.before().map(place) != Some(place(now)))
        else {
            return draft.save().await;
        };
        let is_saved = match Announcement::of_review(review) {
            Some(news) => self.outbox.commit(Changes::of(draft).with_event(news)).await?,
            None => draft.save().await?,
        };
        if is_saved {
            self.review_queue.enqueue(&review.id).await;
        }
        Ok(is_saved)
    }
}

handles! {
    pub struct Submissions {
        pub settings: SettingsStore<Read>,
        pub review_writer: ReviewWriter,
        uploads: Uploads<Write>,
    }
}

impl Submissions {
    /// Checks that each upload is the uploader's and of the right kind, and keeps it from being
    /// cleaned up. Each request comes with what its fields' names begin with.
    pub async fn reserve(
        &self,
        uploader: &Uploader,
        requests: &[(String, &MediaRequest)],
    ) -> Result<Result<(), Invalid>> {
        let named = requests.iter().flat_map(|(prefix, media)| {
            media.uploads().into_iter().map(move |named| (prefix, named))
        });
        let named = Vec::from_iter(named);
        let ids = BTreeSet::from_iter(named.iter().map(|(_, (_, id, _))| *id));
        // A file that fails its hash can be sent again under the same id, which would put another in
        // the place of what a reviewer saw.
        let is_in_doubt = |upload: &Upload| {
            matches!(uploader, Uploader::Creator(_)) && upload.status == UploadStatus::Verifying
        };
        let (mut uploads, began) = (self.uploads.each(ids.clone()).await?, Instant::now());
        while uploads.iter().any(is_in_doubt) && began.elapsed() < WAIT_FOR_HASH {
            sleep(WAIT_FOR_HASH / 20).await;
            uploads = self.uploads.each(ids.clone()).await?;
        }
        uploads.retain(|upload| upload.uploader == *uploader);
        let mut invalid = Invalid::default();
        for (prefix, (field, id, kind)) in named {
            let upload = uploads
                .iter()
                .find(|upload| upload.id == *id)
                .ok_or_else(|| "is no upload of yours".to_owned());
            let upload = upload.and_then(|upload| match is_in_doubt(upload) {
                true => {
                    Err("is still being verified; send this again once it is STORED".to_owned())
                }
                false => Ok(upload),
            });
            if let Err(why) = upload.and_then(|upload| upload.usable_as(kind)) {
                invalid.add(format!("{prefix}{field}"), why);
            }
        }
        if invalid.0.is_empty() {
            let unused = Vec::from_iter(
                uploads.into_iter().filter(|upload| !upload.is_used).map(|upload| upload.id),
            );
            stream::iter(unused)
                .map(Ok)
                .try_for_each_concurrent(PARALLEL_WRITES, |id| self.keep(id))
                .await?;
        }
        Ok(invalid.or(()))
    }

    async fn keep(&self, id: UploadId) -> Result<()> {
        until_saved(|| async {
            let mut draft = self.uploads.load(&id).await?;
            draft.iter_mut().for_each(|upload| upload.is_used = true);
            Ok(draft.save().await?.then_some(()))
        })
        .await
    }

    /// Reviews of videos and of dramas share their ids.
    pub async fn check_id(
        &self,
        id: &ReviewId,
        target: ReviewTarget,
    ) -> Result<Result<(), Invalid>> {
        Ok(check_target(self.review_writer.reviews.get(id).await?.as_ref(), target))
    }

    pub async fn submit(
        &self,
        id: &ReviewId,
        target: ReviewTarget,
        proposal: Proposal,
        submitter: Submitter,
    ) -> Result<Result<Review, Invalid>> {
        let settings = self.settings.recent().await?;
        until_saved(|| async {
            let (mut draft, now) =
                (self.review_writer.reviews.load(id).await?, self.review_writer.clock.now());
            let review = draft.get_or_insert_with(|| Review::new(id.clone(), target, now));
            let submitted = check_target(Some(review), target)
                .and_then(|()| {
                    review.submit(proposal.clone(), submitter.clone(), &settings.review, now)
                })
                .map(|()| review.clone());
            Ok::<_, StoreError>(
                (submitted.is_err() || self.review_writer.save(&draft).await?).then_some(submitted),
            )
        })
        .await
    }
}

fn check_target(review: Option<&Review>, target: ReviewTarget) -> Result<(), Invalid> {
    match review {
        Some(review) if review.target != target => Err(Invalid::field(
            "id",
            "is shared by a video and a drama, and only one of them can be reviewed",
        )),
        _ => Ok(()),
    }
}
