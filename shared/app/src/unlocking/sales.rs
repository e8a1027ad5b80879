//! A sale reads the wallet and what the request names, then what that refers to, and writes one
//! transaction.

use matinee_base::{handles, metrics::Metric};
use matinee_domain::{
    Coins, DramaId, UserId, VideoId,
    wallet::{LedgerAccount, SaleRefusal, unlocks::Unlocks},
};
use matinee_store::{
    Attempt, Changes,
    OperationError::{self, Refused},
    Read, StoreError,
    accounts::ActiveAccountError,
    operations::settings::SettingsStore,
    outbox::Outbox,
    sqs::topic,
    until_saved,
};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    SaleResult,
    basket::UnlockBasket,
    request::{EpisodeChoice, EpisodeOrder},
    selection::BasketLoader,
};
use crate::wallet_service::{IdempotentRequest, WalletAttempt, WalletService};

handles! {
    pub struct UnlockSales {
        pub wallets: WalletService,
        baskets: BasketLoader,
        settings: SettingsStore<Read>,
        outbox: Outbox<topic::Unlocks>,
    }
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = UnlockResponse)]
pub struct UnlockOutcome {
    /// This is 0 if the viewer could already play everything.
    coins_spent: Coins,
    /// The spendable coins after the unlock.
    coins: i64,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = DramaUnlockQuote)]
pub struct UnlockQuote {
    /// The episodes that are released, cost coins, and are locked for this viewer.
    video_ids: Vec<VideoId>,
    expected_coins: Coins,
}

fn earlier_outcome(attempt: &WalletAttempt) -> SaleResult<Option<UnlockOutcome>> {
    attempt.earlier_outcome().map_err(|error| match error {
        Refused(_) => Refused(SaleRefusal::KeyReused),
        OperationError::Store(error) => error.into(),
    })
}

impl UnlockSales {
    pub async fn sell_video(
        &self,
        viewer: &UserId,
        id: &VideoId,
        expected: Coins,
        idempotent: &IdempotentRequest,
    ) -> SaleResult<UnlockOutcome> {
        until_saved(|| async {
            let (attempt, video) =
                futures::join!(self.begin(viewer, idempotent), self.baskets.catalog.video(id));
            let attempt = attempt?;
            if let Some(first) = earlier_outcome(&attempt)? {
                return Ok(Attempt::Done(first));
            }
            let video = video?.ok_or(Refused(SaleRefusal::NoSuchVideo))?;
            let basket = self.baskets.of_video(&video, &attempt.wallet).await?;
            self.buy(attempt, basket, expected, id.as_str()).await
        })
        .await
    }

    /// Sells an episode at its present price, to a viewer who can play the one before it. Returns
    /// `None` if it is not sold, for whatever reason. It needs no key, because an unlock is never
    /// bought twice.
    pub async fn sell_next_episode(
        &self,
        viewer: &UserId,
        id: &VideoId,
    ) -> Result<Option<UnlockOutcome>, StoreError> {
        match until_saved(|| self.try_to_sell_next_episode(viewer, id)).await {
            Ok(outcome) => Ok(outcome),
            Err(Refused(_)) => Ok(None),
            Err(OperationError::Store(error)) => Err(error),
        }
    }

    async fn try_to_sell_next_episode(
        &self,
        viewer: &UserId,
        id: &VideoId,
    ) -> SaleResult<Attempt<Option<UnlockOutcome>>> {
        let idempotent = IdempotentRequest::optional(None::<String>, ("auto-unlock", id));
        let attempt = self.begin(viewer, &idempotent).await?;
        let video = self.baskets.catalog.video(id).await?;
        let video = video.ok_or(Refused(SaleRefusal::NoSuchVideo))?;
        let mut basket = self.baskets.of_video(&video, &attempt.wallet).await?;
        if !self.baskets.can_play_previous(&mut basket, &video, &attempt.wallet).await? {
            return Ok(Attempt::Done(None));
        }
        let price = basket.price;
        Ok(self.buy(attempt, basket, price, id.as_str()).await?.map(Some))
    }

