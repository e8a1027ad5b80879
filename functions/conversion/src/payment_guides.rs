//! `payment-guides`: the prompt that a scene shows a viewer, and the app's word that it did.

use std::sync::Arc;

use matinee_app::cards::{Card, Cards, VideoBatch};
use matinee_base::{Clock, handles};
use matinee_domain::{
    Day, Invalid, ProductId, PromotionId, UserId,
    catalog::{video::Access, visibility::Surface},
    conversion::{Guide, Impressions, Promotion, SceneName},
    wallet::{entitlement::terms, tier::Tier},
};
use matinee_runtime::{
    Function,
    http::{
        Body, Json, Path, Problem, Reply, Routes, SessionCheck, State, Viewer, routes, until_saved,
    },
};
use matinee_store::{
    Changes, PageRequest, Paged, Read, StoreError, Write,
    accounts::Accounts,
    catalog::SortIndexes,
    conversion::{ImpressionRecords, LivePromotions},
    operations::settings::SettingsStore,
    wallet::Ledger,
};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub fn function() -> Function {
    Function::endpoint_with(
        "payment-guides",
        Routes::new().routes(routes!(get_guide)).routes(routes!(record_impression)),
        SessionCheck::Never,
    )
}

handles! {
    struct PaymentGuides {
        clock: Clock,
        settings: SettingsStore<Read>,
        guides: LivePromotions<Guide>,
        accounts: Accounts<Read>,
        ledger: Ledger<Read>,
        impressions: ImpressionRecords<Write>,
        sort_indexes: SortIndexes,
        cards: Cards,
    }
}

#[derive(Deserialize)]
pub(crate) struct InScene {
    pub scene: SceneName,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = PaymentGuide)]
struct PaymentGuide {
    show: bool,
    tier: Tier,
    /// `null` if no guide fits. A guide that fits is named even while it is hidden.
    #[schema(required)]
    config_id: Option<PromotionId>,
    #[schema(required)]
    content_version: Option<String>,
    title: String,
    text: String,
    button_text: String,
    image_url: Option<String>,
    product_id: Option<ProductId>,
    /// In `VIP_CONTENT_UPDATE`, the newest VIP videos.
    videos: Vec<Card>,
}

