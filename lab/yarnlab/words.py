"""Lists the words of the products' own messages and configuration keys, and writes them to data/stock-words.txt."""

import argparse
import lzma
import re
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from zipfile import ZipFile

from . import LAB, errors, keys, read_toml

# A word counts if the messages of this many products have it. What only one says is often an example's name.
MIN_PRODUCTS = 2
WORD = re.compile(r"(?<![\w./%$@-])[A-Za-z][A-Za-z0-9]*(?:'[a-z]+)?(?![\w/@(]|\.\w)")
CAMEL_CASE = re.compile("[a-z][A-Z]")
MESSAGES = re.compile(r"(?i).*(message|resource|error)[^/]*\.(properties|json)")
TRANSLATION = re.compile(r"_(?!en)[a-z]{2}(_[A-Z]{2})?\.\w+$")
CONDITION = re.compile(r' +"([A-Z_]+)" : \{')
PACKAGE = re.compile("(?<=/)[a-z][a-z0-9]+(?=/)")
KEY_PART = re.compile("[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, default=Path.home() / ".cache/yarndiag-lab", help="where the jars go")
    work = parser.parse_args().work.resolve()
    chosen = read_toml(LAB / "conf/words.toml")
    counts = Counter(word for jars in products(work) for word in {word for jar in jars for word in words(jar)})
    found = {word for word, count in counts.items() if count >= MIN_PRODUCTS}
    more, less = ({word for text in chosen[name].values() for word in text.split()} for name in ("more", "less"))
    stock = sorted((found | key_words() | condition_words(work) | more) - less)
    lines = textwrap.fill(" ".join(stock), 110, break_on_hyphens=False)
    (errors.DATA / "stock-words.txt").write_text(f"# Written by lab/words.\n{lines}\n", encoding="utf-8")
    print(f"stock-words.txt: {len(stock)} words", flush=True)


def products(work: Path) -> Iterator[Iterable[Path]]:
    """The archives of each product. Each module of the JDK, and each jar of conf/errors.toml, counts as one."""
    engines = read_toml(LAB / "conf/keys.toml")
    for name in errors.newest(engines):
        yield keys.jars(work / "keys" / name, engines[name])
    yield from ([archive] for archive in [*errors.jdk_modules(), *errors.libraries(work)])


def words(archive: Path) -> Iterator[str]:
    """Those of its sentences, and the names of its packages."""
    with ZipFile(archive) as entries:
        yield from (word for name in entries.namelist() for word in PACKAGE.findall(name))
    for text in texts(archive):
        if text.count(" ") >= 2:
            yield from (word.lower() for word in WORD.findall(text) if not CAMEL_CASE.search(word))


def texts(path: Path) -> Iterator[str]:
    with ZipFile(path) as archive:
        for name in (name for name in archive.namelist() if not TRANSLATION.search(name)):
            if name.endswith(".class") and not keys.BUNDLED.search(name.removeprefix("classes/")):
                yield from keys.literals(archive.read(name))
            elif MESSAGES.fullmatch(name):
                yield from archive.read(name).decode(errors="replace").splitlines()


def condition_words(work: Path) -> set[str]:
    """The words in the names of Spark's error conditions, such as `UNRESOLVED_COLUMN.WITH_SUGGESTION`."""
    lines = (line for jar in (work / "keys").glob("spark-*/*.jar") for line in texts(jar))
    names = (found[1] for line in lines if (found := CONDITION.fullmatch(line)))
    return {word for name in names for word in name.lower().split("_") if word}


def key_words() -> set[str]:
    """The words that the keys in testdata/keys are made of."""
    lists = (lzma.decompress(path.read_bytes()).decode() for path in keys.LISTS.glob("*.xz"))
    return {part.lower() for text in lists for part in KEY_PART.findall(text)}
