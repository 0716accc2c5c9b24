{{/* Templates that name a part take (list $ "part").
An upgrade with --reuse-values lacks the values that are new, so those are read as (.Values.section).name. */}}

{{- define "collegium.name" -}}
{{- printf "%s-%s" ((first .).Release.Name | trunc 45 | trimSuffix "-") (last .) -}}
{{- end -}}

{{- define "collegium.selector" -}}
app.kubernetes.io/name: collegium
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end -}}

{{- define "collegium.labels" -}}
{{ include "collegium.selector" . }}
app.kubernetes.io/version: {{ (first .).Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ (first .).Release.Service }}
{{- end -}}

{{- define "collegium.metadata" -}}
name: {{ include "collegium.name" . }}
namespace: {{ (first .).Release.Namespace | quote }}
labels:
  {{- include "collegium.labels" . | nindent 2 }}
{{- end -}}

{{- define "collegium.service" -}}
apiVersion: v1
kind: Service
metadata:
  {{- include "collegium.metadata" . | nindent 2 }}
spec:
  selector:
    {{- include "collegium.selector" . | nindent 4 }}
  ports:
    - {name: http, port: 8080, targetPort: http}
{{- end -}}

{{- define "collegium.pod" -}}
{{- $values := (first .).Values -}}
{{- $part := index $values (last .) | default dict -}}
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  {{- if not $values.assignedUserIds }}
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  fsGroupChangePolicy: OnRootMismatch
  {{- end }}
  seccompProfile: {type: RuntimeDefault}
imagePullSecrets: {{ toJson $values.image.pullSecrets }}
nodeSelector: {{ toJson $part.nodeSelector }}
tolerations: {{ toJson $part.tolerations }}
{{- with $part.affinity }}
affinity: {{ toJson . }}
{{- end }}
{{- with $part.priorityClassName }}
priorityClassName: {{ . | quote }}
{{- end }}
{{- if gt (int $part.replicas) 1 }}
topologySpreadConstraints:
  - maxSkew: 1
    topologyKey: kubernetes.io/hostname
    whenUnsatisfiable: ScheduleAnyway
    labelSelector:
      matchLabels:
        {{- include "collegium.selector" . | nindent 8 }}
{{- end }}
{{- end -}}

{{/* Takes (list $ "part" settings). The digest of the settings restarts the pods when those change. */}}
{{- define "collegium.podMetadata" -}}
{{- $part := index (first .).Values (index . 1) -}}
labels:
  {{- include "collegium.labels" (initial .) | nindent 2 }}
  {{- with $part.podLabels }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
annotations:
  collegium.dev/settings: {{ last . | sha256sum | quote }}
  {{- with $part.podAnnotations }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- end -}}

{{/* With one replica, a budget would only keep its node from being drained. */}}
{{- define "collegium.disruptionBudget" -}}
{{- if gt (int (index (first .).Values (last .)).replicas) 1 -}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "collegium.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "collegium.selector" . | nindent 6 }}
{{- end -}}
{{- end -}}

{{- define "collegium.caVariables" -}}
{{- if (.Values.caBundle).configMap -}}
{{- range list "SSL_CERT_FILE" "REQUESTS_CA_BUNDLE" "AWS_CA_BUNDLE" "PGSSLROOTCERT" }}
- {name: {{ . }}, value: {{ printf "/etc/collegium-ca/%s" ($.Values.caBundle.key | default "ca.crt") | quote }}}
{{- end }}
{{- end -}}
{{- end -}}

{{- define "collegium.caMount" -}}
{{- if (.Values.caBundle).configMap -}}
- {name: ca, mountPath: /etc/collegium-ca, readOnly: true}
{{- end -}}
{{- end -}}

{{- define "collegium.caVolume" -}}
{{- with (.Values.caBundle).configMap -}}
- {name: ca, configMap: {name: {{ . | quote }}}}
{{- end -}}
{{- end -}}

{{- define "collegium.container" -}}
{{- $values := (first .).Values -}}
name: {{ last . }}
image: {{ $values.image.name | quote }}
imagePullPolicy: {{ $values.image.pullPolicy }}
resources: {{ toJson (index $values (last .)).resources }}
terminationMessagePolicy: FallbackToLogsOnError
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end -}}

