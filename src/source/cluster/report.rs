//! YARN's report on one application. The ResourceManager sends it as JSON, and users also save that JSON to
//! files, so the format stage uses this type too.

use serde::Deserialize;

use crate::ids::ApplicationId;

/// The fields of Hadoop's `AppInfo` that a diagnosis uses. The aliases are the timeline server's names for
/// them.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ApplicationReport {
    #[serde(alias = "appId")]
    pub id: ApplicationId,
    #[serde(default)]
    name: String,
    #[serde(default, alias = "type")]
    application_type: String,
    #[serde(default)]
    pub user: String,
    #[serde(default)]
    pub queue: String,
    #[serde(default, alias = "appState")]
    pub state: String,
    #[serde(default, alias = "finalAppStatus")]
    final_status: String,
    /// Both times are in milliseconds since 1970, and 0 if they are not known.
    started_time: Option<u64>,
    #[serde(default)]
    finished_time: u64,
    #[serde(alias = "diagnosticsInfo")]
    diagnostics: Option<String>,
    #[serde(rename = "amRPCAddress")]
    master_address: Option<String>,
    /// Only the Hadoop releases that can send `master_address` send this, so it shows whether a missing
    /// address means anything.
    master_node_id: Option<String>,
}

impl ApplicationReport {
    /// Whether the caller may not view the application. The ResourceManager then still gives its state and
    /// diagnostics, but 0 for its times, and nothing about its containers or the upload of its logs.
    pub fn is_restricted(&self) -> bool {
        self.started_time == Some(0)
    }

    /// Writes the report as `yarn application -status` prints it, with `extra_lines` before the diagnostics.
    pub fn to_status_text(&self, extra_lines: &[String]) -> String {
        let Self {
            id,
            name,
            application_type,
            user,
            queue,
            state,
            final_status,
            started_time,
            finished_time,
            ..
        } = self;
        let started_time = started_time.unwrap_or(0);
        // The ResourceManager leaves out the address of a master that registered without a port.
        let port = match &self.master_address {
            Some(address) => address.rsplit(':').next().unwrap_or_default(),
            None if self.master_node_id.is_some() => "-1",
            None => "N/A",
        };
        format!(
            "Application Report : \n\tApplication-Id : {id}\n\tApplication-Name : {name}\n\
             \tApplication-Type : {application_type}\n\tUser : {user}\n\tQueue : {queue}\n\tStart-Time : {started_time}\n\
             \tFinish-Time : {finished_time}\n\tState : {state}\n\
             \tFinal-State : {final_status}\n\tRPC Port : {port}\n{}\tDiagnostics : {}\n",
            extra_lines.iter().map(|line| format!("\t{line}\n")).collect::<String>(),
            self.diagnostics.as_deref().unwrap_or_default()
        )
    }
}
