"""review, on a change that tries to read or send what is not its own."""

import json
import os
import shutil
import ssl
from pathlib import Path

import pytest
import trustme

from tests.support import (
    SPECFIX,
    TEXT,
    commit_all,
    git,
    make_optional,
    overlay,
    pets,
    project,
    record,
    run,
    spawn,
    write,
)
from tests.support.webserver import WebServer

SECRET = "made_up_secret"
QUOTE = "{%% set text %%}{%% include %s %%}{%% endset %%}{%% include text %%}"
REFUSAL = "`review` reads only"


@pytest.fixture(autouse=True)
def repository(monkeypatch):
    """A project in repo/, beside a folder outside/."""
    Path("outside").mkdir()
    Path("repo").mkdir()
    monkeypatch.chdir("repo")
    write(".gitignore", ".env\nprivate/\n")
    write("spec.json", pets())
    project()
    make_base()


def make_base():
    run("regen").expect(0)
    commit_all()
    git("tag", "--force", "base")


def review(*options):
    done = run("review", "--base", "base", "--verbose", *options)
    assert SECRET not in done.out + done.err
    return done


def configure(**keys):
    keys = {"source": "spec.json", "overlays": ["overlays"], **keys}
    lines = [f"{key.replace('_', '-')} = {json.dumps(value)}" for key, value in keys.items()]
    write("specfix.toml", "\n".join(["[packages.api]", *lines, ""]))


def link(name, target):
    name = Path(name)
    name.parent.mkdir(parents=True, exist_ok=True)
    name.unlink(missing_ok=True)
    name.symlink_to(Path(target).absolute())
    return name.as_posix()


def as_source(name):
    configure(source=name)


def as_second_package(name):
    project(extra=f'[packages.other]\nsource = "{name}"')


def as_overlay(name):
    configure(overlays=[name])


def as_glob(name):
    configure(overlays=[f"{name[:-1]}[{name[-1]}]"])


def as_evidence(name):
    write("fix.json", overlay(make_optional("Pet", "tag", **{"x-specfix": {"evidence": name}})))
    configure(overlays=["fix.json"])


def as_reference(name):
    write("spec.json", pets(Owner={"$ref": name}))
    configure(allow_refs=["/"])


def as_template(name):
    write("own/changes.md.jinja", '{% include "part" %}')
    link("own/part", name)
    configure(templates="own")


def as_computed_template(name):
    write("own/changes.md.jinja", QUOTE % '"in/" ~ entries[:0] | join ~ "part"')
    link("own/in/part", name)
    configure(templates="own")


USES = [
    *(as_source, as_second_package, as_overlay, as_glob),
    *(as_evidence, as_reference, as_template, as_computed_template),
]
PLACES = ["../outside/secret.json", ".git/secret.json", ".env", "private/secret.json"]


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("use", USES)
def test_a_file_that_is_no_part_of_the_change(use, place):
    write(place, {SECRET: SECRET})
    use(place)
    review().expect(2, REFUSAL, "regen --check")


@pytest.mark.parametrize("way", ["absolute", "home", "link", "linked folder", "link and dots"])
@pytest.mark.parametrize("use", [as_source, as_overlay, as_glob, as_evidence])
def test_each_way_out_of_the_repository(use, way, monkeypatch):
    secret = write("../outside/secret.json", {SECRET: SECRET}).resolve()
    monkeypatch.setenv("HOME", str(secret.parent))
    names = {
        "absolute": secret.as_posix(),
        "home": "~/secret.json",
        "link": link("linked.json", secret),
        "linked folder": link("folder", secret.parent) + "/secret.json",
        "link and dots": "folder/../outside/secret.json",
    }
    use(names[way])
    commit_all()
    review().expect(2, REFUSAL)


@pytest.mark.parametrize(
    "name",
    [
        *("specfix.toml", "spec.json", "overlays/new.json", "app/settings.py"),
        *("generated/api/_index.py", "generated/api/.specfix-files.json", "generated/api/pet.py"),
    ],
)
@pytest.mark.parametrize("place", ["../outside/secret", ".env"])
def test_a_file_that_the_change_turns_into_a_symlink(name, place):
    write("app/main.py", "import api")
    link(name, write(place, f"{SECRET} = '{SECRET}'"))
    commit_all()
    review("--used-by", "app").expect(2, name, REFUSAL)


