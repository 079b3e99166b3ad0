//! Tests of replicas that fail, which a cluster with one DataNode can't show.

use std::io::Write;
use std::net::TcpListener;

use super::super::protocol::{Block, ChecksumInfo, Replica};
use super::*;

/// Starts a DataNode that sends `reply` to the first client.
fn replica(reply: Vec<u8>) -> Replica {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port().into();
    std::thread::spawn(move || {
        let (mut socket, _) = listener.accept()?;
        socket.write_all(&reply)?;
        socket.shutdown(std::net::Shutdown::Write)?;
        io::copy(&mut socket, &mut io::sink())
    });
    Replica { node: DataNode { ip_address: "127.0.0.1".into(), host: "worker1".into(), port } }
}

/// A reply with a packet for each piece. An empty piece is the last packet.
fn packets(pieces: &[&str]) -> Vec<u8> {
    let checksum_info = ChecksumInfo { checksum: Checksum { kind: CRC32C, chunk_bytes: 2 } };
    let mut reply = ReadReply { checksum_info, ..ReadReply::default() }.encode_length_delimited_to_vec();
    let mut offset = 0;
    for data in pieces.iter().map(|piece| piece.as_bytes()) {
        let header = PacketHeader { offset, is_last: data.is_empty(), data_bytes: data.len() as i32 };
        let checksums: Vec<_> =
            data.chunks(2).flat_map(|chunk| crc32c::crc32c(chunk).to_be_bytes()).collect();
        reply.extend(((4 + checksums.len() + data.len()) as u32).to_be_bytes());
        reply.extend((header.encoded_len() as u16).to_be_bytes());
        reply.extend([&header.encode_to_vec(), &checksums, data].concat());
        offset += data.len() as i64;
    }
    reply
}

fn no_replica() -> Vec<u8> {
    let error = "opReadBlock received exception ReplicaNotFoundException".into();
    ReadReply { status: 1, error, ..ReadReply::default() }.encode_length_delimited_to_vec()
}

/// Returns the text that was read, and the error that ended it.
fn read(known_bytes: u64, replies: Vec<Vec<u8>>) -> (String, Option<String>) {
    let located = LocatedBlock {
        block: Block { bytes: known_bytes, ..Block::default() },
        replicas: replies.into_iter().map(replica).collect(),
        ..LocatedBlock::default()
    };
    let options = TransferOptions { uses_host_names: false, is_protected: false };
    let mut bytes = Vec::new();
    let error = OpenBlock::new(located, None, options).read_to_end(&mut bytes).err();
    (String::from_utf8(bytes).unwrap(), error.map(|error| error.to_string()))
}

#[test]
fn the_next_replica_goes_on_where_one_broke_off() {
    let replies = vec![no_replica(), packets(&["abcd", "ef"]), packets(&["ab", "cdefgh", "i", ""])];
    assert_eq!(read(0, replies), ("abcdefghi".into(), None));
}

#[test]
fn a_block_that_breaks_off_or_is_damaged_ends_with_an_error() {
    let mut damaged = packets(&["abcd", "ef"]);
    *damaged.last_mut().unwrap() = b'x';
    for (reply, reason) in [(packets(&["abcd"]), "worker1:"), (damaged, "checksum is wrong")] {
        let (text, error) = read(0, vec![reply, no_replica()]);
        assert_eq!(text, "abcd");
        assert!(error.as_ref().unwrap().contains(reason), "{error:?}");
    }
}

#[test]
fn a_block_that_no_data_node_has_is_empty_unless_it_is_known_to_hold_bytes() {
    for replies in [vec![], vec![no_replica(), no_replica()]] {
        assert_eq!(read(0, replies.clone()), (String::new(), None));
        assert!(read(1, replies).1.unwrap().contains("no DataNode has"));
    }
}
