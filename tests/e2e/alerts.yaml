# For `promtool test rules`, beside the rules that the chart renders.
rule_files: [rules.yaml]
tests:
  - name: a healthy platform with a few faults
    interval: 1m
    input_series:
      - {series: collegium_operator_backlog, values: 0x60}
      - {series: collegium_operator_archive_reachable, values: 1x50 0 0 1x7}
      - {series: 'collegium_operator_reconciles_total{result="success"}', values: 0+100x60}
      - {series: 'collegium_operator_reconciles_total{result="error"}', values: 0+1x60}
      - {series: 'collegium_campaigns_stalled{namespace="a", reason="Unschedulable"}', values: _x40 1x20}
      - {series: 'collegium_provider_calls_total{provider="p", result="ok"}', values: 0+10x60}
      - {series: 'collegium_provider_calls_total{provider="p", result="ProviderUnavailable"}', values: 0+2x60}
      - {series: 'collegium_experiments_total{namespace="a", campaign="c", outcome="crashed"}', values: 0+5x60}
      - {series: 'collegium_experiments_total{namespace="a", campaign="c", outcome="error"}', values: 0x40 1x20}
      - {series: 'collegium_waiting_approvals{namespace="a", campaign="c"}', values: 0x40 1x20}
      - {series: collegium_backup_age_seconds, values: 80000+60x60}
      - {series: collegium_backup_overdue_after_seconds, values: 93600x60}
    promql_expr_test:
      - {expr: 'ALERTS{alertstate="firing"}', eval_time: 52m, exp_samples: []}

  - name: everything wrong at once
    interval: 1m
    input_series:
      - {series: collegium_operator_archive_reachable, values: 0x60}
      - {series: 'collegium_operator_reconciles_total{result="success"}', values: 0+2x60}
      - {series: 'collegium_operator_reconciles_total{result="error"}', values: 0+1x60}
      - {series: 'collegium_campaigns_stalled{namespace="a", reason="Unschedulable"}', values: 1x60}
      - {series: 'collegium_provider_calls_total{provider="good", result="ok"}', values: 0+100x60}
      - {series: 'collegium_provider_calls_total{provider="bad", result="ProviderUnavailable"}', values: 0+2x60}
      - {series: 'collegium_experiments_total{namespace="a", campaign="c", outcome="error"}', values: 0+1x60}
      - {series: 'collegium_waiting_approvals{namespace="a", campaign="c"}', values: 1x60}
      - {series: collegium_backup_age_seconds, values: 93000+60x60}
      - {series: collegium_backup_overdue_after_seconds, values: 93600x60}
    promql_expr_test:
      - expr: count by (alertname, namespace, provider) (ALERTS{alertstate="firing"})
        eval_time: 52m
        exp_samples:
          - {labels: '{alertname="CollegiumOperatorAbsent"}', value: 1}
          - {labels: '{alertname="CollegiumArchiveUnreachable"}', value: 1}
          - {labels: '{alertname="CollegiumReconcilesFailing"}', value: 1}
          - {labels: '{alertname="CollegiumCampaignStalled", namespace="a"}', value: 1}
          - {labels: '{alertname="CollegiumProviderFailing", provider="bad"}', value: 1}
          - {labels: '{alertname="CollegiumRunsErring", namespace="a"}', value: 1}
          - {labels: '{alertname="CollegiumApprovalWaiting", namespace="a"}', value: 1}
          - {labels: '{alertname="CollegiumBackupMissed"}', value: 1}
