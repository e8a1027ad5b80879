//! The reply to a sign-in or a refresh.

use chrono::{DateTime, Utc};
use matinee_domain::{UserId, accounts::RefreshToken, settings::Settings};
use matinee_runtime::{
    http::Problem,
    tokens::{Claims, Signer, TokenSubject},
};
use serde::Serialize;
use utoipa::ToSchema;

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct SessionTokens {
    /// The bearer token for other routes.
    token: String,
    /// The token for `POST /v1/auth/refresh`. It works once, so store the one that each refresh
    /// returns.
    refresh_token: String,
    /// When `token` expires.
    expires_at: DateTime<Utc>,
    user_id: UserId,
    /// Whether this sign-in made the account.
    pub is_new: bool,
    /// A guest's only way back into their account. It stops working when they sign up.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub device_secret: Option<String>,
}

impl SessionTokens {
    pub fn new(
        refresh_token: &RefreshToken,
        signer: &Signer,
        settings: &Settings,
        now: DateTime<Utc>,
    ) -> Result<Self, Problem> {
        let user_id = refresh_token.user_id.clone();
        let holder =
            TokenSubject::Viewer { id: user_id.clone(), session: Some(refresh_token.session_id()) };
        let claims = Claims::valid_for(settings.accounts.access_token_minutes, now, holder);
        Ok(Self {
            token: signer.sign(&claims).map_err(Problem::internal)?,
            refresh_token: refresh_token.to_string(),
            expires_at: claims.expires_at,
            user_id,
            is_new: false,
            device_secret: None,
        })
    }
}
