"""YAML 1.2, in which `no` is Norwegian, `5e-4` is a number and a repeated key is an error.

The limits are kept while the text is parsed, since a few aliases can stand for gigabytes.
"""

import json
import re
from pathlib import Path
from typing import Any, NamedTuple

from ruamel.yaml import YAML, AliasEvent, MappingNode, Node, SafeConstructor, ScalarNode, YAMLError
from ruamel.yaml.composer import Composer

from stillhouse.errors import UserError

MAX_BYTES, MAX_VALUES, MAX_DEPTH, MAX_DIGITS = 1_000_000, 20_000, 20, 30
_TAG = "tag:yaml.org,2002:"
_TAGS = {_TAG + name for name in ("str", "int", "float", "bool", "null", "timestamp", "merge")}
_TAGS |= {_TAG + "seq", _TAG + "map"}
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")


def read_yaml(path: Path) -> Any:
    """Gives only what JSON can hold: each key is text, and each alias a copy."""
    if path.stat().st_size > MAX_BYTES:
        raise UserError(f"{path}: a config may have {MAX_BYTES:,} bytes. Is this a data file?")
    reader = YAML(typ="safe", pure=True)
    reader.Composer, reader.Constructor = _LimitedComposer, _Constructor
    try:
        with path.open("rb") as file:
            return json.loads(json.dumps(reader.load(file)))
    except _Refusal as refusal:
        message, mark = refusal.args
        raise UserError(f"{path}, line {mark.line + 1}: {message}") from None
    # The last three come from an escape beyond Unicode, and from an unknown `%YAML` version.
    except (YAMLError, ValueError, OverflowError, AssertionError) as error:
        raise UserError(
            f"{path} is not valid YAML in UTF-8, with spaces and not tabs or no-break spaces:\n"
            f"{error}"
        ) from None


class _Refusal(Exception):
    """Its arguments are a message and a place in the file."""


class _Size(NamedTuple):
    values: int
    characters: int
    depth: int


class _LimitedComposer(Composer):
    def __init__(self, loader: Any = None) -> None:
        super().__init__(loader)
        self.warn_double_anchors = False
        self.sizes: dict[int, _Size] = {}  # of each finished node, with its aliases written out
        self.values = self.characters = self.level = 0

    def compose_node(self, parent: Node | None, index: Any) -> Node:
        event = self.parser.peek_event()
        self._check(_Size(0, 0, 1), event.start_mark)
        self.level += 1
        node = super().compose_node(parent, index)
        self.level -= 1
        if isinstance(event, AliasEvent):
            if id(node) not in self.sizes:
                raise _Refusal(f"`*{event.anchor}` is inside what it stands for.", event.start_mark)
            added = self.sizes[id(node)]
        else:
            _check_node(node)
            self.sizes[id(node)] = size = self._measure(node)
            added = size if isinstance(node, ScalarNode) else _Size(1, 0, size.depth)
        self.values += added.values
        self.characters += added.characters
        self._check(added, event.start_mark)
        return node

    def _measure(self, node: Node) -> _Size:
        if isinstance(node, ScalarNode):
            return _Size(1, len(node.value), 1)
        mapping = isinstance(node, MappingNode)
        children = [each for pair in node.value for each in pair] if mapping else node.value
        sizes = [self.sizes[id(child)] for child in children]
        depths = [size.depth for size in sizes]
        if mapping:  # `model.layers: 1` is nested like `model: {layers: 1}`
            depths += [key.value.count(".") + self.sizes[id(v)].depth for key, v in node.value]
        values, characters = sum(s.values for s in sizes), sum(s.characters for s in sizes)
        return _Size(1 + values, characters, 1 + max(depths, default=0))

    def _check(self, size: _Size, mark: Any) -> None:
        if self.level + size.depth > MAX_DEPTH:
            raise _Refusal(f"a config may be nested {MAX_DEPTH} levels deep.", mark)
        if self.values > MAX_VALUES or self.characters > MAX_BYTES:
            raise _Refusal(
                f"a config may have {MAX_VALUES:,} keys and values, and {MAX_BYTES:,} characters, "
                "with its aliases written out. Use `defaults` and `grid` for what repeats.",
                mark,
            )


def _check_node(node: Node) -> None:
    tag, mark = str(node.tag), node.start_mark
    if tag not in _TAGS:
        raise _Refusal(f"a config cannot use the tag `{tag.replace(_TAG, '!!')}`.", mark)
    if isinstance(node, MappingNode):
        for key, _ in node.value:
            if not isinstance(key, ScalarNode):
                raise _Refusal("a key must be a word, not a list or a group.", key.start_mark)
    elif isinstance(node, ScalarNode):
        if tag in (_TAG + "int", _TAG + "float") and len(node.value) > MAX_DIGITS:
            raise _Refusal(f"a number may have {MAX_DIGITS} digits. Put text in quotes.", mark)
        if _NOT_TEXT.search(node.value):
            raise _Refusal("a backslash escape here is no character. Use single quotes.", mark)


class _Constructor(SafeConstructor):
    def construct_document(self, node: Node) -> Any:
        # A folder keeps its spelling: as a number, 2027_01_04 would become 20270104.
        if isinstance(node, MappingNode):
            node.value = [(k, _as_text(v) if k.value == "output" else v) for k, v in node.value]
        return super().construct_document(node)

    def construct_object(self, node: Node, deep: bool = False) -> Any:
        try:
            return super().construct_object(node, deep)
        except (ValueError, LookupError):
            kind = str(node.tag).removeprefix(_TAG)
            raise _Refusal(
                f"this is no valid {kind}. Put text in quotes.", node.start_mark
            ) from None


_Constructor.add_constructor(_TAG + "timestamp", SafeConstructor.construct_yaml_str)


def _as_text(node: Node) -> Node:
    is_number = isinstance(node, ScalarNode) and str(node.tag) in (_TAG + "int", _TAG + "float")
    return ScalarNode(_TAG + "str", node.value, node.start_mark) if is_number else node
