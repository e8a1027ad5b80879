//! Offers the new videos that have been shown least. Among equals, the newest comes first.

use matinee_domain::discovery::ranking::CandidateSource;

use crate::candidates::Candidates;

const WANTED: usize = 20;

pub(super) fn offer(candidates: &mut Candidates<'_>) {
    let request = candidates.request;
    let videos = candidates.videos;
    if request.weights.trial_share == 0.0 {
        return;
    }
    let trials = request.live.trials.iter();
    let open = trials.filter(|trial| request.live.has_impressions_left(trial, request.picks));
    let mut open = Vec::from_iter(open.map(|trial| (trial.impressions(), trial.video)));
    open.sort_by_key(|(impressions, _)| *impressions);
    let new = open.into_iter().filter_map(|(_, video)| videos.find(video)).filter(|video| {
        video.item.is_some_and(|item| item.is_newer_than(request.picks.trial_hours, request.now))
    });
    candidates.take(CandidateSource::Trial, WANTED, new);
}
