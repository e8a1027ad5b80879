//! `relations`: following and blocking, and their lists.

use std::sync::Arc;

use chrono::{DateTime, Utc};
use matinee_app::people::Person;
use matinee_base::{Clock, handles};
use matinee_domain::{
    Invalid, UserId,
    accounts::Account,
    community::{MAX_BLOCKED, Relation, RelationRefusal, RelationSide},
    rate::Rate,
};
use matinee_runtime::{
    Function,
    http::{
        EmptyReply, ErrorCode, Id, List, Paging, Problem, Query, Reply, Routes, State, StatusCode,
        Viewer, routes, until_saved,
    },
};
use matinee_store::{
    Changes, PageRequest, Paged, Read, StoreError, Write,
    accounts::Accounts,
    community::{Blocklists, RelationList, Relations},
    limiter::{RateLimitKey, RateLimiter},
    outbox::Outbox,
    sqs::topic,
};
use serde::Serialize;
use utoipa::ToSchema;

use crate::relation_pair::RelationPair;

pub fn function() -> Function {
    let routes = Routes::new()
        .routes(routes!(follow, unfollow))
        .routes(routes!(block, unblock))
        .routes(routes!(list_following))
        .routes(routes!(list_followers))
        .routes(routes!(list_blocked));
    Function::endpoint("relations", routes)
}

const RATE: Rate = Rate::per_hour(1_000, "one viewer's follows and blocks");

handles! {
    struct RelationsLambda {
        clock: Clock,
        accounts: Accounts<Read>,
        relations: Relations<Write>,
        blocklists: Blocklists<Write>,
        limiter: RateLimiter,
        outbox: Outbox<topic::Counts>,
    }
}

#[derive(Serialize, ToSchema)]
struct RelatedUser {
    #[serde(flatten)]
    person: Person,
    since: Option<DateTime<Utc>>,
    /// Whether the two follow each other.
    mutual: bool,
}

/// Follow a user
#[utoipa::path(
    put, path = "/v1/me/following/{id}", tag = "People", security(("viewer" = [])),
    params(("id" = UserId, Path)), responses((status = 204)),
)]
async fn follow(
    State(ties): State<Arc<RelationsLambda>>,
    Viewer(user): Viewer,
    Id(other): Id<UserId>,
) -> EmptyReply {
    ties.change(&user, &other, Relation::follow).await
}

/// Stop following a user
#[utoipa::path(
    delete, path = "/v1/me/following/{id}", tag = "People", security(("viewer" = [])),
    params(("id" = UserId, Path)), responses((status = 204)),
)]
async fn unfollow(
    State(ties): State<Arc<RelationsLambda>>,
    Viewer(user): Viewer,
    Id(other): Id<UserId>,
) -> EmptyReply {
    ties.change(&user, &other, |relation, _| {
        relation.mine.follows_since = None;
        Ok(())
    })
    .await
}

/// Block a user
///
/// Their videos and dramas leave your lists, their comments and danmaku are hidden from you, they
/// cannot answer you or post under your videos, and neither follows the other.
#[utoipa::path(
    put, path = "/v1/me/blocks/{id}", tag = "People", security(("viewer" = [])),
    params(("id" = UserId, Path)), responses((status = 204), (status = 409, description = "The viewer blocks as many users as they can")),
)]
async fn block(
    State(ties): State<Arc<RelationsLambda>>,
    Viewer(user): Viewer,
    Id(other): Id<UserId>,
) -> EmptyReply {
    ties.change(&user, &other, |relation, now| {
        relation.block(now);
        Ok(())
    })
    .await
}

/// Unblock a user
#[utoipa::path(
    delete, path = "/v1/me/blocks/{id}", tag = "People", security(("viewer" = [])),
    params(("id" = UserId, Path)), responses((status = 204)),
)]
async fn unblock(
    State(ties): State<Arc<RelationsLambda>>,
    Viewer(user): Viewer,
    Id(other): Id<UserId>,
) -> EmptyReply {
    ties.change(&user, &other, |relation, _| {
        relation.mine.blocks_since = None;
        Ok(())
    })
    .await
}

/// List whom a user follows, the latest first
#[utoipa::path(
    get, path = "/v1/users/{id}/following", tag = "People", security((), ("viewer" = [])),
    params(("id" = UserId, Path), Paging), responses((status = 200, body = List<RelatedUser>)),
)]
async fn list_following(
    State(ties): State<Arc<RelationsLambda>>,
    reader: Option<Viewer>,
    Id(user): Id<UserId>,
    Query(paging): Query<Paging>,
) -> Reply<List<RelatedUser>> {
    ties.list(reader.map(|Viewer(id)| id), &user, RelationList::Following, paging).await
}

