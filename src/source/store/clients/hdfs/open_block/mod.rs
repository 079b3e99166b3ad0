//! Reads a file's open block, as far as its writer has flushed it. Only the DataNodes know how far that is.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read};

use prost::Message;

use super::channel::{Channel, Login, read_array, read_bytes};
use super::protocol::{
    BaseHeader, Checksum, ClientHeader, DataNode, EncryptionKey, LocatedBlock, PacketHeader, ReadReply,
    ReadRequest, ReadStatus, SUCCESS,
};
use crate::message::{Argument, message};
use crate::source::reason::{io_error, reason_text};

/// The version of the data transfer protocol, in two bytes, and the code of the operation `READ_BLOCK`.
const READ_BLOCK: [u8; 3] = [0, 28, 81];
/// Given a negative length, a DataNode sends all that readers may see of its replica (`BlockSender`).
const VISIBLE_LENGTH: i64 = -1;
const CRC32: i32 = 1;
const CRC32C: i32 = 2;
const CHECKSUM_BYTES: usize = 4;
/// Only root can listen below this port, so Hadoop trusts such a DataNode without a handshake.
const FIRST_UNPRIVILEGED_PORT: u32 = 1024;

/// How the configuration says to connect to DataNodes.
#[derive(Clone, Copy)]
pub(super) struct TransferOptions {
    pub uses_host_names: bool,
    /// Whether the cluster has Kerberos and `dfs.data.transfer.protection`.
    pub is_protected: bool,
}

/// A reader that tries one replica after another.
pub(super) struct OpenBlock {
    located: LocatedBlock,
    key: Option<EncryptionKey>,
    options: TransferOptions,
    /// The index of the replica that is being read.
    replica: usize,
    transfer: Option<Transfer>,
    /// How many of the block's bytes have been received.
    received: u64,
    unread: VecDeque<u8>,
    /// The error to report if no replica can be read.
    failure: Option<io::Error>,
}

impl OpenBlock {
    pub fn new(located: LocatedBlock, key: Option<EncryptionKey>, options: TransferOptions) -> Self {
        let failure = (located.block.bytes > 0).then(|| io_error(message!(hdfs_open_block_lost)));
        Self { located, key, options, replica: 0, transfer: None, received: 0, unread: [].into(), failure }
    }

    /// Receives a packet from the current replica. Returns whether more follow.
    fn receive(&mut self) -> io::Result<bool> {
        let mut transfer = self.transfer.take().map_or_else(|| self.request(), Ok)?;
        let start = transfer.position;
        let Some(data) = transfer.next_packet()? else { return Ok(false) };
        // Each replica is read from its start, so what an earlier one gave before it failed is skipped.
        self.unread = data.into();
        self.unread.drain(..self.unread.len().min((self.received - start) as usize));
        self.received += self.unread.len() as u64;
        self.transfer = Some(transfer);
        Ok(true)
    }

    fn request(&self) -> io::Result<Transfer> {
        let LocatedBlock { block, token, replicas } = &self.located;
        let DataNode { ip_address, host, port } = &replicas[self.replica].node;
        let shows_token =
            self.options.is_protected && *port >= FIRST_UNPRIVILEGED_PORT && !token.identifier.is_empty();
        let login = self.key.as_ref().map(Login::from).or_else(|| shows_token.then(|| token.into()));
        let host = if self.options.uses_host_names { host } else { ip_address };
        let mut channel = Channel::connect(host, *port as u16, login)?;
        let base = BaseHeader { block: block.clone(), token: token.clone() };
        let header = ClientHeader { base, client_name: env!("CARGO_PKG_NAME").into() };
        channel.send(&READ_BLOCK, ReadRequest { header, offset: 0, length: VISIBLE_LENGTH })?;
        match channel.receive()? {
            ReadReply { status: SUCCESS, checksum_info, .. } => {
                Ok(Transfer { channel, checksum: checksum_info.checksum, position: 0 })
            }
            ReadReply { error, .. } => Err(io::Error::other(error)),
        }
    }

    fn give_up_replica(&mut self, error: &io::Error) {
        // The NameNode names the DataNodes before the writer reaches them. If none of them has the block,
        // nothing has been written to it.
        if !error.to_string().contains("ReplicaNotFoundException") {
            let DataNode { host, port, .. } = &self.located.replicas[self.replica].node;
            let (host, reason) = (Argument::Host(format!("{host}:{port}")), reason_text(error));
            self.failure = Some(io_error(message!(hdfs_open_block_failed, host = host, reason = reason)));
        }
        self.replica += 1;
    }
}

impl Read for OpenBlock {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while self.unread.is_empty() {
            if self.replica == self.located.replicas.len() {
                return self.failure.take().map_or(Ok(0), Err);
            }
            match self.receive() {
                Ok(true) => {}
                Ok(false) => (self.replica, self.failure) = (self.located.replicas.len(), None),
                Err(error) => self.give_up_replica(&error),
            }
        }
        self.unread.read(out)
    }
}

/// The packets in which a DataNode sends its replica.
struct Transfer {
    channel: Channel,
    checksum: Checksum,
    /// Where in the block the next packet starts.
    position: u64,
}

impl Transfer {
    /// Returns the next packet's data, or `None` at the end. A packet is two lengths, a header, the checksums
    /// and the data. The first length counts itself, the checksums and the data, and the second the header.
    fn next_packet(&mut self) -> io::Result<Option<Vec<u8>>> {
        let length = u32::from_be_bytes(read_array(&mut self.channel)?) as usize;
        let header_length = u16::from_be_bytes(read_array(&mut self.channel)?);
        let header = PacketHeader::decode(read_bytes(&mut self.channel, header_length.into())?.as_slice())?;
        if header.is_last {
            // Without this, the DataNode would count a network error. The bytes are good even if it fails.
            let _ = self.channel.send(&[], ReadStatus { status: SUCCESS });
            return Ok(None);
        }
        let data_length = header.data_bytes as usize;
        let checksums_length = length.saturating_sub(size_of::<u32>()).checked_sub(data_length);
        let checksums_length = checksums_length.filter(|_| header.offset as u64 == self.position);
        let checksums = read_bytes(&mut self.channel, checksums_length.ok_or(ErrorKind::InvalidData)?)?;
        let data = read_bytes(&mut self.channel, data_length)?;
        if !self.is_intact(&data, &checksums) {
            return Err(io_error(message!(input_wrong_checksum)));
        }
        self.position += data.len() as u64;
        Ok(Some(data))
    }

    fn is_intact(&self, data: &[u8], checksums: &[u8]) -> bool {
        let compute = match self.checksum.kind {
            CRC32 => crc32,
            CRC32C => crc32c::crc32c,
            _ => return true,
        };
        let stated = checksums.as_chunks::<CHECKSUM_BYTES>().0.iter().map(|bytes| u32::from_be_bytes(*bytes));
        data.chunks(self.checksum.chunk_bytes.max(1) as usize).map(compute).eq(stated)
    }
}

fn crc32(bytes: &[u8]) -> u32 {
    let mut checksum = flate2::Crc::new();
    checksum.update(bytes);
    checksum.sum()
}

#[cfg(test)]
mod tests;
