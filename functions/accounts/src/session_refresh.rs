//! `session-refresh`: keeps a session alive, or ends it.

use std::sync::Arc;

use matinee_base::{Clock, handles, random_secret};
use matinee_domain::{
    Invalid,
    accounts::{RefreshRefusal, RefreshToken},
};
use matinee_runtime::{
    Function,
    http::{
        Body, EmptyReply, ErrorCode, Json, Problem, Reply, Routes, State, StatusCode,
        ViewerSession, routes, until_saved,
    },
    tokens::Signer,
};
use matinee_store::{
    Read, Write,
    accounts::{Accounts, credentials::LoginRecords, sessions::SessionWriter},
    operations::settings::SettingsStore,
};
use serde::Deserialize;
use utoipa::ToSchema;

use crate::session_tokens::SessionTokens;

pub fn function() -> Function {
    Function::endpoint(
        "session-refresh",
        Routes::new().routes(routes!(refresh)).routes(routes!(log_out)),
    )
}

handles! {
    struct SessionRefresh {
        clock: Clock,
        settings: SettingsStore<Read>,
        accounts: Accounts<Read>,
        logins: LoginRecords<Write>,
        writer: SessionWriter,
        signer: Signer,
    }
}

fn refused(refusal: RefreshRefusal) -> Problem {
    let code = match refusal {
        RefreshRefusal::Unknown => ErrorCode::SessionEnded,
        RefreshRefusal::Reused => ErrorCode::RefreshTokenReused,
    };
    Problem::new(code, refusal)
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Refresh {
    refresh_token: String,
}

/// Trade a refresh token for new tokens
///
/// Sent again within 30 seconds, it gets the session's newest token. Later, it ends the session.
#[utoipa::path(
    post, path = "/v1/auth/refresh", tag = "Sign-in", security(()),
    request_body = Refresh, responses((status = 200, body = SessionTokens), (status = 401, description = "The session has ended"), (status = 403, description = "The account is disabled")),
)]
async fn refresh(
    State(sessions): State<Arc<SessionRefresh>>,
    Body(Refresh { refresh_token }): Body<Refresh>,
) -> Reply<SessionTokens> {
    let token: RefreshToken = refresh_token.parse().map_err(refused)?;
    let (settings, account) =
        futures::try_join!(sessions.settings.recent(), sessions.accounts.get(&token.user_id))?;
    let now = sessions.clock.now();
    let successor = until_saved(|| async {
        let mut record = sessions.logins.load(&token.user_id).await?;
        let (account, logins) = account
            .as_ref()
            .zip(record.as_mut())
            .ok_or_else(|| refused(RefreshRefusal::Unknown))?;
        let life = settings.accounts.session_life();
        let successor = logins.sessions.refresh(&token, random_secret(), now, life);
        // Only the holder of a live session learns that the account is disabled.
        if successor.is_ok() {
            account.check_active()?;
        }
        Ok(sessions.writer.save(&token.user_id, &record).await?.then_some(successor))
    });
    let successor = successor.await?.map_err(refused)?;
    Ok(Json(SessionTokens::new(&successor, &sessions.signer, &settings, now)?))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Logout {
    refresh_token: Option<String>,
}

/// End a session
///
/// That of `refreshToken`, or else that of the bearer's token. The session's token can then only read.
#[utoipa::path(
    post, path = "/v1/auth/logout", tag = "Sign-in", security((), ("viewer" = [])),
    request_body = Logout, responses((status = 204)),
)]
async fn log_out(
    State(sessions): State<Arc<SessionRefresh>>,
    bearer: Result<Option<ViewerSession>, Problem>,
    Body(Logout { refresh_token }): Body<Logout>,
) -> EmptyReply {
    let (user, session) = match (refresh_token, bearer) {
        // An expired bearer does not stand in the way of leaving.
        (Some(token), _) => {
            let token: RefreshToken = token.parse().map_err(refused)?;
            (token.user_id.clone(), Some(token.session_id()))
        }
        (None, bearer) => {
            let required = Invalid::field("refreshToken", "is required without a viewer's token");
            let ViewerSession(user, session) = bearer?.ok_or(required)?;
            (user, session)
        }
    };
    sessions.writer.end(&user, |id| Some(id) == session.as_ref()).await?;
    Ok(StatusCode::NO_CONTENT)
}
