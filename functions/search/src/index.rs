//! The index, and writing to it.

use std::collections::BTreeSet;

use matinee_domain::{
    VideoId,
    catalog::{drama::Drama, video::Video},
};
use matinee_store::{Result, catalog::CatalogChange};
use serde::{Deserialize, Serialize};
use tantivy::{
    Index, IndexWriter, ReloadPolicy, Searcher, TantivyDocument, Term,
    directory::RamDirectory,
    indexer::NoMergePolicy,
    schema::{FAST, Field, IndexRecordOption, STRING, Schema, TextFieldIndexing, TextOptions},
    tokenizer::{
        AsciiFoldingFilter, Language, RemoveLongFilter, Stemmer, TextAnalyzer, WhitespaceTokenizer,
    },
};

use crate::{broken, text};

const ANALYZER: &str = "terms";
const WRITER_MEMORY_BYTES: usize = 30_000_000;
const MAX_TERM_BYTES: usize = 120;
/// The video that a hit leads to.
pub const CARD: &str = "card";

pub struct TextField {
    pub field: Field,
    name: &'static str,
    pub weight: f32,
    /// In terms. It is fixed, so that a score does not drift as the catalogue grows.
    pub usual_len: u64,
}

const KEY_FIELD: Field = Field::from_field_id(0);
const CARD_FIELD: Field = Field::from_field_id(1);
pub const TEXT_FIELDS: [TextField; 4] = [
    TextField { field: Field::from_field_id(2), name: "title", weight: 3.0, usual_len: 24 },
    TextField { field: Field::from_field_id(3), name: "tags", weight: 2.0, usual_len: 16 },
    TextField { field: Field::from_field_id(4), name: "actors", weight: 2.0, usual_len: 24 },
    TextField { field: Field::from_field_id(5), name: "description", weight: 1.0, usual_len: 100 },
];

pub fn analyzer() -> TextAnalyzer {
    (TextAnalyzer::builder(WhitespaceTokenizer::default())
        .filter(RemoveLongFilter::limit(MAX_TERM_BYTES)))
    .filter(AsciiFoldingFilter)
    .filter(Stemmer::new(Language::English))
    .build()
}

/// What is found of a video or a drama.
pub struct Entry {
    card: VideoId,
    /// In the order of [`TEXT_FIELDS`].
    texts: [String; 4],
}

impl Entry {
    /// An episode is found by its drama.
    pub fn of_video(Video { id, listing, content, .. }: Video) -> Option<Self> {
        let tags = Vec::from_iter(content.tags.into_iter().chain(content.category)).join(" ");
        let entry =
            Self { card: id, texts: [content.title, tags, String::new(), content.description] };
        (listing.is_published() && listing.drama_id.is_none()).then_some(entry)
    }

    pub fn of_drama(Drama { lead, details, .. }: Drama) -> Option<Self> {
        let card = lead.filter(|_| details.is_published())?;
        let cast =
            details.cast.into_iter().flat_map(|member| [Some(member.name), member.role_name]);
        let texts = [
            vec![Some(details.title), details.subtitle],
            details.tags.into_iter().map(Some).collect(),
            cast.chain([details.director]).collect(),
            vec![details.description, details.story_line],
        ];
        Some(Self {
            card,
            texts: texts.map(|parts| Vec::from_iter(parts.into_iter().flatten()).join(" ")),
        })
    }
}

/// How much of the catalogue's log of changes an index holds.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Bookmark {
    /// Everything up to this place.
    pub settled: Option<String>,
    /// And these, which are so recent that an earlier entry may yet appear before them.
    pub applied: BTreeSet<String>,
}

pub struct SearchIndex {
    pub directory: RamDirectory,
    pub index: Index,
    pub searcher: Searcher,
    pub bookmark: Bookmark,
}

impl SearchIndex {
    /// An empty directory makes an empty index.
    pub fn open(directory: RamDirectory, bookmark: Bookmark) -> Result<Self> {
        let mut schema = Schema::builder();
        schema.add_text_field("key", STRING);
        schema.add_text_field(CARD, FAST);
        let indexing = TextFieldIndexing::default()
            .set_tokenizer(ANALYZER)
            .set_index_option(IndexRecordOption::WithFreqs);
        for TextField { name, .. } in TEXT_FIELDS {
            schema.add_text_field(
                name,
                TextOptions::default().set_indexing_options(indexing.clone()),
            );
        }
        let index = Index::open_or_create(directory.clone(), schema.build()).map_err(broken)?;
        index.tokenizers().register(ANALYZER, analyzer());
        Ok(Self { searcher: searcher(&index).map_err(broken)?, directory, index, bookmark })
    }

    pub fn empty() -> Result<Self> {
        Self::open(RamDirectory::create(), Bookmark::default())
    }

    /// Replaces or removes entries. Merging segments can take seconds, so a request leaves it out.
    /// The engine's threads have ended when this returns.
    pub fn apply(
        &mut self,
        changes: Vec<(CatalogChange, Option<Entry>)>,
        may_merge: bool,
    ) -> tantivy::Result<()> {
        let mut writer: IndexWriter = self.index.writer_with_num_threads(1, WRITER_MEMORY_BYTES)?;
        if !may_merge {
            writer.set_merge_policy(Box::new(NoMergePolicy));
        }
        for (changed, entry) in changes {
            let key = match changed {
                CatalogChange::Video(id) => format!("video {id}"),
                CatalogChange::Drama(id) => format!("drama {id}"),
            };
            writer.delete_term(Term::from_field_text(KEY_FIELD, &key));
            let Some(Entry { card, texts }) = entry else { continue };
            let mut document = TantivyDocument::new();
            document.add_text(KEY_FIELD, key);
            document.add_text(CARD_FIELD, card.as_str());
            for (TextField { field, .. }, text) in std::iter::zip(TEXT_FIELDS, texts) {
                document.add_text(field, text::terms(&text));
            }
            writer.add_document(document)?;
        }
        writer.commit()?;
        writer.wait_merging_threads()?;
        self.searcher = searcher(&self.index)?;
        Ok(())
    }
}

fn searcher(index: &Index) -> tantivy::Result<Searcher> {
    Ok(index.reader_builder().reload_policy(ReloadPolicy::Manual).try_into()?.searcher())
}
