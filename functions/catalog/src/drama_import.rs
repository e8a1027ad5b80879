//! `drama-import`: imports dramas from rows that are one episode each, for `matinee import dramas`.

use std::{collections::BTreeMap, sync::Arc};

use chrono::{DateTime, Utc};
use matinee_base::handles;
use matinee_domain::{
    CategoryId, DramaId, FieldError, Fields, Invalid, VideoId,
    catalog::{
        drama::{Categories, DramaPatch},
        video::{Edit, IncomingMedia, Video, VideoPatch},
    },
    operations::import::{
        ImportEffect, ImportResults, MAX_BODY_BYTES, MAX_EPISODE_ROWS, RowOutcome, RowResult,
        parse_row,
    },
};
use matinee_runtime::{
    Function,
    http::{Body, Import, Problem, Reply, Routes, State, routes, until_saved},
};
use matinee_store::{Attempt, Write, catalog::CategoryRecords};
use serde::Deserialize;
use utoipa::ToSchema;

use crate::{
    drama_pricing::EpisodeMedia,
    drama_request::DramaRequest,
    drama_writer::{DramaWriter, WriteMode, WritePlan},
    episode_batch::{CheckedBatch, Episode},
    source_fetch::{PendingFetch, RowSource, SourceFetches},
    video_import::stays_removed,
};

pub fn function() -> Function {
    Function::endpoint("drama-import", Routes::new().routes(routes!(import_dramas)))
        .timeout_seconds(29)
        .memory_mb(1024)
}

/// Every new drama writes the same count of dramas, so parallel writes would only conflict.
const PARALLEL_DRAMAS: usize = 1;

handles! {
    struct DramaImport {
        writer: DramaWriter,
        categories: CategoryRecords<Write>,
        sources: SourceFetches,
    }
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct DramaRow {
    drama_id: DramaId,
    /// The drama's own fields. Any of its rows may give them, and the rows that do must agree.
    #[serde(default)]
    #[schema(value_type = Option<DramaPatch>)]
    drama: Fields,
    /// The episode needs an `episodeNumber`, or the `id` of one of the drama's episodes.
    #[schema(value_type = Option<VideoPatch>)]
    episode: Option<Fields>,
    /// Set this if an earlier request had the same `drama`, so that its effects are not reported
    /// twice.
    #[serde(default)]
    is_continued: bool,
}

/// Import up to 400 episodes, with their dramas
///
/// A fault in an episode refuses its row, and a fault in a drama all of that drama's rows. Only the
/// given fields change, so sending them again is safe.
#[utoipa::path(
    post, path = "/v1/admin/imports/dramas", tag = "Moving", security(("staff" = ["editor"])),
    request_body = inline(Import<DramaRow>), responses((status = 200, body = ImportResults)),
)]
async fn import_dramas(
    State(importer): State<Arc<DramaImport>>,
    Body(import): Body<Import<Fields>, MAX_BODY_BYTES>,
) -> Reply<ImportResults> {
    import.check_len(MAX_EPISODE_ROWS)?;
    let importer = &*importer;
    let dry_run = import.dry_run;
    let read = |fields| parse_row(fields).map(|row: DramaRow| (row.drama_id.clone(), row));
    let apply = |id, rows: Vec<DramaRow>| async move {
        match importer.import_drama(&id, &rows, dry_run).await {
            Ok(results) => Ok(results),
            // A fault in the drama's own fields refuses all of its rows.
            Err(problem) => {
                problem.into_invalid().map(|invalid| vec![RowResult::from(invalid); rows.len()])
            }
        }
    };
    import.by_group_within(PARALLEL_DRAMAS, read, apply).await
}

/// The episodes of one drama's rows. Every map is keyed by the index of the row.
#[derive(Default)]
struct RowEpisodes {
    /// The episodes in which no fault has been found.
    valid: BTreeMap<usize, VideoPatch>,
    source_urls: BTreeMap<usize, String>,
    refused: BTreeMap<usize, RowResult>,
}

/// A source to fetch for the episode of one row.
struct EpisodeFetch {
    row_index: usize,
    fetch: PendingFetch,
    video: Video,
}

