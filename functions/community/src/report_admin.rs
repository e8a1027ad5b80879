//! `report-admin`: staff list reports, and uphold or dismiss them.

use std::{collections::BTreeSet, sync::Arc};

use matinee_base::{Clock, handles};
use matinee_domain::{
    ReportId, TargetId,
    community::{Report, ReportStatus},
};
use matinee_runtime::{
    Function,
    http::{
        Body, ErrorCode, Id, Json, List, Paging, Problem, Query, Reply, Routes, Staff, State,
        routes, until_saved,
    },
};
use matinee_store::{
    Attempt, Changes, Write,
    community::{PostRecords, ReportRecords},
    outbox::Outbox,
    sqs::topic,
};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::post_admin::PostDocument;

pub fn function() -> Function {
    Function::endpoint(
        "report-admin",
        Routes::new().routes(routes!(list_reports)).routes(routes!(decide_report)),
    )
}

/// How many other reports of the same target are decided along with one. No more fit in a
/// transaction beside the post and its counters.
const MAX_SAME_TARGET: usize = 80;

handles! {
    struct ReportAdmin {
        clock: Clock,
        reports: ReportRecords<Write>,
        posts: PostRecords<Write>,
        outbox: Outbox<topic::Counts>,
    }
}

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
struct ReportQuery {
    #[serde(default)]
    #[param(inline, required = false)]
    status: ReportStatus,
    /// Lists only the reports of this video, comment, danmaku or user.
    target_id: Option<TargetId>,
}

#[derive(Serialize, ToSchema)]
struct QueuedReport {
    #[serde(flatten)]
    report: Report,
    /// The comment or danmaku that was reported.
    post: Option<PostDocument>,
}

/// List reports
///
/// Open ones come oldest first, and decided ones latest first.
#[utoipa::path(
    get, path = "/v1/admin/reports", tag = "Moderation", security(("staff" = ["reviewer"])),
    params(ReportQuery, Paging), responses((status = 200, body = List<QueuedReport>)),
)]
async fn list_reports(
    State(admin): State<Arc<ReportAdmin>>,
    Query(ReportQuery { status, target_id }): Query<ReportQuery>,
    Query(paging): Query<Paging>,
) -> Reply<List<QueuedReport>> {
    let pager = paging.of(format!("admin/reports/{status:?}/{target_id:?}"))?;
    let reports = admin.reports.queue(status, target_id.as_ref(), &pager.page_request).await?;
    let ids = BTreeSet::from_iter(reports.items().filter_map(Report::post_id));
    let posts = admin.posts.each(ids.iter()).await?;
    Ok(pager.reply(reports.map(|report| {
        let post = posts.iter().find(|post| report.post_id().as_ref() == Some(&post.id));
        QueuedReport { post: post.cloned().map(Into::into), report }
    })))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = ReportDecision)]
struct Decision {
    uphold: bool,
}

/// Uphold or dismiss a report
///
/// Upholding removes a comment or danmaku; a video is taken down, and a user disabled, by their own
/// routes. Up to 80 other open reports of the same thing are upheld with it, or dismissed with it if
/// they give the same reason.
#[utoipa::path(
    post, path = "/v1/admin/reports/{id}/decision", tag = "Moderation", security(("staff" = ["reviewer"])),
    params(("id" = ReportId, Path)), request_body = Decision,
    responses((status = 200, body = Report), (status = 409, description = "It was decided the other way")),
)]
async fn decide_report(
    State(admin): State<Arc<ReportAdmin>>,
    staff: Staff,
    Id(id): Id<ReportId>,
    Body(Decision { uphold }): Body<Decision>,
) -> Reply<Report> {
    let status = if uphold { ReportStatus::Upheld } else { ReportStatus::Dismissed };
    let now = admin.clock.now();
    until_saved(|| async {
        let report = admin.reports.get(&id).await?.ok_or_else(|| Problem::not_found("report"))?;
        match report.status {
            ReportStatus::Open => {}
            decided if decided == status => return Ok(Attempt::Done(Json(report))),
            _ => {
                return Err(Problem::new(
                    ErrorCode::AlreadyDecided,
                    "It was decided the other way.",
                ));
            }
        }
        let mut drafts = admin.reports.load_with_same_target(&report, MAX_SAME_TARGET).await?;
        for other in drafts.iter_mut().flat_map(|draft| draft.as_mut()) {
            if uphold || other.reason == report.reason {
                other.decide(status, &staff.actor, now);
            }
        }
        // The first draft is this report. It is unchanged if someone else decided it meanwhile.
        let decided = match drafts.first() {
            Some(draft) if draft.is_changed() => (*draft).clone(),
            _ => None,
        };
        let Some(decided) = decided else { return Ok(Attempt::Retry) };
        let mut changes = Changes::default().and_all(&drafts);
        if uphold && let Some(post_id) = report.post_id() {
            let mut draft = admin.posts.load(&post_id).await?;
            if let Some(post) = draft.as_mut() {
                post.remove();
            }
            changes = changes.and(&draft);
        }
        let is_saved = admin.outbox.commit(changes).await?;
        Ok(Attempt::if_saved(is_saved, Json(decided)))
    })
    .await
}
