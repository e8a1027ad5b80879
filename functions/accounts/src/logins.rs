//! `logins`: a viewer sees and changes the ways into their own account.

use std::sync::Arc;

use chrono::{DateTime, Utc};
use matinee_app::passwords;
use matinee_base::{Clock, handles};
use matinee_domain::{
    SessionId,
    accounts::{Account, Identity, IdentityOwner, Logins, PriorUse, check_password},
};
use matinee_runtime::{
    Function,
    http::{
        Body, ClientIp, EmptyReply, ErrorCode, Id, Json, Path, Problem, Reply, Routes,
        SessionCheck, State, StatusCode, ViewerSession, routes, until_saved,
    },
};
use matinee_store::{
    Changes, Draft, Read, Write,
    accounts::{
        Accounts,
        credentials::{Identities, LoginRecords},
        former_identities::FormerIdentities,
        sessions::{SessionLists, SessionWriter},
    },
    operations::settings::SettingsStore,
    wallet::Ledger,
};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::identity_proofs::{CodeProof, IdTokenProof, Proofs, Proven, Purpose};

pub fn function() -> Function {
    let routes = Routes::new()
        .routes(routes!(get_logins))
        .routes(routes!(link_phone))
        .routes(routes!(link_issuer))
        .routes(routes!(unlink_identity))
        .routes(routes!(set_password, remove_password))
        .routes(routes!(end_session));
    Function::endpoint_with("logins", routes, SessionCheck::Always).memory_mb(1024)
}

handles! {
    struct OwnLogins {
        clock: Clock,
        settings: SettingsStore<Read>,
        accounts: Accounts<Write>,
        former_identities: FormerIdentities<Write>,
        ledger: Ledger<Read>,
        identities: Identities<Write>,
        logins: LoginRecords<Write>,
        sessions: SessionWriter,
        session_lists: SessionLists<Write>,
        proofs: Proofs,
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct LoginSummary {
    identities: Vec<Identity>,
    has_password: bool,
    sessions: Vec<SessionSummary>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct SessionSummary {
    id: SessionId,
    signed_in_at: DateTime<Utc>,
    refreshed_at: DateTime<Utc>,
    /// Whether this request's token is of this session.
    is_current: bool,
}

impl LoginSummary {
    pub(crate) fn of(logins: Logins, current: Option<&SessionId>, now: DateTime<Utc>) -> Self {
        let sessions = logins.sessions.live(now).map(|session| SessionSummary {
            id: session.id.clone(),
            signed_in_at: session.signed_in_at,
            refreshed_at: session.refreshed_at,
            is_current: Some(&session.id) == current,
        });
        let (sessions, mut identities) = (sessions.collect(), logins.identities);
        identities.retain(|identity| identity.provider != Identity::DEVICE);
        Self { identities, has_password: logins.password_hash.is_some(), sessions }
    }
}

/// List the ways into the account, and its sessions
#[utoipa::path(
    get, path = "/v1/me/logins", tag = "Account", security(("viewer" = [])),
    responses((status = 200, body = LoginSummary)),
)]
async fn get_logins(
    State(own): State<Arc<OwnLogins>>,
    ViewerSession(user, session): ViewerSession,
) -> Reply<LoginSummary> {
    let (actor, logins) =
        futures::try_join!(own.accounts.load_active(&user), own.logins.get(&user))?;
    actor?;
    Ok(Json(LoginSummary::of(logins.unwrap_or_default(), session.as_ref(), own.clock.now())))
}

/// Add or change the account's phone
///
/// Like every change to the ways in, it needs a sign-in within the last 10 minutes.
#[utoipa::path(
    post, path = "/v1/me/logins/phone", tag = "Account", security(("viewer" = [])),
    request_body = CodeProof,
    responses((status = 204), (status = 409, description = "It opens another account")),
)]
async fn link_phone(
    State(own): State<Arc<OwnLogins>>,
    signed_in: ViewerSession,
    Body(proof): Body<CodeProof>,
) -> EmptyReply {
    let settings = own.settings.recent().await?;
    // Someone who may not change the phone must not use up its tries.
    own.edit(&signed_in).await?;
    own.proofs.with_code(&proof, &settings, |proven| own.link(&signed_in, proven)).await
}

/// Add an identity at Apple, Google or another issuer
#[utoipa::path(
    post, path = "/v1/me/logins/oidc", tag = "Account", security(("viewer" = [])),
    request_body = IdTokenProof,
    responses((status = 204), (status = 409, description = "It opens another account")),
)]
async fn link_issuer(
    State(own): State<Arc<OwnLogins>>,
    signed_in: ViewerSession,
    ClientIp(source): ClientIp,
    Body(proof): Body<IdTokenProof>,
) -> EmptyReply {
    let settings = own.settings.recent().await?;
    let token = own.proofs.verify_id_token(proof, &settings).await?;
    until_saved(|| async {
        let proven = own.proofs.spend_id_token(&token, &source, Purpose::Link).await?;
        own.link(&signed_in, proven).await
    })
    .await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct ProviderPath {
    /// `phone`, or an issuer's name.
    provider: String,
}

/// Remove an identity
///
/// The password goes with the phone.
#[utoipa::path(
    delete, path = "/v1/me/identities/{provider}", tag = "Account", security(("viewer" = [])),
    params(ProviderPath), responses((status = 204), (status = 409, description = "It is the last")),
)]
async fn unlink_identity(
    State(own): State<Arc<OwnLogins>>,
    signed_in: ViewerSession,
    Path(ProviderPath { provider }): Path<ProviderPath>,
) -> EmptyReply {
    until_saved(|| async {
        let mut editing = own.edit(&signed_in).await?;
        let identity =
            editing.logins().unlink(&provider).ok_or_else(|| Problem::not_found("identity"))?;
        if editing.logins().identities.is_empty() {
            return Err(Problem::new(
                ErrorCode::LastIdentity,
                "It is the only way into this account.",
            ));
        }
        let changes = own.free_identity(Changes::default(), &editing, &identity).await?;
        editing.commit(changes).await
    })
    .await
}

