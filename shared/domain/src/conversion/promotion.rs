//! What guides and banners share: each is shown in a scene of the app, for a time.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use utoipa::ToSchema;

use crate::{Fields, Invalid, PromotionId, patched};

/// Of each kind.
pub const MAX_PROMOTIONS: usize = 200;

/// A place in the app. The app names them, so a new one needs no release of the server.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(try_from = "String")]
#[schema(value_type = String, pattern = "^[A-Z0-9_]{1,64}$", example = "VIP_CONTENT_UPDATE")]
pub struct SceneName(String);

impl TryFrom<String> for SceneName {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        let is_name = (1..=64).contains(&name.len())
            && name.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'));
        is_name
            .then_some(Self(name))
            .ok_or("must be 1 to 64 of A-Z, 0-9 and _, such as COMMENT_TOP")
    }
}

impl SceneName {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// What an operator writes of a promotion.
pub trait PromotionContent:
    Clone + Default + PartialEq + Serialize + DeserializeOwned + Send + Sync + 'static
{
    /// Also part of its stored key.
    const NAME: &'static str;

    fn scene(&self) -> Option<&SceneName>;
    /// Whether it is enabled, its start and its end.
    fn timing(&self) -> (bool, Option<DateTime<Utc>>, Option<DateTime<Utc>>);
    fn sort(&self) -> i32;
    fn check(&self, invalid: &mut Invalid);

    /// What a `PUT` starts from. It keeps the timing, so that it does not turn the promotion on again.
    fn kept_by_replacement(&self) -> Result<Self, Invalid> {
        let (enabled, start_at, end_at) = self.timing();
        let timing = Fields::from_iter([
            ("enabled".to_owned(), serde_json::json!(enabled)),
            ("startAt".to_owned(), serde_json::json!(start_at)),
            ("endAt".to_owned(), serde_json::json!(end_at)),
        ]);
        patched(&Self::default(), &timing)
    }

    fn edited(&self, patch: &Fields) -> Result<Self, Invalid> {
        let (edited, mut invalid) = (patched(self, patch)?, Invalid::default());
        if edited.scene().is_none() {
            invalid.add("scene", "is required");
        }
        if let (_, Some(start), Some(end)) = edited.timing()
            && end <= start
        {
            invalid.add("endAt", "must be after startAt");
        }
        edited.check(&mut invalid);
        invalid.or(edited)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Promotion<C> {
    pub id: PromotionId,
    #[serde(flatten)]
    pub creative: C,
    pub version: u64,
    pub updated_at: DateTime<Utc>,
}

impl<C: PromotionContent> Promotion<C> {
    /// Those of a scene that are on now: the highest `sort` first, and then the last updated.
    pub fn current<'a>(all: &'a [Self], scene: &SceneName, now: DateTime<Utc>) -> Vec<&'a Self> {
        let is_on = |(enabled, start, end): (bool, Option<_>, Option<_>)| {
            enabled && start.is_none_or(|start| start <= now) && end.is_none_or(|end| now < end)
        };
        let mut current = Vec::from_iter(
            all.iter()
                .filter(|one| one.creative.scene() == Some(scene) && is_on(one.creative.timing())),
        );
        current
            .sort_by_key(|one| std::cmp::Reverse((one.creative.sort(), one.updated_at, &one.id)));
        current
    }
}
