//! The one list of the texts in a video or a drama. Length limits, moderation, erasure and search
//! all read it.
//!
//! Each list takes its struct apart without `..`, so a new field does not compile until it has been
//! listed as a text or passed over.

use crate::{
    Invalid,
    catalog::{
        drama::{CastMember, DramaDetails, Facet},
        video::{Content, Media, Subtitle, Video},
    },
};

/// What a text says about its document. Search weighs a text by its role.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextRole {
    Title,
    Tag,
    /// The name of an actor, a character or the director.
    Person,
    Description,
    /// Viewers see this text, but do not search by it.
    Detail,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Text {
    /// The path of the field, such as `title` or `cast[0].bio`.
    pub field: String,
    pub role: TextRole,
    pub text: String,
}

/// One field that holds text, borrowed so that it can be read or changed.
pub struct TextField<'a> {
    name: String,
    role: TextRole,
    max_chars: usize,
    value: TextValue<'a>,
}

enum TextValue<'a> {
    One(&'a mut String),
    Optional(&'a mut Option<String>),
    Many(&'a mut Vec<String>),
}

impl<'a> TextField<'a> {
    fn new(name: &str, role: TextRole, max_chars: usize, value: TextValue<'a>) -> Self {
        Self { name: name.to_owned(), role, max_chars, value }
    }

    fn strings(&mut self) -> &mut [String] {
        match &mut self.value {
            TextValue::One(text) => std::slice::from_mut(&mut **text),
            TextValue::Optional(text) => text.as_mut_slice(),
            TextValue::Many(texts) => texts.as_mut_slice(),
        }
    }
}

pub trait Texts: Clone {
    fn text_fields(&mut self) -> Vec<TextField<'_>>;

    /// Returns every text that is not blank.
    fn texts(&self) -> Vec<Text> {
        let mut copy = self.clone();
        let mut texts = Vec::new();
        for mut field in copy.text_fields() {
            for text in field.strings().to_vec() {
                if !text.trim().is_empty() {
                    texts.push(Text { field: field.name.clone(), role: field.role, text });
                }
            }
        }
        texts
    }

    fn change_texts(&mut self, change: impl Fn(String) -> String) {
        for mut field in self.text_fields() {
            for text in field.strings() {
                *text = change(std::mem::take(text));
            }
        }
    }

    fn erase_texts(&mut self) {
        for field in self.text_fields() {
            match field.value {
                TextValue::One(text) => text.clear(),
                TextValue::Optional(text) => *text = None,
                TextValue::Many(texts) => texts.clear(),
            }
        }
    }

    /// Adds one fault for each field with a text that is too long.
    fn check_text_lengths(&self, invalid: &mut Invalid) {
        let mut copy = self.clone();
        for mut field in copy.text_fields() {
            let longest = field.strings().iter().max_by_key(|text| text.chars().count()).cloned();
            invalid.check_text(&field.name, &longest.unwrap_or_default(), field.max_chars);
        }
    }
}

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

impl Texts for DramaDetails {
    fn text_fields(&mut self) -> Vec<TextField<'_>> {
        use TextRole::{Description, Detail, Person, Tag, Title};
        use TextValue::{Many, One, Optional};
        let Self {
            title,
            subtitle,
            description,
            story_line,
            director,
            screenwriter,
            production_company,
            licence_number,
            language,
            region,
            quality,
            age_rating,
            cast,
            tags,
            media_type: _,
            cover_url: _,
            poster_url: _,
            trailer_url: _,
            release_date: _,
            year: _,
            total_episodes: _,
            episode_duration_ms: _,
            total_duration_ms: _,
            is_finished: _,
            is_new: _,
            is_hot: _,
            is_recommended: _,
            category_ids: _,
            free_episodes: _,
            coin_price: _,
            vip_included: _,
            sequential_unlock: _,
            module_id: _,
            status: _,
            visibility: _,
            recommendable: _,
            pin_rank: _,
            approved_at: _,
            online_at: _,
            offline_at: _,
        } = self;
        let mut fields = vec![
            TextField::new("title", Title, 200, One(title)),
            TextField::new("subtitle", Title, 200, Optional(subtitle)),
            TextField::new("description", Description, 5_000, Optional(description)),
            TextField::new("storyLine", Description, 5_000, Optional(story_line)),
            TextField::new("tags", Tag, Facet::MAX_TAG_CHARS, Many(tags)),
            TextField::new("director", Person, 200, Optional(director)),
            TextField::new("screenwriter", Detail, 200, Optional(screenwriter)),
            TextField::new("productionCompany", Detail, 200, Optional(production_company)),
            TextField::new("licenceNumber", Detail, 200, Optional(licence_number)),
            TextField::new("language", Detail, 200, Optional(language)),
            TextField::new("region", Detail, 200, Optional(region)),
            TextField::new("quality", Detail, 200, Optional(quality)),
            TextField::new("ageRating", Detail, 200, Optional(age_rating)),
        ];
        for (index, member) in cast.iter_mut().enumerate() {
            for field in member.text_fields() {
                fields.push(TextField { name: format!("cast[{index}].{}", field.name), ..field });
            }
        }
        fields
    }
}

impl Texts for CastMember {
    fn text_fields(&mut self) -> Vec<TextField<'_>> {
        use TextValue::{One, Optional};
        let Self {
            name,
            role_name,
            bio,
            nationality,
            actor_id: _,
            image_url: _,
            birthday: _,
            role_type: _,
        } = self;
        vec![
            TextField::new("name", TextRole::Person, 100, One(name)),
            TextField::new("roleName", TextRole::Person, 100, Optional(role_name)),
            TextField::new("bio", TextRole::Detail, 300, Optional(bio)),
            TextField::new("nationality", TextRole::Detail, 50, Optional(nationality)),
        ]
    }
}
