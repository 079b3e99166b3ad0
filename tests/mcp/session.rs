//! A minimal client, which writes the protocol's JSON to `yarndiag mcp` and reads its replies.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use crate::common::command::BINARY;

pub struct Session {
    server: Child,
    replies: BufReader<ChildStdout>,
    next_id: u32,
}

impl Session {
    /// Starts a server in `folder`, which is also its `HADOOP_CONF_DIR`.
    pub fn start(folder: &Path, arguments: &[&str]) -> Self {
        let mut command = Command::new(BINARY);
        command.args(["mcp", "--threads", "1"]).args(arguments).current_dir(folder);
        command.env_clear().env("HADOOP_CONF_DIR", folder).env("USER", "analyst");
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut session = Self { replies: BufReader::new(server.stdout.take().unwrap()), server, next_id: 0 };
        let client = json!({"name": "test", "version": "1"});
        session.request(
            "initialize",
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}),
        );
        session.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        session
    }

    fn send(&mut self, message: &Value) {
        writeln!(self.server.stdin.as_mut().unwrap(), "{message}").unwrap();
    }

    /// Asserts that the whole message with the result is under 8 KB.
    fn request(&mut self, method: &str, params: Value) -> Value {
        self.next_id += 1;
        self.send(&json!({"jsonrpc": "2.0", "id": self.next_id, "method": method, "params": params}));
        let mut line = String::new();
        self.replies.read_line(&mut line).unwrap();
        assert!(line.len() < 8000, "{} bytes", line.len());
        serde_json::from_str::<Value>(&line).unwrap()["result"].take()
    }

    /// The reply's text, as an error if the call failed.
    pub fn call(&mut self, tool: &str, arguments: Value) -> Result<String, String> {
        let result = self.request("tools/call", json!({"name": tool, "arguments": arguments}));
        let text = result["content"][0]["text"].as_str().unwrap().to_owned();
        if result["isError"] == true { Err(text) } else { Ok(text) }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        drop(self.server.stdin.take());
        let status = self.server.wait().unwrap();
        assert!(status.success() || std::thread::panicking());
    }
}

/// The quoted lines of a reply, without their marks.
pub fn quoted(reply: &str) -> Vec<&str> {
    reply.lines().filter_map(|line| line.strip_prefix("| ")).collect()
}
