//! Calls the ResourceManager's REST API. With high availability, it first finds the active ResourceManager.

use std::sync::Arc;

use reqwest::Url;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::fetched::{Gap, gap, joined};
use super::replies::{AppInfo, AttemptInfo, ContainerInfo, NodeInfo, OneOrMany};
use super::web::{
    ErrorClass, RETRY_PAUSES, RequestError, WebClient, below, is_tls, not_yarn_json, with_retries,
};
use crate::ids::{ApplicationId, without_port};
use crate::message::{Argument, Text, list, message};
use crate::source::configuration::Configuration;
use crate::source::reason::{Impact, reason_text};
use crate::source::store::Stores;

/// The port on which a federation's Router takes the calls of the `yarn` command, unless it is configured.
const ROUTER_RPC_PORT: &str = ":8050";

/// The configured ResourceManagers, and a federation's Router, which has the same API.
pub(super) struct Managers {
    web: Arc<WebClient>,
    addresses: Vec<String>,
    router: Option<String>,
}

pub(super) struct ResourceManager {
    pub web: Arc<WebClient>,
    /// The root of the API, which ends in `/ws/v1/cluster`.
    url: Url,
}

/// A ResourceManager with its report on an application, or why there is no report.
pub(super) type Answer = Result<(ResourceManager, AppInfo), Gap>;

/// Returns the `host:port` of each ResourceManager's web interface.
fn addresses(configuration: &Configuration) -> Vec<String> {
    let (key, port) =
        if is_tls(configuration) { ("webapp.https.address", 8090) } else { ("webapp.address", 8088) };
    let address = |id: &str| {
        let get = |key: &str| {
            configuration
                .get(&format!("yarn.resourcemanager.{key}{id}"))
                .filter(|it| !it.starts_with("0.0.0.0"))
        };
        // A gateway machine may have only the RPC address configured, since that is all that the `yarn`
        // command needs.
        let host = get("hostname").or_else(|| get("address").map(|address| without_port(&address).into()));
        let web = configuration.get(&format!("yarn.resourcemanager.{key}{id}"));
        let configured_port = web.as_ref().and_then(|web| web.rsplit_once(':')?.1.parse().ok());
        let web = get(key).map(|web| if configured_port.is_some() { web } else { format!("{web}:{port}") });
        web.unwrap_or_else(|| {
            format!("{}:{}", host.as_deref().unwrap_or("localhost"), configured_port.unwrap_or(port))
        })
    };
    let ids = configuration.list("yarn.resourcemanager.ha.rm-ids");
    match configuration.is("yarn.resourcemanager.ha.enabled", "true") && !ids.is_empty() {
        true => ids.iter().map(|id| address(&format!(".{id}"))).collect(),
        false => vec![address("")],
    }
}

/// Returns the `host:port` of the Router's web interface, if the cluster may be a federation. Its clients
/// need no more than the Router's RPC address in the place of the ResourceManager's.
fn router_address(configuration: &Configuration) -> Option<String> {
    let (key, port) =
        if is_tls(configuration) { ("webapp.https.address", "8091") } else { ("webapp.address", "8089") };
    let web = configuration.get(&format!("yarn.router.{key}"));
    let port = web.as_deref().and_then(|web| web.rsplit_once(':')).map_or(port, |(_, port)| port);
    let is_federated = configuration.is("yarn.federation.enabled", "true");
    // Hortonworks gives a ResourceManager the Router's port, but also configures its web address.
    let has_manager = configuration.get(&format!("yarn.resourcemanager.{key}")).is_some();
    let rpc = configuration.get("yarn.resourcemanager.address");
    let rpc = rpc.filter(|rpc| is_federated || (rpc.ends_with(ROUTER_RPC_PORT) && !has_manager));
    let named = [web.clone(), configuration.get("yarn.router.clientrm.address"), rpc];
    let address = named.into_iter().flatten().find(|address| !address.starts_with("0.0.0.0"))?;
    Some(format!("{}:{port}", without_port(&address)))
}

