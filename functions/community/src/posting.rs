//! Writing and deleting a post, which is the same for a comment and for a danmaku.

use matinee_base::{Clock, handles, random_id};
use matinee_domain::{
    Digest, PostId, UserId,
    catalog::video::Video,
    community::{FilterAction, Placement, Post, PostKind, TextRefused},
};
use matinee_runtime::http::{EmptyReply, ErrorCode, Problem, StatusCode, until_saved};
use matinee_store::{
    Changes, Read, Write,
    accounts::Accounts,
    community::{Authorships, Blocklists, CreditRecords, Posts, WordFilters},
    limiter::{RateLimitKey, RateLimiter},
    operations::settings::SettingsStore,
    outbox::Outbox,
    sqs::topic,
};

pub struct Submission<'a> {
    pub author: &'a UserId,
    pub video: &'a Video,
    pub text: String,
    pub placement: Placement,
    /// The author of the comment that it answers.
    pub answered: Option<UserId>,
    pub idempotency_key: Option<String>,
}

handles! {
    pub struct Posting {
        clock: Clock,
        pub settings: SettingsStore<Read>,
        pub accounts: Accounts<Read>,
        pub blocklists: Blocklists<Read>,
        pub posts: Posts<Write>,
        pub authorships: Authorships<Write>,
        credits: CreditRecords<Write>,
        filters: WordFilters,
        limiter: RateLimiter,
        outbox: Outbox<topic::Counts>,
    }
}

pub fn no_such(kind: PostKind) -> Problem {
    Problem::not_found(match kind {
        PostKind::Comment => "comment",
        PostKind::Danmaku => "danmaku",
    })
}

impl Posting {
    /// The post is visible, or held if it has a filter word that says so.
    pub async fn submit(&self, submission: Submission<'_>) -> Result<Post, Problem> {
        let Submission { author, video, text, placement, answered, idempotency_key } = submission;
        let id = match &idempotency_key {
            Some(key) => Digest::of_all(&[author.as_str(), key]).id(),
            None => random_id(),
        };
        let now = self.clock.now();
        let post = Post {
            drama_id: video.listing.drama_id.clone(),
            ..Post::new(id, video.id.clone(), author.clone(), text, placement, now)
        };
        if idempotency_key.is_some()
            && let Some(first) = self.first_time(&post).await?
        {
            return Ok(first);
        }

        let (settings, filter) = futures::try_join!(self.settings.recent(), self.filters.recent())?;
        let limit_key = RateLimitKey::new(author.as_str(), now).in_zone(settings.time_zone);
        self.limiter.spend(limit_key, &settings.community.rates(post.kind())).await??;
        let verdict = filter.judge(&post.text);
        if verdict == Some(FilterAction::Refuse) {
            return Err(TextRefused { field: "text" }.into());
        }
        self.check_welcome(author, video, answered.as_ref()).await?;

        until_saved(|| async {
            let (actor, mut credits) = futures::try_join!(
                self.accounts.load_active(author),
                self.credits.load((author, &video.id))
            )?;
            let (actor, mut post) = (actor?, post.clone());
            if actor.account.is_guest && !settings.community.guests_may_post {
                return Err(Problem::sign_up_required());
            }
            if verdict.is_none() {
                post.publish(&mut credits, now, &settings);
            }
            let changes = (Changes::of(&self.posts.create(&post.id, post.clone())))
                .and(&self.authorships.link(author, &post))
                .and_if_changed(&credits)
                .and(&actor.guard);
            if self.outbox.commit(changes).await? {
                Ok(Some(post))
            } else {
                self.first_time(&post).await
            }
        })
        .await
    }

    /// The post as an earlier request with the same key made it.
    async fn first_time(&self, again: &Post) -> Result<Option<Post>, Problem> {
        match self.posts.get(&again.id).await? {
            Some(first) if !first.is_repeated_by(again) => Err(Problem::key_reused()),
            first => Ok(first),
        }
    }

    /// Nobody posts under the video, or answers the comment, of someone who has blocked them.
    async fn check_welcome(
        &self,
        author: &UserId,
        video: &Video,
        answered: Option<&UserId>,
    ) -> Result<(), Problem> {
        for host in video.content.author_id.iter().chain(answered) {
            if self.blocklists.get(host).await?.is_some_and(|list| list.holds(author)) {
                return Err(Problem::new(ErrorCode::Blocked, "Its author has blocked you."));
            }
        }
        Ok(())
    }

    pub async fn delete(&self, author: &UserId, id: &PostId, kind: PostKind) -> EmptyReply {
        self.accounts.load_active(author).await??;
        until_saved(|| async {
            let mut draft = self.posts.load(id).await?;
            let post =
                draft.as_mut().filter(|post| post.kind() == kind).ok_or_else(|| no_such(kind))?;
            if post.author_id.as_ref() != Some(author) {
                return Err(Problem::new(ErrorCode::NotYours, "Only its author may delete it."));
            }
            post.delete();
            Ok(self.outbox.commit(Changes::of(&draft)).await?.then_some(StatusCode::NO_CONTENT))
        })
        .await
    }
}