#[derive(Deserialize, ToSchema)]
struct NewPassword {
    #[schema(min_length = 8, max_length = 256)]
    password: String,
}

/// Set the password
///
/// It goes with the account's phone. Every other session ends. To reset a forgotten password, sign
/// in with a code and call this.
#[utoipa::path(
    put, path = "/v1/me/password", tag = "Account", security(("viewer" = [])),
    request_body = NewPassword,
    responses((status = 204), (status = 409, description = "The account has no phone")),
)]
async fn set_password(
    State(own): State<Arc<OwnLogins>>,
    signed_in: ViewerSession,
    Body(NewPassword { password }): Body<NewPassword>,
) -> EmptyReply {
    check_password(&password)?;
    until_saved(|| async {
        let mut editing = own.edit(&signed_in).await?;
        let logins = editing.logins();
        if !logins.has(Identity::PHONE) {
            return Err(Problem::new(
                ErrorCode::PhoneRequired,
                "Add a phone to the account first.",
            ));
        }
        logins.set_password(passwords::hash(&password).await?);
        logins.sessions.end(|id| Some(id) != signed_in.1.as_ref());
        let open_sessions = own.session_lists.matching(&signed_in.0, &editing.record).await?;
        editing.commit(Changes::of(&open_sessions)).await
    })
    .await
}

/// Remove the password
#[utoipa::path(
    delete, path = "/v1/me/password", tag = "Account", security(("viewer" = [])),
    responses((status = 204)),
)]
async fn remove_password(
    State(own): State<Arc<OwnLogins>>,
    signed_in: ViewerSession,
) -> EmptyReply {
    until_saved(|| async {
        let mut editing = own.edit(&signed_in).await?;
        editing.logins().password_hash = None;
        editing.commit(Changes::default()).await
    })
    .await
}

/// End one of the account's sessions
#[utoipa::path(
    delete, path = "/v1/me/sessions/{id}", tag = "Account", security(("viewer" = [])),
    params(("id" = SessionId, Path)), responses((status = 204)),
)]
async fn end_session(
    State(own): State<Arc<OwnLogins>>,
    ViewerSession(user, _): ViewerSession,
    Id(session): Id<SessionId>,
) -> EmptyReply {
    own.sessions.end(&user, |id| *id == session).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// A member's logins, which their holder has the right to change.
struct Editing {
    guard: Draft<Account>,
    record: Draft<Logins>,
}

impl Editing {
    fn logins(&mut self) -> &mut Logins {
        self.record.get_or_insert_default()
    }

    async fn commit(self, changes: Changes) -> Result<Option<StatusCode>, Problem> {
        let changes = changes.and(&self.guard).and(&self.record);
        Ok(changes.commit().await?.then_some(StatusCode::NO_CONTENT))
    }
}

impl OwnLogins {
    async fn edit(&self, ViewerSession(user, session): &ViewerSession) -> Result<Editing, Problem> {
        let (actor, record) =
            futures::try_join!(self.accounts.load_active(user), self.logins.load(user))?;
        let (actor, now) = (actor?, self.clock.now());
        if actor.account.is_guest {
            return Err(Problem::sign_up_required());
        }
        let is_recent = (record.iter().flat_map(|logins| logins.sessions.live(now)))
            .any(|live| Some(&live.id) == session.as_ref() && live.is_recent(now));
        if !is_recent {
            let detail = "This needs a sign-in within the last 10 minutes.";
            return Err(Problem::new(ErrorCode::RecentSignInRequired, detail));
        }
        Ok(Editing { guard: actor.guard, record })
    }

    async fn link(
        &self,
        signed_in: &ViewerSession,
        proven: Proven,
    ) -> Result<Option<StatusCode>, Problem> {
        let ViewerSession(user, _) = signed_in;
        let Proven { identity, spending: mut changes, .. } = proven;
        let mut editing = self.edit(signed_in).await?;
        let mut owner = self.identities.load(&identity).await?;
        if owner.get_or_insert_with(|| IdentityOwner { user_id: user.clone() }).user_id != *user {
            return Err(Problem::new(
                ErrorCode::IdentityTaken,
                "That identity opens another account.",
            ));
        }
        if !editing.logins().has_room_for(&identity) {
            let detail = "This account has as many identities as it can. Remove one first.";
            return Err(Problem::new(ErrorCode::LimitReached, detail));
        }
        let prior_use = self.former_identities.prior_use(&identity, self.clock.now()).await?;
        for displaced in editing.logins().link(identity) {
            changes = self.free_identity(changes, &editing, &displaced).await?;
        }
        if let Some(account) = editing.guard.as_mut() {
            account.prior_use.include(&prior_use);
        }
        editing.commit(changes.and(&owner)).await
    }

    /// Frees an identity for another account, which gains no allowance and sheds no debt by it.
    async fn free_identity(
        &self,
        changes: Changes,
        editing: &Editing,
        identity: &Identity,
    ) -> Result<Changes, Problem> {
        let changes = changes.and(&self.identities.removal(identity).await?);
        let Some(account) = editing.guard.as_ref() else { return Ok(changes) };
        let prior_use = PriorUse::of(account, &self.ledger.wallet(&account.id).await?);
        Ok(self.former_identities.record(changes, identity, prior_use, self.clock.now()).await?)
    }
}
