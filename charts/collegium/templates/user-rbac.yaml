{{- if .Values.rbac.aggregate }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "collegium.name" (list $ "view") }}
  labels:
    {{- include "collegium.labels" (list $ "view") | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups: [collegium.dev]
    resources: [campaigns, campaigns/status, researchlabs, researchlabs/status, researchlabs/scale]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "collegium.name" (list $ "edit") }}
  labels:
    {{- include "collegium.labels" (list $ "edit") | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
rules:
  # Not status, which holds the verdict.
  - apiGroups: [collegium.dev]
    resources: [campaigns, researchlabs, researchlabs/scale]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
{{- end }}
{{- with .Values.archive.users }}
{{- $part := list $ "archive-user" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "collegium.metadata" $part | nindent 2 }}
rules:
  - apiGroups: [""]
    resources: [services/proxy]
    resourceNames: ["{{ include "collegium.name" (list $ "archive") }}:8080"]
    verbs: [get, create, update, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "collegium.metadata" $part | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ include "collegium.name" $part }}}
subjects: {{ toJson . }}
{{- end }}