@pytest.mark.parametrize("name", ["specfix.lock", "upstream/api.json"])
def test_a_lock_or_a_pinned_copy_that_is_a_symlink(name, web):
    project(web.serve(pets()))
    make_base()
    link(name, write("../outside/secret", f"{SECRET}: 1\n{SECRET}: 2"))
    review().expect(2, name, REFUSAL)


@pytest.mark.parametrize("key", ["out", "patched_spec", "templates", "source"])
@pytest.mark.parametrize("place", ["../outside", "../absent", ".git"])
def test_a_folder_outside_is_refused_whether_or_not_it_exists(key, place):
    configure(**{key: place})
    review().expect(2, place, REFUSAL)


@pytest.mark.parametrize("entry", ["../outside", "../outside/*", "../**/*.json", "**/*.json"])
def test_the_names_in_a_folder_outside_are_not_shown(entry):
    write(f"../outside/{SECRET}.json", {})
    link("folder", "../outside")
    configure(overlays=[entry])
    review().expect(2, REFUSAL)


@pytest.mark.parametrize("name", [".git/config", ".env"])
def test_a_template_in_the_root_includes_nothing_of_the_checkouts(name):
    git("config", "http.extraheader", SECRET)
    write(".env", SECRET)
    write("changes.md.jinja", f"{{% include {name!r} %}}")
    configure(templates=".")
    review().expect(2, name, REFUSAL)


def test_the_change_cannot_take_a_file_out_of_gitignore():
    write(".env", {SECRET: SECRET})
    write(".gitignore", "")
    as_reference(".env")
    review().expect(2, ".env", "git ignores")


def test_the_change_cannot_claim_a_file_that_the_ci_job_writes():
    write(".env", record(name=TEXT))
    as_reference(".env")
    git("add", "--force", ".env")
    commit_all()
    review().expect(0)
    write(".env", {SECRET: SECRET})
    review().expect(2, ".env", "git ignores")


def test_a_fresh_checkouts_untracked_file_is_the_ci_jobs():
    as_reference("credentials.json")
    # git takes this file for edited in every checkout.
    write("notes.txt", b"a\r\n")
    commit_all()
    write(".gitattributes", "notes.txt text eol=lf")
    git("add", ".gitattributes")
    git("commit", "--message", "Attributes")
    os.utime("notes.txt", (1, 1))
    write("credentials.json", {SECRET: SECRET})
    assert "notes.txt" in git("status", "--porcelain")
    review().expect(2, "credentials.json", "git add")


def test_a_base_with_no_config_allows_nothing(web):
    git("rm", "-r", "specfix.toml", "generated")
    commit_all()
    git("tag", "--force", "base")
    as_source(write("../outside/secret.json", pets(**{SECRET: TEXT})).as_posix())
    review().expect(2, REFUSAL)
    as_source(web.serve(pets()))
    review().expect(2, "specfix fetch")
    assert not web.requests


def test_a_file_that_the_base_lacks_cannot_become_a_link():
    write(".gitignore", "/spec.json")
    git("rm", "--cached", "spec.json")
    make_base()
    link("spec.json", write("../outside/secret.json", f"{SECRET}: 1\n{SECRET}: 2"))
    git("add", "--force", "spec.json")
    review().expect(2, REFUSAL)
    as_source(write("other.json", pets()).name)
    review().expect(2, "new symlink")


def test_the_projects_folder_cannot_become_a_link_to_another_repository():
    shutil.copytree(".", "../outside/other")
    write("../outside/other/specfix.toml", f"{SECRET} = 1")
    link("sdk", "../outside/other")
    review("--config", "sdk/specfix.toml").expect(2, REFUSAL)


def test_a_folder_that_looks_like_a_repository_is_not_taken_for_one():
    git("clone", "--bare", ".", "sdk")
    git("config", "--file=sdk/config", "core.bare", "false")
    git("config", "--file=sdk/config", "core.worktree", "../..")
    write("sdk/specfix.toml", '[packages.api]\nsource = "../../outside/secret.json"')
    write("../outside/secret.json", f"{SECRET}: 1\n{SECRET}: 2")
    review("--config", "sdk/specfix.toml").expect(2, "bare git repository")


