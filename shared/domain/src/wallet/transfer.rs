//! Taking coins into a partner's service, and bringing back what is left.
//!
//! The intent is stored before the partner is called, and only the partner's answer about that id
//! ends it. So whatever fails, each coin is in the wallet, held, or at the partner, and never in two.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    EntryKind,
    LedgerAccount::{Held, Paid},
    Wallet, WalletError,
};
use crate::{TransferId, UserId, settings::TransferSettings};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct PartnerState {
    pending: Option<PendingTransfer>,
    remainder_minor: i64,
    /// The rate that the last coins went over at, which is the one that they come back at.
    minor_per_coin: Option<i64>,
}

impl PartnerState {
    /// A person who has transferred before goes on counting as one who has.
    pub(super) fn inherit(&mut self, deleted: &Self) {
        self.minor_per_coin = self.minor_per_coin.or(deleted.minor_per_coin);
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PendingTransfer {
    pub id: TransferId,
    pub direction: TransferDirection,
    pub began_at: DateTime<Utc>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum TransferDirection {
    ToPartner,
    FromPartner,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum TransferStatus {
    /// The partner has not answered, so the coins are held.
    Pending,
    Completed,
    /// The partner will never take it, and the coins are back.
    Cancelled,
}

/// The log of one transfer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Transfer {
    pub id: TransferId,
    pub user_id: UserId,
    pub direction: TransferDirection,
    pub status: TransferStatus,
    /// How many moved.
    pub coins: i64,
    pub amount_minor: i64,
    /// The spendable coins after it.
    pub balance: i64,
    pub remainder_minor: i64,
    /// Where the viewer enters the partner's service.
    #[schema(required)]
    pub url: Option<String>,
    pub created_at: DateTime<Utc>,
}

impl Wallet {
    pub fn pending(&self) -> Option<&PendingTransfer> {
        self.partner.pending.as_ref()
    }

    pub fn remainder_minor(&self) -> i64 {
        self.partner.remainder_minor
    }

    /// Whether it has ever begun a deposit, and so may have coins at the partner.
    pub fn has_transferred(&self) -> bool {
        self.partner.minor_per_coin.is_some()
    }

    /// Holds all the paid coins. `None` while another transfer is pending.
    pub fn begin_deposit(
        &mut self,
        id: TransferId,
        settings: &TransferSettings,
        now: DateTime<Utc>,
    ) -> Result<Option<Transfer>, WalletError> {
        if self.pending().is_some() {
            return Ok(None);
        }
        if self.is_frozen() {
            return Err(WalletError::Frozen);
        }
        let coins = self.balances.get(Paid);
        let rate = settings.minor_per_coin();
        let amount_minor = coins
            .checked_mul(rate)
            .filter(|amount| *amount <= super::MAX_BALANCE)
            .ok_or(WalletError::Overflow)?;
        self.post(EntryKind::TransferHold, id.as_str(), &[(Paid, -coins), (Held, coins)], now)?;
        let pending =
            PendingTransfer { id, direction: TransferDirection::ToPartner, began_at: now };
        (self.partner.pending, self.partner.minor_per_coin) = (Some(pending.clone()), Some(rate));
        Ok(Some(self.log(pending, TransferStatus::Pending, coins, amount_minor)))
    }

    /// On the partner's final word. It does nothing unless this very transfer is still pending.
    pub fn end_deposit(
        &mut self,
        transfer: &mut Transfer,
        is_accepted: bool,
        now: DateTime<Utc>,
    ) -> Result<(), WalletError> {
        if self.partner.pending.take_if(|pending| pending.id == transfer.id).is_none() {
            return Ok(());
        }
        let (id, coins) = (transfer.id.as_str(), transfer.coins);
        transfer.status = if is_accepted {
            self.post(EntryKind::TransferOut, id, &[(Held, -coins)], now)?;
            TransferStatus::Completed
        } else {
            self.post(EntryKind::TransferRelease, id, &[(Held, -coins), (Paid, coins)], now)?;
            TransferStatus::Cancelled
        };
        transfer.balance = self.coins();
        Ok(())
    }

    /// What is pending now: this withdrawal, or a transfer that was there first.
    pub fn begin_withdrawal(&mut self, id: TransferId, now: DateTime<Utc>) -> PendingTransfer {
        self.partner
            .pending
            .get_or_insert(PendingTransfer {
                id,
                direction: TransferDirection::FromPartner,
                began_at: now,
            })
            .clone()
    }

    /// It does nothing unless this very withdrawal is still pending. One of nothing is not logged.
    pub fn end_withdrawal(
        &mut self,
        id: &TransferId,
        amount_minor: u64,
        settings: &TransferSettings,
        now: DateTime<Utc>,
    ) -> Result<Option<Transfer>, WalletError> {
        let Some(pending) = self.partner.pending.take_if(|pending| pending.id == *id) else {
            return Ok(None);
        };
        let amount_minor = i64::try_from(amount_minor).map_err(|_| WalletError::Overflow)?;
        let all =
            amount_minor.checked_add(self.partner.remainder_minor).ok_or(WalletError::Overflow)?;
        let rate = self.partner.minor_per_coin.unwrap_or(settings.minor_per_coin());
        self.post(EntryKind::TransferIn, id.as_str(), &[(Paid, all / rate)], now)?;
        self.partner.remainder_minor = all % rate;
        Ok((amount_minor > 0)
            .then(|| self.log(pending, TransferStatus::Completed, all / rate, amount_minor)))
    }

    fn log(
        &self,
        PendingTransfer { id, direction, began_at }: PendingTransfer,
        status: TransferStatus,
        coins: i64,
        amount_minor: i64,
    ) -> Transfer {
        Transfer {
            id,
            user_id: self.user_id.clone(),
            direction,
            status,
            coins,
            amount_minor,
            balance: self.coins(),
            remainder_minor: self.partner.remainder_minor,
            url: None,
            created_at: began_at,
        }
    }
}
