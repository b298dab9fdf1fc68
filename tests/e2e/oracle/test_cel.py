"""A custom rule's CEL gives the answers that a real ValidatingAdmissionPolicy gives."""

import re
from pathlib import Path

import pytest

from tests.support.eventually import eventually
from webhook.policyfile.custom.cel import CelScope, EvaluationError
from webhook.policyfile.custom.expression import MOST_STEPS, answer, compile_expression
from webhook.sandbox.control_plane import RequestError

SPEC = {
    "one": 1,
    "most": 2**63 - 1,
    "numbers": [3, 1, 2],
    "doubles": [1.5, 2.5],
    "empty": [],
    "mixed": [1, "a"],
    "words": ["b", "a", "c", "b"],
    "text": "abc 123 def 45",
    "nul": "a\0b",
    "bracket": "(",
    "key": "team",
    "wait": "1h30m",
    "time": "2027-01-31T12:00:00+02:00",
    "labels": {"team": "ml", "a.b/c": "d"},
    "containers": [{"name": "ray", "cpu": 1, "env": [{"name": "A"}]}, {"name": "logs", "cpu": 2}],
}
URLS = [
    *("https://example.com", "HTTPS://Example.com:443/A", "s3://bucket/a/b.zip", "/a/b?c=d", "a/b"),
    *("https://u:p@ss@example.com/", "https://good.com@evil.com/", "https://good.com\\@evil.com/"),
    *(
        "https://evil.com#@good.com",
        "https://evil.com?@good.com",
        "https://[::1]:80/",
        "http://[::1",
    ),
    *(
        "https://a:b/",
        "https://a:/",
        "https://a b/",
        "https://a/b c/é",
        "https://a/%2f%7e",
        "",
        "*",
    ),
    *("https://a/%zz", "https://a/?%zz=1&b=2;c=3&d=%20+", "https://a/\n", " https://a", "//a/b"),
    *("file:///tmp/a", "mailto:a@b", "http:/a", "http:", "http://", "://a", "1a://b", "a.com:80"),
    *("https://é.com/", "https://a%41/", "https://a:1:2/", "https://a/b#%zz", "https://a/b#c"),
    *("https://a/!'()*[]", "https://a/{b}|!", "https://a_b/", "///a", "https://a?b", "https://a#b"),
]
ADDRESSES = [
    *("10.0.0.1", "0.0.0.0", "127.0.0.2", "169.254.1.1", "224.0.0.1", "224.0.1.1", "010.0.0.1"),
    *("255.255.255.255", "240.0.0.1", "1.2.3", " 1.2.3.4", "::", "::1", "fe80::1", "fe80::1%eth0"),
    *("ff02::1", "ff12::1", "ff05::1", "2001:DB8::1", "2001:db8:0:0:1:0:0:1", "::ffff:1.2.3.4"),
    *("::ffff:102:304", "64:ff9b::1.2.3.4", "fc00::1", "1:0:1:1:1:1:1:1", ""),
]
CIDRS = ["10.1.2.3/8", "10.0.0.0/33", "10.0.0.0/08", "10.0.0.0", "10.0.0.0/255.0.0.0", "FE80::1/10"]
NAMES = [
    *("a", "a-", "-", "a--", "A-", "1a", "a.b", "a.b-", "A_b", "a.b/C", "/a", "", "a" * 64, "YQ=="),
    *(
        "YQ",
        "YWJj",
        "/a?b",
        "123e4567-e89b-12d3-a456-426614174000",
        "123E4567E89B12D3A456426614174000",
    ),
    *("2027-01-31", "2027-02-30", "20270131", "2027-01-31T12:00:00.5+02:00", "2027-01-31T12:00:00"),
    *("2027-01-31t12:00:00z", "2027-01-31T24:00:00Z"),
]
FORMATS = """dns1123Label dns1123Subdomain dns1035Label dns1123LabelPrefix dns1123SubdomainPrefix
    dns1035LabelPrefix qualifiedName labelValue uri uuid byte date datetime""".split()
