//! Counting events towards trending, as they come or from the log.

use std::collections::{BTreeMap, BTreeSet};

use futures::{StreamExt, TryStreamExt, stream};
use matinee_base::{Clock, handles};
use matinee_domain::{
    VideoId,
    catalog::visibility::VisibilityContext,
    discovery::{behaviour::Behaviour, trending::TrendingItem},
    interactions::totals::Subject,
    settings::Settings,
};
use matinee_store::{
    Read, Result,
    catalog::{Catalog, VisibilityLoader},
    discovery::trending::Trending,
};

pub const PARALLEL_CALLS: usize = 16;

handles! {
    pub struct TrendingCounter {
        pub clock: Clock,
        pub catalog: Catalog<Read>,
        pub visibility_loader: VisibilityLoader,
        pub trending: Trending,
    }
}

/// What a video's events count for, and how long it is.
pub type TrendingItems = BTreeMap<VideoId, (TrendingItem, Option<u64>)>;

impl TrendingCounter {
    /// Of those of the videos that viewers can see.
    pub async fn items(&self, videos: BTreeSet<&VideoId>) -> Result<TrendingItems> {
        let (summaries, mut context) =
            (self.catalog.summaries(Vec::from_iter(videos)).await?, VisibilityContext::default());
        self.visibility_loader
            .extend(&mut context, summaries.values().map(|video| &video.listing).collect())
            .await?;
        let items = summaries.iter().filter_map(|(id, video)| {
            let contender =
                TrendingItem::of(id, video, context.drama_of(&video.listing), self.clock.now())?;
            Some((id.clone(), (contender, video.duration_ms)))
        });
        Ok(items.collect())
    }

    /// Uses only Redis.
    pub async fn count(
        &self,
        events: Vec<&Behaviour>,
        items: &TrendingItems,
        settings: &Settings,
    ) -> Result<()> {
        let mut pairs = BTreeMap::<_, Vec<_>>::new();
        for event in events {
            pairs.entry((&event.video_id, &event.user_id)).or_default().push(event);
        }
        let (mut counts, mut touched) = (Vec::new(), BTreeMap::<&Subject, _>::new());
        for ((video, viewer), events) in &pairs {
            let Some((contender, duration_ms)) = items.get(*video) else { continue };
            counts.push(self.trending.count(
                &contender.subject,
                viewer,
                events,
                *duration_ms,
                settings,
            ));
            touched.insert(&contender.subject, contender);
        }
        stream::iter(counts).buffer_unordered(PARALLEL_CALLS).try_collect::<()>().await?;
        let places = Vec::from_iter(touched.into_iter().map(|(subject, contender)| {
            self.trending.place(subject, Some(contender), &settings.trending)
        }));
        stream::iter(places)
            .buffer_unordered(PARALLEL_CALLS)
            .try_collect::<Vec<_>>()
            .await
            .map(drop)
    }
}
