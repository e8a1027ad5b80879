//! A group of people on a stack of their own, followed for ten days.

use chrono::TimeDelta;
use futures::{StreamExt, future::join_all, stream};
use matinee_tests::text_of;
use rand::{prelude::*, rngs::StdRng};
use serde_json::{Value, json};

use super::{
    checks,
    person::Person,
    request::Request,
    stack::{Attempt, Operation, SimulationStack},
    steps::{DAYS_AFTER_CHECKS, Step, WEIGHTS},
    violations::Report,
};

const ROUNDS_BETWEEN_CHECKS: usize = 4;
const STEPS_FOR_A_PERSON_IN_A_ROUND: usize = 3;
const REQUESTS_AT_ONCE: usize = 12;

pub const OPERATIONS_FOR_A_PERSON: usize =
    DAYS_AFTER_CHECKS.len() * ROUNDS_BETWEEN_CHECKS * STEPS_FOR_A_PERSON_IN_A_ROUND;

pub struct Cohort {
    stack: SimulationStack,
    people: Vec<Person>,
    random: StdRng,
    left_out: Vec<String>,
    has_unheard_stripe_events: bool,
    seed: u64,
    report: Report,
}

/// Runs futures a few at a time, and returns their results in order. A slow one holds up no other.
async fn in_parallel<T>(work: Vec<impl Future<Output = T>>) -> Vec<T> {
    let numbered =
        stream::iter(work).enumerate().map(|(place, one)| async move { (place, one.await) });
    let mut results: Vec<(usize, T)> = numbered.buffer_unordered(REQUESTS_AT_ONCE).collect().await;
    results.sort_by_key(|(place, _)| *place);
    results.into_iter().map(|(_, result)| result).collect()
}

impl Cohort {
    pub async fn run(seed: u64, size: usize, left_out: Vec<String>) -> Report {
        let stack = SimulationStack::start().await;
        let people =
            in_parallel(Vec::from_iter((0..size).map(|number| register(&stack, number)))).await;
        let random = StdRng::seed_from_u64(seed);
        let mut cohort = Self {
            stack,
            people,
            random,
            left_out,
            has_unheard_stripe_events: false,
            seed,
            report: Report::default(),
        };

        for (number, days) in DAYS_AFTER_CHECKS.into_iter().enumerate() {
            for round in 0..ROUNDS_BETWEEN_CHECKS {
                cohort.stack.advance(TimeDelta::minutes(1)).await;
                cohort.change_identities(round == 0 && number > 0).await;
                let operations = cohort.plan_round();
                cohort.send_round(operations).await;
            }
            cohort.check(number + 1 == DAYS_AFTER_CHECKS.len()).await;
            cohort.play_at_the_partner().await;
            cohort.stack.app.redis::<()>(&["FLUSHALL"]).await;
            cohort.stack.advance(TimeDelta::days(days) + TimeDelta::hours(1)).await;
        }
        cohort.stack.app.audit().await;
        cohort.report
    }

    fn takes(&self, step: Step) -> bool {
        !self.left_out.contains(&format!("{step:?}"))
    }

    async fn change_identities(&mut self, may_delete: bool) {
        let mut work = Vec::new();
        for (number, person) in self.people.iter_mut().enumerate() {
            let Some(step) = person.choose_identity_change(may_delete, &mut self.random) else {
                continue;
            };
            if !self.left_out.contains(&format!("{step:?}")) {
                self.report.count(step);
                work.push(change_identity(&self.stack, person, phone_of(number), step));
            }
        }
        in_parallel(work).await;
    }

    /// One person's operations are next to each other, so that they race.
    fn plan_round(&mut self) -> Vec<Operation> {
        let weights = Vec::from_iter(WEIGHTS.into_iter().filter(|(step, _)| self.takes(*step)));
        let mut operations = Vec::new();
        for person in 0..self.people.len() {
            let wanted = operations.len() + STEPS_FOR_A_PERSON_IN_A_ROUND;
            if self.takes(Step::Renew) {
                operations.extend(self.plan(person, Step::Renew, false));
                operations.extend(self.plan(person, Step::Renew, true));
            }
            while operations.len() < wanted {
                let (step, _) =
                    *weights.choose_weighted(&mut self.random, |(_, weight)| *weight).unwrap();
                let as_guest = self.random.random_bool(0.5);
                operations.extend(self.plan(person, step, as_guest));
            }
        }
        operations
    }

    fn plan(&mut self, number: usize, step: Step, as_guest: bool) -> Option<Operation> {
        let key = format!("op{}", self.report.operations());
        let person = &mut self.people[number];
        let request = person.plan(step, as_guest, &key, self.stack.app.now(), &mut self.random)?;
        let user_id = person.holder(as_guest)?.id.clone();
        self.report.count(step);
        self.has_unheard_stripe_events |=
            matches!(step, Step::LostRefund | Step::PartRefund | Step::Dispute);
        Some(Operation { person: number, user_id, key, request })
    }

    /// A fault strikes before a call's effect or after it, at any step of an operation.
    fn faults(&mut self, operations: usize) -> [Value; 2] {
        let random = &mut self.random;
        let (mode, operation) = *[
            ("LOSE_REPLY", Some("TransactWriteItems")),
            ("CONFLICT", Some("TransactWriteItems")),
            ("DOWN", Some("TransactWriteItems")),
            ("LOSE_REPLY", None),
            ("THROTTLE", None),
            ("DOWN", None),
        ]
        .choose(random)
        .unwrap();
        let calls = if operation.is_some() { operations / 2 } else { operations * 4 };
        let partner_mode = ["LOSE_REPLY", "DOWN"].choose(random);
        [
            json!({"target": "DYNAMODB", "mode": mode, "operation": operation, "skip": random.random_range(0..=calls), "count": random.random_range(1..40)}),
            json!({"target": "PARTNER", "mode": partner_mode, "skip": random.random_range(0..=operations / 8), "count": random.random_range(1..4)}),
        ]
    }

