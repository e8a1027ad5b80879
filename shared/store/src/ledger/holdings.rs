//! What opens videos for one viewer, in a single read.

use std::collections::BTreeSet;

use matinee_domain::{
    UserId, VideoId,
    account::Account,
    holdings::{Holdings, Unlocks},
    wallet::Wallet,
};

use super::Ledger;
use crate::{
    Clock, Read, Readable, Result,
    documents::{Document, is, value_of},
    dynamo::{Consistency, Table, read_across},
    handles,
    schema::{AccountsTable, LedgerTable},
    settings::SettingsStore,
};

handles! {
    pub struct HoldingsReader {
        clock: Clock,
        settings: SettingsStore<Read>,
        accounts: Table<AccountsTable, Read>,
        ledger: Table<LedgerTable, Read>,
    }
}

impl HoldingsReader {
    /// As of now. `scopes` are those of the videos that cost coins.
    pub async fn of<'a>(&self, viewer: &'a UserId, scopes: Vec<String>) -> Result<Holdings<'a>> {
        let unlocks = scopes.iter().map(|scope| Unlocks::key((viewer, scope)));
        let wanted = [
            self.accounts.keys(vec![Account::key(viewer)]),
            self.ledger.keys(unlocks.chain([Wallet::key(viewer)]).collect()),
        ];
        let (settings, items) =
            futures::try_join!(self.settings.recent(), read_across(wanted, Consistency::Strong))?;

        let (mut account, mut wallet, mut unlocked) =
            (None, Wallet::new(viewer.clone()), BTreeSet::new());
        for item in items {
            if is::<Account>(&item) {
                account = Some(value_of(item)?);
            } else if is::<Wallet>(&item) {
                wallet = value_of(item)?;
            } else {
                unlocked.extend(value_of::<Unlocks>(item)?.videos);
            }
        }
        Ok(Holdings::new(viewer, account.as_ref(), &wallet, unlocked, &settings, self.clock.now()))
    }
}

impl<A: Readable> Ledger<A> {
    /// The videos that the viewer has unlocked in any of these scopes. No scopes cost no read.
    pub async fn unlocked_in(
        &self,
        viewer: &UserId,
        scopes: &[String],
    ) -> Result<BTreeSet<VideoId>> {
        let scopes: BTreeSet<&str> = scopes.iter().map(String::as_str).collect();
        let keys = scopes.into_iter().map(|scope| Unlocks::key((viewer, scope))).collect();
        let found = self.unlocks.get_many(keys, Consistency::Strong).await?;
        Ok(found.into_iter().flat_map(|unlocks| unlocks.videos).collect())
    }
}
