//! `account-erase`: deletes an account, for its owner or for staff.

use std::sync::Arc;

use matinee_domain::{
    UserId,
    account::{AccountStatus, Barred},
};
use matinee_runtime::{
    Function,
    http::{
        Done, Id, Problem, Routes, SessionCheck, SignedIn, State, StatusCode, routes, until_saved,
    },
};
use matinee_store::{
    Changes, Clock, Read, Write, accounts::Accounts, credentials::LoginRecords, handles,
};

use crate::closing::Closing;

pub fn function() -> Function {
    // `delete_me` checks the session itself, so that repeating a deletion still succeeds.
    Function::endpoint_with(
        "account-erase",
        Routes::new().routes(routes!(delete_me)).routes(routes!(delete_user)),
        SessionCheck::Never,
    )
}

handles! {
    struct Eraser {
        clock: Clock,
        accounts: Accounts<Write>,
        logins: LoginRecords<Read>,
        closing: Closing,
    }
}

/// Delete one's own account, for good
///
/// The profile and every way in are gone at once, and the rest soon after.
#[utoipa::path(
    delete, path = "/v1/me", tag = "Account", security(("viewer" = [])), responses((status = 202)),
)]
async fn delete_me(State(eraser): State<Arc<Eraser>>, SignedIn(id, session): SignedIn) -> Done {
    // A token outlives its session by minutes, and must not do this in them.
    if let Some((session, logins)) = session.zip(eraser.logins.get(&id).await?)
        && logins.sessions.live(eraser.clock.now()).all(|live| live.id != session)
    {
        return Err(Problem::session_ended());
    }
    // Otherwise deleting would free a banned phone.
    eraser.erase(&id, &[AccountStatus::Active]).await
}

/// Delete a user's account, for good
#[utoipa::path(
    delete, path = "/v1/admin/users/{id}", tag = "Users", security(("staff" = ["admin"])),
    params(("id" = UserId, Path)), responses((status = 202)),
)]
async fn delete_user(State(eraser): State<Arc<Eraser>>, Id(id): Id<UserId>) -> Done {
    eraser.erase(&id, &[AccountStatus::Active, AccountStatus::Disabled]).await
}

impl Eraser {
    async fn erase(&self, id: &UserId, erasable: &[AccountStatus]) -> Done {
        until_saved(|| async {
            let draft = self.accounts.load(id).await?;
            let account = draft.as_ref().ok_or_else(|| Problem::not_found("user"))?;
            match account.may_act() {
                Err(Barred::Deleted) => return Ok(Some(StatusCode::ACCEPTED)),
                Err(barred) if !erasable.contains(&account.status) => {
                    return Err(Problem::conflict("ACCOUNT_NOT_ACTIVE", barred));
                }
                _ => {}
            }
            let changes = self.closing.close(Changes::default(), draft, None).await?;
            Ok(self.closing.outbox.commit(changes).await?.then_some(StatusCode::ACCEPTED))
        })
        .await
    }
}
