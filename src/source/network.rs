//! What the clients of the stores and of YARN share: an async runtime, time-outs, and blocking wrappers, since the
//! rest of the program is not async.

use std::error::Error;
use std::io::{self, Read};
use std::sync::OnceLock;
use std::time::Duration;

use bytes::{Buf, Bytes};
use futures::StreamExt;
use futures::stream::BoxStream;
use rustls::CertificateError;
use tokio::runtime::{Builder, Runtime};

use crate::message::{Argument, Text, message};
use crate::source::Stream;
use crate::source::reason::Reason;

pub(crate) const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// How long a server may stay silent. A long download has no limit while bytes keep coming.
pub(crate) const SILENCE_TIMEOUT: Duration = Duration::from_secs(30);

/// Returns the runtime. It is started on first use, so that reading local files costs no extra threads.
pub(crate) fn runtime() -> io::Result<&'static Runtime> {
    static RUNTIME: OnceLock<io::Result<Runtime>> = OnceLock::new();
    let start = || {
        // A program that uses this library may have installed its own crypto provider. Otherwise ring is
        // used, because it builds in seconds with any C compiler. It lacks only post-quantum key exchange,
        // which Hadoop's Java lacks too.
        #[expect(deprecated)]
        let _ = rustls::crypto::ring::default_provider().install_default();
        Builder::new_multi_thread().worker_threads(2).enable_all().build()
    };
    RUNTIME.get_or_init(start).as_ref().map_err(|error| io::Error::other(error.to_string()))
}

/// Blocks until `work` is done.
pub(crate) fn wait<T>(work: impl Future<Output = io::Result<T>>) -> io::Result<T> {
    runtime()?.block_on(work)
}

/// Turns an async download into a blocking reader.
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
                // The download ends at an error, because any later bytes would follow a gap.
                end => {
                    self.chunks = futures::stream::empty().boxed();
                    return end.map(|_| 0);
                }
            }
        }
        (&mut self.chunk).reader().read(out)
    }
}

/// Returns what the innermost cause of an HTTP client's error says, with advice if a certificate was refused.
pub(crate) fn reason(error: &(dyn Error + 'static)) -> Text {
    let cause = innermost_cause(error);
    if let Some(rustls::Error::InvalidCertificate(CertificateError::Other(other))) = cause.downcast_ref()
        && let Some(refusal) = other.0.downcast_ref::<Reason>()
    {
        return refusal.text.clone();
    }
    // An object store's certificate is verified by its client's library, which has only these words.
    match cause.to_string() {
        reason if reason.contains("UnknownIssuer") || reason.contains("No CA certificates") => {
            message!(network_untrusted_certificate, reason = Argument::Quote(reason))
        }
        reason => reason.into(),
    }
}

/// Whether a connection failed because the server's certificate was refused.
pub(crate) fn is_certificate_error(error: &(dyn Error + 'static)) -> bool {
    use rustls::Error::{InvalidCertificate, NoCertificatesPresented};
    matches!(innermost_cause(error).downcast_ref(), Some(InvalidCertificate(_) | NoCertificatesPresented))
}

fn innermost_cause<'a>(error: &'a (dyn Error + 'static)) -> &'a (dyn Error + 'static) {
    // The `source` of an `io::Error` skips the error that it wraps.
    let wrapped = error.downcast_ref().and_then(io::Error::get_ref).map(|inner| inner as &dyn Error);
    match wrapped.or_else(|| error.source()) {
        Some(cause) if !error.is::<rustls::Error>() => innermost_cause(cause),
        _ => error,
    }
}

/// Returns the Kerberos library's message in an error, without the status codes before it, and with advice.
pub(crate) fn kerberos_reason(error: &dyn Error) -> Text {
    let text = error.to_string();
    let words = text.rsplit("} ").next().unwrap_or_default().trim_start_matches(|c: char| c.is_ascii_digit());
    message!(network_needs_ticket, reason = Argument::Quote(words.trim_matches([' ', '\0', '.']).into()))
}
