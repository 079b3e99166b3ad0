//! A connection to a DataNode, which is signed or encrypted if the cluster asks for that. Hadoop's side of the
//! handshake is in `SaslDataTransferServer`.

use std::collections::VecDeque;
use std::io::{self, BufReader, ErrorKind, Read, Write};
use std::net::{TcpStream, ToSocketAddrs};

use aes::{Aes128, Aes192, Aes256};
use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use ctr::Ctr128BE;
use ctr::cipher::{KeyIvInit, StreamCipher};
use hadoop_native::security::DigestSaslSession;
use hadoop_native::security::sasl::SaslSession;
use prost::Message;

use super::protocol::{Cipher, EncryptionKey, HandshakeStep, SUCCESS, Token};
use crate::source::network::{CONNECT_TIMEOUT, SILENCE_TIMEOUT};

const HANDSHAKE_START: [u8; 4] = 0xDEAD_BEEF_u32.to_be_bytes();
/// The number of the cipher suite `AES/CTR/NoPadding`.
const AES: i32 = 2;
/// Hadoop's limit for a packet. It keeps a damaged length from filling the memory.
const MAX_MESSAGE_BYTES: usize = 16 << 20;

pub(super) struct Channel {
    socket: BufReader<TcpStream>,
    protection: Protection,
}

enum Protection {
    None,
    /// SASL signs or encrypts each frame. `unread` is what remains of the latest one.
    Sasl {
        session: Box<DigestSaslSession>,
        unread: VecDeque<u8>,
    },
    Aes {
        outgoing: Keystream,
        incoming: Keystream,
    },
}

type Keystream = Box<dyn StreamCipher + Send>;

/// The user and the password for the handshake.
pub(super) struct Login(String, String);

impl From<&Token> for Login {
    fn from(token: &Token) -> Self {
        Self(BASE64.encode(&token.identifier), BASE64.encode(&token.password))
    }
}

impl From<&EncryptionKey> for Login {
    fn from(EncryptionKey { id, pool, nonce, secret }: &EncryptionKey) -> Self {
        Self(format!("{id} {pool} {}", BASE64.encode(nonce)), BASE64.encode(secret))
    }
}

impl Channel {
    /// Without a `login`, there is no handshake and no protection.
    pub fn connect(host: &str, port: u16, login: Option<Login>) -> io::Result<Self> {
        let mut socket = Err(ErrorKind::AddrNotAvailable.into());
        for address in (host, port).to_socket_addrs()? {
            socket = socket.or_else(|_: io::Error| TcpStream::connect_timeout(&address, CONNECT_TIMEOUT));
        }
        let socket = socket?;
        socket.set_read_timeout(Some(SILENCE_TIMEOUT))?;
        socket.set_nodelay(true)?;
        let mut channel = Self { socket: BufReader::new(socket), protection: Protection::None };
        if let Some(login) = login {
            channel.protection = channel.shake_hands(login)?;
        }
        Ok(channel)
    }

    fn shake_hands(&mut self, Login(user, password): Login) -> io::Result<Protection> {
        let mut session = DigestSaslSession::new("hdfs".into(), "0".into(), user, password);
        self.send_bytes(HANDSHAKE_START.into())?;
        let challenge = self.exchange(HandshakeStep::default())?;
        let (payload, _) = session.step(Some(&challenge.payload)).map_err(io::Error::other)?;
        let offer = session.supports_encryption().then(|| Cipher { suite: AES, ..Cipher::default() });
        let ciphers = offer.into_iter().collect();
        let proof = self.exchange(HandshakeStep { payload, ciphers, ..HandshakeStep::default() })?;
        session.step(Some(&proof.payload)).map_err(io::Error::other)?;
        Ok(match proof.ciphers.first() {
            _ if !session.has_security_layer() => Protection::None,
            None => Protection::Sasl { session: Box::new(session), unread: VecDeque::new() },
            Some(cipher) => {
                // The keys are themselves encrypted, and must be decrypted in this order.
                let mut start = |key, iv| keystream(&session.decode(key).map_err(io::Error::other)?, iv);
                let outgoing = start(&cipher.client_key, &cipher.client_iv)?;
                Protection::Aes { outgoing, incoming: start(&cipher.server_key, &cipher.server_iv)? }
            }
        })
    }

    fn exchange(&mut self, step: HandshakeStep) -> io::Result<HandshakeStep> {
        self.send(&[], step)?;
        let reply: HandshakeStep = self.receive()?;
        if reply.status == SUCCESS { Ok(reply) } else { Err(io::Error::other(reply.error)) }
    }

    /// Sends `prefix`, the length of the message, and the message.
    pub fn send(&mut self, prefix: &[u8], message: impl Message) -> io::Result<()> {
        self.send_bytes([prefix, &message.encode_length_delimited_to_vec()].concat())
    }

    fn send_bytes(&mut self, mut bytes: Vec<u8>) -> io::Result<()> {
        match &mut self.protection {
            Protection::None => {}
            Protection::Aes { outgoing, .. } => outgoing.apply_keystream(&mut bytes),
            Protection::Sasl { session, .. } => {
                let frame = session.encode(&bytes).map_err(io::Error::other)?;
                bytes = [&(frame.len() as u32).to_be_bytes(), frame.as_slice()].concat();
            }
        }
        self.socket.get_mut().write_all(&bytes)
    }

    /// Receives a message that is preceded by its length.
    pub fn receive<Reply: Message + Default>(&mut self) -> io::Result<Reply> {
        // The length takes at most 10 bytes, and all but the last have their highest bit set.
        let mut length = Vec::new();
        while length.len() < 10 && length.last().is_none_or(|byte| *byte >= 0x80) {
            length.extend(read_array::<1>(self)?);
        }
        let length = prost::decode_length_delimiter(length.as_slice())?;
        Ok(Reply::decode(read_bytes(self, length)?.as_slice())?)
    }
}

impl Read for Channel {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        match &mut self.protection {
            Protection::None => self.socket.read(out),
            Protection::Aes { incoming, .. } => {
                self.socket.read(out).inspect(|&count| incoming.apply_keystream(&mut out[..count]))
            }
            Protection::Sasl { session, unread } => {
                while unread.is_empty() {
                    let length = u32::from_be_bytes(read_array(&mut self.socket)?);
                    let frame = read_bytes(&mut self.socket, length as usize)?;
                    *unread = session.decode(&frame).map_err(io::Error::other)?.into();
                }
                unread.read(out)
            }
        }
    }
}

fn keystream(key: &[u8], iv: &[u8]) -> io::Result<Keystream> {
    let keystream = match key.len() {
        16 => Ctr128BE::<Aes128>::new_from_slices(key, iv).map(|it| Box::new(it) as Keystream),
        24 => Ctr128BE::<Aes192>::new_from_slices(key, iv).map(|it| Box::new(it) as Keystream),
        _ => Ctr128BE::<Aes256>::new_from_slices(key, iv).map(|it| Box::new(it) as Keystream),
    };
    keystream.map_err(io::Error::other)
}

pub(super) fn read_array<const LENGTH: usize>(from: &mut impl Read) -> io::Result<[u8; LENGTH]> {
    let mut bytes = [0; LENGTH];
    from.read_exact(&mut bytes).map(|()| bytes)
}

pub(super) fn read_bytes(from: &mut impl Read, length: usize) -> io::Result<Vec<u8>> {
    if length > MAX_MESSAGE_BYTES {
        return Err(ErrorKind::InvalidData.into());
    }
    let mut bytes = vec![0; length];
    from.read_exact(&mut bytes).map(|()| bytes)
}
