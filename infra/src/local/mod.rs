//! The whole system in one process, and a child Redis.
//!
//! The functions are the ones that are deployed. They get the same Lambda events, and reach real
//! engines through the same clients, by way of a [`FaultProxy`] that can be made to fail.

mod cdn;
mod data_dir;
pub mod demo;
mod dev_money;
mod dev_routes;
mod dynamodb;
mod engines;
pub mod fault_proxy;
mod gateway;
mod lambdas;
mod pages;
mod pollers;
mod redis;
mod s3;
mod sandbox;
mod server;
mod sms;
mod sqs;

use std::{
    collections::BTreeMap,
    net::{IpAddr, SocketAddr},
    path::PathBuf,
    sync::Arc,
    time::Duration,
};

use anyhow::{Context, Result};
use chrono::{DateTime, Utc};
use matinee_base::{Clock, Connections, Environment, Handle, variable};
use matinee_runtime::{
    Trigger,
    tokens::{Claims, Signer, TokenSubject},
};
use matinee_store::{StoreClients, feed::Publishing};
use tokio::task::JoinSet;
use tokio_util::sync::{CancellationToken, DropGuard};

use self::{
    data_dir::DataDir,
    dynamodb::DynamoDb,
    engines::Engines,
    fault_proxy::{FaultProxy, Target},
    pollers::Pollers,
    redis::RedisServer,
    sandbox::{checkout::Checkout, partner::Partner},
};
pub use self::{data_dir::DevFile, lambdas::Lambdas, pages::Pages, s3::BUCKET};
use crate::functions::{self, StackConfig};

pub const REGION: &str = "us-east-1";
/// The local engines take these, and AWS does not.
pub const ACCESS_KEY_ID: &str = "matinee-local";
pub const SECRET_ACCESS_KEY: &str = "matinee-local";

/// Who signs in to the local console.
const STAFF_NAME: &str = "admin";
const DRAIN_AT_EXIT_WITHIN: Duration = Duration::from_secs(20);

pub struct Options {
    pub data: PathBuf,
    pub host: IpAddr,
    /// 0 picks a free one.
    pub port: u16,
    pub schedules: bool,
    /// The folder of the built viewer and console. It need not exist.
    pub pages: PathBuf,
    /// These are added to every function's environment.
    pub variables: BTreeMap<String, String>,
}

/// Dropping it stops everything at once, as a crash would. [`Stack::stop`] loses nothing.
pub struct Stack {
    pub dev: DevFile,
    pub clock: Clock,
    pub fault_proxy: Arc<FaultProxy>,
    pub lambdas: Arc<Lambdas>,
    /// Every function's variables together, with the endpoints that bypass the wire.
    pub direct: Environment,
    pollers: Arc<Pollers>,
    /// The gateway and the schedules: whatever brings in new work.
    intake: (CancellationToken, JoinSet<()>),
    _polling: DropGuard,
    _services: JoinSet<()>,
    redis: RedisServer,
    dynamodb: DynamoDb,
    data: DataDir,
}

