//! Turns the library's errors into messages that say what to do.

use std::io::{self, ErrorKind};
use std::sync::LazyLock;

use hdfs_native::HdfsError;
use regex::Regex;

use super::settings::Settings;
use crate::message::{Argument, list, message};
use crate::source::network;
use crate::source::reason::{Reason, io_error, reason_text};

/// Finds the DataNodes in the client's error, which prints all that it knows of each one in Rust's debug
/// format.
static DATA_NODE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"host_name: "([^"]*)".*?xfer_port: (\d+)"#).expect("a valid regex"));

/// What the messages about one nameservice need to know.
pub(super) struct ErrorWording {
    name_nodes: Argument,
    is_secure: bool,
}

impl ErrorWording {
    pub fn new(settings: &Settings) -> Self {
        let name_nodes = match settings.name_nodes.len() {
            0 | 1 => {
                Argument::Host(settings.name_nodes.first().map_or(settings.target(), String::as_str).into())
            }
            _ => list(settings.name_nodes.iter().cloned().map(Argument::Host)),
        };
        Self { name_nodes, is_secure: settings.is_secure }
    }

    pub fn describe(&self, error: HdfsError) -> io::Error {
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
            HdfsError::UnsupportedFeature(_) if text.contains("encryption zone") => message!(hdfs_encrypted),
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

pub(super) fn data_node_error(error: HdfsError) -> io::Error {
    let text = error.to_string();
    let nodes: Vec<_> = DATA_NODE
        .captures_iter(&text)
        .map(|found| Argument::Host(format!("{}:{}", &found[1], &found[2])))
        .collect();
    let detail = if nodes.is_empty() { text.into() } else { message!(hdfs_asked, hosts = list(nodes)) };
    io_error(message!(hdfs_no_data_node, detail = detail))
}
