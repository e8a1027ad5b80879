//! `logins`: lets a viewer list and change their identities, password and sessions.

use std::sync::Arc;

use matinee_app::passwords;
use matinee_base::{Clock, handles};
use matinee_domain::{
    SessionId,
    accounts::{Account, Identity, IdentityOwner, Logins, check_password},
};
use matinee_runtime::{
    Function,
    http::{
        Body, ClientIp, EmptyReply, ErrorCode, Id, Json, Path, Problem, Reply, Routes,
        SessionCheck, State, StatusCode, ViewerSession, routes, until_saved,
    },
};
use matinee_store::{
    Attempt, Changes, Draft, Read, Write,
    accounts::{
        AccountRecords,
        credentials::{IdentityOwnerRecords, LoginRecords},
        former_identities::FormerIdentityRecords,
        sessions::{OpenSessionRecords, SessionWriter},
    },
    operations::settings::SettingsStore,
    wallet::Ledger,
};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use crate::{
    identity_proofs::{
        IdTokenCredentials, IdTokenPurpose, IdentityProofs, PhoneCodeCredentials, ProvenIdentity,
    },
    login_summary::LoginSummary,
};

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
    struct LoginsLambda {
        clock: Clock,
        settings: SettingsStore<Read>,
        accounts: AccountRecords<Write>,
        former_identities: FormerIdentityRecords<Write>,
        ledger: Ledger<Read>,
        identities: IdentityOwnerRecords<Write>,
        logins: LoginRecords<Write>,
        sessions: SessionWriter,
        session_lists: OpenSessionRecords<Write>,
        proofs: IdentityProofs,
    }
}

/// List the account's identities and sessions
#[utoipa::path(
    get, path = "/v1/me/logins", tag = "Account", security(("viewer" = [])),
    responses((status = 200, body = LoginSummary)),
)]
async fn get_logins(
    State(lambda): State<Arc<LoginsLambda>>,
    ViewerSession(user, session): ViewerSession,
) -> Reply<LoginSummary> {
    let (active, logins) =
        futures::join!(lambda.accounts.load_active(&user), lambda.logins.get(&user));
    let logins = logins?;
    active?;
    Ok(Json(LoginSummary::of(logins.unwrap_or_default(), session.as_ref(), lambda.clock.now())))
}

/// Add or change the account's phone
///
/// Like every change to an identity or the password, this needs a sign-in within the last 10
/// minutes.
#[utoipa::path(
    post, path = "/v1/me/logins/phone", tag = "Account", security(("viewer" = [])),
    request_body = PhoneCodeCredentials,
    responses((status = 204), (status = 409, description = "It opens another account")),
)]
async fn link_phone(
    State(lambda): State<Arc<LoginsLambda>>,
    signed_in: ViewerSession,
    Body(proof): Body<PhoneCodeCredentials>,
) -> EmptyReply {
    let settings = lambda.settings.recent().await?;
    // Someone who may not change the phone must not use up its tries.
    lambda.load_for_edit(&signed_in).await?;
    lambda.proofs.with_code(&proof, &settings, |proven| lambda.link(&signed_in, proven)).await
}

/// Add an identity at Apple, Google or another issuer
#[utoipa::path(
    post, path = "/v1/me/logins/oidc", tag = "Account", security(("viewer" = [])),
    request_body = IdTokenCredentials,
    responses((status = 204), (status = 409, description = "It opens another account")),
)]
async fn link_issuer(
    State(lambda): State<Arc<LoginsLambda>>,
    signed_in: ViewerSession,
    ClientIp(ip): ClientIp,
    Body(proof): Body<IdTokenCredentials>,
) -> EmptyReply {
    let settings = lambda.settings.recent().await?;
    let token = lambda.proofs.verify_id_token(proof, &settings).await?;
    until_saved(|| async {
        let proven = lambda.proofs.spend_id_token(&token, &ip, IdTokenPurpose::Link).await?;
        lambda.link(&signed_in, proven).await
    })
    .await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct ProviderPath {
    /// The provider: `phone`, or an issuer's name.
    provider: String,
}

/// Remove an identity
///
/// Removing the phone also removes the password.
#[utoipa::path(
    delete, path = "/v1/me/identities/{provider}", tag = "Account", security(("viewer" = [])),
    params(ProviderPath), responses((status = 204), (status = 409, description = "It is the last")),
)]
async fn unlink_identity(
    State(lambda): State<Arc<LoginsLambda>>,
    signed_in: ViewerSession,
    Path(ProviderPath { provider }): Path<ProviderPath>,
) -> EmptyReply {
    until_saved(|| async {
        let mut draft = lambda.load_for_edit(&signed_in).await?;
        let identity =
            draft.logins().unlink(&provider).ok_or_else(|| Problem::not_found("identity"))?;
        if draft.logins().identities.is_empty() {
            return Err(Problem::new(
                ErrorCode::LastIdentity,
                "It is the only way into this account.",
            ));
        }
        let changes = lambda.free_identity(Changes::default(), &draft, &identity).await?;
        draft.commit(changes).await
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
/// The account's phone number is the user name for it. Every other session ends. To reset a
/// forgotten password, sign in with a code and call this.
#[utoipa::path(
    put, path = "/v1/me/password", tag = "Account", security(("viewer" = [])),
    request_body = NewPassword,
    responses((status = 204), (status = 409, description = "The account has no phone")),
)]
async fn set_password(
    State(lambda): State<Arc<LoginsLambda>>,
    signed_in: ViewerSession,
    Body(NewPassword { password }): Body<NewPassword>,
) -> EmptyReply {
    check_password(&password)?;
    let ViewerSession(user, current_session) = &signed_in;
    until_saved(|| async {
        let mut draft = lambda.load_for_edit(&signed_in).await?;
        let logins = draft.logins();
        if !logins.has(Identity::PHONE) {
            return Err(Problem::new(
                ErrorCode::PhoneRequired,
                "Add a phone to the account first.",
            ));
        }
        logins.set_password(passwords::hash(&password).await?);
        logins.sessions.end(|id| Some(id) != current_session.as_ref());
        let open_sessions = lambda.session_lists.draft_in_step_with(user, &draft.record).await?;
        draft.commit(Changes::of(&open_sessions)).await
    })
    .await
}

/// Remove the password
#[utoipa::path(
    delete, path = "/v1/me/password", tag = "Account", security(("viewer" = [])),
    responses((status = 204)),
)]
async fn remove_password(
    State(lambda): State<Arc<LoginsLambda>>,
    signed_in: ViewerSession,
) -> EmptyReply {
    until_saved(|| async {
        let mut draft = lambda.load_for_edit(&signed_in).await?;
        draft.logins().password_hash = None;
        draft.commit(Changes::default()).await
    })
    .await
}

