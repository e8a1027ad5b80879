//! The public summary of a user, as shown beside their comments and in lists of followers.

use matinee_domain::{UserId, accounts::Account};
use serde::Serialize;
use utoipa::ToSchema;

#[derive(Clone, Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Person {
    pub id: UserId,
    pub nickname: String,
    #[schema(required)]
    pub avatar_url: Option<String>,
}

impl From<&Account> for Person {
    fn from(account: &Account) -> Self {
        Self {
            id: account.id.clone(),
            nickname: account.profile.nickname.clone(),
            avatar_url: account.shown_avatar_url().cloned(),
        }
    }
}