fn no_report(reason: Text, impact: Impact) -> Gap {
    gap(message!(cluster_report), reason, impact)
}

impl Managers {
    pub fn new(stores: &Stores) -> Result<Self, Gap> {
        let unconfigured = |reason| {
            no_report(message!(cluster_unconfigured, reason = Argument::Quote(reason)), Impact::NothingLost)
        };
        let configuration = stores.configuration().map_err(|error| unconfigured(error.to_string()))?;
        configuration.why_missing().map_or(Ok(()), |reason| Err(unconfigured(reason)))?;
        let addresses = addresses(configuration);
        match WebClient::new(configuration) {
            Ok(web) => Ok(Self { web: Arc::new(web), addresses, router: router_address(configuration) }),
            Err(error) => {
                let hosts = list(addresses.into_iter().map(Argument::Host));
                let reason = message!(cluster_cannot_ask, hosts = hosts, reason = reason_text(&error));
                Err(no_report(reason, Impact::NothingLost))
            }
        }
    }

    /// Finds the active ResourceManager. If none answers, the error has each one's reason. The Router is asked
    /// last, because it relays only a part of the API.
    ///
    /// A standby's redirect is not followed. The next configured address is tried instead, so that no server
    /// outside the configuration is contacted.
    pub fn find_active(&self, id: ApplicationId) -> Answer {
        let addresses: Vec<_> = self.addresses.iter().chain(&self.router).collect();
        let mut failures: Vec<Option<RequestError>> = vec![None; addresses.len()];
        let is_worth_trying = |failure: &Option<RequestError>| {
            failure
                .as_ref()
                .is_none_or(|it| matches!(it.kind, ErrorClass::Transient | ErrorClass::Redirected))
        };
        for pause in [Default::default()].iter().chain(&RETRY_PAUSES) {
            if !failures.iter().any(is_worth_trying) {
                break;
            }
            std::thread::sleep(*pause);
            for (address, failure) in
                addresses.iter().zip(&mut failures).filter(|(_, it)| is_worth_trying(it))
            {
                match self.ask(address, id) {
                    Ok((manager, Some(application))) => return Ok((manager, application)),
                    Ok((manager, None)) => return self.ask_router(&manager, id),
                    Err(error) => *failure = Some(error),
                }
            }
        }
        let is_unreached = failures.iter().flatten().all(|failure| failure.kind != ErrorClass::Permanent);
        let reasons = addresses.into_iter().zip(failures.into_iter().flatten()).map(|(address, failure)| {
            message!(cluster_host_and_reason, host = Argument::Host(address.clone()), reason = failure.reason)
        });
        let advice = is_unreached.then(|| message!(cluster_check_manager));
        let reasons = joined(reasons.chain(advice));
        Err(no_report(message!(cluster_no_manager_answered, reasons = reasons), Impact::NothingLost))
    }

    /// An application that `manager` doesn't know may be on another of a federation's clusters.
    fn ask_router(&self, manager: &ResourceManager, id: ApplicationId) -> Answer {
        let router = self.router.as_ref().filter(|router| *router != manager.url.authority());
        match router.map(|router| self.ask(router, id)) {
            Some(Ok((router, Some(application)))) => Ok((router, application)),
            _ => Err(no_report(message!(cluster_forgotten, host = manager.host()), Impact::Forgotten(id))),
        }
    }

    fn ask(
        &self,
        address: &str,
        id: ApplicationId,
    ) -> Result<(ResourceManager, Option<AppInfo>), RequestError> {
        let url = below(&self.web.server(address)?, &["ws", "v1", "cluster"]);
        let manager = ResourceManager { web: self.web.clone(), url };
        match self.web.json::<AppReply>(&manager.url_of(id)) {
            Ok(reply) => Ok((manager, reply.app)),
            Err(RequestError { kind: ErrorClass::NotFound, .. }) => Ok((manager, None)),
            Err(other) => Err(other),
        }
    }
}

impl ResourceManager {
    /// Its `host:port`, for a message.
    pub fn host(&self) -> Argument {
        Argument::Host(self.url.authority().into())
    }

