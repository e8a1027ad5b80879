//! `reports`: a viewer tells staff of something that should not be there.

use std::sync::Arc;

use matinee_app::visible_videos::VisibleVideos;
use matinee_base::{Clock, handles};
use matinee_domain::{
    Invalid, InvalidId, TargetId,
    community::{Report, ReportReason, ReportStatus, TargetType},
    rate::Rate,
    without_unsafe_bidi,
};
use matinee_runtime::{
    Function,
    http::{Body, Created, Json, Problem, Routes, State, StatusCode, Viewer, routes, until_saved},
};
use matinee_store::{
    Changes, Read, Write,
    accounts::Accounts,
    community::{Posts, ReporterLinks, Reports},
    limiter::{RateLimitKey, RateLimiter},
};
use serde::Deserialize;
use utoipa::ToSchema;

pub fn function() -> Function {
    Function::endpoint("reports", Routes::new().routes(routes!(file_report)))
}

const RATE: Rate = Rate::per_hour(60, "one viewer's reports");

handles! {
    struct ReportsLambda {
        clock: Clock,
        accounts: Accounts<Read>,
        visible_videos: VisibleVideos,
        posts: Posts<Read>,
        reports: Reports<Write>,
        reporter_links: ReporterLinks<Write>,
        limiter: RateLimiter,
    }
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct NewReport {
    target_type: TargetType,
    target_id: TargetId,
    reason: ReportReason,
    #[serde(default)]
    #[schema(max_length = 1000)]
    note: String,
}

/// Report a video, comment, danmaku or user
///
/// Reporting the same thing again gives the first report, with its outcome.
#[utoipa::path(
    post, path = "/v1/reports", tag = "People", security(("viewer" = [])),
    request_body = NewReport, responses((status = 201, body = Report), (status = 404, description = "There is no such thing to report")),
)]
async fn file_report(
    State(reporting): State<Arc<ReportsLambda>>,
    Viewer(reporter): Viewer,
    Body(NewReport { target_type, target_id, reason, note }): Body<NewReport>,
) -> Created<Report> {
    let (mut invalid, now) = (Invalid::default(), reporting.clock.now());
    invalid.check_text("note", &note, Report::MAX_NOTE_CHARS);
    invalid.or(())?;
    reporting.limiter.spend(RateLimitKey::new(reporter.as_str(), now), &[RATE]).await??;
    let report = Report {
        id: Report::id_of(&reporter, target_type, &target_id),
        reporter_id: Some(reporter.clone()),
        target_type,
        target_id,
        reason,
        note: without_unsafe_bidi(note),
        quote: None,
        status: ReportStatus::Open,
        created_at: now,
        decided_at: None,
        decided_by: None,
    };
    let filed = until_saved(|| async {
        let (actor, mut draft) = futures::try_join!(
            reporting.accounts.load_active(&reporter),
            reporting.reports.load(&report.id)
        )?;
        let actor = actor?;
        if let Some(first) = draft.take() {
            return Ok(Some(first));
        }
        *draft = Some(Report { quote: reporting.quote(&report).await?, ..report.clone() });
        let changes = Changes::of(&draft)
            .and(&reporting.reporter_links.link(&reporter, &report.id))
            .and(&actor.guard);
        Ok(changes.commit().await?.then(|| report.clone()))
    });
    Ok((StatusCode::CREATED, Json(filed.await?.for_reporter())))
}

impl ReportsLambda {
    /// Refuses a report of something that viewers cannot see.
    async fn quote(&self, report: &Report) -> Result<Option<String>, Problem> {
        let id = report.target_id.as_str();
        let malformed = |error: InvalidId| Invalid::field("targetId", error);
        let quote = match report.target_type {
            TargetType::Video => {
                self.visible_videos.video(&id.parse().map_err(malformed)?).await?.map(|_| None)
            }
            TargetType::User => {
                let user = self.accounts.get(&id.parse().map_err(malformed)?).await?;
                user.filter(|user| !user.is_closed()).map(|_| None)
            }
            TargetType::Comment | TargetType::Danmaku => {
                (self.posts.get(&id.parse().map_err(malformed)?).await?)
                    .filter(|post| {
                        post.is_visible() && TargetType::from(post.kind()) == report.target_type
                    })
                    .map(|post| Some(post.text))
            }
        };
        quote.ok_or_else(|| Problem::not_found("thing to report"))
    }
}
