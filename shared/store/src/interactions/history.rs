//! Each viewer's watch history.

use matinee_domain::{
    UserId, VideoId,
    interactions::history::{History, Watch},
};

use crate::{
    Documents, Draft, PageRequest, Paged, Readable, Result,
    documents::{Document, IndexList, SortOrder, sortable_time},
    dynamo::{Consistency, Key},
    interactions::reactions::viewer_key,
    schema::{ActivityTable, LIST_A, LIST_B},
};

pub type Watches<A> = Documents<Watch, A>;
pub type Histories<A> = Documents<History, A>;

fn watched(viewer: &UserId) -> IndexList {
    IndexList::new(&LIST_A, format!("HISTORY#{viewer}"))
}

fn unfinished(viewer: &UserId) -> IndexList {
    IndexList::new(&LIST_B, format!("UNFINISHED#{viewer}"))
}

impl Document for Watch {
    type Table = ActivityTable;
    type Id<'a> = (&'a UserId, &'a VideoId);
    const KIND: &'static str = "watch";

    fn key((viewer, video): Self::Id<'_>) -> Key {
        viewer_key(viewer, "WATCH#").with_suffix(video)
    }

    fn index_entries(&self) -> Vec<(IndexList, String)> {
        let place = format!("{}#{}", sortable_time(self.watched_at), self.video_id);
        let unfinished = self.can_be_continued().then(|| unfinished(&self.viewer_id));
        let lists = [watched(&self.viewer_id)].into_iter().chain(unfinished);
        lists.map(|list| (list, place.clone())).collect()
    }
}

impl Document for History {
    type Table = ActivityTable;
    type Id<'a> = &'a UserId;
    const KIND: &'static str = "history";

    fn key(viewer: &UserId) -> Key {
        viewer_key(viewer, "HISTORY")
    }
}

impl<A: Readable> Watches<A> {
    /// One draft for each video, in order. The videos differ.
    pub async fn load_each(
        &self,
        viewer: &UserId,
        videos: &[&VideoId],
    ) -> Result<Vec<Draft<Watch, A>>> {
        let keys = videos.iter().map(|video| Watch::key((viewer, video))).collect();
        self.load_many(keys, Consistency::Strong).await
    }

    /// Those of the videos, which differ, that are in the viewer's history.
    pub async fn watched_among(&self, viewer: &UserId, videos: &[VideoId]) -> Result<Vec<VideoId>> {
        let keys = videos.iter().map(|video| Watch::key((viewer, video))).collect();
        Ok(self
            .get_many(keys, Consistency::Eventual)
            .await?
            .into_iter()
            .map(|watch| watch.video_id)
            .collect())
    }

    pub async fn latest(
        &self,
        viewer: &UserId,
        page_request: &PageRequest,
    ) -> Result<Paged<Watch>> {
        self.list(watched(viewer), SortOrder::Descending, page_request).await
    }

    pub async fn latest_unfinished(
        &self,
        viewer: &UserId,
        page_request: &PageRequest,
    ) -> Result<Paged<Watch>> {
        self.list(unfinished(viewer), SortOrder::Descending, page_request).await
    }

    pub async fn all_of(
        &self,
        viewer: &UserId,
        page_request: &PageRequest,
    ) -> Result<Paged<Draft<Watch, A>>> {
        self.range(viewer_key(viewer, "WATCH#"), SortOrder::Ascending, page_request).await
    }
}
