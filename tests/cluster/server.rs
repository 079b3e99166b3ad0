//! A mock web server on loopback. It can send the broken replies that real servers send only when they fail.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

pub struct Server {
    /// `host:port`.
    pub address: String,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Server {
    /// `answer` gets a request's path, without its query, and how often that was asked for before.
    pub fn new(answer: impl Fn(&str, usize) -> Vec<u8> + Send + 'static) -> Self {
        Self::with_queries(move |path, _, before| answer(path, before))
    }

    /// Like [`Self::new`], with the request's query after its path.
    pub fn with_queries(answer: impl Fn(&str, &str, usize) -> Vec<u8> + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { address: listener.local_addr().unwrap().to_string(), requests: Arc::default() };
        let requests = server.requests.clone();
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let request = lines.take_while(|line| !line.is_empty()).collect::<Vec<_>>().join("\n");
                let path = |request: &str| request.split([' ', '?']).nth(1).unwrap_or_default().to_owned();
                let mut requests = requests.lock().unwrap();
                let before = requests.iter().filter(|earlier| path(earlier) == path(&request)).count();
                requests.push(request.clone());
                let query =
                    request.split(' ').nth(1).and_then(|url| url.split_once('?')).unwrap_or_default().1;
                let _ = stream.write_all(&answer(&path(&request), query, before));
            }
        });
        server
    }

    /// The requests so far, each with its headers.
    pub fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }
}

pub fn reply(status: u16, header: &str, body: impl AsRef<[u8]>) -> Vec<u8> {
    let (body, end) = (body.as_ref(), if header.is_empty() { "" } else { "\r\n" });
    let head = format!(
        "HTTP/1.1 {status} -\r\nConnection: close\r\n{header}{end}Content-Length: {}\r\n\r\n",
        body.len()
    );
    [head.as_bytes(), body].concat()
}

pub fn ok(body: impl ToString) -> Vec<u8> {
    reply(200, "", body.to_string())
}

/// Cuts a reply, so that the connection ends `missing` bytes early.
pub fn cut(mut reply: Vec<u8>, missing: usize) -> Vec<u8> {
    reply.truncate(reply.len() - missing);
    reply
}

pub fn not_found() -> Vec<u8> {
    reply(404, "", r#"{"RemoteException":{"exception":"NotFoundException","message":"not found"}}"#)
}
