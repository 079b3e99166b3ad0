//! HDFS, through its own protocol.

use std::collections::HashMap;
use std::io::{self, ErrorKind};
use std::sync::LazyLock;
use std::time::Duration;

use futures::{StreamExt, TryStreamExt};
use hdfs_native::client::FileStatus;
use hdfs_native::{Client, ClientBuilder, HdfsError};
use jiff::Timestamp;
use regex::Regex;

use super::{Listed, Remote};
use crate::source::Stream;
use crate::source::configuration::Configuration;
use crate::source::network::{self, CONNECT_TIMEOUT, SILENCE_TIMEOUT, wait};

const DEFAULT_PORT: u16 = 8020;
/// How often each NameNode is tried.
const ROUNDS: usize = 3;
/// For a call with all its tries. It leaves time to get past a NameNode that hangs.
const CALL_TIMEOUT: Duration = Duration::from_secs(90);

/// The client's error holds all that is known of each node that it tried, in Rust's debug form.
static DATA_NODE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"host_name: "([^"]*)".*?xfer_port: (\d+)"#).expect("a valid regex"));

pub(super) struct Hdfs {
    address: String,
    client: Client,
    advice: Advice,
}

/// Puts the client's errors into words.
struct Advice {
    name_nodes: String,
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
        // Hadoop's own values suit a job that can wait: minutes of failovers, and no limit on a call.
        settings.extend([
            (format!("dfs.ha.namenodes.{server}"), ids.join(",")),
            ("dfs.client.failover.max.attempts".into(), (ROUNDS * ids.len().max(1)).to_string()),
            ("dfs.client.failover.sleep.max.millis".into(), "1000".into()),
            ("dfs.client.socket-timeout".into(), millis(SILENCE_TIMEOUT)),
            ("ipc.client.connect.timeout".into(), millis(CONNECT_TIMEOUT)),
            ("ipc.client.rpc-timeout.ms".into(), millis(SILENCE_TIMEOUT)),
        ]);
        let advice = Advice {
            name_nodes: if name_nodes.is_empty() { target.clone() } else { name_nodes.join(" and ") },
            is_secure: configuration.is("hadoop.security.authentication", "kerberos"),
        };
        let client = ClientBuilder::new()
            .with_url(format!("{scheme}://{target}"))
            // The client's own reader knows neither includes nor variables, so it is given no files.
            .with_config_dir("/dev/null")
            .with_config(settings)
            .with_io_runtime(network::runtime()?.handle().clone())
            .build()
            .map_err(|error| advice.on(error))?;
        Ok(Self { address: format!("{scheme}://{server}"), client, advice })
    }

    fn ask<T>(&self, call: impl Future<Output = hdfs_native::Result<T>>) -> io::Result<T> {
        let late = |_| Err(io::Error::from(ErrorKind::TimedOut).into());
        wait(async {
            tokio::time::timeout(CALL_TIMEOUT, call)
                .await
                .unwrap_or_else(late)
                .map_err(|error| self.advice.on(error))
        })
    }
}

impl Remote for Hdfs {
    fn address(&self) -> &str {
        &self.address
    }

    fn entry(&self, path: &str) -> io::Result<Listed> {
        self.ask(self.client.get_file_info(path)).map(listed)
    }

    fn list(&self, path: &str) -> io::Result<Vec<Listed>> {
        // Each page of a long listing has its own time.
        let pages = self.client.list_status_iter(path, false);
        let next = || self.ask(async { pages.next().await.transpose() }).transpose();
        std::iter::from_fn(next).map(|status| status.map(listed)).collect()
    }

    /// A folder that the user may not list leaves the others to be read.
    fn files(&self, path: &str) -> Vec<io::Result<Listed>> {
        let below = |entry: Listed| if entry.is_folder { self.files(&entry.path) } else { vec![Ok(entry)] };
        match self.list(path) {
            Ok(entries) => entries.into_iter().flat_map(below).collect(),
            Err(error) => vec![Err(error)],
        }
    }

    fn open(&self, path: &str) -> io::Result<Stream> {
        let file = self.ask(self.client.read(path))?;
        let _within = network::runtime()?.enter();
        Ok(network::reader(file.read_range_stream(0, file.file_length()).map_err(unread).boxed()))
    }
}

fn unread(error: HdfsError) -> io::Error {
    let text = error.to_string();
    let nodes: Vec<_> =
        DATA_NODE.captures_iter(&text).map(|found| format!("{}:{}", &found[1], &found[2])).collect();
    let what = match nodes.as_slice() {
        [] => format!("no DataNode gave its bytes ({text})"),
        nodes => format!("no DataNode gave its bytes (asked: {})", nodes.join(", ")),
    };
    io::Error::other(format!(
        "{what}; check with `hdfs fsck` that it is whole, and that this machine can reach them"
    ))
}

fn listed(status: FileStatus) -> Listed {
    let modified =
        status.modification_time.try_into().ok().and_then(|ms| Timestamp::from_millisecond(ms).ok());
    Listed { path: status.path, is_folder: status.isdir, bytes: status.length as u64, modified }
}

impl Advice {
    fn on(&self, error: HdfsError) -> io::Error {
        let servers = &self.name_nodes;
        // A server's message goes on with its stack trace.
        let first_line =
            |text: &str| text.lines().next().unwrap_or_default().trim_end_matches('.').to_owned();
        let text = first_line(&error.to_string());
        let (kind, words) = match error {
            HdfsError::FileNotFound(_) => (ErrorKind::NotFound, "there is no such file or folder".into()),
            HdfsError::PermissionDenied(reason) => (
                ErrorKind::PermissionDenied,
                format!("{}; run as its owner or as a member of its group", first_line(&reason)),
            ),
            _ if text.contains("StandbyException") => (
                ErrorKind::Other,
                format!(
                    "the NameNode at {servers} is on standby; name the nameservice, or wait for a failover to end"
                ),
            ),
            HdfsError::IOError(error) => (
                ErrorKind::Other,
                format!(
                    "no NameNode answers at {servers}: {error}; check the address, and that HADOOP_CONF_DIR is this cluster's"
                ),
            ),
            HdfsError::GSSAPIError(..) | HdfsError::SASLError(_) | HdfsError::NoSASLMechanism
                if self.is_secure =>
            {
                (
                    ErrorKind::Other,
                    format!(
                        "Kerberos failed with the NameNode at {servers}: {}",
                        network::kerberos_reason(&error)
                    ),
                )
            }
            _ if text.contains("SIMPLE authentication is not enabled") => (
                ErrorKind::Other,
                format!(
                    "the NameNode at {servers} wants Kerberos; set HADOOP_CONF_DIR to this cluster's, and run kinit"
                ),
            ),
            _ => (ErrorKind::Other, format!("the NameNode at {servers}: {text}")),
        };
        io::Error::new(kind, words)
    }
}