impl DramaImport {
    /// Imports the rows of one drama, and returns a result for each.
    async fn import_drama(
        &self,
        id: &DramaId,
        rows: &[DramaRow],
        dry_run: bool,
    ) -> Result<Vec<RowResult>, Problem> {
        let details = agreed_details(rows)?;
        let category_ids = details.category_ids.value().cloned().unwrap_or_default();
        let mut categories = self.categories.get(()).await?.unwrap_or_default();
        let new_categories = categories.add_missing(&category_ids)?;

        let mut episodes = self.read_episodes(rows).await?;
        let mut plan = self.plan_valid_episodes(id, &details, &categories, &mut episodes).await?;
        // What happens to the drama itself is reported with its first row that is not refused.
        let first_valid = (0..rows.len()).find(|index| !episodes.refused.contains_key(index));
        let Some(first_valid) = first_valid else {
            return Ok(episodes.refused.into_values().collect());
        };
        let now = self.writer.editor.clock.now();
        let fetches = prepare_fetches(&mut plan, &episodes, now)?;

        let mut results = row_results(rows, &plan, episodes, now);
        let status = plan.checked.drama.details.status;
        results[first_valid].stays_removed |= stays_removed(status, details.status);
        if !is_continued(rows) {
            count_drama(&self.writer, &plan, &mut results[first_valid]).await?;
        }
        results[first_valid].count(ImportEffect::NewCategories, new_categories);

        if !dry_run {
            if new_categories > 0 {
                self.save_categories(&category_ids).await?;
            }
            self.writer.execute(plan).await?;
        }
        for EpisodeFetch { row_index, fetch, video } in fetches {
            self.sources.begin(fetch, &video, dry_run, &mut results[row_index]).await?;
        }
        Ok(results)
    }

    async fn read_episodes(&self, rows: &[DramaRow]) -> Result<RowEpisodes, Problem> {
        let mut episodes = RowEpisodes::default();
        for (index, row) in rows.iter().enumerate() {
            let Some(mut episode) = row.episode.clone() else { continue };
            match self.sources.take_from(&mut episode).await? {
                RowSource::Absent => {}
                RowSource::Allowed(url) => {
                    episodes.source_urls.insert(index, url);
                }
                RowSource::Refused(invalid) => {
                    episodes.refused.insert(index, invalid.into());
                    continue;
                }
            }
            match VideoPatch::parse(episode) {
                Ok(episode) => {
                    episodes.valid.insert(index, episode);
                }
                Err(invalid) => {
                    episodes.refused.insert(index, within("episode", invalid).into());
                }
            }
        }
        Ok(episodes)
    }

    /// Plans the write. Each time that the plan finds faults in episodes, their rows are refused and
    /// the rest are planned again. The plan's episodes are then those of `episodes.valid`, in order.
    async fn plan_valid_episodes(
        &self,
        id: &DramaId,
        details: &DramaPatch,
        categories: &Categories,
        episodes: &mut RowEpisodes,
    ) -> Result<WritePlan, Problem> {
        loop {
            let row_indexes: Vec<usize> = episodes.valid.keys().copied().collect();
            let mut media = EpisodeMedia::new();
            for (batch_index, row_index) in row_indexes.iter().enumerate() {
                if episodes.source_urls.contains_key(row_index) {
                    media.insert(batch_index, IncomingMedia::Source);
                }
            }
            let request = DramaRequest {
                details: details.clone(),
                episodes: episodes.valid.values().cloned().collect(),
                schedule: None,
            };
            let planned = self
                .writer
                .plan_with_categories(categories.clone(), id, request, WriteMode::Import, &media)
                .await;
            let invalid = match planned {
                Ok(plan) => return Ok(plan),
                Err(problem) => problem.into_invalid()?,
            };
            for (batch_index, error) in faulty_episodes(invalid)? {
                let Some(row_index) = row_indexes.get(batch_index) else {
                    return Err(Problem::internal("no such episode"));
                };
                episodes.valid.remove(row_index);
                let result = episodes.refused.entry(*row_index);
                result.or_insert(RowOutcome::Refused.into()).errors.push(error);
            }
        }
    }

    async fn save_categories(&self, ids: &[CategoryId]) -> Result<(), Problem> {
        until_saved(|| async {
            let mut tree = self.categories.load(()).await?;
            tree.get_or_insert_default().add_missing(ids)?;
            Ok(Attempt::if_saved(tree.save().await?, ()))
        })
        .await
    }
}

fn is_continued(rows: &[DramaRow]) -> bool {
    rows.iter().any(|row| row.is_continued)
}

/// Makes the planned episodes that have a source wait for their media.
fn prepare_fetches(
    plan: &mut WritePlan,
    episodes: &RowEpisodes,
    now: DateTime<Utc>,
) -> Result<Vec<EpisodeFetch>, Problem> {
    let mut fetches = Vec::new();
    for (&row_index, episode) in std::iter::zip(episodes.valid.keys(), &mut plan.checked.episodes) {
        let Some(url) = episodes.source_urls.get(&row_index) else { continue };
        let before = episode.before.as_ref();
        let fetch = PendingFetch::new(url.clone(), &mut episode.fields, before);
        episode.after = Edit::Import(&episode.fields).apply(&episode.after.id, before, now)?;
        fetches.push(EpisodeFetch { row_index, fetch, video: episode.after.clone() });
    }
    Ok(fetches)
}

