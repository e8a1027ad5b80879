//! Stores each viewer's votes on comments and danmaku.

use std::collections::HashMap;

use matinee_domain::{
    PostId, UserId, VideoId,
    community::{Post, Vote, VoteChoice},
    interactions::totals::Contribution,
};

use crate::{
    Documents, Draft, PageRequest, Paged, Readable, Result,
    documents::{Document, SortOrder},
    dynamo::{Consistency, Key},
    interactions::reactions::viewer_key,
    schema::CommunityTable,
};

/// At most this many of a viewer's votes are read for one segment of danmaku.
const MAX_SHOWN_PER_SEGMENT: usize = 1_200;

pub type VoteRecords<A> = Documents<Vote, A>;

fn key_prefix(viewer: &UserId, video: &VideoId, segment: Option<u64>) -> Key {
    let segment = segment.map(|segment| segment.to_string()).unwrap_or_default();
    viewer_key(viewer, "VOTE#").with_suffix(format!("{video}#{segment}#"))
}

impl Document for Vote {
    type Table = CommunityTable;
    /// The key does not include the choice, so a new vote replaces the old one.
    type Id<'a> = (&'a UserId, &'a Self);
    const KIND: &'static str = "vote";

    fn key((viewer, vote): Self::Id<'_>) -> Key {
        key_prefix(viewer, &vote.video_id, vote.segment).with_suffix(&vote.post_id)
    }

    fn contribution(&self) -> Contribution {
        self.contribution()
    }
}

fn by_post(votes: impl IntoIterator<Item = Vote>) -> HashMap<PostId, VoteChoice> {
    votes.into_iter().map(|vote| (vote.post_id, vote.choice)).collect()
}

impl<A: Readable> VoteRecords<A> {
    /// Reads the viewer's votes on these posts in one call.
    pub async fn on_each(
        &self,
        viewer: &UserId,
        posts: &[&Post],
    ) -> Result<HashMap<PostId, VoteChoice>> {
        let keys = posts.iter().map(|post| Vote::key((viewer, &Vote::on(post, VoteChoice::Like))));
        Ok(by_post(self.get_many(keys.collect(), Consistency::Strong).await?))
    }

    /// Reads the viewer's votes on the danmaku of one segment.
    pub async fn in_segment(
        &self,
        viewer: &UserId,
        video: &VideoId,
        segment: u64,
    ) -> Result<HashMap<PostId, VoteChoice>> {
        let key_prefix = key_prefix(viewer, video, Some(segment));
        let page_request = PageRequest::first(MAX_SHOWN_PER_SEGMENT);
        let votes = self.range(key_prefix, SortOrder::Ascending, &page_request).await?;
        Ok(by_post(votes.filter_map(Draft::into_value).into_items()))
    }

    pub async fn all_of(
        &self,
        viewer: &UserId,
        page_request: &PageRequest,
    ) -> Result<Paged<Draft<Vote, A>>> {
        self.range(viewer_key(viewer, "VOTE#"), SortOrder::Ascending, page_request).await
    }
}
