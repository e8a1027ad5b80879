//! Filter words.
//!
//! Words and text are folded alike, to lower case and ordinary width, and without spaces or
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

/// The later is the stricter.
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
    /// Whether `ass` is found in `class`. Chinese and Japanese words are found anywhere regardless.
    pub inside_words: bool,
    pub version: u64,
}

impl FilterList {
    pub fn check(&self) -> Result<(), Invalid> {
        let mut invalid = Invalid::default();
        if self.words.len() > MAX_WORDS {
            invalid.add("words", format!("must hold at most {MAX_WORDS} words"));
        }
        for (place, word) in self.words.iter().enumerate() {
            let field = format!("words[{place}]");
            if Folded::from(word).text.is_empty() {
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
    /// For each word: its action, and whether it is found inside other words.
    rules: Vec<(FilterAction, bool)>,
}

impl WordFilter {
    pub fn new(lists: &[FilterList]) -> Result<Self, Invalid> {
        let words = lists.iter().flat_map(|list| {
            let rule = (list.action, list.inside_words);
            list.words.iter().map(move |word| (Folded::from(word).text, rule))
        });
        // A stored word may be entirely invisible, and an empty pattern would match every text.
        let (words, rules): (Vec<_>, _) = words.filter(|(word, _)| !word.is_empty()).unzip();
        let automaton = AhoCorasick::new(words).map_err(|error| Invalid::field("words", error))?;
        Ok(Self { automaton, rules })
    }

    pub fn is_empty(&self) -> bool {
        self.rules.is_empty()
    }

    /// For text that has no queue to wait in, so that a word that would hold it refuses it.
    pub fn admit(&self, field: &'static str, text: &str) -> Result<(), TextRefused> {
        self.judge(text).map_or(Ok(()), |_| Err(TextRefused { field }))
    }

    /// The strictest action of any word in the text.
    pub fn judge(&self, text: &str) -> Option<FilterAction> {
        let folded = Folded::from(text);
        let found = self.automaton.find_overlapping_iter(&folded.text).filter_map(|found| {
            let (action, inside_words) = *self.rules.get(found.pattern().as_usize())?;
            let stands_alone = folded.is_boundary(found.start())
                && !folded.ends_a_contraction(found.start())
                && folded.is_boundary(found.end());
            (inside_words || stands_alone).then_some(action)
        });
        found.max()
    }
}

struct Folded {
    text: String,
    /// The places in `text` where a space was taken out, in order.
    gaps: Vec<usize>,
}

impl Folded {
    fn from(text: &str) -> Self {
        let mut folded = Self { text: String::new(), gaps: Vec::new() };
        // By way of upper case, so that ß and ς meet ss and σ.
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

    /// As the s of "Bob's cam" does, which begins no word.
    fn ends_a_contraction(&self, place: usize) -> bool {
        let stem = self.text.get(..place).and_then(|before| before.strip_suffix(['\'', '’']));
        stem.is_some_and(|stem| {
            stem.ends_with(is_spaced_letter) && self.gaps.binary_search(&stem.len()).is_err()
        }) && self.gaps.iter().any(|gap| (place + 1..=place + 2).contains(gap))
    }

    /// Whether a word may begin or end here.
    fn is_boundary(&self, place: usize) -> bool {
        let (before, after) = self.text.split_at_checked(place).unwrap_or_default();
        let neighbours = before.chars().next_back().zip(after.chars().next());
        let is_inside = neighbours.is_some_and(|(before, after)| {
            [is_spaced_letter, char::is_numeric].iter().any(|is| is(before) && is(after))
        });
        !is_inside || self.gaps.binary_search(&place).is_ok()
    }
}

/// Of a script that puts spaces between words: those before Thai in Unicode, and Vietnamese.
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
            assert_eq!(filter(false).judge(text), action, "{text}");
        }
        assert_eq!(filter(true).judge("a classic"), Some(Hold));
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn no_mix_of_case_width_and_spaces_hides_a_word(
            text in "[a-z]{0,3} [sSｓＳ][ \u{3000}\u{200D}\n]{0,2}[cCｃＣ][ \t]{0,2}[aAａＡ] ?[mMｍＭ] [a-z]{0,3}"
        ) {
            prop_assert_eq!(filter(false).judge(&text), Some(Refuse));
        }
    }
}
