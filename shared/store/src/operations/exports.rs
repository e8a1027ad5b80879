//! Scans of whole tables, one page at a time, for exports.
//!
//! A page is one bounded, consistent step of a scan, so it may be empty without being the last. An
//! index would sort the rows, but it could lag, and every write of an account or a wallet would pay
//! for it.

use matinee_base::handles;
use matinee_domain::{
    UserId, VideoId,
    accounts::{Account, Logins},
    interactions::history::Watch,
    wallet::{Wallet, unlocks::Unlocks},
};

use crate::{
    Documents, PageRequest, Paged, Read, Result,
    documents::{Document, is, value_of},
    dynamo::{Consistency, Item, Key, Scan, Table},
    schema::{AccountsTable, ActivityTable, LedgerTable},
    wallet::WALLET_PREFIX,
};

/// Reads one page of a scan. The limit counts all the items that are looked at, of any kind.
async fn page<T, Row>(
    table: &Table<T, Scan>,
    kinds: &[&str],
    page_request: &PageRequest,
    read: impl Fn(Item) -> Result<Row>,
) -> Result<Paged<Row>> {
    let after = page_request.after.as_ref().and_then(|after| after.split_once('\n'));
    let after = after.map(|(partition, sort)| Key::new(partition, sort));
    let (items, next) = table.scan_page(kinds, after, page_request.limit as i32).await?;
    let entries = items.into_iter().map(|item| Ok((String::new(), read(item)?)));
    let next = next.map(|Key { partition, sort }| format!("{partition}\n{sort}"));
    Ok(Paged { entries: entries.collect::<Result<_>>()?, next })
}

handles! {
    pub struct UserScan {
        accounts: Table<AccountsTable, Scan>,
        logins: Documents<Logins, Read>,
        wallets: Documents<Wallet, Read>,
    }
}

impl UserScan {
    /// Reads a page of the users whose accounts are not closed.
    pub async fn page(
        &self,
        page_request: &PageRequest,
    ) -> Result<Paged<(Account, Logins, Wallet)>> {
        let accounts =
            page(&self.accounts, &[Account::KIND], page_request, value_of::<Account>).await?;
        let accounts = accounts.filter(|account| !account.is_closed());
        let keys =
            |key: fn(&UserId) -> Key| accounts.items().map(|account| key(&account.id)).collect();
        let (logins, wallets) = futures::try_join!(
            self.logins.load_many(keys(Logins::key), Consistency::Strong),
            self.wallets.load_many(keys(Wallet::key), Consistency::Strong),
        )?;
        let mut rest = std::iter::zip(logins, wallets);
        Ok(accounts.filter_map(|account| {
            let (logins, wallet) = rest.next()?;
            let wallet = wallet.into_value().unwrap_or_else(|| Wallet::new(account.id.clone()));
            Some((account, logins.into_value().unwrap_or_default(), wallet))
        }))
    }
}

pub enum WalletRecord {
    Wallet(Box<Wallet>),
    Unlocks(UserId, Vec<VideoId>),
}

impl WalletRecord {
    fn owner(&self) -> &UserId {
        match self {
            Self::Wallet(wallet) => &wallet.user_id,
            Self::Unlocks(owner, _) => owner,
        }
    }
}

handles! {
    pub struct HoldingScan {
        ledger: Table<LedgerTable, Scan>,
        accounts: Documents<Account, Read>,
    }
}

impl HoldingScan {
    /// Reads a page of wallets and unlocks. Those of closed accounts stay in the ledger, but are
    /// left out.
    pub async fn page(&self, page_request: &PageRequest) -> Result<Paged<WalletRecord>> {
        let read = |item: Item| {
            if is::<Wallet>(&item) {
                return Ok(WalletRecord::Wallet(Box::new(value_of(item)?)));
            }
            let owner = Key::of(&item).0.trim_start_matches(WALLET_PREFIX).parse()?;
            Ok(WalletRecord::Unlocks(owner, Vec::from_iter(value_of::<Unlocks>(item)?.videos)))
        };
        let holdings =
            page(&self.ledger, &[Wallet::KIND, Unlocks::KIND], page_request, read).await?;
        let closed = self.accounts.closed_among(holdings.items().map(WalletRecord::owner)).await?;
        Ok(holdings.filter(|holding| !closed.contains(holding.owner())))
    }
}

handles! {
    pub struct WatchHistoryScan {
        activity: Table<ActivityTable, Scan>,
    }
}

impl WatchHistoryScan {
    pub async fn page(&self, page_request: &PageRequest) -> Result<Paged<Watch>> {
        page(&self.activity, &[Watch::KIND], page_request, value_of).await
    }
}
