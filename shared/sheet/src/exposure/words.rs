//! The words by which other systems say that a video is paid for, private or unpublished.
//!
//! Each list is separated by spaces. An ASCII word matches a whole word of a column's name. Any other
//! matches a part of it, because Chinese and Japanese put no spaces between words.

use self::Concern::{Price, Privacy, Schedule, Status};

/// What an unknown column may be about.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Concern {
    Price,
    Privacy,
    Status,
    Schedule,
}

impl Concern {
    /// Returns the known field that decides this concern.
    pub fn field(self) -> &'static str {
        match self {
            Self::Price => "access",
            Self::Privacy => "visibility",
            Self::Status => "status",
            Self::Schedule => "onlineAt",
        }
    }
}

/// What a column's cells mean, going by its name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sense {
    /// Yes, or an amount, restricts the video, as in `is_private` or `price`.
    Restricts,
    /// No restricts the video, as in `is_free`.
    Opens,
    /// Any value restricts the video, unless it is a word such as `public`.
    Level,
    /// A number or a flag may restrict the video. Most words are about something else.
    Code,
    /// A time that has not come yet restricts the video.
    Time,
}

const NAMES: [(Concern, Sense, &str); 10] = [
    (
        Price,
        Sense::Restricts,
        "price prices priced pricing cost fee charge amount paid pay payment paywall paywalled ppv \
         rental premium vip lock locked unlock gated coin coins gems diamonds credits subscription \
         membersonly memberonly subscribersonly subscriberonly subsonly preis kostenpflichtig prix \
         payant precio pago preco preço prezzo prijs cena harga fiyat giá цена стоимость платн سعر \
         ราคา 价 價 価格 料金 有料 付费 付費 收费 收費 金币 金幣 会员 會員 解锁 解鎖 가격 유료",
    ),
    (Price, Sense::Opens, "free gratis gratuit kostenlos бесплатн 免费 免費 無料 무료"),
    (Price, Sense::Level, "access tier plan entitlement membership zugang acceso acesso 权限 權限"),
    (
        Privacy,
        Sense::Restricts,
        "private hidden hide unlisted secret restricted confidential friendsonly followersonly \
         privat privé privado приват скрыт 私密 私有 隐藏 隱藏 非公開 비공개",
    ),
    (Privacy, Sense::Opens, "public visible listed öffentlich público 公开 公開 可见 可見 공개"),
    (
        Privacy,
        Sense::Level,
        "privacy visibility sichtbarkeit visibilité visibilidad visibilidade privacidad \
         privacidade confidentialité видимость 隐私 隱私 可见性 可见范围",
    ),
    (
        Status,
        Sense::Restricts,
        "draft deleted removed banned blocked archived disabled unpublished rejected takedown \
         takendown offline 草稿 删除 刪除 下架",
    ),
    (Status, Sense::Opens, "published approved active enabled online available 上架 发布 發布"),
    (Status, Sense::Code, "status state estado statut статус 状态 狀態"),
    (
        Schedule,
        Sense::Time,
        "publish published release schedule scheduled embargo premiere online available 发布 發布 上线",
    ),
];

/// A name with one of these is about something other than who may watch the video.
const OTHER_SUBJECTS: &str = "id url count total comment comments rating ratings stats views likes \
    author user channel creator uploader owner license licence royalty revenue earnings income \
    budget production age ad ads error upload processing transcode encoding embed download \
    caption captions subtitle subtitles 评论 作者 用户 评价";

const CLOSED_VALUES: [(Concern, &str); 3] = [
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

const OPEN_VALUES: &str = "free public published approved active live online open visible everyone \
    anyone anybody all none gratis gratuit kostenlos öffentlich público 免费 免費 無料 무료 公开 公開 \
    공개 已发布 上架 已上架 正常";

/// A column's name, split so that `isPaid`, `is_paid` and `ispaid` all have the word `paid`.
pub struct Name {
    joined: String,
    words: Vec<String>,
}

impl Name {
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
        let joined = plain(name);
        let mut words: Vec<String> = spaced.split_whitespace().map(str::to_lowercase).collect();
        words.push(joined.strip_prefix("is").unwrap_or(&joined).to_owned());
        Self { joined, words }
    }

    pub fn has_other_subject(&self) -> bool {
        self.has_any(OTHER_SUBJECTS)
    }

    pub fn senses(&self) -> Vec<(Concern, Sense)> {
        let matching = NAMES.iter().filter(|(_, _, words)| self.has_any(words));
        matching.map(|(concern, sense, _)| (*concern, *sense)).collect()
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
pub fn closed_value(cell: &str) -> Option<Concern> {
    let cell = plain(cell);
    let found = CLOSED_VALUES.iter().find(|(_, list)| list.split(' ').any(|word| word == cell));
    found.map(|(concern, _)| *concern)
}

pub fn is_open_value(cell: &str) -> bool {
    let cell = plain(cell);
    OPEN_VALUES.split(' ').any(|word| word == cell)
}

fn plain(text: &str) -> String {
    text.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "")
}
