"""Faults of S3, injected by a proxy in front of a moto server. Both are on 127.0.0.1."""

import base64
import hashlib
import itertools
import json
import re
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import pipeline
from pipeline.storage.folders import Bucket
from pipeline.storage.stores import lease
from tests.projects import MENDELEEV, grid_with, wait_for
from tests.servers import faulty_proxy, s3_error

ADA, DEED = grid_with(A=1, DA=2).encode(), grid_with(DE=1, ED=2).encode()


@pytest.fixture
def proxy(s3):
    with faulty_proxy() as proxy:
        yield proxy


@pytest.fixture
def bucket(s3, proxy, project, monkeypatch):
    """The prefix of a project that lives on S3, with one source."""
    monkeypatch.setattr(lease, "RENEW_SECONDS", 0.2)
    prefix = f"puzzles/{project.root.name}"
    project.configure(raw=f"s3://{prefix}/raw", processed=f"s3://{prefix}/out", files="'*/*'", tables="[answers]")
    s3.pipe(f"{prefix}/raw/one/a.txt", MENDELEEV.encode())
    return prefix


def names(project):
    return pipeline.read_table("names", "answers", project.config)["name"].tolist()


@pytest.mark.parametrize("fault", [(503, "SlowDown"), (400, "ExpiredToken")])
def test_a_fault_in_listing_or_reading_the_sources_fails_the_run(s3, proxy, bucket, project, fault):
    s3.pipe(f"{bucket}/raw/two/a.txt", ADA)
    project.run()
    s3.pipe(f"{bucket}/raw/two/b.txt", DEED)
    for failing in itertools.count():
        seen = itertools.count()
        proxy.fault = lambda request: "/raw/" in request.line and next(seen) == failing and s3_error(*fault)  # noqa: B023
        try:
            project.run()
            break
        except pipeline.PuzzlemillError as error:
            assert (error.exit_status, "s3://" in str(error)) == (1, True)  # noqa: PT017
        assert names(project) == ["MENDELEEV", "ADA"]
    assert failing >= 3
    assert names(project) == ["MENDELEEV", "ADA", "DEED"]


def test_a_fault_at_any_request_either_fails_the_run_or_is_harmless(s3, proxy, bucket, project, monkeypatch):
    monkeypatch.setattr(lease, "RENEW_SECONDS", 100)
    project.run()
    for failing in itertools.count():
        before, (text, name) = names(project), [(ADA, "ADA"), (DEED, "DEED")][failing % 2]
        s3.pipe(f"{bucket}/raw/one/a.txt", text + b"\n" * failing)
        seen = itertools.count()
        proxy.fault = lambda request: next(seen) == failing and s3_error(400, "ExpiredToken")  # noqa: B023
        try:
            project.run()
            expected = [name]
        except pipeline.PuzzlemillError:
            expected = before
        proxy.fault = lambda request: None
        assert names(project) == expected
        if next(seen) <= failing:
            break
    assert failing > 15


def test_a_download_that_breaks_off_is_tried_again(proxy, bucket, project):
    def cut_once(request):
        if request.line.startswith("GET") and request.line.endswith("a.txt") and not cut:
            status, headers, body = request.forward()
            cut.append(request.line)
            return status, headers, body[:100]
        return None

    cut, proxy.fault = [], cut_once
    assert project.run()["solved"] == len(cut) == 1


@pytest.mark.parametrize("first_run", [True, False])
@pytest.mark.parametrize("winner_is_done", [True, False])
def test_a_run_that_stalls_at_the_manifest_does_not_publish(
    s3, proxy, bucket, project, monkeypatch, tmp_path, first_run, winner_is_done
):
    if not first_run:
        project.run()
    stalled, resume = threading.Event(), threading.Event()

    def stall(request):
        if request.line.startswith("PUT") and request.line.endswith("_puzzlemill.json") and not stalled.is_set():
            stalled.set()
            resume.wait(120)
        elif stalled.is_set() and request.line.startswith("PUT") and request.line.endswith(held):
            return s3_error(400, "RequestTimeout")
        elif stalled.is_set() and not winner_is_done and request.line.endswith("a.txt"):
            resume.set()
            wait_for(loser.done)
        return None

    held, proxy.fault = f"leases/{1 if first_run else 2:012d}", stall
    s3.pipe(f"{bucket}/raw/one/a.txt", ADA)
    with ThreadPoolExecutor() as pool:
        loser = pool.submit(project.run)
        assert stalled.wait(120)
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "another machine"))
        monkeypatch.setattr(lease, "DEAD_SECONDS", 0.3)
        s3.pipe(f"{bucket}/raw/one/a.txt", DEED)
        try:
            assert project.run()["solved"] == 1
        finally:
            resume.set()
        with pytest.raises(pipeline.PuzzlemillError, match="another took its place"):
            loser.result(120)
    assert names(project) == ["DEED"]
    assert sorted(pipeline.read_runs(project.config)["exit_status"]) == [0] * (2 - first_run) + [1]
    assert not project.run()["changed"]


