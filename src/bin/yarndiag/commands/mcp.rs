//! The `mcp` command, which serves yarndiag's commands to an assistant.

use std::io::{self, IsTerminal};

use yarndiag::Result;

use crate::context::Context;
use crate::options::HistoryOptions;
use crate::{mcp, terminal};

const EXAMPLES: &str = "\
Examples:
  yarndiag mcp /var/tmp/logs hdfs:///tmp/logs

An assistant starts this command itself. In its settings for MCP servers:
  {\"mcpServers\": {\"yarndiag\": {\"command\": \"yarndiag\", \"args\": [\"mcp\", \"/var/tmp/logs\"]}}}";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A folder, a file, or an address on HDFS or an object store, below which the assistant may read. It can always read
    /// applications by their ids from the cluster in HADOOP_CONF_DIR, and with no ROOT nothing else
    #[arg(value_name = "ROOT")]
    roots: Vec<String>,
    #[command(flatten)]
    history: HistoryOptions,
}

pub fn run(context: &Context, arguments: &Arguments) -> Result<()> {
    if io::stdin().is_terminal() {
        terminal::tell(
            "waiting for an MCP client on standard input; `yarndiag mcp --help` shows how to set one up",
        );
    }
    let history = arguments.history.open(&context.stores)?;
    mcp::serve(&arguments.roots, &context.stores, &*context.library()?, history)
}
