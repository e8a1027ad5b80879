//! A file's name in the form in which it is compared, and what its extension says.

use unicode_normalization::UnicodeNormalization;

use crate::{publishing::FileKind, with_ascii_digits};

const VIDEO_EXTENSIONS: [&str; 13] =
    ["mp4", "m4v", "mov", "3gp", "mkv", "webm", "avi", "wmv", "ts", "mts", "m2ts", "mpg", "mpeg"];
const IMAGE_EXTENSIONS: [&str; 5] = ["jpg", "jpeg", "png", "webp", "gif"];
const SUBTITLE_EXTENSIONS: [&str; 2] = ["srt", "vtt"];
const COVER_WORDS: [&str; 7] = ["cover", "poster", "key art", "keyart", "封面", "海报", "海報"];
const PORTRAIT_WORDS: [&str; 5] = ["portrait", "vertical", "9x16", "竖", "豎"];

#[derive(Debug)]
pub struct FileName<'a> {
    pub name: &'a str,
    /// The name without its extension, in lower case and normal width, with spaces for underscores.
    pub stem: String,
    pub kind: Option<FileKind>,
}

/// How well an image's name suits a drama's cover. The best comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum CoverRank {
    Exact,
    Portrait,
    Other,
}

impl<'a> FileName<'a> {
    pub fn new(name: &'a str) -> Self {
        let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
        let stem = with_ascii_digits(&String::from_iter(stem.nfkc())).to_lowercase();
        Self { name, stem: stem.replace('_', " ").trim().to_owned(), kind: kind_of(extension) }
    }

    /// Returns `None` unless the name calls the file a cover.
    pub fn cover_rank(&self) -> Option<CoverRank> {
        if COVER_WORDS.contains(&self.stem.as_str()) {
            return Some(CoverRank::Exact);
        }
        if !COVER_WORDS.iter().any(|word| self.has_word(word)) {
            return None;
        }
        let is_portrait = PORTRAIT_WORDS.iter().any(|word| self.has_word(word));
        Some(if is_portrait { CoverRank::Portrait } else { CoverRank::Other })
    }

    /// "Undercover" does not have the word "cover".
    fn has_word(&self, word: &str) -> bool {
        let is_letter = |letter: char| word.is_ascii() && letter.is_ascii_alphabetic();
        self.stem.match_indices(word).any(|(start, _)| {
            let before = &self.stem[..start];
            let after = &self.stem[start + word.len()..];
            !before.ends_with(is_letter) && !after.starts_with(is_letter)
        })
    }
}

fn kind_of(extension: &str) -> Option<FileKind> {
    let extension = extension.to_ascii_lowercase();
    let extension = extension.as_str();
    if VIDEO_EXTENSIONS.contains(&extension) {
        Some(FileKind::Video)
    } else if IMAGE_EXTENSIONS.contains(&extension) {
        Some(FileKind::Image)
    } else if SUBTITLE_EXTENSIONS.contains(&extension) {
        Some(FileKind::Subtitles)
    } else {
        None
    }
}
