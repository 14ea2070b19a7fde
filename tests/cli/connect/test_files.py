"""Settings files, as people and programs write them."""

import pytest

from herdsman.cli.connect.changes import plan
from herdsman.cli.connect.entries import SERVER, Extension, Hook, Server
from herdsman.cli.connect.settings_file import SettingsFile, write_all
from tests.rig.waiting import refused

BRIDGE = {"command": "/é/python", "args": ["mcp", "--connected"], "env": {"HERDSMAN_HOME": "/home"}}
HOOK = {"type": "mcp_tool", "server": SERVER}
JSON = [
    "{}",
    '{"a":1,"servers":{"mine":{"url":"http://x//y"}},"hooks":{"Stop":[{"hooks":[{"command":"a, ]"}]}]}}',
    '{\n\t"servers": {\n\t\t"mine": {} // why\n\t}\n}\n',
    '\ufeff{\r\n    "a": "\\" /* no comment"\r\n}\r\n',
    '// above {\n{\n  "a": [1, 2,], /* b */\n  "servers": {\n    "mine": 1,\n    // below\n  },\n}\n// end }',
    '{\r\n  "a": 1,\n  "b": 2\n}',
    "{\n  // only this\n}\n",
    '{ "a": 1 }\n',
    '{\n  "a": 1 \n}',
]
TOML = [
    "",
    'model = "x" # why',
    '\ufeff[servers.mine]\r\ncommand = "x"\r\n\r\n# about the next\r\n[other]\r\n  a = 1\r\n',
    "servers.mine.command = 'x'\n",
    'servers = { mine = { command = "x" } }\n[other]\n',
    "[servers]\n",
    'a = """\n[servers.herdsman-hub]\n"""\n\n\n# the end\n',
]


def apply(path, bridge=BRIDGE, *, undo=False):
    entries = [Server(path, "servers", bridge), *([Hook(path, "Stop", HOOK)] if path.suffix == ".json" else [])]
    texts, diff = plan(entries, undo=undo)
    write_all(texts)
    return diff


def settings_in(path):
    file = SettingsFile.read(path)
    return file.syntax.parse(file.text)


@pytest.fixture
def json_file(tmp_path):
    return tmp_path / "settings.json"


@pytest.fixture
def toml_file(tmp_path):
    return tmp_path / "config.toml"


@pytest.mark.parametrize(("name", "text"), [*(("a.json", text) for text in JSON), *(("a.toml", text) for text in TOML)])
def test_undo_gives_back_every_byte(tmp_path, name, text):
    (path := tmp_path / name).write_bytes(text.encode())
    theirs = settings_in(path).get("servers", {})
    apply(path)
    assert settings_in(path)["servers"] == {**theirs, SERVER: BRIDGE}
    assert apply(path) == ""
    apply(path, undo=True)
    assert path.read_bytes().decode() == text
    assert apply(path, undo=True) == ""


def test_what_is_added_follows_the_files_indentation_and_line_ends(json_file):
    json_file.write_bytes(b'{\r\n\t"a": 1 // why\r\n}\r\n')
    write_all(plan([Extension(json_file, "x.mjs")], undo=False).texts)
    assert json_file.read_bytes() == b'{\r\n\t"a": 1, // why\r\n\t"extensions": [\r\n\t\t"x.mjs"\r\n\t]\r\n}\r\n'


def test_undo_keeps_what_the_person_has_added_to_json_since(json_file):
    apply(json_file)
    text = json_file.read_text().replace('"hooks": [', '"hooks": [\n          {"command": "mine"},')
    json_file.write_text(text.replace('"servers": {', '"servers": { // of mine'))
    apply(json_file, undo=True)
    assert settings_in(json_file) == {"servers": {}, "hooks": {"Stop": [{"hooks": [{"command": "mine"}]}]}}
    assert "// of mine" in json_file.read_text()


def test_undo_keeps_what_the_person_has_added_to_toml_since(toml_file):
    toml_file.write_text("a = 1\n")
    apply(toml_file)
    later = '# about mine\n\n# and more\n[servers.mine]\ncommand = "x"\n'
    toml_file.write_text(f"{toml_file.read_text()}\n{later}")
    apply(toml_file, undo=True)
    assert toml_file.read_text() == f"a = 1\n\n{later}"


@pytest.mark.parametrize("name", ["a.json", "a.toml"])
def test_an_update_keeps_the_persons_additions_to_the_entry_and_no_diff_shows_them(tmp_path, name):
    theirs = BRIDGE | {"env": BRIDGE["env"] | {"KEY": "swordfish"}}
    apply(path := tmp_path / name, theirs)
    update = {"args": ["mcp", "--connected", "--role", "chief"], "timeout": 60}
    diff = apply(path, BRIDGE | update)
    assert settings_in(path)["servers"][SERVER] == theirs | update
    assert "chief" in diff
    assert "swordfish" not in diff + apply(path, undo=True)


def test_an_extension_is_known_again_after_the_package_has_moved(json_file):
    json_file.write_text('{"extensions": ["/old/herdsman/connect/x.mjs", "mine/x.mjs"]}')
    write_all(plan([Extension(json_file, "/new/herdsman/connect/x.mjs")], undo=False).texts)
    assert settings_in(json_file) == {"extensions": ["/new/herdsman/connect/x.mjs", "mine/x.mjs"]}


def test_a_link_stays_one_and_its_file_keeps_its_mode(tmp_path, json_file):
    (dotfile := tmp_path / "dotfile").write_text("{}")
    dotfile.chmod(0o640)
    json_file.symlink_to(dotfile)
    apply(json_file)
    assert json_file.is_symlink()
    assert (SERVER in dotfile.read_text(), dotfile.stat().st_mode & 0o777) == (True, 0o640)
    assert set(tmp_path.iterdir()) == {dotfile, json_file}


@pytest.mark.parametrize(
    ("name", "content", "code", "cause"),
    [
        ("a.json", b'// a comment\n{"a": }', "invalid_argument", "line 2"),
        ("a.json", b"[]", "invalid_argument", "no object"),
        ("a.json", "{}".encode("utf-16"), "invalid_argument", "utf-8"),
        ("a.json", b'{"servers": null}', "invalid_argument", "`servers` should be a table"),
        ("a.json", b'{"hooks": {"Stop": {}}}', "invalid_argument", "`hooks.Stop` should be a list"),
        ("a.json", b'{"servers": {"herdsman-hub": {"url": "x"}}}', "conflict", "did not add"),
        ("a.toml", b"a = \n", "invalid_argument", "line 1"),
    ],
)
def test_a_file_that_cannot_be_understood_is_left_alone(tmp_path, name, content, code, cause):
    (path := tmp_path / name).write_bytes(content)
    with refused(code, path, cause):
        apply(path)
    assert path.read_bytes() == content
