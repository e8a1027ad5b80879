//! Reads everything that opens videos for one viewer, in a single round trip.

use std::collections::BTreeSet;

use matinee_base::{Clock, handles};
use matinee_domain::{
    UserId, VideoId,
    accounts::Account,
    wallet::{
        Wallet,
        unlocks::{Unlocks, ViewerEntitlements},
    },
};

use super::Ledger;
use crate::{
    PageRequest, Read, Readable, Result,
    documents::{Document, is, value_of},
    dynamo::{Consistency, Table, read_across},
    operations::settings::SettingsStore,
    schema::{AccountsTable, LedgerTable},
};

/// One search reads at most this many documents of unlocks. Those of dramas come first.
const MAX_SCOPES_SEARCHED: usize = 500;

handles! {
    pub struct EntitlementsReader {
        clock: Clock,
        settings: SettingsStore<Read>,
        accounts: Table<AccountsTable, Read>,
        ledger: Table<LedgerTable, Read>,
    }
}

impl EntitlementsReader {
    /// Reads the viewer's present entitlements. `scopes` are those of the videos that cost coins.
    pub async fn of<'a>(
        &self,
        viewer: &'a UserId,
        scopes: Vec<String>,
    ) -> Result<ViewerEntitlements<'a>> {
        let unlocks = scopes.iter().map(|scope| Unlocks::key((viewer, scope)));
        let wanted = [
            self.accounts.keys(vec![Account::key(viewer)]),
            self.ledger.keys(unlocks.chain([Wallet::key(viewer)]).collect()),
        ];
        let (settings, items) =
            futures::try_join!(self.settings.recent(), read_across(wanted, Consistency::Strong))?;

        let mut account = None;
        let mut wallet = Wallet::new(viewer.clone());
        let mut unlocked = BTreeSet::new();
        for item in items {
            if is::<Account>(&item) {
                account = Some(value_of(item)?);
            } else if is::<Wallet>(&item) {
                wallet = value_of(item)?;
            } else {
                unlocked.extend(value_of::<Unlocks>(item)?.videos);
            }
        }
        Ok(ViewerEntitlements::new(
            viewer,
            account.as_ref(),
            &wallet,
            unlocked,
            &settings,
            self.clock.now(),
        ))
    }
}

impl<A: Readable> Ledger<A> {
    /// Returns the scopes in which the viewer has unlocked any of these videos.
    ///
    /// This is the only way to find a video that moved before videos recorded their former scopes.
    /// It reads all of the viewer's unlocks, so use it for a sale or a refusal, and not for a list.
    pub async fn scopes_holding(&self, viewer: &UserId, videos: &[VideoId]) -> Result<Vec<String>> {
        let page = self.unlocks_of(viewer, &PageRequest::first(MAX_SCOPES_SEARCHED)).await?;
        let mut scopes = Vec::new();
        for draft in page.into_items() {
            let Some(unlocks) = draft.into_value() else { continue };
            if videos.iter().any(|video| unlocks.videos.contains(video)) {
                scopes.push(unlocks.scope);
            }
        }
        Ok(scopes)
    }

    /// Returns the videos that the viewer has unlocked in these scopes. With no scopes it reads nothing.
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
