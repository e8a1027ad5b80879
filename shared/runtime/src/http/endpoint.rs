use std::sync::Arc;

use axum::{
    Router,
    body::HttpBody,
    http::{HeaderName, HeaderValue, Method},
    middleware::from_fn_with_state,
    response::{IntoResponse, Response},
};
use futures::{FutureExt, future::BoxFuture};
use lambda_http::{
    Adapter, Context, LambdaEvent, RequestExt,
    request::{LambdaRequest, RequestContext},
    service_fn,
};
use matinee_base::{Handle, metrics::Metric, trace, unique_id};
use serde_json::value::{RawValue, to_raw_value};
use tokio::time::{Instant, timeout_at};
use tower::{Service, ServiceExt};
use utoipa::openapi::{OpenApi, path::Operation};
use utoipa_axum::router::OpenApiRouter;

use super::{
    ErrorCode, Problem, gzip,
    session_gate::{self, SessionCheck, SessionGate},
    staff_gate::{self, Gate},
};
use crate::{
    Function, Trigger,
    function::{Answer, Handler},
    tokens::Verifier,
};

pub const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");
/// Escaped or in base64, more may pass Lambda's 6 MB, and the client would get a bare 500.
const MAX_REPLY_BYTES: u64 = 4_500_000;

/// An endpoint's handlers, which share the state `S`.
pub type Routes<S> = OpenApiRouter<Arc<S>>;

impl Function {
    /// One resource of the API. The paths, and who may call them, are written on the handlers.
    pub fn endpoint<S: Handle>(name: &'static str, routes: Routes<S>) -> Self {
        Self::endpoint_with(name, routes, SessionCheck::Writes)
    }

    /// An endpoint that checks viewers' sessions on more or fewer routes than the default.
    pub fn endpoint_with<S: Handle>(
        name: &'static str,
        routes: Routes<S>,
        check: SessionCheck,
    ) -> Self {
        let (router, api) = routes.split_for_parts();
        let router = router
            .fallback(async || Problem::no_such_route())
            .method_not_allowed_fallback(async || Problem::method_not_allowed());
        let (doors, mut needs) = (staff_gate::doors(&api), &S::needs() | &Verifier::needs());
        if !doors.is_empty() {
            needs.extend(Gate::needs());
        }
        let checked_routes = session_gate::checked_routes(&api, check);
        if !checked_routes.is_empty() {
            needs.extend(SessionGate::needs());
        }
        Self::new(name, Trigger::Http(Box::new(api)), needs, move |connections| {
            let mut router = router.clone().with_state(Arc::new(S::open(connections)?));
            if !doors.is_empty() {
                let guarded = Arc::new((Gate::open(connections)?, doors.clone()));
                router = router.route_layer(from_fn_with_state(guarded, staff_gate::guard));
            }
            if !checked_routes.is_empty() {
                let guarded = Arc::new((SessionGate::open(connections)?, checked_routes.clone()));
                router = router.route_layer(from_fn_with_state(guarded, session_gate::guard));
            }
            Ok(Endpoint { router, verifier: Arc::new(Verifier::open(connections)?) })
        })
    }
}

/// Every route of a document.
pub fn operations(api: &OpenApi) -> impl Iterator<Item = (Method, &str, &Operation)> {
    api.paths.paths.iter().flat_map(|(path, item)| {
        let operations = [
            (Method::GET, &item.get),
            (Method::POST, &item.post),
            (Method::PUT, &item.put),
            (Method::PATCH, &item.patch),
            (Method::DELETE, &item.delete),
        ];
        (operations.into_iter())
            .filter_map(move |(method, operation)| Some((method, &**path, operation.as_ref()?)))
    })
}

/// The router answers `HEAD` with the handler of `GET`, so a gate must treat the two alike.
pub(super) fn documented_method(method: &Method) -> Method {
    if *method == Method::HEAD { Method::GET } else { method.clone() }
}

#[derive(Clone)]
pub(super) struct RequestId(pub String);

struct Endpoint {
    router: Router,
    verifier: Arc<Verifier>,
}

impl Handler for Endpoint {
    fn handle<'a>(&'a self, event: &'a RawValue, deadline: Instant) -> BoxFuture<'a, Answer> {
        let mut adapter = Adapter::from(service_fn(|request| self.respond(request, deadline)));
        let response = serde_json::from_str(event.get()).map(|request| {
            adapter.call(LambdaEvent::new(LambdaRequest::ApiGatewayV2(request), Context::default()))
        });
        async move { Ok(to_raw_value(&response?.await?)?) }.boxed()
    }
}

impl Endpoint {
    async fn respond(
        &self,
        mut request: lambda_http::Request,
        deadline: Instant,
    ) -> Result<Response, std::convert::Infallible> {
        let began = Instant::now();
        let request_id = match request.request_context_ref() {
            Some(RequestContext::ApiGatewayV2(gateway)) => gateway.request_id.clone(),
            _ => None,
        };
        let request_id = request_id.unwrap_or_else(unique_id);
        tracing::Span::current().record("requestId", &request_id);
        let (method, path) = (request.method().clone(), request.uri().path().to_owned());
        let takes_gzip = gzip::is_accepted(request.headers());
        request.extensions_mut().insert(Arc::clone(&self.verifier));
        request.extensions_mut().insert(RequestId(request_id.clone()));

        let answer = trace::within(request_id.clone(), self.router.clone().oneshot(request));
        let mut response = match timeout_at(deadline, answer).await {
            Ok(response) => response?,
            Err(_) => Problem::timed_out().into_response(),
        };
        if takes_gzip {
            response = gzip::compressed(response).await;
        }
        if response.body().size_hint().lower() > MAX_REPLY_BYTES {
            let detail = "The reply would be over 4.5 MB. Give a lower `limit`, or accept gzip.";
            response = Problem::new(ErrorCode::ReplyTooLarge, detail).into_response();
        }
        let problem = response.extensions_mut().remove::<Problem>();
        let (status, ms) = (response.status().as_u16(), began.elapsed().as_millis() as u64);
        let code = problem.as_ref().map(Problem::code);
        tracing::info!(%method, path, status, code, ms, "answered");
        Metric::Latency.add(ms);
        if status >= 500 {
            Metric::Errors.count();
        }

        if let Some(problem) = problem {
            response = problem.respond(&request_id);
        }
        if let Ok(request_id) = HeaderValue::try_from(request_id) {
            response.headers_mut().insert(REQUEST_ID, request_id);
        }
        Ok(response)
    }
}
