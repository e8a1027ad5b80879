//! `wallet-handover`: carries a merged guest's coins, debt, VIP and unlocks to their heir.
//!
//! A deleted account's wallet is left as it is: the ledger must stay whole, and names nobody.

use std::sync::Arc;

use matinee_base::{Clock, handles};
use matinee_domain::{
    UserId,
    event::{Event, Topic},
    wallet::unlocks::Unlocks,
};
use matinee_runtime::{Failure, Function};
use matinee_store::{
    Changes, PageRequest, Read, Result, StoreError, Write,
    operations::settings::SettingsStore,
    outbox::OutboxAcks,
    sqs::Message,
    until_saved,
    wallet::{Ledger, Orders, PaymentList, Payments},
};

pub fn function() -> Function {
    Function::batch_consumer("wallet-handover", &[Topic::Closures], 1, consume).timeout_seconds(120)
}

/// A whole drama's unlocks can be 320 KB, and a transaction holds 4 MB.
const PAGE: PageRequest = PageRequest::first(5);

handles! {
    struct WalletHandover {
        clock: Clock,
        settings: SettingsStore<Read>,
        ledger: Ledger<Write>,
        orders: Orders<Read>,
        payments: Payments<Read>,
        outbox_acks: OutboxAcks,
    }
}

async fn consume(
    area: Arc<WalletHandover>,
    messages: Vec<Message>,
) -> std::result::Result<(), Failure> {
    for message in &messages {
        let Event::AccountClosed { user_id, heir_id } = &message.event else {
            return Err(Failure::unexpected_event());
        };
        if let Some(heir) = heir_id {
            // The wallet first: once it points to its heir, no unlock can be added behind us.
            until_saved(|| area.wallet(user_id, heir)).await?;
            while until_saved(|| area.unlocks(user_id, heir)).await? {}
        }
        area.outbox_acks.acknowledge(message).await?;
    }
    Ok(())
}

impl WalletHandover {
    async fn wallet(&self, guest_id: &UserId, heir_id: &UserId) -> Result<Option<()>> {
        let (settings, mut guest, mut heir, has_bought) = futures::try_join!(
            self.settings.recent(),
            self.ledger.load_wallet(guest_id),
            self.ledger.load_wallet(heir_id),
            self.has_bought(guest_id),
        )?;
        if guest.merged_into.is_none() {
            heir.merge_guest(&mut guest, &settings, self.clock.now())
                .map_err(|refusal| StoreError::Malformed(refusal.to_string()))?;
        }
        if has_bought {
            heir.note_paying_guest(guest_id);
        }
        let changes = self.ledger.stage(Changes::default(), guest);
        let changes = self.ledger.stage(changes, heir);
        Ok(changes.commit().await?.then_some(()))
    }

    async fn has_bought(&self, guest: &UserId) -> Result<bool> {
        let one = PageRequest::first(1);
        let (orders, payments) = futures::try_join!(
            self.orders.of(guest, &one),
            self.payments.page(PaymentList::OfUser(guest), &one),
        )?;
        Ok(!orders.is_empty() || !payments.is_empty())
    }

    /// Whether more are left.
    async fn unlocks(&self, guest: &UserId, heir: &UserId) -> Result<Option<bool>> {
        let page = self.ledger.unlocks_of(guest, &PAGE).await?;
        let (has_more, mut changes) = (page.next.is_some(), Changes::default());
        for mut draft in page.into_items() {
            let Some(guests) = draft.take() else { continue };
            let mut heirs = self.ledger.unlocks.load((heir, &guests.scope)).await?;
            heirs.get_or_insert_with(|| Unlocks::new(guests.scope.clone())).merge_guest(guests);
            changes = changes.and(&draft).and(&heirs);
        }
        Ok(changes.commit().await?.then_some(has_more))
    }
}
