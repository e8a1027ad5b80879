//! Viewers' accounts, and their devices.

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
    Documents, Draft, Readable, Result,
    documents::Document,
    dynamo::{Consistency, Key},
    schema::AccountsTable,
};

pub type Accounts<A> = Documents<Account, A>;
pub type DeviceLists<A> = Documents<Devices, A>;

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

/// An account that may act. A write on its behalf includes `guard`, so that none can land after
/// the account is closed, when it would be neither merged nor erased.
pub struct ActiveAccount<A> {
    pub account: Account,
    pub guard: Draft<Account, A>,
}

/// The account that a queued event now belongs to.
pub struct Recipient<A> {
    pub id: UserId,
    pub guard: Draft<Account, A>,
}

impl<A: Readable> Accounts<A> {
    pub async fn load_active(
        &self,
        id: &UserId,
    ) -> Result<std::result::Result<ActiveAccount<A>, InactiveAccount>> {
        let guard = self.load(id).await?;
        let account = guard.clone().ok_or(InactiveAccount::Deleted);
        Ok(account
            .and_then(|account| account.check_active().map(|()| ActiveAccount { account, guard })))
    }

    /// Follows a merged guest's forwarding pointer. `None` if the account is disabled or deleted.
    /// There is never a second pointer, because only a guest can be merged, and only into a member.
    pub async fn recipient(&self, id: &UserId) -> Result<Option<Recipient<A>>> {
        let mut recipient = Recipient { id: id.clone(), guard: self.load(id).await? };
        if let Some(heir) = recipient.guard.as_ref().and_then(|guest| guest.merged_into.clone()) {
            recipient = Recipient { guard: self.load(&heir).await?, id: heir };
        }
        let check_active =
            recipient.guard.as_ref().is_none_or(|account| account.check_active().is_ok());
        Ok(check_active.then_some(recipient))
    }

    /// Who takes over from a closed account. `None` if nobody does, or they have since been deleted.
    pub async fn load_merge_target(&self, id: Option<&UserId>) -> Result<Option<Recipient<A>>> {
        let Some(id) = id else { return Ok(None) };
        let guard = self.load(id).await?;
        let is_open = guard.as_ref().is_some_and(|account| !account.is_closed());
        Ok(is_open.then(|| Recipient { id: id.clone(), guard }))
    }

    pub async fn closed_among<'a>(
        &self,
        ids: impl IntoIterator<Item = &'a UserId>,
    ) -> Result<BTreeSet<UserId>> {
        let keys = BTreeSet::from_iter(ids).into_iter().map(Account::key).collect();
        let accounts = self.get_many(keys, Consistency::Strong).await?.into_iter();
        Ok(accounts.filter(Account::is_closed).map(|account| account.id).collect())
    }

    /// Those that were deleted, or merged into an account that was.
    pub async fn erased_among<'a>(
        &self,
        ids: &BTreeSet<&'a UserId>,
    ) -> Result<BTreeSet<&'a UserId>> {
        let mut closed = self
            .get_many(ids.iter().copied().map(Account::key).collect(), Consistency::Strong)
            .await?;
        closed.retain(Account::is_closed);
        let closed_heirs = self
            .closed_among(Vec::from_iter(
                closed.iter().filter_map(|guest| guest.merged_into.as_ref()),
            ))
            .await?;
        closed.retain(|account| {
            account.merged_into.as_ref().is_none_or(|heir| closed_heirs.contains(heir))
        });
        Ok(closed.iter().filter_map(|account| ids.get(&account.id).copied()).collect())
    }

    /// Those that are not closed, in one read.
    pub async fn get_open<'a>(
        &self,
        ids: impl IntoIterator<Item = &'a UserId>,
    ) -> Result<HashMap<UserId, Account>> {
        let keys = BTreeSet::from_iter(ids).into_iter().map(Account::key).collect();
        let accounts = self.get_many(keys, Consistency::Eventual).await?.into_iter();
        Ok(accounts.filter(|one| !one.is_closed()).map(|one| (one.id.clone(), one)).collect())
    }
}
