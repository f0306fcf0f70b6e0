"""A real kube-apiserver, on etcd, takes the chart. With no kubelet, no pod runs."""

import json
import secrets
import subprocess

import pytest
from support.paths import ROOT
from support.programs import free_address, run, running, tool
from support.server import eventually

# Enough of the Prometheus Operator's definition for the API server to store a ServiceMonitor.
SERVICE_MONITORS = """
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: servicemonitors.monitoring.coreos.com}
spec:
  group: monitoring.coreos.com
  scope: Namespaced
  names: {kind: ServiceMonitor, plural: servicemonitors}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
"""


@pytest.fixture(scope="module")
def kubeconfig(tmp_path_factory):
    """The flag that points kubectl and helm at an API server on loopback."""
    folder = tmp_path_factory.mktemp("kubernetes")
    etcd, peer, address = f"http://{free_address()}", f"http://{free_address()}", free_address()
    token = secrets.token_hex()
    (folder / "tokens").write_text(f"{token},admin,admin,system:masters\n")
    run("openssl", "genrsa", "-out", folder / "key")
    cluster = {"server": f"https://{address}", "certificate-authority": "apiserver.crt"}
    config = {
        "clusters": [{"name": "test", "cluster": cluster}],
        "users": [{"name": "test", "user": {"token": token}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        "current-context": "test",
    }
    (folder / "config").write_text(json.dumps(config))
    flag = f"--kubeconfig={folder}/config"

    etcd_flags = f"""--listen-client-urls={etcd} --advertise-client-urls={etcd}
        --listen-peer-urls={peer} --initial-advertise-peer-urls={peer}
        --initial-cluster=default={peer}"""
    api_flags = f"""--etcd-servers={etcd} --secure-port={address.split(":")[1]} --cert-dir=.
        --bind-address=127.0.0.1 --advertise-address=127.0.0.1 --endpoint-reconciler-type=none
        --token-auth-file=tokens --authorization-mode=RBAC --service-account-issuer=test
        --service-account-key-file=key --service-account-signing-key-file=key"""
    ready = [tool("kubectl"), flag, "get", "--raw=/readyz"]
    with (
        running(tool("etcd"), *etcd_flags.split(), cwd=folder),
        running(tool("kube-apiserver"), *api_flags.split(), cwd=folder),
    ):
        eventually(lambda: subprocess.run(ready, capture_output=True).returncode == 0, 180)
        run("kubectl", flag, "apply", "-f-", input=SERVICE_MONITORS)
        run("kubectl", flag, "wait", "--for=condition=Established", "crd", "--all")
        yield flag


@pytest.mark.parametrize(
    ("namespace", "values", "kinds"),
    [
        ("node", "volume.size=1Gi", {"StatefulSet"}),
        ("cluster", "postgres.existingSecret=pg", {"Deployment", "PodDisruptionBudget"}),
    ],
)
def test_the_chart_installs_and_an_upgrade_keeps_its_secrets(kubeconfig, namespace, values, kinds):
    where = [kubeconfig, f"--namespace={namespace}"]
    run("kubectl", *where, "create", "namespace", namespace)
    run("kubectl", *where, "label", "ns", namespace, "pod-security.kubernetes.io/warn=restricted")
    chart = ["engram", ROOT / "deploy/helm", *where]
    chart.append(f"--set=image.repository=engram,serviceMonitor.enabled=true,{values}")

    def get(what):
        selector = "--selector=app.kubernetes.io/name=engram"
        return json.loads(run("kubectl", *where, "get", what, selector, "-ojson").stdout)["items"]

    # This fails on an unknown field, and on a pod that breaks the "restricted" standard.
    strictly = ["--dry-run=server", "--validate=strict", "--warnings-as-errors"]
    manifest = run(tool("helm"), "template", *chart).stdout
    run("kubectl", *where, "create", *strictly, "-f-", input=manifest)

    run("helm", "install", *chart)
    made = {item["kind"] for item in get("all,secrets,pdb,servicemonitors")}
    assert made == kinds | {"Secret", "Service", "ServiceMonitor"}

    before = [secret["data"] for secret in get("secrets")]
    run("helm", "upgrade", *chart, "--set=image.tag=next")
    assert [secret["data"] for secret in get("secrets")] == before
