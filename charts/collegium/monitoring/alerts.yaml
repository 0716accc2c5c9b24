groups:
  - name: collegium
    rules:
      - alert: CollegiumOperatorAbsent
        expr: absent(collegium_operator_backlog)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: The operator is not running, so no campaign starts, ends or gets new pods. Read its log.
      - alert: CollegiumArchiveUnreachable
        expr: collegium_operator_archive_reachable == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: The archive does not answer, so every campaign waits. Look at its pod and its volume.
      - alert: CollegiumReconcilesFailing
        expr: >-
          sum(rate(collegium_operator_reconciles_total{result="error"}[5m]))
          / sum(rate(collegium_operator_reconciles_total[5m])) > 0.2
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: More than a fifth of the operator's reconciles fail. Its log says why.
      - alert: CollegiumCampaignStalled
        expr: collegium_campaigns_stalled > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: >-
            Campaigns in {{ $labels.namespace }} wait with {{ $labels.reason }}.
            `kubectl describe campaigns` says what mends that.
      - alert: CollegiumProviderFailing
        expr: >-
          sum by (provider) (rate(collegium_provider_calls_total{result!~"ok|UnsupportedParameter"}[5m]))
          / sum by (provider) (rate(collegium_provider_calls_total[5m])) > 0.5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Most calls to {{ $labels.provider }} fail. Check its key, its quota and its status page.
      - alert: CollegiumRunsErring
        expr: sum by (namespace, campaign) (increase(collegium_experiments_total{outcome="error"}[30m])) > 3
        labels: {severity: warning}
        annotations:
          summary: >-
            Runs of {{ $labels.namespace }}/{{ $labels.campaign }} are lost to faults of the platform or a provider.
            Read its sandboxes' logs.
      - alert: CollegiumApprovalWaiting
        expr: max by (namespace, campaign) (collegium_waiting_approvals) > 0
        for: 30m
        labels: {severity: info}
        annotations:
          summary: >-
            An agent of {{ $labels.namespace }}/{{ $labels.campaign }} waits for a person.
            Answer with `collegium approve`, or on the campaign's page.
      - alert: CollegiumBackupMissed
        expr: collegium_backup_age_seconds > collegium_backup_overdue_after_seconds
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: No backup has been kept in time. Read the log of the backup CronJob's last pod.
