//! A viewer's account, and the ways into it.

mod avatar;
mod code;
mod device;
mod id_token;
mod import;
mod level;
mod logins;
mod password_guard;
mod phone;
mod prior_use;
mod profile;
mod session;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use self::{
    code::{CodeRefusal, PhoneCode},
    device::{Device, DeviceDetails, Devices, MAX_DEVICES},
    id_token::SpentIdToken,
    import::UserRow,
    level::LevelProgress,
    logins::{Identity, IdentityOwner, Logins, check_password},
    password_guard::PasswordGuard,
    phone::Phone,
    prior_use::{FormerIdentity, PriorUse},
    profile::{Gender, Preferences, Profile},
    session::{OpenSessions, RefreshRefusal, RefreshToken, Session, Sessions},
};
use crate::{Fields, Invalid, UserId, event::Event, settings::AccountSettings};

/// Holds no phone number and no secret, so any function that shows a nickname may read it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Account {
    pub id: UserId,
    pub status: AccountStatus,
    /// Where a merged guest's late events and payments go.
    pub merged_into: Option<UserId>,
    pub is_guest: bool,
    pub registered_at: DateTime<Utc>,
    pub profile: Profile,
    /// Whether the avatar is an upload, or was given by staff or an import. The first release let a
    /// viewer give any address, and did not record who gave it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_avatar_trusted: bool,
    /// When the system that it was imported from stopped recording its purchases.
    #[serde(default, rename = "movedAt")]
    pub imported_at: Option<DateTime<Utc>>,
    /// Whether it had paid in that system.
    #[serde(default, rename = "paidBeforeMove")]
    pub paid_before_import: bool,
    /// Whether staff left its works up when they disabled it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub keep_works: bool,
    /// Whether its works were hidden when it was closed. Deleting a spammer must not bring back
    /// the videos that the deletion does not erase.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    closed_with_hidden_works: bool,
    /// What came with identities that other accounts had before.
    #[serde(default, skip_serializing_if = "PriorUse::is_empty")]
    pub prior_use: PriorUse,
    /// Rises with each change to the status or the profile.
    pub version: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum AccountStatus {
    Active,
    Disabled,
    Merged,
    Deleted,
}

/// Why an account cannot act.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum InactiveAccount {
    #[error("This account is disabled.")]
    Disabled,
    #[error("This guest was merged into another account. Use that account's token.")]
    Merged,
    #[error("This account was deleted.")]
    Deleted,
}

impl Account {
    /// `digits` end the nickname.
    pub fn new(id: UserId, now: DateTime<Utc>, settings: &AccountSettings, digits: &str) -> Self {
        let nickname = format!("{}{digits}", settings.nickname_prefix);
        Self {
            id,
            status: AccountStatus::Active,
            merged_into: None,
            is_guest: false,
            registered_at: now,
            profile: Profile { nickname, ..Profile::default() },
            is_avatar_trusted: false,
            imported_at: None,
            paid_before_import: false,
            keep_works: false,
            closed_with_hidden_works: false,
            prior_use: PriorUse::default(),
            version: 1,
        }
    }

    pub fn check_active(&self) -> Result<(), InactiveAccount> {
        match self.status {
            AccountStatus::Active => Ok(()),
            AccountStatus::Disabled => Err(InactiveAccount::Disabled),
            AccountStatus::Merged => Err(InactiveAccount::Merged),
            AccountStatus::Deleted => Err(InactiveAccount::Deleted),
        }
    }

    /// An edit that changes nothing leaves the version alone.
    pub fn edit(&mut self, patch: &Fields, now: DateTime<Utc>) -> Result<(), Invalid> {
        let profile = self.profile.edited(patch, now)?;
        if profile.avatar_url != self.profile.avatar_url {
            self.is_avatar_trusted = profile.avatar_url.is_some();
        }
        self.version += u64::from(profile != self.profile);
        self.profile = profile;
        Ok(())
    }

    /// Disables or enables it. What is not given stays as it is, and enabling forgets `keep_works`.
    pub fn set_status(
        &mut self,
        status: Option<AccountStatus>,
        keep_works: Option<bool>,
    ) -> Result<(), Invalid> {
        let status = status.unwrap_or(self.status);
        let keep_works = match status {
            AccountStatus::Disabled => keep_works.unwrap_or(self.keep_works),
            AccountStatus::Active if keep_works == Some(true) => {
                return Err(Invalid::field("keepWorks", "is only for a DISABLED account"));
            }
            AccountStatus::Active => false,
            AccountStatus::Merged | AccountStatus::Deleted => {
                return Err(Invalid::field("status", "must be ACTIVE or DISABLED"));
            }
        };
        if status != self.status || keep_works != self.keep_works {
            self.status = status;
            self.keep_works = keep_works;
            self.version += 1;
        }
        Ok(())
    }

    /// Whether staff have disabled it, which hides its profile, comments and danmaku.
    pub fn is_disabled(&self) -> bool {
        self.status == AccountStatus::Disabled
    }

    /// Whether other viewers may see its profile.
    pub fn is_public(&self) -> bool {
        self.status == AccountStatus::Active
    }

    /// Whether its videos and dramas are hidden from everyone who has not bought them.
    pub fn hides_works(&self) -> bool {
        self.closed_with_hidden_works || (self.is_disabled() && !self.keep_works)
    }

    pub fn is_closed(&self) -> bool {
        matches!(self.status, AccountStatus::Merged | AccountStatus::Deleted)
    }

    /// Merges it into `heir`, or deletes it. The id stays for good, so that whatever must be kept
    /// under it, such as a ledger, is never mistaken for someone else's.
    pub fn close(&mut self, heir: Option<&UserId>) -> Event {
        self.closed_with_hidden_works = self.hides_works();
        self.status = heir.map_or(AccountStatus::Deleted, |_| AccountStatus::Merged);
        self.merged_into = heir.cloned();
        self.profile = Profile::default();
        self.prior_use = PriorUse::default();
        self.version += 1;
        Event::AccountClosed { user_id: self.id.clone(), heir_id: heir.cloned() }
    }
}
