//! `drama-import`: dramas from a sheet with a row for each episode, for `matinee import dramas`.

use std::{collections::BTreeMap, sync::Arc};

use matinee_base::handles;
use matinee_domain::{
    DramaId, FieldError, Fields, Invalid, VideoId,
    catalog::{
        drama::DramaDetails,
        video::{Edit, IncomingMedia, Video},
    },
    operations::import::{Effect, ImportResults, MAX_BODY_BYTES, RowOutcome, RowResult, typed},
};
use matinee_runtime::{
    Function,
    http::{Body, Import, Problem, Reply, Routes, State, routes, until_saved},
};
use matinee_store::{Write, catalog::CategoryTree};
use serde::Deserialize;
use serde_json::json;
use utoipa::ToSchema;

use crate::{
    drama_pricing::EpisodeMedia,
    drama_writer::{DramaWriter, Plan, Writing},
    episode_batch::{Checked, Episode, MAX_EPISODES},
    source_fetch::{Fetch, Sources},
    video_admin::VideoFields,
    video_import::stays_removed,
};

pub fn function() -> Function {
    Function::endpoint("drama-import", Routes::new().routes(routes!(import_dramas)))
        .timeout_seconds(29)
        .memory_mb(1024)
}

/// Each new drama writes the one count of dramas, so two at a time would only collide.
const PARALLEL_DRAMAS: usize = 1;

