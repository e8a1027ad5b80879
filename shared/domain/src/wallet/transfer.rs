//! Taking coins into a partner's service, and bringing back what is left.
//!
//! A transfer is stored before the partner is called, and only the partner's answer about its id
//! ends it. So whatever fails, each coin is in exactly one place: in the wallet, held, or at the partner.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    EntryKind,
    LedgerAccount::{Held, Paid},
    Wallet, WalletError,
    error::MAX_BALANCE,
    partner_state::{PartnerTransferDirection, PendingTransfer},
};
use crate::{TransferId, UserId, settings::TransferSettings};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum PartnerTransferStatus {
    /// The partner has not answered, so the coins are held.
    Pending,
    Completed,
    /// The partner will never accept the deposit, and the coins are back in the wallet.
    Cancelled,
}

/// The record of one transfer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Transfer {
    pub id: TransferId,
    pub user_id: UserId,
    pub direction: PartnerTransferDirection,
    pub status: PartnerTransferStatus,
    /// The number of coins that moved.
    pub coins: i64,
    pub amount_minor: i64,
    /// The spendable coins after the transfer.
    pub balance: i64,
    pub remainder_minor: i64,
    /// The URL at which the viewer enters the partner's service.
    #[schema(required)]
    pub url: Option<String>,
    pub created_at: DateTime<Utc>,
}

impl Wallet {
    pub fn pending_transfer(&self) -> Option<&PendingTransfer> {
        self.partner.pending.as_ref()
    }

    pub fn remainder_minor(&self) -> i64 {
        self.partner.remainder_minor
    }

    /// Holds all the paid coins for a deposit. Returns `None` while another transfer is pending.
    pub fn begin_deposit(
        &mut self,
        id: TransferId,
        settings: &TransferSettings,
        now: DateTime<Utc>,
    ) -> Result<Option<Transfer>, WalletError> {
        if self.pending_transfer().is_some() {
            return Ok(None);
        }
        if self.is_frozen() {
            return Err(WalletError::Frozen);
        }
        let coins = self.balances.get(Paid);
        let rate = settings.minor_per_coin();
        let amount_minor = coins.checked_mul(rate).ok_or(WalletError::Overflow)?;
        if amount_minor > MAX_BALANCE {
            return Err(WalletError::Overflow);
        }
        self.post(EntryKind::TransferHold, id.as_str(), &[(Paid, -coins), (Held, coins)], now)?;
        let pending =
            PendingTransfer { id, direction: PartnerTransferDirection::ToPartner, began_at: now };
        self.partner.pending = Some(pending.clone());
        self.partner.minor_per_coin = Some(rate);
        Ok(Some(self.transfer_record(pending, PartnerTransferStatus::Pending, coins, amount_minor)))
    }

    /// Applies the partner's answer. It does nothing unless this transfer is the one that is pending.
    pub fn end_deposit(
        &mut self,
        transfer: &mut Transfer,
        is_accepted: bool,
        now: DateTime<Utc>,
    ) -> Result<(), WalletError> {
        if self.partner.pending.take_if(|pending| pending.id == transfer.id).is_none() {
            return Ok(());
        }
        let id = transfer.id.as_str();
        let coins = transfer.coins;
        transfer.status = if is_accepted {
            self.post(EntryKind::TransferOut, id, &[(Held, -coins)], now)?;
            PartnerTransferStatus::Completed
        } else {
            self.post(EntryKind::TransferRelease, id, &[(Held, -coins), (Paid, coins)], now)?;
            PartnerTransferStatus::Cancelled
        };
        transfer.balance = self.coins();
        Ok(())
    }

    /// Returns the pending transfer, which is this withdrawal unless another was there first.
    pub fn begin_withdrawal(&mut self, id: TransferId, now: DateTime<Utc>) -> PendingTransfer {
        let withdrawal =
            PendingTransfer { id, direction: PartnerTransferDirection::FromPartner, began_at: now };
        self.partner.pending.get_or_insert(withdrawal).clone()
    }

    /// Credits what the partner returned, if this withdrawal is the one that is pending. Returns the
    /// record to store. A withdrawal of nothing has no record.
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
        let total_minor =
            amount_minor.checked_add(self.partner.remainder_minor).ok_or(WalletError::Overflow)?;
        let rate = self.partner.minor_per_coin.unwrap_or(settings.minor_per_coin());
        self.post(EntryKind::TransferIn, id.as_str(), &[(Paid, total_minor / rate)], now)?;
        self.partner.remainder_minor = total_minor % rate;
        if amount_minor == 0 {
            return Ok(None);
        }
        Ok(Some(self.transfer_record(
            pending,
            PartnerTransferStatus::Completed,
            total_minor / rate,
            amount_minor,
        )))
    }

    fn transfer_record(
        &self,
        PendingTransfer { id, direction, began_at }: PendingTransfer,
        status: PartnerTransferStatus,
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
