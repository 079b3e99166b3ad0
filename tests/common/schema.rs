//! Checks documents against a JSON Schema.

use serde_json::Value;

pub struct Schema(boon::Schemas, boon::SchemaIndex);

impl Schema {
    pub fn new(source: &str) -> Self {
        let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
        compiler.add_resource("urn:schema", source.parse().unwrap()).unwrap();
        let index = compiler.compile("urn:schema", &mut schemas).unwrap();
        Self(schemas, index)
    }

    /// The error says where the document doesn't fit.
    pub fn check(&self, document: &Value) -> Result<(), String> {
        self.0.validate(document, self.1).map_err(|error| format!("{error:#}"))
    }
}
