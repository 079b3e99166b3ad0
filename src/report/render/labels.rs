//! How times, and the values that JSON gives as codes, are shown to people.

use jiff::civil::DateTime;
use serde::de::DeserializeOwned;

use crate::message::{Text, message};
use crate::report::{TimeUnit, TrendKind};
use crate::verdict::{Category, Owner};

/// The date, or an empty text if there is no time.
pub(super) fn day(time: Option<DateTime>) -> String {
    time.map(|time| time.date().to_string()).unwrap_or_default()
}

pub(super) fn minute(time: DateTime) -> String {
    time.strftime("%Y-%m-%d %H:%M").to_string()
}

/// The value that a [`Count`](crate::report::Count) names by its code in JSON.
pub(super) fn from_code<T: DeserializeOwned>(code: &str) -> Option<T> {
    serde_json::from_value(code.into()).ok()
}

pub(super) fn time_unit(unit: TimeUnit) -> Text {
    match unit {
        TimeUnit::Hour => message!(report_unit_hour),
        TimeUnit::Day => message!(report_unit_day),
        TimeUnit::Week => message!(report_unit_week),
        TimeUnit::Month => message!(report_unit_month),
        TimeUnit::Year => message!(report_unit_year),
    }
}

pub(super) fn trend_kind(kind: TrendKind) -> Text {
    match kind {
        TrendKind::New => message!(report_trend_new),
        TrendKind::Spiking => message!(report_trend_spiking),
    }
}

pub(super) fn owner(owner: Option<Owner>) -> Text {
    match owner {
        Some(Owner::User) => message!(report_owner_user),
        Some(Owner::Platform) => message!(report_owner_platform),
        None => message!(report_owner_unknown),
    }
}

pub(super) fn category(category: Category) -> Text {
    match category {
        Category::Memory => message!(report_category_memory),
        Category::Classpath => message!(report_category_classpath),
        Category::Auth => message!(report_category_auth),
        Category::Permission => message!(report_category_permission),
        Category::Resources => message!(report_category_resources),
        Category::Config => message!(report_category_config),
        Category::Network => message!(report_category_network),
        Category::Storage => message!(report_category_storage),
        Category::Node => message!(report_category_node),
        Category::State => message!(report_category_state),
        Category::Query => message!(report_category_query),
        Category::Data => message!(report_category_data),
        Category::UserCode => message!(report_category_user_code),
        Category::External => message!(report_category_external),
        Category::Crash => message!(report_category_crash),
        Category::Killed => message!(report_category_killed),
    }
}
