//! Alarms and the dashboard. Each alarm's description names its section of the runbook.

use matinee_base::metrics::Metric;
use matinee_runtime::{Function, telemetry::NAMESPACE};
use matinee_store::sqs::QueueName;
use serde_json::{Value, json};

use super::{Resource, logical_id, physical_name, stores::queue_id, substituted};
use crate::functions::queues;

const PERIOD_SECONDS: u32 = 300;
/// CloudWatch lets one alarm read at most this many metrics.
const METRICS_PER_ALARM: usize = 10;
const STACK: &str = "${AWS::StackName}";

/// One CloudWatch metric of the stack, with the statistic to read.
struct Series {
    namespace: &'static str,
    name: String,
    dimension: (&'static str, String),
    statistic: &'static str,
}

impl Series {
    fn own(metric: Metric, statistic: &'static str) -> Self {
        Self {
            namespace: NAMESPACE,
            name: metric.to_string(),
            dimension: ("Stack", STACK.to_owned()),
            statistic,
        }
    }

    fn of_api(name: &str) -> Self {
        Self {
            namespace: "AWS/ApiGateway",
            name: name.to_owned(),
            dimension: ("ApiId", "${Api}".to_owned()),
            statistic: "Sum",
        }
    }

    fn of_queue(queue: &QueueName, name: &str) -> Self {
        let dimension = ("QueueName", format!("${{{}.QueueName}}", queue_id(queue)));
        Self { namespace: "AWS/SQS", name: name.to_owned(), dimension, statistic: "Maximum" }
    }

    /// Uses Lambda's own count of errors, which includes the runs that were killed.
    fn failures_of(job: &Function) -> Self {
        let dimension = ("FunctionName", format!("{STACK}_{}", job.name));
        Self { namespace: "AWS/Lambda", name: "Errors".to_owned(), dimension, statistic: "Sum" }
    }

    fn in_alarm(&self, number: usize) -> Value {
        let dimension = json!({"Name": self.dimension.0, "Value": substituted(&self.dimension.1)});
        let metric = json!({"Namespace": self.namespace, "MetricName": self.name, "Dimensions": [dimension]});
        json!({"Id": format!("m{number}"), "ReturnData": false, "MetricStat": {"Metric": metric, "Period": PERIOD_SECONDS, "Stat": self.statistic}})
    }

