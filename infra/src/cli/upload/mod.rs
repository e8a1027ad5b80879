//! `matinee upload`: a folder of episodes becomes a drama.

mod folder;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use matinee_domain::{Digest, DramaId, Fields};
use serde_json::{Value, json};

use self::folder::{Episode, Folder};
use super::Server;
use crate::api_client::{ApiClient, upload::upload_in_encoding};

const DEFAULT_FREE_EPISODES: u32 = 3;
const DEFAULT_COIN_PRICE: u64 = 30;

#[derive(Args)]
pub struct Upload {
    /// It holds a video for each episode. It may hold trailer.mp4, cover.jpg, and subtitles such as 01.en.srt
    folder: PathBuf,
    /// The drama's id [default: made from the folder's name]
    #[arg(long)]
    id: Option<DramaId>,
    /// [default for a new drama: the folder's name]
    #[arg(long)]
    title: Option<String>,
    /// [default for a new drama: 3]
    #[arg(long, value_name = "COUNT")]
    free_episodes: Option<u32>,
    /// For each later episode [default for a new drama: 30]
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
    /// Approve it too, which takes a reviewer's role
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
        folder
            .episodes
            .iter()
            .for_each(|Episode { number, video, .. }| say!("{number:>4}  {}", name_of(video)));
        folder.passed_over.iter().for_each(|path| {
            eprintln!(
                "Passed over {}, which is no episode, cover or subtitles of one.",
                name_of(path)
            )
        });
        if self.dry_run {
            return Ok(());
        }
        let (api, id) =
            (self.server.client()?, self.id.clone().unwrap_or_else(|| id_from(&folder.name)));
        let is_new = api.find::<Value>(&format!("/v1/admin/dramas/{id}")).await?.is_none();
        // Folders share names such as "Season 1", and one show must not replace another.
        ensure!(
            is_new || self.id.is_some(),
            "a drama has the id {id} already. To change it, add --id {id}; for a new one, give another id"
        );
        check_nothing_is_left_over(&api, &id, &folder).await?;
        let mut submission = self.details(&folder.name, is_new);

        let style =
            ProgressStyle::with_template("{bar:40} {bytes} of {total_bytes}  {eta} left  {msg}")?;
        let progress = ProgressBar::new(folder.size_bytes()?).with_style(style);
        if let Some(cover) = &folder.cover {
            let upload: Value = api
                .get(&format!("/v1/admin/uploads/{}", send(&api, cover, None, &progress).await?))
                .await?;
            submission.insert("coverUrl".to_owned(), upload["url"].clone());
        }
        let mut episodes = Vec::new();
        for episode in &folder.episodes {
            episodes.push(send_episode(&api, episode, self.encoding.as_deref(), &progress).await?);
        }
        progress.finish_and_clear();
        submission.insert("episodes".to_owned(), episodes.into());

        let review: Value =
            api.post(&format!("/v1/admin/dramas/{id}/submission"), &submission).await?;
        let (count, revision) = (folder.episodes.len(), &review["revision"]);
        let mut is_approved = !matches!(review["step"].as_str(), Some("CHECKING" | "WAITING"));
        if self.approve && !is_approved {
            api.post::<Value>(
                &format!("/v1/admin/reviews/{id}/decision"),
                &json!({"approve": true, "revision": revision}),
            )
            .await?;
            is_approved = true;
        }
        let fate = if is_approved { "go live once they are transcoded" } else { "wait for review" };
        say!(
            "{count} episodes of the drama {id} {fate}, as revision {revision}. See /v1/admin/reviews/{id}."
        );
        Ok(())
    }

    /// A drama that exists keeps what no flag names.
    fn details(&self, name: &str, is_new: bool) -> Fields {
        let given = [
            ("title", json!(self.title), json!(name)),
            ("freeEpisodes", json!(self.free_episodes), json!(DEFAULT_FREE_EPISODES)),
            ("coinPrice", json!(self.coin_price), json!(DEFAULT_COIN_PRICE)),
            ("vipIncluded", json!(self.vip_included), json!(true)),
        ];
        let chosen = given.into_iter().filter_map(|(field, given, default)| {
            if is_new && given.is_null() {
                say!("{field} is {default}, as no flag gave it.");
            }
            Some((
                field.to_owned(),
                Some(given).filter(|given| !given.is_null()).or(is_new.then_some(default))?,
            ))
        });
        chosen.collect()
    }
}

/// The same for the same name, so that running it again finds the same drama.
fn id_from(name: &str) -> DramaId {
    name.to_lowercase().replace(' ', "-").parse().unwrap_or_else(|_| Digest::of(name).id())
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

async fn send(
    api: &ApiClient,
    path: &Path,
    encoding: Option<&str>,
    progress: &ProgressBar,
) -> Result<String> {
    progress.set_message(name_of(path));
    let id = upload_in_encoding(api, path, encoding, progress).await.with_context(|| {
        format!("cannot upload {}; what has arrived is kept for the next run", name_of(path))
    })?;
    // A log has no bar.
    if progress.is_hidden() {
        eprintln!("Uploaded {}", name_of(path));
    }
    Ok(id)
}

async fn send_episode(
    api: &ApiClient,
    Episode { number, video, subtitles }: &Episode,
    encoding: Option<&str>,
    progress: &ProgressBar,
) -> Result<Value> {
    let mut episode =
        json!({"episodeNumber": number, "uploadId": send(api, video, None, progress).await?});
    let mut tracks = Vec::new();
    for (language, path) in subtitles {
        let upload_id = send(api, path, encoding, progress).await?;
        tracks.push(json!({"language": language, "uploadId": upload_id}));
    }
    if !tracks.is_empty() {
        episode["subtitleUploads"] = tracks.into();
    }
    Ok(episode)
}

/// With a file taken out, the later ones move up, and the last episode would be there twice.
async fn check_nothing_is_left_over(api: &ApiClient, id: &DramaId, folder: &Folder) -> Result<()> {
    let review = api
        .find::<Value>(&format!("/v1/admin/reviews/{id}"))
        .await?
        .filter(|review| review["step"] != "LIVE");
    let last = folder.episodes.iter().map(|episode| u64::from(episode.number)).max();
    for video in review.iter().filter_map(|review| review["videos"].as_array()).flatten() {
        let (number, video_id) =
            (video["proposed"]["episodeNumber"].as_u64(), video["id"].as_str().unwrap_or_default());
        ensure!(
            number <= last,
            "{video_id} is in the review from an earlier run, and not in the folder. Take that video down first"
        );
    }
    Ok(())
}
