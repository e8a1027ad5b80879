//! Reads what each area stores about one viewer, for their export.

use std::collections::HashMap;

use matinee_app::interests::InterestReader;
use matinee_app::proposals::ProposalReader;
use matinee_base::handles;
use matinee_domain::{ReviewId, UserId, VideoId, wallet::Transfer};
use matinee_store::{
    Draft, PageRequest, Paged, Read, Result,
    accounts::AccountRecords,
    catalog::{Catalog, drama_reactions::DramaReactionRecords},
    community::{
        AuthorshipRecords, CreditRecords, PostRecords, RelationRecords, ReportRecords,
        ReporterLinkRecords, VoteRecords,
    },
    conversion::{
        ExperimentRecords, FeedParticipantRecords, FunnelProgressRecords, ImpressionRecords,
        ParticipantRecords,
    },
    discovery::behaviour::{AbuseRecords, ArchiveReader, BehaviourLog},
    interactions::{
        history::{HistoryRecords, WatchRecords},
        reactions::{ReactionRecords, RecentReactionRecords},
        resume_points::ResumePointRecords,
    },
    publishing::{PostedVideoRecords, ReviewRecords, UploadQuotaRecords, UploadRecords},
    wallet::{CallbackRecords, Ledger, OrderRecords, PaymentList, PaymentRecords},
};
use serde::Serialize;
use serde_json::{Value, json};
use utoipa::ToSchema;

use crate::export_position::{ExportPosition, GuestPosition, Section};

/// The abuse log is not listed by viewer, so a page looks through this many entries.
const ABUSES_PER_PAGE: usize = 2_000;

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = ExportRecord)]
pub struct Record {
    #[schema(example = "WATCH")]
    kind: String,
    #[schema(value_type = Object)]
    data: Value,
    /// The id of the merged guest that the record is stored under. The account's own records have
    /// none.
    #[serde(skip_serializing_if = "Option::is_none")]
    guest_id: Option<UserId>,
}

impl Record {
    pub fn new(kind: impl Into<String>, data: impl Serialize) -> Self {
        Self { kind: kind.into(), data: json!(data), guest_id: None }
    }
}

handles! {
    pub struct RecordReader {
        reactions: ReactionRecords<Read>,
        watches: WatchRecords<Read>,
        resume_points: ResumePointRecords<Read>,
        drama_reactions: DramaReactionRecords<Read>,
        authorships: AuthorshipRecords<Read>,
        posts: PostRecords<Read>,
        votes: VoteRecords<Read>,
        relations: RelationRecords<Read>,
        reporter_links: ReporterLinkRecords<Read>,
        reports: ReportRecords<Read>,
        ledger: Ledger<Read>,
        orders: OrderRecords<Read>,
        payments: PaymentRecords<Read>,
        behaviour: BehaviourLog<Read>,
        uploads: UploadRecords<Read>,
        posted: PostedVideoRecords<Read>,
        funnel_progress: FunnelProgressRecords<Read>,
        accounts: AccountRecords<Read>,
        histories: HistoryRecords<Read>,
        recent_reactions: RecentReactionRecords<Read>,
        credits: CreditRecords<Read>,
        callbacks: CallbackRecords<Read>,
        archive: ArchiveReader,
        interests: InterestReader,
        abuse: AbuseRecords<Read>,
        upload_quotas: UploadQuotaRecords<Read>,
        catalog: Catalog<Read>,
        reviews: ReviewRecords<Read>,
        proposals: ProposalReader,
        impressions: ImpressionRecords<Read>,
        experiments: ExperimentRecords<Read>,
        feed_participants: FeedParticipantRecords<Read>,
        participants: ParticipantRecords<Read>,
    }
}