/// Ask whether a scene has a prompt for the viewer
///
/// Without a token, the viewer is new and unpaid, and has seen nothing.
#[utoipa::path(
    get, path = "/v1/payment-guides/{scene}", tag = "Conversion", security((), ("viewer" = [])),
    params(("scene" = SceneName, Path)), responses((status = 200, body = PaymentGuide)),
)]
async fn get_guide(
    State(guides): State<Arc<PaymentGuides>>,
    viewer: Option<Viewer>,
    Path(InScene { scene }): Path<InScene>,
) -> Reply<PaymentGuide> {
    let (viewer, now) = (viewer.as_ref().map(|Viewer(id)| id), guides.clock.now());
    let (all, settings) = futures::try_join!(guides.guides.recent(), guides.settings.recent())?;
    let (tier, free_views) = match viewer {
        Some(viewer) => {
            let (account, wallet) =
                futures::try_join!(guides.accounts.get(viewer), guides.ledger.wallet(viewer))?;
            let total = settings.free_trial.total_watch_count;
            match account {
                Some(account) => {
                    (Tier::of(&account, &wallet, now), account.free_views(&wallet).remaining(total))
                }
                None => (Tier::NewUnpaid, total),
            }
        }
        None => (Tier::NewUnpaid, settings.free_trial.total_watch_count),
    };
    let chosen = Promotion::current(&all, &scene, now)
        .into_iter()
        .find(|one| one.content.tiers.contains(&tier));
    let guide = chosen.map(|chosen| chosen.content.clone()).unwrap_or_default();
    let seen = async {
        let Some((viewer, chosen)) = viewer.zip(chosen) else { return Ok(None) };
        guides.impressions.get((viewer, &chosen.id)).await
    };
    let (videos, seen) = futures::try_join!(guides.videos(viewer, &guide), seen)?;
    let ids = Vec::from_iter(videos.iter().map(|card| &card.id));
    let show = chosen.is_some()
        && guide.shows(&ids, free_views > 0, seen.as_ref(), Day::of(now, settings.time_zone));
    let (config_id, content_version) =
        chosen.map(|chosen| (chosen.id.clone(), guide.content_version(&ids))).unzip();
    let Guide { title, text, button_text, image_url, product_id, .. } = guide;
    Ok(Json(PaymentGuide {
        show,
        tier,
        config_id,
        content_version,
        title,
        text,
        button_text,
        image_url,
        product_id,
        videos,
    }))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Impression {
    config_id: PromotionId,
    content_version: String,
    /// With it, a showing that is reported twice counts once towards a daily cap.
    event_id: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct Recorded {
    /// `false` if the viewer had been shown this version already.
    recorded: bool,
}

/// Say that a prompt was shown
#[utoipa::path(
    post, path = "/v1/payment-guides/{scene}/impressions", tag = "Conversion", security(("viewer" = [])),
    params(("scene" = SceneName, Path)), request_body = Impression, responses((status = 200, body = Recorded)),
)]
async fn record_impression(
    State(guides): State<Arc<PaymentGuides>>,
    Viewer(viewer): Viewer,
    Path(InScene { scene }): Path<InScene>,
    Body(impression): Body<Impression>,
) -> Reply<Recorded> {
    let (Impression { config_id, content_version, event_id }, mut invalid) =
        (impression, Invalid::default());
    invalid.check_line("contentVersion", &content_version, 64);
    invalid.or(())?;
    let (all, settings) = futures::try_join!(guides.guides.recent(), guides.settings.recent())?;
    let guide =
        all.iter().find(|one| one.id == config_id && one.content.scene.as_ref() == Some(&scene));
    let guide = &guide.ok_or_else(|| Problem::not_found("guide in this scene"))?.content;
    until_saved(|| async {
        let (actor, mut draft) = futures::try_join!(
            guides.accounts.load_active(&viewer),
            guides.impressions.load((&viewer, &config_id))
        )?;
        let seen = draft.get_or_insert_with(|| Impressions::new(config_id.clone()));
        let recorded = seen.record(
            guide,
            &content_version,
            event_id.as_deref(),
            Day::of(guides.clock.now(), settings.time_zone),
        );
        Ok(Changes::of(&draft)
            .and(&actor?.guard)
            .commit()
            .await?
            .then_some(Json(Recorded { recorded })))
    })
    .await
}

impl PaymentGuides {
    /// A module that is kept out of the newest, or out of recommendations, is kept out of this too.
    async fn videos(
        &self,
        viewer: Option<&UserId>,
        guide: &Guide,
    ) -> Result<Vec<Card>, StoreError> {
        let Some(limit) = guide.videos_wanted() else { return Ok(Vec::new()) };
        let page = Paged::read_until_full(PageRequest::first(limit), |page_request| async {
            let (page, mut video_batch, now) = (
                self.sort_indexes.vip_videos(page_request).await?,
                VideoBatch::new(viewer),
                self.clock.now(),
            );
            self.cards.load(&mut video_batch, &Vec::from_iter(page.items().cloned())).await?;
            let page = page.filter(|id| {
                video_batch.shows(id, Surface::Latest, now)
                    && video_batch.video(id).is_some_and(|video| {
                        let drama = video_batch
                            .context
                            .drama_of(&video.listing)
                            .map(|drama| &drama.details);
                        let modules = [
                            video.listing.module_id.as_ref(),
                            drama.and_then(|drama| drama.module_id.as_ref()),
                        ];
                        terms(&video.content, drama).0 == Access::Vip
                            && modules
                                .into_iter()
                                .flatten()
                                .all(|id| !guide.excluded_module_ids.contains(id))
                    })
            });
            Ok::<_, StoreError>(
                self.cards
                    .attach_cards(video_batch, Surface::Recommended, page, |id| id)
                    .await?
                    .map(|(_, card)| card),
            )
        });
        Ok(page.await?.into_items())
    }
}
