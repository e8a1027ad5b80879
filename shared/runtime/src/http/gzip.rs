//! Compresses replies. API Gateway compresses nothing and bills each byte, and a page of cards
//! shrinks to a tenth.

use tower_http::{
    CompressionLevel,
    compression::{CompressionLayer, predicate::SizeAbove},
};

/// A shorter reply fits in one packet anyway.
const MIN_BYTES: u16 = 1_200;

pub(super) fn layer() -> CompressionLayer<SizeAbove> {
    let layer = CompressionLayer::new().quality(CompressionLevel::Fastest);
    layer.compress_when(SizeAbove::new(MIN_BYTES))
}
