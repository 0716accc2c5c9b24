# Generated from collegium/api by `make crds`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: campaigns.collegium.dev
  annotations:
    helm.sh/resource-policy: keep
spec:
  group: collegium.dev
  scope: Namespaced
  names:
    kind: Campaign
    singular: campaign
    plural: campaigns
    categories:
    - collegium
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Phase
      type: string
      jsonPath: .status.phase
    - name: Baseline
      type: string
      jsonPath: .status.rounded.baseline
    - name: Best
      type: string
      jsonPath: .status.rounded.best
    - name: Verdict
      type: string
      jsonPath: .status.finding.verdict
    - name: USD
      type: string
      jsonPath: .status.spent.usd
    - name: Experiments
      type: integer
      jsonPath: .status.spent.experiments
    - name: Stalled
      type: string
      jsonPath: .status.conditions[?(@.type=="Stalled")].status
    - name: Sealed
      type: string
      jsonPath: .status.rounded.sealed
      priority: 1
    - name: GPU-Hours
      type: string
      jsonPath: .status.spent.gpuHours
      priority: 1
    - name: Papers
      type: integer
      jsonPath: .status.papers
      priority: 1
    - name: Why
      type: string
      jsonPath: .status.conditions[?(@.type=="Stalled")].message
      priority: 1
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    schema:
      openAPIV3Schema:
        description: Labs search for a better solution to one task, within a budget; sealed evidence then judges
          it.
        type: object
        required:
        - spec
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            type: object
            required:
            - goal
            - labs
            - task
            properties:
              goal:
                description: What the agents should achieve, in words.
                type: string
                minLength: 1
                maxLength: 16384
              labs:
                description: The ResearchLabs that work on it.
                type: array
                minItems: 1
                maxItems: 16
                items:
                  type: object
                  required:
                  - name
                  properties:
                    name:
                      description: The object's name, in this namespace.
                      type: string
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      maxLength: 253
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys:
                - name
              task:
                description: 'The problem, its starting solution (the baseline) and its evaluator. Give exactly
                  one of builtin,

                  configMapRef and digest.'
                type: object
                properties:
                  builtin:
                    description: The name of a task that comes with Collegium.
                    type: string
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    maxLength: 253
                  configMapRef:
                    description: A ConfigMap whose keys are the task's files.
                    type: object
                    required:
                    - name
                    properties:
                      name:
                        description: The object's name, in this namespace.
                        type: string
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        maxLength: 253
                  digest:
                    description: The digest of a stored task, as `collegium task push` printed it.
                    type: string
                    pattern: ^sha256:[0-9a-f]{64}$
                    maxLength: 71
                  overrides:
                    description: Replaces some settings of the task's task.yaml, for this campaign only.
                    type: object
                    properties:
                      items:
                        description: Replaces settings of the task's items.
                        type: object
                        properties:
                          sealed:
                            description: The share of the items that is sealed, such as "0.5". With 0 there is no
                              sealed evidence.
                            pattern: ^([0-9]{1,12}(\.[0-9]{0,18})?|\.[0-9]{1,18})([numkM]?)$
                            x-kubernetes-int-or-string: true
                            minimum: 0
                            maxLength: 40
                          limit:
                            description: Uses only this many items, chosen by content hash.
                            type: integer
                            minimum: 1
                          seeds:
                            description: How many seeds a run has, for a task that has seeds.
                            type: integer
                            minimum: 2
                            maximum: 10000
                          concurrency:
                            description: How many items are evaluated at once.
                            type: integer
                            minimum: 1
                            maximum: 64
                      timeout:
                        description: The time limit of one whole run.
                        type: string
                        pattern: ^([0-9]{1,6}(\.[0-9]{1,6})?(ms|s|m|h|d)){1,5}$
                        maxLength: 80
                        x-kubernetes-validations:
                        - rule: self.matches('[1-9]')
                          message: a duration must be longer than zero
                      reseed:
                        description: Whether confirmation changes the seeds that the code sets, so that a lucky
                          one earns nothing.
                        type: boolean
                x-kubernetes-validations:
                - rule: '[has(self.builtin), has(self.configMapRef), has(self.digest)].exists_one(given, given)'
                  message: give exactly one of builtin, configMapRef and digest
              subjectModel:
                description: The model that candidates may call, as provider/name, if the task needs one.
                type: string
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?/[!-~]+$
                maxLength: 253
              strategy:
                description: 'How agents share: through a Graph of contributions, that graph by Agora''s published
                  rules, Papers,

                  Teams around hypotheses, or a Fuzz corpus. Planner, Log, Greedy, Isolated and Sampling are controls.'
                type: string
                enum:
                - Graph
                - Agora
                - Papers
                - Teams
                - Fuzz
                - Planner
                - Log
                - Greedy
                - Isolated
                - Sampling
                default: Graph
              budget:
                description: Hard limits. The search ends with the first that is reached.
                type: object
                properties:
                  usd:
                    description: 'The most to pay providers, in US dollars. Quote a decimal: "0.05".'
                    pattern: ^([0-9]{1,12}(\.[0-9]{0,18})?|\.[0-9]{1,18})([numkM]?)$
                    x-kubernetes-int-or-string: true
                    minimum: 0
                    maxLength: 40
                    maximum: 1000000000
                  experiments:
                    description: The most runs of agents' candidates. The baseline, duplicates and confirmation
                      are not counted.
                    type: integer
                    minimum: 1
                    maximum: 1000000000
                  papers:
                    description: The most papers that agents may publish.
                    type: integer
                    minimum: 1
                    maximum: 1000000000
                  duration:
                    description: The longest running time. Time spent pending or suspended is not counted.
                    type: string
                    pattern: ^([0-9]{1,6}(\.[0-9]{1,6})?(ms|s|m|h|d)){1,5}$
                    maxLength: 80
                    default: 24h
                    x-kubernetes-validations:
                    - rule: self.matches('[1-9]')
                      message: a duration must be longer than zero
                  gpuHours:
                    description: The most GPU time, summed over all runs.
                    pattern: ^([0-9]{1,12}(\.[0-9]{0,18})?|\.[0-9]{1,18})([numkM]?)$
                    x-kubernetes-int-or-string: true
                    minimum: 0
                    maxLength: 40
                default: {}
              confirmation:
                description: The test on sealed evidence that ends the campaign.
                type: object
                properties:
                  finalists:
                    description: How many of the best candidates are tried on sealed evidence.
                    type: integer
                    minimum: 1
                    maximum: 20
                    default: 3
                  alpha:
                    description: The accepted chance of confirming a gain that is not there, from "0.0001" to "0.5".
                    pattern: ^([0-9]{1,12}(\.[0-9]{0,18})?|\.[0-9]{1,18})([numkM]?)$
                    x-kubernetes-int-or-string: true
                    minimum: 0
                    maxLength: 40
                    default: '0.05'
                    x-kubernetes-validations:
                    - rule: type(self) == string && isQuantity(self) && quantity(self).compareTo(quantity('0.0001'))
                        >= 0 && quantity(self).compareTo(quantity('0.5')) <= 0
                      message: must be from "0.0001" to "0.5"
                  repeats:
                    description: 'How often each finalist and the baseline are run, if scores vary between runs
                      or the task has neither

                      items nor seeds.'
                    type: integer
                    minimum: 5
                    maximum: 100
                    default: 5
                  minimumGain:
                    description: 'A gain must be above this, in the metric''s own units, such as "0.005". The default
                      is a ten-millionth

                      of the baseline''s score.'
                    pattern: ^([0-9]{1,12}(\.[0-9]{0,18})?|\.[0-9]{1,18})([numkM]?)$
                    x-kubernetes-int-or-string: true
                    minimum: 0
                    maxLength: 40
                default: {}
              sandbox:
                description: Where candidates run.
                type: object
                properties:
                  priorityClassName:
                    description: The pods' PriorityClass, from those that the chart's workloads.allowed lists.
                    type: string
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    maxLength: 253
                  affinity:
                    description: The pods' affinity, as in a pod's spec. It can name only pods of the same namespace.
                    type: object
                    properties:
                      nodeAffinity:
                        description: Which nodes to run on.
                        type: object
                        properties:
                          requiredDuringSchedulingIgnoredDuringExecution:
                            description: The nodes that will do.
                            type: object
                            required:
                            - nodeSelectorTerms
                            properties:
                              nodeSelectorTerms:
                                description: One must hold.
                                type: array
                                items:
                                  type: object
                                  properties:
                                    matchExpressions:
                                      description: On the node's labels. All must hold.
                                      type: array
                                      items:
                                        type: object
                                        required:
                                        - key
                                        - operator
                                        properties:
                                          key:
                                            description: A label's key.
                                            type: string
                                          operator:
                                            description: How its value is matched.
                                            type: string
                                            enum:
                                            - In
                                            - NotIn
                                            - Exists
                                            - DoesNotExist
                                            - Gt
                                            - Lt
                                          values:
                                            description: What it is matched with.
                                            type: array
                                            items:
                                              type: string
                                    matchFields:
                                      description: On the node's fields. All must hold.
                                      type: array
                                      items:
                                        type: object
                                        required:
                                        - key
                                        - operator
                                        properties:
                                          key:
                                            description: A label's key.
                                            type: string
                                          operator:
                                            description: How its value is matched.
                                            type: string
                                            enum:
                                            - In
                                            - NotIn
                                            - Exists
                                            - DoesNotExist
                                            - Gt
                                            - Lt
                                          values:
                                            description: What it is matched with.
                                            type: array
                                            items:
                                              type: string
                          preferredDuringSchedulingIgnoredDuringExecution:
                            description: The nodes that are tried first.
                            type: array
                            items:
                              type: object
                              required:
                              - weight
                              - preference
                              properties:
                                weight:
                                  description: How much it counts.
                                  type: integer
                                  minimum: 1
                                  maximum: 100
                                preference:
                                  description: The nodes that are preferred.
                                  type: object
                                  properties:
                                    matchExpressions:
                                      description: On the node's labels. All must hold.
                                      type: array
                                      items:
                                        type: object
                                        required:
                                        - key
                                        - operator
                                        properties:
                                          key:
                                            description: A label's key.
                                            type: string
                                          operator:
                                            description: How its value is matched.
                                            type: string
                                            enum:
                                            - In
                                            - NotIn
                                            - Exists
                                            - DoesNotExist
                                            - Gt
                                            - Lt
                                          values:
                                            description: What it is matched with.
                                            type: array
                                            items:
                                              type: string
                                    matchFields:
                                      description: On the node's fields. All must hold.
                                      type: array
                                      items:
                                        type: object
                                        required:
                                        - key
                                        - operator
                                        properties:
                                          key:
                                            description: A label's key.
                                            type: string
                                          operator:
                                            description: How its value is matched.
                                            type: string
                                            enum:
                                            - In
                                            - NotIn
                                            - Exists
                                            - DoesNotExist
                                            - Gt
                                            - Lt
                                          values:
                                            description: What it is matched with.
                                            type: array
                                            items:
                                              type: string
                      podAffinity:
                        description: Which pods to run beside.
                        type: object
                        properties:
                          requiredDuringSchedulingIgnoredDuringExecution:
                            description: All must hold.
                            type: array
                            items:
                              type: object
                              required:
                              - labelSelector
                              - topologyKey
                              properties:
                                labelSelector:
                                  description: Pods of this namespace.
                                  type: object
                                  properties:
                                    matchLabels:
                                      description: Labels that a pod must have.
                                      type: object
                                      additionalProperties:
                                        type: string
                                    matchExpressions:
                                      description: Further conditions on its labels.
                                      type: array
                                      items:
                                        type: object
                                        required:
                                        - key
                                        - operator
                                        properties:
                                          key:
                                            description: A label's key.
                                            type: string
                                          operator:
                                            description: How its value is matched.
                                            type: string
                                            enum:
                                            - In
                                            - NotIn
                                            - Exists
                                            - DoesNotExist
                                            - Gt
                                            - Lt
                                          values:
                                            description: What it is matched with.
                                            type: array
                                            items:
                                              type: string
                                topologyKey:
                                  description: The node label that says what counts as the same place.
                                  type: string
                          preferredDuringSchedulingIgnoredDuringExecution:
                            description: What the scheduler tries for.
                            type: array
                            items:
                              type: object
                              required:
                              - weight
                              - podAffinityTerm
                              properties:
                                weight:
                                  description: How much it counts.
                                  type: integer
                                  minimum: 1
                                  maximum: 100
                                podAffinityTerm:
                                  description: The pods that it is about.
                                  type: object
                                  required:
                                  - labelSelector
                                  - topologyKey
                                  properties:
                                    labelSelector:
                                      description: Pods of this namespace.
                                      type: object
                                      properties:
                                        matchLabels:
                                          description: Labels that a pod must have.
                                          type: object
                                          additionalProperties:
                                            type: string
                                        matchExpressions:
                                          description: Further conditions on its labels.
                                          type: array
                                          items:
                                            type: object
                                            required:
                                            - key
                                            - operator
                                            properties:
                                              key:
                                                description: A label's key.
                                                type: string
                                              operator:
                                                description: How its value is matched.
                                                type: string
                                                enum:
                                                - In
                                                - NotIn
                                                - Exists
                                                - DoesNotExist
                                                - Gt
                                                - Lt
                                              values:
                                                description: What it is matched with.
                                                type: array
                                                items:
                                                  type: string
                                    topologyKey:
                                      description: The node label that says what counts as the same place.
                                      type: string
                      podAntiAffinity:
                        description: Which pods to keep away from.
                        type: object
                        properties:
                          requiredDuringSchedulingIgnoredDuringExecution:
                            description: All must hold.
                            type: array
                            items:
                              type: object
                              required:
                              - labelSelector
                              - topologyKey
                              properties:
                                labelSelector:
                                  description: Pods of this namespace.
                                  type: object
                                  properties:
                                    matchLabels:
                                      description: Labels that a pod must have.
                                      type: object
                                      additionalProperties:
                                        type: string
                                    matchExpressions:
                                      description: Further conditions on its labels.
                                      type: array
                                      items:
                                        type: object
                                        required:
                                        - key
                                        - operator
                                        properties:
                                          key:
                                            description: A label's key.
                                            type: string
                                          operator:
                                            description: How its value is matched.
                                            type: string
                                            enum:
                                            - In
                                            - NotIn
                                            - Exists
                                            - DoesNotExist
                                            - Gt
                                            - Lt
                                          values:
                                            description: What it is matched with.
                                            type: array
                                            items:
                                              type: string
                                topologyKey:
                                  description: The node label that says what counts as the same place.
                                  type: string
                          preferredDuringSchedulingIgnoredDuringExecution:
                            description: What the scheduler tries for.
                            type: array
                            items:
                              type: object
                              required:
                              - weight
                              - podAffinityTerm
                              properties:
                                weight:
                                  description: How much it counts.
                                  type: integer
                                  minimum: 1
                                  maximum: 100
                                podAffinityTerm:
                                  description: The pods that it is about.
                                  type: object
                                  required:
                                  - labelSelector
                                  - topologyKey
                                  properties:
                                    labelSelector:
                                      description: Pods of this namespace.
                                      type: object
                                      properties:
                                        matchLabels:
                                          description: Labels that a pod must have.
                                          type: object
                                          additionalProperties:
                                            type: string
                                        matchExpressions:
                                          description: Further conditions on its labels.
                                          type: array
                                          items:
                                            type: object
                                            required:
                                            - key
                                            - operator
                                            properties:
                                              key:
                                                description: A label's key.
                                                type: string
                                              operator:
                                                description: How its value is matched.
                                                type: string
                                                enum:
                                                - In
                                                - NotIn
                                                - Exists
                                                - DoesNotExist
                                                - Gt
                                                - Lt
                                              values:
                                                description: What it is matched with.
                                                type: array
                                                items:
                                                  type: string
                                    topologyKey:
                                      description: The node label that says what counts as the same place.
                                      type: string
                  labels:
                    description: More labels for the pods and their Jobs, from those that the chart's workloads.allowed
                      lists.
                    type: object
                    maxProperties: 32
                    additionalProperties:
                      type: string
                  annotations:
                    description: More annotations for the pods and their Jobs, from those that the chart's workloads.allowed
                      lists.
                    type: object
                    maxProperties: 32
                    additionalProperties:
                      type: string
                  parallelism:
                    description: How many candidates may run at once, each in a sandbox of its own.
                    type: integer
                    minimum: 1
                    maximum: 256
                    default: 1
                  resources:
                    description: The CPU, memory and GPUs of the container in which a candidate runs. The evaluator
                      gets no GPU.
                    type: object
                    properties:
                      requests:
                        description: What the container is sure to get, as in a pod.
                        type: object
                        additionalProperties:
                          pattern: ^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][0-9]+)?$
                          x-kubernetes-int-or-string: true
                          minimum: 0
                          maxLength: 40
                      limits:
                        description: The most that the container may use, as in a pod. GPUs go here.
                        type: object
                        additionalProperties:
                          pattern: ^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][0-9]+)?$
                          x-kubernetes-int-or-string: true
                          minimum: 0
                          maxLength: 40
                  checkGpus:
                    description: 'Stops a baseline that was given GPUs and cannot use them. Turn it off for a card
                      that is neither

                      NVIDIA''s nor AMD''s.'
                    type: boolean
                    default: true
                  image:
                    description: 'The image in which candidates and the evaluator run: any with Python 3.9 or later.
                      The default is

                      Collegium''s own, or its CUDA build if the sandbox asks for an NVIDIA GPU.'
                    type: string
                    minLength: 1
                    maxLength: 512
                  env:
                    description: Environment variables for candidates.
                    type: array
                    maxItems: 64
                    items:
                      type: object
                      required:
                      - name
                      - value
                      properties:
                        name:
                          description: The variable's name.
                          type: string
                          pattern: ^[A-Za-z_][A-Za-z0-9_]*$
                          maxLength: 253
                        value:
                          description: Its value. Candidates can read it, so it is no place for a secret.
                          type: string
                          maxLength: 4096
                  runtimeClassName:
                    description: The pods' RuntimeClass.
                    type: string
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    maxLength: 253
                  nodeSelector:
                    description: The pods' node selector.
                    type: object
                    additionalProperties:
                      type: string
                  tolerations:
                    description: The pods' tolerations.
                    type: array
                    maxItems: 32
                    items:
                      type: object
                      properties:
                        key:
                          description: The taint's key.
                          type: string
                        operator:
                          description: How the taint's value is matched.
                          type: string
                          enum:
                          - Exists
                          - Equal
                        value:
                          description: The taint's value.
                          type: string
                        effect:
                          description: The taint's effect.
                          type: string
                          enum:
                          - NoSchedule
                          - PreferNoSchedule
                          - NoExecute
                        tolerationSeconds:
                          description: How long a NoExecute taint is tolerated.
                          type: integer
                  imagePullSecrets:
                    description: Secrets for pulling the image.
                    type: array
                    maxItems: 8
                    items:
                      type: object
                      required:
                      - name
                      properties:
                        name:
                          description: The object's name, in this namespace.
                          type: string
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          maxLength: 253
                  queueName:
                    description: The Kueue LocalQueue that admits the sandboxes.
                    type: string
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    maxLength: 253
                  network:
                    description: Loopback lets a candidate's processes talk over TCP, as in torchrun. Each run then
                      has its own pod.
                    type: string
                    enum:
                    - None
                    - Loopback
                    default: None
                  data:
                    description: Volumes with data too large for the task, mounted read-only.
                    type: object
                    properties:
                      public:
                        description: A PersistentVolumeClaim that candidates and the evaluator read at $DATA.
                        type: string
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        maxLength: 253
                      private:
                        description: A PersistentVolumeClaim that only the evaluator reads, at $PRIVATE_DATA.
                        type: string
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        maxLength: 253
                default: {}
                x-kubernetes-validations:
                - rule: 'has(self.resources) ? has(oldSelf.resources) && self.resources == oldSelf.resources : !has(oldSelf.resources)'
                  message: is fixed once a campaign is made; make a new campaign to change it
                  fieldPath: .resources
                - rule: 'has(self.checkGpus) ? has(oldSelf.checkGpus) && self.checkGpus == oldSelf.checkGpus : !has(oldSelf.checkGpus)'
                  message: is fixed once a campaign is made; make a new campaign to change it
                  fieldPath: .checkGpus
                - rule: 'has(self.env) ? has(oldSelf.env) && self.env == oldSelf.env : !has(oldSelf.env)'
                  message: is fixed once a campaign is made; make a new campaign to change it
                  fieldPath: .env
                - rule: 'has(self.network) ? has(oldSelf.network) && self.network == oldSelf.network : !has(oldSelf.network)'
                  message: is fixed once a campaign is made; make a new campaign to change it
                  fieldPath: .network
                - rule: 'has(self.data) ? has(oldSelf.data) && self.data == oldSelf.data : !has(oldSelf.data)'
                  message: is fixed once a campaign is made; make a new campaign to change it
                  fieldPath: .data
              suspend:
                description: Stops the campaign's pods and its clock, until it is false again.
                type: boolean
                default: false
              startFrom:
                description: 'The name of an earlier campaign in this namespace, whose best solution becomes the
                  baseline. Or a

                  contribution''s commit id, of seven characters or more.'
                type: string
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                maxLength: 253
              continueFrom:
                description: 'Like startFrom, but the earlier campaign must have finished, and its results and notes
                  are carried over

                  too. Give only one of the two.'
                type: string
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                maxLength: 253
              library:
                description: The set of papers that this campaign reads and adds to, within its namespace.
                type: string
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                maxLength: 253
                default: default
              seed:
                description: Seeds the agents' random choices.
                type: integer
                minimum: 0
                maximum: 2147483648
                exclusiveMaximum: true
                default: 0
              notify:
                description: 'Where to send a message when the campaign ends, stalls or waits for an approval. Each
                  is a name from

                  the chart''s notifications.'
                type: array
                maxItems: 8
                items:
                  type: string
                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                  maxLength: 253
              ttlAfterFinished:
                description: 'How long to keep the campaign once it has finished. It is then deleted, with its record
                  and papers. By

                  default it is kept.'
                type: string
                pattern: ^([0-9]{1,6}(\.[0-9]{1,6})?(ms|s|m|h|d)){1,5}$
                maxLength: 80
                x-kubernetes-validations:
                - rule: self.matches('[1-9]')
                  message: a duration must be longer than zero
            x-kubernetes-validations:
            - rule: 'has(self.task) ? has(oldSelf.task) && self.task == oldSelf.task : !has(oldSelf.task)'
              message: is fixed once a campaign is made; make a new campaign to change it
              fieldPath: .task
            - rule: 'has(self.subjectModel) ? has(oldSelf.subjectModel) && self.subjectModel == oldSelf.subjectModel
                : !has(oldSelf.subjectModel)'
              message: is fixed once a campaign is made; make a new campaign to change it
              fieldPath: .subjectModel
            - rule: 'has(self.strategy) ? has(oldSelf.strategy) && self.strategy == oldSelf.strategy : !has(oldSelf.strategy)'
              message: is fixed once a campaign is made; make a new campaign to change it
              fieldPath: .strategy
            - rule: 'has(self.confirmation) ? has(oldSelf.confirmation) && self.confirmation == oldSelf.confirmation
                : !has(oldSelf.confirmation)'
              message: is fixed once a campaign is made; make a new campaign to change it
              fieldPath: .confirmation
            - rule: 'has(self.startFrom) ? has(oldSelf.startFrom) && self.startFrom == oldSelf.startFrom : !has(oldSelf.startFrom)'
              message: is fixed once a campaign is made; make a new campaign to change it
              fieldPath: .startFrom
            - rule: 'has(self.continueFrom) ? has(oldSelf.continueFrom) && self.continueFrom == oldSelf.continueFrom
                : !has(oldSelf.continueFrom)'
              message: is fixed once a campaign is made; make a new campaign to change it
              fieldPath: .continueFrom
            - rule: 'has(self.library) ? has(oldSelf.library) && self.library == oldSelf.library : !has(oldSelf.library)'
              message: is fixed once a campaign is made; make a new campaign to change it
              fieldPath: .library
            - rule: 'has(self.seed) ? has(oldSelf.seed) && self.seed == oldSelf.seed : !has(oldSelf.seed)'
              message: is fixed once a campaign is made; make a new campaign to change it
              fieldPath: .seed
            - rule: '!(has(self.startFrom) && has(self.continueFrom))'
              message: give startFrom or continueFrom, not both
            description: On what the labs work, how they share, and for how much.
          status:
            type: object
            properties:
              phase:
                description: 'The step of its life that the campaign is in. It is for display: programs should read
                  the

                  conditions.'
                type: string
                enum:
                - Pending
                - Baselining
                - Running
                - Suspended
                - Confirming
                - Completed
                - Failed
              observedGeneration:
                description: The generation of the spec that this status describes.
                type: integer
              conditions:
                description: Complete (whatever the verdict), Failed, Suspended, Stalled, Reconciling and Ready.
                type: array
                items:
                  type: object
                  required:
                  - type
                  - status
                  - reason
                  - lastTransitionTime
                  properties:
                    type:
                      description: Complete, Failed, Suspended, Stalled, Reconciling or Ready.
                      type: string
                    status:
                      description: Whether the condition holds.
                      type: string
                      enum:
                      - 'True'
                      - 'False'
                      - Unknown
                    reason:
                      description: Why it holds or does not, as one CamelCase word for programs.
                      type: string
                    message:
                      description: The cause and what to do about it, for people.
                      type: string
                    lastTransitionTime:
                      description: When the status last changed.
                      type: string
                      format: date-time
                    observedGeneration:
                      description: The generation of the spec that this describes.
                      type: integer
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys:
                - type
              baseline:
                description: The solution that the campaign started from, and its score.
                type: object
                required:
                - score
                properties:
                  score:
                    description: The score on the development items.
                    type: number
                  commit:
                    description: The commit of the campaign's record that holds the code.
                    type: string
                  agent:
                    description: The agent that wrote the code.
                    type: string
              forecast:
                description: What to expect, worked out from the baseline's run.
                type: object
                required:
                - experiments
                properties:
                  experiments:
                    description: How many runs the budget should buy, if they cost what the baseline did.
                    type: integer
                  detectable:
                    description: About the smallest true gain that the sealed evidence would show four times in
                      five.
                    type: number
              best:
                description: The best candidate so far. Its score is optimistic, because it was picked for having
                  the best one.
                type: object
                required:
                - score
                properties:
                  score:
                    description: The score on the development items.
                    type: number
                  commit:
                    description: The commit of the campaign's record that holds the code.
                    type: string
                  agent:
                    description: The agent that wrote the code.
                    type: string
              finding:
                description: What the sealed evidence showed.
                type: object
                required:
                - verdict
                properties:
                  verdict:
                    description: Confirmed, Reproduced, NotConfirmed, NoCandidate or Inconclusive.
                    type: string
                    enum:
                    - Confirmed
                    - Reproduced
                    - NotConfirmed
                    - NoCandidate
                    - Inconclusive
                  message:
                    description: The verdict in plain words.
                    type: string
                  commit:
                    description: The commit of the finalist that these figures describe.
                    type: string
                  score:
                    description: The finalist's score on the sealed evidence.
                    type: number
                  baseline:
                    description: The baseline's score on the same evidence.
                    type: number
                  method:
                    description: The statistical test that was used.
                    type: string
                    enum:
                    - McNemar
                    - PairedT
                    - PairedBootstrap
                    - Permutation
                    - ItemsAndRuns
                  interval:
                    description: The gain's confidence interval, widened for the number of finalists. Above zero
                      is better.
                    type: object
                    required:
                    - low
                    - high
                    properties:
                      low:
                        description: The lower end.
                        type: number
                      high:
                        description: The upper end.
                        type: number
                  pValue:
                    description: The test's two-sided p-value, after Holm's correction for the number of finalists.
                    type: number
                  detectable:
                    description: The smallest true gain that this evidence would show four times in five.
                    type: number
                  runs:
                    description: How many runs of the finalist the figures rest on.
                    type: integer
                  variation:
                    description: 'What repeating a run showed. Steady: the same results. ByItem: only items'' own
                      noise. Counted: runs

                      vary, and the test counts that. Uncounted: they vary, and it does not. Unknown: none was repeated.'
                    type: string
                    enum:
                    - Steady
                    - ByItem
                    - Counted
                    - Uncounted
                    - Unknown
                  sealedUses:
                    description: How many findings of this library have used these sealed items, this one included.
                    type: integer
                  caveats:
                    description: What weakens the finding, such as a participant who could have read the sealed
                      evidence.
                    type: array
                    items:
                      type: string
              rounded:
                description: The scores as `kubectl get` shows them, with enough digits to tell them apart.
                type: object
                properties:
                  baseline:
                    description: The baseline's development score.
                    type: string
                  best:
                    description: The best development score.
                    type: string
                  sealed:
                    description: The finalist's sealed score.
                    type: string
              spent:
                description: What has been charged to the budget.
                type: object
                properties:
                  usd:
                    description: What has been paid to model providers, in US dollars.
                    pattern: ^([0-9]{1,12}(\.[0-9]{0,18})?|\.[0-9]{1,18})([numkM]?)$
                    x-kubernetes-int-or-string: true
                    minimum: 0
                    maxLength: 40
                  estimatedUsd:
                    description: The part of usd that no provider reported, counted at the most that it could have
                      cost.
                    pattern: ^([0-9]{1,12}(\.[0-9]{0,18})?|\.[0-9]{1,18})([numkM]?)$
                    x-kubernetes-int-or-string: true
                    minimum: 0
                    maxLength: 40
                  unpricedCalls:
                    description: Calls to models with no known price, which usd leaves out.
                    type: integer
                  experiments:
                    description: Runs charged to the budget.
                    type: integer
                  gpuHours:
                    description: GPU time, summed over all runs.
                    pattern: ^([0-9]{1,12}(\.[0-9]{0,18})?|\.[0-9]{1,18})([numkM]?)$
                    x-kubernetes-int-or-string: true
                    minimum: 0
                    maxLength: 40
              models:
                description: Cost and gain, for each model that agents have called.
                type: array
                items:
                  type: object
                  required:
                  - name
                  properties:
                    name:
                      description: The model, as provider/name.
                      type: string
                    usd:
                      description: What agents' calls to it have cost.
                      pattern: ^([0-9]{1,12}(\.[0-9]{0,18})?|\.[0-9]{1,18})([numkM]?)$
                      x-kubernetes-int-or-string: true
                      minimum: 0
                      maxLength: 40
                    experiments:
                      description: How many runs its edits have had.
                      type: integer
                    improvements:
                      description: How many of those runs beat both the solution that they built on and the baseline.
                      type: integer
                    gain:
                      description: The sum of those improvements' margins, on the development items.
                      type: number
              notices:
                description: What was assumed, ignored or worked around, such as a parameter that a model does not
                  take.
                type: array
                items:
                  type: string
              papers:
                description: How many papers agents have published. The platform's report is not counted.
                type: integer
              duplicates:
                description: How many submissions repeated an earlier one, and so got its result and cost no experiment.
                type: integer
              diversity:
                description: The share of the last 50 scored experiments that came out differently from each other.
                type: number
              agents:
                description: A line for each of the first 64 agents.
                type: array
                maxItems: 64
                items:
                  type: object
                  required:
                  - name
                  properties:
                    name:
                      description: The lab's name and the replica's number.
                      type: string
                    state:
                      description: Waiting, Running, Finished or Failed.
                      type: string
                      enum:
                      - Waiting
                      - Running
                      - Finished
                      - Failed
                    stage:
                      description: The stage of its workflow that it is in.
                      type: string
                    experiments:
                      description: How many of its runs were charged to the budget.
                      type: integer
                    reason:
                      description: Why it waits or failed, in one word.
                      type: string
                    message:
                      description: The cause and what to do about it, for people.
                      type: string
            description: Where the campaign stands. Its history is in the archive.
            default:
              observedGeneration: -1
        x-kubernetes-validations:
        - rule: '!has(oldSelf.status) || !has(oldSelf.status.baseline) || (has(self.spec.sandbox.image) ? has(oldSelf.spec.sandbox.image)
            && self.spec.sandbox.image == oldSelf.spec.sandbox.image : !has(oldSelf.spec.sandbox.image))'
          message: is fixed once the baseline has run; make a new campaign to change it
          fieldPath: .spec.sandbox.image
