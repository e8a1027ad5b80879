//! `matinee upload` uploads a folder of episodes and submits them for review as a drama.

mod folder;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use matinee_domain::{Digest, DramaId, Fields};
use serde_json::{Value, json};

use self::folder::{Episode, Folder, SubtitleFile, file_name};
use super::Server;
use crate::api_client::{ApiClient, review, upload::upload_in_encoding};

const DEFAULT_FREE_EPISODES: u32 = 3;
const DEFAULT_COIN_PRICE: u64 = 30;

#[derive(Args)]
pub struct Upload {
    /// A folder with one video for each episode. It may also hold trailer.mp4, cover.jpg, and subtitles such as 01.en.srt
    folder: PathBuf,
    /// The drama's id [default: made from the folder's name]
    #[arg(long)]
    id: Option<DramaId>,
    /// The drama's title [default for a new drama: the folder's name]
    #[arg(long)]
    title: Option<String>,
    /// How many of the first episodes are free [default for a new drama: 3]
    #[arg(long, value_name = "COUNT")]
    free_episodes: Option<u32>,
    /// The price of each later episode [default for a new drama: 30]
    #[arg(long, value_name = "COINS")]
    coin_price: Option<u64>,
    /// Whether VIPs watch without coins [default for a new drama: true]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, default_missing_value = "true")]
    vip_included: Option<bool>,
    /// The number of the folder's first episode
    #[arg(long, value_name = "NUMBER", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    first_episode: u32,
    /// The subtitle files' text encoding, such as gbk or windows-1252 [default: UTF-8]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// Also approve the submission, which needs the reviewer role
    #[arg(long)]
    approve: bool,
    /// Show which file would be which episode, and upload nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    server: Server,
}

impl Upload {
    pub async fn run(self) -> Result<()> {
        let folder = Folder::read(&self.folder, self.first_episode)?;
        print_contents(&folder);
        if self.dry_run {
            return Ok(());
        }

        let api = self.server.client()?;
        let id = self.id.clone().unwrap_or_else(|| id_from_name(&folder.name));
        let is_new = api.find::<Value>(&format!("/v1/admin/dramas/{id}")).await?.is_none();
        // Different shows have folders with the same name, such as "Season 1". One show must not
        // replace another.
        ensure!(
            is_new || self.id.is_some(),
            "a drama has the id {id} already. To change it, add --id {id}; for a new one, give another id"
        );
        check_no_leftover_episodes(&api, &id, &folder).await?;

        let mut submission = self.drama_fields(&folder.name, is_new);
        submission.extend(upload_folder(&api, &folder, self.encoding.as_deref()).await?);
        let review: Value =
            api.post(&format!("/v1/admin/dramas/{id}/submission"), &submission).await?;

        let mut is_approved = !review::needs_decision(&review);
        if self.approve && !is_approved {
            review::approve(&api, id.as_str(), &review).await?;
            is_approved = true;
        }

        let count = folder.episodes.len();
        let revision = &review["revision"];
        let next = if is_approved { "go live once they are transcoded" } else { "wait for review" };
        say!(
            "{count} episodes of the drama {id} {next}, as revision {revision}. See /v1/admin/reviews/{id}."
        );
        Ok(())
    }

    /// Returns the fields that the flags set. A new drama gets defaults for the others, and an
    /// existing drama keeps its values.
    fn drama_fields(&self, folder_name: &str, is_new: bool) -> Fields {
        let flags = [
            ("title", json!(self.title), json!(folder_name)),
            ("freeEpisodes", json!(self.free_episodes), json!(DEFAULT_FREE_EPISODES)),
            ("coinPrice", json!(self.coin_price), json!(DEFAULT_COIN_PRICE)),
            ("vipIncluded", json!(self.vip_included), json!(true)),
        ];
        let mut fields = Fields::new();
        for (field, given, default) in flags {
            if !given.is_null() {
                fields.insert(field.to_owned(), given);
            } else if is_new {
                say!("{field} is {default}, as no flag gave it.");
                fields.insert(field.to_owned(), default);
            }
        }
        fields
    }
}