handles! {
    struct DramaImport {
        writer: DramaWriter,
        categories: CategoryTree<Write>,
        sources: Sources,
    }
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct DramaRow {
    drama_id: DramaId,
    /// Any of a drama's rows may give these, and those that do must agree.
    #[serde(default)]
    #[schema(value_type = Option<DramaDetails>)]
    drama: Fields,
    /// It has an `episodeNumber`, or the `id` of one of the drama's episodes.
    #[schema(value_type = Option<VideoFields>)]
    episode: Option<Fields>,
    /// An earlier request had the same `drama`, and reported what that changes.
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
    import.check_len(MAX_EPISODES)?;
    let (importer, dry_run) = (&importer, import.dry_run);
    let read = |fields| typed(fields).map(|row: DramaRow| (row.drama_id.clone(), row));
    let apply = |id, rows: Vec<DramaRow>| async move {
        let refuse_all = |invalid: Invalid| vec![invalid.into(); rows.len()];
        import_drama(importer, &id, &rows, dry_run)
            .await
            .or_else(|problem| problem.into_invalid().map(refuse_all))
    };
    import.by_group_within(PARALLEL_DRAMAS, read, apply).await
}

async fn import_drama(
    importer: &DramaImport,
    id: &DramaId,
    rows: &[DramaRow],
    dry_run: bool,
) -> Result<Vec<RowResult>, Problem> {
    let (details, mut results) = (agreed_details(rows)?, BTreeMap::<usize, RowResult>::new());
    let (writer, mut categories) =
        (&importer.writer, importer.categories.get(()).await?.unwrap_or_default());
    // Ids that are not ids are reported by the plan.
    let category_ids =
        details.get("categoryIds").and_then(|ids| Vec::deserialize(ids).ok()).unwrap_or_default();
    let new_categories = categories.add_missing(&category_ids)?;
    let (mut episodes, mut urls) = (BTreeMap::new(), BTreeMap::new());
    for (place, mut episode) in
        rows.iter().enumerate().filter_map(|(place, row)| Some((place, row.episode.clone()?)))
    {
        match importer.sources.take_from(&mut episode).await? {
            Ok(url) => urls.extend(url.map(|url| (place, url))),
            Err(invalid) => results.extend([(place, invalid.into())]),
        }
        episodes.insert(place, episode);
    }
    // Planned again without the faulty episodes, until none is left.
    let (mut plan, places) = loop {
        let (places, episodes): (Vec<usize>, Vec<_>) =
            episodes.iter().filter(|(place, _)| !results.contains_key(place)).unzip();
        let mut fields = details.clone();
        fields.insert("episodes".to_owned(), json!(episodes));
        let mut media = EpisodeMedia::new();
        for (place_in_batch, place) in places.iter().enumerate() {
            if urls.contains_key(place) {
                media.insert(place_in_batch, IncomingMedia::Source);
            }
        }
        match writer.plan_under(categories.clone(), id, fields, Writing::Import, &media).await {
            Ok(plan) => break (plan, places),
            Err(problem) => {
                for (episode, error) in faulty_episodes(problem.into_invalid()?)? {
                    let place =
                        places.get(episode).ok_or_else(|| Problem::internal("no such episode"))?;
                    results.entry(*place).or_insert(RowOutcome::Refused.into()).errors.push(error);
                }
            }
        }
    };
    let Some(first_sound) = (0..rows.len()).find(|place| !results.contains_key(place)) else {
        return Ok(results.into_values().collect());
    };

    let (now, mut fetches) = (writer.editor.clock.now(), Vec::new());
    for (place, episode) in std::iter::zip(&places, &mut plan.checked.episodes) {
        let Some(url) = urls.remove(place) else { continue };
        let fetch = Fetch::hold(url, &mut episode.fields, episode.before.as_ref());
        episode.after =
            Edit::Import(&episode.fields).apply(&episode.after.id, episode.before.as_ref(), now)?;
        fetches.push((*place, fetch, episode.after.clone()));
    }
    let (was, is) = (plan.before.as_ref().map(|drama| &drama.details), &plan.checked.drama.details);
    let is_continued = rows.iter().any(|row| row.is_continued);
    let was = if is_continued { Some(is) } else { was };
    for (place, Episode { before, after, .. }) in std::iter::zip(places, &plan.checked.episodes) {
        let is_listed = plan.before.as_ref().is_some_and(|drama| drama.has(&after.id));
        let is_change =
            before.as_ref() != Some(after) || is_listed != plan.checked.drama.has(&after.id);
        let mut result = RowResult::of(before.is_none(), is_change);
        result.count_exposure(
            before.as_ref().map(|video| (video, was.filter(|_| is_listed))),
            (after, Some(is)),
            now,
        );
        result.stays_removed = stays_removed(after.listing.status, rows[place].episode.as_ref());
        results.insert(place, result);
    }
    let mut results = Vec::from_iter(
        (0..rows.len()).map(|place| results.remove(&place).unwrap_or(RowOutcome::Unchanged.into())),
    );
    results[first_sound].stays_removed |= stays_removed(is.status, Some(&details));
    if !is_continued {
        count_drama(writer, &plan, &mut results[first_sound]).await?;
    }
    results[first_sound].count(Effect::NewCategories, new_categories);
    if new_categories > 0 && !dry_run {
        until_saved(|| async {
            let mut tree = importer.categories.load(()).await?;
            tree.get_or_insert_default().add_missing(&category_ids)?;
            Ok(tree.save().await?.then_some(()))
        })
        .await?;
    }
    if !dry_run {
        writer.carry_out(plan).await?;
    }
    for (place, fetch, video) in fetches {
        importer.sources.begin(fetch, &video, dry_run, &mut results[place]).await?;
    }
    Ok(results)
}

fn agreed_details(rows: &[DramaRow]) -> Result<Fields, Invalid> {
    let mut details = Fields::new();
    for (field, value) in rows.iter().flat_map(|row| &row.drama) {
        if details.entry(field).or_insert_with(|| value.clone()) != value {
            return Err(Invalid::field(
                format!("drama.{field}"),
                "differs between the drama's rows",
            ));
        }
    }
    Ok(details)
}

/// Each error with the place of its episode. If any is the drama's own, those are the error.
fn faulty_episodes(Invalid(errors): Invalid) -> Result<Vec<(usize, FieldError)>, Invalid> {
    let (mut of_episodes, mut of_drama) = (Vec::new(), Invalid::default());
    for FieldError { field, message } in errors {
        let within = field.strip_prefix("episodes[").and_then(|rest| rest.split_once("]."));
        match within.and_then(|(place, field)| Some((place.parse().ok()?, field))) {
            Some((place, field)) => {
                of_episodes.push((place, FieldError { field: format!("episode.{field}"), message }))
            }
            None if field.starts_with("episode") && field != "episodeDurationMs" => {
                of_drama.add("episode.episodeNumber", message)
            }
            None => of_drama.add(format!("drama.{field}"), message),
        }
    }
    of_drama.or(of_episodes)
}

/// What the drama's own fields change, also for episodes that are in none of the rows.
async fn count_drama(
    writer: &DramaWriter,
    plan: &Plan,
    result: &mut RowResult,
) -> Result<(), Problem> {
    let is = &plan.checked.drama.details;
    let Some(before) = &plan.before else {
        result.outcome = RowOutcome::Created;
        result.count(Effect::NewDramas, 1);
        return Ok(());
    };
    if before.details == *is {
        return Ok(());
    }
    if result.outcome == RowOutcome::Unchanged {
        result.outcome = RowOutcome::Updated;
    }
    for video in &other_episodes(writer, &plan.checked).await? {
        result.count_exposure(
            Some((video, Some(&before.details))),
            (video, Some(is)),
            writer.editor.clock.now(),
        );
    }
    Ok(())
}

/// The drama's episodes that the request does not name.
async fn other_episodes(writer: &DramaWriter, checked: &Checked) -> Result<Vec<Video>, Problem> {
    let mut ids: Vec<VideoId> = checked.drama.roster().iter().map(|slot| slot.id.clone()).collect();
    ids.retain(|id| checked.episodes.iter().all(|episode| episode.after.id != *id));
    Ok(writer.editor.catalog.videos(&ids).await?)
}
