//! `activity-handover`: moves a closed account's reactions and history to its heir, or erases them.

use std::{iter::zip, sync::Arc};

use matinee_app::handover::{AccountClosure, HandoverRunner, HandoverStep};
use matinee_base::{handles, random_id};
use matinee_domain::{
    UserId, catalog::drama::DramaReaction, event::Topic, interactions::reaction::Reaction,
};
use matinee_runtime::{Failure, Function};
use matinee_store::{
    Changes, PageRequest, Result, Write,
    catalog::drama_reactions::DramaReactions,
    interactions::{
        history::{Histories, Watches},
        reactions::{Reactions, RecentReactionRecords},
    },
    sqs::Message,
};

use crate::VIDEOS_PER_TRANSACTION;

pub fn function() -> Function {
    Function::batch_consumer("activity-handover", &[Topic::Closures], 1, consume)
        .timeout_seconds(900)
}

handles! {
    struct ActivityHandover {
        handovers: HandoverRunner,
        reactions: Reactions<Write>,
        recent_reactions: RecentReactionRecords<Write>,
        drama_reactions: DramaReactions<Write>,
        watches: Watches<Write>,
        histories: Histories<Write>,
    }
}

async fn consume(
    area: Arc<ActivityHandover>,
    messages: Vec<Message>,
) -> std::result::Result<(), Failure> {
    for message in &messages {
        area.handovers.repeat(message, |closure| area.reactions(closure)).await?;
        area.handovers.repeat(message, |closure| area.history(closure)).await?;
        area.handovers.repeat(message, |closure| area.drama_reactions(closure)).await?;
        area.handovers.finish(message).await?;
    }
    Ok(())
}

impl ActivityHandover {
    async fn reactions(
        &self,
        AccountClosure { user, heir }: AccountClosure,
    ) -> Result<HandoverStep> {
        let mut own_record = self.recent_reactions.load(&user).await?;
        let page =
            self.reactions.all_of(&user, &PageRequest::first(VIDEOS_PER_TRANSACTION)).await?;
        let (is_last, mut drafts) = (page.next.is_none(), page.into_items());
        let mut own_marks = own_record.take().unwrap_or_default();
        let taken = Vec::from_iter(drafts.iter_mut().filter_map(|draft| draft.take()));
        for mut reaction in taken.clone() {
            own_marks
                .track(&mut reaction, |gone| *gone = Reaction::new(None, gone.video_id.clone()));
        }

        let mut changes = Changes::default().and_all(&drafts);
        if let Some(heir) = heir {
            let videos = Vec::from_iter(taken.iter().map(|reaction| &reaction.video_id));
            let (mut record, mut heirs) = futures::try_join!(
                self.recent_reactions.load(&heir),
                self.reactions.load_each(&heir, &videos)
            )?;
            let recent_reactions = record.get_or_insert_default();
            for (guests, draft) in zip(taken, &mut heirs) {
                let own = draft.get_or_insert_with(|| {
                    Reaction::new(Some(heir.clone()), guests.video_id.clone())
                });
                recent_reactions.track(own, |own| own.merge_guest(guests));
            }
            if is_last {
                recent_reactions.dismissed.absorb(&own_marks.dismissed);
            }
            changes = changes.and(&record).and_all(&heirs);
        } else {
            for anonymized in taken.iter().filter_map(Reaction::anonymized) {
                // A name of its own for each, so that they cannot be put together again.
                let nobody: UserId = random_id();
                changes = changes.and(
                    &self.reactions.create((&nobody, &anonymized.video_id), anonymized.clone()),
                );
            }
        }
        *own_record = (!is_last).then_some(own_marks);
        Ok(HandoverStep { changes: changes.and(&own_record), is_last })
    }

    async fn drama_reactions(
        &self,
        AccountClosure { user, heir }: AccountClosure,
    ) -> Result<HandoverStep> {
        let page =
            self.drama_reactions.all_of(&user, &PageRequest::first(VIDEOS_PER_TRANSACTION)).await?;
        let (is_last, mut changes) = (page.next.is_none(), Changes::default());
        for mut draft in page.into_items() {
            if let Some((guests, heir)) = draft.take().zip(heir.as_ref()) {
                let mut heirs = self.drama_reactions.load((heir, &guests.drama_id)).await?;
                heirs
                    .get_or_insert_with(|| {
                        DramaReaction::none(heir.clone(), guests.drama_id.clone())
                    })
                    .absorb(&guests);
                changes = changes.and(&heirs);
            }
            changes = changes.and(&draft);
        }
        Ok(HandoverStep { changes, is_last })
    }

    async fn history(&self, AccountClosure { user, heir }: AccountClosure) -> Result<HandoverStep> {
        let mut own_record = self.histories.load(&user).await?;
        let page = self.watches.all_of(&user, &PageRequest::first(VIDEOS_PER_TRANSACTION)).await?;
        let (is_last, mut drafts) = (page.next.is_none(), page.into_items());
        let mut own_history = own_record.take().unwrap_or_default();
        let taken = Vec::from_iter(drafts.iter_mut().filter_map(|draft| own_history.take(draft)));

        let mut changes = Changes::default().and_all(&drafts);
        if let Some(heir) = heir {
            let videos = Vec::from_iter(taken.iter().map(|watch| &watch.video_id));
            let (mut record, mut heirs) = futures::try_join!(
                self.histories.load(&heir),
                self.watches.load_each(&heir, &videos)
            )?;
            let history = record.get_or_insert_default();
            for (guests, entry) in zip(taken, &mut heirs) {
                history.merge_guest_entry(entry, &heir, guests);
            }
            if is_last {
                history.merge_guest_totals(&own_history);
            }
            changes = changes.and(&record).and_all(&heirs);
        }
        *own_record = (!is_last).then_some(own_history);
        Ok(HandoverStep { changes: changes.and(&own_record), is_last })
    }
}
