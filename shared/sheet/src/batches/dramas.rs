//! A drama's rows travel together, wherever they are in the file, and its own fields go once.

use std::collections::HashMap;

use anyhow::Result;
use matinee_domain::{Fields, Invalid, operations::import::MAX_EPISODE_ROWS};
use serde_json::{Value, json, value::to_raw_value};

use super::{Entry, FULL_AT_BYTES, Parcels};
use crate::{Row, Sheet};

fn drama_of(row: &Row) -> Option<String> {
    row.fields.get("dramaId").map(Value::to_string)
}

fn part(row: &Row, prefix: &str) -> Fields {
    let fields = row
        .fields
        .iter()
        .filter_map(|(field, value)| Some((field.strip_prefix(prefix)?.to_owned(), value.clone())));
    fields.collect()
}

pub fn parcels(sheet: &Sheet) -> Result<Parcels<'_>> {
    let mut last_rows = HashMap::new();
    for row in sheet.rows()? {
        let row = row?;
        last_rows.insert(drama_of(&row), row.number());
    }
    let mut waiting = HashMap::<_, Vec<_>>::new();
    let mut add = move |row: Row| {
        let drama = drama_of(&row);
        let is_last = drama.is_none() || last_rows.get(&drama) == Some(&row.number());
        waiting.entry(drama.clone()).or_default().push(row);
        is_last.then(|| waiting.remove(&drama)).flatten().map_or(Ok(Vec::new()), pack)
    };
    Ok(Box::new(sheet.rows()?.flat_map(move |row| match row.and_then(&mut add) {
        Ok(parcels) => Vec::from_iter(parcels.into_iter().map(Ok)),
        Err(error) => vec![Err(error)],
    })))
}

fn pack(mut rows: Vec<Row>) -> Result<Vec<Vec<Entry>>> {
    // The field that could not be read may be the one that holds the drama back, or prices it.
    let is_of_drama =
        |row: &&Row| row.faults.0.iter().any(|fault| !fault.field.starts_with("episode."));
    if let Some(number) = rows.iter().find(is_of_drama).map(Row::number) {
        for row in rows.iter_mut().filter(|row| row.is_valid()) {
            row.faults =
                Invalid::field("dramaId", format!("the drama waits for row {number} to be mended"));
        }
    }
    let details = Fields::from_iter(
        rows.iter().filter(|row| !row.is_redundant).flat_map(|row| part(row, "drama.")),
    );
    let (mut parcels, mut parcel, mut bytes) = (Vec::new(), Vec::new(), 0);
    for row in rows {
        let entry = Entry::new(row, |row| {
            let episode = Some(part(row, "episode."))
                .filter(|fields| fields.values().any(|value| !value.is_null()));
            let drama = if bytes == 0 { &details } else { &Fields::new() };
            let mut request =
                json!({"drama": drama, "episode": episode, "isContinued": !parcels.is_empty()});
            row.fields.get("dramaId").into_iter().for_each(|id| request["dramaId"] = id.clone());
            to_raw_value(&request)
        })?;
        bytes += entry.bytes();
        parcel.push(entry);
        if parcel.len() == MAX_EPISODE_ROWS || bytes >= FULL_AT_BYTES {
            parcels.push(std::mem::take(&mut parcel));
            bytes = 0;
        }
    }
    parcels.push(parcel);
    Ok(parcels)
}
