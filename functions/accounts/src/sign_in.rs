//! `sign-in`: every way of starting a session, and Apple's word that one must end.

use std::sync::Arc;

use matinee_app::passwords::{Attempt, Passwords};
use matinee_base::{Clock, handles, random_secret};
use matinee_domain::accounts::{Identity, Phone};
use matinee_runtime::{
    Function,
    http::{
        Body, ClientIp, EmptyReply, Json, Reply, Routes, State, StatusCode, ViewerSession, routes,
        until_saved,
    },
};
use matinee_store::{
    Read,
    limiter::{RateLimitKey, RateLimiter},
    operations::settings::SettingsStore,
};
use serde::Deserialize;
use utoipa::ToSchema;

use crate::{
    apple_notifications::AppleNotifications,
    identity_proofs::{CodeProof, IdTokenProof, Proofs, Purpose},
    session_tokens::SessionTokens,
    sign_in_service::{Admission, Requires, wrong_credentials},
};

pub fn function() -> Function {
    let routes = Routes::new()
        .routes(routes!(sign_in_by_code))
        .routes(routes!(sign_in_by_older_path))
        .routes(routes!(sign_in_by_id_token))
        .routes(routes!(sign_in_by_password))
        .routes(routes!(sign_in_as_guest))
        .routes(routes!(receive_apple_notification));
    Function::endpoint("sign-in", routes).memory_mb(1024)
}

handles! {
    struct SignIn {
        clock: Clock,
        settings: SettingsStore<Read>,
        proofs: Proofs,
        passwords: Passwords,
        limiter: RateLimiter,
        admission: Admission,
        apple: AppleNotifications,
    }
}

/// Sign in with a phone's code
///
/// The first time registers. With a guest's token, the guest's data comes along.
#[utoipa::path(
    post, path = "/v1/auth/login", tag = "Sign-in", security((), ("viewer" = [])),
    request_body = CodeProof,
    responses(
        (status = 200, body = SessionTokens),
        (status = 401, description = "The proof is refused"),
        (status = 403, description = "The account is disabled"),
    ),
)]
async fn sign_in_by_code(
    State(door): State<Arc<SignIn>>,
    bearer: Option<ViewerSession>,
    Body(proof): Body<CodeProof>,
) -> Reply<SessionTokens> {
    let settings = door.settings.recent().await?;
    let admit =
        |proven| door.admission.admit(proven, Requires::Nothing, bearer.as_ref(), &settings);
    Ok(Json(door.proofs.with_code(&proof, &settings, admit).await?))
}

/// Sign in with a phone's code, by an older path
#[utoipa::path(
    post, path = "/api/login", tag = "Compatibility", security((), ("viewer" = [])),
    request_body = CodeProof,
    responses(
        (status = 200, body = SessionTokens),
        (status = 401, description = "The proof is refused"),
        (status = 403, description = "The account is disabled"),
    ),
)]
async fn sign_in_by_older_path(
    door: State<Arc<SignIn>>,
    bearer: Option<ViewerSession>,
    proof: Body<CodeProof>,
) -> Reply<SessionTokens> {
    sign_in_by_code(door, bearer, proof).await
}

/// Sign in with Apple, Google or another OpenID Connect issuer
///
/// The first time registers. With a guest's token, the guest's data comes along. An ID token works
/// once: sent again within 30 seconds from the same IP address, it gets the same session.
#[utoipa::path(
    post, path = "/v1/auth/oidc", tag = "Sign-in", security((), ("viewer" = [])),
    request_body = IdTokenProof,
    responses(
        (status = 200, body = SessionTokens),
        (status = 401, description = "The proof is refused"),
        (status = 403, description = "The account is disabled"),
    ),
)]
async fn sign_in_by_id_token(
    State(door): State<Arc<SignIn>>,
    bearer: Option<ViewerSession>,
    ClientIp(source): ClientIp,
    Body(proof): Body<IdTokenProof>,
) -> Reply<SessionTokens> {
    let settings = door.settings.recent().await?;
    let token = door.proofs.verify_id_token(proof, &settings).await?;
    let admitted = until_saved(|| async {
        let proven = door.proofs.spend_id_token(&token, &source, Purpose::SignIn).await?;
        door.admission.admit(proven, Requires::Nothing, bearer.as_ref(), &settings).await
    });
    Ok(Json(admitted.await?))
}

