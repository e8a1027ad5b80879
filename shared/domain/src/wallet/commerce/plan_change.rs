//! An immediate change of plan. The store reports it as a new purchase that begins inside the old
//! period. The old period then ends, and the time that the two share gives its coins once.

use chrono::{DateTime, TimeDelta, Utc};

use super::Payment;
use crate::Coins;

/// A store may charge a renewal this long before the period ends, and that is no change of plan.
const EARLY_RENEWAL: TimeDelta = TimeDelta::days(1);

/// Works out which of one buyer's recent periods replace which. Their order does not matter.
pub fn link_plan_changes(mut payments: Vec<&mut Payment>) {
    payments.retain(|payment| period_of(payment).is_some());
    payments.sort_by_key(|payment| {
        let start = period_of(payment).map(|period| period.start);
        (start, !has_plan_change(payment), payment.id.clone())
    });
    for index in 1..payments.len() {
        let (earlier, later) = payments.split_at_mut(index);
        link(earlier, later[0]);
    }
}

fn link(earlier: &mut [&mut Payment], later: &mut Payment) {
    let Some(start) = period_of(later).map(|period| period.start) else { return };
    if later.subscription_id.is_none() {
        // A subscriber's record does not say which subscription a period belongs to.
        let same_plan = earlier.iter().rev().find(|one| is_same_plan(one, later));
        later.subscription_id = same_plan.and_then(|one| one.subscription_id.clone());
    }

    let mut is_plan_change = false;
    let mut coins_given = 0;
    for old in earlier {
        if !period_of(old).is_some_and(|period| period.contains(&start)) {
            continue;
        }
        let is_replaced = replaces(later, old);
        let coins = old.coins();
        let Some(purchase) = &mut old.purchase else { continue };
        if is_replaced {
            is_plan_change = true;
            purchase.replaced_at = Some(purchase.replaced_at.unwrap_or(start).min(start));
        }
        if purchase.replaced_at.is_some() {
            coins_given += coins.paid.0 + coins.bonus.0;
        }
    }
    if is_plan_change && let Some(purchase) = &mut later.purchase {
        purchase.coins_given_before = Some(Coins(coins_given));
    }
}

/// Returns the time in which a new purchase would be a change of plan, and not a renewal.
fn period_of(payment: &Payment) -> Option<std::ops::Range<DateTime<Utc>>> {
    let purchase = payment.purchase.as_ref()?;
    let bought_until = payment.store.as_ref().and_then(|facts| facts.bought_until);
    let end = bought_until.or(purchase.expires_at)?;
    let margin = ((end - purchase.purchased_at) / 10).min(EARLY_RENEWAL);
    Some(purchase.purchased_at..end - margin)
}

/// Google Play gives a new plan a new subscription id, so only its notice of the change links them.
fn replaces(later: &Payment, old: &Payment) -> bool {
    let is_same_subscription =
        old.subscription_id.is_some() && old.subscription_id == later.subscription_id;
    was_asked_for(later, old) || (is_same_subscription && !is_same_plan(old, later))
}

/// Whether `later` can be the plan that the subscriber asked for during `old`.
fn was_asked_for(later: &Payment, old: &Payment) -> bool {
    let Some(facts) = old.store.as_ref().filter(|facts| facts.has_plan_change) else {
        return false;
    };
    let Some(asked) = &facts.next_store_product_id else { return true };
    let bought = later.store.as_ref().and_then(|facts| facts.store_product_id.as_deref());
    bought.is_some_and(|bought| bought == asked || bought.split(':').next() == Some(asked))
}

fn has_plan_change(payment: &Payment) -> bool {
    payment.store.as_ref().is_some_and(|facts| facts.has_plan_change)
}

fn is_same_plan(one: &Payment, other: &Payment) -> bool {
    let store_id = |payment: &Payment| payment.store.as_ref()?.store_product_id.clone();
    let product_id = |payment: &Payment| Some(payment.purchase.as_ref()?.product_id.clone());
    match (store_id(one), store_id(other)) {
        (Some(one), Some(other)) => one == other,
        _ => product_id(one) == product_id(other),
    }
}
