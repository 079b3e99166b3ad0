//! Chooses among the cluster's credentials, those in the environment and the machine's own identity, by the
//! same rules for every store.

use std::io;

use super::endpoint::Endpoint;
use super::errors::ErrorContext;
use crate::message::{Argument, Text, message};
use crate::source::configuration::Configuration;

/// What the cluster's configuration says about credentials. `C` is the form that a store's client takes.
pub(super) enum Configured<C> {
    Usable(C),
    /// They come from a source that only Hadoop's client can use. The text names it.
    Unusable(Text),
    /// They may come from such a source. If they don't, Hadoop's client uses the machine's identity.
    PerhapsUnusable(Text),
    /// There are none, or the configuration asks for the machine's identity.
    Nothing,
}

impl<C> Configured<C> {
    /// For a setting that names a Java class which supplies tokens.
    pub fn java_class(setting: &str) -> Self {
        Self::Unusable(message!(objects_java_class, setting = Argument::Code(setting.into())))
    }

    /// For a setting that selects a way to sign in which the library lacks.
    pub fn other_method(setting: &str) -> Self {
        Self::Unusable(message!(objects_other_method, setting = Argument::Code(setting.into())))
    }

    /// Returns the credentials to use, or `None` for the machine's identity. `cloud_suffixes` are the ends
    /// of the cloud's own host names.
    pub fn choose(
        self,
        from_environment: Option<C>,
        endpoint: &Endpoint,
        cloud_suffixes: &[&str],
        errors: &mut ErrorContext,
    ) -> io::Result<Option<C>> {
        // The cluster's credentials are meant for the cluster's endpoint, so they are not sent to one that
        // the environment names.
        let configured = if endpoint.is_from_environment { Self::Nothing } else { self };
        // The machine's identity can open much more than logs, so its tokens go only to the cloud itself.
        let may_use_identity = endpoint.is_within(cloud_suffixes);
        match (configured, from_environment) {
            (Self::Usable(credentials), _) | (_, Some(credentials)) => Ok(Some(credentials)),
            (Self::Nothing, None) if may_use_identity => Ok(None),
            (Self::Nothing, None) => Err(errors.no_credentials()),
            (Self::PerhapsUnusable(source), None) => {
                errors.mention_unusable(source);
                if may_use_identity { Ok(None) } else { Err(errors.no_credentials()) }
            }
            (Self::Unusable(source), None) => Err(errors.unusable(source)),
        }
    }
}

/// Names Hadoop's credential provider, if one is configured. It can hold any secret that the XML files lack.
pub(super) fn credential_provider(configuration: &Configuration) -> Option<Text> {
    const SETTING: &str = "hadoop.security.credential.provider.path";
    configuration.get(SETTING).map(|_| credential_provider_in(SETTING))
}

pub(super) fn credential_provider_in(setting: &str) -> Text {
    message!(objects_credential_provider, setting = Argument::Code(setting.into()))
}
