image:
  # One image serves every part. Build it with `make image IMAGE=…`, and push it where the nodes can pull it.
  name: localhost/collegium:dev
  # For sandboxes that ask for an NVIDIA GPU and name no image. Empty: `name` with -cuda after it, as
  # `make image-cuda IMAGE=…` builds it.
  cuda: ""
  pullPolicy: IfNotPresent
  # For the pods of this namespace, as [{name: …}]. Those of campaigns use workloads.imagePullSecrets.
  pullSecrets: []

# The namespaces to serve, which must exist. Empty: all. With a list, the operator has no right elsewhere.
namespaces: []

# Model providers, by the name that manifests use: `model: openai/gpt-6-luna`. Only the gateway gets the keys.
providers: {}
#  openai:
#    url: https://api.openai.com/v1
#    keySecret: {name: openai, key: key}   # a Secret in this namespace
#    monthlyUsd: 500                       # for each namespace
#    namespaces: [research]                # without it, all may use the provider
#  anthropic:
#    url: https://api.anthropic.com/v1
#    keySecret: {name: anthropic, key: key}
#  vllm:
#    url: http://vllm.models.svc:8000/v1
#    apis: [chat, responses]               # agents use the first; the default is known for big hosts, else [chat]
#    concurrency: 16
#    models:
#      Qwen/Qwen3-32B: {prices: {input: "0.1", output: "0.3"}, contextWindow: 32768}   # USD per million tokens
#  ollama:
#    url: http://ollama.models.svc:11434/v1
#    models:
#      llama3.2: {prices: {input: 0, output: 0}, contextWindow: 8192, maxOutputTokens: 2048}

crds:
  # They are upgraded with the release, and kept when it is uninstalled.
  install: true

rbac:
  # Adds campaigns and labs to the cluster's view, edit and admin roles.
  aggregate: true

# The Secret whose `key` signs every token. The operator makes it if it is missing.
signingKeySecret: collegium-signing-key

operator:
  # 1, or 0 while a backup is restored: the operator would tell the empty archive of running campaigns.
  replicas: 1
  resources:
    requests: {cpu: 50m, memory: 128Mi}
    limits: {memory: 512Mi}
  nodeSelector: {}
  tolerations: []

archive:
  storage:
    # The claim is kept when the release is uninstalled. SQLite needs a block volume, not NFS.
    size: 20Gi
    className: ""
    existingClaim: ""
  # A Qdrant server. Empty: the embedded engine.
  qdrantUrl: ""
  # Lets laboratories search arXiv. Their queries then leave the cluster.
  arxiv: false
  # Who may reach the archive through the API server, as `collegium` does: RBAC subjects such as
  # {kind: Group, name: researchers}. Cluster administrators always may. A namespace's token is needed too.
  users: []
  ingress:
    enabled: false
    className: ""
    host: ""
    tlsSecret: ""
    annotations: {}
  # As in a container: HF_TOKEN for gated data sets, or HTTPS_PROXY.
  env: []
  resources:
    requests: {cpu: 100m, memory: 1Gi}
    limits: {memory: 4Gi}
  nodeSelector: {}
  tolerations: []

gateway:
  replicas: 1
  env: []
  resources:
    requests: {cpu: 50m, memory: 128Mi}
    limits: {memory: 1Gi}
  nodeSelector: {}
  tolerations: []

# Defaults for the pods of campaigns. A lab's agent.resources and a campaign's sandbox add to them.
workloads:
  agent:
    requests: {cpu: 25m, memory: 128Mi}
    limits: {memory: 512Mi}
  referee:
    requests: {cpu: 50m, memory: 256Mi}
    limits: {memory: 2Gi}
  cell:
    requests: {cpu: 100m, memory: 256Mi}
    limits: {memory: 2Gi}
  # The cell in which an agent with tools runs commands. A campaign's sandbox may raise its limits.
  workspace:
    requests: {cpu: 25m, memory: 64Mi}
    limits: {memory: 2Gi}
  # A claim for each campaign whose task uses $CHECKPOINT. Sandboxes on several nodes need ReadWriteMany.
  checkpoints: {size: 20Gi, storageClassName: "", accessModes: [ReadWriteOnce]}
  # A sandbox gives up its GPUs when it has had nothing to run for this long.
  sandboxIdleSeconds: 20
  # After this long it takes no new run, so that a busy campaign cannot keep GPUs from the others.
  sandboxTenureSeconds: 300
  # Each must exist in every namespace that has campaigns.
  imagePullSecrets: []
  nodeSelector: {}
  tolerations: []
  # NetworkPolicy peers that answer DNS. With NodeLocal DNSCache, add its address as an ipBlock.
  dnsPeers:
    - namespaceSelector:
        matchLabels: {kubernetes.io/metadata.name: kube-system}
      podSelector:
        matchLabels: {k8s-app: kube-dns}

# How tasks' `requirements` are installed, by a pod that has no token, label or data.
packages:
  index: https://pypi.org/simple
  # Also build packages that have no wheel. That runs their code, with the index in reach.
  allowSource: false
  # The NetworkPolicy rules by which that pod reaches the index. Narrow them to your mirror.
  egress:
    - ports: [{protocol: TCP, port: 443}]
  # A claim for each namespace that needs one. Pods on several nodes need ReadWriteMany.
  storage: {size: 20Gi, storageClassName: "", accessModes: [ReadWriteOnce]}

monitoring:
  # This and `alerts` need the Prometheus Operator. Give them the labels that your Prometheus selects.
  serviceMonitor:
    enabled: false
    interval: 30s
    labels: {}
  alerts:
    enabled: false
    labels: {}
  # A ConfigMap for the sidecar of Grafana's own chart.
  dashboards:
    enabled: false
    labels: {grafana_dashboard: "1"}
