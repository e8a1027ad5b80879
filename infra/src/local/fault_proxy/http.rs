//! The proxy in front of DynamoDB, SQS, S3 and the partner.

use std::{net::SocketAddr, sync::Arc};

use axum::{
    body::{Body, Bytes},
    http::{Request, Response, StatusCode, header::CONTENT_LENGTH, request::Parts},
};
use http_body_util::{BodyExt, Full};
use hyper::{body::Incoming, service::service_fn};
use hyper_util::{
    client::legacy::{Client, connect::HttpConnector},
    rt::TokioExecutor,
};
use serde_json::Value;
use tokio::net::TcpListener;

use super::{FaultProxy, Mode, Target, aws_faults};
use crate::local::server::{self, BoxError};

pub async fn proxy(
    listener: TcpListener,
    target: Target,
    engine: SocketAddr,
    fault_proxy: Arc<FaultProxy>,
) {
    let mut connector = HttpConnector::new();
    connector.set_nodelay(true);
    let client = Client::builder(TokioExecutor::new()).build(connector);
    let proxy = Arc::new(Proxy { target, engine, fault_proxy, client });
    server::serve_http(listener, service_fn(move |request| Arc::clone(&proxy).pass(request))).await;
}

struct Proxy {
    target: Target,
    engine: SocketAddr,
    fault_proxy: Arc<FaultProxy>,
    client: Client<HttpConnector, Full<Bytes>>,
}

impl Proxy {
    async fn pass(self: Arc<Self>, request: Request<Incoming>) -> Result<Response<Body>, BoxError> {
        let (parts, body) = request.into_parts();
        let mut body = body.collect().await?.to_bytes();
        let target_header = parts.headers.get("x-amz-target").and_then(|name| name.to_str().ok());
        let operation = target_header.and_then(|name| name.rsplit('.').next());
        let operation = operation.unwrap_or(parts.method.as_str()).to_owned();

        // The engine slows down with each idempotency token that it remembers. Only a retry needs
        // one, so it is dropped unless a fault is set.
        if operation == "TransactWriteItems" && self.fault_proxy.fault_serial(self.target).is_none()
        {
            let mut request: serde_json::Map<_, _> = serde_json::from_slice(&body)?;
            request.remove("ClientRequestToken");
            body = Value::Object(request).to_string().into();
        }

        match self.fault_proxy.intercept(self.target, &operation, &body) {
            Mode::Off
                if self.target == Target::Dynamodb && self.fault_proxy.state().usage.is_some() =>
            {
                self.forward_metered(parts, &body, &operation).await
            }
            Mode::Off | Mode::CutShort => self.forward(parts, body).await,
            Mode::Lag => {
                let (status, reply) = self.exchange(parts, body.clone()).await?;
                let first =
                    self.fault_proxy.state().stale_replies.entry(body).or_insert(reply).clone();
                Ok(aws_faults::json_reply(status, &first))
            }
            Mode::Down => Err("down".into()),
            Mode::Hang => {
                self.fault_proxy.hang(self.target).await;
                self.forward(parts, body).await
            }
            Mode::LoseReply => {
                self.forward(parts, body).await?;
                Err("the reply was lost".into())
            }
            Mode::Throttle => Ok(aws_faults::throttled(self.target)),
            Mode::Conflict => Ok(aws_faults::conflict(&serde_json::from_slice(&body)?)),
            Mode::Unprocessed => {
                let mut request: Value = serde_json::from_slice(&body)?;
                let (field, withheld) = aws_faults::withhold_part(&operation, &mut request);
                let (status, mut reply) = self.exchange(parts, request.to_string().into()).await?;
                reply[field] = withheld;
                Ok(aws_faults::json_reply(status, &reply))
            }
        }
    }

    async fn forward_metered(
        &self,
        parts: Parts,
        body: &[u8],
        operation: &str,
    ) -> Result<Response<Body>, BoxError> {
        let mut request: serde_json::Map<_, _> = serde_json::from_slice(body)?;
        request.insert("ReturnConsumedCapacity".to_owned(), "TOTAL".into());
        let (status, reply) =
            self.exchange(parts, Value::Object(request).to_string().into()).await?;
        let tables = reply["ConsumedCapacity"]
            .as_array()
            .map_or(std::slice::from_ref(&reply["ConsumedCapacity"]), Vec::as_slice);
        let units: f64 = tables.iter().filter_map(|table| table["CapacityUnits"].as_f64()).sum();
        if let Some(usage) = &mut self.fault_proxy.state().usage {
            let is_read = operation.contains("Get") || matches!(operation, "Query" | "Scan");
            *if is_read { &mut usage.read_units } else { &mut usage.write_units } += units;
        }
        Ok(aws_faults::json_reply(status, &reply))
    }

    async fn exchange(&self, parts: Parts, body: Bytes) -> Result<(StatusCode, Value), BoxError> {
        let (parts, reply) = self.forward(parts, body).await?.into_parts();
        Ok((parts.status, serde_json::from_slice(&reply.collect().await?.to_bytes())?))
    }

    /// The `Host` header stays as it is, because S3 signatures cover it.
    async fn forward(&self, mut parts: Parts, body: Bytes) -> Result<Response<Body>, BoxError> {
        let path = parts.uri.path_and_query().map_or("/", |path| path.as_str());
        parts.uri = format!("http://{}{path}", self.engine).parse()?;
        if parts.headers.contains_key(CONTENT_LENGTH) {
            parts.headers.insert(CONTENT_LENGTH, body.len().into());
        }
        Ok(self.client.request(Request::from_parts(parts, Full::new(body))).await?.map(Body::new))
    }
}
