//! Checks on what people write. They never change the text.

use std::collections::BTreeSet;

use chrono::{DateTime, Utc};
use serde::Serialize;

use crate::{Invalid, is_blank};

const MAX_URL_CHARS: usize = 2_048;
/// Unicode's line and paragraph separators break a line, although they are not controls.
const LINE_SEPARATORS: [char; 2] = ['\u{2028}', '\u{2029}'];

/// The name that a variant without fields has in JSON.
pub fn name_of(variant: &impl Serialize) -> String {
    serde_json::json!(variant).as_str().unwrap_or_default().to_owned()
}

/// Whether a spreadsheet would run a cell that holds it.
pub fn is_formula(text: &str) -> bool {
    text.starts_with(['=', '+', '-', '@'])
}

pub(crate) fn check_length(text: &str, max_chars: usize) -> Result<(), String> {
    match text.chars().count() {
        chars if chars <= max_chars => Ok(()),
        chars => Err(format!("has {chars} characters, and the limit is {max_chars}")),
    }
}

/// Only http and https, so that no client is ever handed a `javascript:` link.
pub(crate) fn check_web_address(address: &str) -> Result<(), String> {
    check_length(address, MAX_URL_CHARS)?;
    let is_web = address.split_once("://").is_some_and(|(scheme, rest)| {
        ["http", "https"].iter().any(|web| scheme.eq_ignore_ascii_case(web)) && !rest.is_empty()
    });
    if !is_web || address.contains(char::is_control) {
        return Err("must be an http or https address".to_owned());
    }
    Ok(())
}

impl Invalid {
    /// Text that may be empty, or have several lines.
    pub fn check_text(&mut self, field: &str, text: &str, max_chars: usize) {
        self.note(field, check_length(text, max_chars));
    }

    /// Text that says something.
    pub fn check_message(&mut self, field: &str, text: &str, max_chars: usize) {
        if is_blank(text) {
            self.add(field, "must not be blank");
        } else {
            self.check_text(field, text, max_chars);
        }
    }

    /// Text that says something, on one line.
    pub fn check_line(&mut self, field: &str, text: &str, max_chars: usize) {
        if text.contains(char::is_control) || text.contains(LINE_SEPARATORS) {
            self.add(field, "must be one line, without control characters");
        } else {
            self.check_message(field, text, max_chars);
        }
    }

    pub fn check_web_address(&mut self, field: &str, address: Option<&str>) {
        self.note(field, address.map_or(Ok(()), check_web_address));
    }

    pub fn check_count<T>(&mut self, field: &str, entries: &[T], most: usize) {
        if entries.len() > most {
            self.add(field, format!("has {} entries, and the limit is {most}", entries.len()));
        }
    }

    pub(crate) fn check_distinct<T: Ord>(&mut self, field: &str, entries: &[T]) {
        if BTreeSet::from_iter(entries).len() < entries.len() {
            self.add(field, "holds an entry twice");
        }
    }

    pub(crate) fn check_window(
        &mut self,
        from: Option<DateTime<Utc>>,
        until: Option<DateTime<Utc>>,
    ) {
        if until.is_some() && until <= from {
            self.add("offlineAt", "must be after onlineAt");
        }
    }

    pub(crate) fn note(&mut self, field: &str, outcome: Result<(), String>) {
        if let Err(message) = outcome {
            self.add(field, message);
        }
    }
}
