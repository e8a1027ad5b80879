//! Phone numbers, from which a spreadsheet may have taken the `+`.

use matinee_domain::{accounts::Phone, with_ascii_digits};

use super::cells::DOUBT;

/// How to read a number without a `+`.
#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum, serde::Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum PhoneStyle {
    /// In the `phoneRegion` setting
    National,
    /// It begins with its country's code
    International,
}

#[derive(Clone)]
pub struct Phones {
    region: String,
    given: Option<PhoneStyle>,
    /// By all of the column's numbers that show one.
    pub shown: Option<PhoneStyle>,
}

impl Phones {
    pub fn new(region: String, given: Option<PhoneStyle>) -> Self {
        Self { region, given, shown: None }
    }

    /// As it is typed, and as if it had lost its `+`.
    fn readings(&self, cell: &str) -> (Option<Phone>, Option<Phone>) {
        let cell = &with_ascii_digits(cell);
        let parse = |typed: &str| Phone::parse(typed, &self.region).ok();
        (
            parse(cell),
            cell.starts_with(|first| ('1'..='9').contains(&first))
                .then(|| parse(&format!("+{cell}")))
                .flatten(),
        )
    }

    pub fn style_shown_by(&self, cell: &str) -> Option<PhoneStyle> {
        match self.readings(cell) {
            (Some(_), None) if !cell.starts_with('+') => Some(PhoneStyle::National),
            (national, Some(international))
                if national.as_ref().is_none_or(|same| *same == international) =>
            {
                Some(PhoneStyle::International)
            }
            _ => None,
        }
    }

    /// Many Chinese mobile numbers would be American ones with a `+`. So a number is national if it
    /// can be, unless every other in its column has lost one.
    pub fn read(&self, cell: &str) -> Result<String, &'static str> {
        let (cell, shown) = cell
            .strip_prefix(DOUBT)
            .map_or((cell, self.shown), |cell| (cell, Some(PhoneStyle::International)));
        let phone = match (self.readings(cell), self.given, shown) {
            ((_, Some(international)), Some(PhoneStyle::International), _) => Some(international),
            ((Some(one), Some(other)), None, Some(PhoneStyle::International)) if one != other => {
                return Err(
                    "could be a national number or have lost its +; say which with --phones national or international",
                );
            }
            ((national, international), ..) => national.or(international),
        };
        phone.map(|phone| phone.e164().to_owned()).ok_or("is not a phone number that can exist")
    }
}
