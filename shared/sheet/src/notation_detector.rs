//! What a file's plain cells say about its ambiguous ones.

use super::{
    CellKind, DateOrder, Dates, DecimalMark, Header, Numbers, PhoneStyle, Phones, ReadOptions,
    cells::{Notation, digits, text_of},
    grid::Record,
};

/// What every witness so far has said, if they agree.
#[derive(Clone, Copy, Default)]
enum Evidence<T> {
    #[default]
    None,
    Agreed(T),
    Mixed,
}

impl<T: PartialEq + Copy> Evidence<T> {
    fn hear(&mut self, witness: Option<T>) {
        *self = match (*self, witness) {
            (Self::None, Some(said)) => Self::Agreed(said),
            (Self::Agreed(agreed), Some(said)) if agreed != said => Self::Mixed,
            (same, _) => same,
        };
    }

    fn agreed(self) -> Option<T> {
        if let Self::Agreed(agreed) = self { Some(agreed) } else { None }
    }
}

pub struct Survey {
    /// By the flags alone.
    given: Notation,
    decimal_mark: Evidence<DecimalMark>,
    columns: Vec<(Option<CellKind>, Evidence<DateOrder>, Evidence<PhoneStyle>)>,
}

impl Survey {
    pub fn new(header: &Header, options: &ReadOptions<'_>, has_semicolons: bool) -> Self {
        let given = Notation {
            dates: Dates { zone: options.zone, order: options.date_order },
            numbers: Numbers { given: options.decimal, shown: None, has_semicolons },
            phones: Phones::new(options.phone_region.to_owned(), options.phones),
        };
        let columns = header
            .columns
            .iter()
            .map(|(_, column)| (column.map(|column| column.kind), Evidence::None, Evidence::None));
        Self { given, decimal_mark: Evidence::None, columns: columns.collect() }
    }

    pub fn hear(&mut self, record: &Record) {
        for (cell, (kind, date_order, phone_style)) in
            std::iter::zip(&record.cells, &mut self.columns)
        {
            let text = || str::from_utf8(cell).ok().map(text_of);
            match kind {
                Some(CellKind::Whole) => {
                    self.decimal_mark.hear(text().and_then(DecimalMark::shown_by))
                }
                Some(CellKind::Time | CellKind::End | CellKind::Day) => {
                    date_order.hear(text().and_then(DateOrder::shown_by))
                }
                Some(CellKind::Phone) => {
                    phone_style.hear(
                        text()
                            .and_then(|text| self.given.phones.style_shown_by(digits(text).ok()?)),
                    );
                }
                _ => {}
            }
        }
    }

    pub fn has_mixed_phones(&self) -> bool {
        self.columns.iter().any(|(_, _, phone_style)| matches!(phone_style, Evidence::Mixed))
    }

    /// One for each column, by what has been heard so far.
    pub fn notations(&self) -> Vec<Notation> {
        let notations = self.columns.iter().map(|(_, date_order, phone_style)| {
            let mut notation = self.given.clone();
            notation.dates.order = notation.dates.order.or(date_order.agreed());
            (notation.numbers.shown, notation.phones.shown) =
                (self.decimal_mark.agreed(), phone_style.agreed());
            notation
        });
        notations.collect()
    }
}