impl Stack {
    pub async fn start(options: Options) -> Result<Self> {
        // Each function instance keeps its own connections, and each of those takes four sockets.
        let _ = rlimit::increase_nofile_limit(u64::MAX);
        let data = DataDir::open(&options.data)?;
        let listeners = gateway::listen(options.host, options.port).await?;
        let (keys, functions) = (data.keys()?, functions::all());
        let (fault_proxy, clock, mut services) =
            (Arc::<FaultProxy>::default(), Clock::default(), JoinSet::new());

        let Engines { dynamodb, redis, sqs, s3, redis_wire_address, mut proxied, direct } =
            Engines::start(&data, &fault_proxy, &mut services).await?;

        let port = listeners.first().context("no address to listen on")?.local_addr()?.port();
        let (url, inbox) = (format!("http://127.0.0.1:{port}"), sms::Inbox::default());
        let checkout = Checkout::open(&data.file("checkout.jsonl"), url.clone(), clock.clone())?;
        let partner = Partner::open(&data.file("partner.jsonl"), clock.clone())?;
        // A phone cannot use 127.0.0.1, and which address it can use is known only if one was given.
        let reached_at = if options.host.is_unspecified() {
            url.clone()
        } else {
            http_url(SocketAddr::new(options.host, port))
        };
        let pages = Pages::new(options.pages.clone(), &reached_at)?;
        let (hosts, purges) = (
            cdn::Hosts { origin: reached_at.clone(), media_key: data.media_key()? },
            cdn::Purges::default(),
        );
        let purge_url = http_url(server::start(purges.router(), &mut services).await?);
        proxied.extend([
            (variable::UPLOAD_ENDPOINT.to_owned(), reached_at),
            (variable::CLOUDFRONT_ENDPOINT.to_owned(), purge_url.clone()),
        ]);
        proxied.extend(options.variables);
        let config = StackConfig {
            cdn_config: hosts.own_config(),
            more_cdns_config: hosts.others_config(&purge_url),
            media_url: hosts.media_url(),
            distribution_id: "LOCAL".to_owned(),
            mediaconvert_role: String::new(),
            moderation_key: std::env::var(variable::MODERATION_KEY).unwrap_or_default(),
            table_name: dynamodb::table_name,
            redis_url: format!("redis://{redis_wire_address}"),
            queue_url_prefix: sqs::url_prefix(sqs),
            time_zone: "Asia/Shanghai".to_owned(),
            phone_region: "CN".to_owned(),
            token_public_keys: keys.public_key,
            token_signing_key: keys.signing_key,
            ticket_key: keys.ticket_key,
            bucket: BUCKET.to_owned(),
            payments_config: checkout
                .config(&http_url(server::start(checkout.router(), &mut services).await?)),
            partner_config: start_partner(&partner, &fault_proxy, &mut services).await?,
            sms_provider: "WEBHOOK".to_owned(),
            sms_config: inbox.start(&mut services).await?,
        };
        let lambdas = Arc::new(Lambdas::new(functions, &config, &proxied, &clock, &fault_proxy));
        let direct = Environment(lambdas.all_variables().into_iter().chain(direct).collect());
        let pollers = provision(&direct, &clock, &lambdas, &data).await?;

        let dev = DevFile {
            url,
            admin_token: admin_token(&config.token_signing_key)?,
            staff_name: STAFF_NAME.to_owned(),
            staff_password: data.staff_password()?,
            redis_url: format!("redis://{}", redis.address),
            dynamodb_url: http_url(dynamodb.address),
        };
        let controls = dev_routes::Controls {
            admin_token: dev.admin_token.clone(),
            has_pages: Pages::are_built(&options.pages),
            clock: clock.clone(),
            fault_proxy: Arc::clone(&fault_proxy),
            lambdas: Arc::clone(&lambdas),
            pollers: Arc::clone(&pollers),
            settings: Handle::open(&connections(&direct, &clock))?,
            orders: Handle::open(&connections(&direct, &clock))?,
            inbox,
            checkout,
            partner,
            purges,
        };
        let media =
            cdn::router(hosts, clock.clone(), Handle::open(&connections(&direct, &clock))?)?
                .merge(s3::uploads_router(s3));
        let router =
            gateway::router(&lambdas, pages)?.merge(dev_routes::router(controls)).merge(media);

        let (closing, mut intake) = (CancellationToken::new(), JoinSet::new());
        for listener in listeners {
            intake.spawn(gateway::serve(listener, router.clone(), closing.clone()));
        }
        if options.schedules {
            start_schedules(&lambdas, &closing, &mut intake);
        }
        // A job logs its own failure, and the feed has its fallback.
        let _ = lambdas.get("queue-build").context("queue-build is not declared")?.run_job().await;

        let intake = (closing, intake);
        Ok(Self {
            dev,
            clock,
            _polling: pollers.stop_on_drop(),
            fault_proxy,
            lambdas,
            direct,
            pollers,
            intake,
            _services: services,
            redis,
            dynamodb,
            data,
        })
    }

