//! Works out the NameNodes that an address means, and the settings with which they are called.

use std::collections::HashMap;
use std::time::Duration;

use crate::source::configuration::Configuration;
use crate::source::network::{CONNECT_TIMEOUT, SILENCE_TIMEOUT};

/// The library's own configuration reader supports neither includes nor variables. So it is given the values,
/// and this as its folder.
pub(super) const NO_FILES: &str = "/dev/null";
const DEFAULT_PORT: &str = ":8020";
/// How often each NameNode is tried.
const ROUNDS: usize = 3;
const AUTHENTICATION: &str = "hadoop.security.authentication";

pub(super) struct Settings {
    /// The name of the nameservice, if it has high availability.
    pub nameservice: Option<String>,
    /// Each NameNode, as `host:port`.
    pub name_nodes: Vec<String>,
    pub is_secure: bool,
    /// The configuration, as the library needs it.
    pub values: HashMap<String, String>,
}

impl Settings {
    /// `server` is a nameservice or a host, with or without a port.
    pub fn new(server: &str, configuration: &Configuration) -> Self {
        // Hadoop ignores the default port after the name of a nameservice.
        let name = server.strip_suffix(DEFAULT_PORT).unwrap_or(server);
        let ids = configuration.list(&format!("dfs.ha.namenodes.{name}"));
        let rpc_address = |name: &str| configuration.get(&format!("dfs.namenode.rpc-address.{name}"));
        let name_nodes = match rpc_address(server) {
            _ if !ids.is_empty() => {
                ids.iter().filter_map(|id| rpc_address(&format!("{name}.{id}"))).collect()
            }
            Some(federated) => vec![federated],
            None if server.contains(':') => vec![server.into()],
            None => vec![format!("{server}{DEFAULT_PORT}")],
        };
        // Hadoop reads this value in any case, while the library takes `SIMPLE` for a kind of security.
        let authentication =
            configuration.get(AUTHENTICATION).map_or("simple".into(), |it| it.to_lowercase());
        let is_secure = authentication != "simple";
        let mut values: HashMap<_, _> = configuration.all().map(|(key, value)| (key.into(), value)).collect();
        let millis = |time: Duration| time.as_millis().to_string();
        values.extend([
            (AUTHENTICATION.into(), authentication),
            (format!("dfs.ha.namenodes.{name}"), ids.join(",")),
            // Hadoop's defaults suit a job that can wait: minutes of failovers, and no time-out on a call. A
            // person at a terminal needs an answer sooner.
            ("dfs.client.failover.max.attempts".into(), (ROUNDS * ids.len().max(1)).to_string()),
            ("dfs.client.failover.sleep.max.millis".into(), "1000".into()),
            ("dfs.client.socket-timeout".into(), millis(SILENCE_TIMEOUT)),
            ("ipc.client.connect.timeout".into(), millis(CONNECT_TIMEOUT)),
            ("ipc.client.rpc-timeout.ms".into(), millis(SILENCE_TIMEOUT)),
        ]);
        Self { nameservice: (!ids.is_empty()).then(|| name.into()), name_nodes, is_secure, values }
    }

    /// The nameservice, or else the only NameNode.
    pub fn target(&self) -> &str {
        self.nameservice.as_ref().or(self.name_nodes.first()).map_or("", String::as_str)
    }
}