impl RecordReader {
    /// Returns about `limit` records of one section, and the position after them unless they are
    /// the last.
    pub async fn page(
        &self,
        account: &UserId,
        position: ExportPosition,
        limit: usize,
    ) -> Result<(Vec<Record>, Option<ExportPosition>)> {
        let ExportPosition { guest, section, after } = position;
        let mut guest_id = None;
        if let Some(guest) = &guest {
            let Some(id) = self.guest_after(account, guest.after.clone()).await? else {
                return Ok((Vec::new(), None));
            };
            guest_id = Some(id);
        }
        let owner = guest_id.as_ref().unwrap_or(account);
        let page = self.section(owner, section, &PageRequest { after, limit }).await?;

        let sections = if guest.is_some() { Section::OF_GUEST } else { Section::OF_ACCOUNT };
        let following = sections.iter().skip_while(|item| **item != section).nth(1);
        let next = if page.next.is_some() {
            Some(ExportPosition { guest, section, after: page.next.clone() })
        } else if let Some(section) = following {
            Some(ExportPosition { guest, section: *section, after: None })
        } else {
            self.next_guest(account, guest_id.as_ref()).await?
        };

        let kind = section.kind(guest_id.is_some());
        let records =
            page.map(|data| Record { kind: kind.clone(), data, guest_id: guest_id.clone() });
        Ok((records.into_items(), next))
    }

    /// Returns the first position of the guest who follows `done`, if there is one.
    async fn next_guest(
        &self,
        account: &UserId,
        done: Option<&UserId>,
    ) -> Result<Option<ExportPosition>> {
        let after = done.map(UserId::to_string);
        if self.guest_after(account, after.clone()).await?.is_none() {
            return Ok(None);
        }
        Ok(Some(ExportPosition {
            guest: Some(GuestPosition { after }),
            section: Section::MergedGuest,
            after: None,
        }))
    }

    async fn guest_after(&self, account: &UserId, after: Option<String>) -> Result<Option<UserId>> {
        let guests =
            self.behaviour.merged_guests(account, &PageRequest { after, limit: 1 }).await?;
        Ok(guests.into_items().pop())
    }

    async fn section(
        &self,
        user: &UserId,
        section: Section,
        request: &PageRequest,
    ) -> Result<Paged<Value>> {
        let page = match section {
            Section::MergedGuest => at_most_one(self.accounts.get(user).await?),
            Section::ActivityTotals => self.activity_totals(user).await?,
            Section::CommentCredits => {
                self.credits.all_of(user, request).await?.map(|item| json!({"earned": *item}))
            }
            Section::Wallet => at_most_one(Some(self.ledger.wallet(user).await?)),
            Section::PaymentCallback => self
                .callbacks
                .page(PaymentList::OfUser(user), request)
                .await?
                .map(|item| json!(item)),
            Section::Abuse => self.abuses(user, request).await?,
            Section::UploadAllowance => at_most_one(self.upload_quotas.get(user).await?),
            Section::GuideImpressions => self.guide_impressions(user, request).await?,
            Section::Experiment => self.experiments(user, request).await?,
            Section::Reaction => self.reactions(user, request).await?,
            Section::Watch => self.watches(user, request).await?,
            Section::ResumePoint => {
                self.resume_points.all_of(user, request).await?.map(|item| json!(*item))
            }
            Section::Drama => {
                self.drama_reactions.all_of(user, request).await?.map(|item| json!(*item))
            }
            Section::Post => self.posts(user, request).await?,
            Section::Vote => self.votes.all_of(user, request).await?.map(|vote| json!(*vote)),
            Section::Relation => self.relations(user, request).await?,
            Section::Report => self.reports(user, request).await?,
            Section::LedgerEntry => {
                self.ledger.statement(user, request).await?.map(|item| json!(item))
            }
            Section::Unlock => {
                self.ledger.unlocks_of(user, request).await?.map(|item| json!(*item))
            }
            Section::Payment => self
                .payments
                .page(PaymentList::OfUser(user), request)
                .await?
                .map(|item| json!(item)),
            // The URL is left out, because it signs its holder in at the partner.
            Section::Transfer => self
                .ledger
                .transfers_of(user, request)
                .await?
                .map(|item| json!(Transfer { url: None, ..item })),
            Section::Behaviour => {
                self.behaviour.page_of(user, request).await?.map(|item| json!(item))
            }
            Section::ArchivedBehaviour => {
                self.archive.page_of(user, request).await?.map(|item| json!(item))
            }
            Section::Interest => at_most_one(self.interests.export(user).await?),
            Section::Upload => self.uploads(user, request).await?,
            Section::PostedVideo => self.posted_videos(user, request).await?,
            Section::EpisodesReached => {
                self.funnel_progress.of_viewer(user, request).await?.map(|item| json!(*item))
            }
            Section::Order => self.orders.of(user, request).await?.map(|item| json!(item)),
        };
        Ok(page)
    }

