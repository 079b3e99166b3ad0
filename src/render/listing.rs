//! Prints the listing of containers for `yarndiag ls`.

use anstyle::Style;

use super::terminal::Page;
use crate::privacy::Masked;
use crate::text::words::{size, word};
use crate::verdict::Container;

/// Returns each container on a line, with a table of its logs below it.
pub fn containers(containers: &Masked<Vec<Container>>, width: usize) -> String {
    let mut page = Page::new(width);
    for container in containers.iter() {
        let id = container.container.clone().unwrap_or("(no container)".into());
        let heading = [Some(id), container.role.map(word), container.node.clone()];
        page.line(Style::new().bold(), &heading.into_iter().flatten().collect::<Vec<_>>().join("  "));
        let rows = container.logs.iter().map(|log| {
            vec![format!("{:>9}", size(log.bytes)), log.log_type.clone().unwrap_or("(text)".into())]
        });
        page.table("", &[], rows.collect());
    }
    page.text
}