    fn in_chart(&self) -> Value {
        json!([self.namespace, self.name, self.dimension.0, self.dimension.1, {"stat": self.statistic}])
    }
}

fn dead_letters(functions: &[Function]) -> Vec<Series> {
    queues(functions, None)
        .map(|queue| Series::of_queue(&queue.dead_letters(), "ApproximateNumberOfMessagesVisible"))
        .collect()
}

fn oldest_messages(functions: &[Function]) -> Vec<Series> {
    queues(functions, None)
        .map(|queue| Series::of_queue(queue, "ApproximateAgeOfOldestMessage"))
        .collect()
}

fn job_failures(functions: &[Function]) -> Vec<Series> {
    let is_job = |function: &&Function| {
        matches!(function.trigger, matinee_runtime::Trigger::Schedule { .. })
    };
    functions.iter().filter(is_job).map(Series::failures_of).collect()
}

pub fn alarms(functions: &[Function]) -> Vec<Resource> {
    let own = |metric, statistic| vec![Series::own(metric, statistic)];
    // Each rule is the alarm's name, its section of the runbook, its metrics, its threshold, and
    // for how many periods the threshold must be exceeded.
    let rules = [
        ("server-errors", "Errors", vec![Series::of_api("5xx")], 25, 2),
        ("slow-answers", "Errors", own(Metric::Latency, "p99"), 2_000, 3),
        ("feed-fallbacks", "Redis is lost", own(Metric::Fallbacks, "Sum"), 25, 3),
        (
            "queue-unhealthy",
            "The feed's queue is unhealthy",
            own(Metric::FeedQueueLost, "Sum"),
            0,
            1,
        ),
        ("transfer-held", "A transfer is held", own(Metric::HeldTransfers, "Minimum"), 0, 3),
        (
            "payments-need-attention",
            "A payment needs attention",
            own(Metric::PaymentsNeedAttention, "Sum"),
            0,
            1,
        ),
        ("sms-half-used", "SMS is running out", own(Metric::SmsPastHalfOfDailyLimit, "Sum"), 0, 1),
        ("dead-letters", "Dead letters", dead_letters(functions), 0, 1),
        // The threshold is longer than a transcode, which may take a quarter of an hour.
        ("consumer-behind", "A consumer is behind", oldest_messages(functions), 1_800, 2),
        ("job-failed", "A job failed", job_failures(functions), 0, 1),
    ];
    let mut alarms = Vec::new();
    for (name, section, series, threshold, periods) in rules {
        for (part, series) in series.chunks(METRICS_PER_ALARM).enumerate() {
            let name = if part == 0 { name.to_owned() } else { format!("{name}-{}", part + 1) };
            let mut metrics = Vec::from_iter(
                series.iter().enumerate().map(|(number, series)| series.in_alarm(number)),
            );
            metrics
                .push(json!({"Id": "worst", "Expression": "MAX(METRICS())", "ReturnData": true}));
            alarms.push(alarm(&name, section, metrics, threshold, periods));
        }
    }
    alarms.push(sms_spending_alarm());
    alarms
}

/// Past its monthly spending limit, SNS stops delivering text messages.
fn sms_spending_alarm() -> Resource {
    let spent = json!({"Namespace": "AWS/SNS", "MetricName": "SMSMonthToDateSpentUSD"});
    let metrics = vec![
        json!({"Id": "spent", "ReturnData": false, "MetricStat": {"Metric": spent, "Period": PERIOD_SECONDS, "Stat": "Maximum"}}),
        json!({"Id": "percent", "ReturnData": true, "Expression": substituted("100 * spent / ${SmsMonthlyLimit}")}),
    ];
    let alarm = alarm("sms-spending", "SMS is running out", metrics, 80, 1);
    Resource { condition: Some("SendsSmsBySns"), ..alarm }
}

fn alarm(name: &str, section: &str, metrics: Vec<Value>, threshold: u32, periods: u32) -> Resource {
    let properties = json!({
        "AlarmName": physical_name(name),
        "AlarmDescription": format!("See docs/runbook.md, under: {section}"),
        "Metrics": metrics,
        "ComparisonOperator": "GreaterThanThreshold",
        "Threshold": threshold,
        "EvaluationPeriods": periods,
        "TreatMissingData": "notBreaching",
        "AlarmActions": [{"Ref": "Alarms"}],
    });
    Resource::new(logical_id(name, "Alarm"), "AWS::CloudWatch::Alarm", properties)
}

pub fn dashboard(functions: &[Function]) -> Resource {
    use Metric::*;
    let sums = |metrics: &[Metric]| {
        Vec::from_iter(metrics.iter().map(|metric| Series::own(*metric, "Sum")))
    };
    let charts = [
        ("Requests", ["Count", "4xx", "5xx"].map(Series::of_api).into()),
        ("Latency, in ms", vec![Series::own(Latency, "p50"), Series::own(Latency, "p99")]),
        ("Errors and fallbacks", sums(&[Errors, Fallbacks, FeedQueueLost])),
        ("Caches", sums(&[CacheHits, CacheMisses])),
        ("Viewers", sums(&[FeedPages, Plays, Interactions])),
        ("Sign-ins and sales", sums(&[SignIns, Unlocks, Payments, Refunds])),
        (
            "Wait of handled messages, in seconds",
            vec![Series::own(QueueAge, "p50"), Series::own(QueueAge, "Maximum")],
        ),
        ("Oldest message, in seconds", oldest_messages(functions)),
        ("Dead letters", dead_letters(functions)),
        ("Failed jobs", job_failures(functions)),
        ("Held transfers", vec![Series::own(HeldTransfers, "Maximum")]),
        ("Payments that need attention", sums(&[PaymentsNeedAttention])),
        ("Codes past half of the daily limit", sums(&[SmsPastHalfOfDailyLimit])),
    ];
    let widgets = charts.map(|(title, series)| {
        let metrics = Vec::from_iter(series.iter().map(Series::in_chart));
        json!({"type": "metric", "width": 8, "height": 6, "properties": {"title": title, "region": "${AWS::Region}", "period": PERIOD_SECONDS, "metrics": metrics}})
    });
    let mut body = json!({"widgets": widgets});
    body.sort_all_objects();
    let properties = json!({"DashboardName": substituted("${AWS::StackName}-${AWS::Region}"), "DashboardBody": substituted(&body.to_string())});
    Resource::new("Dashboard".to_owned(), "AWS::CloudWatch::Dashboard", properties)
}
