//! `profile`: a viewer's own profile, and what others see of it.

use std::sync::Arc;

use chrono::{DateTime, Utc};
use matinee_app::people::Person;
use matinee_base::{Clock, handles};
use matinee_domain::{
    Fields, UserId,
    accounts::{Account, LevelProgress, Profile},
    check_version,
    interactions::totals::{Counter, Subject},
    take_version,
    wallet::{Wallet, tier::Tier},
};
use matinee_runtime::{
    Function,
    http::{Body, Id, Json, Problem, Reply, Routes, State, Viewer, routes, until_saved},
};
use matinee_store::{
    Read, StoreError, Write,
    accounts::Accounts,
    community::{Relations, WordFilters},
    interactions::{counters::Counters, history::Histories, reactions::RecentReactionRecords},
    operations::settings::SettingsStore,
    outbox::Outbox,
    sqs::topic,
    wallet::Ledger,
};
use serde::Serialize;
use utoipa::ToSchema;

pub fn function() -> Function {
    let routes = Routes::new()
        .routes(routes!(get_me, edit_me))
        .routes(routes!(get_me_by_older_path))
        .routes(routes!(get_user));
    Function::endpoint("profile", routes)
}

handles! {
    struct Profiles {
        clock: Clock,
        settings: SettingsStore<Read>,
        accounts: Accounts<Write>,
        counters: Counters<Read>,
        recent_reactions: RecentReactionRecords<Read>,
        histories: Histories<Read>,
        relations: Relations<Read>,
        ledger: Ledger<Read>,
        filters: WordFilters,
        purges: Outbox<topic::Purges>,
    }
}

/// Followers aside, these count what the user has done. They follow within seconds.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct UserTotals {
    following_count: u64,
    follower_count: u64,
    like_count: u64,
    dislike_count: u64,
    collect_count: u64,
    share_count: u64,
    comment_count: u64,
    danmaku_count: u64,
    #[serde(flatten)]
    progression: LevelProgress,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Me {
    id: UserId,
    #[serde(flatten)]
    profile: Profile,
    is_guest: bool,
    is_vip: bool,
    #[schema(required)]
    vip_until: Option<DateTime<Utc>>,
    tier: Tier,
    registered_at: DateTime<Utc>,
    #[serde(flatten)]
    totals: UserTotals,
    version: u64,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct PublicUser {
    #[serde(flatten)]
    person: Person,
    bio: String,
    #[serde(flatten)]
    totals: UserTotals,
    /// Whether the reader follows them.
    followed: bool,
    follows_you: bool,
    /// Whether the reader has blocked them.
    blocked: bool,
}

/// Read one's own profile
#[utoipa::path(
    get, path = "/v1/me", tag = "Account", security(("viewer" = [])),
    responses((status = 200, body = Me)),
)]
async fn get_me(State(profiles): State<Arc<Profiles>>, Viewer(id): Viewer) -> Reply<Me> {
    let (actor, totals, wallet) = futures::try_join!(
        profiles.accounts.load_active(&id),
        profiles.totals(&id),
        profiles.ledger.wallet(&id)
    )?;
    Ok(Json(Me::new(actor?.account, totals, &wallet, profiles.clock.now())))
}

/// Read one's own profile, by an older path
#[utoipa::path(
    get, path = "/api/userinfo", tag = "Compatibility", security(("viewer" = [])),
    responses((status = 200, body = Me)),
)]
async fn get_me_by_older_path(profiles: State<Arc<Profiles>>, viewer: Viewer) -> Reply<Me> {
    get_me(profiles, viewer).await
}

