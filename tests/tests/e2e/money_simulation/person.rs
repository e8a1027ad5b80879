//! One person: a phone, its account, and perhaps a guest on another device.

use chrono::{DateTime, Utc};

use super::{
    requests::World,
    steps::{Holder, Step},
};

/// A sync asks about the last two guests that were merged, and a phone gets five codes an hour.
const MAX_MERGES_BETWEEN_CHECKS: usize = 2;

pub struct Person {
    phone: String,
    pub account: Holder,
    pub guest: Option<Holder>,
    pub next_video: usize,
    pub merges_since_check: usize,
    pub history: Vec<String>,
}

impl Person {
    pub async fn register(world: &World, number: usize) -> Self {
        let phone = format!("+86138{number:08}");
        let id = world.sign_in(&world.app.anonymous, &phone).await;
        let client = world.app.viewer(&id);
        let account = Holder::new(id, client, false);
        Self {
            phone,
            account,
            guest: None,
            next_video: 0,
            merges_since_check: 0,
            history: Vec::new(),
        }
    }

    pub fn holders(&mut self) -> impl Iterator<Item = &mut Holder> {
        std::iter::once(&mut self.account).chain(&mut self.guest)
    }

    pub fn note(&mut self, now: DateTime<Utc>, what: String) {
        self.history.push(format!("{} {what}", now.format("%d %H:%M")));
    }

    pub fn can_take(&self, step: Step) -> bool {
        match step {
            Step::StartGuest => self.guest.is_none(),
            Step::Merge => {
                self.guest.is_some() && self.merges_since_check < MAX_MERGES_BETWEEN_CHECKS
            }
            Step::DeleteAccount => self.guest.is_none() && !self.account.model.has_open_dispute(),
            _ => false,
        }
    }

    /// The request itself meets no fault. The work that it leaves in the queues meets the next round's.
    pub async fn change_identity(&mut self, world: &World, step: Step) {
        let app = &world.app;
        self.note(app.now(), format!("{step:?}"));
        match step {
            Step::StartGuest => {
                let id = app.guest().await.user_id;
                let client = app.viewer(&id);
                self.guest = Some(Holder::new(id, client, true));
            }
            Step::Merge => {
                let guest = self.guest.take().unwrap();
                assert_eq!(world.sign_in(&guest.client, &self.phone).await, self.account.id);
                self.account.merge(guest);
                self.merges_since_check += 1;
            }
            Step::DeleteAccount => self.delete_and_come_back(world).await,
            _ => panic!("{step:?} changes no identity"),
        }
    }

    async fn delete_and_come_back(&mut self, world: &World) {
        let account = &mut self.account;
        let reply = account.client.delete("/v1/me?confirm=true").await;
        assert!(reply.status < 300, "{reply:?}");
        account.model.delete_account();
        for order in &mut account.unpaid_orders {
            order.is_of_deleted_account = true;
        }
        account.id = world.sign_in(&world.app.anonymous, &self.phone).await;
        account.client = world.app.viewer(&account.id);
    }
}
