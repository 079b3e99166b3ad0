//! Reads the output of Java's `ObjectOutputStream` as data, by the grammar in the Java Object
//! Serialization Specification. It builds no tree, and nothing is allocated by a stored length.

use std::io::{self, Read};
use std::rc::Rc;
use std::sync::Arc;

pub(super) const STREAM_START: [u8; 4] = [0xac, 0xed, 0, 5];
const FIRST_HANDLE: u64 = 0x7e_0000;
/// The limit on nesting. A real index is seven objects deep, and its classes have at most two ancestors.
const MAX_DEPTH: usize = 32;

/// These tags and flags are from Java's `ObjectStreamConstants`.
const NULL: u8 = 0x70;
const REFERENCE: u8 = 0x71;
const CLASS_DESCRIPTION: u8 = 0x72;
const OBJECT: u8 = 0x73;
const STRING: u8 = 0x74;
const ARRAY: u8 = 0x75;
const BLOCK: u8 = 0x77;
const END_OF_BLOCKS: u8 = 0x78;
const LONG_BLOCK: u8 = 0x7a;
const ENUM: u8 = 0x7e;
const HAS_WRITE_METHOD: u8 = 1;

#[derive(Clone)]
enum Value {
    Number(u64),
    Text(Arc<str>),
    Class(Rc<Class>),
    Other,
}

struct Class {
    name: Arc<str>,
    /// The type code and the name of each field.
    fields: Vec<(u8, Arc<str>)>,
    /// Whether the class has a `writeObject` method, which adds data after the fields.
    writes_more: bool,
    parent: Option<Rc<Class>>,
    ancestors: usize,
}

/// The values of those fields of an object that one class declares. Each ancestor has its own `Fields`.
pub(super) struct Fields<'a>(&'a Class, Vec<Value>);

impl Fields<'_> {
    pub fn class(&self) -> &str {
        &self.0.name
    }

    fn get(&self, name: &str) -> Option<&Value> {
        self.1.get(self.0.fields.iter().position(|(_, field)| **field == *name)?)
    }

    pub fn number(&self, name: &str) -> Option<u64> {
        if let Value::Number(number) = self.get(name)? { Some(*number) } else { None }
    }

    pub fn text(&self, name: &str) -> Option<Arc<str>> {
        if let Value::Text(text) = self.get(name)? { Some(text.clone()) } else { None }
    }
}

/// Calls `visit` for each object, the inner ones first. Returns `None` if the stream is malformed.
pub(super) fn read(stream: impl Read, visit: impl FnMut(Fields)) -> Option<()> {
    let mut parser = Parser { stream, visit, handles: Vec::new() };
    (parser.bytes()? == STREAM_START).then_some(())?;
    parser.next_value(0).map(drop)
}

struct Parser<R, V> {
    stream: R,
    visit: V,
    /// The earlier values, which a reference names by their index.
    handles: Vec<Value>,
}

impl<R: Read, V: FnMut(Fields)> Parser<R, V> {
    fn bytes<const N: usize>(&mut self) -> Option<[u8; N]> {
        let mut bytes = [0; N];
        self.stream.read_exact(&mut bytes).ok().map(|()| bytes)
    }

    fn number(&mut self, width: usize) -> Option<u64> {
        let mut bytes = [0; 8];
        self.stream.read_exact(&mut bytes[8 - width..]).ok().map(|()| u64::from_be_bytes(bytes))
    }

    fn text(&mut self) -> Option<Arc<str>> {
        let mut text = vec![0; self.number(2)? as usize];
        self.stream.read_exact(&mut text).ok()?;
        Some(cesu8::from_java_cesu8(&text).ok()?.into())
    }

    fn remembered(&mut self, value: Value) -> Value {
        self.handles.push(value.clone());
        value
    }

    fn next_value(&mut self, depth: usize) -> Option<Value> {
        let [tag] = self.bytes()?;
        self.value(tag, depth)
    }

    fn value(&mut self, tag: u8, depth: usize) -> Option<Value> {
        let depth = (depth < MAX_DEPTH).then_some(depth + 1)?;
        match tag {
            NULL => Some(Value::Other),
            REFERENCE => {
                let handle = self.number(4)?.checked_sub(FIRST_HANDLE)?;
                self.handles.get(handle as usize).cloned()
            }
            STRING => self.text().map(|text| self.remembered(Value::Text(text))),
            CLASS_DESCRIPTION => self.class(depth),
            OBJECT | ARRAY | ENUM => {
                let Value::Class(class) = self.next_value(depth)? else { return None };
                self.remembered(Value::Other);
                match tag {
                    OBJECT => self.fields(&class, depth)?,
                    ARRAY => self.elements(*class.name.as_bytes().get(1)?, depth)?,
                    _ => drop(self.next_value(depth)?),
                }
                Some(Value::Other)
            }
            _ => None,
        }
    }

    fn class(&mut self, depth: usize) -> Option<Value> {
        let (name, _version, handle) = (self.text()?, self.number(8)?, self.handles.len());
        self.remembered(Value::Other);
        let ([flags], mut fields) = (self.bytes()?, Vec::new());
        for _ in 0..self.number(2)? {
            let [kind] = self.bytes()?;
            fields.push((kind, self.text()?));
            if matches!(kind, b'L' | b'[') {
                self.next_value(depth)?;
            }
        }
        self.blocks(depth)?;
        let parent = if let Value::Class(parent) = self.next_value(depth)? { Some(parent) } else { None };
        let ancestors = parent.as_ref().map_or(0, |parent| parent.ancestors + 1);
        let class = Class { name, fields, writes_more: flags & HAS_WRITE_METHOD != 0, parent, ancestors };
        self.handles[handle] = Value::Class(Rc::new(class));
        (ancestors < MAX_DEPTH).then(|| self.handles[handle].clone())
    }

    fn fields(&mut self, class: &Class, depth: usize) -> Option<()> {
        if let Some(parent) = &class.parent {
            self.fields(parent, depth + 1)?;
        }
        let values = class.fields.iter().map(|&(kind, _)| self.field(kind, depth)).collect::<Option<_>>()?;
        if class.writes_more {
            self.blocks(depth)?;
        }
        (self.visit)(Fields(class, values));
        Some(())
    }

    fn elements(&mut self, kind: u8, depth: usize) -> Option<()> {
        (0..self.number(4)?).try_for_each(|_| self.field(kind, depth).map(drop))
    }

    fn field(&mut self, kind: u8, depth: usize) -> Option<Value> {
        let width = match kind {
            b'B' | b'Z' => 1,
            b'C' | b'S' => 2,
            b'F' | b'I' => 4,
            b'D' | b'J' => 8,
            _ => return self.next_value(depth),
        };
        self.number(width).map(Value::Number)
    }

    /// Reads what a `writeObject` method adds, such as the entries of a map or a list.
    fn blocks(&mut self, depth: usize) -> Option<()> {
        loop {
            let length = match self.bytes()? {
                [END_OF_BLOCKS] => return Some(()),
                [BLOCK] => self.number(1)?,
                [LONG_BLOCK] => self.number(4)?,
                [tag] => self.value(tag, depth).map(|_| 0)?,
            };
            io::copy(&mut self.stream.by_ref().take(length), &mut io::sink()).ok()?;
        }
    }
}