    async fn send_round(&mut self, operations: Vec<Operation>) {
        for fault in self.faults(operations.len()) {
            self.stack.app.fault(fault).await;
        }
        let stack = &self.stack;
        let mut work = Vec::new();
        for operation in &operations {
            let is_repeatable = operation.request.is_repeatable();
            let copies = if is_repeatable && self.random.random_bool(0.1) { 2 } else { 1 };
            work.push(join_all(Vec::from_iter((0..copies).map(|_| stack.attempt(operation)))));
        }
        let attempts = in_parallel(work).await;
        stack.app.clear_fault("DYNAMODB").await;
        stack.app.clear_fault("PARTNER").await;

        for (operation, mut attempts) in operations.into_iter().zip(attempts) {
            let failures =
                attempts.iter().filter(|attempt| matches!(attempt, Attempt::Failed)).count();
            self.report.failed_attempts += failures;
            // An app may give up on a transfer, which leaves it to the reconciling job.
            let is_transfer = matches!(operation.request, Request::Transfer | Request::Reclaim);
            if failures > 0 && operation.request.is_repeatable() && !is_transfer {
                attempts.push(self.retry(&operation).await);
            }
            for attempt in attempts {
                if let Attempt::Succeeded(reply) = attempt {
                    self.learn(&operation, &reply);
                    break;
                }
            }
        }
    }

    async fn retry(&self, operation: &Operation) -> Attempt {
        for _ in 0..10 {
            let attempt = self.stack.attempt(operation).await;
            if !matches!(attempt, Attempt::Failed) {
                return attempt;
            }
        }
        panic!("{} fails with no fault in its way", operation.request)
    }

    /// The model takes two things from replies: an order's id, and whether an unlock was refused.
    fn learn(&mut self, operation: &Operation, reply: &Value) {
        let now = self.stack.app.now();
        let person = &mut self.people[operation.person];
        let holder = person.holders().find(|holder| holder.id == operation.user_id).unwrap();
        match &operation.request {
            Request::Order(product) => {
                let id = text_of(&reply["id"]);
                holder.note_order(id.clone(), *product);
                person.note(now, format_args!("the {} is order {id}", product.id));
            }
            Request::Unlock(unlock) => {
                for video in unlock.videos() {
                    holder.model.unlock(&video);
                }
                person.note(now, format_args!("{:?} are unlocked", unlock.videos()));
                self.report.unlocks += 1;
            }
            _ => {}
        }
    }

    async fn check(&mut self, is_last: bool) {
        let stack = &self.stack;
        stack.advance(TimeDelta::minutes(1)).await;
        stack.app.drain().await;
        assert_eq!(stack.app.run("transfer-reconcile").await["stillPending"], 0);
        let holders = self.people.iter_mut().flat_map(Person::holders);
        in_parallel(Vec::from_iter(holders.map(|holder| checks::restore_purchases(stack, holder))))
            .await;
        if std::mem::take(&mut self.has_unheard_stripe_events) {
            stack.app.run("stripe-reconcile").await;
        }
        let work = Vec::from_iter(
            self.people.iter_mut().map(|person| checks::check(stack, person, is_last)),
        );
        for (violation, example) in in_parallel(work).await.into_iter().flatten() {
            self.report.add(violation, format!("with seed {}, {example}", self.seed));
        }
    }

    /// Some people win or lose at the partner, by amounts that are seldom whole coins.
    async fn play_at_the_partner(&mut self) {
        let app = &self.stack.app;
        for person in &mut self.people {
            if !self.random.random_bool(0.2) {
                continue;
            }
            let balance = app.partner_balance(&person.account.id).await;
            let won = self.random.random_range(-300..300_i64).max(-balance);
            app.set_partner_balance(&person.account.id, balance + won).await;
            person.account.model.win_at_partner(won);
            person.note(app.now(), format_args!("win {won} at the partner"));
        }
    }
}

fn phone_of(person: usize) -> String {
    format!("+86138{person:08}")
}

async fn register(stack: &SimulationStack, number: usize) -> Person {
    Person::new(stack.sign_in(&stack.app.anonymous, &phone_of(number)).await, true)
}

/// The request itself meets no fault. The work that it leaves in the queues meets the next round's.
async fn change_identity(stack: &SimulationStack, person: &mut Person, phone: String, step: Step) {
    let app = &stack.app;
    match step {
        Step::StartGuest => person.start_guest(app.guest().await.user_id, app.now()),
        Step::Merge => {
            let guest = app.viewer(&person.guest.as_ref().unwrap().id);
            assert_eq!(stack.sign_in(&guest, &phone).await, person.account.id);
            person.merge(app.now());
        }
        Step::DeleteAccount => {
            let reply = app.viewer(&person.account.id).delete("/v1/me?confirm=true").await;
            assert!(reply.status < 300, "{reply:?}");
            person.delete_account(stack.sign_in(&app.anonymous, &phone).await, app.now());
        }
        _ => panic!("{step:?} changes no identity"),
    }
}