    async fn activity_totals(&self, user: &UserId) -> Result<Paged<Value>> {
        let (history, recent_reactions) =
            futures::try_join!(self.histories.get(user), self.recent_reactions.get(user))?;
        let reactions = recent_reactions.map(|recent_reactions| recent_reactions.totals);
        Ok(at_most_one(Some(json!({"history": history, "reactions": reactions}))))
    }

    async fn abuses(&self, user: &UserId, request: &PageRequest) -> Result<Paged<Value>> {
        let request = PageRequest { after: request.after.clone(), limit: ABUSES_PER_PAGE };
        let page = self.abuse.page(&request).await?;
        Ok(page.filter(|abuse| abuse.user_id.as_ref() == Some(user)).map(|abuse| json!(abuse)))
    }

    async fn guide_impressions(
        &self,
        user: &UserId,
        request: &PageRequest,
    ) -> Result<Paged<Value>> {
        let page = self.impressions.of_viewer(user, request).await?.filter_map(Draft::into_value);
        Ok(page.map(|seen| {
            let (last_day, times) = seen.latest_day().unzip();
            json!({
                "guideId": seen.guide_id,
                "versionsSeen": seen.versions_seen(),
                "lastShownOn": last_day,
                "timesThatDay": times,
            })
        }))
    }

    /// A participant is stored under a hash, so each experiment is asked about the viewer.
    async fn experiments(&self, user: &UserId, request: &PageRequest) -> Result<Paged<Value>> {
        let experiments = self.experiments.all(request).await?;
        let mut found = HashMap::new();
        for id in experiments.clone().map(|experiment| experiment.id).into_items() {
            if let Some(participant) = self.participants.get((user, &id)).await? {
                found.insert(id, json!(participant));
            } else if let Some(participant) = self.feed_participants.get((user, &id)).await? {
                found.insert(id, json!(participant));
            }
        }
        Ok(experiments.filter_map(|experiment| found.remove(&experiment.id)))
    }

    /// Returns each posted video, with its text and the state of its review.
    async fn posted_videos(&self, user: &UserId, request: &PageRequest) -> Result<Paged<Value>> {
        let postings =
            self.posted.list_by_creator(user, request).await?.filter_map(Draft::into_value);
        let ids = postings.map(|posting| posting.video_id);
        let mut found = HashMap::new();
        for id in ids.clone().into_items() {
            let record = self.posted_video(&id).await?;
            found.insert(id, record);
        }
        Ok(ids.filter_map(|id| found.remove(&id)))
    }

