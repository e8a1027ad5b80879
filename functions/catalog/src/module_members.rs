//! Lists what is in a module, for staff: its curated items, and then the videos and the dramas that
//! name it as their module.

use matinee_base::handles;
use matinee_domain::{
    DramaId, VideoId,
    catalog::{
        module::{CuratedPick, Module},
        placement::Placement,
    },
};
use matinee_store::{
    PageRequest, Paged, Result,
    catalog::{ModuleOrder, SortIndexes},
};
use serde::Serialize;
use utoipa::ToSchema;

use crate::placement_loader::PlacementLoader;

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ModuleMember {
    #[serde(skip_serializing_if = "Option::is_none")]
    video_id: Option<VideoId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    drama_id: Option<DramaId>,
    title: String,
    #[schema(required)]
    cover_url: Option<String>,
    is_curated: bool,
    placements: Vec<Placement>,
}

/// The lists that a module's members come from, in order. A cursor begins with its list's index.
const LISTS: [MemberList; 3] = [MemberList::Curated, MemberList::Videos, MemberList::Dramas];

#[derive(Clone, Copy, PartialEq)]
enum MemberList {
    Curated,
    Videos,
    Dramas,
}

handles! {
    pub struct ModuleMembers {
        sort_indexes: SortIndexes,
        placements: PlacementLoader,
    }
}

impl ModuleMembers {
    pub async fn page(
        &self,
        module: &Module,
        request: &PageRequest,
    ) -> Result<Paged<ModuleMember>> {
        let picks = self.picks(module, request).await?;
        let mut video_ids = Vec::new();
        let mut drama_ids = Vec::new();
        for pick in picks.items() {
            match pick {
                CuratedPick::Video(id) => video_ids.push(id),
                CuratedPick::Drama(id) => drama_ids.push(id),
            }
        }
        let (videos, dramas) = futures::try_join!(
            self.placements.catalog.list_fields_of(video_ids),
            self.placements.dramas.each(drama_ids)
        )?;
        let context = self.placements.load(&videos, &dramas).await?;
        Ok(picks.filter_map(|pick| {
            let is_curated = module.details.curated.contains(&pick);
            match pick {
                CuratedPick::Video(id) => {
                    let video = videos.iter().find(|video| video.id == id)?;
                    Some(ModuleMember {
                        video_id: Some(id),
                        drama_id: None,
                        title: video.content.title.clone(),
                        cover_url: video.content.cover_url.clone(),
                        is_curated,
                        placements: context.of_video(video),
                    })
                }
                CuratedPick::Drama(id) => {
                    let drama = dramas.iter().find(|drama| drama.id == id)?;
                    Some(ModuleMember {
                        video_id: None,
                        drama_id: Some(id),
                        title: drama.details.title.clone(),
                        cover_url: drama.details.cover_url.clone(),
                        is_curated,
                        placements: context.of_drama(drama),
                    })
                }
            }
        }))
    }

    /// Reads on through the lists until the page is full.
    async fn picks(&self, module: &Module, request: &PageRequest) -> Result<Paged<CuratedPick>> {
        let position = request.after.as_deref().and_then(|after| after.split_once('/'));
        let first_list: usize = position.and_then(|(index, _)| index.parse().ok()).unwrap_or(0);
        let mut after = position.map(|(_, key)| key.to_owned()).filter(|key| !key.is_empty());
        let mut picks = Vec::new();
        let mut next = None;
        for (index, list) in LISTS.into_iter().enumerate().skip(first_list) {
            if picks.len() >= request.limit {
                next = Some(format!("{index}/"));
                break;
            }
            let rest = PageRequest { after: after.take(), limit: request.limit - picks.len() };
            let page = self.read(module, list, rest).await?;
            next = page.next.as_ref().map(|key| format!("{index}/{key}"));
            for pick in page.into_items() {
                if list == MemberList::Curated || !module.details.curated.contains(&pick) {
                    picks.push((String::new(), pick));
                }
            }
            if next.is_some() {
                break;
            }
        }
        let mut page = Paged::of(picks, request.limit);
        page.next = next;
        Ok(page)
    }

    async fn read(
        &self,
        module: &Module,
        list: MemberList,
        request: PageRequest,
    ) -> Result<Paged<CuratedPick>> {
        let indexes = &self.sort_indexes;
        match list {
            MemberList::Curated => Ok(curated_page(module, &request)),
            MemberList::Videos => {
                let ids = indexes.module_videos(&module.id, ModuleOrder::Latest, request).await?;
                Ok(ids.map(CuratedPick::Video))
            }
            MemberList::Dramas => {
                let ids = indexes.module_dramas(&module.id, ModuleOrder::Latest, request).await?;
                Ok(ids.map(CuratedPick::Drama))
            }
        }
    }
}

pub fn curated_page(module: &Module, request: &PageRequest) -> Paged<CuratedPick> {
    let name_of = |pick: &CuratedPick| serde_json::json!(pick).to_string();
    Paged::from_ordered(module.details.curated.clone(), name_of, request)
}
