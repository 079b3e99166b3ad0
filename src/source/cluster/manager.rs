//! The ResourceManager's REST API, at whichever of them is active.

use reqwest::Url;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::replies::{Application, Attempt, Container, Many, Node};
use super::web::{Failure, Kind, PAUSES, Web, below, is_tls, retried};
use crate::ids::{ApplicationId, without_port};
use crate::source::configuration::Configuration;

pub(super) struct Manager<'a> {
    web: &'a Web,
    /// Ends in `/ws/v1/cluster`.
    url: Url,
}

/// Each ResourceManager's `host:port` for the web.
pub(super) fn addresses(configuration: &Configuration) -> Vec<String> {
    let (key, port) =
        if is_tls(configuration) { ("webapp.https.address", 8090) } else { ("webapp.address", 8088) };
    let address = |id: &str| {
        let get = |key: &str| {
            configuration
                .get(&format!("yarn.resourcemanager.{key}{id}"))
                .filter(|it| !it.starts_with("0.0.0.0"))
        };
        // A gateway may know only the address for calls, which is all that `yarn` needs.
        let host = get("hostname").or_else(|| get("address").map(|address| without_port(&address).into()));
        let web = configuration.get(&format!("yarn.resourcemanager.{key}{id}"));
        let own_port = web.as_ref().and_then(|web| web.rsplit_once(':')?.1.parse().ok());
        let web = get(key).map(|web| if own_port.is_some() { web } else { format!("{web}:{port}") });
        web.unwrap_or_else(|| {
            format!("{}:{}", host.as_deref().unwrap_or("localhost"), own_port.unwrap_or(port))
        })
    };
    let ids = configuration.list("yarn.resourcemanager.ha.rm-ids");
    match configuration.is("yarn.resourcemanager.ha.enabled", "true") && !ids.is_empty() {
        true => ids.iter().map(|id| address(&format!(".{id}"))).collect(),
        false => vec![address("")],
    }
}

impl<'a> Manager<'a> {
    /// The active one, and its report if it knows the application. A standby's redirect only leads to the
    /// next address: one that the configuration doesn't name is not asked.
    pub fn ask(
        web: &'a Web,
        addresses: &[String],
        id: ApplicationId,
    ) -> Result<(Self, Option<Application>), String> {
        let mut failures: Vec<Option<Failure>> = addresses.iter().map(|_| None).collect();
        let may_pass = |failure: &Option<Failure>| failure.as_ref().is_none_or(|it| it.kind == Kind::Passing);
        for pause in [Default::default()].iter().chain(&PAUSES) {
            if !failures.iter().any(may_pass) {
                break;
            }
            std::thread::sleep(*pause);
            for (address, failure) in addresses.iter().zip(&mut failures).filter(|(_, it)| may_pass(it)) {
                let server = match web.server(address) {
                    Ok(server) => server,
                    Err(wrong) => {
                        *failure = Some(wrong);
                        continue;
                    }
                };
                let manager = Self { web, url: below(&server, &["ws", "v1", "cluster"]) };
                match web.json::<Reply>(&manager.url_of(id)) {
                    Ok(reply) => return Ok((manager, reply.app)),
                    Err(Failure { kind: Kind::Unknown, .. }) => return Ok((manager, None)),
                    Err(other) => *failure = Some(other),
                }
            }
        }
        let is_unreached = failures.iter().flatten().all(|failure| failure.kind != Kind::Lasting);
        let each =
            addresses.iter().zip(failures.iter().flatten()).map(|(address, why)| format!("{address}: {why}"));
        let advice =
            is_unreached.then(|| "check that one is active, and its address in yarn-site.xml".into());
        Err(each.chain(advice).collect::<Vec<_>>().join("; "))
    }

    pub fn address(&self) -> &str {
        self.url.authority()
    }

    fn url_of(&self, id: ApplicationId) -> Url {
        below(&self.url, &["apps", &id.to_string()])
    }

    pub fn application(&self, id: ApplicationId) -> Result<Option<Application>, Failure> {
        Ok(retried(|| self.web.json::<Reply>(&self.url_of(id)))?.app)
    }

    /// The earliest first.
    pub fn attempts(&self, id: ApplicationId) -> Result<Vec<Attempt>, Failure> {
        let mut attempts: Vec<Attempt> =
            self.list(&["apps", &id.to_string(), "appattempts"], "appAttempt")?;
        attempts.sort_by_key(|attempt| attempt.id);
        Ok(attempts)
    }

    /// Only those that are alive.
    pub fn containers(&self, id: ApplicationId, attempt: &Attempt) -> Result<Vec<Container>, Failure> {
        let attempt = format!("{}_{:06}", id.to_string().replace("application", "appattempt"), attempt.id);
        self.list(&["apps", &id.to_string(), "appattempts", &attempt, "containers"], "container")
    }

    pub fn nodes(&self) -> Result<Vec<Node>, Failure> {
        self.list(&["nodes"], "node")
    }

    pub fn scheduler(&self) -> Result<serde_json::Value, Failure> {
        self.get(&["scheduler"])
    }

    /// Most lists come as `{"nodes": {"node": […]}}`, some without the outer object, and an empty one as null.
    fn list<T: DeserializeOwned>(&self, path: &[&str], item: &str) -> Result<Vec<T>, Failure> {
        let mut reply: serde_json::Value = self.get(path)?;
        let pointer = if reply.get(item).is_some() { format!("/{item}") } else { format!("/{item}s/{item}") };
        let items = reply.pointer_mut(&pointer).map(serde_json::Value::take).unwrap_or_default();
        let items = serde_json::from_value::<Many<T>>(items).map(Many::into_vec);
        items.map_err(|error| Kind::Lasting.because(format!("its reply is not YARN's JSON ({error})")))
    }

    fn get<T: DeserializeOwned>(&self, path: &[&str]) -> Result<T, Failure> {
        retried(|| self.web.json(&below(&self.url, path)))
    }
}

#[derive(Deserialize)]
struct Reply {
    // Without this, any other server's JSON would pass for an application that is unknown.
    #[serde(deserialize_with = "Option::deserialize")]
    app: Option<Application>,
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
            assert_eq!(addresses(&Configuration::of(folder.path()).unwrap()).join(" "), expected);
        }
    }
}
