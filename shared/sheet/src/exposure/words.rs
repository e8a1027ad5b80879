//! The words by which other systems say that a video is paid for, private or unpublished.
//!
//! Each list is separated by spaces. An ASCII word matches a whole word of a column's name. Any other
//! matches a part of it, because Chinese and Japanese put no spaces between words.

use self::Restriction::{Price, Privacy, Schedule, Status};

/// The ways in which a column may restrict who can watch a video.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Restriction {
    Price,
    Privacy,
    Status,
    Schedule,
}

impl Restriction {
    /// Returns the known field that decides this restriction.
    pub fn field(self) -> &'static str {
        match self {
            Self::Price => "access",
            Self::Privacy => "visibility",
            Self::Status => "status",
            Self::Schedule => "onlineAt",
        }
    }
}

/// Which of a column's cells restrict their video, going by the column's name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RestrictedWhen {
    /// Yes, or an amount, restricts the video, as in `is_private` or `price`.
    YesOrAmount,
    /// No restricts the video, as in `is_free`.
    No,
    /// Any value restricts the video, unless it is a word such as `public`.
    AnyValue,
    /// A number or a flag may restrict the video. Most words are about something else.
    NumberOrFlag,
    /// A time that has not come yet restricts the video.
    FutureTime,
}

const NAMES: [(Restriction, RestrictedWhen, &str); 10] = [
    (
        Price,
        RestrictedWhen::YesOrAmount,
        "price prices priced pricing cost fee charge amount paid pay payment paywall paywalled ppv \
         rental premium vip lock locked unlock gated coin coins gems diamonds credits subscription \
         membersonly memberonly subscribersonly subscriberonly subsonly preis kostenpflichtig prix \
         payant precio pago preco preço prezzo prijs cena harga fiyat giá цена стоимость платн سعر \
         ราคา 价 價 価格 料金 有料 付费 付費 收费 收費 金币 金幣 会员 會員 解锁 解鎖 가격 유료",
    ),
    (Price, RestrictedWhen::No, "free gratis gratuit kostenlos бесплатн 免费 免費 無料 무료"),
    (
        Price,
        RestrictedWhen::AnyValue,
        "access tier plan entitlement membership zugang acceso acesso 权限 權限",
    ),
    (
        Privacy,
        RestrictedWhen::YesOrAmount,
        "private hidden hide unlisted secret restricted confidential friendsonly followersonly \
         privat privé privado приват скрыт 私密 私有 隐藏 隱藏 非公開 비공개",
    ),
    (
        Privacy,
        RestrictedWhen::No,
        "public visible listed öffentlich público 公开 公開 可见 可見 공개",
    ),
    (
        Privacy,
        RestrictedWhen::AnyValue,
        "privacy visibility sichtbarkeit visibilité visibilidad visibilidade privacidad \
         privacidade confidentialité видимость 隐私 隱私 可见性 可见范围",
    ),
    (
        Status,
        RestrictedWhen::YesOrAmount,
        "draft deleted removed banned blocked archived disabled unpublished rejected takedown \
         takendown offline 草稿 删除 刪除 下架",
    ),
    (
        Status,
        RestrictedWhen::No,
        "published approved active enabled online available 上架 发布 發布",
    ),
    (Status, RestrictedWhen::NumberOrFlag, "status state estado statut статус 状态 狀態"),
    (
        Schedule,
        RestrictedWhen::FutureTime,
        "publish published release schedule scheduled embargo premiere online available 发布 發布 上线",
    ),
];

/// A name with one of these is about something other than who may watch the video.
const OTHER_SUBJECTS: &str = "id url count total comment comments rating ratings stats views likes \
    author user channel creator uploader owner license licence royalty revenue earnings income \
    budget production age ad ads error upload processing transcode encoding embed download \
    caption captions subtitle subtitles 评论 作者 用户 评价";

const RESTRICTING_VALUES: [(Restriction, &str); 3] = [
    (
        Price,
        "paid vip premium locked coins members membersonly subscribers subscriberonly \
         subscribersonly premiumonly subscription ppv payperview rental payant pago kostenpflichtig \
         付费 付費 收费 收費 会员 會員 有料 유료",
    ),
    (
        Privacy,
        "private unlisted hidden friends friendsonly followers followersonly onlyme nobody internal \
         protected restricted password privat privé privado 私密 私有 隐藏 仅自己可见 好友可见 非公開 비공개",
    ),
    (
        Status,
        "draft pending rejected deleted removed banned blocked archived disabled inactive \
         unpublished takendown offline scheduled 草稿 待审核 下架 已下架 已删除 未发布",
    ),
];

const UNRESTRICTED_VALUES: &str = "free public published approved active live online open visible everyone \
    anyone anybody all none gratis gratuit kostenlos öffentlich público 免费 免費 無料 무료 公开 公開 \
    공개 已发布 上架 已上架 正常";

/// A column's name, split so that `isPaid`, `is_paid` and `ispaid` all have the word `paid`.
pub struct ColumnName {
    joined: String,
    words: Vec<String>,
}

impl ColumnName {
    pub fn new(name: &str) -> Self {
        let mut spaced = String::new();
        let mut previous = ' ';
        for letter in name.chars() {
            let begins_word = letter.is_uppercase() && previous.is_lowercase();
            if begins_word || letter.is_ascii() != previous.is_ascii() {
                spaced.push(' ');
            }
            spaced.push(if letter.is_alphabetic() { letter } else { ' ' });
            previous = letter;
        }
        let joined = letters_and_digits(name);
        let mut words: Vec<String> = spaced.split_whitespace().map(str::to_lowercase).collect();
        words.push(joined.strip_prefix("is").unwrap_or(&joined).to_owned());
        Self { joined, words }
    }

    pub fn has_other_subject(&self) -> bool {
        self.has_any(OTHER_SUBJECTS)
    }

    pub fn rules(&self) -> Vec<(Restriction, RestrictedWhen)> {
        let matching = NAMES.iter().filter(|(_, _, words)| self.has_any(words));
        matching.map(|(restriction, condition, _)| (*restriction, *condition)).collect()
    }

    fn has_any(&self, list: &str) -> bool {
        list.split(' ').any(|word| {
            if word.is_ascii() {
                self.words.iter().any(|own| own == word)
            } else {
                self.joined.contains(word)
            }
        })
    }
}

/// Returns what a cell restricts, if it is a word such as `private` or `VIP`.
pub fn restriction_named_by(cell: &str) -> Option<Restriction> {
    let cell = letters_and_digits(cell);
    let found =
        RESTRICTING_VALUES.iter().find(|(_, list)| list.split(' ').any(|word| word == cell));
    found.map(|(restriction, _)| *restriction)
}

pub fn is_unrestricted_value(cell: &str) -> bool {
    let cell = letters_and_digits(cell);
    UNRESTRICTED_VALUES.split(' ').any(|word| word == cell)
}

fn letters_and_digits(text: &str) -> String {
    text.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "")
}
