//! What the characters in people's text mean, according to Unicode's own tables.
//!
//! Some characters draw nothing, so text made of them looks empty. Some change the direction of
//! whatever is drawn after them, including text that someone else wrote. And most scripts have
//! digits of their own, which is what their keyboards type.

use icu_properties::props::{
    BidiClass, BinaryProperty, DefaultIgnorableCodePoint, EnumeratedProperty, GeneralCategory,
};
use serde::{Deserialize, Deserializer};

/// Unicode classes these as symbols or letters, but fonts draw them as empty space: the blank
/// Braille pattern, the object placeholder, two Egyptian blanks, the Khitan filler and the null
/// note head.
const BLANK_SYMBOLS: [char; 6] =
    ['\u{2800}', '\u{FFFC}', '\u{13441}', '\u{13442}', '\u{16FE4}', '\u{1D159}'];

/// Whether the character is drawn as a gap.
pub(crate) fn is_space(character: char) -> bool {
    character.is_whitespace() || BLANK_SYMBOLS.contains(&character)
}

/// Whether the character leaves no mark of its own. Spaces, controls, fillers and joiners do not.
pub(crate) fn is_invisible(character: char) -> bool {
    is_space(character)
        || character.is_control()
        || DefaultIgnorableCodePoint::for_char(character)
        || GeneralCategory::for_char(character) == GeneralCategory::Format
}

/// Whether a reader would see nothing of the text.
pub fn is_blank(text: &str) -> bool {
    text.chars().all(is_invisible)
}

pub(crate) fn is_dash(character: char) -> bool {
    GeneralCategory::for_char(character) == GeneralCategory::DashPunctuation
}

/// The text with the decimal digits of every script replaced by 0 to 9.
pub fn with_ascii_digits(text: &str) -> String {
    text.chars().map(|character| ascii_digit(character).unwrap_or(character)).collect()
}

/// Unicode encodes decimal digits only in unbroken runs from zero to nine, so a digit's value
/// follows from how many digits come directly before it.
fn ascii_digit(character: char) -> Option<char> {
    let is_digit = |other: char| GeneralCategory::for_char(other) == GeneralCategory::DecimalNumber;
    if !is_digit(character) {
        return None;
    }
    let digits_before = ('\0'..character).rev().take_while(|other| is_digit(*other)).count();
    char::from_digit(digits_before as u32 % 10, 10)
}

/// The text without the controls that could reorder other text beside it.
///
/// Text whose embeddings and isolates are all closed, and which has no override, is returned as it
/// is. Any other text loses all of these controls. The marks U+200E, U+200F and U+061C always stay,
/// because they have no more effect than a letter.
pub fn without_unsafe_bidi(text: String) -> String {
    if text.is_ascii() || has_only_closed_bidi(&text) {
        return text;
    }
    text.chars().filter(|character| !is_explicit_bidi(*character)).collect()
}

/// Applies [`without_unsafe_bidi`] to a field as it is read, from a request or from a table. Text
/// that an earlier release stored is therefore as safe as new text.
pub(crate) fn deserialize_user_text<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<String, D::Error> {
    String::deserialize(deserializer).map(without_unsafe_bidi)
}

/// Like [`deserialize_user_text`], for a field that may be `null`.
pub(crate) fn deserialize_optional_user_text<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<String>, D::Error> {
    let text = Option::<String>::deserialize(deserializer)?;
    Ok(text.map(without_unsafe_bidi))
}

const OVERRIDES: [BidiClass; 2] = [BidiClass::LeftToRightOverride, BidiClass::RightToLeftOverride];
const EMBEDDINGS: [BidiClass; 2] =
    [BidiClass::LeftToRightEmbedding, BidiClass::RightToLeftEmbedding];
const ISOLATES: [BidiClass; 3] =
    [BidiClass::LeftToRightIsolate, BidiClass::RightToLeftIsolate, BidiClass::FirstStrongIsolate];
const CLOSERS: [BidiClass; 2] = [BidiClass::PopDirectionalFormat, BidiClass::PopDirectionalIsolate];