    async fn posted_video(&self, id: &VideoId) -> Result<Value> {
        let review_id = ReviewId::from(id);
        let (video, review) =
            futures::try_join!(self.catalog.video(id), self.reviews.get(&review_id))?;
        let mut submitted = Vec::new();
        if let Some(video) = &video
            && let Some(pending) = self.proposals.pending(video).await?
        {
            submitted.push(pending.changes.fields);
        }
        let video = video.map(|video| {
            json!({
                "title": video.content.title,
                "description": video.content.description,
                "tags": video.content.tags,
                "category": video.content.category,
                "zone": video.content.zone,
                "status": video.listing.status,
                "visibility": video.listing.visibility,
                "createdAt": video.created_at,
            })
        });
        let review = review.map(|review| {
            json!({
                "step": review.step,
                "since": review.step_since,
                "reason": review.reason,
                "submitted": submitted,
            })
        });
        Ok(json!({"videoId": id, "video": video, "review": review}))
    }

    async fn reactions(&self, user: &UserId, request: &PageRequest) -> Result<Paged<Value>> {
        let reactions = self.reactions.all_of(user, request).await?.filter_map(Draft::into_value);
        Ok(reactions.map(|reaction| {
            json!({
                "videoId": reaction.video_id,
                "likedAt": reaction.liked_at(),
                "dislikedAt": reaction.disliked_at(),
                "collectedAt": reaction.collected_at(),
                "sharedAt": reaction.shared_at(),
                "platforms": reaction.platforms(),
                "plays": reaction.plays(),
            })
        }))
    }

    async fn watches(&self, user: &UserId, request: &PageRequest) -> Result<Paged<Value>> {
        let watches = self.watches.all_of(user, request).await?.filter_map(Draft::into_value);
        Ok(watches.map(|watch| {
            json!({
                "videoId": watch.video_id,
                "watchedAt": watch.watched_at,
                "positionMs": watch.position_ms(),
                "isFinished": watch.is_finished(),
            })
        }))
    }

    async fn uploads(&self, user: &UserId, request: &PageRequest) -> Result<Paged<Value>> {
        Ok(self.uploads.list_by_creator(user, request).await?.map(|upload| {
            json!({
                "id": upload.id,
                "sizeBytes": upload.size_bytes,
                "sha256": upload.sha256,
                "status": upload.status,
                "fileType": upload.file_type,
                "failure": upload.failure,
                "updatedAt": upload.touched_at,
            })
        }))
    }

    async fn posts(&self, user: &UserId, request: &PageRequest) -> Result<Paged<Value>> {
        let posts = self.posts.resolve(self.authorships.post_ids(user, request).await?).await?;
        Ok(posts.map(|post| {
            json!({
                "id": post.id,
                "kind": post.kind(),
                "videoId": post.video_id,
                "text": post.text,
                "parentId": post.thread().map(|thread| &thread.parent_id),
                "danmaku": post.layout(),
                "status": post.status,
                "createdAt": post.created_at,
            })
        }))
    }

    /// Returns the viewer's follows and blocks. Who has blocked the viewer is left out, as it is
    /// the blocker's data.
    async fn relations(&self, user: &UserId, request: &PageRequest) -> Result<Paged<Value>> {
        Ok(self.relations.all_of(user, request).await?.filter_map(|draft| {
            let relation = draft.into_value()?;
            let mine = relation.mine;
            let theirs = relation.theirs;
            let is_own = mine.follows_since.is_some() || mine.blocks_since.is_some();
            if !is_own && theirs.follows_since.is_none() {
                return None;
            }
            Some(json!({
                "userId": relation.other_id,
                "followedAt": mine.follows_since,
                "blockedAt": mine.blocks_since,
                "followsYouSince": theirs.follows_since,
            }))
        }))
    }

    async fn reports(&self, user: &UserId, request: &PageRequest) -> Result<Paged<Value>> {
        let ids = self.reporter_links.all_of(user, request).await?;
        let reports =
            self.reports.resolve(ids.filter_map(|item| Some(item.into_value()?.report_id))).await?;
        Ok(reports.map(|report| json!(report.for_reporter())))
    }
}

fn at_most_one(record: Option<impl Serialize>) -> Paged<Value> {
    let entries = Vec::from_iter(record.map(|record| (String::new(), json!(record))));
    Paged::of(entries, 1)
}
