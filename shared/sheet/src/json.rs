//! JSON Lines, a JSON array, or an object around one. The rows' keys become the header.

use std::{
    cell::Cell,
    collections::HashMap,
    fmt,
    io::{self, BufRead, BufReader, Read},
};

use anyhow::{Context, Result, ensure};
use serde::{
    Deserialize, Deserializer,
    de::{self, IgnoredAny, MapAccess, SeqAccess, Visitor},
};
use serde_json::value::RawValue;

use super::{
    grid::{ABSENT, Record},
    limits::{MAX_COLUMNS, MAX_RUNAWAY_BYTES, runaway},
    temp_rows::{Spool, SpoolWriter},
    text::Text,
};

const LIST_KEYS: [&str; 5] = ["items", "rows", "data", "records", "list"];

/// A title above a header may begin with a bracket, but not with these.
pub fn is_json(text: impl Read) -> Result<bool> {
    let marks = BufReader::new(text.take(4_096))
        .bytes()
        .filter(|byte| !byte.as_ref().is_ok_and(u8::is_ascii_whitespace));
    Ok(matches!(&*marks.take(2).collect::<io::Result<Vec<_>>>()?, b"{\"" | b"{}" | b"[{" | b"[]"))
}

/// Gives the rows, and their keys in the order of their cells.
pub fn read(text: &Text, kind: &str) -> Result<(Spool, Record)> {
    let is_list_key = |key: &str| key == kind || LIST_KEYS.contains(&key);
    let mut rows = Rows {
        spool: SpoolWriter::new()?,
        places: HashMap::new(),
        keys: Record::default(),
        count: 0,
    };
    let first =
        lines(text.decoded()?).map_while(Result::ok).find(|line| !line.trim_ascii().is_empty());
    let first = first.and_then(|line| serde_json::from_slice::<Pairs>(&line).ok());
    if first.is_some_and(|Pairs(pairs)| {
        !pairs.iter().any(|(key, value)| is_list_key(key) && value.get().starts_with('['))
    }) {
        lines(text.decoded()?).try_for_each(|line| rows.add(&line?))?;
    } else {
        let row_bytes = Cell::new(0);
        let mut json = serde_json::Deserializer::from_reader(BufReader::new(Counted(
            text.decoded()?,
            &row_bytes,
        )));
        let document =
            Document { rows: &mut rows, row_bytes: &row_bytes, is_list_key: &is_list_key };
        json.deserialize_any(document)
            .and_then(|()| json.end())
            .context("it is not a JSON list of rows")?;
    }
    Ok((rows.spool.finish()?, rows.keys))
}

fn lines(text: impl Read) -> impl Iterator<Item = Result<Vec<u8>>> {
    let (mut text, mut line_ends) = (BufReader::new(text), Vec::new());
    // JSON holds no bare CR, so one can only end a line.
    std::iter::from_fn(move || {
        if line_ends.is_empty() {
            let mut line = Vec::new();
            match (&mut text).take(MAX_RUNAWAY_BYTES as u64).read_until(b'\n', &mut line) {
                Ok(0) => return None,
                Ok(MAX_RUNAWAY_BYTES) => return Some(Err(anyhow::anyhow!(runaway()))),
                Ok(_) => line_ends.extend(
                    line.trim_ascii_end().rsplit(|byte| *byte == b'\r').map(<[u8]>::to_vec),
                ),
                Err(error) => return Some(Err(error.into())),
            }
        }
        line_ends.pop().map(Ok)
    })
}

struct Rows {
    spool: SpoolWriter,
    places: HashMap<String, usize>,
    keys: Record,
    count: u64,
}

impl Rows {
    fn add(&mut self, json: &[u8]) -> Result<()> {
        self.count += 1;
        if json.trim_ascii().is_empty() {
            return Ok(());
        }
        let pairs = match serde_json::from_slice(json) {
            Ok(Pairs(pairs)) => pairs,
            Err(error) => {
                let fault = (UNREAD, format!("the row is not a JSON object: {error}"));
                return self.spool.push(self.count, &[json.to_vec()], Some(fault));
            }
        };
        let (mut cells, mut fault) = (Vec::new(), None);
        for (key, value) in pairs {
            let place = *self.places.entry(key).or_insert_with_key(|key| {
                self.keys.cells.push_field(key.as_bytes());
                self.keys.cells.len() - 1
            });
            ensure!(place < MAX_COLUMNS, "its rows have more than {MAX_COLUMNS} different keys");
            cells.resize(cells.len().max(place + 1), ABSENT.to_vec());
            if cells[place] != ABSENT {
                fault = Some((place, "is in the row twice".to_owned()));
            }
            // A number stays as it was written, so that a long id keeps every digit.
            let text = serde_json::from_str::<Option<String>>(value.get());
            cells[place] = text
                .map_or_else(|_| value.get().into(), |text| text.unwrap_or_default().into_bytes());
        }
        self.spool.push(self.count, &cells, fault)
    }
}

/// The place of the fault in a row that is not JSON. Its one cell is its text.
pub const UNREAD: usize = usize::MAX;

/// An object's keys and values, in order, and with any that repeat.
struct Pairs(Vec<(String, Box<RawValue>)>);

impl<'de> Deserialize<'de> for Pairs {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        json.deserialize_map(Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Pairs {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut object: A) -> Result<Self, A::Error> {
        while let Some(pair) = object.next_entry()? {
            self.0.push(pair);
        }
        Ok(self)
    }
}

/// Streams the rows of a document.
struct Document<'a> {
    rows: &'a mut Rows,
    row_bytes: &'a Cell<usize>,
    is_list_key: &'a dyn Fn(&str) -> bool,
}

impl<'de> Visitor<'de> for Document<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an array of objects")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        while let Some(row) = list.next_element::<Box<RawValue>>()? {
            self.row_bytes.set(0);
            self.rows.add(row.get().as_bytes()).map_err(de::Error::custom)?;
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<(), A::Error> {
        let (is_list_key, mut unused) = (self.is_list_key, Some(self));
        while let Some(key) = object.next_key::<String>()? {
            match unused.take_if(|_| is_list_key(&key)) {
                Some(document) => object.next_value_seed(document)?,
                None => object.next_value::<IgnoredAny>().map(drop)?,
            }
        }
        unused.map_or(Ok(()), |_| Err(de::Error::custom("the object has no `items`")))
    }
}

impl<'de> de::DeserializeSeed<'de> for Document<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        json.deserialize_any(self)
    }
}

/// Fails when too much is read without the count being reset.
struct Counted<'a, R>(R, &'a Cell<usize>);

impl<R: Read> Read for Counted<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.0.read(buffer)?;
        self.1.update(|bytes| bytes + read);
        if self.1.get() > MAX_RUNAWAY_BYTES { Err(io::Error::other(runaway())) } else { Ok(read) }
    }
}
