//! One page of a list, in which each entry has a sort key.

use std::str::FromStr;

/// With this many refills, a page can skip about a thousand entries in a row, such as the videos of
/// one blocked creator.
const MAX_REFILLS: usize = 10;
/// A list reads three other items with its videos, so a refill of this length is one call of 100
/// keys.
const REFILL_LEN: usize = 97;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum SortOrder {
    Ascending,
    Descending,
}

/// Which part of a list to read.
#[derive(Clone, Debug)]
pub struct PageRequest {
    /// The `next` of the previous page.
    pub after: Option<String>,
    pub limit: usize,
}

impl PageRequest {
    pub const fn first(limit: usize) -> Self {
        Self { after: None, limit }
    }
}

#[derive(Clone)]
pub struct Paged<T> {
    /// Each item, with its sort key.
    pub(crate) entries: Vec<(String, T)>,
    /// The sort key of the last entry that was looked at, if more may follow.
    pub next: Option<String>,
}

impl<T> Default for Paged<T> {
    fn default() -> Self {
        Self { entries: Vec::new(), next: None }
    }
}

impl<T> Paged<T> {
    pub fn items(&self) -> impl Iterator<Item = &T> {
        self.entries.iter().map(|(_, item)| item)
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn into_items(self) -> Vec<T> {
        self.entries.into_iter().map(|(_, item)| item).collect()
    }

    pub fn filter_map<U>(self, mut convert: impl FnMut(T) -> Option<U>) -> Paged<U> {
        let entries = self.entries.into_iter();
        let entries = entries.filter_map(|(sort_key, item)| Some((sort_key, convert(item)?)));
        Paged { entries: entries.collect(), next: self.next }
    }

    /// Replaces each id with the value in `found` that has it. An id with no value is left out.
    pub fn resolve_ids<U>(self, mut found: Vec<U>, id_of: impl Fn(&U) -> &T) -> Paged<U>
    where
        T: PartialEq,
    {
        self.filter_map(|id| found.extract_if(.., |item| *id_of(item) == id).next())
    }

    pub fn filter(self, keep: impl Fn(&T) -> bool) -> Self {
        self.filter_map(|item| Some(item).filter(&keep))
    }

    pub fn map<U>(self, mut convert: impl FnMut(T) -> U) -> Paged<U> {
        self.filter_map(|item| Some(convert(item)))
    }

    pub fn try_map<U, E>(self, mut convert: impl FnMut(T) -> Result<U, E>) -> Result<Paged<U>, E> {
        let entries =
            self.entries.into_iter().map(|(sort_key, item)| Ok((sort_key, convert(item)?)));
        Ok(Paged { entries: entries.collect::<Result<_, E>>()?, next: self.next })
    }

    /// Keeps the `limit` entries after the first `skip`.
    pub fn slice(mut self, skip: usize, limit: usize) -> Self {
        self.entries.drain(..skip.min(self.entries.len()));
        if self.entries.len() > limit {
            self.entries.truncate(limit);
            self.next = self.entries.last().map(|(sort_key, _)| sort_key.clone());
        }
        self
    }

    /// Makes a page from `entries`, which must be all that follow the previous page.
    pub fn of(entries: Vec<(String, T)>, limit: usize) -> Self {
        Self { entries, next: None }.slice(0, limit)
    }

    /// Makes a page of entries that are in memory, by descending sort key.
    pub fn from_unsorted(mut entries: Vec<(String, T)>, page_request: &PageRequest) -> Self {
        entries.retain(|(sort_key, _)| {
            page_request.after.as_ref().is_none_or(|after| sort_key < after)
        });
        entries.sort_unstable_by(|(a, _), (b, _)| b.cmp(a));
        Self::of(entries, page_request.limit)
    }

    /// Makes a page of items that are in memory and already in order. The page continues after the
    /// item that ended the previous one, even if that item has moved. If it is gone, the page
    /// continues from its old position.
    pub fn from_ordered(
        items: Vec<T>,
        name_of: impl Fn(&T) -> String,
        page_request: &PageRequest,
    ) -> Self {
        let keyed = (0..=u32::MAX)
            .rev()
            .zip(items)
            .map(|(rank, item)| (format!("{rank:010}#{}", name_of(&item)), item));
        let entries = Vec::from_iter(keyed);
        let mut after = None;
        if let Some(previous) = &page_request.after
            && let Some((rank, name)) = previous.split_once('#')
        {
            after = Some(match entries.iter().find(|(_, item)| name_of(item) == name) {
                Some((sort_key, _)) => sort_key.clone(),
                None => format!("{rank}#{}", char::MAX),
            });
        }
        Self::from_unsorted(entries, &PageRequest { after, ..page_request.clone() })
    }

    /// Calls `read` again while the page is short because `read` filters entries out. The number of
    /// calls is limited, so a page can still be short or empty without being the last.
    pub async fn read_until_full<E, Read>(
        page_request: PageRequest,
        read: impl Fn(PageRequest) -> Read,
    ) -> Result<Self, E>
    where
        Read: Future<Output = Result<Self, E>>,
    {
        let limit = page_request.limit;
        let mut page = read(page_request).await?;
        for _ in 0..MAX_REFILLS {
            if page.entries.len() >= limit {
                break;
            }
            let Some(after) = page.next.take() else { break };
            let more = read(PageRequest { after: Some(after), limit: REFILL_LEN }).await?;
            page.entries.extend(more.entries);
            page.next = more.next;
        }
        Ok(page.slice(0, limit))
    }

    /// Merges the pages of several shards into one.
    pub(crate) fn merged(pages: Vec<Self>, order: SortOrder, limit: usize) -> Self {
        // A shard with more entries has filled its page. If the merged page is longer than that,
        // `slice` sets the right `next`.
        let next = pages.iter().find_map(|page| page.next.clone());
        let mut entries = Vec::from_iter(pages.into_iter().flat_map(|page| page.entries));
        entries.sort_unstable_by(
            |(a, _), (b, _)| if order == SortOrder::Ascending { a.cmp(b) } else { b.cmp(a) },
        );
        Self { entries, next }.slice(0, limit)
    }

    pub(crate) fn sort_keys(self) -> Paged<String> {
        let entries = self.entries.into_iter().map(|(sort_key, _)| (sort_key.clone(), sort_key));
        Paged { entries: entries.collect(), next: self.next }
    }

    /// Returns the ids that the sort keys end with.
    pub fn ids<Id: FromStr>(self) -> Paged<Id> {
        self.sort_keys().filter_map(|sort_key| sort_key.rsplit('#').next()?.parse().ok())
    }
}
