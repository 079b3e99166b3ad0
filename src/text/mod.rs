//! What several stages do with text, and that knows nothing of YARN.

pub(crate) mod prefix;
pub(crate) mod search;
pub(crate) mod words;