{{/* Takes the name of the port that serves /healthz. */}}
{{- define "collegium.probes" -}}
startupProbe:
  httpGet: {path: /healthz, port: {{ . }}}
  periodSeconds: 2
  timeoutSeconds: 5
  failureThreshold: 300
readinessProbe:
  httpGet: {path: /healthz, port: {{ . }}}
  periodSeconds: 5
  timeoutSeconds: 5
  failureThreshold: 6
livenessProbe:
  httpGet: {path: /healthz, port: {{ . }}}
  periodSeconds: 20
  timeoutSeconds: 10
  failureThreshold: 6
{{- end -}}

{{- define "collegium.signingKey" -}}
- name: COLLEGIUM_SIGNING_KEY
  valueFrom:
    secretKeyRef: {name: {{ .Values.signingKeySecret | quote }}, key: key}
{{- end -}}

{{/* Takes a provider's name. */}}
{{- define "collegium.keyVariable" -}}
COLLEGIUM_KEY_{{ . | upper | replace "-" "_" }}
{{- end -}}

{{- define "collegium.providers" -}}
{{- $providers := dict -}}
{{- range $name, $provider := .Values.providers -}}
  {{- $entry := omit $provider "keySecret" -}}
  {{- if $provider.keySecret -}}
    {{- $_ := set $entry "keyEnv" (include "collegium.keyVariable" $name) -}}
  {{- end -}}
  {{- $_ := set $providers $name $entry -}}
{{- end -}}
{{- toPrettyJson (dict "providers" $providers) -}}
{{- end -}}

{{/* Takes a notification's name. */}}
{{- define "collegium.urlVariable" -}}
COLLEGIUM_NOTIFY_{{ . | upper | replace "-" "_" }}
{{- end -}}

{{- define "collegium.archiveSettings" -}}
{{- $archive := .Values.archive -}}
qdrantCollection: {{ $archive.qdrantCollection | default (printf "%s-%s" .Release.Namespace .Release.Name | replace "." "-") | quote }}
kubernetesLogin: {{ (.Values.access).kubernetesLogin | default false }}
acceptTokensWithoutExpiry: {{ dig "acceptTokensWithoutExpiry" true (.Values.access | default dict) }}
transcriptRetention: {{ $archive.transcriptRetention | default nil | toJson }}
storageQuota: {{ $archive.storageQuota | default nil | toJson }}
storageQuotas: {{ $archive.storageQuotas | default dict | toJson }}
{{- if (.Values.backup).schedule }}
backupOverdueAfter: {{ .Values.backup.overdueAfter | default "26h" | quote }}
{{- end }}
{{- $notifications := dict -}}
{{- range $name, $one := .Values.notifications -}}
  {{- $_ := set $notifications $name (set (omit $one "urlSecret") "urlEnv" (include "collegium.urlVariable" $name)) -}}
{{- end }}
notifications: {{ toJson $notifications }}
{{- end -}}

{{- define "collegium.operatorSettings" -}}
namespace: {{ .Release.Namespace | quote }}
namespaces: {{ toJson .Values.namespaces }}
image: {{ .Values.image.name | quote }}
cudaImage: {{ .Values.image.cuda | default (printf "%s-cuda" .Values.image.name) | quote }}
pullPolicy: {{ .Values.image.pullPolicy }}
signingKeySecret: {{ .Values.signingKeySecret | quote }}
{{- range $part := list "archive" "gateway" }}
{{ $part }}:
  name: {{ include "collegium.name" (list $ $part) }}
  port: 8080
  selector:
    {{- include "collegium.selector" (list $ $part) | nindent 4 }}
{{- end }}
workloads: {{ toJson .Values.workloads }}
packages: {{ toJson (.Values.packages | default dict) }}
caBundle: {{ toJson (.Values.caBundle | default dict) }}
assignedUserIds: {{ .Values.assignedUserIds | default false }}
tokenLifetime: {{ (.Values.access).tokenLifetime | default "24h" | quote }}
kubernetesLogin: {{ (.Values.access).kubernetesLogin | default false }}
{{- end -}}
