use matinee_domain::{
    ReportId, TargetId, UserId,
    community::{Report, ReportStatus},
    name_of,
};
use serde::{Deserialize, Serialize};

use crate::{
    Documents, Draft, PageRequest, Paged, Readable, Result,
    documents::{Document, IndexList, SortOrder, sortable_time},
    dynamo::{Consistency, Key},
    interactions::reactions::viewer_key,
    schema::{CommunityTable, LIST_A, LIST_B},
};

pub type Reports<A> = Documents<Report, A>;
pub type ReporterLinks<A> = Documents<ReporterLink, A>;

fn queue(status: ReportStatus, target: Option<&TargetId>) -> IndexList {
    match target {
        None => IndexList::new(&LIST_A, format!("REPORTS#{}", name_of(&status))),
        Some(target) => IndexList::new(&LIST_B, format!("REPORTS#{}#{target}", name_of(&status))),
    }
}

impl Document for Report {
    type Table = CommunityTable;
    type Id<'a> = &'a ReportId;
    const KIND: &'static str = "report";

    fn key(id: &ReportId) -> Key {
        Key::new(format!("REPORT#{id}"), "REPORT")
    }

    fn index_entries(&self) -> Vec<(IndexList, String)> {
        let place =
            format!("{}#{}", sortable_time(self.decided_at.unwrap_or(self.created_at)), self.id);
        let lists = [None, Some(&self.target_id)].map(|target| queue(self.status, target));
        lists.map(|list| (list, place.clone())).into()
    }
}

impl<A: Readable> Reports<A> {
    /// Open ones come oldest first, and decided ones latest first. They are read again, so one that
    /// was just decided is not shown as open.
    pub async fn queue(
        &self,
        status: ReportStatus,
        target: Option<&TargetId>,
        page_request: &PageRequest,
    ) -> Result<Paged<Report>> {
        let order =
            if status == ReportStatus::Open { SortOrder::Ascending } else { SortOrder::Descending };
        let listed = self.list(queue(status, target), order, page_request).await?;
        let reports = self.resolve(listed.map(|report| report.id)).await?;
        Ok(reports.filter(|report| report.status == status))
    }

    /// This report, and up to `limit` others that are open on the same target.
    pub async fn load_with_twins(
        &self,
        report: &Report,
        limit: usize,
    ) -> Result<Vec<Draft<Report, A>>> {
        let list = queue(ReportStatus::Open, Some(&report.target_id));
        let listed = self.list(list, SortOrder::Ascending, &PageRequest::first(limit)).await?;
        let twins = (listed.items())
            .filter(|twin| twin.target_type == report.target_type && twin.id != report.id);
        let keys = [report].into_iter().chain(twins).map(|one| Report::key(&one.id));
        self.load_many(keys.collect(), Consistency::Strong).await
    }

    /// The reports of a page of ids, in one read.
    pub async fn resolve(&self, ids: Paged<ReportId>) -> Result<Paged<Report>> {
        let keys = ids.items().map(Report::key).collect();
        let reports = self.get_many(keys, Consistency::Strong).await?;
        Ok(ids.resolve_ids(reports, |report| &report.id))
    }
}

/// Finds a report from its reporter.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ReporterLink {
    pub report_id: ReportId,
}

impl Document for ReporterLink {
    type Table = CommunityTable;
    type Id<'a> = (&'a UserId, &'a ReportId);
    const KIND: &'static str = "filing";

    fn key((reporter, report): Self::Id<'_>) -> Key {
        viewer_key(reporter, "REPORT#").with_suffix(report)
    }
}

impl<A: Readable> ReporterLinks<A> {
    pub fn claim(&self, reporter: &UserId, report: &ReportId) -> Draft<ReporterLink, A> {
        self.create((reporter, report), ReporterLink { report_id: report.clone() })
    }

    pub async fn all_of(
        &self,
        reporter: &UserId,
        page_request: &PageRequest,
    ) -> Result<Paged<Draft<ReporterLink, A>>> {
        self.range(viewer_key(reporter, "REPORT#"), SortOrder::Ascending, page_request).await
    }
}
