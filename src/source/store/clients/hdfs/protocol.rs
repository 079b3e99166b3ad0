//! The Protocol Buffers messages with which an open block is found and read. Each has only the fields that are
//! needed. The numbers are those in Hadoop's `hdfs.proto`, `ClientNamenodeProtocol.proto`,
//! `datatransfer.proto` and `Security.proto`.

use prost::Message;

/// The status of a DataNode's reply that reports no error.
pub(super) const SUCCESS: i32 = 0;

#[derive(Message)]
pub(super) struct BlocksRequest {
    #[prost(string, required, tag = 1)]
    pub path: String,
    #[prost(uint64, required, tag = 2)]
    pub offset: u64,
    #[prost(uint64, required, tag = 3)]
    pub length: u64,
}

#[derive(Message)]
pub(super) struct BlocksReply {
    #[prost(message, optional, tag = 1)]
    pub blocks: Option<LocatedBlocks>,
}

#[derive(Message)]
pub(super) struct LocatedBlocks {
    /// The file's length without its open block.
    #[prost(uint64, required, tag = 1)]
    pub finished_bytes: u64,
    #[prost(message, optional, tag = 4)]
    pub last_block: Option<LocatedBlock>,
    #[prost(bool, required, tag = 5)]
    pub is_last_block_complete: bool,
    #[prost(message, optional, tag = 7)]
    pub erasure_coding: Option<()>,
}

#[derive(Message)]
pub(super) struct LocatedBlock {
    #[prost(message, required, tag = 1)]
    pub block: Block,
    /// The DataNodes that have a replica, the nearest first.
    #[prost(message, repeated, tag = 3)]
    pub replicas: Vec<Replica>,
    #[prost(message, required, tag = 5)]
    pub token: Token,
}

#[derive(Clone, Message)]
pub(super) struct Block {
    #[prost(string, required, tag = 1)]
    pub pool: String,
    #[prost(uint64, required, tag = 2)]
    pub id: u64,
    #[prost(uint64, required, tag = 3)]
    pub generation: u64,
    /// The length that the NameNode last heard of. An open block may be longer.
    #[prost(uint64, tag = 4)]
    pub bytes: u64,
}

#[derive(Message)]
pub(super) struct Replica {
    #[prost(message, required, tag = 1)]
    pub node: DataNode,
}

#[derive(Message)]
pub(super) struct DataNode {
    #[prost(string, required, tag = 1)]
    pub ip_address: String,
    #[prost(string, required, tag = 2)]
    pub host: String,
    #[prost(uint32, required, tag = 4)]
    pub port: u32,
}

/// The NameNode's permission to read one block. It is empty on a cluster that doesn't use block tokens.
#[derive(Clone, Message)]
pub(super) struct Token {
    #[prost(bytes, required, tag = 1)]
    pub identifier: Vec<u8>,
    #[prost(bytes, required, tag = 2)]
    pub password: Vec<u8>,
    #[prost(string, required, tag = 3)]
    pub kind: String,
    #[prost(string, required, tag = 4)]
    pub service: String,
}

#[derive(Message)]
pub(super) struct DefaultsReply {
    #[prost(message, required, tag = 1)]
    pub defaults: Defaults,
}

#[derive(Message)]
pub(super) struct Defaults {
    #[prost(bool, tag = 6)]
    pub encrypts_transfer: bool,
}

#[derive(Message)]
pub(super) struct EncryptionKeyReply {
    #[prost(message, optional, tag = 1)]
    pub key: Option<EncryptionKey>,
}

/// What a client shows to the DataNodes of a cluster that has `dfs.encrypt.data.transfer` set.
#[derive(Message)]
pub(super) struct EncryptionKey {
    /// Java's signed number, which the protocol declares as unsigned.
    #[prost(int32, required, tag = 1)]
    pub id: i32,
    #[prost(string, required, tag = 2)]
    pub pool: String,
    #[prost(bytes, required, tag = 3)]
    pub nonce: Vec<u8>,
    #[prost(bytes, required, tag = 4)]
    pub secret: Vec<u8>,
}

/// One step of the SASL handshake with a DataNode, in either direction.
#[derive(Message)]
pub(super) struct HandshakeStep {
    #[prost(int32, required, tag = 1)]
    pub status: i32,
    #[prost(bytes, required, tag = 2)]
    pub payload: Vec<u8>,
    #[prost(string, tag = 3)]
    pub error: String,
    #[prost(message, repeated, tag = 4)]
    pub ciphers: Vec<Cipher>,
}

/// A cipher that the client offers, or the one that the DataNode chose, with its keys.
#[derive(Message)]
pub(super) struct Cipher {
    #[prost(int32, required, tag = 1)]
    pub suite: i32,
    #[prost(bytes, tag = 2)]
    pub client_key: Vec<u8>,
    #[prost(bytes, tag = 3)]
    pub client_iv: Vec<u8>,
    #[prost(bytes, tag = 4)]
    pub server_key: Vec<u8>,
    #[prost(bytes, tag = 5)]
    pub server_iv: Vec<u8>,
}

#[derive(Message)]
pub(super) struct ReadRequest {
    #[prost(message, required, tag = 1)]
    pub header: ClientHeader,
    #[prost(uint64, required, tag = 2)]
    pub offset: u64,
    /// Java's signed number, which the protocol declares as unsigned.
    #[prost(int64, required, tag = 3)]
    pub length: i64,
}

#[derive(Message)]
pub(super) struct ClientHeader {
    #[prost(message, required, tag = 1)]
    pub base: BaseHeader,
    #[prost(string, required, tag = 2)]
    pub client_name: String,
}

#[derive(Message)]
pub(super) struct BaseHeader {
    #[prost(message, required, tag = 1)]
    pub block: Block,
    #[prost(message, required, tag = 2)]
    pub token: Token,
}

#[derive(Message)]
pub(super) struct ReadReply {
    #[prost(int32, required, tag = 1)]
    pub status: i32,
    #[prost(message, required, tag = 4)]
    pub checksum_info: ChecksumInfo,
    #[prost(string, tag = 5)]
    pub error: String,
}

#[derive(Message)]
pub(super) struct ChecksumInfo {
    #[prost(message, required, tag = 1)]
    pub checksum: Checksum,
}

#[derive(Message)]
pub(super) struct Checksum {
    #[prost(int32, required, tag = 1)]
    pub kind: i32,
    /// How many bytes each checksum covers.
    #[prost(uint32, required, tag = 2)]
    pub chunk_bytes: u32,
}

#[derive(Message)]
pub(super) struct PacketHeader {
    #[prost(sfixed64, required, tag = 1)]
    pub offset: i64,
    #[prost(bool, required, tag = 3)]
    pub is_last: bool,
    #[prost(sfixed32, required, tag = 4)]
    pub data_bytes: i32,
}

/// What the client says when it has read a block.
#[derive(Message)]
pub(super) struct ReadStatus {
    #[prost(int32, required, tag = 1)]
    pub status: i32,
}