@pytest.mark.parametrize("refusal", [(409, "ConditionalRequestConflict"), (412, "PreconditionFailed")])
def test_losing_the_race_for_the_lock_means_waiting(proxy, bucket, project, refusal):
    refusals = iter([s3_error(*refusal)] * 2)
    proxy.fault = lambda request: "leases/" in request.line and "If-None-Match" in request.headers and next(refusals, 0)
    assert project.run()["solved"] == 1
    assert not list(refusals)


def test_a_conditional_write_that_is_sent_twice_counts_as_done(proxy, bucket, project):
    def twice(request):
        if request.command == "PUT" and ("If-Match" in request.headers or "If-None-Match" in request.headers):
            request.forward()

    proxy.fault = twice
    assert project.run()["solved"] == 1
    assert names(project) == ["MENDELEEV"]
    assert len(pipeline.read_runs(project.config)) == 1


def is_delete(request):
    return request.command == "POST" and request.line.endswith("?delete")


def failed_keys(request, code):
    """The reply to a DeleteObjects request in which every key failed."""
    keys = re.findall("<Key>.*?</Key>", request.body.decode())
    errors = "".join(f"<Error>{key}<Code>{code}</Code><Message>injected</Message></Error>" for key in keys)
    return 200, {"Connection": "close"}, f"<DeleteResult>{errors}</DeleteResult>".encode()


def test_a_key_that_cannot_be_deleted_fails_the_run_and_frees_the_lease(s3, proxy, bucket, project):
    project.run()
    s3.pipe(f"{bucket}/raw/one/a.txt", ADA)
    proxy.fault = lambda request: is_delete(request) and failed_keys(request, "AccessDenied")
    with pytest.raises(pipeline.PuzzlemillError, match=f"cannot delete s3://{bucket}/out/.*1: AccessDenied"):
        project.run()
    assert names(project) == ["MENDELEEV"]
    assert json.loads(s3.cat(max(s3.find(f"{bucket}/out/_puzzlemill/leases"))))["owner"] is None


def test_a_key_whose_deletion_failed_once_is_deleted_again(s3, proxy, bucket):
    faults = iter(["InternalError"])
    proxy.fault = lambda request: is_delete(request) and (code := next(faults, None)) and failed_keys(request, code)
    Bucket(f"s3://{bucket}/raw").remove(["one/a.txt"])
    assert (list(faults), s3.find(bucket)) == ([], [])


def test_runs_work_on_a_store_that_requires_content_md5(s3, proxy, bucket, project):
    def require_md5(request):
        digest = base64.b64encode(hashlib.md5(request.body).digest()).decode()
        return is_delete(request) and request.headers["Content-MD5"] != digest and s3_error(400, "MissingContentMD5")

    proxy.fault = require_md5
    project.run()
    assert not project.run()["changed"]
    assert len(s3.find(f"{bucket}/out/_puzzlemill/leases")) == 1
    Bucket(f"s3://{bucket}").remove(["a\nb"])  # botocore escapes a line break after it has built the request


@pytest.mark.parametrize(("region", "expected"), [("eu-west-2", "eu-west-2"), ("", "us-east-1")])
def test_aws_region_comes_before_aws_default_region(proxy, bucket, monkeypatch, region, expected):
    signatures = []
    proxy.fault = lambda request: signatures.append(request.headers["Authorization"])
    monkeypatch.setenv("AWS_REGION", region)
    assert Bucket(f"s3://{bucket}/raw").exists()
    assert f"/{expected}/s3/aws4_request" in signatures[0]


def test_a_run_needs_no_home_folder(mill, bucket):
    done = mill("run", "--json", env={"HOME": "/dev/null", "XDG_CACHE_HOME": ""})
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["collections"][0]["solved"] == 1