#[derive(Deserialize, ToSchema)]
struct PasswordProof {
    phone: String,
    password: String,
}

/// Sign in with a phone and a password
///
/// With a guest's token, the guest's data comes along.
#[utoipa::path(
    post, path = "/v1/auth/password", tag = "Sign-in", security((), ("viewer" = [])),
    request_body = PasswordProof,
    responses(
        (status = 200, body = SessionTokens),
        (status = 401, description = "The proof is refused"),
        (status = 403, description = "The account is disabled"),
    ),
)]
async fn sign_in_by_password(
    State(door): State<Arc<SignIn>>,
    bearer: Option<ViewerSession>,
    ClientIp(source): ClientIp,
    Body(PasswordProof { phone, password }): Body<PasswordProof>,
) -> Reply<SessionTokens> {
    let settings = door.settings.recent().await?;
    let identity = Identity::of_phone(&Phone::parse(&phone, &settings.phone_region)?);
    let record = match door.admission.identities.get(&identity).await? {
        Some(owner) => Some(door.admission.logins.load(&owner.user_id).await?),
        None => None,
    };
    let logins = record.as_ref().and_then(|record| record.before().cloned()).unwrap_or_default();
    let attempt = Attempt {
        name: &identity.subject,
        source: &source,
        password: &password,
        guard: &logins.password_guard,
    };
    let is_right = door.passwords.check(attempt, logins.password_hash.as_deref()).await??;
    let hash = logins.password_hash.filter(|_| is_right).ok_or_else(wrong_credentials)?;
    if let Some(mut record) = record {
        record.get_or_insert_default().password_guard.remember(&source);
        // If another write came first, the address is remembered at the next sign-in.
        record.save().await?;
    }

    let requires = Requires::PasswordHash(&hash);
    let admit =
        || door.admission.admit(identity.clone().into(), requires, bearer.as_ref(), &settings);
    Ok(Json(until_saved(admit).await?))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct GuestProof {
    /// From an earlier reply. Without it, a new guest is made.
    device_secret: Option<String>,
}

/// Become a guest, or come back as one
#[utoipa::path(
    post, path = "/v1/auth/guest", tag = "Sign-in", security(()),
    request_body = GuestProof,
    responses(
        (status = 200, body = SessionTokens),
        (status = 401, description = "The proof is refused"),
        (status = 403, description = "The account is disabled"),
    ),
)]
async fn sign_in_as_guest(
    State(door): State<Arc<SignIn>>,
    ClientIp(source): ClientIp,
    Body(GuestProof { device_secret }): Body<GuestProof>,
) -> Reply<SessionTokens> {
    let settings = door.settings.recent().await?;
    let (secret, requires) = match device_secret {
        Some(secret) => (secret, Requires::Existence),
        None => {
            let limit_key =
                RateLimitKey::new(&source, door.clock.now()).in_zone(settings.time_zone);
            door.limiter.spend(limit_key, &settings.accounts.guest_rates()).await??;
            (random_secret(), Requires::Nothing)
        }
    };
    let admit =
        || door.admission.admit(Identity::of_device(&secret).into(), requires, None, &settings);
    let mut tokens = until_saved(admit).await?;
    tokens.device_secret = Some(secret);
    Ok(Json(tokens))
}

#[derive(Deserialize, ToSchema)]
struct AppleNotification {
    /// A JWT that Apple signed.
    payload: String,
}

/// Receive a notification from Sign in with Apple
///
/// When consent is revoked or the Apple account is deleted, the viewer's sessions end.
#[utoipa::path(
    post, path = "/v1/callbacks/apple", tag = "Callbacks", security(()),
    request_body = AppleNotification, responses((status = 200)),
)]
async fn receive_apple_notification(
    State(sign_in): State<Arc<SignIn>>,
    Body(AppleNotification { payload }): Body<AppleNotification>,
) -> EmptyReply {
    let settings = sign_in.settings.recent().await?;
    sign_in.apple.receive(&payload, &settings).await?;
    Ok(StatusCode::OK)
}
