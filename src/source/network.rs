//! What all connections share: their runtime, their time-outs, and a way to wait for them.

use std::error::Error;
use std::io::{self, Read};
use std::sync::OnceLock;
use std::time::Duration;

use bytes::{Buf, Bytes};
use futures::StreamExt;
use futures::stream::BoxStream;
use tokio::runtime::{Builder, Runtime};

use crate::source::Stream;

pub(crate) const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// How long a server may stay silent. A long download has no limit while bytes keep coming.
pub(crate) const SILENCE_TIMEOUT: Duration = Duration::from_secs(30);

/// Started on first use, so that reading files costs no threads.
pub(crate) fn runtime() -> io::Result<&'static Runtime> {
    static RUNTIME: OnceLock<io::Result<Runtime>> = OnceLock::new();
    let start = || {
        // A program that uses the library may have chosen its own. Otherwise it is ring, which builds with
        // any C compiler in seconds; it lacks only post-quantum key exchange, as Hadoop's Java does.
        #[expect(deprecated)]
        let _ = rustls::crypto::ring::default_provider().install_default();
        Builder::new_multi_thread().worker_threads(2).enable_all().build()
    };
    RUNTIME.get_or_init(start).as_ref().map_err(|error| io::Error::other(error.to_string()))
}

pub(crate) fn wait<T>(work: impl Future<Output = io::Result<T>>) -> io::Result<T> {
    runtime()?.block_on(work)
}

pub(crate) fn reader(chunks: BoxStream<'static, io::Result<Bytes>>) -> Stream {
    Box::new(Download { chunks, chunk: Bytes::new() })
}

struct Download {
    chunks: BoxStream<'static, io::Result<Bytes>>,
    chunk: Bytes,
}

impl Read for Download {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while self.chunk.is_empty() {
            match wait(async { self.chunks.next().await.transpose() }) {
                Ok(Some(chunk)) => self.chunk = chunk,
                // What came after an error would follow a gap.
                end => {
                    self.chunks = futures::stream::empty().boxed();
                    return end.map(|_| 0);
                }
            }
        }
        (&mut self.chunk).reader().read(out)
    }
}

/// What an HTTP client's error comes down to, and what to do about a certificate.
pub(crate) fn reason(error: &(dyn Error + 'static)) -> String {
    let deepest = std::iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error);
    match deepest.to_string() {
        reason if reason.contains("UnknownIssuer") || reason.contains("No CA certificates") => format!(
            "{reason}; if its authority is not one of this system's, set SSL_CERT_FILE to a PEM file of it, \
             which `keytool -list -rfc -keystore TRUSTSTORE` prints"
        ),
        reason => reason,
    }
}

/// The Kerberos library's own words in an error, without the codes before them.
pub(crate) fn kerberos_reason(error: &dyn Error) -> String {
    let text = error.to_string();
    let words = text.rsplit("} ").next().unwrap_or_default().trim_start_matches(|c: char| c.is_ascii_digit());
    format!("{}; get a ticket with kinit", words.trim_matches([' ', '\0', '.']))
}
