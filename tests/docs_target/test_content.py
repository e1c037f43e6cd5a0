"""What the Markdown and the HTML say, and that their examples work."""

import json
import re
import sys
from html.parser import HTMLParser

import jsonschema_rs
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from errcontract.languages import markdown
from support import MINIMAL, ORDERS, RENAMED, ROOT, STARTER, Built, run, spec_data

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
NASTY = "- <script>alert(1)</script> </pre> *a* _b_ ~~c~~ [d](e) `f` ``` | \\| &amp; {{ x }} $y$ #"


def awkward():
    """Hostile text wherever text goes, reserved words, and a required field with no role."""
    spec = spec_data(ORDERS)
    spec["description"] = spec["version"] = spec["envelope"]["description"] = NASTY
    field = {
        "type": "string",
        "required": True,
        "description": f"{NASTY}\n\n# two",
        "examples": [NASTY],
    }
    spec["envelope"]["fields"] |= {NASTY: field, "from": {"type": "integer", "required": True}}
    spec["categories"][f'"{NASTY}'] = {"description": NASTY}
    spec["errors"][NASTY] = {
        "category": f'"{NASTY}',
        "alternatives": [NASTY],
        "details": {"class": field},
    }
    spec["errors"]["type-error"] = {"category": "other", "description": "\x1b[2J \u202e"}
    spec["errors"]["Error"] = {"category": "other", "details": {"message": field}}
    spec["tools"]["search_orders"] |= {"description": NASTY, "errors": ["type-error", NASTY]}
    spec["guards"][NASTY] = {"code": NASTY, "reason": NASTY}
    return spec


SPECS = {
    "starter": STARTER,
    "renamed": RENAMED,
    "minimal": MINIMAL,
    "awkward": awkward(),
}


class Page(HTMLParser):
    """The text, tags, anchors, tables and listings of HTML."""

    def __init__(self, text):
        super().__init__()
        self.tags, self.ids, self.links, self.rows = set(), [], set(), []
        self.text, self._open = "", []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        self.tags.add(tag)
        self.ids += [given["id"]] if "id" in given else []
        self.links |= {given["href"]} if tag == "a" and "href" in given else set()
        if tag == "tr":
            self.rows.append([])
        elif tag in ("td", "th"):
            self.rows[-1].append("")
        self._open.append(tag)

    def handle_endtag(self, tag):
        while tag in self._open and self._open.pop() != tag:
            pass

    def handle_data(self, data):
        if "td" in self._open or "th" in self._open:
            self.rows[-1][-1] += data
        if not {"head", "script", "svg", "label"} & set(self._open):
            self.text += data


@pytest.fixture(scope="module", params=SPECS)
def built(request, tmp_path_factory):
    targets = ("docs", "jsonschema", "runtime", "typescript")
    return Built(tmp_path_factory.mktemp("docs"), SPECS[request.param], targets)


def listings(built, language):
    tokens = MARKDOWN.parse(built.text("docs/index.md"))
    return [each.content for each in tokens if each.type == "fence" and each.info == language]


def pages(built):
    without_picture = re.sub(r"```mermaid.*?```", "", built.text("docs/index.md"), flags=re.S)
    return Page(MARKDOWN.render(without_picture)), Page(built.text("docs/index.html"))


def test_both_files_say_the_same(built):
    first, second = pages(built)
    assert re.sub(r"[\s:]", "", first.text) == re.sub(r"[\s:]", "", second.text)
    assert first.rows == second.rows


def test_every_link_has_one_anchor(built):
    for page in pages(built):
        assert len(page.ids) == len(set(page.ids))
        assert page.links <= {f"#{each}" for each in page.ids}


def test_examples_are_valid(built):
    valid = jsonschema_rs.validator_for(built.json("schema/result.schema.json")).is_valid
    examples = list(map(json.loads, listings(built, "json")))
    assert all(map(valid, examples))
    kinds = [built.runtime.read(each).kind for each in examples]
    spec = spec_data(built.spec)
    assert kinds.count("error") == 1 + len(spec["categories"]) + len(spec.get("errors", ()))
    assert (kinds.count("ok"), kinds.count("empty")) == (1, int("success" in spec))


