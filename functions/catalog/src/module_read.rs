//! `module-read`: the home page: its modules, their lists, and the newest of everything.

use std::sync::Arc;

use matinee_app::cards::{Card, Cards};
use matinee_base::{handles, unique_id};
use matinee_domain::{
    DramaId, Fingerprint, ModuleId, VideoId,
    catalog::{
        module::{CuratedPick, Module, Sort, SortRule},
        visibility::Surface,
    },
};
use matinee_runtime::{
    Function,
    http::{Id, List, Pager, Paging, Problem, Query, Reply, Routes, State, Viewer, routes},
};
use matinee_store::{
    PageRequest, Paged, StoreError,
    catalog::{ModuleOrder, SortIndexes},
};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::drama_view::{DramaShelves, DramaView};

pub fn function() -> Function {
    let routes = Routes::new()
        .routes(routes!(list_modules))
        .routes(routes!(list_module_videos))
        .routes(routes!(list_module_dramas))
        .routes(routes!(list_latest));
    Function::endpoint("module-read", routes).memory_mb(1024)
}

handles! {
    struct Home {
        sort_indexes: SortIndexes,
        dramas: DramaShelves,
        cards: Cards,
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Section {
    id: ModuleId,
    title: String,
    /// The orders to offer. The first is the default.
    sort_rules: Vec<SortRule>,
    random_candidate_n: usize,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Sorting {
    /// The module's first rule, unless given.
    #[param(inline)]
    sort: Option<Sort>,
    /// For `RANDOM_TOP_N`. The same seed gives the same order, and none a new one.
    #[serde(alias = "refreshToken")]
    seed: Option<String>,
}

/// List the active modules, in the home page's order
#[utoipa::path(
    get, path = "/v1/modules", tag = "Browsing", security(()),
    responses((status = 200, body = List<Section>)),
)]
async fn list_modules(State(home): State<Arc<Home>>) -> Reply<List<Section>> {
    let modules = home.dramas.visibility_loader.modules.recent().await?;
    Ok(List::single_page(modules.active(home.dramas.clock.now()).into_iter().map(
        |Module { id, details, .. }| Section {
            id: id.clone(),
            title: details.title.clone(),
            sort_rules: details.sort_rules.clone(),
            random_candidate_n: details.random_candidate_n,
        },
    )))
}

/// List a module's videos
///
/// In `CURATED`, a drama is there by its trailer or first episode.
#[utoipa::path(
    get, path = "/v1/modules/{id}/videos", tag = "Browsing", security((), ("viewer" = [])),
    params(("id" = ModuleId, Path), Sorting, Paging), responses((status = 200, body = List<Card>)),
)]
async fn list_module_videos(
    State(home): State<Arc<Home>>,
    viewer: Option<Viewer>,
    Id(id): Id<ModuleId>,
    Query(sorting): Query<Sorting>,
    Query(paging): Query<Paging>,
) -> Reply<List<Card>> {
    let ask = home.ask("videos", &id, sorting, paging).await?;
    let ids = |page_request| async {
        match ask.order() {
            Some(order) => home.sort_indexes.module_videos(&id, order, page_request).await,
            None => home.curated_videos(&ask.module, page_request).await,
        }
    };
    let viewer = viewer.as_ref().map(|Viewer(id)| id);
    let page = home.cards.browse(viewer, Surface::Browse, ask.page_request(), ids).await?;
    Ok(ask.pager.reply(ask.finish(page, |card| card.id.as_str())))
}

/// List a module's dramas
#[utoipa::path(
    get, path = "/v1/modules/{id}/dramas", tag = "Browsing", security((), ("viewer" = [])),
    params(("id" = ModuleId, Path), Sorting, Paging), responses((status = 200, body = List<DramaView>)),
)]
async fn list_module_dramas(
    State(home): State<Arc<Home>>,
    viewer: Option<Viewer>,
    Id(id): Id<ModuleId>,
    Query(sorting): Query<Sorting>,
    Query(paging): Query<Paging>,
) -> Reply<List<DramaView>> {
    let ask = home.ask("dramas", &id, sorting, paging).await?;
    let ids = |page_request: PageRequest| async {
        let page_request = page_request;
        match ask.order() {
            Some(order) => home.sort_indexes.module_dramas(&id, order, page_request).await,
            None => Ok(dramas_among(&curated(&ask.module, &page_request))),
        }
    };
    let viewer = viewer.as_ref().map(|Viewer(id)| id);
    let page = home.dramas.browse(viewer, ask.page_request(), ids).await?;
    Ok(ask.pager.reply(ask.finish(page, |drama| drama.id.as_str())))
}

