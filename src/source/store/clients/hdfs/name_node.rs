//! Asks the NameNode what the library doesn't pass on: whether a file has an open block, and where that is.

use std::net::ToSocketAddrs;
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use futures::future::select_ok;
use hadoop_native::config::Configuration;
use hadoop_native::rpc::{RpcConnection, RpcConnectionSettings};
use hadoop_native::security::KerberosServerPrincipal;
use hdfs_native::{HdfsError, Result};
use prost::Message;
use tokio::runtime::Handle;

use super::protocol::{
    BlocksReply, BlocksRequest, DefaultsReply, EncryptionKey, EncryptionKeyReply, LocatedBlocks,
};
use super::settings::{NO_FILES, Settings};
use crate::lock::lock;

type Connection = Arc<RpcConnection<()>>;

pub(super) struct NameNodes {
    nameservice: Option<String>,
    addresses: Vec<String>,
    configuration: Configuration,
    /// The connection to the NameNode that answered last.
    active: Mutex<Option<Connection>>,
}

impl NameNodes {
    pub fn new(Settings { nameservice, name_nodes, values, .. }: Settings) -> Result<Self> {
        let configuration = Configuration::new(Some(NO_FILES.into()), Some(values))?;
        // With this setting, one host name stands for several NameNodes.
        let has_shared_names = nameservice.as_ref().is_some_and(|name| {
            configuration.get_boolean(&format!("dfs.client.failover.resolve-needed.{name}"), false)
        });
        let mut addresses = Vec::new();
        for name_node in name_nodes {
            match has_shared_names {
                true => addresses.extend(name_node.to_socket_addrs()?.map(|address| address.to_string())),
                false => addresses.push(name_node),
            }
        }
        Ok(Self { nameservice, addresses, configuration, active: Mutex::default() })
    }

    pub async fn blocks(&self, path: &str) -> Result<LocatedBlocks> {
        // The reply describes the last block, whichever range is asked for.
        let request = BlocksRequest { path: path.into(), offset: 0, length: 1 };
        let reply: BlocksReply = self.call("getBlockLocations", request).await?;
        reply.blocks.ok_or_else(|| HdfsError::FileNotFound(path.into()))
    }

    /// Returns a key if the cluster has `dfs.encrypt.data.transfer` set.
    pub async fn encryption_key(&self) -> Result<Option<EncryptionKey>> {
        let reply: DefaultsReply = self.call("getServerDefaults", ()).await?;
        match reply.defaults.encrypts_transfer {
            true => Ok(self.call::<EncryptionKeyReply>("getDataEncryptionKey", ()).await?.key),
            false => Ok(None),
        }
    }

    async fn call<Reply: Message + Default>(&self, method: &str, request: impl Message) -> Result<Reply> {
        let reply = self.call_active(method, &request.encode_length_delimited_to_vec()).await?;
        Ok(Reply::decode_length_delimited(reply)?)
    }

    /// If the active NameNode is not known, all are asked at once, so that one that hangs delays nothing.
    async fn call_active(&self, method: &str, request: &[u8]) -> Result<Bytes> {
        let active = || lock(&self.active);
        let known = active().clone();
        if let Some(connection) = known
            && let Ok(reply) = connection.call(method, request).await
        {
            return Ok(reply);
        }
        let ask = async |address| -> Result<_> {
            let connection = self.connect(address).await?;
            let reply = connection.call(method, request).await.map_err(|error| error.into_error())?;
            Ok((connection, reply))
        };
        // The library has already refused a nameservice without NameNodes, so the list is not empty.
        let calls = self.addresses.iter().map(|address| Box::pin(ask(address)));
        let ((connection, reply), _) = select_ok(calls).await?;
        *active() = Some(connection);
        Ok(reply)
    }

    async fn connect(&self, address: &str) -> Result<Connection> {
        let setting = |key| self.configuration.get(key).map(String::from);
        let principal = match setting("dfs.namenode.kerberos.principal") {
            Some(principal) => KerberosServerPrincipal::Configured(principal),
            None => KerberosServerPrincipal::Pattern(
                setting("dfs.namenode.kerberos.principal.pattern").unwrap_or_else(|| "*".into()),
            ),
        };
        // A delegation token is filed under the nameservice, or under the NameNode's IP address or host name.
        let own_names = [self.configuration.token_service(address), address.into()];
        let nameservice = self.nameservice.as_ref().map(|name| format!("ha-hdfs:{name}"));
        let settings = RpcConnectionSettings {
            protocol: "org.apache.hadoop.hdfs.protocol.ClientProtocol",
            token_kind: "HDFS_DELEGATION_TOKEN",
            token_service: nameservice.as_ref().unwrap_or(&own_names[0]),
            token_service_aliases: &own_names,
            server_principal: Some(principal),
            effective_user: None,
            auth: None,
            token: None,
        };
        let runtime = Handle::current();
        Ok(Arc::new(RpcConnection::connect(address, settings, None, &self.configuration, &runtime).await?))
    }
}
