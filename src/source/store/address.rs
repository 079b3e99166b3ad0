//! Parses addresses such as `hdfs://prod/logs`, and tells them from local paths.

use std::path::Path;

use crate::error::Error;
use crate::message::Text;
use crate::source::configuration::Configuration;
use crate::source::reason::io_error;

/// The parts of an address such as `hdfs://prod/logs`. Hadoop also writes `hdfs:/logs`, without a server.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Address<'a> {
    /// What stands before the colon.
    pub scheme: &'a str,
    /// A host, a name service or a bucket. It may be empty.
    pub server: &'a str,
    /// The path, which is empty or begins with a slash.
    pub path: &'a str,
}

impl<'a> Address<'a> {
    /// Returns `None` for a path on this machine.
    pub fn parse(text: &'a str) -> Option<Self> {
        let (scheme, rest) = text.split_once(':')?;
        let is_scheme = scheme.len() > 1 && scheme.bytes().all(|byte| byte.is_ascii_alphanumeric());
        match rest.strip_prefix("//") {
            Some(rest) if is_scheme => {
                let (server, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
                Some(Self { scheme, server, path })
            }
            _ => (["hdfs", "viewfs", "file"].contains(&scheme) && rest.starts_with('/')).then_some(Self {
                scheme,
                server: "",
                path: rest,
            }),
        }
    }
}

/// The server in `fs.defaultFS`, if that has this scheme and names one.
pub(super) fn default_server(configuration: &Configuration, scheme: &str) -> Option<String> {
    let default = configuration.default_store();
    let default = Address::parse(&default)?;
    (default.scheme.eq_ignore_ascii_case(scheme) && !default.server.is_empty()).then(|| default.server.into())
}

/// The error for an address that can't be used.
pub(super) fn refused(address: impl AsRef<Path>, reason: Text) -> Error {
    Error::at(address.as_ref())(io_error(reason))
}
