title: Collegium / Campaign
variables:
  - name: namespace
    query: label_values(collegium_campaign_phase, namespace)
  - name: campaign
    query: label_values(collegium_campaign_phase{namespace="$namespace"}, campaign)
panels:
  - title: Phase
    type: stat
    query: collegium_campaign_phase{namespace="$namespace", campaign="$campaign"} == 1
    legend: "{{phase}}"
  - title: Verdict
    type: stat
    query: collegium_campaign_verdict{namespace="$namespace", campaign="$campaign"}
    legend: "{{verdict}}"
  - title: Scores (best is optimistic; believe sealed)
    query: max by (kind) (collegium_score{namespace="$namespace", campaign="$campaign"})
    legend: "{{kind}}"
  - title: Budget left
    unit: percentunit
    query: >-
      max by (budget) (collegium_budget_left{namespace="$namespace", campaign="$campaign"}
      / collegium_budget_limit{namespace="$namespace", campaign="$campaign"})
    legend: "{{budget}}"
  - title: Experiments by outcome
    query: max by (outcome) (collegium_experiments_total{namespace="$namespace", campaign="$campaign"})
    legend: "{{outcome}}"
  - title: Open runs
    query: sum by (state) (collegium_open_runs{namespace="$namespace", campaign="$campaign"})
    legend: "{{state}}"
  - title: Duplicates avoided
    query: max(collegium_duplicates_total{namespace="$namespace", campaign="$campaign"})
    legend: duplicates
  - title: Papers
    query: max(collegium_papers_total{namespace="$namespace", campaign="$campaign"})
    legend: papers
