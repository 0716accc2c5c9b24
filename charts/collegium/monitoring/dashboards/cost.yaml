title: Collegium / Cost
variables:
  - name: namespace
    query: label_values(collegium_campaign_phase, namespace)
panels:
  - title: Spent, by campaign
    unit: currencyUSD
    query: sum by (campaign) (collegium_cost_usd_total{namespace="$namespace"})
    legend: "{{campaign}}"
  - title: Dollars left, by campaign
    unit: currencyUSD
    query: max by (campaign) (collegium_budget_left{namespace="$namespace", budget="usd"})
    legend: "{{campaign}}"
  - title: Spent per hour, by model
    unit: currencyUSD
    query: 3600 * sum by (model) (rate(collegium_cost_usd_total{namespace="$namespace"}[$__rate_interval]))
    legend: "{{model}}"
  - title: Spent, by lab and stage
    unit: currencyUSD
    query: sum by (lab, stage) (collegium_cost_usd_total{namespace="$namespace"})
    legend: "{{lab}} {{stage}}"
  - title: Tokens
    unit: short
    query: sum by (model, direction) (collegium_tokens_total{namespace="$namespace"})
    legend: "{{model}} {{direction}}"
  - title: Estimated, because no provider reported it
    unit: currencyUSD
    query: sum by (campaign) (collegium_estimated_cost_usd_total{namespace="$namespace"})
    legend: "{{campaign}}"
  - title: GPU time, by campaign
    unit: s
    query: max by (campaign) (collegium_gpu_seconds_total{namespace="$namespace"})
    legend: "{{campaign}}"
  - title: Spent, by namespace (all of them)
    unit: currencyUSD
    query: sum by (namespace) (collegium_cost_usd_total)
    legend: "{{namespace}}"
