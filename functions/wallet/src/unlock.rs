//! `unlock`: coins buy a video, or the rest of a drama, for good.
//!
//! Each takes three round trips: what the request names, what that leads to, and one transaction.

mod revocation;

use std::{collections::BTreeSet, sync::Arc};

use chrono::SecondsFormat;
use matinee_base::{handles, metrics::Metric};
use matinee_domain::{
    Coins, DramaId, UserId, VideoId,
    catalog::{
        drama::Drama,
        video::{ShownVideo, Video},
        visibility::{Surface, VisibilityContext},
    },
    event::Event,
    wallet::{
        LedgerAccount, Wallet,
        entitlement::{Entitlement, Unlock, VideoAccess, entitlement},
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
    Changes, Draft, Read, StoreError,
    catalog::{Catalog, Dramas, ModuleSnapshot},
    community::CreatorFilters,
    operations::settings::SettingsStore,
    outbox::Outbox,
    sqs::topic,
};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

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

/// What only a search finds is for sale too. Playing it still takes the search's token.
const SOLD_IN: [Surface; 2] = [Surface::Browse, Surface::Search];

handles! {
    struct UnlockLambda {
        wallets: WalletService,
        catalog: Catalog<Read>,
        dramas: Dramas<Read>,
        modules: ModuleSnapshot,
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
    /// 0 if the viewer could play it already.
    coins_spent: Coins,
    /// What is left to spend.
    coins: i64,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct DramaUnlockQuote {
    /// The episodes that are out, cost coins, and are locked for this viewer.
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
    State(shop): State<Arc<UnlockLambda>>,
    Viewer(viewer): Viewer,
    Id(id): Id<VideoId>,
    key: IdempotencyKey,
    Body(UnlockRequest { expected_coins }): Body<UnlockRequest>,
) -> Reply<UnlockResponse> {
    let once = IdempotentRequest::required(key, ("unlock video", &id, expected_coins))?;
    until_saved(|| async {
        let (visit, video, modules) = futures::join!(
            shop.wallets.receive(&viewer, &once),
            shop.catalog.video(&id),
            shop.modules.recent()
        );
        let visit = visit?;
        if let Some(first) = visit.first_outcome()? {
            return Ok(Some(first));
        }
        let video = video?.ok_or_else(|| Problem::not_found("video"))?;
        let drama = async {
            let Some(id) = &video.listing.drama_id else { return Ok(None) };
            shop.dramas.get(id).await
        };
        let scope = Unlocks::scope_of(&id, &video.listing);
        let creators = shop.creators.current(Vec::from_iter(&video.content.author_id), None);
        let (drama, owned, owned_elsewhere, creators) = futures::try_join!(
            drama,
            shop.wallets.ledger.unlocks.load((&viewer, &scope)),
            shop.owned_elsewhere(&viewer, &video),
            creators
        )?;

        let mut basket = Basket::new(
            VisibilityContext { modules: modules?, creators, ..VisibilityContext::default() },
            drama,
            scope,
            owned,
        );
        basket.owned_elsewhere = owned_elsewhere;
        match basket.add(&video.into(), &visit.purse, shop.wallets.clock.now()) {
            None => Err(Problem::not_found("video")),
            Some(Entitlement::Locked(Unlock { coin_price: None, .. })) => Err(Problem::new(
                ErrorCode::NotForCoins,
                "This video is for VIPs, and coins do not unlock it.",
            )),
            Some(_) => shop.buy(visit, basket, expected_coins, id.as_str()).await,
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
    State(shop): State<Arc<UnlockLambda>>,
    Viewer(viewer): Viewer,
    Id(id): Id<DramaId>,
) -> Reply<DramaUnlockQuote> {
    let (wallet, basket) =
        futures::try_join!(shop.wallets.ledger.wallet(&viewer), shop.empty_basket(&viewer, &id))?;
    let basket = shop.fill(basket, &id, &wallet).await?;
    shop.check_on_sale(&basket).await?;
    let video_ids = basket.videos.into_iter().map(|(id, _)| id).collect();
    Ok(Json(DramaUnlockQuote { video_ids, expected_coins: basket.price }))
}

/// Unlock the rest of a drama with coins
///
/// That is the episodes which are out. Later ones are bought when they come.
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
    State(shop): State<Arc<UnlockLambda>>,
    Viewer(viewer): Viewer,
    Id(id): Id<DramaId>,
    key: IdempotencyKey,
    Body(UnlockRequest { expected_coins }): Body<UnlockRequest>,
) -> Reply<UnlockResponse> {
    let once = IdempotentRequest::required(key, ("unlock drama", &id, expected_coins))?;
    until_saved(|| async {
        let (visit, basket) =
            futures::join!(shop.wallets.receive(&viewer, &once), shop.empty_basket(&viewer, &id));
        let visit = visit?;
        if let Some(first) = visit.first_outcome()? {
            return Ok(Some(first));
        }
        let basket = shop.fill(basket?, &id, &visit.purse).await?;
        shop.buy(visit, basket, expected_coins, id.as_str()).await
    })
    .await
}

/// What a viewer is about to pay for.
struct Basket {
    context: VisibilityContext,
    scope: String,
    owned: Draft<Unlocks>,
    /// What the viewer unlocked in the scopes that these videos have moved out of.
    owned_elsewhere: BTreeSet<VideoId>,
    /// Each video, with its price.
    videos: Vec<(VideoId, Coins)>,
    price: Coins,
}

impl Basket {
    fn new(
        mut context: VisibilityContext,
        drama: Option<Drama>,
        scope: String,
        owned: Draft<Unlocks>,
    ) -> Self {
        context.dramas.extend(drama.map(|drama| (drama.id.clone(), drama.into())));
        Self {
            context,
            scope,
            owned,
            owned_elsewhere: BTreeSet::new(),
            videos: Vec::new(),
            price: Coins(0),
        }
    }

    /// For the drama's funnel.
    fn news(&self, viewer: &UserId) -> Option<Event> {
        let drama = self.context.dramas.values().next().filter(|_| !self.videos.is_empty())?;
        let numbers = drama
            .roster()
            .iter()
            .filter(|slot| self.videos.iter().any(|(id, _)| *id == slot.id))
            .map(|slot| slot.number)
            .collect();
        Some(Event::EpisodesUnlocked {
            viewer_id: viewer.clone(),
            drama_id: drama.id.clone(),
            numbers,
        })
    }

    /// Takes the video if coins would unlock it, so nobody pays for what they can play. `None` if
    /// it is not to be seen.
    fn add(
        &mut self,
        video: &ShownVideo,
        wallet: &Wallet,
        now: chrono::DateTime<chrono::Utc>,
    ) -> Option<Entitlement> {
        let ShownVideo { id, listing, content, .. } = video;
        SOLD_IN.iter().find(|surface| self.context.shows_video(video, **surface, now))?;
        let standing = VideoAccess {
            viewer: Some(&wallet.user_id),
            is_vip: wallet.vip.until(now).is_some(),
            has_unlocked: self.owned_elsewhere.contains(id)
                || self.owned.iter().any(|owned| owned.videos.contains(id)),
            ..VideoAccess::default()
        };
        let entitlement = entitlement(
            listing.kind,
            content,
            self.context.drama_of(listing).map(|drama| &drama.details),
            standing,
        );
        if let Entitlement::Locked(Unlock { coin_price: Some(price), .. }) = entitlement {
            self.videos.push((id.clone(), price));
            self.price.0 = self.price.0.saturating_add(price.0);
        }
        Some(entitlement)
    }
}

impl UnlockLambda {
    async fn empty_basket(&self, viewer: &UserId, id: &DramaId) -> Result<Basket, StoreError> {
        let scope = Unlocks::scope_of_drama(id);
        let (drama, modules, owned) = futures::try_join!(
            self.dramas.get(id),
            self.modules.recent(),
            self.wallets.ledger.unlocks.load((viewer, &scope))
        )?;
        Ok(Basket::new(
            VisibilityContext { modules, ..VisibilityContext::default() },
            drama,
            scope,
            owned,
        ))
    }

    async fn fill(
        &self,
        mut basket: Basket,
        id: &DramaId,
        wallet: &Wallet,
    ) -> Result<Basket, Problem> {
        let now = self.wallets.clock.now();
        let drama = basket.context.dramas.get(id).filter(|drama| {
            SOLD_IN.iter().any(|surface| basket.context.shows_drama(drama, *surface, now))
        });
        let roster = drama.ok_or_else(|| Problem::not_found("drama"))?.roster();
        let mut episodes = self.catalog.shown(roster.iter().map(|slot| &slot.id).collect()).await?;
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

    /// What the viewer has unlocked in the scopes that this video has moved out of.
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
    async fn check_on_sale(&self, basket: &Basket) -> Result<(), Problem> {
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
        mut visit: WalletAttempt,
        basket: Basket,
        expected: Coins,
        what: &str,
    ) -> Result<Option<Json<UnlockResponse>>, Problem> {
        self.check_on_sale(&basket).await?;
        let news = basket.news(&visit.account.id);
        let Basket { scope, mut owned, videos, price, .. } = basket;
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
            let paid_before = visit.purse.balances().get(LedgerAccount::Paid);
            visit.purse.spend(price, what, self.wallets.clock.now())?;
            let paid_after = visit.purse.balances().get(LedgerAccount::Paid);
            let paid = Coins(paid_before.abs_diff(paid_after));
            unlocks.add_purchase(videos, paid);
        }
        let unlocked = UnlockResponse { coins_spent: price, coins: visit.purse.coins() };
        let changes = self.wallets.stage(
            visit,
            news.into_iter().fold(Changes::of(&owned), Changes::publishing),
            &unlocked,
        );
        Ok(self
            .outbox
            .commit(changes)
            .await?
            .then_some(Json(unlocked))
            .inspect(|_| Metric::Unlocks.count()))
    }
}
