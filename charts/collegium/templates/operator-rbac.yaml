{{- $part := list $ "operator" -}}
{{- $name := include "collegium.name" $part -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "collegium.metadata" $part | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "collegium.metadata" (list $ "signing-key") | nindent 2 }}
rules:
  - {apiGroups: [""], resources: [secrets], verbs: [get], resourceNames: [{{ .Values.signingKeySecret | quote }}]}
  - {apiGroups: [""], resources: [secrets], verbs: [create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "collegium.metadata" (list $ "signing-key") | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ include "collegium.name" (list $ "signing-key") }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ .Release.Namespace | quote }}}
{{- /* One Role in each named namespace, or else one ClusterRole. */}}
{{- range $namespace := .Values.namespaces | default (list "") }}
{{- $kind := ternary "ClusterRole" "Role" (empty $namespace) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  name: {{ $name }}
  {{- with $namespace }}
  namespace: {{ . | quote }}
  {{- end }}
  labels:
    {{- include "collegium.labels" $part | nindent 4 }}
rules:
  - {apiGroups: [collegium.dev], resources: [campaigns, researchlabs], verbs: [get, list, watch]}
  - {apiGroups: [collegium.dev], resources: [campaigns/status, researchlabs/status], verbs: [update]}
  # For ttlAfterFinished.
  - {apiGroups: [collegium.dev], resources: [campaigns], verbs: [delete]}
  # Its UID tells a namespace from an earlier one of the same name.
  - {apiGroups: [""], resources: [namespaces], verbs: [get]}
  - {apiGroups: [batch], resources: [jobs], verbs: [list, watch, create, delete]}
  - {apiGroups: [""], resources: [pods], verbs: [list, watch]}
  - {apiGroups: [""], resources: [events], verbs: [list, create]}
  - {apiGroups: [""], resources: [configmaps], verbs: [get]}
  - {apiGroups: [""], resources: [persistentvolumeclaims], verbs: [get, create]}
  # `get` reads a pull secret's labels. The operator asks for its metadata alone, which RBAC cannot say.
  - {apiGroups: [""], resources: [secrets], verbs: [get, create]}
  - {apiGroups: [""], resources: [secrets], verbs: [patch], resourceNames: [collegium-access]}
  - {apiGroups: [networking.k8s.io], resources: [networkpolicies], verbs: [create, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  name: {{ $name }}
  {{- with $namespace }}
  namespace: {{ . | quote }}
  {{- end }}
  labels:
    {{- include "collegium.labels" $part | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ $.Release.Namespace | quote }}}
{{- end }}
