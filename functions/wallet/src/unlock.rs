//! `unlock`: sells a video, or the rest of a drama, for coins. It also lets support revoke unlocks.
//!
//! A sale reads what the request names, then what that refers to, and writes one transaction.

mod basket;
mod revocation;

use std::{collections::BTreeSet, sync::Arc};

use chrono::SecondsFormat;
use matinee_base::{handles, metrics::Metric};
use matinee_domain::{
    Coins, DramaId, UserId, VideoId,
    catalog::{video::Video, visibility::VisibilityContext},
    wallet::{
        LedgerAccount, Wallet,
        entitlement::{Entitlement, Unlock},
        unlocks::{MAX_UNLOCKS, Unlocks},
    },
};
use matinee_runtime::{
    Function,
    http::{
        Body, ErrorCode, Id, IdempotencyKey, Json, Problem, Reply, Routes, State, Viewer, routes,
        until_saved,
    },
};
use matinee_store::{
    Attempt, Changes, Read, StoreError,
    catalog::{Catalog, DramaRecords, ModuleCache},
    community::CreatorFilters,
    operations::settings::SettingsStore,
    outbox::Outbox,
    sqs::topic,
};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use self::basket::{SOLD_IN, UnlockBasket};
use crate::wallet_service::{IdempotentRequest, WalletAttempt, WalletService};

pub fn function() -> Function {
    Function::endpoint(
        "unlock",
        Routes::new()
            .routes(routes!(unlock_video))
            .routes(routes!(quote_drama, unlock_drama))
            .merge(revocation::routes()),
    )
}

handles! {
    struct UnlockLambda {
        wallets: WalletService,
        catalog: Catalog<Read>,
        dramas: DramaRecords<Read>,
        modules: ModuleCache,
        creators: CreatorFilters,
        settings: SettingsStore<Read>,
        outbox: Outbox<topic::Unlocks>,
    }
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct UnlockRequest {
    /// The price that the viewer was shown.
    expected_coins: Coins,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct UnlockResponse {
    /// This is 0 if the viewer could already play everything.
    coins_spent: Coins,
    /// The spendable coins after the unlock.
    coins: i64,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct DramaUnlockQuote {
    /// The episodes that are released, cost coins, and are locked for this viewer.
    video_ids: Vec<VideoId>,
    expected_coins: Coins,
}

/// Unlock a video with coins
#[utoipa::path(
    post, path = "/v1/videos/{id}/unlock", tag = "Wallet", security(("viewer" = [])),
    params(("id" = VideoId, Path), ("Idempotency-Key" = String, Header)), request_body = UnlockRequest,
    responses(
        (status = 200, body = UnlockResponse),
        (status = 402, description = "The wallet has too few coins"),
        (status = 409, description = "The price has changed, it is not sold for coins, or its drama is about to go offline"),
    ),
)]
async fn unlock_video(
    State(lambda): State<Arc<UnlockLambda>>,
    Viewer(viewer): Viewer,
    Id(id): Id<VideoId>,
    key: IdempotencyKey,
    Body(UnlockRequest { expected_coins }): Body<UnlockRequest>,
) -> Reply<UnlockResponse> {
    let idempotent = IdempotentRequest::required(key, ("unlock video", &id, expected_coins))?;
    until_saved(|| async {
        let (attempt, video, modules) = futures::join!(
            lambda.wallets.begin_for_viewer(&viewer, &idempotent),
            lambda.catalog.video(&id),
            lambda.modules.recent()
        );
        let attempt = attempt?;
        if let Some(first) = attempt.earlier_outcome()? {
            return Ok(Attempt::Done(first));
        }
        let video = video?.ok_or_else(|| Problem::not_found("video"))?;
        let drama = async {
            let Some(id) = &video.listing.drama_id else { return Ok(None) };
            lambda.dramas.get(id).await
        };
        let scope = Unlocks::scope_of(&id, &video.listing);
        let creators = lambda.creators.current(Vec::from_iter(&video.content.author_id), None);
        let (drama, owned, owned_elsewhere, creators) = futures::try_join!(
            drama,
            lambda.wallets.ledger.unlocks.load((&viewer, &scope)),
            lambda.owned_elsewhere(&viewer, &video),
            creators
        )?;

        let context =
            VisibilityContext { modules: modules?, creators, ..VisibilityContext::default() };
        let mut basket = UnlockBasket::new(context, drama, scope, owned);
        basket.owned_elsewhere = owned_elsewhere;
        match basket.add(&video.into(), &attempt.wallet, lambda.wallets.clock.now()) {
            None => Err(Problem::not_found("video")),
            Some(Entitlement::Locked(Unlock { coin_price: None, .. })) => Err(Problem::new(
                ErrorCode::NotForCoins,
                "This video is for VIPs, and coins do not unlock it.",
            )),
            Some(_) => lambda.buy(attempt, basket, expected_coins, id.as_str()).await,
        }
    })
    .await
}

/// Read what the rest of a drama costs
#[utoipa::path(
    get, path = "/v1/dramas/{id}/unlock", tag = "Wallet", security(("viewer" = [])),
    params(("id" = DramaId, Path)), responses((status = 200, body = DramaUnlockQuote), (status = 409, description = "The drama is about to go offline")),
)]
async fn quote_drama(
    State(lambda): State<Arc<UnlockLambda>>,
    Viewer(viewer): Viewer,
    Id(id): Id<DramaId>,
) -> Reply<DramaUnlockQuote> {
    let (wallet, basket) = futures::try_join!(
        lambda.wallets.ledger.wallet(&viewer),
        lambda.empty_basket(&viewer, &id)
    )?;
    let basket = lambda.add_episodes(basket, &id, &wallet).await?;
    lambda.check_on_sale(&basket).await?;
    let video_ids = basket.videos.into_iter().map(|(id, _)| id).collect();
    Ok(Json(DramaUnlockQuote { video_ids, expected_coins: basket.price }))
}

