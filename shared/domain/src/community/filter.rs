//! The word filter, which holds or refuses text that contains a listed word.
//!
//! Both the words and the text are folded first: to lower case and normal width, without spaces or
//! invisible characters. One pass of an Aho-Corasick automaton then finds every word.

use aho_corasick::AhoCorasick;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;
use utoipa::ToSchema;

use crate::{
    FilterListId, Invalid,
    common::unicode::{is_invisible, is_space},
};

pub const MAX_FILTER_LISTS: usize = 20;
const MAX_WORDS: usize = 10_000;
const MAX_WORD_CHARS: usize = 100;

/// What happens to text that contains a word. `REFUSE` wins over `HOLD` when both match.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum FilterAction {
    Hold,
    Refuse,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct FilterList {
    pub id: FilterListId,
    pub action: FilterAction,
    pub words: Vec<String>,
    /// Whether a word also matches inside a longer one, as `ass` does in `class`. Chinese and
    /// Japanese words always match anywhere.
    pub inside_words: bool,
    pub version: u64,
}

impl FilterList {
    pub fn check(&self) -> Result<(), Invalid> {
        let mut invalid = Invalid::default();
        if self.words.len() > MAX_WORDS {
            invalid.add("words", format!("must hold at most {MAX_WORDS} words"));
        }
        for (index, word) in self.words.iter().enumerate() {
            let field = format!("words[{index}]");
            if FoldedText::new(word).text.is_empty() {
                invalid.add(field, "must not be blank");
            } else {
                invalid.check_text(&field, word, MAX_WORD_CHARS);
            }
        }
        invalid.or(())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("The {field} holds a word that is not allowed.")]
pub struct TextRefused {
    pub field: &'static str,
}

pub struct WordFilter {
    automaton: AhoCorasick,
    /// The rule of each word, in the order of the automaton's patterns.
    rules: Vec<WordRule>,
}

#[derive(Clone, Copy)]
struct WordRule {
    action: FilterAction,
    inside_words: bool,
}

impl WordFilter {
    pub fn new(lists: &[FilterList]) -> Result<Self, Invalid> {
        let mut words = Vec::new();
        let mut rules = Vec::new();
        for list in lists {
            for word in &list.words {
                let folded = FoldedText::new(word).text;
                // A stored word may be entirely invisible, and an empty pattern matches every text.
                if !folded.is_empty() {
                    words.push(folded);
                    rules.push(WordRule { action: list.action, inside_words: list.inside_words });
                }
            }
        }
        let automaton = AhoCorasick::new(words).map_err(|error| Invalid::field("words", error))?;
        Ok(Self { automaton, rules })
    }

    pub fn is_empty(&self) -> bool {
        self.rules.is_empty()
    }

    /// Refuses text that contains any listed word. It is for text such as a nickname, which cannot
    /// be held for review.
    pub fn refuse_if_listed(&self, field: &'static str, text: &str) -> Result<(), TextRefused> {
        match self.action_for(text) {
            Some(_) => Err(TextRefused { field }),
            None => Ok(()),
        }
    }

    /// Returns the strictest action among the listed words that the text contains.
    pub fn action_for(&self, text: &str) -> Option<FilterAction> {
        let folded = FoldedText::new(text);
        let mut strictest = None;
        for found in self.automaton.find_overlapping_iter(&folded.text) {
            let Some(rule) = self.rules.get(found.pattern().as_usize()) else { continue };
            let is_whole_word = folded.is_boundary(found.start())
                && !folded.ends_a_contraction(found.start())
                && folded.is_boundary(found.end());
            if rule.inside_words || is_whole_word {
                strictest = strictest.max(Some(rule.action));
            }
        }
        strictest
    }
}

/// Text in the form in which words are matched.
struct FoldedText {
    text: String,
    /// The byte offsets in `text` at which a space was removed, in ascending order.
    gaps: Vec<usize>,
}

impl FoldedText {
    fn new(text: &str) -> Self {
        let mut folded = Self { text: String::new(), gaps: Vec::new() };
        // Going through upper case first makes ß match ss, and ς match σ.
        let letters = text.nfkc().flat_map(char::to_uppercase).flat_map(char::to_lowercase);
        for letter in letters {
            if is_space(letter) {
                folded.gaps.push(folded.text.len());
            } else if !is_invisible(letter) {
                folded.text.push(letter);
            }
        }
        folded
    }