/// End one of the account's sessions
#[utoipa::path(
    delete, path = "/v1/me/sessions/{id}", tag = "Account", security(("viewer" = [])),
    params(("id" = SessionId, Path)), responses((status = 204)),
)]
async fn end_session(
    State(lambda): State<Arc<LoginsLambda>>,
    ViewerSession(user, _): ViewerSession,
    Id(session): Id<SessionId>,
) -> EmptyReply {
    lambda.sessions.end(&user, |id| *id == session).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// An account's logins, loaded for a caller who may change them.
struct LoginsDraft {
    guard: Draft<Account>,
    record: Draft<Logins>,
}

impl LoginsDraft {
    fn logins(&mut self) -> &mut Logins {
        self.record.get_or_insert_default()
    }

    async fn commit(self, changes: Changes) -> Result<Attempt<StatusCode>, Problem> {
        let changes = changes.and(&self.guard).and(&self.record);
        let is_saved = changes.commit().await?;
        Ok(Attempt::if_saved(is_saved, StatusCode::NO_CONTENT))
    }
}

impl LoginsLambda {
    async fn load_for_edit(
        &self,
        ViewerSession(user, session): &ViewerSession,
    ) -> Result<LoginsDraft, Problem> {
        let (active, record) =
            futures::join!(self.accounts.load_active(user), self.logins.load(user));
        let record = record?;
        let active = active?;
        let now = self.clock.now();
        if active.account.is_guest {
            return Err(Problem::sign_up_required());
        }
        let is_recent = record.as_ref().is_some_and(|logins| {
            let mut open = logins.sessions.live(now);
            open.any(|live| Some(&live.id) == session.as_ref() && live.signed_in_recently(now))
        });
        if !is_recent {
            let detail = "This needs a sign-in within the last 10 minutes.";
            return Err(Problem::new(ErrorCode::RecentSignInRequired, detail));
        }
        Ok(LoginsDraft { guard: active.guard, record })
    }

    async fn link(
        &self,
        signed_in: &ViewerSession,
        proven: ProvenIdentity,
    ) -> Result<Attempt<StatusCode>, Problem> {
        let ViewerSession(user, _) = signed_in;
        let ProvenIdentity { identity, mut changes, .. } = proven;
        let mut draft = self.load_for_edit(signed_in).await?;
        let mut owner = self.identities.load(&identity).await?;
        if owner.get_or_insert_with(|| IdentityOwner { user_id: user.clone() }).user_id != *user {
            return Err(Problem::new(
                ErrorCode::IdentityTaken,
                "That identity opens another account.",
            ));
        }
        if !draft.logins().has_room_for(&identity) {
            let detail = "This account has as many identities as it can. Remove one first.";
            return Err(Problem::new(ErrorCode::LimitReached, detail));
        }
        let prior_use = self.former_identities.prior_use(&identity, self.clock.now()).await?;
        for replaced in draft.logins().link(identity) {
            changes = self.free_identity(changes, &draft, &replaced).await?;
        }
        if let Some(account) = draft.guard.as_mut() {
            account.prior_use.include(&prior_use);
        }
        draft.commit(changes.and(&owner)).await
    }

    /// Frees an identity for another account, which gains no allowance and sheds no debt by it.
    async fn free_identity(
        &self,
        changes: Changes,
        draft: &LoginsDraft,
        identity: &Identity,
    ) -> Result<Changes, Problem> {
        let changes = changes.and(&self.identities.draft_removal(identity).await?);
        let Some(account) = draft.guard.as_ref() else { return Ok(changes) };
        let prior_use = account.prior_use_to_pass_on(&self.ledger.wallet(&account.id).await?);
        Ok(self
            .former_identities
            .stage_record(changes, identity, prior_use, self.clock.now())
            .await?)
    }
}
