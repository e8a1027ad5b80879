//! Counts viewers' watch time and returns into the report of the running feed experiment.

use matinee_base::handles;
use matinee_domain::{
    UserId,
    conversion::{FeedParticipant, ReportDelta},
    discovery::behaviour::Behaviour,
};
use matinee_store::{
    Attempt, Changes, Result, Write,
    conversion::{FeedParticipantRecords, ReportSums},
    feed::FeedControlsCache,
    until_saved,
};

handles! {
    pub struct FeedExperimentCounter {
        controls: FeedControlsCache,
        participants: FeedParticipantRecords<Write>,
        report_sums: ReportSums<Write>,
    }
}

impl FeedExperimentCounter {
    /// Counts one viewer's views and watches. It is safe to repeat, and writes nothing while no feed
    /// experiment runs.
    pub async fn count(&self, viewer: &UserId, views: &[Behaviour]) -> Result<()> {
        let controls = self.controls.recent().await?;
        let Some(experiment) = &controls.experiment else { return Ok(()) };
        let Some(variant) = experiment.variant_of(viewer) else { return Ok(()) };
        let viewings =
            Vec::from_iter(views.iter().filter(|view| Some(view.at) >= experiment.published_at));
        let Some(first) = viewings.first() else { return Ok(()) };

        until_saved(|| async {
            let mut draft = self.participants.load((viewer, &experiment.id)).await?;
            let participant = draft.get_or_insert_with(|| {
                FeedParticipant::new(experiment.id.clone(), variant.key.clone(), first.at)
            });
            participant.note_viewings(&viewings);
            let delta = ReportDelta::default().with_difference(
                draft.before(),
                draft.as_ref(),
                FeedParticipant::report_contribution,
            );
            let is_saved = self.report_sums.stage(Changes::of(&draft), delta).commit().await?;
            Ok(Attempt::if_saved(is_saved, ()))
        })
        .await
    }
}