fn is_explicit_bidi(character: char) -> bool {
    let class = BidiClass::for_char(character);
    OVERRIDES.contains(&class)
        || EMBEDDINGS.contains(&class)
        || ISOLATES.contains(&class)
        || CLOSERS.contains(&class)
}

fn has_only_closed_bidi(text: &str) -> bool {
    let mut expected_closers = Vec::new();
    for class in text.chars().map(BidiClass::for_char) {
        if OVERRIDES.contains(&class) {
            return false;
        }
        // A new paragraph ends whatever is open, so a later closer would close the app's own.
        if class == BidiClass::ParagraphSeparator && !expected_closers.is_empty() {
            return false;
        }
        if EMBEDDINGS.contains(&class) {
            expected_closers.push(BidiClass::PopDirectionalFormat);
        } else if ISOLATES.contains(&class) {
            expected_closers.push(BidiClass::PopDirectionalIsolate);
        } else if CLOSERS.contains(&class) && expected_closers.pop() != Some(class) {
            return false;
        }
    }
    expected_closers.is_empty()
}

#[cfg(test)]
mod tests {
    use icu_properties::CodePointMapData;
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    #[test]
    fn text_that_draws_nothing_is_blank() {
        let invisible = "\u{3164}\u{2800}\u{200B}\u{115F}\u{FFA0}\u{AD}\u{34F}\u{17B4}\u{180E}\
            \u{200C}\u{200D}\u{202E}\u{2060}\u{FE0F}\u{FEFF}\u{FFF9}\u{E0041}\u{3000}\0\n";
        assert!(is_blank(invisible));
        for visible in ["👨\u{200D}👩\u{200D}👧", "می\u{200C}روم", "❤\u{FE0F}", "⠁", "ㄱ", "."]
        {
            assert!(!is_blank(visible), "{visible}");
        }
    }

    #[test]
    fn every_script_counts_from_zero_to_nine() {
        assert_eq!(with_ascii_digits("+٠١۲۳४৫๖７𝟠𝟿 x½"), "+0123456789 x½");
        let categories = CodePointMapData::<GeneralCategory>::new();
        for run in categories.iter_ranges_for_value(GeneralCategory::DecimalNumber) {
            let digits: String = run.filter_map(char::from_u32).collect();
            let expected = "0123456789".repeat(digits.chars().count() / 10);
            assert_eq!(with_ascii_digits(&digits), expected, "{digits}");
        }
    }

    #[test]
    fn only_controls_that_stay_within_their_text_are_kept() {
        for kept in ["a \u{2067}שלום\u{2069} b", "\u{202A}1\u{202C}\n2", "שלום\u{200F}!"] {
            assert_eq!(without_unsafe_bidi(kept.to_owned()), kept);
        }
        for (written, shown) in [
            ("\u{202E}abc", "abc"),
            ("\u{202E}abc\u{202C}", "abc"),
            ("abc\u{2067}", "abc"),
            ("\u{2069}abc\u{2067}", "abc"),
            ("\u{2067}abc\u{202C}", "abc"),
            ("\u{2067}a\nb\u{2069}", "a\nb"),
        ] {
            assert_eq!(without_unsafe_bidi(written.to_owned()), shown);
        }
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn cleaning_keeps_every_letter_and_leaves_nothing_open(
            written in "[aש\n\\x{202A}-\\x{202E}\\x{2066}-\\x{2069}]{0,8}"
        ) {
            let shown = without_unsafe_bidi(written.clone());
            let letters = |text: &str| text.replace(is_explicit_bidi, "");
            prop_assert_eq!(letters(&shown), letters(&written));

            let count = |controls: &str| shown.chars().filter(|one| controls.contains(*one)).count();
            let counts = [
                count("\u{202D}\u{202E}"),
                count("\u{202A}\u{202B}"),
                count("\u{2066}\u{2067}\u{2068}"),
            ];
            let expected = [0, count("\u{202C}"), count("\u{2069}")];
            prop_assert_eq!(counts, expected);
        }
    }
}
