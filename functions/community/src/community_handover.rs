//! `community-handover`: moves a closed account's posts, votes, relations and reports to its heir,
//! or erases them.

use std::sync::Arc;

use matinee_app::handover::{AccountClosure, HandoverRunner, HandoverStep};
use matinee_base::handles;
use matinee_domain::{UserId, community::Relation, event::Topic};
use matinee_runtime::{Failure, Function};
use matinee_store::{
    Changes, PageRequest, Result, Write,
    community::{
        Authorships, Blocklists, CreditRecords, Posts, Relations, ReporterLinks, Reports, Votes,
    },
    sqs::Message,
};

use crate::relation_pair::RelationPair;

pub fn function() -> Function {
    Function::batch_consumer("community-handover", &[Topic::Closures], 1, consume)
        .timeout_seconds(900)
}

/// A transaction holds 100 actions, and one thing takes up to five and three for each subscriber.
const PAGE: PageRequest = PageRequest::first(10);

handles! {
    struct CommunityHandover {
        handovers: HandoverRunner,
        posts: Posts<Write>,
        authorships: Authorships<Write>,
        credits: CreditRecords<Write>,
        votes: Votes<Write>,
        relations: Relations<Write>,
        blocklists: Blocklists<Write>,
        reports: Reports<Write>,
        reporter_links: ReporterLinks<Write>,
    }
}

async fn consume(
    area: Arc<CommunityHandover>,
    messages: Vec<Message>,
) -> std::result::Result<(), Failure> {
    for message in &messages {
        area.handovers.repeat(message, |closure| area.posts(closure)).await?;
        area.handovers.repeat(message, |closure| area.credits(closure)).await?;
        area.handovers.repeat(message, |closure| area.votes(closure)).await?;
        area.handovers.repeat(message, |closure| area.relations(closure)).await?;
        area.handovers.repeat(message, |closure| area.reports(closure)).await?;
        area.handovers.finish(message).await?;
    }
    Ok(())
}

impl CommunityHandover {
    async fn posts(&self, AccountClosure { user, heir }: AccountClosure) -> Result<HandoverStep> {
        let page = self.authorships.all_of(&user, &PAGE).await?;
        let (is_last, mut changes) = (page.next.is_none(), Changes::default());
        for mut authorship in page.into_items() {
            let Some(taken) = authorship.take() else { continue };
            let mut draft = self.posts.load(&taken.post_id).await?;
            if let Some(post) = draft.as_mut() {
                post.author_id = heir.clone();
                match &heir {
                    Some(heir) => changes = changes.and(&self.authorships.link(heir, post)),
                    None => post.delete(),
                }
            }
            changes = changes.and(&authorship).and(&draft);
        }
        Ok(HandoverStep { changes, is_last })
    }

    async fn credits(&self, AccountClosure { user, .. }: AccountClosure) -> Result<HandoverStep> {
        let page = self.credits.all_of(&user, &PAGE).await?;
        let (is_last, mut drafts) = (page.next.is_none(), page.into_items());
        drafts.iter_mut().for_each(|draft| **draft = None);
        Ok(HandoverStep { changes: Changes::default().and_all(&drafts), is_last })
    }

    /// Where both have voted, the heir's vote stands.
    async fn votes(&self, AccountClosure { user, heir }: AccountClosure) -> Result<HandoverStep> {
        let page = self.votes.all_of(&user, &PAGE).await?;
        let (is_last, mut changes) = (page.next.is_none(), Changes::default());
        for mut draft in page.into_items() {
            if let Some((vote, heir)) = draft.take().zip(heir.as_ref()) {
                let mut heirs = self.votes.load((heir, &vote)).await?;
                heirs.get_or_insert(vote);
                changes = changes.and(&heirs);
            }
            changes = changes.and(&draft);
        }
        Ok(HandoverStep { changes, is_last })
    }

    /// Another account's handover can add a relation to this one's, so only a read that finds none
    /// at all is the last.
    async fn relations(
        &self,
        AccountClosure { user, heir }: AccountClosure,
    ) -> Result<HandoverStep> {
        let page = self.relations.all_of(&user, &PAGE).await?;
        if page.is_empty() {
            let mut blocklist = self.blocklists.load(&user).await?;
            *blocklist = None;
            return Ok(HandoverStep { changes: Changes::of(&blocklist), is_last: true });
        }
        let (mut changes, mut inherited) = (Changes::default(), Vec::new());
        for other in page.filter_map(|draft| Some(draft.into_value()?.other_id)).into_items() {
            let mut pair = RelationPair::load(&self.relations, &user, &other).await?;
            let guests = pair.take();
            let mut others = vec![pair.relation.mirrored()];
            changes = pair.add_to(changes);
            if heir.as_ref() == Some(&other) {
                inherited.append(&mut others);
                continue;
            }
            if let Some(heir) = &heir {
                let mut pair = RelationPair::load(&self.relations, heir, &other).await?;
                pair.relation.absorb(&guests);
                others.push(pair.relation.mirrored());
                inherited.push(pair.relation.clone());
                changes = pair.add_to(changes);
            }
            if guests.theirs.blocks_since.is_some() {
                changes = self.track(changes, &other, &others).await?;
            }
        }
        if let Some(heir) = &heir {
            changes = self.track(changes, heir, &inherited).await?;
        }
        Ok(HandoverStep { changes, is_last: false })
    }

    async fn track(
        &self,
        changes: Changes,
        owner: &UserId,
        relations: &[Relation],
    ) -> Result<Changes> {
        let mut blocklist = self.blocklists.load(owner).await?;
        relations.iter().for_each(|relation| blocklist.get_or_insert_default().track(relation));
        Ok(changes.and_if_changed(&blocklist))
    }

    /// An erased viewer's report stays in the queue, without their name or their words.
    async fn reports(&self, AccountClosure { user, heir }: AccountClosure) -> Result<HandoverStep> {
        let page = self.reporter_links.all_of(&user, &PAGE).await?;
        let (is_last, mut changes) = (page.next.is_none(), Changes::default());
        for mut filing in page.into_items() {
            let Some(taken) = filing.take() else { continue };
            let mut draft = self.reports.load(&taken.report_id).await?;
            if let Some(report) = draft.as_mut() {
                report.reporter_id = heir.clone();
                match &heir {
                    Some(heir) => {
                        changes = changes.and(&self.reporter_links.link(heir, &report.id))
                    }
                    None => report.note.clear(),
                }
            }
            changes = changes.and(&filing).and(&draft);
        }
        Ok(HandoverStep { changes, is_last })
    }
}
