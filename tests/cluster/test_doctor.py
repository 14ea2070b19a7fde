import json

import trustme

from herdsman.adapters.harness.connection import START_SECONDS
from tests.rig.waiting import PATIENCE, is_running


def start_doctor(herd):
    return herd.spawn("doctor", "played", "--json")


def findings(doctor):
    # A real harness's start is seconds of CPU, so on a busy machine it needs the time that the doctor allows it.
    stdout, stderr = doctor.communicate(timeout=PATIENCE + 2 * START_SECONDS)
    assert "Traceback" not in stderr
    answer = json.loads(stdout)
    return answer["ok"], {each["name"]: (each["status"], each["detail"]) for each in answer["checks"]}


def test_it_checks_each_machine_and_disturbs_no_work(herd, manager, cluster):
    good = cluster.add("north", slots=2, threads=1, OPENAI_API_KEY="dummy").ready()
    lead = herd.lead(manager)
    (older := cluster.root / "older/herdsman-0.0.1.dist-info").mkdir(parents=True)
    (older / "METADATA").write_text("Metadata-Version: 2.1\nName: herdsman\nVersion: 0.0.1\n")
    unfit = [
        cluster.add("old", PYTHONPATH=str(older.parent)),
        cluster.add("slotless", slots=0),
        cluster.add("twin", HERDSMAN_HOME=str(good.home)),
    ]
    for worker in unfit:
        worker.ready()
    herd.configure('[roles.lead]\nharness = "builtin"\nmodel = "openai:scripted"')
    ok, found = findings(start_doctor(herd))
    assert not ok
    assert found[good.name][0] == "warning"
    assert "2 slots. Dask fills no more than 1" in found[good.name][1]
    assert (found[f"{good.name} builtin"][0], found[f"{good.name} remote"][0]) == ("ok", "ok")
    reasons = " ".join(
        detail for name, (status, detail) in found.items() if name.startswith("tls:") and status == "failed"
    )
    for words in ("It has Herdsman 0.0.1", "--resources slots=N", "Another worker has its home"):
        assert words in reasons
    assert is_running(lead.pid)


def test_a_lead_works_on_while_its_machine_is_slow_to_import_the_doctors_job(herd, manager, cluster, latch):
    (slow := cluster.root / "slow").mkdir()
    (slow / "sitecustomize.py").write_text(
        "import os, sys\n"
        "def hold(event, arguments):\n"
        "    if event == 'import' and arguments[0] == 'herdsman.cli.doctor.cluster':\n"
        f"        os.system({latch.line!r})\n"
        "sys.addaudithook(hold)\n"
    )
    worker = cluster.add("north", PYTHONPATH=str(slow)).ready()
    lead = herd.lead(manager)
    doctor = start_doctor(herd)
    latch.wait()
    try:
        lead.message_supervisor(message="Still here.")
        manager.receive("message", text="Still here.")
    finally:
        latch.release()
    assert findings(doctor)[1][worker.name][0] == "ok"
    assert is_running(lead.pid)


def test_it_names_a_harness_that_a_machine_lacks(cold_herd, cluster):
    worker = cluster.add("north", PATH=cold_herd.bare_path("git")["PATH"]).ready()
    cold_herd.configure('[roles.lead]\nharness = "codex"')
    assert findings(start_doctor(cold_herd))[1][f"{worker.name} codex"] == ("failed", "`codex-acp` is not installed.")


def test_a_certificate_of_another_authority_gets_nowhere(cold_herd, cluster):
    cluster.add("north").ready()
    trustme.CA().issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(
        other := cluster.root / "other.pem"
    )
    for keys, words in (
        ({"tls_cert": other, "tls_key": other}, "cannot be reached"),
        ({"tls_ca": "/missing"}, "/missing"),
    ):
        cold_herd.cluster = cluster.settings(**keys)
        cold_herd.configure()
        status, detail = findings(start_doctor(cold_herd))[1]["cluster"]
        assert (status, words in detail) == ("failed", True), detail


def test_it_names_the_setting_of_a_remote_that_the_project_lacks(cold_herd):
    cold_herd.repo.git("remote", "remove", "origin")
    status, detail = findings(start_doctor(cold_herd))[1]["cluster remote"]
    assert status == "failed"
    assert "`remote` under [cluster]" in detail