/// List a user's followers, the latest first
#[utoipa::path(
    get, path = "/v1/users/{id}/followers", tag = "People", security((), ("viewer" = [])),
    params(("id" = UserId, Path), Paging), responses((status = 200, body = List<RelatedUser>)),
)]
async fn list_followers(
    State(ties): State<Arc<RelationsLambda>>,
    reader: Option<Viewer>,
    Id(user): Id<UserId>,
    Query(paging): Query<Paging>,
) -> Reply<List<RelatedUser>> {
    ties.list(reader.map(|Viewer(id)| id), &user, RelationList::Followers, paging).await
}

/// List whom one blocks, the latest first
#[utoipa::path(
    get, path = "/v1/me/blocks", tag = "People", security(("viewer" = [])),
    params(Paging), responses((status = 200, body = List<RelatedUser>)),
)]
async fn list_blocked(
    State(ties): State<Arc<RelationsLambda>>,
    Viewer(user): Viewer,
    Query(paging): Query<Paging>,
) -> Reply<List<RelatedUser>> {
    ties.list(Some(user.clone()), &user, RelationList::Blocked, paging).await
}

type Change = fn(&mut Relation, DateTime<Utc>) -> Result<(), RelationRefusal>;

fn refused(refusal: RelationRefusal) -> Problem {
    match refusal {
        RelationRefusal::Blocked => Problem::new(ErrorCode::Blocked, refusal),
        RelationRefusal::BlocklistFull => Problem::new(ErrorCode::LimitReached, refusal),
    }
}

impl RelationsLambda {
    async fn change(&self, user: &UserId, other: &UserId, change: Change) -> EmptyReply {
        if user == other {
            return Err(Invalid::field("id", "must be another user").into());
        }
        let now = self.clock.now();
        self.limiter.spend(RateLimitKey::new(user.as_str(), now), &[RATE]).await??;
        until_saved(|| async {
            let (actor, others, mut pair, mut record) = futures::try_join!(
                self.accounts.load_active(user),
                self.accounts.get(other),
                RelationPair::load(&self.relations, user, other),
                self.blocklists.load(user),
            )?;
            let actor = actor?;
            let was = pair.relation.mine;
            change(&mut pair.relation, now).map_err(refused)?;
            // The other account is not in the transaction: a crowd of followers would conflict on it.
            let is_undoing =
                pair.relation.mine == RelationSide::default() && was != RelationSide::default();
            // A disabled user can be blocked, since they may come back, but not followed.
            let is_following = pair.relation.mine.follows_since.is_some();
            let is_reachable = others.is_some_and(|account| {
                account.is_public() || (account.is_disabled() && !is_following)
            });
            if !is_undoing && !is_reachable {
                return Err(Problem::not_found("user"));
            }
            let blocklist = record.get_or_insert_default();
            if pair.relation.mine.blocks_since.is_some()
                && !blocklist.holds(other)
                && blocklist.count() >= MAX_BLOCKED
            {
                return Err(refused(RelationRefusal::BlocklistFull));
            }
            blocklist.track(&pair.relation);

            let changes = pair.add_to(Changes::of(&actor.guard)).and_if_changed(&record);
            Ok(self.outbox.commit(changes).await?.then_some(StatusCode::NO_CONTENT))
        })
        .await
    }

    async fn list(
        &self,
        reader: Option<UserId>,
        user: &UserId,
        relation_list: RelationList,
        paging: Paging,
    ) -> Reply<List<RelatedUser>> {
        let pager = paging.of(format!("{relation_list:?}/{user}"))?;
        let page = Paged::read_until_full(pager.page_request.clone(), |page_request| {
            self.related_users(user, relation_list, page_request)
        });
        let (account, page) = futures::try_join!(self.accounts.get(user), page)?;
        let account =
            account.filter(Account::is_public).ok_or_else(|| Problem::not_found("user"))?;
        if account.profile.preferences.hide_follows && reader.as_ref() != Some(user) {
            return Err(Problem::new(
                ErrorCode::ListHidden,
                "This user keeps the list to themselves.",
            ));
        }
        Ok(pager.reply(page))
    }

    /// A disabled user is left out, except among one's own blocks, where they can be unblocked.
    async fn related_users(
        &self,
        user: &UserId,
        relation_list: RelationList,
        page_request: PageRequest,
    ) -> Result<Paged<RelatedUser>, StoreError> {
        let page = self.relations.page(user, relation_list, &page_request).await?;
        let others = Vec::from_iter(page.items().map(|relation| &relation.other_id));
        let mut people = self.accounts.get_open(others).await?;
        people.retain(|_, account| account.is_public() || relation_list == RelationList::Blocked);
        Ok(page.filter_map(|relation| {
            Some(RelatedUser {
                person: people.get(&relation.other_id)?.into(),
                since: relation_list.since(&relation),
                mutual: relation.mine.follows_since.and(relation.theirs.follows_since).is_some(),
            })
        }))
    }
}
