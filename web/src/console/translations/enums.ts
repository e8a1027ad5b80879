import type { Schemas } from '../../shared/api';
import type { Phrase, Phrases } from './phrases';

/** This type makes `tsc` fail when an enum of the API has a value with no translation. */
type ApiEnums = {
  [Name in keyof Schemas as Schemas[Name] extends string ? Name : never]?: Record<
    Schemas[Name] & string,
    Phrase
  >;
};

/** The values of each enum, in the order in which they are offered. */
export const enums = {
  Access: {
    FREE: ['Free', '免费'],
    VIP: ['VIP', 'VIP'],
    COINS: ['Coins', '金币'],
  },
  AccountStatus: {
    ACTIVE: ['Active', '正常'],
    DISABLED: ['Disabled', '已停用'],
    MERGED: ['Merged', '已合并'],
    DELETED: ['Deleted', '已注销'],
  },
  Adjusting: {
    GRANT: ['Grant', '发放'],
    DEDUCT: ['Deduct', '扣除'],
  },
  CallbackOutcome: {
    GRANTED: ['Granted', '已发放'],
    TAKEN_BACK: ['Taken back', '已收回'],
    RECORDED: ['Recorded', '已记录'],
    ALREADY_KNOWN: ['Already known', '重复通知'],
    FLAGGED: ['Flagged', '异常'],
    IGNORED: ['Ignored', '已忽略'],
    BAD_SIGNATURE: ['Bad signature', '签名错误'],
    FAILED: ['Failed', '失败'],
  },
  CheckVerdict: {
    PASSED: ['Passed', '通过'],
    UNCHECKED: ['Not checked', '未检查'],
    FLAGGED: ['Flagged', '疑似违规'],
  },
  CoinKind: {
    BONUS: ['Bonus coins', '赠送金币'],
    PAID: ['Paid coins', '充值金币'],
  },
  DateOrder: {
    DMY: ['The day first', '日在前'],
    MDY: ['The month first', '月在前'],
  },
  DecimalMark: {
    POINT: ['Point: 1,234.00', '点：1,234.00'],
    COMMA: ['Comma: 1.234,00', '逗号：1.234,00'],
  },
  DeliveryStatus: {
    DELIVERED: ['Delivered', '已送达'],
    RETRYING: ['Retrying', '重试中'],
    GIVEN_UP: ['Given up', '已放弃'],
  },
  DiscrepancyKind: {
    GRANTED: ['A missed payment was granted.', '已补发遗漏的支付。'],
    TAKEN_BACK: ['A missed refund was taken back.', '已按遗漏的退款收回。'],
    UPDATED: ['Our record was brought up to date.', '已更新本地记录。'],
    FLAGGED: ['It needs attention.', '需要人工处理。'],
    NOT_UNDERSTOOD: ['Stripe’s record could not be read.', '无法解析 Stripe 的记录。'],
  },
  DisputeState: {
    INQUIRY: ['The bank has asked about it.', '银行已发起调单。'],
    INQUIRY_CLOSED: ['The bank’s inquiry is closed.', '银行调单已结束。'],
    OPEN: ['It is disputed, and spending is frozen.', '存在争议，消费已冻结。'],
    WON: ['The dispute was won.', '争议已胜诉。'],
    LOST: ['The dispute was lost.', '争议已败诉。'],
  },
  EntryKind: {
    PURCHASE: ['Purchase', '充值'],
    REFUND: ['Refund', '退款'],
    UNLOCK: ['Unlock', '解锁'],
    UNLOCK_REVOKED: ['Unlock revoked', '撤销解锁'],
    CHECK_IN: ['Check-in', '签到'],
    AD_REWARD: ['Ad reward', '广告奖励'],
    GRANT: ['Grant', '人工发放'],
    DEDUCTION: ['Deduction', '人工扣除'],
    TRANSFER_HOLD: ['Held for transfer', '转出冻结'],
    TRANSFER_OUT: ['Transfer out', '转出'],
    TRANSFER_RELEASE: ['Hold released', '解冻'],
    TRANSFER_IN: ['Transfer in', '转入'],
    MERGE: ['Account merge', '账号合并'],
    OPENING: ['Opening balance', '期初余额'],
  },
  ExperimentStatus: {
    DRAFT: ['Draft', '草稿'],
    ACTIVE: ['Running', '进行中'],
    RETIRED: ['Retired', '已结束'],
  },
  FeedObstacle: {
    NOT_APPROVED: ['It is not approved.', '视频未通过审核或已下架。'],
    PRIVATE: ['It is private.', '视频为私密。'],
    NOT_ONLINE_YET: ['Its time to go online has not come.', '尚未到上线时间。'],
    NOT_A_SHORT: ['The feed holds only shorts and dramas.', '推荐流只包含短视频和短剧。'],
    NOT_RECOMMENDABLE: ['It, or its drama, may not be recommended.', '视频或所属短剧不允许推荐。'],
    MODULE_EXCLUDED: [
      'Its module keeps its content out of the feed.',
      '所属模块的内容不进入推荐流。',
    ],
    MODULE_INACTIVE: [
      'Its module is offline, and only search finds it.',
      '所属模块已下线，仅可通过搜索找到。',
    ],
    DRAMA_NOT_LIVE: ['Its drama is not live.', '所属短剧未上线。'],
    DRAMAS_SWITCHED_OFF: ['The settings keep dramas out of the feed.', '设置中已关闭短剧推荐。'],
    NOT_THE_LEAD: ['Another episode stands for its drama.', '该短剧由另一集代表展示。'],
  },
  FeedPlacing: {
    SCORED: ['Score', '推荐分'],
    FRESH: ['Freshness', '新内容'],
    SKIPPED: ['Skipped', '已跳过'],
  },
  FilterAction: {
    HOLD: ['Hold for review', '转人工审核'],
    REFUSE: ['Refuse', '直接拒绝'],
  },
  Grouping: {
    DAY: ['By day', '按日期'],
    SOURCE_PAGE: ['By page', '按页面'],
    DRAMA: ['By drama', '按短剧'],
  },
  QueueHealth: {
    HEALTHY: ['Healthy', '正常'],
    MISSING: ['Missing', '不存在'],
    INCOMPLETE: ['Incomplete', '不完整'],
    NOT_TODAY: ['Not today’s', '非今日构建'],
    VIDEOS_WAITING: ['Videos waiting', '有视频待入队'],
    RULES_CHANGED: ['Rules changed', '规则已变更'],
    REBUILD_REQUESTED: ['Rebuilding', '等待重建'],
  },
  ImportEffect: {
    GOES_LIVE: ['Videos that go live', '上线的视频'],
    GOES_DARK: ['Videos that viewers no longer see', '不再可见的视频'],
    TURNS_FREE: ['Paid videos that become free', '由付费变为免费的视频'],
    STARTS_FREE: ['New videos that are free', '新增的免费视频'],
    UNPROTECTED: [
      'Paid videos that anyone with their address can play',
      '知道地址即可播放的付费视频',
    ],
    FETCHED: ['Videos whose files are fetched', '需要拉取源文件的视频'],
    NEW_DRAMAS: ['New dramas', '新增短剧'],
    NEW_CATEGORIES: ['New categories', '新增分类'],
    NEW_UNLOCKS: ['New unlocks', '新增解锁'],
    UNKNOWN_VIDEOS: ['Events about unknown videos', '视频不存在的事件'],
    UNREACHABLE_PHONES: ['Phones that no code can be sent to', '无法接收验证码的手机号'],
    PAID_COINS: ['Paid coins', '充值金币'],
    BONUS_COINS: ['Bonus coins', '赠送金币'],
    DEBT_COINS: ['Coins owed', '欠款金币'],
    COINS_ADDED: ['Coins added', '增加的金币'],
    COINS_REMOVED: ['Coins removed', '减少的金币'],
    STAYS_REMOVED: ['Rows that stay taken down', '保持下架或停用的行'],
  },
  ImportKind: {
    videos: ['Videos', '视频'],
    dramas: ['Dramas', '短剧'],
    users: ['Users', '用户'],
    balances: ['Coin balances', '金币余额'],
    entitlements: ['VIP and unlocks', 'VIP 与解锁记录'],
    progress: ['Watch progress', '观看进度'],
    interactions: ['Past interactions', '历史互动'],
  },
  Keep: {
    FIRST: ['Take the first', '保留第一行'],
    LAST: ['Take the last', '保留最后一行'],
  },
  KeyStatus: {
    ACTIVE: ['Active', '生效中'],
    ORPHANED: ['Stopped with its owner', '已随所属人停用'],
    EXPIRED: ['Expired', '已过期'],
    REVOKED: ['Revoked', '已吊销'],
  },
  LinkType: {
    NONE: ['Nothing', '不跳转'],
    INTERNAL: ['A page of the app', 'App 内页面'],
    EXTERNAL: ['A website', '外部网页'],
  },
  MediaType: {
    DRAMA: ['Drama', '短剧'],
    ANIME: ['Anime', '动漫'],
    COMIC: ['Comic', '漫画'],
  },
  ModuleSort: {
    LATEST: ['Latest', '最新'],
    HOT: ['Hottest', '最热'],
    PINNED: ['Pinned first', '置顶优先'],
    CURATED: ['Curated', '精选'],
    RANDOM_TOP_N: ['Hottest, shuffled', '热门随机'],
  },
  AnnouncementType: {
    REVIEW_PUBLISHED: ['Review published', '审核通过并上线'],
    REVIEW_REJECTED: ['Review rejected', '审核驳回'],
    REVIEW_FAILED: ['Review failed', '处理失败'],
    EPISODES_RELEASED: ['Episodes released', '剧集更新'],
    PAYMENT_SUCCEEDED: ['Payment succeeded', '支付成功'],
    PAYMENT_REFUNDED: ['Payment refunded', '已退款'],
    PAYMENT_UPDATED: ['Payment updated', '支付变更'],
  },
  OrderStatus: {
    PENDING: ['Unpaid', '待支付'],
    EXPIRED: ['Expired', '已过期'],
    PAID: ['Paid', '已支付'],
    REFUNDED: ['Refunded', '已退款'],
  },
  PaymentFlag: {
    SECOND_PAYMENT: [
      'The order was already paid. Refund it at Stripe.',
      '订单重复支付，请在 Stripe 退款。',
    ],
    WRONG_PRICE: [
      'The amount is not the order’s. Refund it at Stripe.',
      '金额与订单不符，请在 Stripe 退款。',
    ],
    UNKNOWN_ORDER: [
      'There is no such order. Refund it at Stripe.',
      '订单不存在，请在 Stripe 退款。',
    ],
    UNKNOWN_PRODUCT: [
      'Add the store’s ID to a product, then sync the user’s purchases.',
      '请把商店商品 ID 添加到商品，再同步该用户的购买。',
    ],
    UNKNOWN_USER: [
      'The buyer is unknown. Have them restore purchases in the app.',
      '无法识别购买者，请让用户在 App 中恢复购买。',
    ],
    REFUND_FAILED: [
      'The refund failed, so the buyer has neither money nor goods. Refund them another way.',
      '退款失败，用户既未收到退款也没有商品，请通过其他方式退款。',
    ],
    DISPUTE_REVERSED: [
      'The money of a lost dispute came back. Grant again what was taken.',
      '败诉争议的款项已退回，请补发已收回的内容。',
    ],
    NOT_AT_PROVIDER: [
      'Stripe does not list this payment. Look for it there.',
      'Stripe 没有这笔支付的记录，请前往核实。',
    ],
    AMOUNT_DIFFERS: [
      'Stripe has another amount for it. Compare the two.',
      'Stripe 记录的金额不同，请核对。',
    ],
    SANDBOX_REFUSED: ['A test purchase, which the settings refuse.', '测试购买，已按设置拒绝。'],
  },
  PaymentProvider: {
    STRIPE: ['Stripe', 'Stripe'],
    REVENUECAT: ['RevenueCat', 'RevenueCat'],
  },
  PaymentState: {
    PAID: ['Paid', '已支付'],
    REFUNDED: ['Refunded', '已退款'],
    FLAGGED: ['Gave nothing', '未发放'],
  },
  PhoneStyle: {
    NATIONAL: ['National', '本国号码'],
    INTERNATIONAL: ['International', '含国家代码'],
  },
  PicksModel: {
    COLLABORATIVE: ['What similar viewers watch', '协同过滤'],
    AFFINITY: ['The viewer’s own tastes', '兴趣偏好'],
  },
  PostStatus: {
    VISIBLE: ['Visible', '可见'],
    HELD: ['Held', '待审核'],
    REMOVED: ['Removed', '已移除'],
    DELETED: ['Deleted', '作者已删除'],
  },
  ReportReason: {
    SPAM: ['Spam', '垃圾信息'],
    ABUSE: ['Abuse', '辱骂骚扰'],
    SEXUAL: ['Sexual content', '色情低俗'],
    VIOLENCE: ['Violence', '暴力'],
    ILLEGAL: ['Illegal', '违法'],
    MISLEADING: ['Misleading', '虚假误导'],
    COPYRIGHT: ['Copyright', '侵权'],
    CHILD_SAFETY: ['Child safety', '危害未成年人'],
    OTHER: ['Other', '其他'],
  },
  ReconciliationOutcome: {
    AGREES: ['Agrees', '一致'],
    DIFFERS: ['Differences', '有差异'],
    INCOMPLETE: ['Unfinished', '未完成'],
  },
  ReportStatus: {
    OPEN: ['Open', '待处理'],
    UPHELD: ['Upheld', '已成立'],
    DISMISSED: ['Dismissed', '已驳回'],
  },
  ReviewStep: {
    WAITING: ['Waiting', '待审核'],
    CHECKING: ['Checking', '机审中'],
    TRANSCODING: ['Transcoding', '转码中'],
    PUBLISHING: ['Publishing', '发布中'],
    FAILED: ['Failed', '失败'],
    REJECTED: ['Rejected', '已驳回'],
    LIVE: ['Live', '已上线'],
    WITHDRAWN: ['Withdrawn', '已撤回'],
  },
  ReviewTarget: {
    VIDEO: ['Video', '视频'],
    DRAMA: ['Drama', '短剧'],
  },
  Role: {
    ADMIN: ['Admin', '管理员'],
    EDITOR: ['Editor', '编辑'],
    REVIEWER: ['Reviewer', '审核员'],
    SUPPORT: ['Support', '客服'],
  },
  RoleType: {
    LEAD: ['Lead', '主演'],
    SUPPORTING: ['Supporting', '配角'],
    GUEST: ['Guest', '客串'],
  },
  RowOutcome: {
    CREATED: ['Created', '新增'],
    UPDATED: ['Updated', '更新'],
    UNCHANGED: ['Unchanged', '无变化'],
    REFUSED: ['Refused', '被拒绝'],
  },
  Scene: {
    COMMENT_TOP: ['Above the comments', '评论区顶部'],
    VIP_CONTENT_UPDATE: ['New VIP videos', 'VIP 内容上新'],
    HOME_NEW_USER_FREE_TRIAL: ['Free views, on the home page', '首页新用户免费试看'],
  },
  Showing: {
    ON: ['On', '生效中'],
    OFF: ['Off', '已停用'],
    SCHEDULED: ['Scheduled', '未开始'],
    ENDED: ['Ended', '已结束'],
  },
  TextEncoding: {
    gbk: ['Simplified Chinese (GBK)', '简体中文（GBK）'],
    big5: ['Traditional Chinese (Big5)', '繁体中文（Big5）'],
    shift_jis: ['Japanese (Shift JIS)', '日文（Shift JIS）'],
    'euc-kr': ['Korean (EUC-KR)', '韩文（EUC-KR）'],
    'windows-1252': ['Western European (Windows-1252)', '西欧（Windows-1252）'],
    'windows-1250': ['Central European (Windows-1250)', '中欧（Windows-1250）'],
    'windows-1251': ['Cyrillic (Windows-1251)', '西里尔文（Windows-1251）'],
    'windows-1254': ['Turkish (Windows-1254)', '土耳其文（Windows-1254）'],
    'windows-1256': ['Arabic (Windows-1256)', '阿拉伯文（Windows-1256）'],
    'windows-874': ['Thai (Windows-874)', '泰文（Windows-874）'],
  },
  TargetType: {
    VIDEO: ['Video', '视频'],
    COMMENT: ['Comment', '评论'],
    DANMAKU: ['Danmaku', '弹幕'],
    USER: ['User', '用户'],
  },
  Tier: {
    NEW_UNPAID: ['New, unpaid', '未付费新用户'],
    OLD_UNPAID: ['Returning, unpaid', '未付费老用户'],
    PAID: ['Paying', '付费用户'],
  },
  TranscodeStatus: {
    QUEUED: ['Queued', '排队中'],
    RUNNING: ['Running', '进行中'],
    DONE: ['Done', '已完成'],
    FAILED: ['Failed', '失败'],
  },
  PartnerTransferDirection: {
    TO_PARTNER: ['To the partner', '转出到合作方'],
    FROM_PARTNER: ['From the partner', '从合作方转回'],
  },
  PartnerTransferStatus: {
    PENDING: ['Held', '处理中'],
    COMPLETED: ['Completed', '已完成'],
    CANCELLED: ['Cancelled', '已取消'],
  },
  UploadStage: {
    HASHING: ['Reading', '校验中'],
    SENDING: ['Uploading', '上传中'],
    DONE: ['Uploaded', '已上传'],
  },
  VideoKind: {
    SHORT: ['Short', '短视频'],
    LONG: ['Long video', '长视频'],
    EPISODE: ['Episode', '剧集'],
  },
  VideoStatus: {
    DRAFT: ['Draft', '草稿'],
    PENDING: ['In review', '审核中'],
    APPROVED: ['Approved', '已通过'],
    REJECTED: ['Rejected', '已驳回'],
    REMOVED: ['Taken down', '已下架'],
  },
  Visibility: {
    PUBLIC: ['Public', '公开'],
    PRIVATE: ['Private', '私密'],
  },
} satisfies Phrases & ApiEnums;
