"""kubectl is the oracle: the reader gives the values that it would send, or refuses as it does."""

import itertools
import json
import random

import pytest

from tests.support.kubectl_reader import read_with_kubectl
from webhook.yamlreader import YamlError, decode, read_documents

HEADER = "apiVersion: test.example/v1\nkind: Thing\nmetadata: {name: a}\n"
JSON = '{"apiVersion": "test.example/v1", "kind": "Thing", "metadata": {"name": "a"}, "spec": %s}'


def thing(body):
    return HEADER + body


TEXTS = {
    "bom": thing("spec: é\n").encode("utf-8-sig"),
    "bom-before-separator": ("---\n" + thing("spec: 1\n")).encode("utf-8-sig"),
    "bom-after-separator": thing("---\n\ufeff") + thing(""),
    "utf-16-le": ("\ufeff" + thing("spec: é😀\n")).encode("utf-16-le"),
    "utf-16-be": ("\ufeff" + thing("spec: é😀\n")).encode("utf-16-be"),
    "utf-16-without-bom": thing("").encode("utf-16-le"),
    "utf-32": thing("").encode("utf-32"),
    "latin-1": thing("# café\nspec: café\n").encode("latin-1"),
    "crlf": (thing("spec: |\n  a\n  b\n---\n") + thing("spec: 2\n")).replace("\n", "\r\n"),
    "cr": thing("spec: |\n  a\n  b\n").replace("\n", "\r"),
    "no-final-newline": thing("spec: |\n  a"),
    "block-scalars": thing("a: >\n  x\n  y\n\n  z\nb: |+\n  x\n\nc: |-\n  1\n"),
    "empty-documents": "---\n---\n# note\n---\nnull\n--- # note\n" + thing("---\n\n---"),
    "content-after-separator": "--- !!map\n" + thing(""),
    "four-dashes": thing("----\n") + thing(""),
    "separator-in-a-block": thing("spec: |\n  a\n  ---\n  b\n"),
    "document-end": thing("...\n---\n") + thing("spec: 1\n..."),
    "text-after-document-end": thing("...\nspec: 1\n"),
    "directive": "%YAML 1.1\n---\n" + thing(""),
    "anchors": thing("a: &a {x: [1, 2]}\nb: *a\nc: &c 1.0\nd: *c\n*c : e\n"),
    "anchor-redefined": thing("a: &a 1\nb: *a\nc: &a [&a 2]\nd: *a\n"),
    "anchor-on-a-key": thing("&k on: 1\nb: *k\n"),
    "anchor-contains-itself": thing("a: &a [*a]\n"),
    "anchor-in-another-document": thing("a: &a 1\n---\n") + thing("b: *a\n"),
    "merge": thing("a: &a {p: 1, q: 2}\nb: {<<: *a, q: 3}\n"),
    "merge-after-a-key": thing("a: &a {p: 1, q: 2}\nb: {q: 3, <<: *a}\n"),
    "merge-of-a-list": thing("a: &a {p: 1}\nb: &b {p: 2, q: 2}\nc: {<<: [*a, *b, {r: 3}]}\n"),
    "merge-of-an-aliased-list": thing("a: &a [{p: 1}]\nb: {<<: *a}\n"),
    "merge-of-a-scalar": thing("b: {<<: 1}\n"),
    "merge-key-quoted": thing("b: {'<<': {p: 1}, c: <<}\n"),
    "duplicate-key": thing("spec: {a: 1}\nspec: {b: 2}\n"),
    "keys": thing("spec: {1: a, 0x10: b, on: c, N: d, 1.50: e, 1e6: f, 2001-01-01: g, .inf: h}\n"),
    "null-key": thing("spec: {~: a}\n"),
    "list-key": thing("spec: {[a]: b}\n"),
    "tags": thing("spec: [!!str 1, !!int '2', !!float 3, !!bool 'y', !!null '', !x 4, ! 5]\n"),
    "binary-tag": thing("spec: !!binary aGk=\n"),
    "set-tag": thing("spec: !!set {a, b}\n"),
    "wrong-tag": thing("spec: !!int a\n"),
    "infinity": thing("spec: .inf\n"),
    "nan": thing("spec: .nan\n"),
    "escapes": thing('spec: "\\e\\x41\\u00e9\\U0001F600\\0\\N\\_"\n'),
    "escaped-apostrophe": thing(r"""spec: ["\'a\\'\\\'", 'b\', c\'d]  # \'"""),
    "tab-indent": thing("spec:\n\ta: 1\n"),
    "tab-after-colon": thing("spec:\t1\t# note\n"),
    "control-character": thing("spec: \x1b\n"),
    "colons-in-flow": thing("spec: [a:b, {c: http://d:80}]\n"),
    "question-mark-in-flow": thing("spec: [http://d/?a=b]\n"),
    "question-mark-after-flow": thing("a: ['?']\nb: http://d/?a=b\n"),
    "helm": thing("spec: {{ .Values.a }}\n"),
    "json": JSON % '[1.0, 1e3, 0.5, -0, "yes", null, true, 9223372036854775808]',
    "json-tabs": json.dumps(json.loads(JSON % '{"a": [1]}'), indent="\t"),
    "json-escapes": JSON % r'["\ud83d\ude00", "\ud83d", "\/", "\"\\"]',
    "json-long-key": JSON % json.dumps({"k" * 2000: 1}),
    "json-merge-key": JSON % '{"<<": {"a": 1}}',
    "json-stream": JSON % 1 + JSON % 2 + "\n" + JSON % 3,
    "json-with-bom": (JSON % 1).encode("utf-8-sig"),
    "json-then-yaml": JSON % 1 + "\n---\n" + thing(""),
    "json-stream-then-yaml": JSON % 1 + JSON % 2 + "\n---\n" + thing(""),
    "json-trailing-comma": JSON % "[1,]",
    "json-cut-short": (JSON % 1)[:-1],
    "flow-yaml": "{apiVersion: test.example/v1, kind: Thing, metadata: {name: a}, spec: y}",
}

