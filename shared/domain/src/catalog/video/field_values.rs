//! Reads the JSON value of one of a video's fields. Each reader takes `null` for the default.

use std::ops::RangeInclusive;

use chrono::{DateTime, Datelike, Utc};
use serde::Deserialize;
use serde_json::Value;

use super::MAX_AMOUNT;
use crate::common::text::{check_length, check_web_address};

pub const MAX_LABEL_CHARS: usize = 100;
const MAX_TAGS: usize = 50;

pub fn read<'a, T: Deserialize<'a> + Default>(value: &'a Value) -> Result<T, String> {
    Option::deserialize(value).map(Option::unwrap_or_default).map_err(|error| error.to_string())
}

pub fn text(value: &Value, max_chars: usize) -> Result<Option<String>, String> {
    let text: String = read(value)?;
    check_length(&text, max_chars)?;
    if text.is_empty() { Ok(None) } else { Ok(Some(text)) }
}

pub fn tags(value: &Value) -> Result<Vec<String>, String> {
    let tags: Vec<String> = read(value)?;
    if tags.len() > MAX_TAGS {
        return Err(format!("has {} tags, and the limit is {MAX_TAGS}", tags.len()));
    }
    if tags.iter().any(|tag| !(1..=MAX_LABEL_CHARS).contains(&tag.chars().count())) {
        return Err(format!("a tag has 1 to {MAX_LABEL_CHARS} characters"));
    }
    Ok(tags)
}

pub fn web_address(value: &Value) -> Result<Option<String>, String> {
    let address = text(value, usize::MAX)?;
    if let Some(address) = &address {
        check_web_address(address)?;
    }
    Ok(address)
}

pub fn whole<T: TryFrom<i64>>(
    value: &Value,
    range: RangeInclusive<i64>,
) -> Result<Option<T>, String> {
    if value.is_null() {
        return Ok(None);
    }
    let number = value.as_i64().filter(|number| range.contains(number));
    number
        .and_then(|number| T::try_from(number).ok())
        .map(Some)
        .ok_or_else(|| format!("must be a whole number from {} to {}", range.start(), range.end()))
}

pub fn count(value: &Value) -> Result<i64, String> {
    whole(value, 0..=MAX_AMOUNT).map(Option::unwrap_or_default)
}

pub fn time(value: &Value) -> Result<Option<DateTime<Utc>>, String> {
    let Some(text) = read::<Option<&str>>(value)? else { return Ok(None) };
    match DateTime::parse_from_rfc3339(text).map(|time| time.to_utc()) {
        Ok(time) if (1900..=9999).contains(&time.year()) => Ok(Some(time)),
        _ => Err("must be an RFC 3339 time, such as 2030-01-31T08:00:00Z".to_owned()),
    }
}
