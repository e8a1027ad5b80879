//! Viewers and staff use everything at once, while everything fails. Afterwards the audit is clean,
//! and whatever was accepted has had its effect, once.
//!
//! The seed fixes the actions and the faults, but not how the threads interleave.

use std::collections::{BTreeMap, BTreeSet};

use chrono::TimeDelta;
use futures::future::join_all;
use matinee_tests::{App, Client, Reply, text_of};
use rand::{prelude::*, rngs::StdRng};
use serde_json::{Value, json};

const VIEWERS: [&str; 5] = ["ann", "bob", "cat", "dan", "eve"];
/// The last two of these videos cost coins.
const VIDEOS: [&str; 5] = ["v0", "v1", "d-1", "d-2", "d-3"];
const STAFF: usize = 2;
const PACK: i64 = 100;
const PRICE: i64 = 30;
const JOBS: [&str; 5] =
    ["queue-build", "outbox-sweep", "trending-refresh", "search-index", "drama-digest"];
/// To a consumer, Lambda's lost reply is a duplicate, and its throttling lets later messages overtake.
const FAULTS: [(&str, &[&str]); 4] = [
    ("DYNAMODB", &["DOWN", "LOSE_REPLY", "THROTTLE", "CONFLICT", "UNPROCESSED", "LAG"]),
    ("SQS", &["DOWN", "LOSE_REPLY", "THROTTLE", "UNPROCESSED"]),
    ("LAMBDA", &["CUT_SHORT", "CUT_SHORT", "LOSE_REPLY", "THROTTLE"]),
    ("REDIS", &["DOWN", "LOSE_REPLY", "HANG", "OFF"]),
];