WORDS = """
y Y yes Yes YES yEs n N no on On oN off OFF true True tRUE ~ null Null nULL = <<
0755 0o17 089 -017 0x1F 0X1f 0b101 -0b1 1_000 _1 1__0 +1 -0 00 0_x1
12:30 1:30:00 190:20:30.15 2001-01-01 2001-01-01T10:00:00Z 2.52.0 2.50 1,000
1.0 1. .5 -.5 ._5 .5_5 1e3 1E+3 1e-3 1e 1e400 1e-400 1e18 1e19 1e21 0x1p3 500m 1Gi
"""
SCALARS = [
    *WORDS.split(),
    *(str(number) for number in (2**63 - 1, 2**63, -(2**63), -(2**63) - 1, 2**64, 10**30)),
    *("1.2345678901234567e18", "0xFFFFFFFFFFFFFFFF", "0x1FFFFFFFFFFFFFFFF", "9" * 5000, "١٢"),
]


def read(data):
    results = list(read_documents(decode(data)))
    if any(isinstance(result, YamlError) for result in results):
        return None
    return [document.value for document in results]


def spelt(values):
    """Tells 1 from 1.0 and from true, which == does not."""
    return json.dumps(values, sort_keys=True, indent=0)


@pytest.mark.parametrize("name", TEXTS)
def test_a_file_reads_as_it_does_in_kubectl(name):
    data = TEXTS[name] if isinstance(TEXTS[name], bytes) else TEXTS[name].encode()
    assert spelt(read(data)) == spelt(read_with_kubectl(data))


def test_scalars_resolve_as_they_do_in_kubectl():
    short = ("".join(chars) for chars in itertools.product("018_.+-exbo", repeat=4))
    scalars = [*SCALARS, *(text for text in short if text != "----")]
    data = thing("spec:\n" + "".join(f"- [{text}]\n" for text in scalars)).encode()
    ours, theirs = read(data)[0]["spec"], read_with_kubectl(data)[0]["spec"]
    differing = [
        row for row in zip(scalars, ours, theirs, strict=True) if repr(row[1]) != repr(row[2])
    ]
    assert differing == []


def test_float_keys_are_spelt_as_they_are_in_kubectl():
    rng = random.Random(1)
    keys = [
        f"{rng.uniform(-9, 9):.{rng.randint(0, 9)}f}e{rng.randint(-40, 40)}" for _ in range(500)
    ]
    data = thing("spec:\n" + "".join(f"- {key}: 1\n" for key in keys)).encode()
    assert read(data) == read_with_kubectl(data)