fn print_contents(folder: &Folder) {
    for Episode { number, video, .. } in &folder.episodes {
        say!("{number:>4}  {}", file_name(video));
    }
    for path in &folder.skipped {
        eprintln!(
            "Passed over {}, which is no episode, cover or subtitles of one.",
            file_name(path)
        );
    }
}

/// The same name always gives the same id, so a second run finds the same drama.
fn id_from_name(name: &str) -> DramaId {
    name.to_lowercase().replace(' ', "-").parse().unwrap_or_else(|_| Digest::of(name).id())
}

/// Uploads the folder's files, and returns the fields of the submission that refer to them.
async fn upload_folder(api: &ApiClient, folder: &Folder, encoding: Option<&str>) -> Result<Fields> {
    let style =
        ProgressStyle::with_template("{bar:40} {bytes} of {total_bytes}  {eta} left  {msg}")?;
    let progress = ProgressBar::new(folder.size_bytes()?).with_style(style);
    let mut fields = Fields::new();

    if let Some(cover) = &folder.cover {
        let upload_id = upload_file(api, cover, None, &progress).await?;
        let upload: Value = api.get(&format!("/v1/admin/uploads/{upload_id}")).await?;
        fields.insert("coverUrl".to_owned(), upload["url"].clone());
    }

    let mut episodes = Vec::new();
    for episode in &folder.episodes {
        episodes.push(upload_episode(api, episode, encoding, &progress).await?);
    }
    fields.insert("episodes".to_owned(), episodes.into());

    progress.finish_and_clear();
    Ok(fields)
}

async fn upload_episode(
    api: &ApiClient,
    Episode { number, video, subtitles }: &Episode,
    encoding: Option<&str>,
    progress: &ProgressBar,
) -> Result<Value> {
    let upload_id = upload_file(api, video, None, progress).await?;
    let mut episode = json!({"episodeNumber": number, "uploadId": upload_id});

    let mut tracks = Vec::new();
    for SubtitleFile { language, path } in subtitles {
        let upload_id = upload_file(api, path, encoding, progress).await?;
        tracks.push(json!({"language": language, "uploadId": upload_id}));
    }
    if !tracks.is_empty() {
        episode["subtitleUploads"] = tracks.into();
    }
    Ok(episode)
}

/// Returns the upload's id.
async fn upload_file(
    api: &ApiClient,
    path: &Path,
    encoding: Option<&str>,
    progress: &ProgressBar,
) -> Result<String> {
    let name = file_name(path);
    progress.set_message(name.clone());
    let id = upload_in_encoding(api, path, encoding, progress).await.with_context(|| {
        format!("cannot upload {name}; what has arrived is kept for the next run")
    })?;
    // The progress bar is hidden when the output goes to a log, so print a line instead.
    if progress.is_hidden() {
        eprintln!("Uploaded {name}");
    }
    Ok(id)
}

/// Fails if an earlier run submitted more episodes than the folder holds now. When a file is
/// removed, the later episodes move up, and the last one would be in the review twice.
async fn check_no_leftover_episodes(api: &ApiClient, id: &DramaId, folder: &Folder) -> Result<()> {
    let Some(review) = api.find::<Value>(&format!("/v1/admin/reviews/{id}")).await? else {
        return Ok(());
    };
    if review["step"] == "LIVE" {
        return Ok(());
    }
    let Some(videos) = review["videos"].as_array() else {
        return Ok(());
    };

    let last_episode = folder.episodes.iter().map(|episode| u64::from(episode.number)).max();
    for video in videos {
        let video_id = video["id"].as_str().unwrap_or_default();
        ensure!(
            video["proposed"]["episodeNumber"].as_u64() <= last_episode,
            "{video_id} is in the review from an earlier run, and not in the folder. Take that video down first"
        );
    }
    Ok(())
}