/// Change some of one's own profile and preferences
#[utoipa::path(
    patch, path = "/v1/me", tag = "Account", security(("viewer" = [])), request_body = Profile,
    responses((status = 200, body = Me), (status = 422, description = "A filter word is in it"), (status = 409, description = "`version` is stale")),
)]
async fn edit_me(
    State(profiles): State<Arc<Profiles>>,
    Viewer(id): Viewer,
    Body(mut patch): Body<Fields>,
) -> Reply<Me> {
    let (version, now) = (take_version(&mut patch)?, profiles.clock.now());
    let (filter, totals, wallet) = futures::try_join!(
        profiles.filters.recent(),
        profiles.totals(&id),
        profiles.ledger.wallet(&id)
    )?;
    let edited = until_saved(|| async {
        let mut actor = profiles.accounts.load_active(&id).await??;
        let (account, was) = (&mut actor.account, actor.guard.as_ref().map(|was| &was.profile));
        check_version(version, account.version)?;
        account.edit_own(&patch, now)?;
        // A word that was listed later does not block an edit of something else.
        if was.is_none_or(|was| was.nickname != account.profile.nickname) {
            filter.admit("nickname", &account.profile.nickname)?;
        }
        if was.is_none_or(|was| was.bio != account.profile.bio) {
            filter.admit("bio", &account.profile.bio)?;
        }
        *actor.guard = Some(actor.account.clone());
        let replaced =
            actor.guard.before().and_then(|was| actor.account.avatar_replaced_since(was));
        Ok(profiles.purges.save(&actor.guard, replaced).await?.then_some(actor.account))
    });
    Ok(Json(Me::new(edited.await?, totals, &wallet, now)))
}

/// Read a user's public profile
#[utoipa::path(
    get, path = "/v1/users/{id}", tag = "People", security((), ("viewer" = [])),
    params(("id" = UserId, Path)), responses((status = 200, body = PublicUser)),
)]
async fn get_user(
    State(profiles): State<Arc<Profiles>>,
    reader: Option<Viewer>,
    Id(id): Id<UserId>,
) -> Reply<PublicUser> {
    let relation = async {
        let Some(Viewer(reader)) = &reader else { return Ok(None) };
        profiles.relations.get((reader, &id)).await
    };
    let (account, totals, relation) =
        futures::try_join!(profiles.accounts.get(&id), profiles.totals(&id), relation)?;
    let account = account.filter(Account::is_public).ok_or_else(|| Problem::not_found("user"))?;
    let (mine, theirs) =
        relation.map(|relation| (relation.mine, relation.theirs)).unwrap_or_default();
    Ok(Json(PublicUser {
        person: Person::from(&account),
        bio: account.profile.bio,
        totals,
        followed: mine.follows_since.is_some(),
        follows_you: theirs.follows_since.is_some(),
        blocked: mine.blocks_since.is_some(),
    }))
}

impl Me {
    fn new(account: Account, totals: UserTotals, wallet: &Wallet, now: DateTime<Utc>) -> Self {
        let (vip_until, tier) = (wallet.vip.until(now), Tier::of(&account, wallet, now));
        let Account { id, profile, is_guest, registered_at, version, .. } = account;
        Self {
            id,
            profile,
            is_guest,
            is_vip: vip_until.is_some(),
            vip_until,
            tier,
            registered_at,
            totals,
            version,
        }
    }
}

impl Profiles {
    async fn totals(&self, id: &UserId) -> Result<UserTotals, StoreError> {
        let subject = Subject::User(id.clone());
        let (settings, mut totals, recent_reactions, history) = futures::try_join!(
            self.settings.recent(),
            self.counters.of(&subject),
            self.recent_reactions.get(id),
            self.histories.get(id),
        )?;
        totals += &recent_reactions.unwrap_or_default().totals;
        let (watched, comments) =
            (history.unwrap_or_default().watched(), totals.shown(Counter::CommentCredits));
        Ok(UserTotals {
            following_count: totals.shown(Counter::Following),
            follower_count: totals.shown(Counter::Followers),
            like_count: totals.shown(Counter::Likes),
            dislike_count: totals.shown(Counter::Dislikes),
            collect_count: totals.shown(Counter::Collects),
            share_count: totals.shown(Counter::Shares),
            comment_count: totals.shown(Counter::Comments),
            danmaku_count: totals.shown(Counter::Danmaku),
            progression: LevelProgress::of(watched, comments, &settings.experience),
        })
    }
}