    pub async fn quote(
        &self,
        viewer: &UserId,
        id: &DramaId,
        choice: EpisodeChoice,
    ) -> SaleResult<UnlockQuote> {
        let wallet = self.wallets.ledger.wallet(viewer).await?;
        let basket = self.baskets.of_drama(id, choice, &wallet).await?;
        self.check_on_sale(&basket).await?;
        Ok(UnlockQuote { video_ids: basket.video_ids(), expected_coins: basket.price })
    }

    pub async fn sell_episodes(
        &self,
        viewer: &UserId,
        order: &EpisodeOrder,
        idempotent: &IdempotentRequest,
    ) -> SaleResult<UnlockOutcome> {
        until_saved(|| async {
            let attempt = self.begin(viewer, idempotent).await?;
            if let Some(first) = earlier_outcome(&attempt)? {
                return Ok(Attempt::Done(first));
            }
            let basket =
                self.baskets.of_drama(&order.drama_id, order.choice, &attempt.wallet).await?;
            let chosen = basket.video_ids();
            if !chosen.is_empty() && order.quoted.as_ref().is_some_and(|quoted| *quoted != chosen) {
                return Err(Refused(SaleRefusal::EpisodesChanged));
            }
            self.buy(attempt, basket, order.expected, order.drama_id.as_str()).await
        })
        .await
    }

    async fn begin(
        &self,
        viewer: &UserId,
        idempotent: &IdempotentRequest,
    ) -> SaleResult<WalletAttempt> {
        self.wallets.begin_for_viewer(viewer, idempotent).await.map_err(|error| match error {
            ActiveAccountError::Inactive(inactive) => Refused(SaleRefusal::Inactive(inactive)),
            ActiveAccountError::Store(error) => error.into(),
        })
    }

    /// Refuses to sell episodes that would be gone before the buyer has had time to watch them.
    async fn check_on_sale(&self, basket: &UnlockBasket) -> SaleResult<()> {
        if basket.videos.is_empty() {
            return Ok(());
        }
        let offline_at = basket.drama().and_then(|drama| drama.details.offline_at);
        let Some(offline_at) = offline_at else { return Ok(()) };
        let settings = self.settings.recent().await?;
        if settings.unlocks.is_on_sale(offline_at, self.wallets.clock.now()) {
            return Ok(());
        }
        Err(Refused(SaleRefusal::SaleEnded { offline_at }))
    }

    async fn buy(
        &self,
        mut attempt: WalletAttempt,
        basket: UnlockBasket,
        expected: Coins,
        reference: &str,
    ) -> SaleResult<Attempt<UnlockOutcome>> {
        self.check_on_sale(&basket).await?;
        let funnel_event = basket.funnel_event(&attempt.account.id);
        let UnlockBasket { scope, mut owned, videos, price, .. } = basket;
        let is_sale = !videos.is_empty();
        if is_sale {
            if price != expected {
                return Err(Refused(SaleRefusal::PriceChanged { price, expected }));
            }
            let unlocks = owned.get_or_insert_with(|| Unlocks::new(scope));
            if !unlocks.has_room_for(videos.len()) {
                return Err(Refused(SaleRefusal::TooManyUnlocks));
            }
            let paid_before = attempt.wallet.balances().get(LedgerAccount::Paid);
            let spent = attempt.wallet.spend(price, reference, self.wallets.clock.now());
            spent.map_err(|error| Refused(SaleRefusal::Wallet(error)))?;
            let paid_after = attempt.wallet.balances().get(LedgerAccount::Paid);
            unlocks.add_purchase(videos, Coins(paid_before.abs_diff(paid_after)));
        }
        let outcome = UnlockOutcome { coins_spent: price, coins: attempt.wallet.coins() };
        let mut changes = Changes::of(&owned);
        if let Some(event) = funnel_event {
            changes = changes.with_event(event);
        }
        let changes = self.wallets.stage(attempt, changes, &outcome);
        if !self.outbox.commit(changes).await? {
            return Ok(Attempt::Retry);
        }
        if is_sale {
            Metric::Unlocks.count();
        }
        Ok(Attempt::Done(outcome))
    }
}
