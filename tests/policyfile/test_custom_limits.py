"""No custom rule takes much time or memory on any object, or repeats what the object holds."""

import tracemalloc

import pytest

from tests.policyfile.test_custom import said
from tests.support.builders import manifest
from webhook.policyfile.custom import rules
from webhook.policyfile.custom.cel import CelScope
from webhook.policyfile.custom.cel.functions import _OVERLOADS
from webhook.policyfile.custom.cel.operators import OPERATORS
from webhook.policyfile.custom.expression import answer, compile_expression

SECRET = "hunter2"
STEPS = 100_000
BYTES_PER_STEP = 40


def groups(count):
    (group,) = manifest()["spec"]["workerGroupSpecs"]
    return {"workerGroupSpecs": [group | {"groupName": f"g{n}"} for n in range(count)]}


@pytest.fixture
def scopes(monkeypatch):
    made = []
    monkeypatch.setattr(rules, "CelScope", lambda *given: made.append(CelScope(*given)) or made[-1])
    return made


@pytest.mark.parametrize(
    "expression",
    [
        "size(cluster.workerGroupSpecs) > 0 && group.spec.template.spec.containers.all(c, true)",
        "cluster.workerGroupSpecs.all(g, g.replicas == 1) && group.numOfHosts == 1",
        "group.pods.now <= cluster.workerGroupSpecs.map(g, g.replicas).max()",
        "cel.bind(most, cluster.workerGroupSpecs.map(g, g.replicas).sum(), group.pods.now <= most)",
    ],
)
def test_the_work_of_a_group_rule_grows_in_line_with_the_groups(scopes, expression):
    for count in (20, 200):
        assert said(expression, {"for": "group"}, cluster=groups(count)) == []
    few, many = (rules.MOST_STEPS - scope.left for scope in scopes)
    assert few < many <= 10 * few


def test_groups_share_one_budget_where_each_is_compared_with_every_other(monkeypatch):
    monkeypatch.setattr(rules, "MOST_STEPS", 10_000)
    expression = "cluster.workerGroupSpecs.filter(g, g.groupName == group.name).size() <= 1"
    assert said(expression, {"for": "group"}, cluster=groups(10)) == []
    messages = said(expression, {"for": "group"}, cluster=groups(100))
    assert len(messages) > 80
    assert all("steps for an object of this size" in each for each in messages)


@pytest.mark.parametrize(
    "value",
    [
        "o.text.replace('', o.text)",
        "o.list.map(x, o.text + string(x))",
        "o.list.map(x, o.wide + string(x))",
        "o.list.map(x, o.text.substring(x).split(''))",
        "o.list.map(x, o.text.substring(x).split(','))",
        "o.list.map(x, o.text.findAll('..', 9000 + x))",
        "o.list.map(x, o.text.substring(x).upperAscii())",
        "o.list.map(x, bytes(o.wide + string(x)))",
        "o.list.map(x, o.list + [x])",
        "o.list.map(x, o.list.map(y, [[[[x]]]]))",
        "o.list.map(x, o.list.map(y, {x: {y: {}}}))",
        "o.list.map(x, o.list.map(y, x * y + 1000))",
        "o.list.map(x, o.list.map(y, optional.of(optional.of(x))))",
        "o.list.map(x, o.list.transformMap(i, y, x))",
        "o.list.map(x, o.list.map(y, cidr('::/' + string(x % 9)).masked()))",
        "o.list.map(x, o.list.map(y, url(o.link + string(x))))",
        "o.list.map(x, o.list).flatten()",
        "o.list.map(x, o.list).distinct()",
        "o.list.map(x, o.list) == o.list.map(x, o.list)",
        "o.list.map(x, 'a').join(o.text)",
        "o.list.map(x, o.text).join()",
        "'%s'.format([o.list.map(x, o.text)])",
        "o.list.map(x, '%.1000f%.1000f'.format([1e300, double(x)]))",
        "o.list.map(x, url('/?' + string(x) + o.text.replace(',', '&')).getQuery())",
        "lists.range(size(o.list) * 1000000)",
        "[o.text]" + ".map(a, a + a + a + a)" * 20,
        "[o.list]" + ".map(a, [a, a, a, a])" * 8 + ".flatten(99)",
    ],
)
def test_memory_is_paid_for_before_it_is_taken(value):
    data = {
        "text": "ab," * 3000,
        "wide": "😀" * 9000,
        "list": list(range(1000)),
        "link": "s3://a/b",
    }
    program = compile_expression(f"[{value}].size() == 1".replace("o.", "object."), False)
    tracemalloc.start()
    try:
        result = answer(program, CelScope({"object": data}, STEPS))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert "steps for an object of this size" in result
    assert peak < STEPS * BYTES_PER_STEP


def test_a_value_that_is_nested_deeply_is_a_finding():
    deep = []
    for _ in range(1000):
        deep = [deep]
    program = compile_expression("object == object", False)
    assert answer(program, CelScope({"object": deep}, STEPS)) == "a value is nested too deeply"


def calls():
    """Every function, with the secret in each place that its types allow, and in the others."""
    arities = {(each.name, each.is_method, len(each.parameters)) for each in _OVERLOADS}
    arities |= {(name, False, 1) for name in "int uint double bool duration timestamp".split()}
    arities |= {("substring", True, 2), ("charAt", True, 2), ("matches", False, 2)}
    for name, is_method, count in arities:
        if name[0].isalpha() and count:
            for each in ("object.text", "object.list", "object.map"):
                first, *rest = [each] + ["object.text"] * (count - 1)
                yield (
                    f"{first}.{name}({', '.join(rest)})"
                    if is_method
                    else (f"{name}({', '.join([first, *rest])})")
                )
    for name in OPERATORS:
        if name.count("_") == 2:
            yield name.replace("_", "{}").format("object.map", "object.text + 'x'")
    yield "{object.text: 1, object.text: 2}"
    yield "object.list.transformMapEntry(i, v, {object.text: v})"
    yield "timestamp(0).getHours(object.text)"
    yield "('%' + object.text).format([1])"
    yield "object.text.more"


def test_no_failure_quotes_the_object():
    text = f"({SECRET}"
    data = {"object": {"text": text, "list": [text, 1], "map": {text: text}}}
    results = [
        answer(compile_expression(f"dyn({each})", False), CelScope(data, STEPS)) for each in calls()
    ]
    assert sum(isinstance(each, str) for each in results) > 200
    assert [each for each in results if SECRET in str(each)] == []
