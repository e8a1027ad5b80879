//! The list of a drama's texts.

use super::details::{CastMember, DramaDetails, Facet};
use crate::catalog::texts::{TextField, TextRole, TextValue, Texts};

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
                fields.push(field.within(&format!("cast[{index}]")));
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
