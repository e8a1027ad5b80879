//! What a build keeps of the catalogue as it streams past.

use chrono::{DateTime, Utc};
use matinee_domain::{
    VideoId,
    catalog::{
        drama::Drama,
        video::VideoRanking,
        visibility::{Surface, VisibilityContext},
    },
    feed::{Candidate, Manifest},
    settings::FeedSettings,
};

pub struct CandidateCollector {
    read_at: DateTime<Utc>,
    surface: Surface,
    /// Modules alone. With no drama in it, it shows no episode.
    context: VisibilityContext,
    first_writes_left: u32,
    pub videos_read: usize,
    pub candidates: Vec<Candidate>,
    pub settling: usize,
    pub scores_changed: usize,
    pub scores_to_write: Vec<(VideoId, u64)>,
}

impl CandidateCollector {
    pub fn new(
        read_at: DateTime<Utc>,
        settings: &FeedSettings,
        context: VisibilityContext,
    ) -> Self {
        Self {
            read_at,
            surface: settings.surface(),
            context,
            first_writes_left: settings.max_initialization_writes,
            videos_read: 0,
            candidates: Vec::new(),
            settling: 0,
            scores_changed: 0,
            scores_to_write: Vec::new(),
        }
    }

    pub fn take(&mut self, video: VideoRanking) {
        let score = video.tally.score(video.baseline);
        self.videos_read += 1;
        if video.stored_score != Some(score) {
            self.scores_changed += 1;
            let is_first = video.stored_score.is_none();
            if !is_first || self.first_writes_left > 0 {
                self.first_writes_left -= u32::from(is_first);
                self.scores_to_write.push((video.id.clone(), score));
            }
        }
        self.note_settling(video.candidate_since);
        if self.context.shows(&video.id, &video.listing, self.surface, self.read_at) {
            self.candidates.push(Candidate::new(video.id, score, video.listing.approved_at));
        }
    }

    /// A drama is fresh when it has a new episode.
    pub fn take_drama(&mut self, drama: &Drama) {
        self.note_settling(drama.candidate_since);
        let is_shown = self.context.shows_drama(drama, self.surface, self.read_at);
        if let Some(lead) = drama.lead_video_at(self.read_at).filter(|_| is_shown) {
            let published_at = drama.latest_published_at(self.read_at);
            self.candidates.push(Candidate::new(lead.clone(), drama.score(), published_at));
        }
    }

    fn note_settling(&mut self, since: Option<DateTime<Utc>>) {
        let period = Manifest::index_lag_period(self.read_at);
        self.settling += usize::from(since.is_some_and(|since| period.contains(&since)));
    }
}
