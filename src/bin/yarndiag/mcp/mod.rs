//! A server for the Model Context Protocol (MCP), through which an assistant can question logs.
//!
//! An assistant may be misled by what it reads, so the server trusts no call. [`roots`] confines what is read,
//! [`reply`] quotes what is returned, and no tool writes.

mod arguments;
mod reply;
mod roots;
mod server;
mod sources;
mod tools;

use std::sync::mpsc;
use std::thread;

use rmcp::model::{CallToolResult, ContentBlock};
use yarndiag::store::Stores;
use yarndiag::{Extras, History, Library, Result};

use self::reply::Reply;
use self::roots::Roots;
use self::server::Server;
use self::sources::Sources;
use self::tools::Tools;

/// Answers one call at a time, until the client leaves.
///
/// The calls run on this thread and the protocol on another, because this one belongs to rayon's pool, and because
/// the clients for a cluster block.
pub fn serve(roots: &[String], stores: &Stores, library: &Library, history: Option<History>) -> Result<()> {
    let (roots, (calls, received)) = (Roots::new(roots)?, mpsc::channel());
    let instructions = format!(
        "Finds out why a Hadoop YARN application failed or was slow. Call explain first, and then errors, merge, grep \
         and lines to check its answer or to get further. This server reads {}.",
        roots.describe()
    );
    let server = thread::spawn(|| Server { instructions, calls }.serve());
    let mut extras = Extras::default();
    extras.history = history;
    let mut tools = Tools { library, extras, sources: Sources::new(&roots, stores) };
    for (call, result) in received.into_iter().filter(|(_, result)| !result.is_closed()) {
        // The client may have cancelled the call meanwhile, and then nobody waits for its result.
        drop(result.send(match tools.call(&call.name, call.arguments.unwrap_or_default()) {
            Ok(text) => CallToolResult::success(vec![ContentBlock::text(text)]),
            Err(error) => CallToolResult::error(vec![ContentBlock::text(Reply::failure(&error.to_string()))]),
        }));
    }
    server.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
