//! Sessions, and the refresh tokens that keep them alive.
//!
//! Each refresh replaces the token. An old one that comes back was copied, so it ends the session.
//! A successor is a hash of its predecessor and a stored salt: a client whose reply was lost gets
//! the same one again, and someone who reads the table cannot work out any.

use std::{collections::BTreeSet, fmt, str::FromStr};

use chrono::{DateTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};

use crate::{Digest, SessionId, UserId};

const MAX_SESSIONS: usize = 20;
const RETRY_GRACE: TimeDelta = TimeDelta::seconds(30);
const RECENT_SIGN_IN: TimeDelta = TimeDelta::minutes(10);

/// `<user>.<family>.<secret>`. The family is the same in all the tokens of one session.
#[derive(Clone, PartialEq, Eq)]
pub struct RefreshToken {
    pub user_id: UserId,
    family: String,
    secret: String,
}

impl RefreshToken {
    /// Both arguments are random, and hold no dot.
    pub fn new(user_id: UserId, family: String, secret: String) -> Self {
        Self { user_id, family, secret }
    }

    pub fn session_id(&self) -> SessionId {
        Digest::of(&self.family).id()
    }

    fn successor(&self, salt: &str) -> Self {
        Self { secret: Digest::of_all(&[salt, &self.secret]).to_string(), ..self.clone() }
    }
}

impl fmt::Display for RefreshToken {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}.{}.{}", self.user_id, self.family, self.secret)
    }
}

impl FromStr for RefreshToken {
    type Err = RefreshRefusal;

    fn from_str(text: &str) -> Result<Self, RefreshRefusal> {
        let [user, family, secret] = Vec::from_iter(text.trim().splitn(4, '.'))[..] else {
            return Err(RefreshRefusal::Unknown);
        };
        let user_id = user.parse().map_err(|_| RefreshRefusal::Unknown)?;
        Ok(Self::new(user_id, family.to_owned(), secret.to_owned()))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RefreshRefusal {
    #[error("The refresh token has expired, or its session has ended. Sign in again.")]
    Unknown,
    #[error("The refresh token was used before, so its session has been ended. Sign in again.")]
    Reused,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Session {
    pub id: SessionId,
    pub signed_in_at: DateTime<Utc>,
    pub refreshed_at: DateTime<Utc>,
    pub expires_at: DateTime<Utc>,
    current: Digest,
    /// What made the current token out of the one before.
    salt: Option<String>,
}

impl Session {
    /// Changing the ways into an account takes more than a token that was found or stolen.
    pub fn is_recent(&self, now: DateTime<Utc>) -> bool {
        now < self.signed_in_at + RECENT_SIGN_IN
    }
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Sessions(Vec<Session>);

impl Sessions {
    pub fn live(&self, now: DateTime<Utc>) -> impl Iterator<Item = &Session> {
        self.0.iter().filter(move |session| now < session.expires_at)
    }

    /// Past the limit, the session that has been idle longest ends.
    pub fn open(&mut self, token: &RefreshToken, now: DateTime<Utc>, life: TimeDelta) {
        self.0.retain(|session| now < session.expires_at);
        self.0.sort_by_key(|session| std::cmp::Reverse(session.refreshed_at));
        self.0.truncate(MAX_SESSIONS - 1);
        self.0.insert(
            0,
            Session {
                id: token.session_id(),
                signed_in_at: now,
                refreshed_at: now,
                expires_at: now + life,
                current: Digest::of(&token.secret),
                salt: None,
            },
        );
    }

    /// The token's successor. A refusal may have ended the session, so it must be stored too.
    pub fn refresh(
        &mut self,
        token: &RefreshToken,
        fresh_salt: String,
        now: DateTime<Utc>,
        life: TimeDelta,
    ) -> Result<RefreshToken, RefreshRefusal> {
        let id = token.session_id();
        let session = (self.0.iter_mut())
            .find(|session| session.id == id && now < session.expires_at)
            .ok_or(RefreshRefusal::Unknown)?;

        if Digest::of(&token.secret) == session.current {
            let successor = token.successor(&fresh_salt);
            (session.current, session.salt) = (Digest::of(&successor.secret), Some(fresh_salt));
            (session.refreshed_at, session.expires_at) = (now, now + life);
            return Ok(successor);
        }
        let retried = (session.salt.as_deref().map(|salt| token.successor(salt)))
            .filter(|successor| Digest::of(&successor.secret) == session.current)
            .filter(|_| now < session.refreshed_at + RETRY_GRACE);
        retried.ok_or_else(|| {
            self.end(|other| *other == id);
            RefreshRefusal::Reused
        })
    }

    pub fn end(&mut self, is_ended: impl Fn(&SessionId) -> bool) {
        self.0.retain(|session| !is_ended(&session.id));
    }
}

/// The ids of an account's sessions. It holds no secret, so any function may read it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OpenSessions {
    ids: BTreeSet<SessionId>,
}

impl OpenSessions {
    pub fn of(sessions: &Sessions) -> Self {
        Self { ids: sessions.0.iter().map(|session| session.id.clone()).collect() }
    }

    pub fn has(&self, id: &SessionId) -> bool {
        self.ids.contains(id)
    }

    pub fn has_all(&self, sessions: &Sessions) -> bool {
        sessions.0.iter().all(|session| self.has(&session.id))
    }
}
