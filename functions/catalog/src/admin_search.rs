//! Staff look for a video or a drama in any state, which the search index does not hold.

use serde::Deserialize;
use utoipa::IntoParams;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(crate) struct AdminSearch {
    /// Keeps those whose id or title contains it, in any case. One request looks at a few hundred,
    /// so a page may be short or empty, and not the last.
    q: Option<String>,
}

impl AdminSearch {
    pub fn admits(&self, id: &str, title: &str) -> bool {
        self.q
            .as_ref()
            .map(|text| text.trim().to_lowercase())
            .is_none_or(|text| [id, title].iter().any(|own| own.to_lowercase().contains(&text)))
    }
}
