//! Comments as one reader sees them.

use std::collections::{BTreeSet, HashMap};

use chrono::{DateTime, Utc};
use matinee_app::people::Person;
use matinee_base::handles;
use matinee_domain::{
    PostId, UserId, VideoId,
    accounts::Account,
    community::{Post, PostStatus, VoteChoice},
    interactions::totals::Counter,
};
use matinee_store::{
    Read, Result,
    accounts::Accounts,
    community::{Posts, Votes},
};
use serde::Serialize;
use utoipa::ToSchema;

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Comment {
    id: PostId,
    video_id: VideoId,
    text: String,
    /// `null` while a closed account's comments are being moved or erased.
    #[schema(required)]
    author: Option<Person>,
    /// Only its author ever sees one that is not `VISIBLE`.
    status: PostStatus,
    /// The comment that it answers.
    #[schema(required)]
    parent_id: Option<PostId>,
    /// The comment whose replies it is listed in.
    #[schema(required)]
    root_id: Option<PostId>,
    /// The author of the comment that it answers.
    #[schema(required)]
    reply_to: Option<Person>,
    pinned: bool,
    like_count: u64,
    dislike_count: u64,
    reply_count: u64,
    liked: bool,
    disliked: bool,
    created_at: DateTime<Utc>,
}

handles! {
    pub struct CommentViews {
        accounts: Accounts<Read>,
        posts: Posts<Read>,
        votes: Votes<Read>,
    }
}

/// What it takes to show some comments.
pub struct Context {
    people: HashMap<UserId, Account>,
    /// The author of each comment that is answered.
    answered: HashMap<PostId, UserId>,
    votes: HashMap<PostId, VoteChoice>,
}

impl CommentViews {
    /// Three reads, however many comments there are.
    pub async fn context(&self, reader: Option<&UserId>, posts: Vec<&Post>) -> Result<Context> {
        // A reply does not name whom it answers, so that a merge or an erasure need not find it.
        let parents =
            BTreeSet::from_iter(posts.iter().filter_map(|post| Some(&post.thread()?.parent_id)));
        let parents = self.posts.each(parents.into_iter()).await?.into_iter();
        let answered =
            HashMap::from_iter(parents.filter_map(|parent| Some((parent.id, parent.author_id?))));
        let people =
            Vec::from_iter(posts.iter().flat_map(|post| &post.author_id).chain(answered.values()));
        let votes = async {
            let Some(reader) = reader else { return Ok(HashMap::new()) };
            self.votes.on_each(reader, &posts).await
        };
        let (people, votes) = futures::try_join!(self.accounts.get_open(people), votes)?;
        Ok(Context { people, answered, votes })
    }
}

impl Context {
    pub fn is_author_disabled(&self, post: &Post) -> bool {
        let author = post.author_id.as_ref().and_then(|id| self.people.get(id));
        author.is_some_and(Account::is_disabled)
    }

    pub fn show(&self, post: Post) -> Comment {
        let person = |id: Option<&UserId>| {
            let account = self.people.get(id?)?;
            account.is_public().then(|| Person::from(account))
        };
        let (thread, vote) = (post.thread(), self.votes.get(&post.id));
        Comment {
            author: person(post.author_id.as_ref()),
            status: post.status,
            parent_id: thread.map(|thread| thread.parent_id.clone()),
            root_id: thread.map(|thread| thread.root_id.clone()),
            reply_to: thread.and_then(|thread| person(self.answered.get(&thread.parent_id))),
            pinned: post.is_pinned(),
            like_count: post.totals.shown(Counter::Likes),
            dislike_count: post.totals.shown(Counter::Dislikes),
            reply_count: post.totals.shown(Counter::Replies),
            liked: vote == Some(&VoteChoice::Like),
            disliked: vote == Some(&VoteChoice::Dislike),
            created_at: post.created_at,
            id: post.id,
            video_id: post.video_id,
            text: post.text,
        }
    }
}