/// Unlock the rest of a drama with coins
///
/// This buys the episodes that have been released. Later episodes are bought separately.
#[utoipa::path(
    post, path = "/v1/dramas/{id}/unlock", tag = "Wallet", security(("viewer" = [])),
    params(("id" = DramaId, Path), ("Idempotency-Key" = String, Header)), request_body = UnlockRequest,
    responses(
        (status = 200, body = UnlockResponse),
        (status = 402, description = "The wallet has too few coins"),
        (status = 409, description = "The price has changed, or the drama is about to go offline"),
    ),
)]
async fn unlock_drama(
    State(lambda): State<Arc<UnlockLambda>>,
    Viewer(viewer): Viewer,
    Id(id): Id<DramaId>,
    key: IdempotencyKey,
    Body(UnlockRequest { expected_coins }): Body<UnlockRequest>,
) -> Reply<UnlockResponse> {
    let idempotent = IdempotentRequest::required(key, ("unlock drama", &id, expected_coins))?;
    until_saved(|| async {
        let (attempt, basket) = futures::join!(
            lambda.wallets.begin_for_viewer(&viewer, &idempotent),
            lambda.empty_basket(&viewer, &id)
        );
        let attempt = attempt?;
        if let Some(first) = attempt.earlier_outcome()? {
            return Ok(Attempt::Done(first));
        }
        let basket = lambda.add_episodes(basket?, &id, &attempt.wallet).await?;
        lambda.buy(attempt, basket, expected_coins, id.as_str()).await
    })
    .await
}

impl UnlockLambda {
    async fn empty_basket(
        &self,
        viewer: &UserId,
        id: &DramaId,
    ) -> Result<UnlockBasket, StoreError> {
        let scope = Unlocks::scope_of_drama(id);
        let (drama, modules, owned) = futures::try_join!(
            self.dramas.get(id),
            self.modules.recent(),
            self.wallets.ledger.unlocks.load((viewer, &scope))
        )?;
        let context = VisibilityContext { modules, ..VisibilityContext::default() };
        Ok(UnlockBasket::new(context, drama, scope, owned))
    }

