# Generated from collegium/api by `make crds`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: researchlabs.collegium.dev
  annotations:
    helm.sh/resource-policy: keep
spec:
  group: collegium.dev
  scope: Namespaced
  names:
    kind: ResearchLab
    singular: researchlab
    plural: researchlabs
    categories:
    - collegium
    shortNames:
    - lab
    - labs
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
      scale:
        specReplicasPath: .spec.replicas
        statusReplicasPath: .status.replicas
    additionalPrinterColumns:
    - name: Workflow
      type: string
      jsonPath: .spec.workflow
    - name: Model
      type: string
      jsonPath: .spec.model
    - name: Models
      type: string
      jsonPath: .spec.models
      priority: 1
    - name: Replicas
      type: integer
      jsonPath: .spec.replicas
    - name: Campaigns
      type: integer
      jsonPath: .status.campaigns
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    schema:
      openAPIV3Schema:
        description: A group of like agents. Campaigns name the labs that work on them.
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
            properties:
              reasoningEffort:
                description: 'How hard the model thinks: none, minimal, low, medium, high, xhigh or max. The default
                  is the model''s

                  own.'
                type: string
                enum:
                - none
                - minimal
                - low
                - medium
                - high
                - xhigh
                - max
              temperature:
                description: 'The sampling temperature, from 0 to 2. Quote a decimal: "0.7". It is left out for
                  a model that does not

                  take it.'
                pattern: ^([0-9]{1,12}(\.[0-9]{0,18})?|\.[0-9]{1,18})([numkM]?)$
                x-kubernetes-int-or-string: true
                minimum: 0
                maxLength: 40
                maximum: 2
              maxOutputTokens:
                description: 'The most tokens in one reply, thinking included. The default fits the model, and is
                  raised if thinking

                  uses it up.'
                type: integer
                minimum: 16
                maximum: 1000000
              workflow:
                description: 'What each agent does. Iterate: a model edits the code. Investigate: it also has a
                  shell, trial runs

                  and the record. Laboratory: seven stages end in a reviewed paper. Mutate: numbers in the code
                  are

                  perturbed, with no model.'
                type: string
                enum:
                - Iterate
                - Investigate
                - Laboratory
                - Mutate
                default: Iterate
              model:
                description: The agents' model, as provider/name. Mutate needs none.
                type: string
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?/[!-~]+$
                maxLength: 253
              models:
                description: 'Several models, in place of `model`. Calls shift toward the one that gains most for
                  each dollar. Each

                  is provider/name, or an object with name, weight, reasoningEffort, temperature and maxOutputTokens.'
                type: array
                minItems: 1
                maxItems: 16
                items:
                  required:
                  - name
                  properties:
                    reasoningEffort:
                      description: 'How hard the model thinks: none, minimal, low, medium, high, xhigh or max. The
                        default is the model''s

                        own.'
                      type: string
                      enum:
                      - none
                      - minimal
                      - low
                      - medium
                      - high
                      - xhigh
                      - max
                    temperature:
                      description: 'The sampling temperature, from 0 to 2. Quote a decimal: "0.7". It is left out
                        for a model that does not

                        take it.'
                      pattern: ^([0-9]{1,12}(\.[0-9]{0,18})?|\.[0-9]{1,18})([numkM]?)$
                      x-kubernetes-int-or-string: true
                      minimum: 0
                      maxLength: 40
                      maximum: 2
                    maxOutputTokens:
                      description: 'The most tokens in one reply, thinking included. The default fits the model,
                        and is raised if thinking

                        uses it up.'
                      type: integer
                      minimum: 16
                      maximum: 1000000
                    name:
                      description: The model, as provider/name.
                      type: string
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?/[!-~]+$
                      maxLength: 253
                    weight:
                      description: The model's share of the calls, among models that gain equally much for each
                        dollar.
                      pattern: ^([0-9]{1,12}(\.[0-9]{0,18})?|\.[0-9]{1,18})([numkM]?)$
                      x-kubernetes-int-or-string: true
                      minimum: 0
                      maxLength: 40
                      default: '1'
                  x-kubernetes-preserve-unknown-fields: true
                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?/[!-~]+$
              replicas:
                description: How many agents this lab gives each campaign that names it.
                type: integer
                minimum: 0
                maximum: 64
                default: 1
              instructions:
                description: Text that is added to every prompt of this lab's agents.
                type: string
                maxLength: 16384
              laboratory:
                description: Settings of the Laboratory workflow. Under the Papers strategy, Iterate heeds papersToRead
                  too.
                type: object
                properties:
                  papersToRead:
                    description: How many of the library's nearest papers each cycle reads. With 0 it reads none,
                      arXiv's included.
                    type: integer
                    minimum: 0
                    maximum: 20
                    default: 5
                  solverSteps:
                    description: How many edits the experiments stage tries. One that fails may be repaired twice.
                    type: integer
                    minimum: 1
                    maximum: 100
                    default: 3
                  revisions:
                    description: How many times reviewers may send a paper back.
                    type: integer
                    minimum: 0
                    maximum: 10
                    default: 1
                  stages:
                    description: Settings for single stages. All seven run, listed or not.
                    type: array
                    maxItems: 7
                    items:
                      type: object
                      required:
                      - name
                      properties:
                        reasoningEffort:
                          description: 'How hard the model thinks: none, minimal, low, medium, high, xhigh or max.
                            The default is the model''s

                            own.'
                          type: string
                          enum:
                          - none
                          - minimal
                          - low
                          - medium
                          - high
                          - xhigh
                          - max
                        temperature:
                          description: 'The sampling temperature, from 0 to 2. Quote a decimal: "0.7". It is left
                            out for a model that does not

                            take it.'
                          pattern: ^([0-9]{1,12}(\.[0-9]{0,18})?|\.[0-9]{1,18})([numkM]?)$
                          x-kubernetes-int-or-string: true
                          minimum: 0
                          maxLength: 40
                          maximum: 2
                        maxOutputTokens:
                          description: 'The most tokens in one reply, thinking included. The default fits the model,
                            and is raised if thinking

                            uses it up.'
                          type: integer
                          minimum: 16
                          maximum: 1000000
                        name:
                          description: 'The stage: literature, plan, data, experiments, interpretation, writing
                            or refinement.'
                          type: string
                          enum:
                          - literature
                          - plan
                          - data
                          - experiments
                          - interpretation
                          - writing
                          - refinement
                        model:
                          description: Replaces the lab's model in this stage.
                          type: string
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?/[!-~]+$
                          maxLength: 253
                        instructions:
                          description: Text that is added to this stage's prompts.
                          type: string
                          maxLength: 16384
                        approval:
                          description: Makes the stage's work wait for `collegium approve`.
                          type: boolean
                          default: false
                default: {}
              investigate:
                description: 'Settings of work with tools: under Investigate, with a harness, and in two stages
                  of Laboratory.'
                type: object
                properties:
                  steps:
                    description: The most model calls in one episode, which is one assignment worked on in a fresh
                      context.
                    type: integer
                    minimum: 4
                    maximum: 1000
                    default: 60
                default: {}
              agent:
                description: The agents' containers, and a program to run in place of the built-in agent.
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
                  image:
                    description: 'The image in which `command` or `harness` runs. The default is Collegium''s own
                      for a command, and the

                      sandbox''s for a harness.'
                    type: string
                    minLength: 1
                    maxLength: 512
                  command:
                    description: A program of yours, and its arguments, to run as each agent in place of the workflow.
                    type: array
                    minItems: 1
                    maxItems: 64
                    items:
                      type: string
                  harness:
                    description: 'ClaudeCode, Codex or OpenCode: a coding agent that works in place of the built-in
                      loop, confined.'
                    type: string
                    enum:
                    - ClaudeCode
                    - Codex
                    - OpenCode
                  resources:
                    description: The CPU and memory of each agent's container.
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
            x-kubernetes-validations:
            - rule: self.workflow == 'Mutate' || has(self.model) || has(dyn(self).models) || (has(self.agent) &&
                has(self.agent.command))
              message: this workflow needs a model, such as openai/gpt-6-luna
              fieldPath: .model
            - rule: '!(has(self.model) && has(dyn(self).models))'
              message: give model or models, not both
            - rule: '!has(self.agent) || !has(self.agent.harness) || !(has(self.agent.command) || self.workflow
                == ''Mutate'')'
              message: agent.harness goes with neither agent.command nor the Mutate workflow
            description: Who works, and how.
          status:
            type: object
            properties:
              observedGeneration:
                description: The generation of the spec that this status describes.
                type: integer
              replicas:
                description: How many agents the lab gives each campaign.
                type: integer
              campaigns:
                description: How many unfinished campaigns name this lab.
                type: integer
              login:
                description: Where `collegium` logs in with a Kubernetes token, if the installation takes those.
                type: object
                required:
                - namespace
                - service
                - port
                properties:
                  namespace:
                    description: The namespace in which Collegium is installed.
                    type: string
                  service:
                    description: The archive's Service.
                    type: string
                  port:
                    description: The port of that Service.
                    type: integer
            description: What the lab is doing.
            default:
              observedGeneration: -1
