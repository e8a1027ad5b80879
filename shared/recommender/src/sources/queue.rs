//! Offers the videos that the request brings: the queue's next, and those that staff have boosted.

use matinee_domain::discovery::ranking::CandidateSource;

use crate::candidates::Candidates;

pub(super) fn offer(candidates: &mut Candidates<'_>) {
    let request = candidates.request;
    let videos = candidates.videos;
    let lists =
        [(CandidateSource::Queue, request.queue), (CandidateSource::Boosted, request.boosted)];
    for (source, ids) in lists {
        candidates.take(source, ids.len(), ids.iter().map(|id| videos.named(id)));
    }
}
