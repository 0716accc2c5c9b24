# docs/reference/helm-values.md describes every value. It is generated from this file and values.schema.json.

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

access:
  # People log in with their own Kubernetes token. Who may get campaigns may read, and who may update them may write.
  kubernetesLogin: false
  # Of the token in each namespace's Secret collegium-access, which is renewed when half of this is over.
  tokenLifetime: 24h
  # Earlier releases gave out tokens that never expire. Turn this off once nobody uses a copy of one.
  acceptTokensWithoutExpiry: true

# Where a Campaign's `notify` may send, by name. Each Secret, in this namespace, holds an Apprise URL.
notifications: {}
#  team-chat:
#    urlSecret: {name: team-chat, key: url}
#    namespaces: [research]                # without it, all may use it

backup:
  # As in a CronJob, such as "0 3 * * *". Empty: no scheduled backups.
  schedule: ""
  # A PersistentVolumeClaim in this namespace, on other storage than the archive's.
  claim: ""
  keep: 7
  # The alert fires when the last backup is older than this.
  overdueAfter: 26h

# A ConfigMap of certificates to trust, in place of the public ones, so it should hold those too.
# It must be in this namespace, and in each one whose tasks have requirements.
caBundle: {configMap: "", key: ca.crt}

# The cluster chooses each pod's user and group, as OpenShift does.
assignedUserIds: false

operator:
  # 1, or 0 while a backup is restored: the operator would tell the empty archive of running campaigns.
  replicas: 1
  resources:
    requests: {cpu: 50m, memory: 128Mi}
    limits: {memory: 512Mi}
  nodeSelector: {}
  tolerations: []
  affinity: {}
  priorityClassName: ""
  podLabels: {}
  podAnnotations: {}

archive:
  # More than one needs `database` and `blobs`.
  replicas: 1
  # With both of these the archive has no volume. Without them it keeps SQLite and a folder on one.
  database: {}
  #  urlSecret: {name: postgres, key: uri}   # postgresql://user:password@host:5432/name
  blobs: {}
  #  url: s3://bucket/prefix
  #  endpoint: https://minio.example.org     # not needed for AWS
  #  credentialsSecret: s3                   # with AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY
  # For a cloud's workload identity, in place of credentialsSecret.
  serviceAccountAnnotations: {}
  # Model calls' transcripts are deleted at this age, such as 90d. Empty: they are kept.
  transcriptRetention: ""
  # What each namespace may store, such as 50Gi, and other limits for some, as {research: 200Gi}. Empty: no limit.
  storageQuota: ""
  storageQuotas: {}
  storage:
    # The claim is kept when the release is uninstalled. SQLite needs a block volume, not NFS.
    size: 20Gi
    className: ""
    existingClaim: ""
  # A Qdrant server. Empty: the embedded engine.
  qdrantUrl: ""
  # Begins the collection's name there. Empty: this namespace and release, so installations can share a server.
  qdrantCollection: ""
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
  affinity: {}
  priorityClassName: ""
  podLabels: {}
  podAnnotations: {}

gateway:
  replicas: 1
  env: []
  resources:
    requests: {cpu: 50m, memory: 128Mi}
    limits: {memory: 1Gi}
  nodeSelector: {}
  tolerations: []
  affinity: {}
  priorityClassName: ""
  podLabels: {}
  podAnnotations: {}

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
  dnsPorts: [53]
  # More NetworkPolicy rules for every pod of a campaign. Candidates still have no network.
  egress: []
  ingress: []
  # For every Job and pod of a campaign.
  labels: {}
  annotations: {}
  priorityClassName: ""
  # The Kueue LocalQueue of agents and installers, which a namespace's default queue would otherwise take.
  agentQueueName: ""
  # What a sandbox or a lab's agent may ask for. A * matches any text, as in example.org/*.
  allowed: {priorityClasses: [], labels: [], annotations: []}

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
  # A Secret in this namespace, whose `token` Prometheus must then send for the archive's metrics.
  # Without one, any pod that reaches the Service can read those of every namespace.
  tokenSecret: ""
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
