//! `transfer-reconcile`: asks the partner how each pending transfer ended.
//!
//! A deposit is ended by asking the partner to cancel it. The partner answers that it had already
//! accepted the deposit, or that it now never will. Coins are never released just because time passed.

use std::{sync::Arc, time::Duration};

use chrono::TimeDelta;
use futures::{StreamExt, stream};
use matinee_base::metrics::Metric;
use matinee_domain::{
    UserId,
    wallet::{PartnerTransferDirection, PendingTransfer},
};
use matinee_runtime::{Failure, Function, http::Problem};
use matinee_store::PageRequest;
use serde::Serialize;

use crate::partner_transfers::{PartnerTransfers, REQUEST_TIMEOUT, TransferProgress};

pub fn function() -> Function {
    Function::job("transfer-reconcile", 1, run).timeout_seconds(300)
}

const PAGE_LEN: usize = 500;
const MAX_PAGES: usize = 4;
const PARALLEL: usize = 32;
const CALL_TIMEOUT: Duration = Duration::from_secs(3);

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct JobReport {
    resolved: usize,
    still_pending: usize,
}

async fn run(transfers: Arc<PartnerTransfers>) -> Result<JobReport, Failure> {
    let transfers = &transfers;
    let mut report = JobReport::default();
    let mut page_request = PageRequest::first(PAGE_LEN);
    for _ in 0..MAX_PAGES {
        let page = transfers.wallets.ledger.with_pending_transfers(&page_request).await?;
        page_request.after = page.next.clone();
        let pending = page
            .filter_map(|wallet| Some((wallet.pending_transfer()?.clone(), wallet.user_id)))
            .into_items();
        // Cancelling is always safe, but it would fail a deposit whose request is still in progress.
        let now = transfers.wallets.clock.now();
        let oldest_in_progress = now - TimeDelta::from_std(REQUEST_TIMEOUT).unwrap_or_default();
        let has_request_in_progress = pending.iter().any(|(transfer, _)| {
            transfer.direction == PartnerTransferDirection::ToPartner
                && transfer.began_at > oldest_in_progress
        });
        if has_request_in_progress {
            tokio::time::sleep(REQUEST_TIMEOUT).await;
        }

        let outcomes = stream::iter(pending)
            .map(|(pending, user)| async move { resolve(transfers, &user, &pending).await });
        for outcome in outcomes.buffer_unordered(PARALLEL).collect::<Vec<_>>().await {
            match outcome {
                Ok(TransferProgress::Ended) => report.resolved += 1,
                // A failure was logged where it arose, and the next run tries again.
                Ok(TransferProgress::StillPending) | Err(_) => report.still_pending += 1,
            }
        }
        if page_request.after.is_none() {
            break;
        }
    }
    Metric::HeldTransfers.add(report.still_pending as u64);
    Ok(report)
}

async fn resolve(
    transfers: &PartnerTransfers,
    user: &UserId,
    PendingTransfer { id, direction, .. }: &PendingTransfer,
) -> Result<TransferProgress, Problem> {
    if *direction == PartnerTransferDirection::FromPartner {
        return transfers.withdraw(user, id, CALL_TIMEOUT).await;
    }
    let answer =
        transfers.partner.cancel(user, id, CALL_TIMEOUT).await.map_err(Problem::log_outage)?;
    transfers.end_deposit(user, id, &answer).await?;
    Ok(TransferProgress::Ended)
}
