//! `drama-lists`: the featured stream, and browsing by category, tag and actor.

use std::sync::Arc;

use matinee_app::cards::{Card, Cards};
use matinee_domain::{
    ActorId, CategoryId, Invalid,
    drama::{Category, Facet, MediaType, TagHeat},
    visibility::Scene,
};
use matinee_runtime::{
    Function,
    http::{List, OlderPaging, Paging, Query, Reply, Routes, State, Viewer, routes},
};
use matinee_store::{
    Paged, Read, Span,
    catalog::{CategoryTree, HotTags, Orders},
    handles,
};
use serde::Deserialize;
use utoipa::IntoParams;

use crate::drama_view::{DramaShelves, DramaView};

pub fn function() -> Function {
    let routes = Routes::new()
        .routes(routes!(list_featured))
        .routes(routes!(list_featured_by_older_path))
        .routes(routes!(list_dramas))
        .routes(routes!(list_categories))
        .routes(routes!(list_tags));
    Function::endpoint("drama-lists", routes).memory_mb(1024)
}

handles! {
    struct DramaLists {
        orders: Orders,
        dramas: DramaShelves,
        cards: Cards,
        categories: CategoryTree<Read>,
        tags: HotTags<Read>,
    }
}

/// List each drama's trailer or first episode, the latest published first
#[utoipa::path(
    get, path = "/v1/dramas/featured", tag = "Dramas", security((), ("viewer" = [])),
    params(Paging), responses((status = 200, body = List<Card>)),
)]
async fn list_featured(
    State(lists): State<Arc<DramaLists>>,
    viewer: Option<Viewer>,
    Query(paging): Query<Paging>,
) -> Reply<List<Card>> {
    lists.featured(viewer, paging, 0).await
}

/// List the featured stream, by an older path
#[utoipa::path(
    get, path = "/api/episodes/featured", tag = "Compatibility", security((), ("viewer" = [])),
    params(Paging, OlderPaging), responses((status = 200, body = List<Card>)),
)]
async fn list_featured_by_older_path(
    State(lists): State<Arc<DramaLists>>,
    viewer: Option<Viewer>,
    Query(paging): Query<Paging>,
    Query(older): Query<OlderPaging>,
) -> Reply<List<Card>> {
    let (paging, skip) = older.over(paging)?;
    lists.featured(viewer, paging, skip).await
}

/// At most one of these.
#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
struct Facets {
    #[param(inline)]
    media_type: Option<MediaType>,
    /// With the categories under it.
    category_id: Option<CategoryId>,
    tag: Option<String>,
    actor_id: Option<ActorId>,
}

/// List dramas, the latest published first
///
/// All of them, or those of one media type, category, tag or actor.
#[utoipa::path(
    get, path = "/v1/dramas", tag = "Dramas", security((), ("viewer" = [])),
    params(Facets, Paging), responses((status = 200, body = List<DramaView>)),
)]
async fn list_dramas(
    State(lists): State<Arc<DramaLists>>,
    viewer: Option<Viewer>,
    Query(Facets { media_type, category_id, tag, actor_id }): Query<Facets>,
    Query(paging): Query<Paging>,
) -> Reply<List<DramaView>> {
    let mut invalid = Invalid::default();
    tag.iter().for_each(|tag| invalid.check_line("tag", tag, Facet::MAX_TAG_CHARS));
    let given = [
        media_type.map(Facet::MediaType),
        category_id.map(Facet::Category),
        tag.map(Facet::Tag),
        actor_id.map(Facet::Actor),
    ];
    let given = Vec::from_iter(given.into_iter().flatten());
    if given.len() > 1 {
        invalid.add("query", "takes only one of mediaType, categoryId, tag and actorId");
    }
    let pager = invalid.or(paging)?.of(format!("dramas/{given:?}"))?;
    let viewer = viewer.as_ref().map(|Viewer(id)| id);
    let page = lists
        .dramas
        .browse(viewer, pager.span.clone(), |span| lists.orders.dramas(given.first(), span));
    Ok(pager.reply(page.await?))
}

/// List the categories, each with its parent
#[utoipa::path(
    get, path = "/v1/categories", tag = "Dramas", security(()),
    responses((status = 200, body = List<Category>)),
)]
async fn list_categories(State(lists): State<Arc<DramaLists>>) -> Reply<List<Category>> {
    Ok(List::whole(lists.categories.get(()).await?.unwrap_or_default().in_order()))
}

/// List the dramas' tags, the hottest first
///
/// They are counted every ten minutes.
#[utoipa::path(
    get, path = "/v1/tags", tag = "Dramas", security(()),
    params(Paging), responses((status = 200, body = List<TagHeat>)),
)]
async fn list_tags(
    State(lists): State<Arc<DramaLists>>,
    Query(paging): Query<Paging>,
) -> Reply<List<TagHeat>> {
    let (pager, tags) =
        (paging.of("tags".to_owned())?, lists.tags.get(()).await?.unwrap_or_default());
    Ok(pager.reply(Paged::in_order(tags.0, |tag| tag.name.clone(), &pager.span)))
}

impl DramaLists {
    async fn featured(
        &self,
        viewer: Option<Viewer>,
        paging: Paging,
        skip: usize,
    ) -> Reply<List<Card>> {
        let (pager, now) = (paging.of("featured".to_owned())?, self.dramas.clock.now());
        let leads = |span| async move {
            let dramas = self.dramas.shown(self.orders.dramas(None, span).await?).await?;
            Ok(dramas.filter_map(|drama| drama.lead_at(now).cloned()))
        };
        let span = Span { limit: skip + pager.span.limit, ..pager.span.clone() };
        let page = self
            .cards
            .browse(viewer.as_ref().map(|Viewer(id)| id), Scene::Browse, span, leads)
            .await?;
        Ok(pager.reply(page.cut(skip, pager.span.limit)))
    }
}
