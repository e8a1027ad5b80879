//! Helpers that the benchmarks share.

use std::{
    path::Path,
    process::{ExitCode, Stdio},
    sync::Arc,
    time::{Duration, Instant},
};

use axum::{
    Router,
    body::Bytes,
    routing::{get, post},
    serve::ListenerExt,
};
use matinee_base::Environment;
use serde_json::Value;
use tokio::{
    net::TcpListener,
    process::{Child, Command},
    sync::{Mutex, mpsc},
    time::timeout,
};

/// A Lambda binary, driven through the Runtime API.
pub struct LambdaProcess {
    process: Child,
    events: mpsc::Sender<String>,
    replies: mpsc::Receiver<(Instant, Bytes)>,
}

impl LambdaProcess {
    pub async fn start(program: &Path, environment: &Environment) -> Self {
        Self::start_with(program, &[], environment).await
    }

    pub async fn start_with(program: &Path, arguments: &[&str], environment: &Environment) -> Self {
        let (events, next_event) = mpsc::channel(1);
        let (reply, replies) = mpsc::channel(1);
        let next_event = Arc::new(Mutex::new(next_event));
        let next = async move || {
            let headers =
                [("lambda-runtime-aws-request-id", "bench"), ("lambda-runtime-deadline-ms", "0")];
            (headers, next_event.lock().await.recv().await.unwrap_or_default())
        };
        let answer = async move |body: Bytes| reply.send((Instant::now(), body)).await.unwrap();
        let api = (Router::new().route("/2018-06-01/runtime/invocation/next", get(next)))
            .route("/2018-06-01/runtime/invocation/bench/{outcome}", post(answer));
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        let listener = listener.tap_io(|stream| stream.set_nodelay(true).unwrap());
        tokio::spawn(axum::serve(listener, api).into_future());

        let process = (Command::new(program).args(arguments).env_clear().envs(&environment.0))
            .env("PATH", std::env::var_os("PATH").unwrap_or_default())
            .env("AWS_LAMBDA_RUNTIME_API", address.to_string())
            .envs([("AWS_LAMBDA_FUNCTION_NAME", "bench"), ("AWS_LAMBDA_FUNCTION_VERSION", "1")])
            .env("AWS_LAMBDA_FUNCTION_MEMORY_SIZE", "1024")
            .stdout(Stdio::null())
            .kill_on_drop(true)
            .spawn()
            .unwrap();
        Self { process, events, replies }
    }

    /// Returns how long the function took, and its reply.
    pub async fn invoke(&mut self, event: &Value) -> (Duration, Value) {
        let event = event.to_string();
        let began = Instant::now();
        self.events.send(event).await.unwrap();
        let reply = timeout(Duration::from_secs(120), self.replies.recv()).await;
        let (ended, reply) = reply.expect("the function did not answer").unwrap();
        (ended - began, serde_json::from_slice(&reply).unwrap())
    }

    pub fn peak_memory_mb(&self) -> Option<f64> {
        peak_memory_mb(self.process.id()?)
    }

    /// Returns how long the main thread has run, or `None` on a system without `/proc`.
    pub fn cpu_time(&self) -> Option<Duration> {
        let path = format!("/proc/{}/schedstat", self.process.id()?);
        let figures = std::fs::read_to_string(path).ok()?;
        Some(Duration::from_nanos(figures.split(' ').next()?.parse().ok()?))
    }
}

/// Returns the process's peak memory, or `None` on a system without `/proc`.
pub fn peak_memory_mb(process: u32) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let kilobytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(kilobytes.trim().trim_end_matches(" kB").parse::<f64>().ok()? * 1024.0 / 1e6)
}

/// How far one run of a timed figure may exceed its record before that counts as a regression.
const NOISE: f64 = 1.1;

#[derive(Default)]
pub struct Targets {
    regressions: usize,
}

impl Targets {
    pub fn check(&mut self, what: &str, measured: f64, at_most: f64) {
        let is_met = measured <= at_most;
        self.regressions += usize::from(!is_met);
        println!(
            "  {what}: {measured:.2}, target {at_most}: {}",
            if is_met { "met" } else { "MISSED" }
        );
    }

    /// Checks a target that is not met yet. The miss is reported, and fails the run only if it is
    /// worse than the figure that `docs/benchmarks.md` records.
    pub fn check_known_miss(&mut self, what: &str, measured: f64, at_most: f64, recorded: f64) {
        let outcome = if measured <= at_most {
            "met".to_owned()
        } else if measured <= recorded * NOISE {
            format!("MISSED, as recorded ({recorded})")
        } else {
            self.regressions += 1;
            format!("MISSED, and WORSE than recorded ({recorded})")
        };
        println!("  {what}: {measured:.2}, target {at_most}: {outcome}");
    }

    pub fn verdict(self) -> ExitCode {
        if self.regressions == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
    }
}