/// Returns what each row does to its episode.
fn row_results(
    rows: &[DramaRow],
    plan: &WritePlan,
    episodes: RowEpisodes,
    now: DateTime<Utc>,
) -> Vec<RowResult> {
    let mut results = vec![RowResult::from(RowOutcome::Unchanged); rows.len()];
    for (row_index, refusal) in episodes.refused {
        results[row_index] = refusal;
    }
    let new_details = &plan.checked.drama.details;
    let mut old_details = plan.before.as_ref().map(|drama| &drama.details);
    if is_continued(rows) {
        // An earlier request has already reported what the drama's own fields change.
        old_details = Some(new_details);
    }
    for ((&row_index, asked), episode) in std::iter::zip(&episodes.valid, &plan.checked.episodes) {
        let Episode { before, after, .. } = episode;
        let was_on_roster = plan.before.as_ref().is_some_and(|drama| drama.has_episode(&after.id));
        let is_on_roster = plan.checked.drama.has_episode(&after.id);
        let is_change = before.as_ref() != Some(after) || was_on_roster != is_on_roster;
        let mut result = RowResult::of(before.is_none(), is_change);
        let old_drama = if was_on_roster { old_details } else { None };
        let before = before.as_ref().map(|video| (video, old_drama));
        result.count_exposure(before, (after, Some(new_details)), now);
        result.stays_removed = stays_removed(after.listing.status, asked.status);
        results[row_index] = result;
    }
    results
}

/// Collects the drama's own fields from its rows, which must not contradict each other.
fn agreed_details(rows: &[DramaRow]) -> Result<DramaPatch, Invalid> {
    let mut details = Fields::new();
    for (field, value) in rows.iter().flat_map(|row| &row.drama) {
        if details.entry(field).or_insert_with(|| value.clone()) != value {
            return Err(Invalid::field(
                format!("drama.{field}"),
                "differs between the drama's rows",
            ));
        }
    }
    DramaPatch::parse(details).map_err(|invalid| within("drama", invalid))
}

fn within(part: &str, errors: Invalid) -> Invalid {
    let mut invalid = Invalid::default();
    invalid.add_within(part, errors);
    invalid
}

/// Returns each error with the index of its episode in the batch. If any error is about the drama
/// itself, it fails with those errors instead.
fn faulty_episodes(Invalid(errors): Invalid) -> Result<Vec<(usize, FieldError)>, Invalid> {
    let mut of_episodes = Vec::new();
    let mut of_drama = Invalid::default();
    for FieldError { field, message } in errors {
        if let Some((index, name)) = split_episode_path(&field) {
            of_episodes.push((index, FieldError { field: format!("episode.{name}"), message }));
        } else if field.starts_with("episode") && field != "episodeDurationMs" {
            // The episodes are at fault together, such as two that have one number.
            of_drama.add("episode.episodeNumber", message);
        } else {
            of_drama.add(format!("drama.{field}"), message);
        }
    }
    of_drama.or(of_episodes)
}

/// Splits a path such as `episodes[3].title` into its index and its field.
fn split_episode_path(path: &str) -> Option<(usize, &str)> {
    let (index, field) = path.strip_prefix("episodes[")?.split_once("].")?;
    Some((index.parse().ok()?, field))
}

/// Counts what the drama's own fields change, including for episodes that are in none of the rows.
async fn count_drama(
    writer: &DramaWriter,
    plan: &WritePlan,
    result: &mut RowResult,
) -> Result<(), Problem> {
    let details = &plan.checked.drama.details;
    let Some(before) = &plan.before else {
        result.outcome = RowOutcome::Created;
        result.count(ImportEffect::NewDramas, 1);
        return Ok(());
    };
    if before.details == *details {
        return Ok(());
    }
    if result.outcome == RowOutcome::Unchanged {
        result.outcome = RowOutcome::Updated;
    }
    for video in &other_episodes(writer, &plan.checked).await? {
        result.count_exposure(
            Some((video, Some(&before.details))),
            (video, Some(details)),
            writer.editor.clock.now(),
        );
    }
    Ok(())
}

/// Returns the drama's episodes that the request does not name.
async fn other_episodes(
    writer: &DramaWriter,
    checked: &CheckedBatch,
) -> Result<Vec<Video>, Problem> {
    let mut ids: Vec<VideoId> =
        checked.drama.roster().iter().map(|entry| entry.id.clone()).collect();
    ids.retain(|id| checked.episodes.iter().all(|episode| episode.after.id != *id));
    Ok(writer.editor.catalog.videos(&ids).await?)
}
