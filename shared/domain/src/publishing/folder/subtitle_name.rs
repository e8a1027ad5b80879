//! Reads a subtitle file's language, and what sort of track it is, from the end of its name.

use crate::{catalog::video::Subtitle, common::unicode::is_invisible, is_blank};

const UNDETERMINED: &str = "und";

/// Each language's tag, its name for viewers, and what studios call it in place of the tag.
const LANGUAGES: [(&str, &str, &[&str]); 21] = [
    ("ar", "العربية", &["ara", "arabic", "阿拉伯语"]),
    ("de", "Deutsch", &["deu", "ger", "german", "德语"]),
    ("en", "English", &["eng", "英文", "英语", "英語"]),
    ("es", "Español", &["spa", "esp", "spanish", "西语", "西班牙语"]),
    ("fil", "Filipino", &["tagalog"]),
    ("fr", "Français", &["fra", "fre", "french", "法语"]),
    ("hi", "हिन्दी", &["hin", "hindi"]),
    ("id", "Indonesia", &["ind", "indonesian", "印尼语"]),
    ("it", "Italiano", &["ita", "italian"]),
    ("ja", "日本語", &["jp", "jpn", "japanese", "日文", "日语"]),
    ("ko", "한국어", &["kor", "korean", "韩文", "韩语"]),
    ("ms", "Melayu", &["msa", "may", "malay"]),
    ("pl", "Polski", &["pol", "polish"]),
    ("pt", "Português", &["por", "portuguese", "葡语", "葡萄牙语"]),
    ("ru", "Русский", &["rus", "russian", "俄语"]),
    ("th", "ไทย", &["tha", "thai", "泰语"]),
    ("tr", "Türkçe", &["tur", "turkish"]),
    ("vi", "Tiếng Việt", &["vn", "vie", "vietnamese", "越南语"]),
    ("zh", "中文", &["cn", "zho", "chi", "chinese", "中字"]),
    ("zh-Hans", "简体中文", &["chs", "sc", "简体", "简中", "simplified"]),
    ("zh-Hant", "繁體中文", &["cht", "tc", "繁体", "繁體", "繁中", "繁体中文", "traditional"]),
];
/// Words that name a sort of track, and how a label shows each.
const SORTS: [(&str, &str); 3] = [("sdh", "SDH"), ("cc", "CC"), ("forced", "forced")];
const MEANINGLESS: [&str; 10] =
    ["sub", "subs", "subtitle", "subtitles", "srt", "vtt", "default", "final", "new", "utf8"];

#[derive(Debug, PartialEq)]
pub struct SubtitleName {
    pub language: String,
    pub label: Option<String>,
}

impl SubtitleName {
    /// Reads what follows the video's name, such as `.en.sdh` or ` pt-br`.
    pub fn from_suffix(suffix: &str) -> Self {
        let mut language: Option<String> = None;
        let mut remarks = Vec::new();
        for part in suffix.split(['.', '(', '[']) {
            let mut follows_language = false;
            for word in words(part) {
                if let Some(sort) = sort_of(word) {
                    remarks.push(sort);
                    continue;
                }
                match &mut language {
                    Some(tag) if follows_language && is_subtag(word) => add_subtag(tag, word),
                    Some(tag) => match tag_of(word) {
                        // "Chinese Traditional" is one language.
                        Some(narrower) if narrower.starts_with(tag.as_str()) => {
                            *tag = narrower.into()
                        }
                        _ => remarks.push(word),
                    },
                    None => match tag_of(word).or_else(|| as_code(word)) {
                        Some(tag) => {
                            language = Some(tag.to_owned());
                            follows_language = true;
                        }
                        None => remarks.push(word),
                    },
                }
            }
        }
        let language = language.unwrap_or_else(|| UNDETERMINED.to_owned());
        Self { label: label(&language, &remarks), language }
    }

    /// Reads a name that is not the video's. Any short word might be the title's, so the language
    /// must be a known one, among the last words.
    pub fn from_last_words(stem: &str) -> Self {
        let ending = stem.rsplit(char::is_numeric).next().unwrap_or_default();
        let words = Vec::from_iter(words(ending));
        let is_known = |word: &str| tag_of(word).is_some() || sort_of(word).is_some();
        let is_in_tag = |word: &str| is_known(word) || is_subtag(word);
        let tail_len = words.iter().rev().take_while(|word| is_in_tag(word)).count();
        let tail = words[words.len() - tail_len..].iter().copied();
        Self::from_suffix(&Vec::from_iter(tail.skip_while(|word| !is_known(word))).join(" "))
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|letter: char| letter.is_ascii() && !letter.is_ascii_alphanumeric());
    let words = words.map(|word| word.trim_matches(['【', '】']).trim_end_matches("字幕"));
    words.filter(|word| !is_blank(word) && !MEANINGLESS.contains(word))
}

fn sort_of(word: &str) -> Option<&'static str> {
    SORTS.iter().find(|(name, _)| *name == word).map(|(_, shown)| *shown)
}

fn tag_of(word: &str) -> Option<&'static str> {
    let found = LANGUAGES.iter().find(|(tag, name, others)| {
        *tag == word || name.to_lowercase() == word || others.contains(&word)
    });
    found.map(|(tag, _, _)| *tag)
}

/// Any two or three letters may be the code of a language that is not in the table.
fn as_code(word: &str) -> Option<&str> {
    let is_code = matches!(word.len(), 2 | 3) && word.bytes().all(|byte| byte.is_ascii_lowercase());
    if is_code { Some(word) } else { None }
}

/// Whether the word is a region or a script, as in `pt-BR`, `es-419` or `zh-Hant`.
fn is_subtag(word: &str) -> bool {
    let is_region = word.len() == 2 && as_code(word).is_some();
    is_region || ["419", "hans", "hant", "latn", "cyrl"].contains(&word)
}

fn add_subtag(tag: &mut String, word: &str) {
    // A tag has a language, a script and a region at most.
    if tag.matches('-').count() >= 2 {
        return;
    }
    let capitals = if word.len() == 2 { 2 } else { 1 };
    let (start, rest) = word.split_at(capitals);
    *tag = format!("{tag}-{}{rest}", start.to_ascii_uppercase());
}

/// A track needs a label only to tell it from a plain one of its language.
fn label(language: &str, remarks: &[&str]) -> Option<String> {
    if remarks.is_empty() {
        return None;
    }
    let remarks = remarks.join(" ");
    let label = match LANGUAGES.iter().find(|(tag, _, _)| *tag == language) {
        Some((_, name, _)) => format!("{name} ({remarks})"),
        None if language == UNDETERMINED => remarks,
        None => format!("{language} ({remarks})"),
    };
    let letters = label.chars().filter(|letter| *letter == ' ' || !is_invisible(*letter));
    Some(letters.take(Subtitle::MAX_LABEL_CHARS).collect())
}
