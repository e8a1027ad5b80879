//! Apple's server notifications, by which it reports that a person has left the app.

use chrono::TimeDelta;
use matinee_base::handles;
use matinee_domain::{SessionId, accounts::Identity, settings::Settings};
use matinee_providers::oidc::{AppleRevocation, IdTokenError, IdTokenVerifier};
use matinee_runtime::http::Problem;
use matinee_store::{
    Read,
    accounts::{
        credentials::{IdentityOwnerRecords, LoginRecords},
        sessions::SessionWriter,
    },
};

/// The issuer's name in the `oidc` settings.
const APPLE: &str = "apple";
/// An event's time may have been rounded down to a whole second.
const ROUNDING: TimeDelta = TimeDelta::seconds(1);

handles! {
    pub struct AppleNotifications {
        id_tokens: IdTokenVerifier,
        identities: IdentityOwnerRecords<Read>,
        logins: LoginRecords<Read>,
        sessions: SessionWriter,
    }
}

impl AppleNotifications {
    pub async fn receive(&self, payload: &str, settings: &Settings) -> Result<(), Problem> {
        let issuer = settings.oidc.get(APPLE).filter(|issuer| !issuer.client_ids.is_empty());
        let issuer = issuer.ok_or_else(Problem::bad_signature)?;
        match self.id_tokens.revocation(issuer, payload.trim()).await {
            Ok(Some(revocation)) => self.end_sessions(revocation).await,
            Ok(None) => Ok(()),
            Err(IdTokenError::Outage(outage)) => Err(Problem::log_outage(outage)),
            Err(error) => {
                tracing::warn!(%error, "refused a notification from Apple");
                Err(Problem::bad_signature())
            }
        }
    }

    /// Sessions that began after the event stay open, so a late or copied notification does no harm.
    /// The identity stays too, because it may be the only way back to what the viewer has bought.
    async fn end_sessions(&self, revocation: AppleRevocation) -> Result<(), Problem> {
        let identity = Identity { provider: APPLE.to_owned(), subject: revocation.subject };
        let Some(owner) = self.identities.get(&identity).await? else { return Ok(()) };
        let logins = self.logins.get(&owner.user_id).await?.unwrap_or_default();
        let ended: Vec<SessionId> = logins
            .sessions
            .live(revocation.at)
            .filter(|session| session.signed_in_at - revocation.at < ROUNDING)
            .map(|session| session.id.clone())
            .collect();
        Ok(self.sessions.end(&owner.user_id, |id| ended.contains(id)).await?)
    }
}
