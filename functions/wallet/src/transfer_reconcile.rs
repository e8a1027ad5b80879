//! `transfer-reconcile`: learns from the partner how each pending transfer ended.
//!
//! A deposit is ended by asking the partner to cancel it. It answers that it had accepted it, or that
//! it now never will. Time alone releases nothing.

use std::{sync::Arc, time::Duration};

use chrono::TimeDelta;
use futures::{StreamExt, stream};
use matinee_base::metrics::Metric;
use matinee_domain::{
    UserId,
    wallet::{PendingTransfer, TransferDirection},
};
use matinee_runtime::{Failure, Function, http::Problem};
use matinee_store::PageRequest;
use serde::Serialize;

use crate::{partner_transfers::PartnerTransfers, wallet_transfer::PATIENCE};

pub fn function() -> Function {
    Function::job("transfer-reconcile", 1, run).timeout_seconds(300)
}

const PAGE_LEN: usize = 500;
const MAX_PAGES: usize = 4;
const PARALLEL: usize = 32;
const CALL_WITHIN: Duration = Duration::from_secs(3);

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Report {
    resolved: usize,
    still_pending: usize,
}

async fn run(transfers: Arc<PartnerTransfers>) -> Result<Report, Failure> {
    let (mut report, mut page_request, transfers) =
        (Report::default(), PageRequest::first(PAGE_LEN), &transfers);
    for _ in 0..MAX_PAGES {
        let page = transfers.wallets.ledger.pending(&page_request).await?;
        page_request.after = page.next.clone();
        let pending = page
            .filter_map(|wallet| Some((wallet.pending()?.clone(), wallet.user_id)))
            .into_items();
        // Cancelling would be safe, but would spoil a deposit whose request is still waiting for it.
        let young =
            transfers.wallets.clock.now() - TimeDelta::from_std(PATIENCE).unwrap_or_default();
        if pending
            .iter()
            .any(|(one, _)| one.direction == TransferDirection::ToPartner && one.began_at > young)
        {
            tokio::time::sleep(PATIENCE).await;
        }

        let outcomes = stream::iter(pending)
            .map(|(pending, user)| async move { resolve(transfers, &user, &pending).await });
        for outcome in outcomes.buffer_unordered(PARALLEL).collect::<Vec<_>>().await {
            *if matches!(outcome, Ok(true)) {
                &mut report.resolved
            } else {
                &mut report.still_pending
            } += 1;
        }
        if page_request.after.is_none() {
            break;
        }
    }
    Metric::HeldTransfers.add(report.still_pending as u64);
    Ok(report)
}

/// Whether it is ended. A failure was logged where it arose, and waits for the next run.
async fn resolve(
    transfers: &PartnerTransfers,
    user: &UserId,
    PendingTransfer { id, direction, .. }: &PendingTransfer,
) -> Result<bool, Problem> {
    if *direction == TransferDirection::FromPartner {
        return transfers.withdraw(user, id, CALL_WITHIN).await;
    }
    let verdict = transfers.partner.cancel(user, id, CALL_WITHIN).await.map_err(Problem::outage)?;
    transfers.end_deposit(user, id, &verdict).await.map(|_| true)
}
