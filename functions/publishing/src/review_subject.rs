//! The video or drama that a review is about, as the catalogue has it now.

use matinee_domain::{
    Fields,
    catalog::{
        drama::Drama,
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

/// The fields that the automatic check reads.
const CHECKED_FIELDS: [&str; 7] =
    ["title", "subtitle", "description", "storyLine", "tags", "category", "zone"];

pub struct ReviewSubject {
    pub drama: Option<Drama>,
    videos: Vec<Video>,
}

/// Returns a document's fields as they would be after the proposed changes.
pub fn as_proposed(current: &impl Serialize, proposed: &Fields) -> Fields {
    let mut fields = match json!(current) {
        Value::Object(fields) => fields,
        _ => Fields::new(),
    };
    fields.extend(proposed.clone());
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
    pub fn texts_to_check(&self, review: &Review) -> Vec<(&'static str, String)> {
        let mut texts = Vec::new();
        if let Some(drama) = &self.drama {
            texts.extend(texts_in(&as_proposed(&drama.details, &review.proposal.fields)));
        }
        for (proposed, video) in self.videos(review) {
            texts.extend(texts_in(&as_proposed(&video.content, &proposed.fields)));
        }
        for proposed in &review.proposal.parts {
            for subtitle in proposed.media.subtitle_uploads.iter().flatten() {
                if let Some(label) = &subtitle.label {
                    texts.push(("label", label.clone()));
                }
            }
        }
        texts.retain(|(_, text)| !text.trim().is_empty());
        texts
    }
}

fn texts_in(fields: &Fields) -> Vec<(&'static str, String)> {
    let mut texts = Vec::new();
    for name in CHECKED_FIELDS {
        let values = match fields.get(name) {
            Some(Value::Array(values)) => values.as_slice(),
            Some(value) => std::slice::from_ref(value),
            None => continue,
        };
        for text in values.iter().filter_map(Value::as_str) {
            texts.push((name, text.to_owned()));
        }
    }
    texts
}
