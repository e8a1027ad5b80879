//! `matinee erasures`: the log of deleted accounts, which a restore of the tables does not undo.

use anyhow::Result;
use chrono::NaiveDate;
use clap::{Args, Subcommand};
use futures::{StreamExt, TryStreamExt, stream};
use matinee_accounts::erasure_replay::{ErasureEntry, ReplayedErasure};
use matinee_runtime::http::List;
use serde_json::json;

use super::Server;
use crate::api_client::ApiClient;

const PATH: &str = "/v1/admin/erasures";
const PARALLEL_REPLAYS: usize = 8;

#[derive(Subcommand)]
pub enum Erasures {
    /// Print each deleted account, with the day of its deletion
    List(Selection),
    /// Erase the deleted accounts again, after restoring a table. Running it again is safe
    Replay(Selection),
}

#[derive(Args)]
pub struct Selection {
    /// Only those deleted on this day in UTC or later, such as 2030-05-01 [default: all]
    #[arg(long, value_name = "DAY")]
    since: Option<NaiveDate>,
    #[command(flatten)]
    server: Server,
}

impl Erasures {
    pub async fn run(self) -> Result<()> {
        let (Self::List(selection) | Self::Replay(selection)) = &self;
        let api = selection.server.client()?;
        let entries = read_log(&api, selection.since).await?;
        match self {
            Self::List(_) => {
                for entry in entries {
                    say!("{} {}", entry.deleted_on, entry.user_id);
                }
                Ok(())
            }
            Self::Replay(_) => replay_all(&api, &entries).await,
        }
    }
}

async fn read_log(api: &ApiClient, since: Option<NaiveDate>) -> Result<Vec<ErasureEntry>> {
    let since = since.map(|day| day.to_string()).unwrap_or_default();
    let mut entries = Vec::new();
    let mut cursor = String::new();
    loop {
        let path = format!("{PATH}?since={since}&limit=100&cursor={cursor}");
        let page: List<ErasureEntry> = api.get(&path).await?;
        entries.extend(page.items);
        match page.next_cursor {
            Some(next) => cursor = next,
            None => return Ok(entries),
        }
    }
}

async fn replay_all(api: &ApiClient, entries: &[ErasureEntry]) -> Result<()> {
    let replays = stream::iter(entries).map(|entry| replay(api, entry));
    let outcomes: Vec<_> = replays.buffered(PARALLEL_REPLAYS).try_collect().await?;
    let come_back = outcomes.iter().filter(|outcome| outcome.had_come_back).count();
    say!("{} replayed, {come_back} had come back", entries.len());
    Ok(())
}

async fn replay(api: &ApiClient, entry: &ErasureEntry) -> Result<ReplayedErasure> {
    let path = format!("{PATH}/{}/replay", entry.user_id);
    let outcome: ReplayedErasure = api.post(&path, &json!({})).await?;
    if outcome.had_come_back {
        say!("{}: deleted again", entry.user_id);
    }
    Ok(outcome)
}
