title: Collegium / Platform
panels:
  - title: Campaigns by phase
    query: sum by (phase) (collegium_campaign_phase)
    legend: "{{phase}}"
  - title: Stalled campaigns
    query: sum by (namespace, reason) (collegium_campaigns_stalled)
    legend: "{{namespace}} {{reason}}"
  - title: Open runs
    query: sum by (state) (collegium_open_runs)
    legend: "{{state}}"
  - title: Experiments
    unit: ops
    query: sum by (outcome) (rate(collegium_experiments_total[$__rate_interval]))
    legend: "{{outcome}}"
  - title: Calls to providers
    unit: reqps
    query: sum by (provider, result) (rate(collegium_provider_calls_total[$__rate_interval]))
    legend: "{{provider}} {{result}}"
  - title: Providers' latency, 95th percentile
    unit: s
    query: >-
      histogram_quantile(0.95,
      sum by (provider, le) (rate(collegium_provider_call_seconds_bucket[$__rate_interval])))
    legend: "{{provider}}"
  - title: Reconciles
    unit: ops
    query: sum by (kind, result) (rate(collegium_operator_reconciles_total[$__rate_interval]))
    legend: "{{kind}} {{result}}"
  - title: Reconcile time, 95th percentile
    unit: s
    query: >-
      histogram_quantile(0.95,
      sum by (kind, le) (rate(collegium_operator_reconcile_seconds_bucket[$__rate_interval])))
    legend: "{{kind}}"
  - title: Reconciles that wait for a worker
    query: max(collegium_operator_backlog)
    legend: backlog
  - title: Archive reachable
    query: min(collegium_operator_archive_reachable)
    legend: reachable