#[derive(Clone, Copy, Debug)]
enum Action {
    Event(&'static str),
    Comment,
    Follow { on: bool },
    Buy,
    Unlock,
    Browse(&'static str),
    Grant,
    Retitle,
    Run(&'static str),
}

/// The first viewer begins with these actions. So every run has an unlock that is refused, one that
/// is paid for, and one of a video that they already own.
const OPENING: [Action; 4] = [Action::Unlock, Action::Buy, Action::Unlock, Action::Unlock];

#[derive(Debug)]
struct Operation {
    action: Action,
    viewer: usize,
    video: &'static str,
    key: String,
}

/// The model holds what the system accepted, and so what it must show at the end.
#[derive(Default)]
struct Model {
    /// For each video and count, the viewers or comments that it counts.
    counted: BTreeMap<(&'static str, &'static str), BTreeSet<String>>,
    events: BTreeSet<String>,
    follows_next: [bool; VIEWERS.len()],
    coins: [i64; VIEWERS.len()],
    unlocked: BTreeSet<(usize, &'static str)>,
    payments: i64,
}

struct Simulation {
    app: App,
    clients: Vec<Client>,
    model: Model,
    random: StdRng,
    failures: usize,
}

fn next_of(viewer: usize) -> &'static str {
    VIEWERS[(viewer + 1) % VIEWERS.len()]
}

/// Returns a sorted list, which unlike a set shows a row that is there twice.
fn sorted_column(rows: &[Value], field: &str) -> Vec<String> {
    let mut column = Vec::from_iter(rows.iter().map(|row| text_of(&row[field])));
    column.sort();
    column
}

impl Simulation {
    async fn start(seed: u64) -> Self {
        let app = App::start().await;
        app.import(vec![json!({"id": "v0"}), json!({"id": "v1"})]).await;
        app.publish("d", json!({}), 3).await;
        app.sell_coins("pack", PACK.unsigned_abs()).await;
        app.run("queue-build").await;
        let clients = join_all(VIEWERS.map(|id| app.member(id))).await;
        Self {
            app,
            clients,
            model: Model::default(),
            random: StdRng::seed_from_u64(seed),
            failures: 0,
        }
    }

    /// Chooses one action for each viewer, so that their own actions stay in order, and some for
    /// staff.
    fn choose(&mut self, round: usize) -> Vec<Operation> {
        let random = &mut self.random;
        let choose = |actor: usize| {
            let action = match random.random_range(0..12) {
                _ if actor >= VIEWERS.len() => {
                    *[Action::Grant, Action::Retitle, Action::Run(JOBS.choose(random).unwrap())]
                        .choose(random)
                        .unwrap()
                }
                0..=4 => Action::Event(
                    ["LIKE", "LIKE", "UNLIKE", "COLLECT", "UNCOLLECT", "VIEW", "WATCH"]
                        .choose(random)
                        .unwrap(),
                ),
                5..=6 => Action::Comment,
                7 => Action::Follow { on: random.random_bool(0.7) },
                8 => Action::Buy,
                9 => Action::Unlock,
                _ => Action::Browse(
                    ["/v1/feed", "/v1/feed", "/v1/trending", "/v1/picks", "/v1/dramas/d"]
                        .choose(random)
                        .unwrap(),
                ),
            };
            let video = if matches!(action, Action::Unlock) { &VIDEOS[3..] } else { &VIDEOS[..3] }
                .choose(random)
                .unwrap();
            let viewer =
                if actor < VIEWERS.len() { actor } else { random.random_range(0..VIEWERS.len()) };
            Operation { action, viewer, video, key: format!("key-{round}-{actor}") }
        };
        let mut operations = Vec::from_iter((0..VIEWERS.len() + STAFF).map(choose));
        if let Some(action) = OPENING.get(round) {
            operations[0].action = *action;
            operations[0].video = VIDEOS[3];
            // A grant to that viewer could pay for the unlock that is to be refused.
            for operation in &mut operations[VIEWERS.len()..] {
                operation.viewer = operation.viewer.max(1);
            }
        }
        operations
    }

    async fn attempt(&self, Operation { action, viewer, video, key }: &Operation) -> Reply {
        let client = &self.clients[*viewer];
        let admin = &self.app.admin;
        let followed = format!("/v1/me/following/{}", next_of(*viewer));
        match *action {
            Action::Event(kind) => {
                let event = json!({"type": kind, "videoId": video, "eventId": key, "watchMs": (kind == "WATCH").then_some(4_000)});
                client.post("/v1/interactions", json!({"events": [event]})).await
            }
            Action::Comment => {
                client
                    .post_with_key(
                        &format!("/v1/videos/{video}/comments"),
                        key,
                        json!({"text": key}),
                    )
                    .await
            }
            Action::Follow { on: true } => client.put(&followed, json!({})).await,
            Action::Follow { on: false } => client.delete(&followed).await,
            Action::Buy => {
                match client.post_with_key("/v1/orders", key, json!({"productId": "pack"})).await {
                    order if order.status == 201 => {
                        admin
                            .post(
                                &format!("/_dev/orders/{}/pay", text_of(&order.body["id"])),
                                json!({}),
                            )
                            .await
                    }
                    failure => failure,
                }
            }
            Action::Unlock => client.unlock(video, key, PRICE.unsigned_abs()).await,
            Action::Browse(path) => client.with_request_id(key).get(path).await,
            Action::Grant => {
                let grant = json!({"kind": "BONUS", "amount": PRICE, "reason": key});
                admin
                    .post_with_key(
                        &format!("/v1/admin/users/{}/coins", VIEWERS[*viewer]),
                        key,
                        grant,
                    )
                    .await
            }
            Action::Retitle => {
                admin.patch(&format!("/v1/admin/videos/{video}"), json!({"title": key})).await
            }
            Action::Run(job) => admin.post(&format!("/_dev/run/{job}"), json!({})).await,
        }
    }

    async fn round(&mut self, number: usize) {
        let operations = self.choose(number);
        for (target, modes) in FAULTS {
            let mode = *modes.choose(&mut self.random).unwrap();
            let random = &mut self.random;
            let count = if mode == "LAG" { 1_000 } else { random.random_range(1..10) };
            self.app.fault(json!({"target": target, "mode": mode, "skip": random.random_range(0..10), "count": count})).await;
        }
        let attempts = join_all(operations.iter().map(|operation| self.attempt(operation))).await;
        self.failures += attempts.iter().filter(|reply| reply.status >= 500).count();
        self.disrupt_redis().await;

        // The remaining faults go on to hit the consumers and these retries.
        let replies = join_all(
            std::iter::zip(&operations, attempts)
                .map(|(operation, reply)| self.retry(operation, reply)),
        )
        .await;
        let grants =
            operations.iter().filter(|operation| matches!(operation.action, Action::Grant));
        let granted = BTreeSet::from_iter(grants.map(|grant| grant.viewer));
        for (operation, reply) in std::iter::zip(operations, replies) {
            let meets_grant = granted.contains(&operation.viewer);
            self.model.note(operation, &reply, meets_grant);
        }
        self.app.advance(TimeDelta::seconds(20)).await;
    }

    async fn disrupt_redis(&mut self) {
        let restart: [&[&str]; 3] =
            [&["FLUSHALL"], &["SCRIPT", "FLUSH"], &["CLIENT", "KILL", "TYPE", "normal"]];
        let commands =
            *[&restart[..], &restart[..1], &[], &[], &[]].choose(&mut self.random).unwrap();
        for command in commands {
            self.app.redis::<redis::Value>(command).await;
        }
        self.app.clear_fault("REDIS").await;
    }

    /// Retries until the answer is definite, as an app would. A job or a list is not retried.
    async fn retry(&self, operation: &Operation, mut reply: Reply) -> Reply {
        for _ in 0..40 {
            if reply.status < 500 || matches!(operation.action, Action::Run(_) | Action::Browse(_))
            {
                return reply;
            }
            reply = self.attempt(operation).await;
        }
        panic!("{operation:?} still fails after every fault has passed: {reply:?}")
    }

    async fn recover(&self) {
        self.app.stack.fault_proxy.clear_faults();
        if self.app.drain_to_dead_letters().await > 0 {
            self.app.command(&["dead-letters", "redrive"]).await.ok();
        }
        self.app.audit().await;
        // A build that was cut short holds its lock until then.
        self.app.advance(TimeDelta::minutes(11)).await;
        self.app.run("queue-build").await;
    }

    async fn check(&self) {
        let Self { app, clients, model, .. } = self;
        for ((video, count), members) in &model.counted {
            assert_eq!(app.video(video).await[count], members.len(), "{count} of {video}");
        }
        let logged = app.admin.list_all("/v1/admin/exports/interactions").await;
        assert_eq!(sorted_column(&logged, "eventId"), Vec::from_iter(model.events.clone()));
        for video in VIDEOS[..3].iter().copied() {
            let listed = clients[0].list_all(&format!("/v1/videos/{video}/comments")).await;
            let posted = model.counted.get(&(video, "commentCount")).cloned().unwrap_or_default();
            assert_eq!(sorted_column(&listed, "text"), Vec::from_iter(posted), "on {video}");
        }
        for (viewer, client) in clients.iter().enumerate() {
            assert_eq!(
                client.wallet().await["coins"],
                model.coins[viewer],
                "the coins of {}",
                VIEWERS[viewer]
            );
            let following =
                client.list_all(&format!("/v1/users/{}/following", VIEWERS[viewer])).await;
            assert_eq!(following.len(), usize::from(model.follows_next[viewer]));
            assert!(!client.page(3).await.is_empty());
        }
        let total = async |path, field: &str| {
            app.admin
                .list_all(path)
                .await
                .iter()
                .map(|row| row[field].as_i64().unwrap())
                .sum::<i64>()
        };
        assert_eq!(total("/v1/admin/revenue", "payments").await, model.payments);
        assert_eq!(
            total("/v1/admin/dramas/d/funnel", "unlocked").await,
            model.unlocked.len() as i64
        );
    }
}

impl Model {
    /// Checks the reply to an unlock. The round's grants are noted after it, so `coins` is what the
    /// viewer had when the round began. Only a race with a grant leaves two right answers.
    fn note_unlock(
        &mut self,
        viewer: usize,
        video: &'static str,
        reply: &Reply,
        meets_grant: bool,
    ) {
        let price = if self.unlocked.contains(&(viewer, video)) { 0 } else { PRICE };
        let can_pay = self.coins[viewer] >= price;
        let lost_race = meets_grant && reply.status == 402;
        if !can_pay && (!meets_grant || lost_race) {
            assert_eq!(reply.status, 402, "{} has too few coins: {reply:?}", VIEWERS[viewer]);
            return;
        }
        assert_eq!(reply.status, 200, "{} can pay {price}: {reply:?}", VIEWERS[viewer]);
        assert_eq!(reply.body["coinsSpent"], price, "{} unlocks {video}", VIEWERS[viewer]);
        self.coins[viewer] -= price;
        self.unlocked.insert((viewer, video));
    }

    fn note(
        &mut self,
        Operation { action, viewer, video, key }: Operation,
        reply: &Reply,
        meets_grant: bool,
    ) {
        let code = reply.body.get("code").and_then(Value::as_str);
        let is_accepted = reply.status < 300;
        match action {
            Action::Run(_) | Action::Browse(_) => return,
            Action::Unlock => return self.note_unlock(viewer, video, reply, meets_grant),
            _ => assert!(is_accepted, "{action:?}: {code:?}"),
        }
        match action {
            Action::Event(kind) => {
                let count = [("LIKE", "likeCount"), ("COLLECT", "collectCount")]
                    .into_iter()
                    .find(|(name, _)| kind.ends_with(name));
                if let Some((_, count)) = count {
                    let members = self.counted.entry((video, count)).or_default();
                    let name = VIEWERS[viewer].to_owned();
                    if kind.starts_with("UN") {
                        members.remove(&name);
                    } else {
                        members.insert(name);
                    }
                }
                self.events.insert(key);
            }
            Action::Comment => {
                self.counted.entry((video, "commentCount")).or_default().insert(key);
            }
            Action::Follow { on } => self.follows_next[viewer] = on,
            Action::Buy => {
                self.coins[viewer] += PACK;
                self.payments += 1;
            }
            Action::Grant => self.coins[viewer] += PRICE,
            _ => {}
        }
    }
}

async fn simulate(seed: u64, rounds: usize) {
    let mut simulation = Simulation::start(seed).await;
    for round in 0..rounds {
        simulation.round(round).await;
    }
    simulation.recover().await;
    simulation.check().await;
    println!(
        "seed {seed}: {} of {} first attempts failed",
        simulation.failures,
        rounds * (VIEWERS.len() + STAFF)
    );
    assert!(simulation.failures > 0, "no fault reached a request");
}

#[tokio::test(flavor = "multi_thread")]
async fn nothing_accepted_is_lost_whatever_fails() {
    simulate(0, 20).await;
}

/// Set `SEEDS=7..8` to run one seed again.
#[tokio::test(flavor = "multi_thread")]
#[ignore = "takes minutes; `make simulate` runs it"]
async fn nothing_accepted_is_lost_over_a_hundred_seeds() {
    use futures::StreamExt;
    let seeds = std::env::var("SEEDS").unwrap_or("1..101".to_owned());
    let (first, end) = seeds.split_once("..").unwrap();
    let run = async |seed| tokio::spawn(simulate(seed, 20)).await.is_err().then_some(seed);
    let runs = futures::stream::iter(first.parse().unwrap()..end.parse().unwrap()).map(run);
    let failed: Vec<Option<u64>> = runs.buffer_unordered(4).collect().await;
    assert_eq!(Vec::from_iter(failed.into_iter().flatten()), [0; 0], "these seeds failed");
}