    async fn add_episodes(
        &self,
        mut basket: UnlockBasket,
        id: &DramaId,
        wallet: &Wallet,
    ) -> Result<UnlockBasket, Problem> {
        let now = self.wallets.clock.now();
        let drama = basket.context.dramas.get(id).filter(|drama| {
            SOLD_IN.iter().any(|surface| basket.context.shows_drama(drama, *surface, now))
        });
        let roster = drama.ok_or_else(|| Problem::not_found("drama"))?.roster();
        let mut episodes =
            self.catalog.list_fields_of(roster.iter().map(|entry| &entry.id).collect()).await?;
        episodes.sort_by_key(|episode| episode.content.episode_number);
        let authors = Vec::from_iter(episodes.iter().flat_map(|one| &one.content.author_id));
        basket.context.creators = self.creators.current(authors, None).await?;
        let ids: Vec<VideoId> = episodes.iter().map(|episode| episode.id.clone()).collect();
        let mut former_scopes = self.wallets.ledger.scopes_holding(&wallet.user_id, &ids).await?;
        former_scopes.extend(episodes.iter().flat_map(|episode| episode.former_scopes.clone()));
        former_scopes.retain(|scope| *scope != basket.scope);
        basket.owned_elsewhere =
            self.wallets.ledger.unlocked_in(&wallet.user_id, &former_scopes).await?;
        for episode in &episodes {
            basket.add(episode, wallet, now);
        }
        Ok(basket)
    }

    /// Returns what the viewer has unlocked in the scopes that this video has moved out of.
    async fn owned_elsewhere(
        &self,
        viewer: &UserId,
        video: &Video,
    ) -> Result<BTreeSet<VideoId>, StoreError> {
        let ledger = &self.wallets.ledger;
        let mut scopes = video.former_scopes.clone();
        if video.may_have_moved() {
            scopes.extend(ledger.scopes_holding(viewer, std::slice::from_ref(&video.id)).await?);
        }
        ledger.unlocked_in(viewer, &scopes).await
    }

    /// Refuses to sell episodes that would be gone before the buyer has had time to watch them.
    async fn check_on_sale(&self, basket: &UnlockBasket) -> Result<(), Problem> {
        if basket.videos.is_empty() {
            return Ok(());
        }
        let offline_at = basket.context.dramas.values().find_map(|drama| drama.details.offline_at);
        let Some(offline_at) = offline_at else { return Ok(()) };
        let settings = self.settings.recent().await?;
        if settings.unlocks.is_on_sale(offline_at, self.wallets.clock.now()) {
            return Ok(());
        }
        let offline_at = offline_at.to_rfc3339_opts(SecondsFormat::Secs, true);
        let detail = format!("This drama goes offline at {offline_at}, so it is no longer sold.");
        Err(Problem::new(ErrorCode::SaleEnded, detail))
    }

    async fn buy(
        &self,
        mut attempt: WalletAttempt,
        basket: UnlockBasket,
        expected: Coins,
        reference: &str,
    ) -> Result<Attempt<Json<UnlockResponse>>, Problem> {
        self.check_on_sale(&basket).await?;
        let funnel_event = basket.funnel_event(&attempt.account.id);
        let UnlockBasket { scope, mut owned, videos, price, .. } = basket;
        if !videos.is_empty() {
            if price != expected {
                return Err(Problem::new(
                    ErrorCode::PriceChanged,
                    format!("The price is {} coins, not {}.", price.0, expected.0),
                ));
            }
            let unlocks = owned.get_or_insert_with(|| Unlocks::new(scope));
            if !unlocks.has_room_for(videos.len()) {
                let detail =
                    format!("A viewer can unlock at most {MAX_UNLOCKS} episodes of a drama.");
                return Err(Problem::new(ErrorCode::LimitReached, detail));
            }
            let paid_before = attempt.wallet.balances().get(LedgerAccount::Paid);
            attempt.wallet.spend(price, reference, self.wallets.clock.now())?;
            let paid_after = attempt.wallet.balances().get(LedgerAccount::Paid);
            let paid = Coins(paid_before.abs_diff(paid_after));
            unlocks.add_purchase(videos, paid);
        }
        let unlocked = UnlockResponse { coins_spent: price, coins: attempt.wallet.coins() };
        let mut changes = Changes::of(&owned);
        if let Some(event) = funnel_event {
            changes = changes.with_event(event);
        }
        let changes = self.wallets.stage(attempt, changes, &unlocked);
        if !self.outbox.commit(changes).await? {
            return Ok(Attempt::Retry);
        }
        Metric::Unlocks.count();
        Ok(Attempt::Done(Json(unlocked)))
    }
}