    /// Writes the files that tell other programs that the stack is ready, and how to reach it.
    pub fn announce(&self) -> Result<()> {
        self.data.announce(&self.dev, &self.lambdas.all_variables())
    }

    /// Finishes the requests in hand, drains the queues, and saves what could not be handled.
    pub async fn stop(self) -> Result<()> {
        self.fault_proxy.clear_faults();
        let (closing, intake) = self.intake;
        closing.cancel();
        let _ = tokio::time::timeout(Duration::from_secs(5), intake.join_all()).await;

        if let Err(error) = self.pollers.drain(DRAIN_AT_EXIT_WITHIN).await {
            tracing::warn!(%error, "keeping the undelivered messages for the next start");
        }
        self.data.save_messages(&self.pollers.stop().await?)?;
        self.redis.stop().await?;
        self.dynamodb.stop().await;
        Ok(())
    }
}

/// Creates the tables and queues, and takes up what the last run left.
async fn provision(
    direct: &Environment,
    clock: &Clock,
    lambdas: &Lambdas,
    data: &DataDir,
) -> Result<Arc<Pollers>> {
    let connections = || connections(direct, clock);
    let (dynamodb, sqs) = (connections().dynamodb()?, connections().sqs()?);
    dynamodb::create_tables(&dynamodb).await?;
    sqs::create_queues(&sqs, lambdas).await?;
    // The last run may have ended in the middle of a build.
    let publishing = Publishing::open(&connections())?;
    publishing.break_lock().await?;

    let pollers = Pollers::start(&connections(), lambdas)?;
    pollers.restore(&data.saved_messages()?).await?;
    data.save_messages(&[])?;
    Ok(pollers)
}

/// Behind the wire, so that it can be made to fail. Returns its configuration.
async fn start_partner(
    partner: &Arc<Partner>,
    fault_proxy: &Arc<FaultProxy>,
    services: &mut JoinSet<()>,
) -> Result<String> {
    let (engine, listener) =
        (server::start(partner.router(), services).await?, server::listen().await?);
    let config =
        serde_json::json!({"url": http_url(listener.local_addr()?), "secret": partner.secret});
    services.spawn(fault_proxy::http::proxy(
        listener,
        Target::Partner,
        engine,
        Arc::clone(fault_proxy),
    ));
    Ok(config.to_string())
}

fn connections(direct: &Environment, clock: &Clock) -> Connections {
    Connections::new(direct.clone(), clock.clone(), Duration::from_secs(10))
}

fn start_schedules(lambdas: &Lambdas, closing: &CancellationToken, tasks: &mut JoinSet<()>) {
    for lambda in lambdas.iter() {
        let Trigger::Schedule { every_minutes, at_hour } = lambda.function.trigger else {
            continue;
        };
        let (lambda, closing) = (Arc::clone(lambda), closing.clone());
        // A laptop is asleep at night.
        let period = Duration::from_mins(at_hour.map_or(every_minutes, |_| 10).into());
        tasks.spawn(async move {
            while closing.run_until_cancelled(tokio::time::sleep(period)).await.is_some() {
                // A job logs its own failure, and runs again next time.
                let _ = lambda.run_job().await;
            }
        });
    }
}

/// It expires after any time that the clock can be set to.
fn admin_token(signing_key: &str) -> Result<String> {
    let expires_at = DateTime::<Utc>::from_timestamp(1 << 38, 0).context("out of range")?;
    let claims =
        Claims { holder: TokenSubject::Owner { name: "local-admin".parse()? }, expires_at };
    Ok(Signer::new(signing_key)?.sign(&claims)?)
}

fn http_url(address: SocketAddr) -> String {
    format!("http://{address}")
}
