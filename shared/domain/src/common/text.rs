//! Validation of text fields. These checks never change the text.

use std::collections::BTreeSet;

use chrono::{DateTime, Utc};
use serde::Serialize;

use crate::{Invalid, is_blank};

const MAX_URL_CHARS: usize = 2_048;
/// Unicode's line and paragraph separators break a line, although they are not controls.
const LINE_SEPARATORS: [char; 2] = ['\u{2028}', '\u{2029}'];

/// Returns the name that an enum variant without fields has in JSON.
pub fn name_of(variant: &impl Serialize) -> String {
    serde_json::json!(variant).as_str().unwrap_or_default().to_owned()
}

/// Returns whether a spreadsheet would treat a cell with this text as a formula.
pub fn is_formula(text: &str) -> bool {
    text.starts_with(['=', '+', '-', '@'])
}

pub(crate) fn check_length(text: &str, max_chars: usize) -> Result<(), String> {
    let chars = text.chars().count();
    if chars > max_chars {
        return Err(format!("has {chars} characters, and the limit is {max_chars}"));
    }
    Ok(())
}

/// Accepts only http and https URLs, so that no client is ever given a `javascript:` link.
pub(crate) fn check_web_address(url: &str) -> Result<(), String> {
    check_length(url, MAX_URL_CHARS)?;
    let is_web = url.split_once("://").is_some_and(|(scheme, rest)| {
        ["http", "https"].iter().any(|web| scheme.eq_ignore_ascii_case(web)) && !rest.is_empty()
    });
    if !is_web || url.contains(char::is_control) {
        return Err("must be an http or https address".to_owned());
    }
    Ok(())
}

impl Invalid {
    /// Checks the length of text that may be empty or have several lines.
    pub fn check_text(&mut self, field: &str, text: &str, max_chars: usize) {
        self.note(field, check_length(text, max_chars));
    }

    /// Checks text that must not be blank, and may have several lines.
    pub fn check_message(&mut self, field: &str, text: &str, max_chars: usize) {
        if is_blank(text) {
            self.add(field, "must not be blank");
        } else {
            self.check_text(field, text, max_chars);
        }
    }

    /// Checks text that must be one line and not blank.
    pub fn check_line(&mut self, field: &str, text: &str, max_chars: usize) {
        if text.contains(char::is_control) || text.contains(LINE_SEPARATORS) {
            self.add(field, "must be one line, without control characters");
        } else {
            self.check_message(field, text, max_chars);
        }
    }

    /// Checks one line that is not blank, whose length is checked elsewhere.
    pub(crate) fn check_one_line(&mut self, field: &str, text: &str) {
        self.check_line(field, text, usize::MAX);
    }

    pub fn check_web_address(&mut self, field: &str, url: Option<&str>) {
        if let Some(url) = url {
            self.note(field, check_web_address(url));
        }
    }

    pub fn check_count<T>(&mut self, field: &str, entries: &[T], max_entries: usize) {
        if entries.len() > max_entries {
            self.add(
                field,
                format!("has {} entries, and the limit is {max_entries}", entries.len()),
            );
        }
    }

    pub(crate) fn check_distinct<T: Ord>(&mut self, field: &str, entries: &[T]) {
        if BTreeSet::from_iter(entries).len() < entries.len() {
            self.add(field, "holds an entry twice");
        }
    }

    pub(crate) fn check_window(
        &mut self,
        online_at: Option<DateTime<Utc>>,
        offline_at: Option<DateTime<Utc>>,
    ) {
        if offline_at.is_some() && offline_at <= online_at {
            self.add("offlineAt", "must be after onlineAt");
        }
    }

    /// Records the check's message under the field, if the check failed.
    pub(crate) fn note(&mut self, field: &str, outcome: Result<(), String>) {
        if let Err(message) = outcome {
            self.add(field, message);
        }
    }
}
