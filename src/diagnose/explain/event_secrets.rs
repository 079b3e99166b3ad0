//! Collects the secrets in an application's events, so that the verdict can also mask them where they are
//! repeated without a key or another marker.

use crate::diagnose::collect::{Application, Classification};
use crate::privacy::secrets::KnownSecrets;

pub fn collect(application: &Application) -> KnownSecrets {
    let mut known = KnownSecrets::default();
    for event in application.events() {
        let is_significant = !matches!(event.classification, Classification::Nothing);
        event.group.first.collect_secrets(&mut known, is_significant);
        if !std::ptr::eq(event.occurrence, &event.group.first) {
            event.occurrence.collect_secrets(&mut known, is_significant);
        }
    }
    known
}