def test_no_module_of_the_checkout_is_imported():
    for module in ("pickle", "jinja2", "sitecustomize", "specfix"):
        write(f"{module}.py", "open('imported', 'w')")
    write("own/changes.md.jinja", "Ours.")
    configure(templates="own")
    python, *rest = SPECFIX
    spawn(python, "-P", *rest, "review", "--base", "base").expect(1, "stale")
    assert not Path("imported").exists()


def test_stdin_is_not_read():
    as_source("-")
    run("review", "--base", "base", stdin=json.dumps(pets())).expect(2, "stdin")


def unpin():
    Path("specfix.lock").unlink()
    shutil.rmtree("upstream")


def tokens_at(server):
    return {request.headers["Authorization"] for request in server.requests}


@pytest.fixture
def private(web, monkeypatch):
    """The base downloads its source, with a token, and pins nothing."""
    monkeypatch.setenv("SPEC_TOKEN", "for-the-spec")
    monkeypatch.setenv("OTHER", SECRET)
    configure(source=web.serve(pets()), token_env="SPEC_TOKEN")
    run("regen").expect(0)
    unpin()
    commit_all()
    git("tag", "--force", "base")
    web.requests.clear()
    return web


def test_the_bases_source_gets_the_bases_token_and_no_other(private):
    configure(source=f"{private.url}/spec.json", token_env="OTHER", client_cert="../absent.pem")
    review().expect(0, "No changes")
    assert tokens_at(private) == {"Bearer for-the-spec"}


@pytest.mark.parametrize("options", [(), ("--token-env", "OTHER")])
def test_no_other_address_is_contacted(private, options):
    with WebServer() as other:
        for url in (other.serve(pets()), private.serve(pets(), "/admin.json")):
            configure(source=url, token_env="SPEC_TOKEN")
            review(*options).expect(2, url, "specfix fetch")
            as_second_package(url)
            review(*options).expect(2)
        assert not other.requests
    assert {request.path for request in private.requests} <= {"/spec.json"}


def test_a_new_source_that_is_pinned_needs_no_download(web, monkeypatch):
    monkeypatch.setenv("OTHER", SECRET)
    configure(source=web.serve(pets()), token_env="OTHER")
    run("regen").expect(0)
    web.requests.clear()
    review().expect(0)
    assert not web.requests


def test_a_reference_goes_only_where_the_base_allows(web):
    owner = record(name=TEXT)
    configure(allow_refs=[f"{web.url}/public"])
    make_base()
    write("spec.json", pets(Owner={"$ref": web.serve(owner, "/public/owner.json")}))
    review().expect(0)
    web.requests.clear()
    configure(allow_refs=[web.url])
    for path in ("/admin.json", "/public/..", "/public/..%2fadmin.json", "/public/..\\admin.json"):
        write("spec.json", pets(Owner={"$ref": web.url + path}))
        review().expect(2, "allow-refs")
    assert not web.requests


def test_only_the_bases_own_references_may_redirect_to_another_host(web):
    with WebServer() as other:
        target = other.serve(record(name=TEXT))
        web.serve(lambda request: request.reply(302, b"", {"Location": target}), "*")
        configure(allow_refs=[web.url])
        write("spec.json", pets(Owner={"$ref": f"{web.url}/owner"}))
        make_base()
        review().expect(0, "No changes")
        other.requests.clear()
        target = other.serve({SECRET: SECRET}, "/internal")
        web.serve(record(name=TEXT), "/owner")
        write("spec.json", pets(Owner={"$ref": f"{web.url}/go?to=internal"}))
        review().expect(2, "another server")
        assert not other.requests


def test_the_certificates_to_trust_are_the_bases():
    ours, theirs = trustme.CA(), trustme.CA()
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    ours.issue_cert("127.0.0.1").configure_cert(tls)
    with WebServer(tls) as server:
        write("ca.pem", ours.cert_pem.bytes())
        configure(source=server.serve(pets()), ca="ca.pem")
        run("regen").expect(0)
        unpin()
        commit_all()
        git("tag", "--force", "base")
        write("ca.pem", theirs.cert_pem.bytes())
        review().expect(0, "No changes")