URL_PARTS = "Scheme Host Hostname Port EscapedPath Query".split()
IP_TESTS = "Unspecified Loopback LinkLocalUnicast LinkLocalMulticast GlobalUnicast".split()
# Of `x`, which is each of the texts in turn.
FUNCTIONS = {
    "isURL(x)": URLS,
    **{f"url(x).get{part}()": URLS for part in URL_PARTS},
    **dict.fromkeys(["isIP(x)", "string(ip(x))", "ip(x).family()", "ip.isCanonical(x)"], ADDRESSES),
    **{f"ip(x).is{kind}()": ADDRESSES for kind in IP_TESTS},
    **dict.fromkeys(["isCIDR(x)", "string(cidr(x).masked())", "cidr(x).prefixLength()"], CIDRS),
    **{f"format.{name}().validate(x).hasValue()": NAMES for name in FORMATS},
}
LINES = Path(__file__).with_name("cel_expressions.txt").read_text().splitlines()
EXPRESSIONS = [re.sub(r"\bo\.", "object.spec.", x) for x in LINES if x and not x.startswith("#")]
API = "/apis/admissionregistration.k8s.io/v1"
CRD = {
    "apiVersion": "apiextensions.k8s.io/v1",
    "kind": "CustomResourceDefinition",
    "metadata": {"name": "samples.example.com"},
    "spec": {
        "group": "example.com",
        "scope": "Cluster",
        "names": {"plural": "samples", "kind": "Sample"},
        "versions": [
            {
                "name": "v1",
                "served": True,
                "storage": True,
                "schema": {
                    "openAPIV3Schema": {
                        "type": "object",
                        "x-kubernetes-preserve-unknown-fields": True,
                    }
                },
            }
        ],
    },
}


def for_all(function):
    return f"object.spec.cases.all(case, [case.x].all(x, {function} == case.result))"


def for_any(function):
    """It has no answer only if the function fails on every text."""
    return f"object.spec.texts.exists(x, {function} == {function})"


@pytest.fixture(scope="module")
def kubernetes_says(control_plane):
    """True, False, or None where the expression fails."""
    expressions = [*EXPRESSIONS, *map(for_all, FUNCTIONS), *map(for_any, FUNCTIONS), "false"]
    rule = {"apiGroups": ["example.com"], "apiVersions": ["*"], "resources": ["*"]}
    spec = {
        "matchConstraints": {"resourceRules": [rule | {"operations": ["CREATE"]}]},
        "validations": [
            {"expression": f"object.which != {n} || ({text}) == true", "message": "is false"}
            for n, text in enumerate(expressions)
        ],
    }
    binding = {"policyName": "oracle", "validationActions": ["Deny"]}
    control_plane.install_crds([CRD])
    for plural, each in (("policies", spec), ("policybindings", binding)):
        body = {"metadata": {"name": "oracle"}, "spec": each}
        control_plane.request("POST", f"{API}/validatingadmission{plural}", body)

    def says(expression, spec):
        sample = {"apiVersion": "example.com/v1", "kind": "Sample", "metadata": {"name": "a"}}
        sample |= {"which": expressions.index(expression), "spec": spec}
        try:
            control_plane.request("POST", "/apis/example.com/v1/samples?dryRun=All", sample)
        except RequestError as error:
            assert re.search("is false$|resulted in error", str(error))  # noqa: PT017
            return False if str(error).endswith("is false") else None
        return True

    eventually(lambda: says("false", {}) is False)
    return says


def raygate_says(expression, spec):
    scope = CelScope({"object": {"spec": spec}}, MOST_STEPS)
    result = answer(compile_expression(expression, False), scope)
    return result if isinstance(result, bool) else None


def test_expressions(kubernetes_says):
    theirs = {each: kubernetes_says(each, SPEC) for each in EXPRESSIONS}
    assert set(theirs.values()) == {True, False, None}
    ours = {each: raygate_says(each, SPEC) for each in EXPRESSIONS}
    differences = [f"{said}: {each}" for each, said in theirs.items() if said != ours[each]]
    assert not differences, "\n".join(["Kubernetes says", *differences])


@pytest.mark.parametrize("function", FUNCTIONS)
def test_a_function_of_many_texts(kubernetes_says, function):
    program = compile_expression(f"dyn({function})".replace("(x)", "(object)"), False)
    cases, refused = [], []
    for text in FUNCTIONS[function]:
        try:
            cases.append({"x": text, "result": program.run(CelScope({"object": text}, MOST_STEPS))})
        except EvaluationError:
            refused.append(text)
    assert kubernetes_says(for_all(function), {"cases": cases}), [
        case for case in cases if not kubernetes_says(for_all(function), {"cases": [case]})
    ]
    assert not kubernetes_says(for_any(function), {"texts": refused}), [
        text for text in refused if kubernetes_says(for_any(function), {"texts": [text]})
    ]
