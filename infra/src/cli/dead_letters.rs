//! `matinee dead-letters`: lists the messages that consumers gave up on, or sends them back.

use anyhow::{Result, ensure};
use clap::{Args, Subcommand};
use matinee_operations::dead_letter_admin::{DeadLetter, DeadLetterCount, RedriveResult};
use matinee_runtime::http::List;
use serde_json::json;

use super::Server;
use crate::api_client::ApiClient;

const PATH: &str = "/v1/admin/dead-letters";

#[derive(Subcommand)]
pub enum DeadLetters {
    /// Count each consumer's dead letters, and show some of them
    List(Selection),
    /// Send the dead letters back to their consumer
    Redrive(Selection),
}

#[derive(Args)]
pub struct Selection {
    /// Only the dead letters of this consumer [default: all]
    consumer: Option<String>,
    #[command(flatten)]
    server: Server,
}

impl DeadLetters {
    pub async fn run(self) -> Result<()> {
        let (Self::List(selection) | Self::Redrive(selection)) = &self;
        let api = selection.server.client()?;
        let mut queues = api.get::<List<DeadLetterCount>>(PATH).await?.items;
        if let Some(wanted) = &selection.consumer {
            let names =
                Vec::from_iter(queues.iter().map(|queue| queue.consumer.clone())).join(", ");
            queues.retain(|queue| queue.consumer == *wanted);
            ensure!(!queues.is_empty(), "there is no consumer {wanted}; the consumers are {names}");
        }
        for DeadLetterCount { consumer, count } in queues {
            match self {
                _ if count == 0 => say!("{consumer}: no dead letters"),
                Self::List(_) => list(&api, &consumer, count).await?,
                Self::Redrive(_) => {
                    let path = format!("{PATH}/{consumer}/redrive");
                    let RedriveResult { moved, left } = api.post(&path, &json!({})).await?;
                    say!("{consumer}: {moved} sent back, {left} left");
                }
            }
        }
        Ok(())
    }
}

async fn list(api: &ApiClient, consumer: &str, count: usize) -> Result<()> {
    say!("{consumer}: {count} dead");
    for letter in api.get::<List<DeadLetter>>(&format!("{PATH}/{consumer}")).await?.items {
        // Each is printed as JSON, so that a body cannot hold control codes for the terminal.
        say!("  {}", json!(letter));
    }
    Ok(())
}
