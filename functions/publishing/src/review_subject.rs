//! What a review is of, as the catalogue has it now.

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
    catalog::{Catalog, Dramas},
};
use serde::Serialize;
use serde_json::{Value, json};

/// The fields that the automatic check reads.
const TEXTS: [&str; 7] =
    ["title", "subtitle", "description", "storyLine", "tags", "category", "zone"];

pub struct ReviewSubject {
    pub drama: Option<Drama>,
    videos: Vec<Video>,
}

/// A document with the fields that are proposed for it.
pub fn as_proposed(current: &impl Serialize, fields: &Fields) -> Fields {
    let current = if let Value::Object(current) = json!(current) { current } else { Fields::new() };
    current.into_iter().chain(fields.clone()).collect()
}

impl ReviewSubject {
    pub async fn of<A: Readable>(
        review: &Review,
        catalog: &Catalog<A>,
        dramas: &Dramas<A>,
    ) -> Result<Self> {
        let ids = Vec::from_iter(review.proposal.parts.iter().map(|part| part.video_id.clone()));
        let drama = if review.target == ReviewTarget::Drama {
            dramas.get(&(&review.id).into()).await?
        } else {
            None
        };
        Ok(Self { drama, videos: catalog.videos(&ids).await? })
    }

    /// Those that have not been taken down.
    pub fn parts<'a>(
        &'a self,
        review: &'a Review,
    ) -> impl Iterator<Item = (&'a ProposedVideo, &'a Video)> {
        let video_of =
            |part: &ProposedVideo| self.videos.iter().find(|video| video.id == part.video_id);
        let parts =
            review.proposal.parts.iter().filter_map(move |part| Some((part, video_of(part)?)));
        parts.filter(|(_, video)| video.listing.status != VideoStatus::Removed)
    }

    pub fn is_taken_down(&self, review: &Review) -> bool {
        match &self.drama {
            Some(drama) => drama.details.status == VideoStatus::Removed,
            None => self.parts(review).next().is_none(),
        }
    }

    /// Each text that viewers would see, with its field.
    pub fn texts(&self, review: &Review) -> Vec<(&'static str, String)> {
        let drama =
            self.drama.iter().map(|drama| as_proposed(&drama.details, &review.proposal.fields));
        let videos =
            self.parts(review).map(|(part, video)| as_proposed(&video.content, &part.fields));
        let mut texts = Vec::new();
        for fields in drama.chain(videos) {
            for (name, value) in
                TEXTS.into_iter().filter_map(|name| Some((name, fields.get(name)?)))
            {
                let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
                texts.extend(
                    values.iter().filter_map(Value::as_str).map(|text| (name, text.to_owned())),
                );
            }
        }
        let subtitles = review
            .proposal
            .parts
            .iter()
            .flat_map(|part| part.media.subtitle_uploads.iter().flatten());
        texts.extend(subtitles.filter_map(|one| Some(("label", one.label.clone()?))));
        texts.retain(|(_, text)| !text.trim().is_empty());
        texts
    }
}
