//! Lets staff find a video or a drama in any state. The search index holds only live ones.

use serde::Deserialize;
use utoipa::IntoParams;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(crate) struct AdminSearch {
    /// Lists only items whose id or title contains this text, in any letter case. An episode
    /// is also found by its drama's title. One request looks at about a thousand items,
    /// so a short or empty page may not be the last.
    q: Option<String>,
}

impl AdminSearch {
    pub fn is_given(&self) -> bool {
        self.q.is_some()
    }

    pub fn matches(&self, id: &str, title: &str) -> bool {
        let Some(text) = &self.q else { return true };
        let text = text.trim().to_lowercase();
        id.to_lowercase().contains(&text) || title.to_lowercase().contains(&text)
    }
}
