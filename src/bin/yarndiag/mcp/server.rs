//! Speaks the protocol on standard input and output, and hands each call of a tool to another thread.

use std::sync::mpsc::Sender;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use tokio::sync::oneshot;
use yarndiag::{Error, Result};

use super::tools;

/// A call of a tool, and where its result goes.
pub type Call = (CallToolRequestParams, oneshot::Sender<CallToolResult>);

pub struct Server {
    pub instructions: String,
    pub calls: Sender<Call>,
}

impl Server {
    /// Returns when the client closes standard input.
    pub fn serve(self) -> Result<()> {
        let failed =
            |error: &dyn std::fmt::Display| Error::Refused(format!("the MCP session failed: {error}"));
        tokio::runtime::Builder::new_current_thread().enable_time().build()?.block_on(async {
            match ServiceExt::serve(self, rmcp::transport::stdio()).await {
                Ok(session) => session.waiting().await.map(drop).map_err(|error| failed(&error)),
                Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
                Err(error) => Err(failed(&error)),
            }
        })
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("yarndiag", env!("CARGO_PKG_VERSION")))
            .with_instructions(&self.instructions)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> std::result::Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(tools::list()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> std::result::Result<CallToolResponse, ErrorData> {
        let (sender, result) = oneshot::channel();
        // If the other thread has ended, the sender is dropped, and waiting for the result reports that.
        drop(self.calls.send((request, sender)));
        let result = context.ct.run_until_cancelled(result).await.and_then(|result| result.ok());
        result.map(Into::into).ok_or_else(|| ErrorData::internal_error("the call was not finished", None))
    }
}