/// List the newest videos and dramas
///
/// A drama is there once, by its trailer or first episode, as of its `latestPublishedAt`.
#[utoipa::path(
    get, path = "/v1/latest", tag = "Browsing", security((), ("viewer" = [])),
    params(Paging), responses((status = 200, body = List<Card>)),
)]
async fn list_latest(
    State(home): State<Arc<Home>>,
    viewer: Option<Viewer>,
    Query(paging): Query<Paging>,
) -> Reply<List<Card>> {
    let (pager, viewer) = (paging.of("latest".to_owned())?, viewer.as_ref().map(|Viewer(id)| id));
    let page =
        home.cards.browse(viewer, Surface::Latest, pager.page_request.clone(), |page_request| {
            home.sort_indexes.newest(page_request)
        });
    Ok(pager.reply(page.await?))
}

fn dramas_among(picks: &Paged<CuratedPick>) -> Paged<DramaId> {
    picks.clone().filter_map(|pick| if let CuratedPick::Drama(id) = pick { Some(id) } else { None })
}

/// One request for one of a module's lists.
struct Ask {
    module: Module,
    sort: Sort,
    seed: Option<String>,
    pager: Pager,
}

impl Ask {
    /// The stored list to read; `None` for the curated one.
    fn order(&self) -> Option<ModuleOrder> {
        match self.sort {
            Sort::Latest => Some(ModuleOrder::Latest),
            Sort::Hot | Sort::RandomTopN => Some(ModuleOrder::Hot),
            Sort::Pinned => Some(ModuleOrder::Pinned),
            Sort::Curated => None,
        }
    }

    fn page_request(&self) -> PageRequest {
        match self.sort {
            Sort::RandomTopN => PageRequest::first(self.module.details.random_candidate_n),
            _ => self.pager.page_request.clone(),
        }
    }

    /// Shuffles by a hash of the seed and each id, so a change among the hottest moves no other.
    /// The seed's own hash begins each place, and so travels in the cursor.
    fn finish<T>(&self, page: Paged<T>, id_of: fn(&T) -> &str) -> Paged<T> {
        if self.sort != Sort::RandomTopN {
            return page;
        }
        let hash = |text: &str| format!("{:016x}", Fingerprint::of(text).0);
        let carried =
            self.pager.page_request.after.as_ref().and_then(|after| after.split('#').next());
        let seed = carried
            .map_or_else(|| hash(&self.seed.clone().unwrap_or_else(unique_id)), str::to_owned);
        let placed = page
            .into_items()
            .into_iter()
            .map(|one| (format!("{seed}#{}", hash(&format!("{seed}{}", id_of(&one)))), one));
        Paged::from_unsorted(placed.collect(), &self.pager.page_request)
    }
}

impl Home {
    async fn ask(
        &self,
        of: &str,
        id: &ModuleId,
        Sorting { sort, seed }: Sorting,
        paging: Paging,
    ) -> Result<Ask, Problem> {
        let modules = self.dramas.visibility_loader.modules.recent().await?;
        let module = modules.get(id).filter(|module| module.is_active(self.dramas.clock.now()));
        let module = module.ok_or_else(|| Problem::not_found("active module"))?.clone();
        let sort = sort.unwrap_or(module.default_sort());
        Ok(Ask { pager: paging.of(format!("modules/{id}/{of}/{sort:?}"))?, module, sort, seed })
    }

    async fn curated_videos(
        &self,
        module: &Module,
        page_request: PageRequest,
    ) -> Result<Paged<VideoId>, StoreError> {
        let picks = curated(module, &page_request);
        let (dramas, now) =
            (self.dramas.shown(dramas_among(&picks)).await?, self.dramas.clock.now());
        Ok(picks.filter_map(|pick| match pick {
            CuratedPick::Video(id) => Some(id),
            CuratedPick::Drama(id) => {
                dramas.items().find(|drama| drama.id == id)?.lead_video_at(now).cloned()
            }
        }))
    }
}

fn curated(module: &Module, page_request: &PageRequest) -> Paged<CuratedPick> {
    Paged::from_ordered(
        module.details.curated.clone(),
        |pick| serde_json::json!(pick).to_string(),
        page_request,
    )
}
