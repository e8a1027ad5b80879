//! `user-token`: a viewer's token, for operators who sign their users in themselves.

use std::sync::Arc;

use chrono::{DateTime, Utc};
use matinee_base::{Clock, handles, random_six_digits};
use matinee_domain::{UserId, accounts::Account};
use matinee_runtime::{
    Function,
    http::{Body, ErrorCode, Id, Json, Problem, Reply, Routes, State, routes, until_saved},
    tokens::{Claims, Signer, TokenSubject},
};
use matinee_store::{Read, Write, accounts::Accounts, operations::settings::SettingsStore};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub fn function() -> Function {
    Function::endpoint("user-token", Routes::new().routes(routes!(issue_token)))
}

handles! {
    struct UserToken {
        clock: Clock,
        settings: SettingsStore<Read>,
        accounts: Accounts<Write>,
        signer: Signer,
    }
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct TokenRequest {}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct IssuedToken {
    token: String,
    user_id: UserId,
    expires_at: DateTime<Utc>,
}

/// Issue a viewer's token
///
/// Creates the user if they are new. The token lasts for `accounts.issuedTokenMinutes`.
#[utoipa::path(
    post, path = "/v1/admin/users/{id}/token", tag = "Users", security(("staff" = ["admin"])),
    params(("id" = UserId, Path)), request_body = TokenRequest,
    responses((status = 200, body = IssuedToken), (status = 409, description = "The account is not active")),
)]
async fn issue_token(
    State(issuer): State<Arc<UserToken>>,
    Id(id): Id<UserId>,
    Body(TokenRequest {}): Body<TokenRequest>,
) -> Reply<IssuedToken> {
    let (settings, now) = (issuer.settings.recent().await?, issuer.clock.now());
    until_saved(|| async {
        let mut draft = issuer.accounts.load(&id).await?;
        let account = draft.get_or_insert_with(|| {
            Account::new(id.clone(), now, &settings.accounts, &random_six_digits())
        });
        account
            .check_active()
            .map_err(|barred| Problem::new(ErrorCode::AccountNotActive, barred))?;
        Ok(draft.save().await?.then_some(()))
    })
    .await?;
    let holder = TokenSubject::Viewer { id: id.clone(), session: None };
    let claims = Claims::valid_for(settings.accounts.issued_token_minutes, now, holder);
    let token = issuer.signer.sign(&claims).map_err(Problem::internal)?;
    Ok(Json(IssuedToken { token, user_id: id, expires_at: claims.expires_at }))
}
