//! Viewers' accounts, and their devices.

pub mod authors;
pub mod credentials;
pub mod erasures;
pub mod former_identities;
pub mod sessions;

use std::collections::{BTreeSet, HashMap};

use matinee_domain::{
    UserId,
    accounts::{Account, Devices, InactiveAccount},
};

use crate::{
    Documents, Draft, Readable, Result, StoreError,
    documents::Document,
    dynamo::{Consistency, Key},
    schema::AccountsTable,
};

pub type AccountRecords<A> = Documents<Account, A>;
pub type DeviceRecords<A> = Documents<Devices, A>;

impl Document for Account {
    type Table = AccountsTable;
    type Id<'a> = &'a UserId;
    const KIND: &'static str = "account";

    fn key(id: &UserId) -> Key {
        Key::new(format!("USER#{id}"), "USER")
    }
}

impl Document for Devices {
    type Table = AccountsTable;
    type Id<'a> = &'a UserId;
    const KIND: &'static str = "devices";

    fn key(id: &UserId) -> Key {
        Key::new(format!("USER#{id}"), "DEVICES")
    }
}

/// An account that is neither disabled nor closed. A write on its behalf includes `guard`, so that
/// nothing is written after the account is closed, when it would be neither merged nor erased.
pub struct ActiveAccount<A> {
    pub account: Account,
    pub guard: Draft<Account, A>,
}

/// Why an [`ActiveAccount`] could not be loaded.
#[derive(Debug, thiserror::Error)]
pub enum ActiveAccountError {
    #[error(transparent)]
    Inactive(#[from] InactiveAccount),
    #[error(transparent)]
    Store(#[from] StoreError),
}

/// The account that a queued event now belongs to.
pub struct EventRecipient<A> {
    pub id: UserId,
    pub guard: Draft<Account, A>,
}

impl<A: Readable> AccountRecords<A> {
    /// Loads an account that may write.
    pub async fn load_active(
        &self,
        id: &UserId,
    ) -> std::result::Result<ActiveAccount<A>, ActiveAccountError> {
        let guard = self.load(id).await?;
        let account = guard.clone().ok_or(InactiveAccount::Deleted)?;
        account.check_active()?;
        Ok(ActiveAccount { account, guard })
    }

    /// Returns the account that an event of this user belongs to, or `None` if that is disabled or
    /// deleted. A guest is followed to the account that they were merged into, which is never
    /// itself a guest.
    pub async fn load_event_recipient(&self, id: &UserId) -> Result<Option<EventRecipient<A>>> {
        let mut recipient = EventRecipient { id: id.clone(), guard: self.load(id).await? };
        if let Some(target) = recipient.guard.as_ref().and_then(|guest| guest.merged_into.clone()) {
            recipient = EventRecipient { guard: self.load(&target).await?, id: target };
        }
        if recipient.guard.as_ref().is_some_and(|account| account.check_active().is_err()) {
            return Ok(None);
        }
        Ok(Some(recipient))
    }

    /// Returns the account that a guest was merged into, or `None` if there is none or it has since
    /// been deleted.
    pub async fn load_merge_target(
        &self,
        id: Option<&UserId>,
    ) -> Result<Option<EventRecipient<A>>> {
        let Some(id) = id else { return Ok(None) };
        let guard = self.load(id).await?;
        if guard.as_ref().is_none_or(Account::is_closed) {
            return Ok(None);
        }
        Ok(Some(EventRecipient { id: id.clone(), guard }))
    }

    pub async fn closed_among<'a>(
        &self,
        ids: impl IntoIterator<Item = &'a UserId>,
    ) -> Result<BTreeSet<UserId>> {
        let keys = BTreeSet::from_iter(ids).into_iter().map(Account::key).collect();
        let accounts = self.get_many(keys, Consistency::Strong).await?.into_iter();
        Ok(accounts.filter(Account::is_closed).map(|account| account.id).collect())
    }

    /// Returns the ids that were deleted, or merged into an account that was.
    pub async fn erased_among<'a>(
        &self,
        ids: &BTreeSet<&'a UserId>,
    ) -> Result<BTreeSet<&'a UserId>> {
        let keys = ids.iter().copied().map(Account::key).collect();
        let mut closed = self.get_many(keys, Consistency::Strong).await?;
        closed.retain(Account::is_closed);
        let targets = Vec::from_iter(closed.iter().filter_map(|guest| guest.merged_into.as_ref()));
        let closed_targets = self.closed_among(targets).await?;
        closed.retain(|account| {
            account.merged_into.as_ref().is_none_or(|target| closed_targets.contains(target))
        });
        Ok(closed.iter().filter_map(|account| ids.get(&account.id).copied()).collect())
    }

    /// Returns the accounts that are not closed, in one read.
    pub async fn get_open<'a>(
        &self,
        ids: impl IntoIterator<Item = &'a UserId>,
    ) -> Result<HashMap<UserId, Account>> {
        let keys = BTreeSet::from_iter(ids).into_iter().map(Account::key).collect();
        let accounts = self.get_many(keys, Consistency::Eventual).await?.into_iter();
        let open = accounts.filter(|account| !account.is_closed());
        Ok(open.map(|account| (account.id.clone(), account)).collect())
    }
}