    fn url_of(&self, id: ApplicationId) -> Url {
        below(&self.url, &["apps", &id.to_string()])
    }

    pub fn application(&self, id: ApplicationId) -> Result<Option<AppInfo>, RequestError> {
        Ok(with_retries(|| self.web.json::<AppReply>(&self.url_of(id)))?.app)
    }

    /// Lists the application's attempts, the earliest first.
    pub fn attempts(&self, id: ApplicationId) -> Result<Vec<AttemptInfo>, RequestError> {
        let mut attempts: Vec<AttemptInfo> =
            self.list(&["apps", &id.to_string(), "appattempts"], "appAttempt")?;
        attempts.sort_by_key(|attempt| attempt.id);
        Ok(attempts)
    }

    /// Lists an attempt's containers. YARN returns only those that are alive.
    pub fn containers(
        &self,
        id: ApplicationId,
        attempt: &AttemptInfo,
    ) -> Result<Vec<ContainerInfo>, RequestError> {
        let attempt = format!("{}_{:06}", id.to_string().replace("application", "appattempt"), attempt.id);
        self.list(&["apps", &id.to_string(), "appattempts", &attempt, "containers"], "container")
    }

    pub fn nodes(&self) -> Result<Vec<NodeInfo>, RequestError> {
        self.list(&["nodes"], "node")
    }

    pub fn scheduler(&self) -> Result<serde_json::Value, RequestError> {
        self.get(&["scheduler"])
    }

    /// Fetches a list. Most lists come as `{"nodes": {"node": […]}}`, some without the outer object, and an
    /// empty one as null.
    fn list<T: DeserializeOwned>(&self, path: &[&str], item: &str) -> Result<Vec<T>, RequestError> {
        let mut reply: serde_json::Value = self.get(path)?;
        let pointer = if reply.get(item).is_some() { format!("/{item}") } else { format!("/{item}s/{item}") };
        let items = reply.pointer_mut(&pointer).map(serde_json::Value::take).unwrap_or_default();
        let items = serde_json::from_value::<OneOrMany<T>>(items).map(OneOrMany::into_vec);
        items.map_err(|error| ErrorClass::Permanent.because(not_yarn_json(&error)))
    }

    fn get<T: DeserializeOwned>(&self, path: &[&str]) -> Result<T, RequestError> {
        with_retries(|| self.web.json(&below(&self.url, path)))
    }
}

#[derive(Deserialize)]
struct AppReply {
    // This makes the key required. Otherwise any other server's JSON would be read as an unknown application.
    #[serde(deserialize_with = "Option::deserialize")]
    app: Option<AppInfo>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_completed_as_hadoop_does() {
        let ha = "ha.enabled=true ha.rm-ids=a,b";
        for (settings, expected) in [
            ("", "localhost:8088"),
            ("hostname=one", "one:8088"),
            ("address=one:8032 webapp.address=0.0.0.0:8188", "one:8188"),
            ("hostname=one webapp.address=two", "two:8088"),
            ("hostname=one webapp.address=one:8188 /yarn.http.policy=HTTPS_ONLY", "one:8090"),
            (&format!("{ha} hostname=one hostname.a=two webapp.address.b=three:1"), "two:8088 three:1"),
            ("ha.rm-ids=a,b hostname=one hostname.a=two", "one:8088"),
        ] {
            let property = |(name, value): (&str, &str)| {
                let name = name.strip_prefix('/').map_or(format!("yarn.resourcemanager.{name}"), Into::into);
                format!("<property name='{name}' value='{value}'/>")
            };
            let properties: String =
                settings.split(' ').filter_map(|it| it.split_once('=')).map(property).collect();
            let folder = tempfile::tempdir().unwrap();
            std::fs::write(
                folder.path().join("yarn-site.xml"),
                format!("<configuration>{properties}</configuration>"),
            )
            .unwrap();
            assert_eq!(addresses(&Configuration::from_folder(folder.path()).unwrap()).join(" "), expected);
        }
    }
}
