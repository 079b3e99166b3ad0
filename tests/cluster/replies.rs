//! Tests for a ResourceManager that is on standby, redirects, refuses, or sends broken replies.

use yarndiag::verdict::Outcome;

use super::gateway::{APP, Gateway, HEAP, ID, manager, report};
use super::server::{Server, cut, ok, reply};
use crate::common::log;

fn killed() -> serde_json::Value {
    report("KILLED", "NOT_START", "Application killed by user.")
}

fn active() -> Server {
    manager(vec![(ID, killed()), ("appattempts", serde_json::json!({"appAttempts": null}))])
}

#[test]
fn a_standby_of_any_version_leads_to_the_next_manager() {
    let active = active();
    let url = format!("http://{}{APP}", active.address);
    for standby in [
        reply(307, &format!("Location: {url}"), "This is standby RM."),
        reply(
            200,
            &format!("Refresh: 3; url={url}"),
            "This is standby RM. Redirecting to the current active RM",
        ),
        reply(307, "Refresh: 1;url=/", "Can not find any active RM. Will retry in next 1 seconds."),
        reply(200, "", "There is no active RM right now."),
        reply(503, "", ""),
        Vec::new(),
    ] {
        let standby = Server::new(move |_, _| standby.clone());
        let verdict = Gateway::new(&[&standby, &active]).verdict();
        assert_eq!((verdict.outcome, verdict.warnings), (Outcome::Killed, vec![]));
        assert_eq!(standby.requests().len(), 1);
    }
}

#[test]
fn neither_a_redirect_nor_a_proxy_gets_a_request_outside_the_cluster() {
    let stranger = active();
    let redirect = reply(307, &format!("Location: http://{}{APP}", stranger.address), "");
    let standby = Server::new(move |_, _| redirect.clone());
    let mut gateway = Gateway::new(&[&standby]);
    gateway.variables =
        ["http_proxy", "ALL_PROXY"].map(|name| (name, format!("http://{}", stranger.address))).into();
    let refusal = gateway.refusal();
    assert!(
        refusal.contains(&format!("{}: it redirects to http://{}", standby.address, stranger.address)),
        "{refusal}"
    );
    assert_eq!((standby.requests().len(), stranger.requests().len()), (3, 0));
}

#[test]
fn an_empty_or_cut_reply_is_asked_for_again() {
    for bad in [ok(""), cut(ok(killed()), 20), ok(&killed().to_string()[..40])] {
        let manager = Server::new(move |path, before| match (path, before) {
            (_, 0) => bad.clone(),
            (APP, _) => ok(killed()),
            _ => ok(r#"{"appAttempts": {}}"#),
        });
        let verdict = Gateway::new(&[&manager]).verdict();
        assert_eq!((verdict.outcome, verdict.warnings), (Outcome::Killed, vec![]));
    }
}

#[test]
fn a_failure_names_the_address_and_leaves_the_logs_to_be_read() {
    let denial = r#"{"RemoteException":{"message":"analyst may not view it\u001b[2J\n\tat Stack.trace"}}"#;
    for (bad, reason, tries) in [
        (cut(ok(killed()), 20), "its reply is cut off", 3),
        (ok("<html>Welcome</html>"), "its reply is not YARN's JSON", 1),
        (ok("{}"), "its reply is not YARN's JSON", 1),
        (reply(404, "", "<html>No such page</html>"), "it answers 404", 1),
        (reply(403, "", denial), "it answers 403 Forbidden (analyst may not view it", 1),
    ] {
        let manager = Server::new(move |_, _| bad.clone());
        let gateway = Gateway::new(&[&manager]);
        let (refusal, expected) = (gateway.refusal(), format!("{}: {reason}", manager.address));
        assert!(refusal.contains(&expected) && !refusal.contains(['\x1b', '\t']), "{refusal}");
        assert_eq!(manager.requests().len(), tries);

        let verdict = gateway.with_logs("etl/logs", &[log(1, 1, "stderr", HEAP)]).verdict();
        assert!(verdict.root_cause.is_some() && verdict.warnings[0].contains(&expected));
    }
}
