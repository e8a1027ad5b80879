//! The local Redis: the real server, as a cluster of one node.

use std::{net::SocketAddr, path::Path, process::Stdio, time::Duration};

use anyhow::{Context, Result, bail};
use redis::{AsyncConnectionConfig, aio::MultiplexedConnection};
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::{Child, Command},
    time::{sleep, timeout},
};

use super::server;

/// Where Redis keeps what it knows of its cluster.
const CLUSTER_FILE: &str = "nodes.conf";
const OWN_ID: &str = "1111111111111111111111111111111111111111";
const PLACEHOLDER_ID: &str = "2222222222222222222222222222222222222222";
const START_TIMEOUT: Duration = Duration::from_secs(30);
/// Another program can take a port between our choosing it and Redis binding it.
const LAUNCH_ATTEMPTS: usize = 3;

/// Stops the server when its standard input closes, which happens however this process ends.
const WATCHDOG: &str = r#""$@" & exec >&- 2>&-; read -r _; kill $!; wait"#;

pub struct RedisServer {
    pub address: SocketAddr,
    watchdog: Child,
}

impl RedisServer {
    /// Redis redirects cluster clients to `announced_port`, which is the fault proxy's.
    pub async fn start(folder: &Path, announced_port: u16) -> Result<Self> {
        std::fs::create_dir_all(folder)?;
        describe_cluster(folder)?;
        let program = find_program()?;
        let start = async {
            let mut launch = Self::launch(program, folder, announced_port).await;
            for _ in 1..LAUNCH_ATTEMPTS {
                if launch.is_err() {
                    launch = Self::launch(program, folder, announced_port).await;
                }
            }
            let server = launch?;
            server.form_cluster().await?;
            Ok(server)
        };
        timeout(START_TIMEOUT, start)
            .await
            .with_context(|| format!("{program} did not get ready"))?
    }

    async fn launch(program: &str, folder: &Path, announced_port: u16) -> Result<Self> {
        let client_listener = server::listen().await?;
        let bus_listener = server::listen().await?;
        let address = client_listener.local_addr()?;
        let bus_port = bus_listener.local_addr()?.port();
        drop(client_listener);
        drop(bus_listener);

        // Without `force`, Redis stays up if it cannot save, as when its folder was deleted.
        let settings = format!(
            "--bind 127.0.0.1 --port {} --cluster-enabled yes --cluster-port {bus_port} \
             --cluster-announce-ip 127.0.0.1 --cluster-announce-port {announced_port} \
             --cluster-node-timeout 1000 --save 60 1 --shutdown-on-sigterm force",
            address.port()
        );
        let (log, log_writer) = std::io::pipe()?;
        let watchdog = (Command::new("sh").args(["-c", WATCHDOG, "sh", program]))
            .args(settings.split(' '))
            .current_dir(folder)
            // Redis gets its own process group, so that Ctrl-C does not stop it before the queues
            // have drained.
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(log_writer.try_clone()?)
            .stderr(log_writer)
            .spawn()?;

        let log = tokio::net::unix::pipe::Receiver::from_owned_fd(log.into())?;
        let mut lines = BufReader::new(log).lines();
        let mut output = Vec::new();
        while let Some(line) = lines.next_line().await? {
            if line.contains("Ready to accept connections") {
                tokio::spawn(async move { while let Ok(Some(_)) = lines.next_line().await {} });
                return Ok(Self { address, watchdog });
            }
            output.push(line);
        }
        bail!(
            "{program} did not start. Matinee needs version 7 or later. It said:\n{}",
            output.join("\n")
        )
    }

    async fn form_cluster(&self) -> Result<()> {
        let client = redis::Client::open(format!("redis://{}", self.address))?;
        // The client's own timeouts are too short for a busy machine, and the whole start is bounded.
        let config =
            AsyncConnectionConfig::new().set_connection_timeout(None).set_response_timeout(None);
        let mut redis = client.get_multiplexed_async_connection_with_config(&config).await?;
        if cluster_info_has(&mut redis, "cluster_known_nodes:2").await? {
            redis::cmd("CLUSTER").arg("FAILOVER").arg("TAKEOVER").exec_async(&mut redis).await?;
            redis::cmd("CLUSTER").arg("FORGET").arg(PLACEHOLDER_ID).exec_async(&mut redis).await?;
        }
        while !cluster_info_has(&mut redis, "cluster_state:ok").await? {
            sleep(Duration::from_millis(25)).await;
        }
        Ok(())
    }

    /// Stops the server, and waits until it has saved its data and exited.
    pub async fn stop(mut self) -> Result<()> {
        // Waiting closes the watchdog's input.
        self.watchdog.wait().await?;
        Ok(())
    }
}

/// A primary refuses commands for its first two seconds, but a replica that takes over does not. So a
/// new server starts as the replica of a placeholder, which has every slot and no address. Valkey
/// waits all the same, and a short `cluster-node-timeout` keeps it from waiting longer.
fn describe_cluster(folder: &Path) -> Result<()> {
    let path = folder.join(CLUSTER_FILE);
    // A server with saved data starts as the primary that it was.
    if path.exists() && folder.join("dump.rdb").exists() {
        return Ok(());
    }
    let nodes = format!(
        "{OWN_ID} :0@0 myself,slave {PLACEHOLDER_ID} 0 0 0 connected\n\
         {PLACEHOLDER_ID} :0@0 master,noaddr - 0 0 0 disconnected 0-16383\n\
         vars currentEpoch 0 lastVoteEpoch 0\n"
    );
    Ok(std::fs::write(path, nodes)?)
}

async fn cluster_info_has(redis: &mut MultiplexedConnection, fact: &str) -> Result<bool> {
    let info: String = redis::cmd("CLUSTER").arg("INFO").query_async(redis).await?;
    Ok(info.lines().any(|line| line == fact))
}

fn find_program() -> Result<&'static str> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let is_installed =
        |program: &&str| std::env::split_paths(&path).any(|folder| folder.join(program).is_file());
    ["redis-server", "valkey-server"].into_iter().find(is_installed).context(
        "Redis 7 or later is needed, and neither redis-server nor valkey-server is on PATH. \
         Install it with `apt-get install redis-server` or `brew install redis`.",
    )
}