    /// Returns whether the letters at this offset end a contraction, like the s of "Bob's cam".
    /// They do not begin a word, so that text does not contain "scam".
    fn ends_a_contraction(&self, offset: usize) -> bool {
        let Some(before) = self.text.get(..offset) else { return false };
        let Some(stem) = before.strip_suffix(['\'', '’']) else { return false };
        let follows_a_word = stem.ends_with(is_spaced_letter) && !self.has_gap_at(stem.len());
        let ends_soon = self.has_gap_at(offset + 1) || self.has_gap_at(offset + 2);
        follows_a_word && ends_soon
    }

    /// Returns whether a word may begin or end at this offset.
    fn is_boundary(&self, offset: usize) -> bool {
        let (before, after) = self.text.split_at_checked(offset).unwrap_or_default();
        let Some(previous) = before.chars().next_back() else { return true };
        let Some(next) = after.chars().next() else { return true };
        let is_inside_word = is_spaced_letter(previous) && is_spaced_letter(next);
        let is_inside_number = previous.is_numeric() && next.is_numeric();
        !(is_inside_word || is_inside_number) || self.has_gap_at(offset)
    }

    fn has_gap_at(&self, offset: usize) -> bool {
        self.gaps.binary_search(&offset).is_ok()
    }
}

/// Returns whether the letter belongs to a script that puts spaces between words. Those are the
/// scripts before Thai in Unicode, and the extended Latin and Greek letters, such as Vietnamese.
fn is_spaced_letter(letter: char) -> bool {
    letter.is_alphabetic() && matches!(letter, ..'\u{0E00}' | '\u{1E00}'..'\u{2000}')
}

#[cfg(test)]
mod tests {
    use FilterAction::{Hold, Refuse};
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    fn filter(inside_words: bool) -> WordFilter {
        let list = |action, words: &[&str]| FilterList {
            id: "list".parse().unwrap(),
            action,
            words: words.iter().map(ToString::to_string).collect(),
            inside_words,
            version: 1,
        };
        WordFilter::new(&[list(Hold, &["Free Coins", "加微信", "ass"]), list(Refuse, &["scam"])])
            .unwrap()
    }

    #[test]
    fn words_are_found_where_a_reader_would_find_them() {
        for (text, action) in [
            ("get freecoins!", Some(Hold)),
            ("快来加 微\u{200B}信abc", Some(Hold)),
            ("free coins, no SCAM", Some(Refuse)),
            ("这是scam吗", Some(Refuse)),
            ("a\u{2800}sc\u{17B4}am", Some(Refuse)),
            ("scam123", Some(Refuse)),
            ("a classic was sad", None),
            ("it's camping season", None),
            ("Bob's cam", None),
            ("a 's c a m', l'scam", Some(Refuse)),
            ("", None),
        ] {
            assert_eq!(filter(false).action_for(text), action, "{text}");
        }
        assert_eq!(filter(true).action_for("a classic"), Some(Hold));
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn no_mix_of_case_width_and_spaces_hides_a_word(
            text in "[a-z]{0,3} [sSｓＳ][ \u{3000}\u{200D}\n]{0,2}[cCｃＣ][ \t]{0,2}[aAａＡ] ?[mMｍＭ] [a-z]{0,3}"
        ) {
            prop_assert_eq!(filter(false).action_for(&text), Some(Refuse));
        }
    }
}
