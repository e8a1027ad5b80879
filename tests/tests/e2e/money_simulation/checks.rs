//! Reads what a person holds from the whole stack, once the stack has had its chance to catch up.

use std::collections::BTreeSet;

use matinee_tests::text_of;

use super::{
    person::Person,
    steps::Holder,
    store,
    violations::{Balances, Violation},
    world::World,
};

/// Has the product learn what lost callbacks would have told it.
pub async fn restore_purchases(world: &World, holder: &mut Holder) {
    let listed = store::listed(&holder.id, &holder.model.purchases);
    let mut needs_sync = holder.has_lost_payment;
    for issued in holder.store_events.iter_mut().filter(|issued| !issued.is_known) {
        if listed.iter().any(|purchase| purchase.id == issued.event.purchase.id) {
            needs_sync = true;
        } else {
            // No record shows this one, so only the store's own retry can bring it.
            world.store.send(&issued.event).await.ok();
        }
        issued.is_known = true;
    }
    world.store.publish(&holder.model.purchases);
    if needs_sync {
        world.store.sync(&world.app.viewer(&holder.id).token.unwrap()).await.ok();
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
        found.extend(balances(world, &holder.id).await.compare(&mut holder.model, now));
        if is_last {
            found.extend(check_unlocks(world, holder).await);
        }
    }
    person.note_check(now, &mut found);
    found
}

async fn balances(world: &World, user: &str) -> Balances {
    let wallet = world.app.viewer(user).wallet().await;
    let amount = |field: &str| wallet[field].as_i64().unwrap();
    Balances {
        paid: amount("paidCoins"),
        bonus: amount("bonusCoins"),
        held: amount("heldCoins"),
        debt: amount("debtCoins"),
        remainder_minor: amount("remainderMinor"),
        at_partner_minor: world.app.partner_balance(user).await,
        vip_until: wallet["vipUntil"].as_str().map(|text| text.parse().unwrap()),
        is_frozen: wallet["isFrozen"] == true,
    }
}

async fn check_unlocks(world: &World, holder: &Holder) -> Option<(Violation, String)> {
    let mut unlocked = BTreeSet::new();
    for group in world.app.admin.list_all(&format!("/v1/admin/users/{}/unlocks", holder.id)).await {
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
