//! Compares what a person holds with the model, and sorts the differences by kind.

use std::collections::{BTreeMap, BTreeSet};

use chrono::{DateTime, TimeDelta, Utc};
use matinee_tests::text_of;
use serde_json::Value;

use super::{
    model::{MINOR_PER_COIN, Model},
    person::Person,
    requests::World,
    steps::Holder,
    store,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Violation {
    /// More coins could leave for the partner than were paid for.
    ExtraPaidCoins,
    /// An account and its guests have together kept more than a day's cap.
    ExtraAdCoins,
    ExtraCoins,
    LostCoins,
    ExtraVip,
    LostVip,
    WrongUnlocks,
    WrongFreeze,
    /// A balance is negative, or coins are still held after every transfer has ended.
    BrokenWallet,
}

/// For each kind of violation, how often it was seen and the example with the shortest history.
#[derive(Default)]
pub struct Findings(BTreeMap<Violation, (usize, String)>);

impl Findings {
    pub fn add(&mut self, violation: Violation, example: String) {
        let (count, shortest) = self.0.entry(violation).or_insert_with(|| (0, example.clone()));
        *count += 1;
        if example.len() < shortest.len() {
            *shortest = example;
        }
    }

    pub fn assert_none(&self) {
        for (violation, (_, example)) in &self.0 {
            println!("{violation:?}: {example}\n");
        }
        let counts =
            Vec::from_iter(self.0.iter().map(|(violation, (count, _))| (violation, count)));
        assert!(counts.is_empty(), "violations, and how often each was seen: {counts:?}");
    }
}

/// Has the product learn what lost callbacks would have told it.
pub async fn restore_purchases(world: &World, holder: &mut Holder) {
    let listed = store::listed(&holder.id, &holder.model.purchases);
    let mut needs_sync = holder.has_lost_payment;
    for event in holder.store_events.iter_mut().filter(|event| !event.is_known) {
        if listed.iter().any(|purchase| event.body["transaction_id"] == purchase.id) {
            needs_sync = true;
        } else {
            // No record shows this one, so only the store's own retry can bring it.
            world.store.send(&event.body).await.ok();
        }
        event.is_known = true;
    }
    world.store.publish(&holder.model.purchases);
    if needs_sync {
        world.store.sync(holder.client.token.as_deref().unwrap()).await.ok();
    }
    holder.has_lost_payment = false;
    for order in &mut holder.unpaid_orders {
        order.is_recent = false;
    }
}

/// Returns the violations, each with the person's history.
pub async fn check(world: &World, person: &mut Person, is_last: bool) -> Vec<(Violation, String)> {
    let now = world.app.now();
    let mut found = Vec::new();
    for holder in person.holders() {
        let wallet = holder.client.wallet().await;
        let at_partner = world.app.partner_balance(&holder.id).await;
        let mut differences = check_coins(&mut holder.model, &wallet, at_partner);
        differences.extend(check_vip(&holder.model, &wallet, now));
        if (wallet["isFrozen"] == true) != holder.model.has_open_dispute() {
            differences.push((Violation::WrongFreeze, "an open dispute alone freezes".to_owned()));
        }
        if is_last {
            differences.extend(check_unlocks(world, holder).await);
        }
        for (violation, expected) in differences {
            found.push((
                violation,
                format!("{expected}; found {wallet} and {at_partner} at the partner"),
            ));
        }
    }
    person.note(now, "check".to_owned());
    person.merges_since_check = 0;
    for (_, example) in &mut found {
        example.push_str(", after:\n  ");
        example.push_str(&person.history.join("\n  "));
    }
    found
}

fn check_coins(model: &mut Model, wallet: &Value, at_partner: i64) -> Vec<(Violation, String)> {
    let [paid, bonus, held, debt, remainder] =
        ["paidCoins", "bonusCoins", "heldCoins", "debtCoins", "remainderMinor"]
            .map(|field| wallet[field].as_i64().unwrap());
    let mut found = Vec::new();
    if held != 0 || paid.min(bonus).min(debt) < 0 {
        found.push((Violation::BrokenWallet, "nothing is held or negative".to_owned()));
    }

    // A refund cannot reach into the partner, so the balance there may exceed what is paid for.
    // The wallet must then have no paid coins at all.
    let paid_for = model.paid_for_minor();
    if paid * MINOR_PER_COIN > (paid_for - at_partner).max(0) {
        found.push((Violation::ExtraPaidCoins, format!("{paid_for} minor units are paid for")));
    }

    let expected = model.worth_minor();
    let excess = (paid + bonus - debt) * MINOR_PER_COIN + remainder + at_partner - expected;
    let over_cap = std::mem::take(&mut model.merged_over_cap_minor);
    if excess != 0 {
        let violation = if excess == over_cap {
            Violation::ExtraAdCoins
        } else if excess > 0 {
            Violation::ExtraCoins
        } else {
            Violation::LostCoins
        };
        found.push((
            violation,
            format!("the worth is {expected} minor units, and is off by {excess}"),
        ));
        // One difference is reported once, so that it does not hide a later one of another kind.
        model.other_minor += excess;
    }
    found
}

fn check_vip(model: &Model, wallet: &Value, now: DateTime<Utc>) -> Option<(Violation, String)> {
    let until: DateTime<Utc> =
        wallet["vipUntil"].as_str().map_or(now, |text| text.parse().unwrap());
    let expected = model.vip_until(now);
    // A payment whose callback was lost may be dated by the check that finds it, minutes later.
    if (until - expected).abs() < TimeDelta::minutes(15) {
        return None;
    }
    let violation = if until > expected { Violation::ExtraVip } else { Violation::LostVip };
    Some((violation, format!("VIP lasts until {expected}")))
}

async fn check_unlocks(world: &World, holder: &Holder) -> Option<(Violation, String)> {
    let mut unlocked = BTreeSet::new();
    for group in world.app.admin.walk(&format!("/v1/admin/users/{}/unlocks", holder.id)).await {
        unlocked.extend(group["videoIds"].as_array().unwrap().iter().map(text_of));
    }
    if unlocked == holder.model.unlocked {
        return None;
    }
    Some((
        Violation::WrongUnlocks,
        format!("{:?} are bought, not {unlocked:?}", holder.model.unlocked),
    ))
}
