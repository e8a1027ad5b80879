//! Sends a report as JSON, or as CSV that is safe to open in a spreadsheet.

use axum::{
    http::header,
    response::{IntoResponse, Response},
};
use matinee_domain::is_formula;
use matinee_runtime::http::{Json, Problem};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::{IntoParams, ToSchema};

#[derive(Clone, Copy, Deserialize, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
enum Format {
    #[serde(alias = "json")]
    Json,
    #[serde(alias = "csv")]
    Csv,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct FormatQuery {
    /// The default is `JSON`.
    #[param(inline)]
    format: Option<Format>,
}

impl FormatQuery {
    /// Each column is a path into a row, with dots between the names. `file` must be safe in a
    /// header, as ids and dates are.
    pub fn reply(
        self,
        report: &impl Serialize,
        file: &str,
        columns: &[&str],
        rows: &[Value],
    ) -> Result<Response, Problem> {
        let Some(Format::Csv) = self.format else { return Ok(Json(report).into_response()) };
        // Without the byte order mark, Excel reads UTF-8 as the local code page.
        let mut csv = csv::Writer::from_writer(Vec::from("\u{FEFF}"));
        csv.write_record(columns).map_err(Problem::internal)?;
        for row in rows {
            csv.write_record(
                columns
                    .iter()
                    .map(|path| cell(path.split('.').fold(row, |value, name| &value[name]))),
            )
            .map_err(Problem::internal)?;
        }
        let headers = [
            (header::CONTENT_TYPE, "text/csv; charset=utf-8".to_owned()),
            // This makes `lambda_http` pass the bytes on unchanged. If it took them for text, it
            // would drop the byte order mark but keep the length.
            (header::CONTENT_ENCODING, "identity".to_owned()),
            (header::CONTENT_DISPOSITION, format!("attachment; filename=\"{file}.csv\"")),
        ];
        Ok((headers, csv.into_inner().map_err(Problem::internal)?).into_response())
    }
}

fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) if is_formula(text.trim_start()) => format!("'{text}"),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}
