//! A viewer's account, and the ways into it.

mod code;
mod device;
mod level;
mod logins;
mod moving;
mod phone;
mod profile;
mod session;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use self::{
    code::{CodeRefusal, PhoneCode},
    device::{Device, DeviceDetails, Devices, MAX_DEVICES},
    level::Progression,
    logins::{Identity, IdentityOwner, Logins, check_password},
    moving::UserRow,
    phone::Phone,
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
    /// When the system that it was imported from stopped recording its purchases.
    #[serde(default)]
    pub moved_at: Option<DateTime<Utc>>,
    /// Whether it had paid in that system.
    #[serde(default)]
    pub paid_before_move: bool,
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
pub enum Barred {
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
            moved_at: None,
            paid_before_move: false,
            version: 1,
        }
    }

    pub fn may_act(&self) -> Result<(), Barred> {
        match self.status {
            AccountStatus::Active => Ok(()),
            AccountStatus::Disabled => Err(Barred::Disabled),
            AccountStatus::Merged => Err(Barred::Merged),
            AccountStatus::Deleted => Err(Barred::Deleted),
        }
    }

    /// An edit that changes nothing leaves the version alone.
    pub fn edit(&mut self, patch: &Fields, now: DateTime<Utc>) -> Result<(), Invalid> {
        let profile = self.profile.edited(patch, now)?;
        self.version += u64::from(profile != self.profile);
        self.profile = profile;
        Ok(())
    }

    pub fn is_closed(&self) -> bool {
        matches!(self.status, AccountStatus::Merged | AccountStatus::Deleted)
    }

    /// Merges it into `heir`, or deletes it. The id stays for good, so that whatever must be kept
    /// under it, such as a ledger, is never mistaken for someone else's.
    pub fn close(&mut self, heir: Option<&UserId>) -> Event {
        self.status = heir.map_or(AccountStatus::Deleted, |_| AccountStatus::Merged);
        self.merged_into = heir.cloned();
        self.profile = Profile::default();
        self.version += 1;
        Event::AccountClosed { user_id: self.id.clone(), heir_id: heir.cloned() }
    }
}
