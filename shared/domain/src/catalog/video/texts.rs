//! The list of a video's texts.

use super::{Content, Media, Subtitle, Video};
use crate::catalog::texts::{TextField, TextRole, TextValue, Texts};

impl Texts for Video {
    fn text_fields(&mut self) -> Vec<TextField<'_>> {
        let mut fields = self.content.text_fields();
        fields.extend(self.media.text_fields());
        for track in &mut self.hosted.tracks {
            fields.push(subtitle_label(&mut track.label));
        }
        fields
    }
}

impl Texts for Content {
    fn text_fields(&mut self) -> Vec<TextField<'_>> {
        use TextValue::{Many, One, Optional};
        let Self {
            title,
            description,
            category,
            zone,
            tags,
            author_id: _,
            duration_ms: _,
            cover_url: _,
            play_url: _,
            access: _,
            coin_price: _,
            activity_id: _,
            episode_number: _,
        } = self;
        vec![
            TextField::new("title", TextRole::Title, 2_200, One(title)),
            TextField::new("description", TextRole::Description, 5_000, One(description)),
            TextField::new("tags", TextRole::Tag, 100, Many(tags)),
            TextField::new("category", TextRole::Tag, 100, Optional(category)),
            TextField::new("zone", TextRole::Detail, 100, Optional(zone)),
        ]
    }
}

impl Texts for Media {
    fn text_fields(&mut self) -> Vec<TextField<'_>> {
        let Self { subtitles, pages: _ } = self;
        let mut fields = Vec::new();
        for Subtitle { label, language: _, url: _ } in subtitles {
            fields.push(subtitle_label(label));
        }
        fields
    }
}

fn subtitle_label(label: &mut Option<String>) -> TextField<'_> {
    let value = TextValue::Optional(label);
    TextField::new("subtitles", TextRole::Detail, Subtitle::MAX_LABEL_CHARS, value)
}