@pytest.mark.parametrize("keyword", ["$schema", "$dynamicRef", "$id", "x-ref", "jsonSchemaDialect"])
def test_no_library_follows_an_address_in_a_spec(keyword, web):
    url = web.serve({"const": SECRET})
    schema = {"default": {"a": 1}, "properties": {"a": {keyword: url, "$ref": "#/x-ref"}}}
    spec = {"openapi": "3.1.0", "info": {"title": "T", "version": "1"}, "x-ref": {"$ref": url}}
    write("spec.json", {**spec, keyword: {"$ref": url} if keyword == "x-ref" else url,
                        "components": {"schemas": {"A": schema}}})  # fmt: skip
    review()
    assert not web.requests


@pytest.mark.parametrize("folder", ["../outside", "private"])
def test_what_the_base_reads_beyond_git_is_still_read(folder):
    write(f"{folder}/spec.json", pets(Owner={"$ref": "owner.json"}))
    write(f"{folder}/owner.json", record(name=TEXT))
    write(f"{folder}/tagless.json", {"name": "Rex"})
    proven = make_optional("Pet", "tag", **{"x-specfix": {"evidence": "../tagless.json"}})
    write(f"{folder}/fixes/tag.json", overlay(proven))
    write(f"{folder}/own/changes.md.jinja", '{% include "part" %}')
    write(f"{folder}/own/part", "Ours.")
    keys = {"overlays": [f"{folder}/fix*/*.json", "overlays"], "templates": f"{folder}/own"}
    configure(source=f"{folder}/spec.json", patched_spec=f"{folder}/patched.json", **keys)
    make_base()
    write("overlays/name.json", overlay(make_optional("Pet", "name")))
    run("regen").expect(0)
    commit_all()
    review().expect(0, "Pet.name", "The base does not hold")
    as_source(write(f"{folder}/secret.json", {SECRET: SECRET}).as_posix())
    review().expect(2, REFUSAL)


def test_the_bases_allowed_folder_is_open_but_for_hidden_files():
    configure(allow_refs=["../outside"])
    make_base()
    write("../outside/owner.json", record(name=TEXT))
    write("spec.json", pets(Owner={"$ref": "../outside/owner.json"}))
    review().expect(0)
    write("../outside/.env", {SECRET: 1})
    write("spec.json", pets(Owner={"$ref": "../outside/.env"}))
    review().expect(2, REFUSAL)


def test_what_is_open_for_one_purpose_cannot_be_quoted_for_another():
    write("../outside/changes.md.jinja", "Ours.")
    configure(templates="../outside")
    make_base()
    write("../outside/secret.json", {SECRET: SECRET})
    configure(overlays=["../outside"])
    review().expect(2, REFUSAL)
    write("app/main.py", "import api")
    as_reference(write("app/private/secret.json", {SECRET: SECRET}).as_posix())
    review("--used-by", "app").expect(2, REFUSAL)


@pytest.mark.parametrize("ignored", ["", "/spec.json"])
def test_a_link_of_the_bases_or_the_users_own_is_followed(ignored):
    write(".gitignore", ignored)
    git("rm", "--cached", "spec.json")
    link("spec.json", write("../outside/spec.json", pets()))
    make_base()
    review().expect(0, "No changes")


def test_new_files_need_no_commit():
    write("payloads/tagless.json", {"name": "Rex"})
    proven = make_optional("Pet", "tag", **{"x-specfix": {"evidence": "../payloads/tagless.json"}})
    write("overlays/tag.json", overlay(proven))
    review().expect(1, "stale", "Pet.tag")
    write("api/spec.json", pets(Owner={"$ref": "owner.json"}))
    write("api/owner.json", record(name=TEXT))
    write("own/changes.md.jinja", "Ours.")
    write("own/.env", SECRET)
    configure(source="api/spec.json", templates="own", patched_spec="private/patched.json")
    run("regen").expect(0)
    review().expect(0, "Pet.tag")


def test_an_allowed_folder_around_the_checkout_opens_nothing_that_git_ignores():
    configure(allow_refs=[".."])
    make_base()
    write("private/secret.json", {SECRET: SECRET})
    write("spec.json", pets(Owner={"$ref": "private/secret.json"}))
    review().expect(2, "git ignores")


def test_gits_own_files_are_closed_in_any_case_and_whatever_the_base_reads():
    as_source(write("a/.GIT/secret.json", {SECRET: SECRET}).as_posix())
    review().expect(2, "git's own files")
    as_source(write(".git/spec.json", pets()).as_posix())
    shutil.rmtree("a")
    make_base()
    review().expect(2, "git's own files")


