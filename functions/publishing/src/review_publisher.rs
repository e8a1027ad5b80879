//! What a review writes to the catalogue. Each write can be made twice.

use matinee_app::editor::{Editor, Mode};
use matinee_base::handles;
use matinee_domain::{
    DramaId, Fields, UploadId,
    catalog::video::{COVER_FILE, Edit, EditError, Track, Video, VideoStatus, media_folder},
    publishing::{
        FileKind, MediaSource, ProposedVideo, Review, SubtitleUpload, Transcode, TranscodeState,
        Upload,
        public_file::{image_key, key_under},
    },
};
use matinee_store::{
    Read, Result, StoreError, Write,
    catalog::CategoryTree,
    files::{Files, folder},
    public_media::PublicMedia,
    until_saved,
};
use serde_json::json;

use crate::{
    image_encoder::ImageEncoder,
    review_subject::ReviewSubject,
    upload_files::{SMALL_FILE_WITHIN, UploadFiles},
};

/// Or why it cannot be done, in words for whoever submitted it.
type Outcome<T> = Result<Result<T, String>>;

/// Leaves the function with the reason, if there is one.
macro_rules! or_refuse {
    ($outcome:expr) => {
        match $outcome {
            Ok(value) => value,
            Err(reason) => return Ok(Err(reason.to_string())),
        }
    };
}

handles! {
    pub struct ReviewPublisher {
        pub editor: Editor,
        categories: CategoryTree<Read>,
        upload_files: UploadFiles,
        media: Files<folder::Media, Write>,
        public: PublicMedia,
        encoder: ImageEncoder,
    }
}

impl ReviewPublisher {
    /// Gives what has not been live the status that goes with the review's step.
    pub async fn mirror(&self, review: &Review, subject: &ReviewSubject) -> Result<()> {
        let Some(status) = review.step.status() else { return Ok(()) };
        let is_behind = |current: VideoStatus| current.awaits_approval() && current != status;
        for (_, video) in Vec::from_iter(
            subject
                .parts(review)
                .filter(|(part, video)| part.goes_live && is_behind(video.listing.status)),
        ) {
            // With the version, so that an editor's own change of status stands.
            let fields = Fields::from_iter([
                ("status".to_owned(), json!(status)),
                ("version".to_owned(), json!(video.version)),
            ]);
            let outcome = self
                .editor
                .apply(&video.id, Some(video.clone()), Edit::Merge(&fields), Mode::Whole)
                .await?;
            if matches!(outcome, Err(EditError::Stale(_))) {
                return Err(StoreError::Contended);
            }
        }
        if let Some(drama) = subject
            .drama
            .as_ref()
            .filter(|drama| review.proposal.goes_live && is_behind(drama.details.status))
        {
            // A status alone is never refused.
            let _ = self.edit_drama(&drama.id, &Fields::new(), Some(status), None).await?;
        }
        Ok(())
    }

    /// A new drama's episodes come first, so that it appears whole.
    pub async fn release(
        &self,
        review: &Review,
        subject: &ReviewSubject,
        transcodes: &[Transcode],
    ) -> Outcome<()> {
        let mut first_cover = None;
        for (part, video) in Vec::from_iter(subject.parts(review)) {
            let transcode = transcodes.iter().find(|one| one.video_id == part.video_id);
            let video = or_refuse!(self.release_video(part, video, transcode).await?);
            first_cover = first_cover.or(video.content.cover_url);
        }
        let Some(drama) = &subject.drama else { return Ok(Ok(())) };
        let status = review.proposal.goes_live.then_some(VideoStatus::Approved);
        self.edit_drama(&drama.id, &review.proposal.fields, status, first_cover).await
    }

