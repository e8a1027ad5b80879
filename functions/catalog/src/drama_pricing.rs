//! Checks what a write of a drama does to the prices of its episodes, before anything is written.

use std::collections::BTreeMap;

use matinee_app::editor::Editor;
use matinee_domain::{
    Invalid, VideoId,
    drama::Drama,
    video::{IncomingMedia, PricingChange, Video},
};
use matinee_runtime::http::Problem;

use crate::episode_batch::Checked;

/// The media that comes with a request's episodes, by their places in the request.
pub type EpisodeMedia = BTreeMap<usize, IncomingMedia>;

/// An address that the write would begin to sell, and how to report it if it is refused.
struct SoldUrl {
    url: String,
    field: String,
    /// What the message begins with, where the field is not the address itself.
    subject: String,
}

pub async fn check_pricing(
    editor: &Editor,
    before: Option<&Drama>,
    checked: &Checked,
    media: &EpisodeMedia,
) -> Result<(), Problem> {
    let pricing = Some(&checked.drama.details);
    let mut invalid = Invalid::default();
    let mut sold = Vec::new();
    for (place, episode) in checked.episodes.iter().enumerate() {
        let change = PricingChange::new(episode.before.as_ref(), before, (&episode.after, pricing));
        let part = format!("episodes[{place}]");
        if let Err(errors) = change.check_nulls(&episode.fields) {
            invalid.add_within(&part, errors);
        }
        let incoming = media.get(&place).copied().unwrap_or_default();
        if let Some(url) = change.newly_sold_url(incoming) {
            let field = format!("{part}.playUrl");
            sold.push(SoldUrl { url: url.to_owned(), field, subject: String::new() });
        }
    }

    let changed_price =
        before.and_then(|drama| drama.details.changed_price(&checked.drama.details));
    if let Some(field) = changed_price {
        for video in other_episodes(editor, checked).await? {
            let change = PricingChange::new(Some(&video), before, (&video, pricing));
            if let Some(url) = change.newly_sold_url(IncomingMedia::None) {
                let subject = format!("the playUrl of {} ", video.id);
                sold.push(SoldUrl { url: url.to_owned(), field: field.to_owned(), subject });
            }
        }
    }

    if !sold.is_empty() {
        let playback = editor.settings.latest().await?.playback;
        for SoldUrl { url, field, subject } in sold {
            if let Err(why) = playback.check_paid_url(&url) {
                invalid.add(field, format!("{subject}{why}"));
            }
        }
    }
    Ok(invalid.or(())?)
}

/// The drama's episodes that the request does not name.
pub async fn other_episodes(editor: &Editor, checked: &Checked) -> Result<Vec<Video>, Problem> {
    let mut ids: Vec<VideoId> = checked.drama.roster().iter().map(|slot| slot.id.clone()).collect();
    ids.retain(|id| checked.episodes.iter().all(|episode| episode.after.id != *id));
    Ok(editor.catalog.videos(&ids).await?)
}
