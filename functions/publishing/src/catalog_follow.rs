//! `catalog-follow`: reads the catalogue's log of changes, to announce new episodes and to have
//! what was taken down purged.
//!
//! It compares each item with what it last knew of it, so reading a change twice does nothing.

use std::{collections::BTreeSet, sync::Arc};

use chrono::TimeDelta;
use matinee_base::{Clock, handles};
use matinee_domain::{
    DramaId, VideoId,
    catalog::{
        drama::Drama,
        video::{VideoStatus, media_folder},
    },
    event::Event,
    publishing::webhook::{Announcement, AnnouncementData, AnnouncementType, NewEpisode},
};
use matinee_runtime::{Failure, Function};
use matinee_store::{
    Changes, PageRequest, Read, Result, StoreError, Write,
    catalog::{Catalog, CatalogChange, ChangeLogWatermark, Dramas, SortIndexes},
    outbox::Outbox,
    publishing::{
        AnnouncedDrama, AnnouncedDramas, ChangeLogCursor, ChangeLogCursors, Takedown, Takedowns,
    },
    sqs::topic,
};
use serde::Serialize;

pub fn function() -> Function {
    Function::job("catalog-follow", 1, run).timeout_seconds(55)
}

const PAGE_LEN: usize = 200;
const MAX_PAGES: usize = 50;
/// So that importing an old catalogue sends no push messages.
const NEWS_FOR: TimeDelta = TimeDelta::days(1);

handles! {
    struct Follower {
        clock: Clock,
        sort_indexes: SortIndexes,
        catalog: Catalog<Read>,
        dramas: Dramas<Read>,
        bookmarks: ChangeLogCursors<Write>,
        releases: AnnouncedDramas<Write>,
        purges: Takedowns<Write>,
        announcements: Outbox<topic::Announcements>,
        purger: Outbox<topic::Purges>,
    }
}

#[derive(Serialize)]
struct Report {
    changes: usize,
}

async fn run(follower: Arc<Follower>) -> Result<Report, Failure> {
    follower.follow_dramas(follower.releases.due(follower.clock.now(), PAGE_LEN).await?).await?;
    let settled = ChangeLogWatermark::now();
    let after = follower.bookmarks.get(()).await?.map(|bookmark| bookmark.place);
    let (mut page_request, mut changes) = (PageRequest { after, limit: PAGE_LEN }, 0);
    for _ in 0..MAX_PAGES {
        let page = follower.sort_indexes.changes(&page_request).await?;
        page_request.after = page.next.clone();
        let (mut videos, mut dramas) = (BTreeSet::new(), Vec::new());
        for (_, changed) in page.into_items() {
            changes += 1;
            match changed {
                CatalogChange::Video(id) => videos.extend([id]),
                CatalogChange::Drama(id) => dramas.push(id),
            }
        }
        follower.follow_videos(Vec::from_iter(videos)).await?;
        follower.follow_dramas(dramas).await?;
        let mut bookmark = follower.bookmarks.load(()).await?;
        *bookmark = Some(ChangeLogCursor { place: settled.bookmark(&page_request) });
        bookmark.save().await?;
        if page_request.after.is_none() {
            break;
        }
    }
    Ok(Report { changes })
}

impl Follower {
    async fn follow_videos(&self, ids: Vec<VideoId>) -> Result<()> {
        let mut videos = self.catalog.videos(&ids).await?;
        videos.retain(|video| {
            let has_our_cover = video
                .content
                .cover_url
                .as_ref()
                .is_some_and(|url| url.contains(&media_folder(&video.id)));
            has_our_cover || video.hosted != Default::default()
        });
        let dramas = self
            .dramas
            .each(videos.iter().filter_map(|video| video.listing.drama_id.as_ref()).collect())
            .await?;
        let purges = self.purges.each(videos.iter().map(|video| &video.id).collect()).await?;
        for (video, mut purge) in std::iter::zip(videos, purges) {
            let drama =
                dramas.iter().find(|drama| Some(&drama.id) == video.listing.drama_id.as_ref());
            let is_down =
                video.listing.status == VideoStatus::Removed || drama.is_some_and(is_removed);
            if is_down != purge.is_some() {
                *purge = is_down.then(|| Takedown { at: self.clock.now() });
                let changes =
                    Changes::of(&purge).with_event(Event::PurgeDue { video_id: video.id });
                self.purger.commit(changes).await?.then_some(()).ok_or(StoreError::Contended)?;
            }
        }
        Ok(())
    }

    async fn follow_dramas(&self, ids: Vec<DramaId>) -> Result<()> {
        for drama in self.dramas.each(Vec::from_iter(&ids)).await? {
            self.follow_drama(drama).await?;
        }
        Ok(())
    }

    async fn follow_drama(&self, drama: Drama) -> Result<()> {
        let (mut draft, now) = (self.releases.load(&drama.id).await?, self.clock.now());
        let known = draft.get_or_insert_with(|| AnnouncedDrama {
            drama_id: drama.id.clone(),
            numbers: BTreeSet::new(),
            is_removed: false,
            due_at: None,
        });
        if known.is_removed != is_removed(&drama) {
            self.follow_videos(drama.roster().iter().map(|slot| slot.id.clone()).collect()).await?;
        }
        (known.is_removed, known.due_at) =
            (is_removed(&drama), drama.details.online_at.filter(|at| *at > now));
        let fresh = drama
            .released(now)
            .filter(|(slot, since)| known.numbers.insert(slot.number) && now - *since < NEWS_FOR);
        let episodes = Vec::from_iter(
            fresh.map(|(slot, _)| NewEpisode { id: slot.id.clone(), number: slot.number }),
        );

        known.forget_unused_numbers(&drama.roster().iter().map(|slot| slot.number).collect());

        let mut changes = Changes::of(&draft);
        if !episodes.is_empty() {
            let news = AnnouncementData::Episodes {
                drama_id: drama.id,
                title: drama.details.title,
                episodes,
            };
            changes = changes.with_event(Announcement::event(
                AnnouncementType::EpisodesReleased,
                news,
                now,
            ));
        }
        self.announcements.commit(changes).await?.then_some(()).ok_or(StoreError::Contended)
    }
}

fn is_removed(drama: &Drama) -> bool {
    drama.details.status == VideoStatus::Removed
}