    async fn release_video(
        &self,
        part: &ProposedVideo,
        video: &Video,
        transcode: Option<&Transcode>,
    ) -> Outcome<Video> {
        let (mut fields, mut hosted, folder) =
            (part.fields.clone(), video.hosted.clone(), media_folder(&video.id));
        if part.source().is_some() {
            let Some(TranscodeState::Done(stream)) = transcode.map(|transcode| &transcode.state)
            else {
                return Ok(Err(format!("{} has not been transcoded.", video.id)));
            };
            let still = self.public.url(&format!("{}/{COVER_FILE}", stream.folder));
            if video.content.cover_url.is_none() || video.content.cover_url == hosted.still {
                fields.entry("coverUrl").or_insert(json!(still));
            }
            fields.insert("durationMs".to_owned(), json!(stream.duration_ms));
            // Cards would go on offering the media that this replaces.
            if matches!(part.source(), Some(MediaSource::Upload(_))) {
                fields.insert("playUrl".to_owned(), json!(null));
            }
            (hosted.stream, hosted.still) = (Some(stream.clone()), Some(still));
        }
        if let Some(id) = &part.media.cover_upload_id {
            let cover_url = or_refuse!(self.publish_cover(video, id).await?);
            fields.insert("coverUrl".to_owned(), json!(cover_url));
        }
        if let Some(subtitles) = &part.media.subtitle_uploads {
            hosted.tracks.clear();
            for SubtitleUpload { language, label, upload_id } in subtitles.iter().cloned() {
                let file = format!("{folder}/{upload_id}.vtt");
                // A long drama may take several runs, and each must get further than the last.
                if video.hosted.tracks.iter().all(|track| track.file != file) {
                    let upload = or_refuse!(self.upload(&upload_id, FileKind::Subtitles).await?);
                    let text = or_refuse!(self.upload_files.subtitles(&upload).await?);
                    self.media.write(&file, text.into(), SMALL_FILE_WITHIN).await?;
                }
                hosted.tracks.push(Track { language, label, file });
            }
        }
        if part.goes_live {
            fields.insert("status".to_owned(), json!(VideoStatus::Approved));
        }
        let edited = self
            .editor
            .apply(&video.id, Some(video.clone()), Edit::Release(&fields, &hosted), Mode::Whole)
            .await?;
        Ok(edited
            .map(|edited| edited.video)
            .map_err(|error| format!("{} cannot be changed so: {error}", video.id)))
    }

    /// Returns the cover's address.
    async fn publish_cover(&self, video: &Video, id: &UploadId) -> Outcome<String> {
        let folder = media_folder(&video.id);
        // An earlier run for a long drama may have done this one.
        if let Some(url) = &video.content.cover_url
            && let Some(key) = key_under(&format!("{folder}/{id}"), url)
        {
            return Ok(Ok(self.public.url(key)));
        }
        let upload = or_refuse!(self.upload(id, FileKind::Image).await?);
        let file = self.upload_files.read(&upload).await?;
        let image = or_refuse!(self.encoder.for_display(file).await);
        let key = image_key(&folder, id.as_str(), image.file_type);
        self.media.write(&key, image.bytes, SMALL_FILE_WITHIN).await?;
        Ok(Ok(self.public.url(&key)))
    }

    async fn upload(&self, id: &UploadId, kind: FileKind) -> Outcome<Upload> {
        let upload = or_refuse!(
            self.upload_files.uploads.get(id).await?.ok_or("An upload is gone. Send it again.")
        );
        or_refuse!(upload.usable_as(kind).map_err(|why| format!("An upload {why}")));
        Ok(Ok(upload))
    }

    /// `cover` is for a drama that has none.
    async fn edit_drama(
        &self,
        id: &DramaId,
        fields: &Fields,
        status: Option<VideoStatus>,
        cover: Option<String>,
    ) -> Outcome<()> {
        let categories = self.categories.get(()).await?.unwrap_or_default();
        until_saved(|| async {
            let (mut draft, mut fields, now) =
                (self.editor.dramas.load(id).await?, fields.clone(), self.editor.clock.now());
            let Some(drama) = draft.as_mut() else { return Ok(Some(Ok(()))) };
            let before = drama.clone();
            let base = drama.details.clone();
            fields.extend(
                status
                    .filter(|_| base.status.awaits_approval())
                    .map(|status| ("status".to_owned(), json!(status))),
            );
            if base.cover_url.is_none() && cover.is_some() {
                fields.entry("coverUrl").or_insert(json!(cover));
            }
            if let Err(invalid) = drama.edit(&base, &fields, &categories, now) {
                return Ok(Some(Err(format!("The drama cannot be changed so: {invalid}"))));
            }
            // An episode may have got a `playUrl` while these prices waited for review.
            if let Err(invalid) = self.editor.check_repricing(&before, &drama.details, &[]).await? {
                return Ok(Some(Err(format!("The drama cannot be changed so: {invalid}"))));
            }
            Ok(self.editor.dramas.save(&mut draft, now).await?.then_some(Ok(())))
        })
        .await
    }
}