def check_snippets(built, printed):
    """A program printed a decision and an envelope, and then each code's raise its envelope."""
    first, *raised = printed.splitlines()
    action, _, envelope = first.partition(" ")
    assert built.runtime.validate(json.loads(envelope)) == []
    assert action == built.runtime.decide(envelope).action
    examples = list(map(json.loads, listings(built, "json")))
    count = len(spec_data(built.spec).get("errors", ()))
    assert list(map(json.loads, raised)) == examples[len(examples) - count :]


def test_the_python_runs(built):
    program, *raises = listings(built, "python")
    name = built.package.name
    parts = [f"import json, time\ntime.sleep = id\n{program}from {name} import *"]
    report = "except ToolFailure as failure: print(json.dumps(failure.envelope))"
    parts += [f"try: {each}{report}" for each in raises]
    check_snippets(built, run(sys.executable, "-c", "\n".join(parts), cwd=built.package.parent))


def test_the_typescript_compiles_and_runs(built):
    program, *throws = listings(built, "typescript")
    parts = [program, 'import * as all from "./typescript/index.js";']
    report = "catch (failure) { console.log(JSON.stringify((failure as ToolFailure).envelope)); }"
    parts += [f"try {{ {each.replace('new ', 'new all.', 1)} }} {report}" for each in throws]
    (built.out / "main.ts").write_text("\n".join(parts), "utf-8")
    (built.out / "package.json").write_text('{"type": "module"}')
    options = ["--strict", "--module", "nodenext", "--target", "es2022", "--skipLibCheck"]
    run(ROOT / "node_modules/.bin/tsc", *options, "--outDir", "js", "main.ts", cwd=built.out)
    check_snippets(built, run("node", "js/main.js", cwd=built.out))


def test_the_specs_text_stays_text(build):
    plain, nasty = (pages(build(spec, "docs")) for spec in (ORDERS, SPECS["awkward"]))
    for before, after in zip(plain, nasty, strict=True):
        assert after.tags == before.tags
        assert [NASTY, "string", "yes", f"{NASTY} # two"] in after.rows
        assert "\\u001b[2J \\u202e" in after.text


@given(st.text("\\`*_[]()<>&|~#!-+=1. a:/w", min_size=1).filter(lambda text: text == text.strip()))
def test_any_text_survives_markdown(text):
    plain, span = markdown.text(text), markdown.code(text)
    assert Page(MARKDOWN.render(plain)).tags == {"p"}
    assert Page(MARKDOWN.render(markdown.table(["a", "b"], [[plain, span]]))).rows[1] == [text] * 2


def test_decisions_guards_policy_matches_and_covers(build):
    page, _ = pages(build(ORDERS, "docs"))
    timeouts = [row[1] for row in page.rows if row[0] == "UPSTREAM_TIMEOUT"]
    assert timeouts == ["retry", "escalate"]
    assert "retry for search_orders; escalate for process_refund" in page.text
    assert "the exception PermissionError in process_refund" in page.text
    assert ["refund-permission", "process_refund", "permission", "any"] in [
        r[:4] for r in page.rows
    ]
    assert ["not declared", "safe", "safe", "not safe"] in page.rows
    rows = {row[0]: row for row in pages(build(RENAMED, "docs"))[0].rows}
    assert (rows["refused"][4], rows["max_chars"][1]) == ("business, permission", "1200")


def test_size_grows_with_tools_plus_codes(build):
    def size(count):
        errors = {f"E{n}": {"category": "other"} for n in range(count)}
        tools = {f"t{n}": {"errors": [f"E{n}"]} for n in range(count)}
        return len(
            build(spec_data() | {"errors": errors, "tools": tools}, "docs").text("docs/index.md")
        )

    assert size(100) < 2.1 * size(50)
