import json
import re
import shutil
from pathlib import Path

import yaml

from tests.e2e import knob
from tests.e2e.chart import rendered
from tests.e2e.commands import eventually, run
from tests.e2e.installation import MODEL
from tests.e2e.prometheus import prometheus


def alert_rules():
    (rule,) = rendered("PrometheusRule", monitoring={"alerts": {"enabled": True}})
    return rule["spec"]


def dashboards():
    config_maps = rendered("ConfigMap", monitoring={"dashboards": {"enabled": True}})
    (found,) = (one for one in config_maps if one["metadata"]["labels"].get("grafana_dashboard") == "1")
    return [json.loads(text) for text in found["data"].values()]


def test_each_alert_fires_on_its_fault_and_none_on_a_healthy_platform(tmp_path):
    (tmp_path / "rules.yaml").write_text(yaml.safe_dump(alert_rules()))
    cases = Path(shutil.copy(Path(__file__).with_name("alerts.yaml"), tmp_path))
    assert "SUCCESS" in run("promtool", "test", "rules", cases)
    assert all(rule["alert"] in cases.read_text() for rule in alert_rules()["groups"][0]["rules"])


def test_every_panel_and_alert_has_data_after_a_real_campaign(tenant, installation, provider, tmp_path):
    values = {"$namespace": tenant.namespace, "$campaign": "knob", "$__rate_interval": "10m"}
    boards = dashboards()
    assert len(boards) == 3
    panels = [target["expr"] for board in boards for panel in board["panels"] for target in panel["targets"]]
    alerts = " ".join(rule["expr"] for rule in alert_rules()["groups"][0]["rules"])
    expressions = [
        *(re.sub(r"\$\w+", lambda variable: values[variable[0]], panel) for panel in panels),
        *re.findall(r"collegium_\w+(?:\{.*?\})?", alerts),
    ]

    with provider(knob.turner()), prometheus(installation, tmp_path) as query:
        tenant.lab(workflow="Iterate", model=MODEL)
        tenant.start("waiting", labs=[{"name": "absent"}])
        knob.start(tenant, budget={"experiments": 5, "usd": 1})
        status = tenant.finished("knob")
        eventually(lambda: query(f'collegium_campaign_verdict{{namespace="{tenant.namespace}"}}'), "a scrape")

        empty = [text for text in expressions if all(series["value"][1] == "NaN" for series in query(text))]
        # Only an installation with scheduled backups has that one.
        assert empty == ["collegium_backup_overdue_after_seconds"]
        (best,) = query(f'collegium_score{{namespace="{tenant.namespace}", kind="best"}}')
        assert float(best["value"][1]) == status.best.score
