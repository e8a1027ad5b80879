//! `sign-in`: every way of starting a session.

use std::sync::Arc;

use matinee_app::passwords::{Attempt, Passwords};
use matinee_domain::{
    account::{Identity, Phone},
    rate::Rate,
};
use matinee_runtime::{
    Function,
    http::{Body, Json, Reply, Routes, SignedIn, Source, State, routes, until_saved},
};
use matinee_store::{
    Clock, Read, fresh_secret, handles,
    limiter::{Limiter, Spender},
    settings::SettingsStore,
};
use serde::Deserialize;
use utoipa::ToSchema;

use crate::{
    admission::{Admission, Requires, wrong_credentials},
    proofs::{CodeProof, IdTokenProof, Proofs},
    tokens::Tokens,
};

pub fn function() -> Function {
    let routes = Routes::new()
        .routes(routes!(sign_in_by_code))
        .routes(routes!(sign_in_by_older_path))
        .routes(routes!(sign_in_by_id_token))
        .routes(routes!(sign_in_by_password))
        .routes(routes!(sign_in_as_guest));
    Function::endpoint("sign-in", routes).memory_mb(1024)
}

handles! {
    struct SignIn {
        clock: Clock,
        settings: SettingsStore<Read>,
        proofs: Proofs,
        passwords: Passwords,
        limiter: Limiter,
        admission: Admission,
    }
}

/// Sign in with a phone's code
///
/// The first time registers. With a guest's token, the guest's data comes along.
#[utoipa::path(
    post, path = "/v1/auth/login", tag = "Sign-in", security((), ("viewer" = [])),
    request_body = CodeProof, responses((status = 200, body = Tokens)),
)]
async fn sign_in_by_code(
    State(door): State<Arc<SignIn>>,
    bearer: Option<SignedIn>,
    Body(proof): Body<CodeProof>,
) -> Reply<Tokens> {
    let settings = door.settings.recent().await?;
    let admitted = until_saved(|| async {
        let Some(proven) = door.proofs.of_code(&proof, &settings).await? else { return Ok(None) };
        door.admission.admit(proven, Requires::Nothing, bearer.as_ref(), &settings).await
    });
    Ok(Json(admitted.await?))
}

/// Sign in with a phone's code, by an older path
#[utoipa::path(
    post, path = "/api/login", tag = "Compatibility", security((), ("viewer" = [])),
    request_body = CodeProof, responses((status = 200, body = Tokens)),
)]
async fn sign_in_by_older_path(
    door: State<Arc<SignIn>>,
    bearer: Option<SignedIn>,
    proof: Body<CodeProof>,
) -> Reply<Tokens> {
    sign_in_by_code(door, bearer, proof).await
}

/// Sign in with Apple, Google or another OpenID Connect issuer
///
/// The first time registers. With a guest's token, the guest's data comes along.
#[utoipa::path(
    post, path = "/v1/auth/oidc", tag = "Sign-in", security((), ("viewer" = [])),
    request_body = IdTokenProof, responses((status = 200, body = Tokens)),
)]
async fn sign_in_by_id_token(
    State(door): State<Arc<SignIn>>,
    bearer: Option<SignedIn>,
    Body(proof): Body<IdTokenProof>,
) -> Reply<Tokens> {
    let settings = door.settings.recent().await?;
    let identity = door.proofs.of_id_token(proof, &settings).await?;
    let admit = || {
        door.admission.admit(identity.clone().into(), Requires::Nothing, bearer.as_ref(), &settings)
    };
    Ok(Json(until_saved(admit).await?))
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
    request_body = PasswordProof, responses((status = 200, body = Tokens)),
)]
async fn sign_in_by_password(
    State(door): State<Arc<SignIn>>,
    bearer: Option<SignedIn>,
    Source(source): Source,
    Body(PasswordProof { phone, password }): Body<PasswordProof>,
) -> Reply<Tokens> {
    let settings = door.settings.recent().await?;
    let identity = Identity::of_phone(&Phone::parse(&phone, &settings.phone_region)?);
    let logins = match door.admission.identities.get(&identity).await? {
        Some(owner) => door.admission.logins.get(&owner.user_id).await?,
        None => None,
    };
    let hash = logins.and_then(|logins| logins.password_hash);
    let attempt = Attempt { name: &identity.subject, source: &source, password: &password };
    let is_right = door.passwords.check(attempt, hash.as_deref()).await??;
    let hash = hash.filter(|_| is_right).ok_or_else(wrong_credentials)?;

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
    request_body = GuestProof, responses((status = 200, body = Tokens)),
)]
async fn sign_in_as_guest(
    State(door): State<Arc<SignIn>>,
    Source(source): Source,
    Body(GuestProof { device_secret }): Body<GuestProof>,
) -> Reply<Tokens> {
    let settings = door.settings.recent().await?;
    let (secret, requires) = match device_secret {
        Some(secret) => (secret, Requires::Existence),
        None => {
            let limit = settings.accounts.guests_per_address_per_hour;
            let rate = Rate::per_hour(limit, "new guests from one address");
            door.limiter.spend(Spender::new(&source, door.clock.now()), &[rate]).await??;
            (fresh_secret(), Requires::Nothing)
        }
    };
    let admit =
        || door.admission.admit(Identity::of_device(&secret).into(), requires, None, &settings);
    let mut tokens = until_saved(admit).await?;
    tokens.device_secret = Some(secret);
    Ok(Json(tokens))
}
