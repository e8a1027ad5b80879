//! The video or drama that a review is about, as the catalogue has it now.

use matinee_domain::{
    Fields,
    catalog::{
        drama::Drama,
        texts::Texts,
        video::{Video, VideoStatus},
    },
    publishing::{ProposedVideo, Review, ReviewTarget},
};
use matinee_store::{
    Readable, Result,
    catalog::{Catalog, DramaRecords},
};
use serde::Serialize;
use serde_json::{Value, json};

pub struct ReviewSubject {
    pub drama: Option<Drama>,
    videos: Vec<Video>,
}

/// Returns a document's fields as they would be after the proposed changes.
pub fn as_proposed(current: &impl Serialize, proposed: &impl Serialize) -> Fields {
    let mut fields = Fields::new();
    for part in [json!(current), json!(proposed)] {
        if let Value::Object(part) = part {
            fields.extend(part);
        }
    }
    fields
}

impl ReviewSubject {
    pub async fn load<A: Readable>(
        review: &Review,
        catalog: &Catalog<A>,
        dramas: &DramaRecords<A>,
    ) -> Result<Self> {
        let ids = Vec::from_iter(review.proposal.parts.iter().map(|video| video.video_id.clone()));
        let drama = match review.target {
            ReviewTarget::Drama => dramas.get(&(&review.id).into()).await?,
            ReviewTarget::Video => None,
        };
        Ok(Self { drama, videos: catalog.videos(&ids).await? })
    }

    /// Pairs each proposed change with its stored video. Videos that were taken down are left out.
    pub fn videos<'a>(&'a self, review: &'a Review) -> Vec<(&'a ProposedVideo, &'a Video)> {
        let mut pairs = Vec::new();
        for proposed in &review.proposal.parts {
            if let Some(video) = self.videos.iter().find(|video| video.id == proposed.video_id)
                && video.listing.status != VideoStatus::Removed
            {
                pairs.push((proposed, video));
            }
        }
        pairs
    }

    pub fn is_taken_down(&self, review: &Review) -> bool {
        match &self.drama {
            Some(drama) => drama.details.status == VideoStatus::Removed,
            None => self.videos(review).is_empty(),
        }
    }

    /// Lists each text that viewers would see, with the name of its field.
    pub fn texts_to_check(&self, review: &Review) -> Vec<(String, String)> {
        let mut found = Vec::new();
        if let Some(drama) = &self.drama {
            found.extend(drama.details.patched(&review.proposal.fields).texts());
        }
        for (proposed, video) in self.videos(review) {
            found.extend(video.patched(&proposed.fields).texts());
        }
        let mut texts = Vec::from_iter(found.into_iter().map(|text| (text.field, text.text)));
        for proposed in &review.proposal.parts {
            for subtitle in proposed.media.subtitle_uploads.iter().flatten() {
                if let Some(label) = &subtitle.label {
                    texts.push(("label".to_owned(), label.clone()));
                }
            }
        }
        texts.retain(|(_, text)| !text.trim().is_empty());
        texts
    }
}
