//! Reads HDFS through its native RPC protocol, without Java.

use std::collections::HashMap;
use std::io::{self, ErrorKind};
use std::sync::LazyLock;
use std::time::Duration;

use futures::{StreamExt, TryStreamExt};
use hdfs_native::client::FileStatus;
use hdfs_native::{Client, ClientBuilder, HdfsError};
use jiff::Timestamp;
use regex::Regex;

use crate::message::{Argument, list, message};
use crate::source::Stream;
use crate::source::configuration::Configuration;
use crate::source::network::{self, CONNECT_TIMEOUT, SILENCE_TIMEOUT, wait};
use crate::source::reason::{Reason, io_error, reason_text};
use crate::source::store::{RemoteEntry, RemoteStore};

const DEFAULT_PORT: u16 = 8020;
/// How often each NameNode is tried.
const ROUNDS: usize = 3;
/// The time-out for a call with all its retries. It is long enough to fail over from a NameNode that hangs.
const CALL_TIMEOUT: Duration = Duration::from_secs(90);

/// Finds the DataNodes in the client's error, which prints all that it knows of each one in Rust's debug
/// format.
static DATA_NODE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"host_name: "([^"]*)".*?xfer_port: (\d+)"#).expect("a valid regex"));

pub(super) struct Hdfs {
    address: String,
    client: Client,
    wording: ErrorWording,
}

/// What is needed to turn the client's errors into messages that say what to do.
struct ErrorWording {
    name_nodes: Argument,
    is_secure: bool,
}

impl Hdfs {
    /// `scheme` is `hdfs` or `viewfs`, and `server` a nameservice, a host or `host:port`.
    pub fn new(scheme: &str, server: &str, configuration: &Configuration) -> io::Result<Self> {
        let mut settings: HashMap<_, _> =
            configuration.all().map(|(name, value)| (name.into(), value)).collect();
        let ids = configuration.list(&format!("dfs.ha.namenodes.{server}"));
        let rpc_address =
            |suffix: &str| configuration.get(&format!("dfs.namenode.rpc-address.{server}{suffix}"));
        let target = match rpc_address("") {
            _ if !ids.is_empty() || scheme == "viewfs" || server.contains(':') => server.into(),
            Some(federated) => federated,
            None => format!("{server}:{DEFAULT_PORT}"),
        };
        let name_nodes: Vec<_> = ids.iter().filter_map(|id| rpc_address(&format!(".{id}"))).collect();
        let millis = |time: Duration| time.as_millis().to_string();
        // Hadoop's defaults suit a job that can wait: minutes of failovers, and no time-out on a call. A
        // person at a terminal needs an answer sooner.
        settings.extend([
            (format!("dfs.ha.namenodes.{server}"), ids.join(",")),
            ("dfs.client.failover.max.attempts".into(), (ROUNDS * ids.len().max(1)).to_string()),
            ("dfs.client.failover.sleep.max.millis".into(), "1000".into()),
            ("dfs.client.socket-timeout".into(), millis(SILENCE_TIMEOUT)),
            ("ipc.client.connect.timeout".into(), millis(CONNECT_TIMEOUT)),
            ("ipc.client.rpc-timeout.ms".into(), millis(SILENCE_TIMEOUT)),
        ]);
        let wording = ErrorWording {
            name_nodes: match name_nodes.is_empty() {
                true => Argument::Host(target.clone()),
                false => list(name_nodes.into_iter().map(Argument::Host)),
            },
            is_secure: configuration.is("hadoop.security.authentication", "kerberos"),
        };
        let client = ClientBuilder::new()
            .with_url(format!("{scheme}://{target}"))
            // The client's own configuration reader supports neither includes nor variables, so it gets the
            // values and no files.
            .with_config_dir("/dev/null")
            .with_config(settings)
            .with_io_runtime(network::runtime()?.handle().clone())
            .build()
            .map_err(|error| wording.describe(error))?;
        Ok(Self { address: format!("{scheme}://{server}"), client, wording })
    }

    fn call_name_node<T>(&self, call: impl Future<Output = hdfs_native::Result<T>>) -> io::Result<T> {
        let late = |_| Err(io::Error::from(ErrorKind::TimedOut).into());
        wait(async {
            tokio::time::timeout(CALL_TIMEOUT, call)
                .await
                .unwrap_or_else(late)
                .map_err(|error| self.wording.describe(error))
        })
    }
}

impl RemoteStore for Hdfs {
    fn address(&self) -> &str {
        &self.address
    }

    fn entry(&self, path: &str) -> io::Result<RemoteEntry> {
        self.call_name_node(self.client.get_file_info(path)).map(to_entry)
    }

    fn list(&self, path: &str) -> io::Result<Vec<RemoteEntry>> {
        // Each page of a long listing has its own time-out.
        let pages = self.client.list_status_iter(path, false);
        let next = || self.call_name_node(async { pages.next().await.transpose() }).transpose();
        std::iter::from_fn(next).map(|status| status.map(to_entry)).collect()
    }

    /// If the user may not list one folder, the others are still read.
    fn files(&self, path: &str) -> Vec<io::Result<RemoteEntry>> {
        let below =
            |entry: RemoteEntry| if entry.is_folder { self.files(&entry.path) } else { vec![Ok(entry)] };
        match self.list(path) {
            Ok(entries) => entries.into_iter().flat_map(below).collect(),
            Err(error) => vec![Err(error)],
        }
    }

    fn open(&self, path: &str) -> io::Result<Stream> {
        let file = self.call_name_node(self.client.read(path))?;
        let _within = network::runtime()?.enter();
        Ok(network::reader(file.read_range_stream(0, file.file_length()).map_err(data_node_error).boxed()))
    }
}

fn data_node_error(error: HdfsError) -> io::Error {
    let text = error.to_string();
    let nodes: Vec<_> = DATA_NODE
        .captures_iter(&text)
        .map(|found| Argument::Host(format!("{}:{}", &found[1], &found[2])))
        .collect();
    let detail = if nodes.is_empty() { text.into() } else { message!(hdfs_asked, hosts = list(nodes)) };
    io_error(message!(hdfs_no_data_node, detail = detail))
}

fn to_entry(status: FileStatus) -> RemoteEntry {
    let modified =
        status.modification_time.try_into().ok().and_then(|ms| Timestamp::from_millisecond(ms).ok());
    RemoteEntry { path: status.path, is_folder: status.isdir, bytes: status.length as u64, modified }
}

impl ErrorWording {
    fn describe(&self, error: HdfsError) -> io::Error {
        let hosts = self.name_nodes.clone();
        // A server's message continues with its stack trace, which is left out.
        let first_line =
            |text: &str| text.lines().next().unwrap_or_default().trim_end_matches('.').to_owned();
        let text = first_line(&error.to_string());
        let kind = match error {
            HdfsError::FileNotFound(_) => ErrorKind::NotFound,
            HdfsError::PermissionDenied(_) => ErrorKind::PermissionDenied,
            _ => ErrorKind::Other,
        };
        let reason = match error {
            HdfsError::FileNotFound(_) => message!(hdfs_not_found),
            HdfsError::PermissionDenied(reason) => {
                message!(hdfs_denied, reason = Argument::Quote(first_line(&reason)))
            }
            _ if text.contains("StandbyException") => message!(hdfs_standby, hosts = hosts),
            HdfsError::IOError(error) => {
                message!(hdfs_no_answer, hosts = hosts, reason = reason_text(&error))
            }
            HdfsError::GSSAPIError(..) | HdfsError::SASLError(_) | HdfsError::NoSASLMechanism
                if self.is_secure =>
            {
                message!(hdfs_kerberos_failed, hosts = hosts, reason = network::kerberos_reason(&error))
            }
            _ if text.contains("SIMPLE authentication is not enabled") => {
                message!(hdfs_wants_kerberos, hosts = hosts)
            }
            _ => message!(hdfs_other_error, hosts = hosts, reason = Argument::Quote(text)),
        };
        io::Error::new(kind, Reason::new(reason))
    }
}
