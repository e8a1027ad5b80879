//! The query parameter that asks for more on each card.

use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

#[derive(Clone, Copy, Debug, Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Include {
    /// With `playback`, each hosted video that the viewer may play has a URL that needs no further
    /// call.
    #[param(inline)]
    include: Option<CardExtra>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum CardExtra {
    Playback,
}

impl Include {
    pub fn has_playback(self) -> bool {
        self.include == Some(CardExtra::Playback)
    }
}
