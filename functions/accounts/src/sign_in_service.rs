//! From a proven identity to a session, whichever way it was proven.
//!
//! | The identity has | Without a guest's token | With one                       |
//! |------------------|-------------------------|--------------------------------|
//! | no account       | one is made             | the guest becomes that account |
//! | an account       | it is opened            | the guest is merged into it    |
//!
//! Each is one transaction that depends on the identity's owner, so racing first logins make one
//! account.

use matinee_base::{Clock, handles, metrics::Metric, random_id, random_six_digits};
use matinee_domain::{
    UserId,
    accounts::{Account, Identity, IdentityOwner, InactiveAccount, RefreshToken},
    settings::Settings,
};
use matinee_runtime::{
    http::{ErrorCode, Problem, ViewerSession},
    tokens::Signer,
};
use matinee_store::{
    Draft, Read, Write,
    accounts::{
        Accounts,
        credentials::{Identities, LoginRecords},
        former_identities::FormerIdentities,
        sessions::SessionLists,
    },
};

use crate::{
    account_closer::Closing,
    identity_proofs::{Proven, id_token_used},
    session_tokens::SessionTokens,
};

/// What must be true of the identity's account.
#[derive(Clone, Copy)]
pub enum Requires<'a> {
    Nothing,
    Existence,
    /// Its password is still the one that was checked.
    PasswordHash(&'a str),
}

handles! {
    pub struct Admission {
        clock: Clock,
        accounts: Accounts<Write>,
        pub identities: Identities<Write>,
        pub logins: LoginRecords<Write>,
        session_lists: SessionLists<Write>,
        former_identities: FormerIdentities<Read>,
        closing: Closing,
        signer: Signer,
    }
}

pub fn wrong_credentials() -> Problem {
    Problem::new(ErrorCode::CredentialsWrong, "No account has these credentials.")
}

impl Admission {
    /// `None` if someone else wrote first. `bearer` is whose token came with the request.
    pub async fn admit(
        &self,
        proven: Proven,
        requires: Requires<'_>,
        bearer: Option<&ViewerSession>,
        settings: &Settings,
    ) -> Result<Option<SessionTokens>, Problem> {
        let Proven { identity, spending: mut changes, session_seed, has_session, first_used_at } =
            proven;
        let now = self.clock.now();
        let mut guest = self.guest(bearer).await?;
        let mut owner = self.identities.load(&identity).await?;
        let is_new = owner.is_none() && guest.is_none();
        let mut draft = match owner.as_ref() {
            Some(owner) => self.accounts.load(&owner.user_id).await?,
            None if !matches!(requires, Requires::Nothing) => return Err(wrong_credentials()),
            None => guest.take().unwrap_or_else(|| {
                let id: UserId = random_id();
                self.accounts.create(
                    &id,
                    Account::new(id.clone(), now, &settings.accounts, &random_six_digits()),
                )
            }),
        };
        // Deleted since its identity was read, so the next attempt finds the identity free.
        let Some(account) = draft
            .as_mut()
            .filter(|account| account.check_active() != Err(InactiveAccount::Deleted))
        else {
            return Ok(None);
        };
        account.check_active()?;

        let mut record = self.logins.load(&account.id).await?;
        let logins = record.get_or_insert_default();
        if matches!(requires, Requires::PasswordHash(hash) if logins.password_hash.as_deref() != Some(hash))
        {
            return Err(wrong_credentials());
        }
        if owner.is_none() {
            *owner = Some(IdentityOwner { user_id: account.id.clone() });
            account.is_guest = identity.provider == Identity::DEVICE;
            account.prior_use.include(&self.former_identities.prior_use(&identity, now).await?);
            for displaced in logins.link(identity) {
                changes = changes.and(&self.identities.removal(&displaced).await?);
            }
        }
        // A guest whose sign-up has just raced with this one is the account itself.
        if let Some(guest) = guest.filter(|guest| guest.iter().any(|guest| guest.id != account.id))
        {
            guest.iter().for_each(|guest| account.inherit_avatar(guest));
            changes = self.closing.close(changes, guest, Some(&account.id)).await?;
        }

        let refresh_token = RefreshToken::from_seed(account.id.clone(), &session_seed);
        logins.has_signed_in = true;
        if !has_session {
            logins.sessions.open(&refresh_token, now, settings.accounts.session_life());
        } else if !logins.sessions.is_current(&refresh_token, now) {
            // The session was refreshed or ended, so the first reply was not lost.
            return Err(id_token_used());
        }
        let mut tokens = SessionTokens::new(&refresh_token, &self.signer, settings, now)?;
        // A retry says what the reply that was lost would have said.
        tokens.is_new = is_new || first_used_at.is_some_and(|at| at <= account.registered_at);
        let open_sessions = self.session_lists.matching(&account.id, &record).await?;
        let changes = changes.and(&owner).and(&draft).and(&record).and_if_changed(&open_sessions);
        Ok(self
            .closing
            .outbox
            .commit(changes)
            .await?
            .then_some(tokens)
            .inspect(|_| Metric::SignIns.count()))
    }

    /// A token that is not an active guest's has no bearing on a sign-in.
    async fn guest(
        &self,
        bearer: Option<&ViewerSession>,
    ) -> Result<Option<Draft<Account>>, Problem> {
        let Some(ViewerSession(user, session)) = bearer else { return Ok(None) };
        let Ok(actor) = self.accounts.load_active(user).await? else { return Ok(None) };
        if !actor.account.is_guest {
            return Ok(None);
        }
        // Signing in hands the guest's coins to the new identity, so it takes an open session.
        if let Some(session) = session
            && let Some(open) = self.session_lists.get(user).await?
            && !open.has(session)
        {
            return Err(Problem::session_ended());
        }
        Ok(Some(actor.guard))
    }
}
