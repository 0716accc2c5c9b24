{{- $part := list $ "archive" -}}
{{- $name := include "collegium.name" $part -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "collegium.metadata" $part | nindent 2 }}
  annotations: {{ .Values.archive.serviceAccountAnnotations | default dict | toJson }}
{{- if (.Values.access).kubernetesLogin }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
  labels:
    {{- include "collegium.labels" $part | nindent 4 }}
rules:
  - {apiGroups: [authentication.k8s.io], resources: [tokenreviews], verbs: [create]}
  - {apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create]}
  - {apiGroups: [""], resources: [namespaces], verbs: [get], resourceNames: {{ toJson .Values.namespaces }}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $name }}
  labels:
    {{- include "collegium.labels" $part | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ .Release.Namespace | quote }}}
{{- end }}
