//! Logs and metrics, as one JSON object to a line. They never hold a header, a query or a body.

use chrono::{DateTime, Utc};
use matinee_base::metrics::MetricValues;
use serde_json::{Value, json};
use tracing::Level;
use tracing_subscriber::{filter::Targets, fmt::MakeWriter, prelude::*};

/// Sets the level of Matinee's own logs: `error`, `warn`, `info` (the default) or `debug`.
const LEVEL_VARIABLE: &str = "MATINEE_LOG";

pub fn init(writer: impl for<'a> MakeWriter<'a> + Send + Sync + 'static) {
    let level = std::env::var(LEVEL_VARIABLE).ok().and_then(|level| level.parse().ok());
    // Libraries log whole requests at their lower levels.
    let targets = Targets::new()
        .with_default(Level::ERROR)
        .with_target("matinee", level.unwrap_or(Level::INFO));
    let json = tracing_subscriber::fmt::layer().json().flatten_event(true).with_span_list(false);
    // This fails only if logging is set up already.
    let _ = tracing_subscriber::registry().with(json.with_writer(writer)).with(targets).try_init();
}

pub const NAMESPACE: &str = "Matinee";
/// This variable names the stack that the metrics belong to. Without it, none is written.
pub const STACK_VARIABLE: &str = "MATINEE_STACK";

/// Returns a log line in CloudWatch's embedded metric format. The function's name is not a
/// dimension, because each value of a dimension is billed as another metric. Logs Insights can
/// group by it for free.
pub fn embedded_metrics(
    stack: &str,
    function: &str,
    measures: &MetricValues,
    at: DateTime<Utc>,
) -> Value {
    let metrics = Vec::from_iter(
        measures.keys().map(|metric| json!({"Name": metric.to_string(), "Unit": metric.unit()})),
    );
    let directive = json!({"Namespace": NAMESPACE, "Dimensions": [["Stack"]], "Metrics": metrics});
    let mut line = json!({
        "_aws": {"Timestamp": at.timestamp_millis(), "CloudWatchMetrics": [directive]},
        "Stack": stack,
        "function": function,
    });
    for (metric, amount) in measures {
        line[metric.to_string()] = json!(amount);
    }
    line
}
