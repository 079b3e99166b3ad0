//! Reads HDFS through its native protocols, without Java.
//!
//! The library `hdfs-native` lists folders and reads a file's finished blocks. It takes those for the whole
//! file, although a file that is being written, or whose writer died, has one more. That is called the *open
//! block* here. The module `name_node` finds it, and `open_block` reads it.

mod channel;
mod errors;
mod name_node;
mod open_block;
mod protocol;
mod settings;

use std::io::{self, ErrorKind, Read};
use std::ops::Range;
use std::time::Duration;

use futures::{StreamExt, TryStreamExt};
use hdfs_native::client::FileStatus;
use hdfs_native::file::FileReader;
use hdfs_native::{Client, ClientBuilder};
use jiff::Timestamp;

use self::errors::{ErrorWording, data_node_error};
use self::name_node::NameNodes;
use self::open_block::{OpenBlock, TransferOptions};
use self::protocol::LocatedBlocks;
use self::settings::Settings;
use crate::message::message;
use crate::source::Stream;
use crate::source::configuration::Configuration;
use crate::source::network::{self, wait};
use crate::source::opened::Failed;
use crate::source::reason::io_error;
use crate::source::store::{RemoteEntry, RemoteStore, files_by_listing};

/// The time-out for a call with all its retries. It is long enough to fail over from a NameNode that hangs.
const CALL_TIMEOUT: Duration = Duration::from_secs(90);

pub(super) struct Hdfs {
    address: String,
    client: Client,
    name_nodes: NameNodes,
    transfer: TransferOptions,
    wording: ErrorWording,
}

impl Hdfs {
    /// `server` is a nameservice or a host, with or without a port.
    pub fn new(server: &str, configuration: &Configuration) -> io::Result<Self> {
        let settings = Settings::new(server, configuration);
        let wording = ErrorWording::new(&settings);
        let client = ClientBuilder::new()
            .with_url(format!("hdfs://{}", settings.target()))
            .with_config_dir(settings::NO_FILES)
            .with_config(settings.values.clone())
            .with_io_runtime(network::runtime()?.handle().clone())
            .build()
            .map_err(|error| wording.describe(error))?;
        let transfer = TransferOptions {
            uses_host_names: configuration.is("dfs.client.use.datanode.hostname", "true"),
            is_protected: settings.is_secure && configuration.get("dfs.data.transfer.protection").is_some(),
        };
        let name_nodes = NameNodes::new(settings).map_err(|error| wording.describe(error))?;
        Ok(Self { address: format!("hdfs://{server}"), client, name_nodes, transfer, wording })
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

    /// Returns the bytes that follow a file's finished blocks. A closed file has none.
    fn after_finished_blocks(&self, blocks: LocatedBlocks) -> io::Result<Stream> {
        match blocks.last_block.filter(|_| !blocks.is_last_block_complete) {
            None => Ok(Box::new(io::empty())),
            Some(_) if blocks.erasure_coding.is_some() => Err(io_error(message!(hdfs_open_erasure_coded))),
            Some(block) => {
                let key = self.call_name_node(self.name_nodes.encryption_key())?;
                Ok(Box::new(OpenBlock::new(block, key, self.transfer)))
            }
        }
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

    fn files(&self, path: &str) -> Vec<io::Result<RemoteEntry>> {
        files_by_listing(self, path)
    }

    /// If the open block can't be found or read, the stream ends with an error after the finished blocks.
    fn open(&self, path: &str) -> io::Result<Stream> {
        let mut file = self.call_name_node(self.client.read(path))?;
        let blocks = self.call_name_node(self.name_nodes.blocks(path));
        let finished = blocks.as_ref().map_or(file.file_length() as u64, |blocks| blocks.finished_bytes);
        // The writer may have finished a block between the two calls.
        if (file.file_length() as u64) < finished {
            file = self.call_name_node(self.client.read(path))?;
        }
        let rest = match (file.file_length() as u64) < finished {
            true => Err(io_error(message!(input_shrank))),
            false => blocks.and_then(|blocks| self.after_finished_blocks(blocks)),
        };
        let rest = rest.unwrap_or_else(|error| Box::new(Failed::new(error)));
        Ok(Box::new(download(&file, 0..finished)?.chain(rest)))
    }

    fn open_range(&self, path: &str, range: Range<u64>) -> io::Result<Stream> {
        download(&self.call_name_node(self.client.read(path))?, range)
    }
}

/// Reads as much of `range` as lies in the file's finished blocks.
fn download(file: &FileReader, range: Range<u64>) -> io::Result<Stream> {
    let [start, end] = [range.start, range.end].map(|at| at.min(file.file_length() as u64) as usize);
    let _within = network::runtime()?.enter();
    Ok(network::reader(file.read_range_stream(start, end - start).map_err(data_node_error).boxed()))
}

fn to_entry(status: FileStatus) -> RemoteEntry {
    let modified =
        status.modification_time.try_into().ok().and_then(|ms| Timestamp::from_millisecond(ms).ok());
    RemoteEntry { path: status.path, is_folder: status.isdir, bytes: status.length as u64, modified }
}