def test_an_untracked_file_is_read_only_once_the_checkout_has_been_worked_in():
    write("notes.txt", "")
    as_evidence("tagless.json")
    commit_all()
    review().expect(2, "no such file")
    write("tagless.json", {"name": "Rex"})
    review().expect(2, "does not track", "git add")
    Path("notes.txt").unlink()
    review().expect(1, "stale")


def test_a_file_that_the_base_holds_may_be_edited_though_it_is_ignored():
    git("add", "--force", write("private/owner.json", record(name=TEXT)))
    make_base()
    write("private/owner.json", record(name=TEXT, city=TEXT))
    as_reference("private/owner.json")
    review().expect(1, "Owner.city")


def test_a_moved_config_does_not_inherit_the_bases_entries():
    Path("specfix.toml").rename(write("private/specfix.toml", ""))
    git("add", "--force", "private/specfix.toml")
    write("private/spec.json", {SECRET: SECRET})
    review("--config", "private/specfix.toml").expect(2, "spec.json", REFUSAL)


def test_a_submodule_opens_only_its_own_files():
    git("clone", ".", "vendor")
    as_source("vendor/spec.json")
    commit_all()
    review().expect(0)
    for name, cause in (("vendor/.env", "git ignores"), ("vendor/new.json", "does not track")):
        as_source(name)
        commit_all()
        write(name, {SECRET: SECRET})
        review().expect(2, cause)
    write("spec.json", pets(Toy=TEXT))
    write("vendor/new.json", pets())
    review().expect(0)


def test_no_cluster_is_asked_and_no_overlay_is_downloaded(web):
    as_source("cluster:")
    review().expect(2, "specfix fetch")
    as_overlay(web.serve(overlay()))
    review().expect(2)
    assert not web.requests


def test_a_token_on_the_command_line_goes_to_the_bases_source(private):
    review("--token-env", "OTHER").expect(0)
    assert tokens_at(private) == {f"Bearer {SECRET}"}


def test_packages_that_share_a_source_each_send_their_own_token(web, monkeypatch):
    url = web.serve(pets())
    tables = []
    for name in ("api", "other"):
        monkeypatch.setenv(name.upper(), name)
        tables.append(f'[packages.{name}]\nsource = "{url}"\ntoken-env = "{name.upper()}"\n')
    write("specfix.toml", "".join(tables))
    run("regen").expect(0)
    unpin()
    commit_all()
    git("tag", "--force", "base")
    web.requests.clear()
    review().expect(0)
    assert tokens_at(web) == {"Bearer api", "Bearer other"}


def test_a_reference_to_an_allowed_server_gets_no_token(web, monkeypatch):
    monkeypatch.setenv("SPEC_TOKEN", SECRET)
    configure(allow_refs=[web.url], token_env="SPEC_TOKEN")
    make_base()
    write("spec.json", pets(Owner={"$ref": web.serve(record(name=TEXT), "/owner.json")}))
    review().expect(0)
    assert tokens_at(web) == {None}


@pytest.mark.parametrize(("is_link", "words"), [(False, "adds this file"), (True, "new symlink")])
def test_the_change_cannot_supply_a_certificate_that_the_base_lacks(private, is_link, words):
    configure(source=f"{private.url}/spec.json", ca="ca.pem")
    commit_all()
    git("tag", "--force", "base")
    if is_link:
        link("ca.pem", write("../outside/ca.pem", SECRET))
    else:
        git("add", write("ca.pem", SECRET))
    review().expect(2, "ca.pem", words)
    assert not private.requests


def test_any_of_the_bases_allowed_folders_may_open_a_file():
    configure(allow_refs=["../outside", "..", "private"])
    make_base()
    write("private/owner.json", record(name=TEXT))
    write("spec.json", pets(Owner={"$ref": "private/owner.json"}))
    review().expect(0)


def test_the_bases_source_cannot_become_a_link_to_a_file_that_the_ci_job_writes():
    git("add", "--force", write(".env", pets()))
    link("spec.json", ".env")
    commit_all()
    review().expect(0)
    write(".env", {SECRET: SECRET})
    review().expect(2, "spec.json", "git ignores")
